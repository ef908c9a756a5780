// Hard spheres on one core: against a textbook loop, in other kinds of system, and in memory.
#include <numbers>
#include <sstream>

#include <fmt/format.h>

#include "bench/cell_list.hpp"
#include "bench/harness.hpp"
#include "bench/studies.hpp"

namespace carom::bench {
namespace {

Study study_of(const std::string& settings, std::uint64_t collisions, Simd simd = widest_simd()) {
  Request request{.model = "spheres", .options = {.max_events = collisions, .simd = simd}};
  request.options.record[Record::final] = collisions == 0;
  std::istringstream words(settings);
  for (std::string word; words >> word;)
    request.settings.push_back({word.substr(0, word.find('=')), word.substr(word.find('=') + 1)});
  Files files;
  return {request, files};
}

/// The nanoseconds of a collision, without the start, and then those of `baseline`.
std::array<double, 2> time_collisions(
    const std::string& settings, std::uint64_t count, const std::function<void()>& baseline = [] {},
    Simd simd = widest_simd()) {
  const auto run = [&](std::uint64_t collisions) {
    return [&, collisions] { collect(study_of(settings, collisions, simd), Stream::rows); };
  };
  const std::vector<double> seconds = race({run(count + 1), run(1), baseline}, 3);
  const double scale = 1e9 / static_cast<double>(count);
  return {(seconds[0] - seconds[1]) * scale, seconds[2] * scale};
}

void against_cell_list(double packing, int n) {
  constexpr std::uint64_t count = 3'000'000;
  const std::string settings = fmt::format("n={} packing={}", n, packing);
  CellList loop(collect(study_of(settings, 0), Stream::final),
                std::cbrt(n * std::numbers::pi / 6 / packing));
  const auto [ours, theirs] = time_collisions(settings, count, [&] { loop.collide(count / 3); });
  const double z = collect(study_of(settings, count), Stream::rows)["Z"][0];
  if (std::abs(loop.compressibility() / z - 1) > 0.02)
    throw std::runtime_error("the pressures differ");
  report_ratio(settings, ours, 3 * theirs, "ns");
}

}  // namespace

void hard_spheres() {
  heading("Peak memory of 2.5 million spheres, for each");
  for (const char* packing : {"0.01", "0.3", "0.49"}) {
    const ProcessCost cost =
        run_carom(fmt::format("run spheres n=2.5e6 packing={} --max-events 5e6", packing));
    report_figure(fmt::format("packing={}", packing), cost.peak_bytes / 2.5e6, "bytes", 400);
  }

  heading("A collision of elastic spheres, against a textbook cell list");
  for (const double packing : {0.3, 0.49}) {
    for (const int n : {4000, 32'000, 256'000}) against_cell_list(packing, n);
  }
  against_cell_list(0.01, 4000);

  heading("A collision among 4000 bodies, in other systems");
  for (const Simd level : available_simd()) {
    report_figure(fmt::format("--simd {}", name_of(level)),
                  time_collisions(
                      "", 1'000'000, [] {}, level)[0],
                  "ns");
  }
  for (const char* settings :
       {"e=0.9", "e=0.9 thermostat=1", "dim=2 packing=0.3", "dim=2 packing=0.6", "diameter=[1,2]",
        "diameter=[1,2] fraction=[9,1]", "diameter=[1,10]", "diameter=[1,10] fraction=[999,1]",
        "packing=0.1", "boundary=walls", "boundary=walls g=1 e=0.5",
        "boundary=walls g=1 e=0.9 floor_amplitude=0.5 floor_frequency=0.5"}) {
    report_figure(settings, time_collisions(settings, 1'000'000)[0], "ns");
  }
}

}  // namespace carom::bench
