// The shapes of a model file and of its parts, checked and ready to be placed.
#pragma once

#include <map>

#include "models/hybrid/compile/compiled_model.hpp"

namespace carom::hybrid {

class Shapes {
 public:
  /// Throws InputError.
  Shapes(const Definition& model, const CompiledModel& system);

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] std::span<const std::size_t> lit_by(std::size_t event) const { return lit_[event]; }

  /// `values` are the constants, the time, the states and the definitions. `frame` is
  /// empty, or an earlier frame of the run, whose still shapes are kept.
  void place(std::span<const double> values, std::vector<double>& frame) const;

 private:
  /// An expression, and where among the values each of its names is.
  struct Bound {
    double operator()(std::span<const double> values, double s = missing) const;

    Expression expression;
    std::vector<std::size_t> sources{};
  };
  using Pair = std::array<Bound, 2>;

  struct Form {
    Pair at;
    Bound angle, condition;
    std::vector<Pair> points{};  // A curve has one, which depends on s.
    std::optional<Pair> range{};
    std::optional<Bound> radius{};
    std::vector<Pair> shifts{};  // Of the parts that it lies in.
  };

  void name_values(const CompiledModel& system);
  void add_part(const Definition& model, const std::string& prefix, std::vector<Pair> shifts);
  void add_shape(const Drawing& drawing, const std::string& prefix, std::vector<Pair> shifts);
  void add_flash(const Text& event, const std::string& prefix);
  Bound bind(const Text& text, const std::string& prefix, bool in_curve = false);
  Pair bind(const Point& point, const std::string& prefix, bool in_curve = false);
  void place(std::size_t index, std::span<const double> values, double turn,
             std::span<double> out) const;

  Scene scene_;
  std::vector<Form> forms_;
  std::vector<std::vector<std::size_t>> lit_;
  std::optional<Pair> centre_, size_;
  std::optional<Bound> turn_;

  std::map<std::string, std::size_t> sources_;
  std::multimap<std::string, std::size_t> rows_;  // The indices in the scene's events, by name.
  std::size_t constants_ = 0;
  std::size_t coordinates_ = Scene::view_coordinates;
  bool moves_ = false;  // Whether anything bound since it was cleared can change in a run.
  bool view_turns_ = false;
};

}  // namespace carom::hybrid
