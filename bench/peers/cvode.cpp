// CVODE's Adams method with fixed-point iteration and its own root finding, at 1e-12.
#if __has_include(<cvode/cvode.h>)

#include <algorithm>

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunnonlinsol/sunnonlinsol_fixedpoint.h>

#include "bench/peers/serve.hpp"

namespace carom::peers {
namespace {

template <class System>
class Cvode {
 public:
  static Answer sweep(const Values& values, double until) {
    static Cvode solver;
    return one_by_one(solver, values, until);
  }

  double run(double value, double until) {
    System::start(value, x_, p_);
    for (double t = 0; t < until;) {
      CVodeReInit(memory_, t, state_);
      CVodeSetStopTime(memory_, until);
      if (CVode(memory_, until, state_, &t, CV_NORMAL) != CV_ROOT_RETURN) break;
      auto found = System::directions;
      CVodeGetRootInfo(memory_, found.data());
      for (std::size_t event = 0; event < found.size(); ++event) {
        if (found[event] != 0) System::act(event, found[event], t, x_, p_);
      }
    }
    return x_[0];
  }

 private:
  using P = Numbers<System::parameters>;

  // It lasts as long as the program, so nothing is freed.
  Cvode() {
    SUNContext context = nullptr;
    SUNContext_Create(SUN_COMM_NULL, &context);
    state_ = N_VMake_Serial(System::states, x_.data(), context);
    memory_ = CVodeCreate(CV_ADAMS, context);
    CVodeInit(
        memory_,
        [](double t, N_Vector x, N_Vector rates, void* p) {
          std::ranges::copy(System::rates(NV_DATA_S(x), static_cast<P*>(p)->data(), t),
                            NV_DATA_S(rates));
          return 0;
        },
        0, state_);
    CVodeRootInit(
        memory_, System::directions.size(), [](double t, N_Vector x, double* guards, void* p) {
          std::ranges::copy(System::guards(NV_DATA_S(x), static_cast<P*>(p)->data(), t), guards);
          return 0;
        });
    auto directions = System::directions;
    CVodeSetRootDirection(memory_, directions.data());
    CVodeSetNoInactiveRootWarn(memory_);
    CVodeSetUserData(memory_, &p_);
    CVodeSStolerances(memory_, 1e-12, 1e-12);
    CVodeSetMaxNumSteps(memory_, -1);
    CVodeSetNonlinearSolver(memory_, SUNNonlinSol_FixedPoint(state_, 0, context));
  }

  Numbers<System::states> x_{};
  P p_{};
  N_Vector state_;
  void* memory_;
};

}  // namespace
}  // namespace carom::peers

int main() { return carom::peers::serve<carom::peers::Cvode>(); }

#endif
