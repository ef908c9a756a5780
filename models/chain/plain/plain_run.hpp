#pragma once

#include "models/chain/engine/happening.hpp"
#include "models/chain/engine/midway.hpp"
#include "models/chain/plain/plain_ending.hpp"

namespace carom::chain {

/// The plain part of one run, an event at a time. One object serves run after run.
class PlainRun {
 public:
  using Real = double;

  /// `parameters` are read anew for each run.
  PlainRun(const Parameters<double>& parameters, const Limits<double>& limits, Control& control)
      : p_(parameters), limits_(limits), control_(control) {}

  /// Begins a run, and says whether it is plain. With `same_start` only the laws have changed.
  bool restart(bool same_start);
  /// Takes up, after restart(), a run that has stopped being plain on the lanes.
  void take_over(std::span<const double> fields);

  /// Whether the run needs the general engine from here on.
  [[nodiscard]] bool has_left() const { return left_; }
  [[nodiscard]] Midway midway();

  /// Whether another event comes within the limits, and while the run is plain.
  [[nodiscard]] bool has_next() const {
    return !left_ && chain_.admits(next_, time_left_, limits_.most_events());
  }
  [[nodiscard]] double next_time() const {
    return larger(time_, (chain_.stretch_start() + (chain_.elapsed + next_.flight)).value());
  }
  void step();
  /// Steps until has_next() is false, or until there have been more than `most` collisions.
  void run_on(double most);

  [[nodiscard]] const Happening<double>& last() const { return last_; }
  [[nodiscard]] double time() const { return time_; }
  [[nodiscard]] const Parameters<double>& parameters() const { return p_; }
  [[nodiscard]] double collisions() const { return chain_.collisions; }
  [[nodiscard]] double end_time() const {
    return limits_.until && chain_.collisions < limits_.most_events() ? *limits_.until : time_;
  }
  void report_details() { detailed_ = true; }

  /// Calls visit(index, Sphere) for each sphere at the time t, between the last event and the next.
  template <class Visit>
  void read(double t, const Visit& visit) {
    look(t);
    for (std::size_t i = 0; i < p_.n; ++i) {
      visit(i, Sphere<double>{end_.x[i], end_.v[i], start_.mass[i], i > 0 ? end_.gaps[i] : 0});
    }
  }

  /// The row of a run that has ended.
  const Ending<double>& ending(const Needs& needs);

 private:
  void look(double t);
  void collide();

  const Parameters<double>& p_;
  const Limits<double>& limits_;
  Control& control_;
  PlainShape shape_;
  PlainStart<double> start_{most_plain_spheres};
  PlainChain<double> chain_{shape_};
  PlainEnding<double> end_{chain_, start_};
  PlainChain<double>::Next next_{};
  Happening<double> last_;
  double time_ = 0;
  double time_left_ = 0;
  std::uint64_t steps_ = 0;
  bool fits_ = false;
  bool left_ = false;
  bool detailed_ = false;
};

}  // namespace carom::chain
