#pragma once

#include <vector>

#include "models/chain/columns.hpp"
#include "models/chain/engine/run.hpp"
#include "models/chain/filming.hpp"
#include "models/precision.hpp"
#include "models/record_writer.hpp"

namespace carom::chain {

/// The spheres at one time, as far as they have columns, and their totals.
template <class Real>
struct Snapshot {
  void take(const Run<Real>& run, const Real& t, std::size_t shown) {
    Totals<Real> totals;
    Real moment(0.0);
    spheres.clear();
    run.read(t, [&](std::size_t i, const Sphere<Real>& sphere) {
      if (i < shown) spheres.push_back(sphere);
      totals.add(sphere.mass, sphere.v);
      if (run.parameters().g > 0) moment += sphere.mass * sphere.x;
    });
    energy = totals.energy + run.parameters().g * moment;
    momentum = totals.momentum;
  }

  [[nodiscard]] Real of(std::size_t sphere, Real Sphere<Real>::*quantity) const {
    return sphere < spheres.size() ? spheres[sphere].*quantity : Real(missing);
  }

  std::vector<Sphere<Real>> spheres;
  Real energy;
  Real momentum;
};

/// Takes a run to its end, and writes the records that the options ask for. It only reads the run,
/// so recording changes no result.
template <class Real>
class Recording {
 public:
  Recording(Run<Real>& run, const RunOptions& options, std::size_t shown, RecordWriter& out)
      : run_(run), options_(options), shown_(shown), out_(out), grid_(options) {
    if (Camera* camera = out.camera()) filming_.emplace(run, *camera);
  }

  void run() {
    const bool events = options_.record[Record::events];
    const bool dense = options_.record[Record::trajectory] && !options_.every;
    if (events && shown_ == 0) run_.report_details();
    if (dense) add_point(Real(0.0));
    while (run_.has_next()) {
      const Real t = run_.next_time();
      approach(t, false);
      if (events && shown_ > 0) before_.take(run_, t, shown_);
      if (dense) add_point(t);
      run_.step();
      if (filming_) filming_->add_event();
      if (dense) add_point(run_.time());
      if (events && run_.time() >= options_.from) add_event();
    }
    const Real end = run_.end_time();
    approach(end, true);
    if (dense && end > run_.time()) add_point(end);
    if (options_.record[Record::final]) add_bodies(end);
  }

 private:
  // The trajectory up to the next event or the end. A grid time at an event shows what follows it.
  void approach(const Real& t, bool is_end) {
    if (filming_) filming_->approach(t, is_end);
    if (!options_.record[Record::trajectory]) return;
    if (options_.every) {
      while (const std::optional<double> next = grid_.next_by(static_cast<double>(t), is_end)) {
        add_point(as_decimal<Real>(*next));
      }
    } else if (run_.parameters().g > 0 && t - run_.time() > t * 1e-4) {
      constexpr int pieces = 16;  // Enough to draw a parabola.
      for (int i = 1; i < pieces; ++i) add_point(run_.time() + (t - run_.time()) * i / pieces);
    }
  }

  void add_state(const Snapshot<Real>& state) {
    for (std::size_t i = 0; i < shown_; ++i) put(state.of(i, &Sphere<Real>::x));
    for (std::size_t i = 0; i < shown_; ++i) put(state.of(i, &Sphere<Real>::v));
  }

  void add_point(const Real& t) {
    if (t < options_.from) return;
    now_.take(run_, t, shown_);
    out_.begin_row(Record::trajectory);
    put(t);
    add_state(now_);
    for (std::size_t i = 1; i < shown_; ++i) put(now_.of(i, &Sphere<Real>::gap_before));
    put(now_.energy);
    put(now_.momentum);
  }

  void add_event() {
    const Happening<Real>& event = run_.last();
    out_.begin_row(Record::events);
    put(run_.time());
    for (const std::size_t number : {std::size_t{event.kind}, event.first, event.last}) {
      put(static_cast<double>(number));
    }
    if (shown_ > 0) {
      now_.take(run_, run_.time(), shown_);
      add_state(now_);
      for (std::size_t i = 0; i < now_.spheres.size(); ++i)
        before_.spheres[i].x = now_.spheres[i].x;
      add_state(before_);
      return;
    }
    const std::array<Real, 2> x{event.first > 0 ? event.x[0] : Real(missing),
                                event.last <= run_.parameters().n ? event.x[1] : Real(missing)};
    for (const std::array<Real, 2>& pair : {x, event.v, x, event.v_before}) {
      for (const Real& value : pair) put(value);
    }
  }

  void add_bodies(const Real& t) {
    run_.read(t, [&](std::size_t i, const Sphere<Real>& sphere) {
      out_.begin_row(Record::final);
      for (const Real& value :
           {sphere.x, sphere.v, sphere.mass, run_.parameters().diameter_of(i)}) {
        put(value);
      }
    });
  }

  template <class Number>
  void put(const Number& value) {
    write_cell(out_.next_cells(), out_.row(), value, options_.digits);
  }

  Run<Real>& run_;
  const RunOptions& options_;
  std::size_t shown_;
  RecordWriter& out_;
  TimeGrid grid_;
  Snapshot<Real> before_, now_;
  std::optional<Filming<Real>> filming_;
};

}  // namespace carom::chain
