#pragma once

#include <tuple>
#include <vector>

#include "kernel/numeric/precise.hpp"
#include "models/chain/ending.hpp"
#include "models/chain/record/filming.hpp"
#include "models/precision.hpp"
#include "models/record_writer.hpp"

namespace carom::chain {

/// The spheres at one time, as far as they have columns, and their totals.
template <class Real>
struct Snapshot {
  template <class AnyRun>
  void take(AnyRun& run, const Real& t, std::size_t shown, bool for_pressure = false) {
    const Parameters<Real>& p = run.parameters();
    const bool falling = p.g > 0;
    totals = {};
    for (std::vector<Real>* each : {&x, &v, &gap_before}) each->resize(std::min(shown, p.n));
    run.read(t, [&](std::size_t i, const Sphere<Real>& sphere) {
      if (i < shown)
        std::tie(x[i], v[i], gap_before[i]) = std::tie(sphere.x, sphere.v, sphere.gap_before);
      totals.add(sphere.mass, sphere.v);
      if (falling) totals.add_height(sphere.mass, sphere.x, p.g);
      if (for_pressure) totals.add_gain(sphere.mass, sphere.v - p.velocity_of(i) + p.g * t);
    });
  }

  std::vector<Real> x, v, gap_before;
  Totals<Real> totals;
};

/// Writes the records that the options ask for. It follows one run through the engines that it
/// passes, and only reads them, so recording changes no result.
class Recording {
 public:
  Recording(const Parameters<double>& parameters, const RunOptions& options, std::size_t shown,
            RecordWriter& out)
      : options_(options),
        shown_(shown),
        out_(out),
        grid_(options),
        events_(options.record[Record::events]),
        dense_(options.record[Record::trajectory] && !options.every),
        curved_(parameters.g > 0 || parameters.is_shaken()) {
    if (Camera* camera = out.camera()) filming_.emplace(parameters, *camera);
  }

  /// Before the first step in each engine.
  template <class AnyRun>
  void begin(AnyRun& run) {
    has_listed_ = false;
    if (events_ && shown_ == 0) run.report_details();
    if (!std::exchange(begun_, true) && dense_) add_point(run, typename AnyRun::Real(0.0));
  }

  /// Performs the run's next event.
  template <class AnyRun>
  void step(AnyRun& run) {
    using Real = typename AnyRun::Real;
    const Real t = run.next_time();
    approach(run, t, false);
    const bool listed = events_ && !(t < options_.from - 1e-12 * std::abs(options_.from));
    // Without gravity the velocities are still those after the last event.
    if (auto& [before, now] = snapshots<Real>(); listed && shown_ > 0) {
      if (curved_ || !has_listed_) now.take(run, t, shown_);
      before.swap(now.v);
    }
    if (dense_) add_point(run, t);
    run.step();
    if (filming_) filming_->add_event(run.last());
    if (dense_) add_point(run, run.time());
    if (listed && static_cast<double>(run.time()) >= options_.from) add_event(run);
  }

  template <class AnyRun>
  void finish(AnyRun& run) {
    const auto end = run.end_time();
    approach(run, end, true);
    if (dense_ && end > run.time()) add_point(run, end);
    if (!options_.record[Record::final]) return;
    run.read(end, [&](std::size_t i, const auto& sphere) {
      out_.begin_row(Record::final);
      for (const auto& value : {sphere.x, sphere.v, sphere.mass, run.parameters().diameter_of(i)})
        put(value);
    });
  }

 private:
  template <class Real>
  struct Snapshots {
    std::vector<Real> v_before;
    Snapshot<Real> now;
  };

  template <class Real>
  Snapshots<Real>& snapshots() {
    return std::get<Snapshots<Real>>(snapshots_);
  }

  // The trajectory up to the next event or the end. A grid time at an event shows what follows it.
  template <class AnyRun, class Real>
  void approach(AnyRun& run, const Real& t, bool is_end) {
    if (filming_) filming_->approach(run, t, is_end);
    if (!options_.record[Record::trajectory]) return;
    if (options_.every) {
      while (const std::optional<double> next = grid_.next_by(static_cast<double>(t), is_end)) {
        add_point(run, as_decimal<Real>(*next));
      }
    } else if (curved_ && t - run.time() > t * 1e-4) {
      constexpr int pieces = 16;  // Enough to draw a parabola.
      for (int i = 1; i < pieces; ++i)
        add_point(run, Real(run.time() + (t - run.time()) * i / pieces));
    }
  }

  template <class Real>
  void put_each(const std::vector<Real>& values, std::size_t first = 0) {
    for (std::size_t i = first; i < shown_; ++i) put(i < values.size() ? values[i] : Real(missing));
  }

  template <class AnyRun, class Real>
  void add_point(AnyRun& run, const Real& t) {
    if (static_cast<double>(t) < options_.from) return;
    Snapshot<Real>& now = snapshots<Real>().now;
    now.take(run, t, shown_);
    out_.begin_row(Record::trajectory);
    put(t);
    put_each(now.x);
    put_each(now.v);
    put_each(now.gap_before, 1);
    put(now.totals.energy);
    put(now.totals.momentum);
  }

  template <class AnyRun>
  void add_event(AnyRun& run) {
    using Real = typename AnyRun::Real;
    const Happening<Real>& event = run.last();
    has_listed_ = true;
    out_.begin_row(Record::events);
    put(run.time());
    for (const std::size_t number : {std::size_t{event.kind}, event.first, event.last}) {
      put(static_cast<double>(number));
    }
    if (shown_ > 0) {
      auto& [before, now] = snapshots<Real>();
      now.take(run, run.time(), shown_);
      for (const std::vector<Real>* values : {&now.x, &now.v, &now.x, &before}) put_each(*values);
      return;
    }
    const std::array<Real, 2> x{event.first > 0 ? event.x[0] : Real(missing),
                                event.last <= run.parameters().n ? event.x[1] : Real(missing)};
    for (const std::array<Real, 2>& pair : {x, event.v, x, event.v_before}) {
      for (const Real& value : pair) put(value);
    }
  }

  template <class Number>
  void put(const Number& value) {
    write_cell(out_.next_cells(), out_.row(), value, options_.digits);
  }

  const RunOptions& options_;
  std::size_t shown_;
  RecordWriter& out_;
  TimeGrid grid_;
  bool events_, dense_, curved_;
  bool begun_ = false;
  bool has_listed_ = false;  // An event, in this engine.
  std::tuple<Snapshots<double>, Snapshots<Precise>> snapshots_;
  std::optional<Filming> filming_;
};

}  // namespace carom::chain
