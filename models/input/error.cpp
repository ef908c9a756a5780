#include "models/input/error.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include <fmt/ranges.h>

#include "models/input/text.hpp"

namespace carom {
namespace {

constexpr std::size_t longest_excerpt = 80;

// Edits, with a swap of neighbours counted as one.
std::size_t distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t changed = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, changed});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::string excerpt(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool inside_character = (byte & 0xC0U) == 0x80U;
    if (result.size() >= longest_excerpt && !inside_character) return result + "...";
    result += byte < 0x20 ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return result;
}

std::optional<std::string> nearest(std::string_view name, std::span<const std::string> choices) {
  const std::string typed = lower_case(name.substr(0, longest_excerpt));
  std::optional<std::string> found;
  std::size_t least = std::max<std::size_t>(1, (typed.size() + 1) / 3) + 1;
  for (const std::string& choice : choices) {
    const std::size_t edits = distance(typed, lower_case(choice));
    if (edits < least && edits < std::max(typed.size(), choice.size())) {
      least = edits;
      found = choice;
    }
  }
  return found;
}

std::string suggest(std::string_view name, std::span<const std::string> choices) {
  if (const auto close = nearest(name, choices)) return fmt::format("; did you mean '{}'?", *close);
  constexpr std::size_t most = 24;
  return fmt::format("; choose from {}{}",
                     fmt::join(choices.first(std::min(choices.size(), most)), ", "),
                     choices.size() > most ? ", ..." : "");
}

}  // namespace carom
