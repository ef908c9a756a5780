#include "models/hybrid/run/plan.hpp"

#include "models/hybrid/compile/lowering.hpp"
#include "models/input/error.hpp"
#include "models/precision.hpp"

namespace carom::hybrid {

ModelCode::ModelCode(const Definition& definition, FastPath fast_path)
    : system(definition), shapes(definition, system) {
  for (const Part& part : system.parts) code.emplace_back(part, fast_path);
  using Kind = Parameter::Kind;
  std::vector<Parameter>& parameters = system.info.parameters;
  parameters.push_back({.name = "solver.method",
                        .kind = Kind::word,
                        .default_value = "taylor",
                        .about = "as --method",
                        .words = {"taylor", "euler", "rk4", "rk45"}});
  parameters.push_back({.name = "solver.step",
                        .default_value = "none",
                        .about = "as --step",
                        .low = 0,
                        .above_low = true});
  parameters.push_back(
      {"solver.predict", Kind::whole, "0", "", "as --predict; 0 predicts nothing", 0, 2});
}

Plan::Plan(std::shared_ptr<const ModelCode> model, Setup study)
    : compiled(std::move(model)),
      system(compiled->system),
      setup(std::move(study)),
      until(setup.options.until ? setup.options.until : system.until),
      given(system.info.parameters.size()) {
  for (const auto& [name, text] : setup.fixed) {
    const ParameterName found = find_parameter(system.info.parameters, name);
    at_place(fmt::format("{}={}", name, excerpt(text)), [&, text = text] {
      if (!found.parameter->is_numeric()) static_cast<void>(found.parameter->word_index(text));
      if (found.parameter->is_numeric() && !found.parameter->is_none(text))
        found.parameter->check(parse_number(text));
    });
    given[found.index] = {std::nullopt, text};
  }
  for (std::size_t i = 0; i < setup.varied.size(); ++i) {
    given[find_parameter(system.info.parameters, setup.varied[i].column.name).index] = {i};
  }
  varies_solver = std::any_of(given.begin() + std::ssize(system.defaults), given.end(),
                              [](const auto& source) { return source && source->column; });
  compile_defaults();
  make_layout();
}

void Plan::compile_defaults() {
  Graph graph;
  Lowering names(graph, [](std::size_t) { return Graph::zero; });
  for (std::size_t i = 0; i < system.defaults.size(); ++i) {
    const std::string& name = system.info.parameters[i].name;
    if (given[i] || !system.defaults[i]) {
      names.bind(name, graph.input(i, false));
    } else {
      names.define(name, *system.defaults[i]);
    }
  }
  Tape::Request request;
  for (std::size_t i = 0; i < system.defaults.size(); ++i)
    request.values.push_back(names.named(system.info.parameters[i].name));
  defaults = Tape(graph, request);
  for (const Node node : request.values) default_slots.push_back(defaults.slot(node));
}

void Plan::make_layout() {
  Column stops{"stopped_by"};
  Column happenings{"event"};
  std::vector<Column> states;
  std::vector<Column> modes;
  std::vector<Column> definitions;
  for (const auto& [part, index] : system.events) {
    const EventRule& event = system.parts[part].events[index];
    has_stops = has_stops || event.stop;
    stops.words.push_back(event.name);
    for (const char* suffix : happening_suffixes) happenings.words.push_back(event.name + suffix);
  }
  for (std::size_t unplotted = 0; const auto& [index, variable] : system.states) {
    const Part& part = system.parts[index];
    states.push_back({part.states[variable - 1]});
    if (std::exchange(unplotted, part.declared + 1) <= part.declared)
      layout.plotted_over_time.push_back(states.back().name);
  }
  for (const std::string& name : system.definition_names) definitions.push_back({name});
  for (const Part& part : system.parts) {
    if (!part.mode_names.empty()) modes.push_back({part.prefix + "mode", part.mode_names});
  }
  const auto add = [](std::vector<Column>& to, const std::vector<Column>& more) {
    to.insert(to.end(), more.begin(), more.end());
  };
  layout.outputs = {status_column(), {"t"}, {"events"}};
  if (has_stops) layout.outputs.insert(layout.outputs.begin() + 2, stops);
  std::vector<Column>& events = layout.records[Record::events] = {{"t"}, happenings};
  std::vector<Column>& path = layout.records[Record::trajectory] = {{"t"}};
  for (std::vector<Column>* table : {&layout.outputs, &events, &path}) {
    add(*table, states);
    add(*table, modes);
  }
  for (const OutputForm& output : system.outputs) layout.outputs.push_back({output.name});
  for (const Column& state : states) events.push_back({state.name + "_before"});
  add(path, definitions);
  const auto own = std::ranges::find(system.outputs, false, &OutputForm::built_in);
  layout.plotted_in_sweep = layout.plotted_in_sample = own != system.outputs.end() ? own->name
                                                       : !states.empty() ? states.front().name
                                                                         : "events";
}

std::optional<std::string> Plan::text_of(std::size_t parameter, std::span<const Cells> inputs,
                                         std::size_t run) const {
  const std::optional<Given>& source = given[parameter];
  if (!source) return std::nullopt;
  if (source->column && inputs.empty()) return std::nullopt;
  const std::string text =
      source->column ? cell_text(setup.varied[*source->column].column, inputs[*source->column], run)
                     : source->text;
  return system.info.parameters[parameter].is_none(text) ? std::nullopt : std::optional(text);
}

Solver Plan::solver(std::span<const Cells> inputs, std::size_t run) const {
  const std::size_t first = system.defaults.size();
  const RunOptions& options = setup.options;
  Solver result{.regula_falsi = options.regula_falsi,
                .event_tolerance = options.event_tolerance,
                .tolerance = options.tolerance};
  if (const auto word = text_of(first + solver_method, inputs, run)) {
    result.method =
        static_cast<Method>(system.info.parameters[first + solver_method].word_index(*word));
  }
  if (const auto text = text_of(first + solver_step, inputs, run)) {
    system.info.parameters[first + solver_step].check(result.step.emplace(parse_number(*text)));
  }
  if (const auto text = text_of(first + solver_predict, inputs, run))
    result.predict = static_cast<int>(parse_number(*text));
  if (result.is_classical() && result.method != Method::rk45 && !result.step)
    refuse("a classical method needs --step, unless it is rk45");
  if (result.predict > 0 && result.regula_falsi)
    refuse("--predict and --locate are two ways to find an event; choose one");
  if (result.is_classical() && options.digits > 0)
    refuse("--digits works with the default method alone");
  return result;
}

}  // namespace carom::hybrid
