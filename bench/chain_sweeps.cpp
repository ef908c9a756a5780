// Sweeps of short chains, each against a scalar loop that gives the same columns.
#include <algorithm>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/baselines.hpp"
#include "bench/harness.hpp"
#include "models/catalog.hpp"

namespace carom::bench {
namespace {

// The steps that carom takes to reach a verdict on a collapse of four spheres.
constexpr std::uint64_t steps_of_a_verdict = 4096;

/// A sweep over e through the Model interface, in blocks as the studies make them.
class Sweep {
 public:
  Sweep(const std::vector<double>& e, const std::vector<double>& mass, Simd level) {
    Files files;
    const Setup setup{
        {{"mass", fmt::format("[{}]", fmt::join(mass, ","))}}, {{{"e"}}}, {.simd = level}};
    simulation_ = load_model("chain", files)->prepare(setup, files);
    for (const std::string& name : {std::string("collisions"), fmt::format("v{}", mass.size())}) {
      wanted_.push_back(find_column(simulation_->layout().outputs, name));
    }
    constexpr std::ptrdiff_t block = 16384;
    for (auto first = e.begin(); first != e.end();) {
      const auto last = first + std::min(block, e.end() - first);
      Table& table = blocks_.emplace_back();
      table.resize(static_cast<std::size_t>(last - first), 3);
      table.columns[0].values.assign(first, last);
      first = last;
    }
  }

  void operator()() {
    Control control;
    for (Table& table : blocks_) {
      const std::span<Cells> cells = table.columns;
      Runs runs{table.rows, cells.first(1), wanted_, cells.subspan(1), control};
      simulation_->run(runs);
    }
  }

  /// Throws unless the finite counts are those of the baseline, but for a few that rounding
  /// decides.
  void check(const std::vector<double>& collisions) const {
    std::size_t run = 0;
    std::size_t differing = 0;
    for (const Table& table : blocks_) {
      for (const double count : table.columns[1].values) {
        differing += count != collisions[run++] && count < steps_of_a_verdict ? 1 : 0;
      }
    }
    if (differing > run / 100) throw std::runtime_error("the baseline gives other counts");
  }

 private:
  std::unique_ptr<Simulation> simulation_;
  std::vector<std::size_t> wanted_;
  std::vector<Table> blocks_;
};

std::vector<double> evenly(double from, double to, std::size_t count) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = from + (to - from) * static_cast<double>(i) / static_cast<double>(count - 1);
  }
  return values;
}

std::vector<double> randomly(double from, double to, std::size_t count) {
  std::mt19937_64 random(count);
  std::vector<double> values(count);
  std::ranges::generate(values, [&] { return std::uniform_real_distribution(from, to)(random); });
  return values;
}

void c12() {
  heading("C12, e from 0.18 to 1, against a loop for four equal spheres (a run, one core)");
  const std::vector<double> e = evenly(0.18, 1, 1U << 17U);
  std::vector<double> collisions(e.size());
  std::vector<double> v4(e.size());
  const auto baseline = [&] {
    four_equal_spheres(e.data(), e.size(), collisions.data(), v4.data());
  };
  const double per_run = 1e9 / static_cast<double>(e.size());
  for (const Simd level : available_simd()) {
    Sweep sweep(e, {1, 1, 1, 1}, level);
    const auto seconds = race({std::ref(sweep), baseline}, level == Simd::none ? 3 : 100);
    sweep.check(collisions);
    report_ratio(fmt::format("library, --simd {}", name_of(level)), seconds[0] * per_run,
                 seconds[1] * per_run, "ns", level == Simd::avx512 ? 4 : 0);
  }
  const auto command = [](const char* options) {
    return [options] {
      run_carom(fmt::format(
          "sweep chain e=0.18:1:1e8 --columns collisions,v4 --format npy -o /dev/null {}",
          options));
    };
  };
  const auto seconds = race({baseline, command("--threads 1"), command("--threads 2")}, 5);
  report_ratio("command line, 1e8 runs as npy to /dev/null", seconds[1] * 10, seconds[0] * per_run,
               "ns", 3);
  report_ratio("the same on two threads, against one", seconds[2] * 10, seconds[1] * 10, "ns", 1.8);
}

void against_general_loop(const std::string& name, const std::vector<double>& e,
                          const std::vector<double>& mass) {
  std::vector<double> collisions(e.size());
  std::vector<double> last(e.size());
  Sweep sweep(e, mass, widest_simd());
  const auto seconds = race({std::ref(sweep),
                             [&] {
                               general_chain(e.data(), e.size(), mass.data(), mass.size(),
                                             steps_of_a_verdict, collisions.data(), last.data());
                             }},
                            5);
  sweep.check(collisions);
  const double per_run = 1e9 / static_cast<double>(e.size());
  report_ratio(name, seconds[0] * per_run, seconds[1] * per_run, "ns", 2.5);
}

void against_one_lane(const std::string& name, const std::vector<double>& e, std::size_t spheres) {
  Sweep lanes(e, std::vector<double>(spheres, 1), widest_simd());
  Sweep scalar(e, std::vector<double>(spheres, 1), Simd::none);
  const auto seconds = race({std::ref(lanes), std::ref(scalar)}, 3);
  const double per_run = 1e6 / static_cast<double>(e.size());
  report_ratio(name, seconds[0] * per_run, seconds[1] * per_run, "us", 2.5);
}

}  // namespace

void chain_sweeps() {
  c12();
  heading("Other sweeps, against a general scalar loop (a run, one core)");
  against_general_loop("4 equal spheres, random e in [0.18, 1]", randomly(0.18, 1, 1U << 19U),
                       {1, 1, 1, 1});
  for (const auto& [n, lowest] :
       {std::pair{3U, 0.2}, {4U, 0.3}, {6U, 0.5}, {8U, 0.6}, {12U, 0.75}, {16U, 0.8}}) {
    against_general_loop(fmt::format("{} unequal spheres, random e in [{}, 1]", n, lowest),
                         randomly(lowest, 1, (1U << 22U) / (n * n)), randomly(0.5, 2, n));
  }
  against_general_loop("collapse of 4, e from 0.072 to 0.1715", evenly(0.072, 0.1715, 4096),
                       {1, 1, 1, 1});
  against_general_loop("collapse of 4, random e in [0.072, 0.1715]", randomly(0.072, 0.1715, 4096),
                       {1, 1, 1, 1});
  heading("Collapses run to their end, against the same with --simd none (a run, one core)");
  against_one_lane("4 spheres, e from 0 to 0.1715", evenly(0, 0.1715, 4096), 4);
  against_one_lane("3 spheres, e from 0.001 to 0.07", evenly(0.001, 0.07, 1U << 16U), 3);
  against_one_lane("6 spheres, random e in [0, 0.33]", randomly(0, 0.33, 2048), 6);
  against_one_lane("16 spheres, random e in [0, 0.6]", randomly(0, 0.6, 512), 16);
}

}  // namespace carom::bench
