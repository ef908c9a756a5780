#include "models/input/toml.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "models/input/text.hpp"

namespace carom {
namespace {

constexpr std::int64_t newest_format = 1;
constexpr std::size_t most_key_parts = 256;

// The parser limits the nesting of values, but recurses without bound on the parts of a key.
void check_key_depth(const std::string& file, std::string_view text) {
  std::size_t line = 1;
  std::size_t dots = 0;
  for (const char c : text) {
    if (c == '\n') ++line;
    if (c == '.') ++dots;
    if (std::string_view("\n,=+*/()").find(c) != std::string_view::npos) dots = 0;
    if (dots > most_key_parts)
      refuse("{}, line {}: nested more than {} deep", file, line, most_key_parts);
  }
}

// toml++ counts columns in characters.
std::string_view text_from(std::string_view text, std::size_t line,
                           toml::source_position position) {
  for (; line < position.line; ++line) text.remove_prefix(text.find('\n') + 1);
  for (std::size_t column = 1; column < position.column && !text.empty(); ++column) {
    do {
      text.remove_prefix(1);
    } while (!text.empty() && (static_cast<unsigned char>(text.front()) & 0xC0U) == 0x80U);
  }
  return text;
}

}  // namespace

toml::table parse_toml(const std::string& file, std::string_view text) {
  check_key_depth(file, text);
  try {
    toml::table table = toml::parse(text, file);
    const toml::node* format = table.get("format");
    if (format != nullptr && format->value<std::int64_t>() != newest_format) {
      refuse("{}: this version of carom reads only format = {}", place_of(*format), newest_format);
    }
    return table;
  } catch (const toml::parse_error& error) {
    refuse("{}: {}", place_of(error.source()), error.description());
  }
}

std::string place_of(const toml::source_region& source) {
  return fmt::format("{}, line {}, column {}", source.path ? *source.path : "", source.begin.line,
                     source.begin.column);
}

void check_keys(const toml::table& table, const std::vector<std::string>& known) {
  for (const auto& [key, value] : table) {
    if (std::ranges::count(known, key.str()) == 0) {
      refuse("{}: unknown key '{}'{}", place_of(key.source()), excerpt(key.str()),
             suggest(key.str(), known));
    }
  }
}

std::vector<std::pair<std::string, const toml::node*>> entries_of(const toml::table& table) {
  std::vector<std::pair<std::string, const toml::node*>> entries;
  for (const auto& [key, value] : table) entries.emplace_back(key.str(), &value);
  std::ranges::stable_sort(entries, [](const auto& a, const auto& b) {
    return a.second->source().begin < b.second->source().begin;
  });
  return entries;
}

const toml::table& table_of(const toml::node& node, std::string_view key) {
  if (!node.is_table()) refuse("{}: {} must be a table, such as {{ a = 1 }}", place_of(node), key);
  return *node.as_table();
}

std::vector<const toml::table*> tables_at(const toml::table& table, std::string_view key) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return {};
  if (!node->is_array()) return {&table_of(*node, key)};
  std::vector<const toml::table*> tables;
  for (const toml::node& item : *node->as_array()) tables.push_back(&table_of(item, key));
  return tables;
}

std::vector<std::string> strings_at(const toml::table& table, std::string_view key) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return {};
  if (!node->is_array()) return {string_at(table, key)};
  std::vector<std::string> strings;
  for (const toml::node& item : *node->as_array()) {
    if (!item.is_string()) refuse("{}: {} must hold text in quotes", place_of(item), key);
    strings.push_back(item.as_string()->get());
  }
  return strings;
}

std::string string_at(const toml::table& table, std::string_view key) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return "";
  if (!node->is_string()) refuse("{}: {} must be text in quotes", place_of(*node), key);
  return node->as_string()->get();
}

const toml::node& required(const toml::table& table, std::string_view key) {
  const toml::node* node = table.get(key);
  if (node == nullptr) refuse("{}: the key '{}' is missing", place_of(table), key);
  return *node;
}

// NOLINTNEXTLINE(misc-no-recursion): the parser limits the nesting of arrays.
std::string typed_value(const toml::node& node, std::string_view source, std::size_t first_line) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return fmt::format("{}", whole->get());
  if (const auto* number = node.as_floating_point()) {
    std::string shortest = fmt::format("{}", number->get());
    const toml::source_region& region = node.source();
    if (region.end.column - region.begin.column <= std::numeric_limits<double>::digits10) {
      return shortest;
    }
    std::string written(text_from(source, first_line, region.begin)
                            .substr(0, region.end.column - region.begin.column));
    std::erase(written, '_');
    return plain_number(written) == number->get() ? written : shortest;
  }
  const toml::array* array = node.as_array();
  if (array == nullptr) refuse("{}: expected a number, text or an array", place_of(node));
  std::vector<std::string> items;
  for (const toml::node& item : *array) items.push_back(typed_value(item, source, first_line));
  return fmt::format("[{}]", fmt::join(items, ","));
}

}  // namespace carom
