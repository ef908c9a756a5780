// TOML files, read so that every mistake is named with its file, line and column.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <toml++/toml.h>

#include "models/input/error.hpp"

namespace carom {

inline constexpr std::size_t largest_toml_file = std::size_t{16} << 20U;

/// Parses a script or a model file, and checks its `format`. Throws InputError.
toml::table parse_toml(const std::string& file, std::string_view text);

/// "FILE, line L, column C"
std::string place_of(const toml::source_region& source);
inline std::string place_of(const toml::node& node) { return place_of(node.source()); }

/// Throws InputError for a key that is not among `known`.
void check_keys(const toml::table& table, const std::vector<std::string>& known);

/// The entries in the order of the file.
std::vector<std::pair<std::string, const toml::node*>> entries_of(const toml::table& table);

// These throw InputError if the value is of another type.
const toml::table& table_of(const toml::node& node, std::string_view key);
/// One table, or an array of them. None if the key is absent.
std::vector<const toml::table*> tables_at(const toml::table& table, std::string_view key);
/// One string, or an array of them. None if the key is absent.
std::vector<std::string> strings_at(const toml::table& table, std::string_view key);
/// "" if the key is absent.
std::string string_at(const toml::table& table, std::string_view key);
const toml::node& required(const toml::table& table, std::string_view key);

/// A value as it would be typed on the command line. `source` is the file from `first_line` on: a
/// number keeps the digits that it was written with.
std::string typed_value(const toml::node& node, std::string_view source,
                        std::size_t first_line = 1);

}  // namespace carom
