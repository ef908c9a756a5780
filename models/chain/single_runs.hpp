// The runs of a job, one at a time.
//
// A run starts in doubles: as a plain run while it can, and then in the general engine. If its
// order of collisions is in doubt, it starts again with more bits until there is none. That goes on
// up to its first collapse or the end of the budget, and doubles take it from there.
#pragma once

#include <map>
#include <optional>

#include "models/chain/job.hpp"
#include "models/chain/plain/plain_run.hpp"

namespace carom::chain {

class Recording;

class SingleRuns {
 public:
  explicit SingleRuns(const Job& job)
      : job_(job), needs_(job.outputs), parameters_(job.base), start_varies_(job.start_varies()) {}

  void run(std::size_t index);
  /// For a run that has stopped being plain on the lanes. `fields` are those of its PlainChain.
  void go_on(std::size_t index, std::span<const double> fields);
  /// For a run that has ended in doubt on the lanes, and has its row.
  void settle(std::size_t index, double collisions);

  std::vector<Failure> take_failures();

 private:
  /// How far to take a run.
  enum class Pass {
    scout,   ///< Only until its precision is known.
    row,     ///< To its end, unless it needs more precision.
    record,  ///< To its end, at a precision that a scout has found.
  };

  template <class Action>
  void attempt(std::size_t index, const Action& action);
  [[nodiscard]] double longest_scout() const { return std::max(parameters_.budget, 1e4); }
  bool begin_plain();
  void run_to_row(Pass pass);
  /// These two say whether the run needs more precision.
  bool run_in_doubles(Pass pass, bool plain);
  bool run_generally(Pass pass, const Midway* from);
  void rerun(Pass pass);
  template <class MayRaise>
  bool run_precisely(Pass pass, const MayRaise& may_raise);
  Parameters<Precise> precise_parameters();

  template <class AnyRun, class Stop>
  bool follow(AnyRun& run, const Stop& stop);
  template <class AnyRun>
  void finish(AnyRun& run);
  template <class Real>
  void write_row(const Ending<Real>& ending);
  void say_rounded() const;

  const Job& job_;
  Needs needs_;
  Parameters<double> parameters_;
  PlainRun plain_{parameters_, job_.limits, job_.control};
  std::map<long, Parameters<Precise>> precise_bases_;
  std::vector<Failure> failures_;
  bool start_varies_;
  bool start_is_read_ = false;

  // Of the present run.
  std::size_t index_ = 0;
  double paced_ = 0;
  bool hasty_ = true;
  bool doubt_is_outweighed_ = false;
  long bits_ = 0;  // 0 for doubles.
  Recording* recording_ = nullptr;
};

}  // namespace carom::chain
