// Time and memory against the size of a model file. Both should grow in proportion.
#include <array>
#include <fstream>

#include <fmt/format.h>

#include "bench/harness.hpp"
#include "experiments/output/output_file.hpp"

namespace carom::bench {
namespace {

// In the text, «...» is repeated for each i from 0. In it, {0} is i, {1} the next in a ring, and
// {2} the size.
struct Kind {
  const char* name;
  int small, large;
  std::string_view text;
};

constexpr auto kinds = std::to_array<Kind>({
    {"parts", 199, 1990, "until = 10\n«[part.p{0}]\nmodel = 'ball'\n»"},
    {"parts with outputs", 199, 1990,
     "until = 10\n«[part.p{0}]\nmodel = 'ball'\n»[outputs]\n«o{0} = 'peak(p{0}.h) + steps()'\n»"},
    {"modes, with an event each", 300, 3000,
     "until = 3000\ninitial.x = 0\n«[mode.m{0}]\nequations = \"x' = 1 + {0}/{2}\"\n»"
     "«[[event]]\nname = 'e{0}'\nin = 'm{0}'\nwhen = 'x > 1'\nset = 'x = 0'\ngoto = 'm{1}'\n»"},
    {"at events", 1000, 10'000,
     "until = 1\nequations = \"x' = -x\"\ninitial.x = 0\n"
     "«[[event]]\nname = 'e{0}'\nat = '{0}/{2}'\nset = 'x = x + 1'\n»"},
    {"separate balls that land and rest", 300, 3000,
     "until = 10\nequations = \"\"\"\n«y{0}' = v{0}; v{0}' = -9.81\n»\"\"\"\n"
     "[initial]\n«y{0} = '1 + {0}/{2}'\nv{0} = 0\n»[outputs]\ntotal = '0« + y{0}»'\n"
     "«[[event]]\nname = 'b{0}'\nwhen = 'y{0} < 0'\nset = 'v{0} = -v{0}/2'\n»"},
    {"separate resting contacts", 100, 1000,
     "until = 10\n[mechanism]\ncoordinates = [«'y{0}',»]\nvelocities = [«'v{0}',»]\n"
     "lagrangian = '0« + v{0}^2/2 - 9.81*y{0}»'\n«[[contact]]\nname = 'c{0}'\ngap = 'y{0}'\n»"},
    {"outputs", 10'000, 100'000,
     "until = 1\nequations = \"x' = 1\"\ninitial.x = 0\n[outputs]\n«o{0} = 'x + {0}'\n»"},
    {"parameters", 9000, 90'000,
     "until = 1\nequations = \"x' = p0\"\ninitial.x = 0\n"
     "[parameters]\n«p{0} = {0}.1234567890123456\n»"},
    {"states and definitions", 3000, 30'000,
     "until = 1\nequations = \"\"\"\n«x{0}' = d{0}; d{0} = x{1} - x{0}\n»\"\"\"\n"
     "[initial]\n«x{0} = {0}\n»"},
    {"counted events", 1000, 10'000,
     "until = 2\nequations = \"x' = 1\"\ninitial.x = 0\n[outputs]\n«n{0} = 'count(e{0})'\n»"
     "«[[event]]\nname = 'e{0}'\nat = 1\n»"},
    {"peaks and integrals", 1000, 10'000,
     "until = 1\nequations = \"x' = 1 - x\"\ninitial.x = 0\n"
     "[outputs]\n«o{0} = 'peak(x*({0} - x)) + integral(x + {0})'\n»"},
});

std::string expanded(std::string_view text, int size) {
  constexpr std::string_view open = "«";
  constexpr std::string_view close = "»";
  std::string result;
  for (auto start = text.find(open); start != std::string_view::npos; start = text.find(open)) {
    result += text.substr(0, start);
    text.remove_prefix(start + open.size());
    const std::string_view repeated = text.substr(0, text.find(close));
    for (int i = 0; i < size; ++i)
      result += fmt::format(fmt::runtime(repeated), i, (i + 1) % size, size);
    text.remove_prefix(repeated.size() + close.size());
  }
  return result.append(text);
}

}  // namespace

void growth() {
  heading("A whole run against the size of the model");
  const ScratchFolder folder;
  const std::string file = folder.path() / "model.toml";
  for (const Kind& kind : kinds) {
    fmt::print("  {:34}", kind.name);
    for (const int size : {kind.small, kind.large}) {
      std::ofstream(file) << expanded(kind.text, size);
      const ProcessCost cost = run_carom("run " + file);
      fmt::print(" {:7}: {:6.3f} s {:5.0f} MB", size, cost.seconds, cost.peak_bytes / 1e6);
    }
    fmt::print("\n");
    static_cast<void>(std::fflush(stdout));
  }
}

}  // namespace carom::bench
