// heyoka with terminal events and fast math, at its best batch size. Compiling is not timed.
#if __has_include(<heyoka/heyoka.hpp>)

#include <algorithm>
#include <optional>

#include <heyoka/heyoka.hpp>

#include "bench/peers/serve.hpp"

namespace carom::peers {
namespace {

namespace hy = heyoka;

template <class System>
class Heyoka {
 public:
  static Answer sweep(const Values& values, double until) {
    if (values.size() == 1) {
      static Heyoka alone(1);
      return alone.run(values, until);
    }
    static Heyoka best = fastest(values, until);
    return best.run(values, until);
  }

 private:
  using X = Numbers<System::states>;
  using P = Numbers<System::parameters>;

  explicit Heyoka(std::uint32_t lanes) : lanes_(lanes) {
    std::vector<hy::expression> x;
    std::vector<hy::expression> p;
    for (std::uint32_t i = 0; i < System::states; ++i) x.emplace_back("x" + std::to_string(i));
    for (std::uint32_t i = 0; i < System::parameters; ++i) p.push_back(hy::par[i]);
    std::vector<std::pair<hy::expression, hy::expression>> equations;
    for (const hy::expression& rate : System::rates(x.data(), p.data(), hy::time))
      equations.emplace_back(x[equations.size()], rate);
    std::vector<hy::t_event<double>> events;
    std::vector<hy::t_event_batch<double>> batch_events;
    for (const hy::expression& guard : System::guards(x.data(), p.data(), hy::time)) {
      const std::size_t event = events.size();
      const auto direction = static_cast<hy::event_direction>(System::directions.at(event));
      events.emplace_back(
          guard, hy::kw::direction = direction,
          hy::kw::callback = [event](hy::taylor_adaptive<double>& solver, int sign) {
            return act(solver, 1, 0, event, sign, solver.get_time());
          });
      batch_events.emplace_back(
          guard, hy::kw::direction = direction,
          hy::kw::callback = [event](hy::taylor_adaptive_batch<double>& solver, int sign,
                                     std::uint32_t lane) {
            return act(solver, solver.get_batch_size(), lane, event, sign, solver.get_time()[lane]);
          });
    }
    const std::vector<double> zeros(System::states * lanes);
    if (lanes == 1) {
      scalar_.emplace(equations, zeros, hy::kw::t_events = events, hy::kw::fast_math = true);
    } else {
      batch_.emplace(equations, zeros, lanes, hy::kw::t_events = batch_events,
                     hy::kw::fast_math = true);
    }
  }

  static Heyoka fastest(const Values& values, double until) {
    std::vector<std::pair<double, Heyoka>> tried;
    for (const std::uint32_t lanes : {8, 16, 32}) {
      Heyoka solver(lanes);
      const double seconds =
          std::min({solver.run(values, until).seconds, solver.run(values, until).seconds,
                    solver.run(values, until).seconds});
      tried.emplace_back(seconds, std::move(solver));
    }
    return std::move(
        std::ranges::min_element(tried, {}, [](const auto& entry) { return entry.first; })->second);
  }

  template <class Solver>
  static void put(Solver& solver, std::size_t lanes, std::size_t lane, const X& x, const P& p) {
    for (std::size_t i = 0; i < x.size(); ++i) solver.get_state_data()[i * lanes + lane] = x[i];
    for (std::size_t i = 0; i != p.size(); ++i) solver.get_pars_data()[i * lanes + lane] = p[i];
  }

  template <class Solver>
  static bool act(Solver& solver, std::size_t lanes, std::size_t lane, std::size_t event, int sign,
                  double time) {
    X x;
    P p;
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = solver.get_state_data()[i * lanes + lane];
    for (std::size_t i = 0; i != p.size(); ++i) p[i] = solver.get_pars_data()[i * lanes + lane];
    System::act(event, sign, time, x, p);
    put(solver, lanes, lane, x, p);
    return true;
  }

  template <class Solver>
  void run_on(Solver& solver, const Values& values, double until, Values& results) const {
    for (std::size_t first = 0; first < values.size(); first += lanes_) {
      for (std::size_t lane = 0; lane < lanes_; ++lane) {
        X x;
        P p;
        System::start(values[std::min(first + lane, values.size() - 1)], x, p);
        put(solver, lanes_, lane, x, p);
      }
      solver.set_time(0.0);
      solver.reset_cooldowns();
      solver.propagate_until(until);
      results.insert(results.end(), solver.get_state_data(), solver.get_state_data() + lanes_);
    }
    results.resize(values.size());
  }

  Answer run(const Values& values, double until) {
    Answer found;
    found.seconds = seconds_of([&] {
      scalar_ ? run_on(*scalar_, values, until, found.results)
              : run_on(*batch_, values, until, found.results);
    });
    return found;
  }

  std::size_t lanes_;
  std::optional<hy::taylor_adaptive<double>> scalar_;
  std::optional<hy::taylor_adaptive_batch<double>> batch_;
};

}  // namespace
}  // namespace carom::peers

int main() { return carom::peers::serve<carom::peers::Heyoka>(); }

#endif
