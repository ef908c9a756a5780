// Mechanisms: start-up, and the derived equations against those simplified by hand.
#include <fmt/format.h>

#include "bench/harness.hpp"
#include "bench/studies.hpp"
#include "models/hybrid/definition.hpp"

namespace carom::bench {
namespace {

hybrid::Definition pendulum_by_hand() {
  return {.until = 100,
          .equations = R"(
            a' = wa; b' = wb
            s = sin(a - b); c = cos(a - b)
            fa = -wb^2*s - 2*g*sin(a) - damping*wa
            fb = wa^2*s - g*sin(b)
            wb' = (2*fb - c*fa) / (2 - c^2)
            wa' = (fa - c*wb') / 2)",
          .parameters = {{"g", "9.81"}, {"e", "1"}, {"damping", "0"}},
          .initial = {{"a", "1"}, {"b", "1.5"}, {"wa", "0"}, {"wb", "0"}},
          .events = {{.name = "wall", .when = "sin(a) + sin(b) < -0.5", .set = R"(
            wa = wa - (1 + e)*(cos(a)*wa + cos(b)*wb) * (cos(a) - c*cos(b)) / (cos(a)^2 - 2*c*cos(a)*cos(b) + 2*cos(b)^2)
            wb = wb - (1 + e)*(cos(a)*wa + cos(b)*wb) * (2*cos(b) - c*cos(a)) / (cos(a)^2 - 2*c*cos(a)*cos(b) + 2*cos(b)^2))"}}};
}

hybrid::Definition chain_of(int links) {
  hybrid::Definition chain{.until = 0, .equations = "X0 = 0; Y0 = 0"};
  hybrid::Mechanism& mechanism = chain.mechanism.emplace(hybrid::Mechanism{{}, {}, "0"});
  for (int i = 1; i <= links; ++i) {
    mechanism.coordinates.emplace_back(fmt::format("q{}", i));
    mechanism.velocities.emplace_back(fmt::format("w{}", i));
    chain.equations.text +=
        fmt::format("; X{0} = X{1} + sin(q{0}); Y{0} = Y{1} - cos(q{0})", i, i - 1);
    mechanism.lagrangian.text += fmt::format(" + (X{0}'^2 + Y{0}'^2)/2 - 9.81*Y{0}", i);
  }
  mechanism.contacts.push_back({"wall", fmt::format("X{} + 1", links)});
  return chain;
}

}  // namespace

void mechanisms() {
  heading("Mechanisms");
  report_figure(
      "the toy's first 30 impacts, as a process",
      1e3 * race({[] { run_carom("run tumbling-toy --until 10 --max-events 30"); }}, 20)[0], "ms",
      50);
  Files files;
  const Request long_run{.model = "double-pendulum", .options = {.until = 5000}};
  const Study derived(long_run, files);
  const Study by_hand(long_run, hybrid::make_model(pendulum_by_hand()), files);
  const auto seconds =
      race({[&] { collect(derived, Stream::rows); }, [&] { collect(by_hand, Stream::rows); }});
  report_ratio("double pendulum, derived against by hand", seconds[0] * 1e3, seconds[1] * 1e3, "ms",
               1 / 1.2);
  for (const int links : {10, 30, 100}) {
    const auto load = [&] {
      collect(Study({}, hybrid::make_model(chain_of(links)), files), Stream::rows);
    };
    report_figure(fmt::format("deriving a chain of {} links", links),
                  race({load}, links < 100 ? 5 : 1)[0], "s", links == 10 ? 1 : 0);
  }
}

}  // namespace carom::bench
