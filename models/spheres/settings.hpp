// The user's text as checked values.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>

#include "models/spheres/info.hpp"

namespace carom::spheres {

/// What the user has given, by the names of the parameters.
class Settings {
 public:
  /// Throws InputError.
  explicit Settings(std::span<const Setting> settings);

  [[nodiscard]] bool has(const std::string& name) const {
    return values_.contains(name) || elements_.contains(name) || files_.contains(name);
  }
  /// Whether it has been given, even if as none.
  [[nodiscard]] bool mentions(const std::string& name) const {
    return has(name) || unset_.contains(name);
  }

  /// A number, or the index of a word.
  [[nodiscard]] double number(const std::string& name, double otherwise) const;
  /// How many elements it shows that it has, or 0 if one value stands for all.
  [[nodiscard]] std::size_t length(const std::string& name) const;
  /// A value for each of `count` things, such as "axes". Throws InputError.
  [[nodiscard]] std::vector<double> each(const std::string& name, std::size_t count,
                                         std::string_view things, double otherwise) const;
  [[nodiscard]] const std::string& file(const std::string& name) const { return files_.at(name); }

  /// Throws InputError if one of `names` is given.
  void refuse_any(std::initializer_list<const char*> names, std::string_view why) const;

 private:
  void read(const Parameter& parameter, std::optional<std::size_t> element, std::string_view text);

  std::map<std::string, std::vector<double>> values_;
  std::map<std::string, std::map<std::size_t, double>> elements_;
  std::map<std::string, std::string> files_;
  std::set<std::string> unset_;
};

}  // namespace carom::spheres
