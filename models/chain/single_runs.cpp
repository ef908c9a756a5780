#include "models/chain/single_runs.hpp"

#include "models/chain/admission.hpp"
#include "models/chain/engine/run.hpp"
#include "models/chain/record/recording.hpp"
#include "models/chain/reruns.hpp"

namespace carom::chain {
namespace {

constexpr auto to_the_end = [] { return false; };

}  // namespace

// Calls `action`, and turns its error into a failure of the run.
template <class Action>
void SingleRuns::attempt(std::size_t index, const Action& action) {
  if (index % 16 == 0) job_.control.check();
  index_ = index;
  paced_ = 0;
  bits_ = 0;
  hasty_ = true;
  doubt_is_outweighed_ = false;
  recording_ = nullptr;
  try {
    admit(job_, index, parameters_);
    return action();
  } catch (const InputError& error) {
    failures_.push_back({index, missing, error.what()});
  } catch (const RunFailure& error) {
    failures_.push_back({index, error.time(), error.what()});
  }
  write_failure(job_.outputs, job_.results, index);
}

void SingleRuns::run(std::size_t index) {
  attempt(index, [&] {
    if (job_.records == nullptr) return run_to_row(Pass::row);
    try {
      run_to_row(Pass::scout);
    } catch (const RunFailure&) {  // It fails again below, after its records.
    }
    job_.records->begin_run(job_.first_run + index);
    Recording recording(parameters_, job_.options, job_.shown, *job_.records);
    recording_ = &recording;
    if (bits_ == 0) {
      run_in_doubles(Pass::record, begin_plain());
    } else {
      run_precisely(Pass::record, [](double /*collisions*/) { return false; });
    }
  });
}

void SingleRuns::go_on(std::size_t index, std::span<const double> fields) {
  attempt(index, [&] {
    begin_plain();
    plain_.take_over(fields);
    if (run_in_doubles(Pass::row, true)) rerun(Pass::row);
  });
}

void SingleRuns::settle(std::size_t index, double collisions) {
  attempt(index, [&] {
    paced_ = collisions;
    if (!Reruns::are_affordable(parameters_, paced_)) return say_rounded();
    rerun(Pass::row);
  });
}

std::vector<Failure> SingleRuns::take_failures() {
  std::ranges::sort(failures_, {}, &Failure::run);
  return std::move(failures_);
}

bool SingleRuns::begin_plain() {
  return plain_.restart(std::exchange(start_is_read_, true) && !start_varies_);
}

void SingleRuns::run_to_row(Pass pass) {
  if (job_.options.digits == 0) {
    if (run_in_doubles(pass, begin_plain())) rerun(pass);
    return;
  }
  try {
    run_in_doubles(Pass::scout, begin_plain());
  } catch (const RunFailure&) {  // More digits may not fail.
  }
  rerun(pass);
}

bool SingleRuns::run_in_doubles(Pass pass, bool plain) {
  if (!plain) return run_generally(pass, nullptr);
  if (pass == Pass::record) {
    follow(plain_, to_the_end);
  } else {
    plain_.run_on(pass == Pass::scout ? longest_scout() : infinity);
  }
  paced_ = plain_.collisions();
  if (pass == Pass::scout && paced_ > longest_scout()) return false;
  if (plain_.has_left()) {
    const Midway midway = plain_.midway();
    return run_generally(pass, &midway);
  }
  if (recording_ != nullptr) recording_->finish(plain_);
  const Ending<double>& ending = plain_.ending(needs_);
  const bool doubtful = ending.of({Output::verdict}) == ending.code(Verdict::rounded);
  if (doubtful && pass != Pass::record && Reruns::are_affordable(parameters_, paced_)) return true;
  if (pass != Pass::scout) write_row(ending);
  return false;
}

bool SingleRuns::run_generally(Pass pass, const Midway* from) {
  for (;; hasty_ = false) {
    Run<double> run(parameters_, job_.limits, job_.control, {from, hasty_});
    const Ledger& ledger = run.ledger();
    const auto needs_rerun = [&] {
      paced_ = std::min(paced_, run.paced_collisions());
      return pass != Pass::record && run.doubtful() && !ledger.outweighs_doubt() &&
             Reruns::are_affordable(parameters_, paced_);
    };
    paced_ = infinity;
    try {
      follow(run, [&] {
        if (!ledger.has_collapse()) {
          // Past the budget nothing is run again, so a scout knows enough.
          if (run.paced_collisions() <= longest_scout()) return false;
          run.take_time();
          return pass == Pass::scout;
        }
        paced_ = std::min(paced_, run.paced_collisions());
        return !ledger.is_open();
      });
    } catch (const RunFailure&) {
      if (!ledger.is_open() && !needs_rerun()) throw;
    }
    if (ledger.is_open()) continue;
    doubt_is_outweighed_ = ledger.outweighs_doubt();
    if (needs_rerun()) return true;
    if (pass != Pass::scout) finish(run);
    return false;
  }
}

void SingleRuns::rerun(Pass pass) {
  Reruns reruns(parameters_, paced_);
  do {
    bits_ = reruns.bits();
  } while (run_precisely(
      pass, [&](double collisions) { return !doubt_is_outweighed_ && reruns.raise(collisions); }));
}

template <class MayRaise>
bool SingleRuns::run_precisely(Pass pass, const MayRaise& may_raise) {
  const Precise::Scope scope(bits_);
  const unsigned digits = job_.options.digits;
  const Parameters<Precise> parameters = precise_parameters();
  Limits<Precise> limits{.max_events = job_.limits.max_events};
  if (const std::optional<double> until = job_.limits.until) {
    limits.until = as_decimal<Precise>(*until);
    if (plain_number(fmt::format("{:.15g}", *until)) != until) limits.lateness = 0x1p-51;
  }
  Run<Precise> run(parameters, limits, job_.control, {.hasty = hasty_ && doubt_is_outweighed_});
  // The precision that --digits asks for is no part of the budget.
  const bool asked_for = digits > 0 && bits_ == Reruns::least_bits(digits);
  const bool ended = follow(run, [&] {
    return run.doubtful() || run.collapse_is_next() ||
           (run.collisions() >= parameters_.budget && (!asked_for || pass == Pass::scout));
  });
  if (run.doubtful() && may_raise(run.collisions())) return true;
  if (pass == Pass::scout) return false;
  if (ended || digits > 0) {
    if (!ended && !run.collapse_is_next()) run.give_up_checking();
    if (!ended) Precise::set_bits(Reruns::least_bits(digits));
    finish(run);
  } else {
    const Midway midway = run.midway();
    Run<double> rest(parameters_, job_.limits, job_.control, {&midway});
    finish(rest);
  }
  return false;
}

Parameters<Precise> SingleRuns::precise_parameters() {
  constexpr std::size_t most_kept = 8;
  if (precise_bases_.size() > most_kept) precise_bases_.clear();
  auto base = precise_bases_.find(bits_);
  if (base == precise_bases_.end())
    base = precise_bases_.emplace(bits_, job_.read_precisely()).first;
  Parameters<Precise> parameters = base->second;
  for (std::size_t i = 0; i < job_.slots.size(); ++i)
    parameters.set(job_.slots[i], read_cell<Precise>(*job_.inputs[i], index_));
  return parameters;
}

// Says whether the run has ended.
template <class AnyRun, class Stop>
bool SingleRuns::follow(AnyRun& run, const Stop& stop) {
  if (recording_ != nullptr) recording_->begin(run);
  while (run.has_next()) {
    if (stop()) return false;
    if (recording_ != nullptr) {
      recording_->step(run);
    } else {
      run.step();
    }
  }
  return true;
}

template <class AnyRun>
void SingleRuns::finish(AnyRun& run) {
  using Real = typename AnyRun::Real;
  follow(run, to_the_end);
  if (recording_ != nullptr) recording_->finish(run);
  const Parameters<Real>& p = run.parameters();
  const Real t = run.end_time();
  Ending<Real> row;
  row[Output::status] = row.code(run.at_limit() ? Status::limit : Status::done);
  row[Output::t] = t;
  row[Output::collisions] = run.collisions();
  row[Output::collapse_time] = run.collapse_time().value_or(Real(missing));
  row[Output::verdict] = row.code(run.ledger().verdict(run.doubtful()));
  if (p.left_temperature) row[Output::left_heat] = run.transfers().heat[0];
  if (p.right_temperature) row[Output::right_heat] = run.transfers().heat[1];
  Snapshot<Real> end;
  if (needs_.x || needs_.v) {
    end.take(run, t, job_.shown, p.is_closed());
    row.x = end.x;
    row.v = end.v;
    row[Output::energy] = end.totals.energy;
    row[Output::momentum] = end.totals.momentum;
    if (p.is_closed())
      row[Output::pressure] = end.totals.pressure(run.transfers().last_impulse, p.n, p.ring, t);
  }
  write_row(row);
}

template <class Real>
void SingleRuns::write_row(const Ending<Real>& ending) {
  if (ending.of({Output::verdict}) == ending.code(Verdict::rounded)) say_rounded();
  for (std::size_t i = 0; i < job_.outputs.size(); ++i) {
    const Output& output = job_.outputs[i];
    const bool is_whole = output.kind == Output::status || output.kind == Output::collisions ||
                          output.kind == Output::verdict;
    write_cell(job_.results[i], index_, ending.of(output), is_whole ? 0 : job_.options.digits);
  }
}

void SingleRuns::say_rounded() const {
  job_.control.say(
      "rounding may have changed the order of collisions, and the budget for more precision is "
      "spent: a row with the verdict `rounded` is that of a start within rounding");
}

}  // namespace carom::chain
