#pragma once

#include "models/hybrid/run/filming.hpp"
#include "models/hybrid/run/plan.hpp"
#include "models/precision.hpp"

namespace carom::hybrid {

/// Writes the events and the trajectory of one run. It only reads the parts.
template <class Real>
class Recording {
 public:
  Recording(const Plan& plan, std::deque<PartRun<Real>>& parts, RecordWriter& out,
            const Real& start, bool steps_alone)
      : system_(plan.system),
        options_(plan.setup.options),
        parts_(parts),
        out_(out),
        grid_(options_, static_cast<double>(start)),
        last_(start),
        span_(plan.until ? *plan.until - static_cast<double>(start) : 0),
        steps_alone_(steps_alone),
        readings_(system_) {
    if (Camera* camera = out.camera()) filming_.emplace(plan, parts, *camera, start);
  }

  /// The trajectory up to the end of a step, before its events.
  void approach(const Time<Real>& time, bool is_end) {
    if (filming_) filming_->approach(time, is_end);
    if (!options_.record[Record::trajectory]) return;
    if (options_.every) {
      while (const auto next = grid_.next_by(static_cast<double>(time.value()), is_end))
        add_point(Time<Real>(as_decimal<Real>(*next)));
      return;
    }
    const auto length = static_cast<double>(time - last_);
    const double share = span_ > 0 ? length / span_ : 0.024;
    const int pieces = steps_alone_ || share < 1e-5 ? 1 : 8 + static_cast<int>(500 * share);
    for (int i = 1; i < pieces; ++i) add_point(last_ + Real(length * i / pieces));
    if (length > 0 || !begun_) add_point(time);
    begun_ = true;
    last_ = time;
  }

  /// The other side of an instant's events.
  void leave(const Time<Real>& time) {
    if (options_.record[Record::trajectory] && !options_.every) add_point(time);
  }

  void add_event(const Time<Real>& time, Place event, Happening what,
                 const std::vector<Real>& before) {
    const std::size_t word =
        happening_suffixes.size() * system_.parts[event.part].event_numbers[event.index] +
        static_cast<std::size_t>(what);
    if (filming_) filming_->add_event(word);
    if (!options_.record[Record::events] || time.value() < options_.from) return;
    out_.begin_row(Record::events);
    put(time.value());
    put(static_cast<double>(word));
    readings_.read(parts_, time);
    put_state();
    readings_.x[event.part] = before;
    put_variables();
  }

 private:
  void add_point(const Time<Real>& time) {
    if (time.value() < options_.from) return;
    out_.begin_row(Record::trajectory);
    put(time.value());
    readings_.show(parts_, time);
    put_state();
    for (const Place place : system_.definitions) put(readings_.shown(place));
  }

  void put_state() {
    put_variables();
    for (const PartRun<Real>& part : parts_) {
      if (!part.context.part.mode_names.empty()) put(static_cast<double>(part.context.key.mode));
    }
  }

  void put_variables() {
    for (const Place place : system_.states) put(readings_.variable(place));
  }

  template <class Number>
  void put(const Number& value) {
    write_cell(out_.next_cells(), out_.row(), value, options_.digits);
  }

  const CompiledModel& system_;
  const RunOptions& options_;
  std::deque<PartRun<Real>>& parts_;
  RecordWriter& out_;
  TimeGrid grid_;
  Time<Real> last_;
  double span_;
  bool steps_alone_;
  bool begun_ = false;
  Readings<Real> readings_;
  std::optional<Filming<Real>> filming_;
};

}  // namespace carom::hybrid
