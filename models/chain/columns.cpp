#include "models/chain/columns.hpp"

#include <fmt/format.h>

#include "models/chain/engine/happening.hpp"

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

Layout make_layout(const Contents& contents, std::vector<Output>& outputs) {
  const std::size_t shown = contents.shown;
  Layout layout;
  const auto add_output = [&](Column column, Output output) {
    layout.outputs.push_back(std::move(column));
    outputs.push_back(output);
  };
  add_output(status_column(), {Output::status});
  add_output({"t"}, {Output::t});
  add_output({"collisions"}, {Output::collisions});
  add_output({"collapse_time"}, {Output::collapse_time});
  for (std::size_t i = 0; i < shown; ++i) add_output({fmt::format("x{}", i + 1)}, {Output::x, i});
  for (std::size_t i = 0; i < shown; ++i) add_output({fmt::format("v{}", i + 1)}, {Output::v, i});
  add_output({"energy"}, {Output::energy});
  add_output({"momentum"}, {Output::momentum});
  add_output({"verdict", {"exact", "proved", "presumed", "rounded"}}, {Output::verdict});
  if (contents.closed) add_output({"pressure"}, {Output::pressure});
  if (contents.heated) {
    add_output({"left_heat"}, {Output::left_heat});
    add_output({"right_heat"}, {Output::right_heat});
  }

  std::vector<Column>& events = layout.records[Record::events];
  events = {{"t"}, {"event", happening_names()}, {"i"}, {"j"}};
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
  const bool gaps = shown > 1 && shown <= 6 && !contents.shaken;
  for (std::size_t i = 1; i <= shown - (gaps ? 1 : 0); ++i) {
    layout.plotted_over_time.push_back(fmt::format("{}{}", gaps ? 'y' : 'x', i));
  }
  if (shown == 0) layout.plotted_over_time = {"energy"};
  layout.plotted_in_sweep = "collisions";
  layout.plotted_in_sample = shown > 0 ? fmt::format("v{}", shown) : "energy";
  return layout;
}

}  // namespace carom::chain
