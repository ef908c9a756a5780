// Sweeps of short chains, each against a scalar loop that gives the same columns.
#include <algorithm>
#include <numeric>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/baselines.hpp"
#include "bench/harness.hpp"
#include "models/catalog.hpp"

namespace carom::bench {
namespace {

// Where the loops give up on a collapse.
constexpr std::uint64_t steps_of_a_verdict = 4096;

/// Takes records, and keeps none.
class Discarder final : public Recorder {
 public:
  void record(Record /*kind*/, std::size_t /*run*/, const Table& /*rows*/) override {}
};

/// A sweep over e through the Model interface, in blocks as the studies make them.
class Sweep {
 public:
  Sweep(const std::vector<double>& e, const std::vector<double>& mass, Simd level)
      : Sweep(e, {{"mass", fmt::format("[{}]", fmt::join(mass, ","))}}, mass.size(),
              {.simd = level}) {}

  Sweep(const std::vector<double>& e, std::vector<Setting> settings, std::size_t spheres,
        const RunOptions& options)
      : records_(options.record[Record::events]) {
    Files files;
    simulation_ =
        load_model("chain", files)->prepare({std::move(settings), {{{"e"}}}, options}, files);
    for (const std::string& name :
         {std::string("collisions"), spheres > 64 ? "t" : fmt::format("v{}", spheres)}) {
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
    Discarder discarder;
    for (Table& table : blocks_) {
      const std::span<Cells> cells = table.columns;
      Runs runs{table.rows,       cells.first(1), wanted_,
                cells.subspan(1), control,        records_ ? &discarder : nullptr};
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
  bool records_;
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

Sweep sweep_of(const ChainLoop& chain, const std::vector<double>& e, RunOptions options = {}) {
  constexpr std::array laws{"newton", "cluster", "viscoelastic", "tc"};
  std::vector<Setting> settings{{"n", std::to_string(chain.spheres)},
                                {"law", laws.at(static_cast<std::size_t>(chain.law))},
                                {"g", fmt::format("{}", chain.g)},
                                {"tc", fmt::format("{}", chain.tc)},
                                {"boundary", chain.ring ? "ring" : "line"}};
  if (chain.floor) settings.push_back({"left", "1"});
  if (chain.ceiling) settings.push_back({"right", "1"});
  if (chain.until < 1e300) options.until = chain.until;
  return {e, std::move(settings), chain.spheres, options};
}

/// Returns carom's time for a collision.
double against_textbook(const std::string& name, const ChainLoop& chain,
                        const std::vector<double>& e, const RunOptions& options = {}) {
  std::vector<double> collisions(e.size());
  std::vector<double> last(e.size());
  std::vector<double> events;
  Sweep sweep = sweep_of(chain, e, options);
  const auto loop = [&] {
    any_chain(chain, e.data(), e.size(), collisions.data(), last.data(),
              options.record[Record::events] ? &events : nullptr);
  };
  const auto seconds = race({std::ref(sweep), loop}, 5);
  sweep.check(collisions);
  const double each = 1e9 / std::accumulate(collisions.begin(), collisions.end(), 0.0);
  report_ratio(name, seconds[0] * each, seconds[1] * each, "ns",
               options.simd == Simd::none ? 1 / 1.5 : 4);
  return seconds[0] * each;
}

}  // namespace

void chain_laws() {
  using Law = ChainLoop::Law;
  heading("Laws and ends, with random e, against the textbook loop (a collision, one core)");
  const auto from = [](double lowest, std::size_t runs = 1U << 15U) {
    return randomly(lowest, 1, runs);
  };
  against_textbook("cluster", {.law = Law::cluster}, from(0.2));
  against_textbook("viscoelastic", {.law = Law::viscoelastic}, from(0.2));
  against_textbook("tc", {.law = Law::tc, .tc = 0.3}, from(0.2));
  against_textbook("two walls", {.floor = true, .ceiling = true, .until = 100}, from(0.6));
  against_textbook("a ring of 8", {.spheres = 8, .ring = true, .until = 100}, from(0.7));
  against_textbook("gravity", {.floor = true, .g = 1, .until = 10}, from(0.88));
  const double sixteen = against_textbook("16 spheres", {.spheres = 16}, from(0.8, 1U << 13U));
  const double twenty = against_textbook("20 spheres", {.spheres = 20}, from(0.84, 1U << 13U));
  against_textbook("64 spheres", {.spheres = 64}, from(0.95, 1U << 10U));
  report_figure("a collision among 20, over one among 16", twenty / sixteen, "x", 2);

  heading("C12, e from 0.18 to 1: the time under each law, over that under newton");
  const std::vector<double> e = evenly(0.18, 1, 1U << 17U);
  Sweep plain = sweep_of({}, e);
  for (const auto& [name, law, limit] : {std::tuple{"cluster", Law::cluster, 3},
                                         {"tc", Law::tc, 3},
                                         {"viscoelastic", Law::viscoelastic, 10}}) {
    Sweep other = sweep_of({.law = law, .tc = 1e-6}, e);
    const auto seconds = race({std::ref(other), std::ref(plain)}, 10);
    report_figure(name, seconds[0] / seconds[1], "x", limit);
  }

  heading("Single runs, against the textbook loop (a collision)");
  RunOptions single{.simd = Simd::none};
  against_textbook("C12", {}, from(0.18), single);
  against_textbook("16 spheres", {.spheres = 16}, from(0.8, 1U << 10U), single);
  against_textbook("70 spheres", {.spheres = 70}, from(0.95, 1U << 7U), single);
  single.record[Record::events] = true;
  against_textbook("C12, recording its events", {}, from(0.18), single);
}

void chain_collapses() {
  heading("Sweeps through collapse (a run, one core)");
  const auto time = [](const std::string& name, const ChainLoop& chain,
                       const std::vector<double>& e) {
    Sweep sweep = sweep_of(chain, e);
    report_figure(name, race({std::ref(sweep)}, 1)[0] * 1e6 / static_cast<double>(e.size()), "us");
  };
  time("3 spheres, e from 0.001 to 0.07", {.spheres = 3}, evenly(0.001, 0.07, 1U << 14U));
  time("4 spheres, e from 0 to 0.1715", {}, evenly(0, 0.1715, 1U << 14U));
  time("6 spheres, e from 0 to 0.33", {.spheres = 6}, evenly(0, 0.33, 2048));
  time("16 spheres, e from 0 to 0.6", {.spheres = 16}, evenly(0, 0.6, 256));
  time("two walls, e from 0.3 to 1, until 20", {.floor = true, .ceiling = true, .until = 20},
       evenly(0.3, 1, 1000));
  time("gravity, e from 0.8 to 1, until 10", {.floor = true, .g = 1, .until = 10},
       evenly(0.8, 1, 1000));
}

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
}

}  // namespace carom::bench
