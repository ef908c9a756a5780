// Usage: carom_bench [PART ...]. Without a part it runs all.
#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include <fmt/format.h>

#include "bench/harness.hpp"

int main(int argc, char** argv) try {
  using namespace carom::bench;
  using Part = std::pair<std::string_view, void (*)()>;
  const std::span<char*> chosen(argv + 1, argv + argc);
  // Processes go first, while this one is still small.
  for (const auto& [name, run] : std::to_array<Part>({{"processes", chain_processes},
                                                      {"growth", growth},
                                                      {"scaling", scaling},
                                                      {"spheres", hard_spheres},
                                                      {"sweeps", chain_sweeps},
                                                      {"laws", chain_laws},
                                                      {"collapses", chain_collapses},
                                                      {"equations", equation_models},
                                                      {"mechanisms", mechanisms},
                                                      {"peers", against_peers}})) {
    if (chosen.empty() || std::ranges::count(chosen, name) > 0) run();
  }
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 1;
}
