// Models written as equations: start-up, and cost against size.
#include <fmt/format.h>

#include "bench/harness.hpp"
#include "bench/studies.hpp"
#include "models/catalog.hpp"
#include "models/hybrid/definition.hpp"

namespace carom::bench {
namespace {

// A ring of masses on cubic springs.
void cost_of_size(std::size_t states) {
  hybrid::Definition ring{.until = 100, .outputs = {{"steps_taken", "steps()"}}};
  const std::size_t n = states / 2;
  for (std::size_t i = 0; i < n; ++i) {
    ring.equations.text +=
        fmt::format("x{0}' = v{0}; v{0}' = f{0} - f{1}; f{0} = d{0} + d{0}^3; d{0} = x{2} - x{0}\n",
                    i, (i + n - 1) % n, (i + 1) % n);
    ring.initial.push_back({fmt::format("x{}", i), fmt::format("sin({})", i * i)});
    ring.initial.push_back({fmt::format("v{}", i), "0"});
  }
  Files files;
  const Study study({}, hybrid::make_model(ring), files);
  const double steps = collect(study, Stream::rows)["steps_taken"].front();
  const double seconds = race({[&] { collect(study, Stream::rows); }}, 3)[0];
  report_figure(fmt::format("{} states, a step for each state", states),
                seconds / steps / static_cast<double>(states) * 1e9, "ns");
}

}  // namespace

void equation_models() {
  heading("A whole run as a process");
  for (const std::string& name : built_in_models()) {
    Files files;
    if (load_model(name, files)->info().source.empty()) continue;  // It has no equations.
    report_figure(name, 1e3 * race({[&] { run_carom("run " + name); }}, 20)[0], "ms", 20);
  }
  heading("A step against the size of the model");
  for (const std::size_t states : {10, 100, 1000}) cost_of_size(states);
}

}  // namespace carom::bench
