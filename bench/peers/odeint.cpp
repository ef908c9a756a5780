// Boost.Odeint's dopri5 at 1e-12, with bisection on its dense output.
#include <boost/numeric/odeint.hpp>

#include "bench/peers/serve.hpp"

namespace carom::peers {
namespace {

template <class System>
class Odeint {
 public:
  static Answer sweep(const Values& values, double until) {
    Odeint solver;
    return one_by_one(solver, values, until);
  }

  double run(double value, double until) {
    X x{};
    System::start(value, x, p_);
    stepper_.initialize(x, 0.0, 1e-3);
    Guards before = System::guards(x.data(), p_.data(), 0.0);
    for (;;) {
      auto [low, high] = stepper_.do_step(
          [&](const X& at, X& rates, double t) { rates = System::rates(at.data(), p_.data(), t); });
      const auto guards_at = [&](double t) {
        stepper_.calc_state(t, x);
        return System::guards(x.data(), p_.data(), t);
      };
      x = stepper_.current_state();
      const Guards after =
          high < until ? System::guards(x.data(), p_.data(), high) : guards_at(high = until);
      if (crossed(before, after) == before.size()) {
        if (high == until) return x[0];
        before = after;
        continue;
      }
      while (high - low > 1e-13 * (1 + high)) {
        const double middle = (low + high) / 2;
        (crossed(before, guards_at(middle)) < before.size() ? high : low) = middle;
      }
      const std::size_t event = std::min(crossed(before, guards_at(high)), before.size() - 1);
      System::act(event, before[event] > 0 ? -1 : 1, high, x, p_);
      before = System::guards(x.data(), p_.data(), high);
      stepper_.initialize(x, high, stepper_.current_time_step());
    }
  }

 private:
  using X = Numbers<System::states>;
  using Guards = Numbers<System::directions.size()>;
  using Stepper = boost::numeric::odeint::runge_kutta_dopri5<X>;

  static std::size_t crossed(const Guards& before, const Guards& after) {
    std::size_t event = 0;
    while (event < before.size() && ((before[event] > 0) == (after[event] > 0) ||
                                     System::directions[event] * after[event] < 0))
      ++event;
    return event;
  }

  Numbers<System::parameters> p_{};
  typename boost::numeric::odeint::result_of::make_dense_output<Stepper>::type stepper_ =
      make_dense_output(1e-12, 1e-12, Stepper());
};

}  // namespace
}  // namespace carom::peers

int main() { return carom::peers::serve<carom::peers::Odeint>(); }
