// A model of equations, modes and events as the user states it, in a file or in C++.
// docs/model-files.md says what each member means.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/model.hpp"

namespace carom::hybrid {

/// Text, and where its first character stands if it is from a file.
struct Text {
  Text() = default;
  Text(const char* content) : text(content) {}
  Text(std::string content) : text(std::move(content)) {}

  [[nodiscard]] bool empty() const { return text.empty(); }
  /// For a message about the character at `offset`.
  [[nodiscard]] std::string place(std::size_t offset = 0) const;
  [[nodiscard]] Text part(std::size_t offset, std::size_t length = std::string::npos) const;

  std::string text;
  std::string file;
  std::size_t line = 1;
  std::size_t column = 1;
};

/// A parameter or an initial value.
struct Quantity {
  Text name;
  Text value;
  std::optional<double> min{}, max{};
  std::string unit{}, about{};
};

struct Event {
  Text name;
  Text when{}, at{}, every{}, condition{}, set{};
  std::vector<Text> in{};
  Text go_to{};
  std::optional<std::string> stop{};  ///< The message, which may be empty.
};

struct Named {
  Text name;
  Text text;
};

struct Contact {
  Text name;
  Text gap;
  Text restitution{}, friction{}, slip{}, condition{};
  std::vector<Text> in{};
};

struct Mechanism {
  std::vector<Text> coordinates, velocities;
  Text lagrangian;
  std::vector<Named> forces{};  ///< By coordinate.
  std::vector<Contact> contacts{};
};

using Point = std::array<Text, 2>;

/// A [[shape]]. docs/animation.md says what the members mean.
struct Drawing {
  Shape shape{};                 ///< Its kind and style, and how many points a curve has.
  std::vector<Point> points{};   ///< A curve has one, which depends on s.
  std::optional<Point> range{};  ///< Of s. Only a curve has one.
  Text radius{};
  Point at{"0", "0"};
  Text angle = "0", condition = "1";
  std::vector<Text> flash{};
};

struct View {
  std::optional<Point> centre{}, size{};
  std::optional<double> pace{};
  Text angle = "0";
};

struct Definition {
  struct Part {
    Text name;
    std::shared_ptr<const Definition> model;
    Text equations{};
    std::vector<Quantity> parameters{}, initial{};
    Point drawn_at{"0", "0"};
  };

  std::string name{}, description{};
  std::optional<double> until{};
  Text equations{};
  std::vector<Quantity> parameters{}, initial{};
  std::vector<Named> modes{};  ///< Each with its equations.
  std::vector<Event> events{};
  std::vector<Named> outputs{};
  std::vector<Part> parts{};
  std::optional<Mechanism> mechanism{};
  std::vector<Drawing> shapes{};
  View view{};
  std::string source{};
};

/// Simple instants take a fast path. Without it a model is slower, and gives the same to rounding.
enum class FastPath { on, off };

/// Checks and compiles a definition. Throws InputError.
std::shared_ptr<const Model> make_model(const Definition& definition,
                                        FastPath fast_path = FastPath::on);

/// Reads a model file, or a built-in model by its name. Throws InputError.
Definition read_definition(const std::string& name_or_path, Files& files);

/// The names of the built-in model files.
std::vector<std::string> library_names();

}  // namespace carom::hybrid
