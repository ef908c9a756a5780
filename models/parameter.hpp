#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace carom {

/// What a user may set in a model.
struct Parameter {
  enum class Kind {
    number,
    whole,    ///< A whole number that shapes the model, such as a count of bodies.
    numbers,  ///< One number for all, or a vector. NAME.K is its element K.
    word,
    file,
  };

  std::string name;
  Kind kind = Kind::number;
  std::string default_value{};  ///< As `show` prints it. "none" lets the user write none, too.
  std::string unit{};
  std::string about{};
  double low = -std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::max();
  bool above_low = false;  ///< Whether `low` itself is out of range.
  std::vector<std::string> words{};

  [[nodiscard]] bool is_numeric() const { return kind != Kind::word && kind != Kind::file; }
  [[nodiscard]] bool is_none(std::string_view text) const;

  /// Whether each number is in range. Serves doubles and batches alike.
  template <class Real>
  [[nodiscard]] auto admits(const Real& value) const {
    return (above_low ? value > Real(low) : value >= Real(low)) && value <= Real(high);
  }

  /// Throws InputError, with the cause alone, if the parameter cannot have this value.
  void check(double value) const;

  /// The index of a word, in any letter case. Throws InputError.
  [[nodiscard]] std::size_t word_index(std::string_view word) const;
};

/// A name as the user writes it: a parameter, or one element of it.
struct ParameterName {
  const Parameter* parameter = nullptr;
  std::size_t index = 0;                 ///< Of the parameter in its model.
  std::optional<std::size_t> element{};  ///< Counted from 0.
};

std::vector<std::string> names_of(const std::vector<Parameter>& parameters);

std::optional<ParameterName> match_parameter(const std::vector<Parameter>& parameters,
                                             std::string_view name);

/// As match_parameter, but throws InputError with a suggestion.
ParameterName find_parameter(const std::vector<Parameter>& parameters, std::string_view name);

}  // namespace carom
