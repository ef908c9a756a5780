// What docs/architecture.md promises of the equation engine's shape.
#include <filesystem>
#include <fstream>

#include "models/hybrid/run/constants.hpp"
#include "models/hybrid/run/part_run.hpp"
#include "tests/support/catch.hpp"

namespace carom::test {
namespace {

using hybrid::PartRun;

struct Regime {
  [[nodiscard]] static std::size_t size() { return 10'000; }
};

// With `moves`, the run goes on from a copy of its state, in a new engine, before every seventh
// step.
std::vector<double> final_state(const std::string& name, double until, bool moves) {
  Files files;
  const hybrid::Plan plan(std::make_shared<hybrid::ModelCode>(hybrid::read_definition(name, files),
                                                              hybrid::FastPath::on),
                          {});
  struct Engine {
    explicit Engine(const hybrid::PartCode& code)
        : interpreters(code, hybrid::Solver().order_in<double>()),
          run(interpreters, {}, control, [](auto&&...) {}) {}
    Control control;
    hybrid::Interpreters<double> interpreters;
    PartRun<double> run;
  };
  const hybrid::PartCode& code = plan.compiled->code.back();
  hybrid::Constants<double> constants(plan);
  std::vector<double> own;
  for (const std::size_t i : code.part.constants) own.push_back(constants.read({}, 0)[i]);
  auto engine = std::make_unique<Engine>(code);
  engine->run.start(own, 0, until);
  for (int step = 0;; ++step) {
    if (moves && step % 7 == 0) {
      const hybrid::PartState<double> copy = engine->run.context;
      engine = std::make_unique<Engine>(code);
      engine->run.restore(copy);
    }
    PartRun<double>& run = engine->run;
    run.resolve();
    if (run.context.at_end()) break;
    run.plan();
    run.move_to(run.due());
  }
  std::vector<double> state = engine->run.context.x;
  for (const auto& history : engine->run.context.histories) state.push_back(history.count);
  return state;
}

}  // namespace

TEST_CASE("a copy of a run's state goes on to the same bits") {
  const auto [name, until] = GENERATE(table<std::string, double>({{"ball", 30},
                                                                  {"woodpecker", 0.5},
                                                                  {"rope-pendulum", 8},
                                                                  {"planets", 20},
                                                                  {"tumbling-toy", 0.5}}));
  CAPTURE(name);
  CHECK(final_state(name, until, true) == final_state(name, until, false));
}

TEST_CASE("the cache of regimes keeps those in use and has a bound") {
  hybrid::RegimeCache<std::shared_ptr<Regime>> cache;
  const auto make = [] { return std::make_shared<Regime>(); };
  std::vector<std::weak_ptr<Regime>> made;
  const std::weak_ptr<Regime> favourite = cache.find_or_make({0}, make);
  for (std::size_t mode = 1; mode < 1000; ++mode) {
    made.emplace_back(cache.find_or_make({mode}, make));
    cache.find_or_make({0}, make);
  }
  CHECK(!favourite.expired());
  CHECK(std::ranges::count(made, false, &std::weak_ptr<Regime>::expired) < 60);
}

TEST_CASE("no stage of the equation engine includes a later one") {
  const std::vector<std::string> stages{"language", "compile", "regime", "state", "integrate",
                                        "events",   "contact", "run",    "lanes"};
  for (auto stage = stages.begin(); stage != stages.end(); ++stage) {
    for (const auto& entry :
         std::filesystem::directory_iterator(CAROM_SOURCE "/models/hybrid/" + *stage)) {
      std::ifstream file(entry.path());
      for (std::string line; std::getline(file, line);) {
        const auto is_named = [&](const std::string& later) {
          return line.starts_with("#include \"models/hybrid/" + later + '/');
        };
        if (!line.starts_with("#include")) continue;
        CAPTURE(entry.path(), line);
        CHECK(std::none_of(stage + 1, stages.end(), is_named));
      }
    }
  }
}

}  // namespace carom::test
