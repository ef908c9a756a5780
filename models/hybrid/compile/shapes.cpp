#include "models/hybrid/compile/shapes.hpp"

#include <algorithm>

#include <boost/container/small_vector.hpp>

#include "models/input/error.hpp"

namespace carom::hybrid {
namespace {

constexpr std::size_t curve_parameter = SIZE_MAX;
constexpr std::size_t most_coordinates = 100'000;

// NOLINTNEXTLINE(misc-no-recursion): a definition is a tree.
bool has_shapes(const Definition& model) {
  bool found = !model.shapes.empty();
  for (const Definition::Part& part : model.parts) found = found || has_shapes(*part.model);
  return found;
}

std::array<double, 2> turned(double x, double y, double angle) {
  return {x * std::cos(angle) - y * std::sin(angle), x * std::sin(angle) + y * std::cos(angle)};
}

}  // namespace

Shapes::Shapes(const Definition& model, const CompiledModel& system)
    : constants_(system.defaults.size()) {
  if (!has_shapes(model)) return;
  name_values(system);
  turn_ = bind(model.view.angle, "");
  view_turns_ = moves_;
  if (model.view.centre) centre_ = bind(*model.view.centre, "");
  if (model.view.size) size_ = bind(*model.view.size, "");
  scene_.pace = model.view.pace;
  add_part(model, "", {});
}

void Shapes::name_values(const CompiledModel& system) {
  sources_ = system.constant_named;
  for (const Part& part : system.parts) sources_[part.prefix + "t"] = constants_;
  std::size_t next = constants_ + 1;
  for (const auto& [part, variable] : system.states)
    sources_[system.parts[part].states[variable - 1]] = next++;
  for (const std::string& name : system.definition_names) sources_[name] = next++;
  for (const auto& [part, event] : system.events) {
    for (const char* suffix : happening_suffixes) {
      scene_.events.push_back(system.parts[part].events[event].name + suffix);
      rows_.emplace(scene_.events.back(), rows_.size());
    }
  }
  lit_.resize(scene_.events.size());
}

// NOLINTNEXTLINE(misc-no-recursion): a definition is a tree.
void Shapes::add_part(const Definition& model, const std::string& prefix,
                      std::vector<Pair> shifts) {
  for (const Definition::Part& part : model.parts) {
    shifts.push_back(bind(part.drawn_at, prefix));
    add_part(*part.model, prefix + part.name.text + ".", shifts);
    shifts.pop_back();
  }
  for (const Drawing& drawing : model.shapes) add_shape(drawing, prefix, shifts);
}

void Shapes::add_shape(const Drawing& drawing, const std::string& prefix,
                       std::vector<Pair> shifts) {
  moves_ = view_turns_;
  Form form{bind(drawing.at, prefix), bind(drawing.angle, prefix), bind(drawing.condition, prefix)};
  for (const Point& point : drawing.points)
    form.points.push_back(bind(point, prefix, drawing.range.has_value()));
  if (drawing.range) form.range = bind(*drawing.range, prefix);
  if (drawing.shape.kind == Shape::circle) form.radius = bind(drawing.radius, prefix);
  for (const Pair& shift : shifts) {
    for (const Bound& bound : shift) {
      for (const std::size_t source : bound.sources) moves_ = moves_ || source >= constants_;
    }
  }
  form.shifts = std::move(shifts);
  for (const Text& event : drawing.flash) add_flash(event, prefix);

  Shape& shape = scene_.shapes.emplace_back(drawing.shape);
  shape.still = !moves_;
  if (!drawing.range) shape.points = drawing.points.size();
  forms_.push_back(std::move(form));
  coordinates_ += shape.coordinates();
  if (coordinates_ > most_coordinates) {
    refuse("{}: the shapes have more than {} coordinates", drawing.points.at(0)[0].place(),
           most_coordinates);
  }
}

void Shapes::add_flash(const Text& event, const std::string& prefix) {
  const auto [first, last] = rows_.equal_range(prefix + event.text);
  for (auto row = first; row != last; ++row) lit_[row->second].push_back(scene_.shapes.size());
  if (first != last) return;
  std::vector<std::string> choices;
  for (std::size_t i = 0; i < scene_.events.size(); i += happening_suffixes.size()) {
    if (scene_.events[i].starts_with(prefix))
      choices.push_back(scene_.events[i].substr(prefix.size()));
  }
  refuse("{}: there is no event '{}'{}", event.place(), excerpt(event.text),
         suggest(event.text, choices));
}

Shapes::Bound Shapes::bind(const Text& text, const std::string& prefix, bool in_curve) {
  Bound bound{Formula(text, {prefix}).expression};
  bound.sources.resize(bound.expression.names().size());
  for (const Expression::Term& term : bound.expression.postfix()) {
    if (term.operation == Operation::derivative)
      refuse("{}: a shape cannot take a derivative; define it under equations", text.place());
    if (term.operation > Operation::derivative)
      refuse("{}: this function belongs in [outputs], not in a shape", text.place());
    if (term.operation == Operation::number && std::isnan(number_from<double>(term.digits)))
      refuse("{}: {} is out of range", text.place(), excerpt(term.digits));
    if (term.operation != Operation::name) continue;
    const std::string& name = bound.expression.names()[term.name];
    if (in_curve && name == "s") {
      bound.sources[term.name] = curve_parameter;
    } else if (const auto found = sources_.find(prefix + name); found != sources_.end()) {
      bound.sources[term.name] = found->second;
      moves_ = moves_ || found->second >= constants_;
    } else {
      std::vector<std::string> choices;
      for (const auto& [known, source] : sources_) {
        if (known.starts_with(prefix)) choices.push_back(known.substr(prefix.size()));
      }
      refuse("{}: unknown name '{}'{}", text.place(term.position), excerpt(name),
             suggest(name, choices));
    }
  }
  return bound;
}

Shapes::Pair Shapes::bind(const Point& point, const std::string& prefix, bool in_curve) {
  Bound x = bind(point[0], prefix, in_curve);
  return {std::move(x), bind(point[1], prefix, in_curve)};
}

double Shapes::Bound::operator()(std::span<const double> values, double s) const {
  boost::container::small_vector<double, 8> operands;
  for (const std::size_t source : sources)
    operands.push_back(source == curve_parameter ? s : values[source]);
  return expression.evaluate<double>({operands.data(), operands.size()});
}

void Shapes::place(std::span<const double> values, std::vector<double>& frame) const {
  const bool first = frame.empty();
  frame.resize(coordinates_, missing);
  const double turn = (*turn_)(values);
  if (centre_) {
    std::ranges::copy(turned((*centre_)[0](values), (*centre_)[1](values), turn),
                      &frame[Scene::centre_x]);
  }
  if (size_) {
    frame[Scene::view_width] = (*size_)[0](values);
    frame[Scene::view_height] = (*size_)[1](values);
  }
  std::span<double> rest = std::span(frame).subspan(Scene::view_coordinates);
  for (std::size_t i = 0; i < forms_.size(); ++i) {
    const Shape& shape = scene_.shapes[i];
    if (first || !shape.still) place(i, values, turn, rest.first(shape.coordinates()));
    rest = rest.subspan(shape.coordinates());
  }
}

void Shapes::place(std::size_t index, std::span<const double> values, double turn,
                   std::span<double> out) const {
  const Form& form = forms_[index];
  if (!(std::abs(form.condition(values)) > 0)) {
    std::ranges::fill(out, missing);
    return;
  }
  std::array origin{form.at[0](values), form.at[1](values)};
  for (const Pair& shift : form.shifts)
    origin = {origin[0] + shift[0](values), origin[1] + shift[1](values)};
  origin = turned(origin[0], origin[1], turn);
  const double angle = turn + form.angle(values);
  const double from = form.range ? (*form.range)[0](values) : 0;
  const double to = form.range ? (*form.range)[1](values) : 0;
  const std::size_t points = scene_.shapes[index].points;
  for (std::size_t i = 0; i < points; ++i) {
    const Pair& point = form.points[form.range ? 0 : i];
    // In this order, whole values of s come out exactly.
    const double s = from + (to - from) * static_cast<double>(i) / static_cast<double>(points - 1);
    const auto [x, y] = turned(point[0](values, s), point[1](values, s), angle);
    out[2 * i] = origin[0] + x;
    out[2 * i + 1] = origin[1] + y;
  }
  if (form.radius) out.back() = std::abs((*form.radius)(values));
}

}  // namespace carom::hybrid
