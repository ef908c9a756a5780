#include "models/chain/columns.hpp"

#include <fmt/format.h>

namespace carom::chain {
namespace {

void add(std::vector<Column>& columns, std::initializer_list<const char*> names) {
  for (const char* name : names) columns.push_back({name});
}

void add_numbered(std::vector<Column>& columns, char letter, std::size_t count,
                  std::string_view suffix = "") {
  for (std::size_t i = 1; i <= count; ++i) {
    columns.push_back({fmt::format("{}{}{}", letter, i, suffix)});
  }
}

}  // namespace

Layout make_layout(std::size_t shown) {
  Layout layout;
  layout.outputs = {status_column(), {"t"}, {"collisions"}, {"collapse_time"}};
  add_numbered(layout.outputs, 'x', shown);
  add_numbered(layout.outputs, 'v', shown);
  add(layout.outputs, {"energy", "momentum"});

  std::vector<Column>& events = layout.records[Record::events];
  events = {{"t"}, {"event", {"collision", "wall", "collapse"}}, {"i"}, {"j"}};
  for (const std::string_view suffix : {"", "_before"}) {
    add_numbered(events, 'x', shown, suffix);
    add_numbered(events, 'v', shown, suffix);
  }
  if (shown == 0) {
    add(events, {"xi", "xj", "vi", "vj", "xi_before", "xj_before", "vi_before", "vj_before"});
  }

  std::vector<Column>& path = layout.records[Record::trajectory];
  add(path, {"t"});
  add_numbered(path, 'x', shown);
  add_numbered(path, 'v', shown);
  add_numbered(path, 'y', shown > 0 ? shown - 1 : 0);
  add(path, {"energy", "momentum"});

  add(layout.records[Record::final], {"x", "v", "mass", "diameter"});

  // Gaps tell most about a few spheres, and world lines about many.
  const bool gaps = shown > 1 && shown <= 6;
  for (std::size_t i = 1; i <= shown - (gaps ? 1 : 0); ++i) {
    layout.plotted_over_time.push_back(fmt::format("{}{}", gaps ? 'y' : 'x', i));
  }
  if (shown == 0) layout.plotted_over_time = {"energy"};
  layout.plotted_in_sweep = "collisions";
  layout.plotted_in_sample = shown > 0 ? fmt::format("v{}", shown) : "energy";
  return layout;
}

Output output_at(std::size_t index, std::size_t shown) {
  if (index < Output::x) return {static_cast<Output::Kind>(index)};
  index -= Output::x;
  if (index < shown) return {Output::x, index};
  if (index < 2 * shown) return {Output::v, index - shown};
  return {index == 2 * shown ? Output::energy : Output::momentum};
}

}  // namespace carom::chain
