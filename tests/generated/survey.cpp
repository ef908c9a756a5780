// Generated models against answers that owe nothing to the engine.
//
// The long test reads these from the environment:
//   CAROM_MODELS_FIRST, CAROM_MODELS_COUNT   the range of model numbers
//   CAROM_MODELS_FAMILY                      only those in the range that are of this family
// Both tests read:
//   CAROM_MODELS_PATIENCE                    the seconds of CPU time after which a run has hung
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/generated/trial.hpp"
#include "tests/support/catch.hpp"

namespace carom::test::generated {
namespace {

constexpr std::uint64_t quick_count = 1500;

std::string from_environment(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

struct Tally {
  int judged = 0, unjudged = 0, wrong = 0;
  double seconds = 0;
  std::map<std::string, int> reasons;
};

using Tallies = std::map<std::string_view, Tally>;

void print(const Tallies& tallies) {
  std::cout << "family          judged  unjudged  wrong  ms each  unjudged for\n";
  for (const auto& [name, tally] : tallies) {
    std::vector<std::string> reasons;
    for (const auto& [reason, count] : tally.reasons) {
      reasons.push_back(fmt::format("{} ({})", reason, count));
    }
    std::cout << fmt::format(
        "{:<14}{:>8}{:>10}{:>7}{:>9.1f}  {}\n", name, tally.judged, tally.unjudged, tally.wrong,
        1e3 * tally.seconds / (tally.judged + tally.unjudged), fmt::join(reasons, ", "));
  }
}

void survey(std::uint64_t first, std::uint64_t count, const std::string& only_family) {
  const double patience = std::stod(from_environment("CAROM_MODELS_PATIENCE", "30"));
  Tallies tallies;
  for (std::uint64_t number = first; number < first + count; ++number) {
    const Family& family = family_of(number);
    if (!only_family.empty() && family.name != only_family) continue;
    CAPTURE(number);  // For a crash, or a run that has to be killed.
    const std::clock_t start = std::clock();
    const auto [kind, text] = try_model(number, patience);
    Tally& tally = tallies[family.name];
    tally.seconds += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    if (kind == Verdict::Kind::unjudged) {
      ++tally.unjudged;
      ++tally.reasons[text];
    } else {
      ++tally.judged;
    }
    if (kind == Verdict::Kind::wrong) {
      ++tally.wrong;
      std::cout << text << '\n' << std::flush;  // Catch2 would break the lines of the model.
    }
    SUCCEED();
  }
  print(tallies);
  REQUIRE(!tallies.empty());
  for (const auto& [name, tally] : tallies) {
    INFO(name);
    CHECK(tally.wrong == 0);
    CHECK(tally.unjudged <= 4 + (tally.judged + tally.unjudged) / 8);
  }
}

}  // namespace

TEST_CASE("generated models are right", "[generated]") { survey(0, quick_count, ""); }

TEST_CASE("many generated models are right", "[.slow]") {
  survey(std::stoull(from_environment("CAROM_MODELS_FIRST", std::to_string(quick_count))),
         std::stoull(from_environment("CAROM_MODELS_COUNT", "20000")),
         from_environment("CAROM_MODELS_FAMILY", ""));
}

}  // namespace carom::test::generated
