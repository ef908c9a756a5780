#include "models/hybrid/compile/compiled_model.hpp"

#include <algorithm>
#include <set>

#include "models/hybrid/compile/mechanism.hpp"
#include "models/hybrid/compile/part_draft.hpp"
#include "models/hybrid/compile/split.hpp"
#include "models/input/error.hpp"

namespace carom::hybrid {
namespace {

class ModelBuilder {
 public:
  explicit ModelBuilder(CompiledModel& system) : system_(system) {}

  void build(const Definition& model) {
    add_part(model, "", {}, "");
    system_.start_time =
        add_constant("t", start_ ? *start_ : Quantity{"t", "0"}, {""}, "the start time");
    if (std::ranges::all_of(drafts_, is_empty)) {
      refuse("{}: the model has no states; give it equations and [initial] values", model.name);
    }
    for (const PartDraft& draft : drafts_) {
      if (draft.definition->mechanism) add_energy(draft.prefix);
    }
    for (const auto& [prefix, output] : outputs_) {
      check_name(output->name);
      claim(prefix + output->name.text, output->name);
      add_output(prefix, output->name, output->text);
    }
    for (const PartDraft& draft : drafts_) compile(draft);
    system_.is_split = system_.parts.size() > drafts_.size();
    system_.joints = Tape(joints_, {joined_});
    for (OutputForm& output : system_.outputs)
      std::ranges::for_each(output.operands, [&](Probe& p) { renumber(p); });
  }

 private:
  // Where a draft's members have gone, and the first member for each kind of probe.
  struct Placement {
    std::vector<Place> places;
    std::array<std::size_t, Probe::count + 1> first;
  };

  void compile(const PartDraft& draft) {
    Part part = compile_part(draft, system_);
    const Members first(part);
    const std::size_t states = part.states.size();
    const std::size_t finals = first.lagrangian - draft.finals.size();
    const std::vector<Place> places = add_in_groups(std::move(part), system_, joints_);
    for (std::size_t member = 0; const Place& place : places) {
      if (member > 0 && member <= states) system_.states.push_back(place);
      if (member >= first.events && member < first.peaks) {
        system_.parts[place.part].event_numbers.push_back(system_.events.size());
        system_.events.push_back(place);
      }
      if (member >= first.shown && member < finals) system_.definitions.push_back(place);
      if (place.part == Place::joint) joined_.push_back(static_cast<Node>(place.index));
      if (member++ < first.shown) system_.parts[place.part].declared = placements_.size();
    }
    placements_.push_back(
        {places,
         {finals, first.peaks, first.peaks + draft.peaks.size(), 1 + states, first.events}});
  }

  static bool is_empty(const PartDraft& draft) {
    return draft.states.empty() && draft.definition->events.empty();
  }

  // NOLINTNEXTLINE(misc-no-recursion): a definition is a tree.
  void add_part(const Definition& model, const std::string& prefix, const Definition::Part& changes,
                const std::string& outer) {
    PartDraft draft{prefix, &model};
    if (model.mechanism) energies_.insert(prefix + "energy");
    overrule(draft.equations, parse_statements(model.equations, {prefix}));
    overrule(draft.equations, parse_statements(changes.equations, {prefix, outer}));
    if (!system_.until) system_.until = model.until;

    for (const auto& [quantity, scopes] :
         merged(model.parameters, changes.parameters, prefix, outer, !changes.equations.empty())) {
      check_name(quantity.name);
      system_.constant_named[prefix + quantity.name.text] =
          add_constant(prefix + quantity.name.text, quantity, scopes, "");
    }
    Text mode = model.modes.empty() ? Text() : model.modes.front().name;
    for (const auto& [quantity, scopes] :
         merged(model.initial, changes.initial, prefix, outer, true)) {
      if (quantity.name.text == "mode") {
        mode = quantity.value;
      } else if (quantity.name.text == "t") {
        if (prefix.empty()) start_ = quantity;
      } else {
        check_name(quantity.name);
        draft.states.push_back(quantity.name);
        draft.initial.push_back(
            add_constant(prefix + quantity.name.text, quantity, scopes, "initial value"));
      }
    }
    if (model.mechanism) add_states_of(*model.mechanism, draft);
    if (!mode.empty()) draft.initial_mode = add_mode_choice(model, prefix, mode);
    std::size_t events = 0;
    const auto note_event = [&](const auto& event) {
      events_[prefix + event.name.text].push_back({drafts_.size(), events++});
    };
    if (model.mechanism) std::ranges::for_each(model.mechanism->contacts, note_event);
    std::ranges::for_each(model.events, note_event);
    draft_of_.try_emplace(prefix, drafts_.size());
    drafts_.push_back(std::move(draft));
    for (const Definition::Part& part : model.parts) {
      check_name(part.name);
      add_part(*part.model, prefix + part.name.text + ".", part, prefix);
    }
    for (const Named& output : model.outputs) outputs_.emplace_back(prefix, &output);
  }

  // Those that [initial] leaves out start at 0.
  void add_states_of(const Mechanism& mechanism, PartDraft& draft) {
    std::set<std::string> given;
    for (const Text& name : draft.states) given.insert(name.text);
    for (const Text& name : states_of(mechanism)) {
      if (given.contains(name.text)) continue;
      draft.states.push_back(name);
      draft.initial.push_back(
          add_constant(draft.prefix + name.text, {name, "0"}, {draft.prefix}, "initial value"));
    }
  }

  void add_energy(const std::string& prefix) {
    add_output(prefix, "energy", "energy");
    system_.outputs.back().built_in = true;
    system_.info.outputs.back().about = "the Hamiltonian";
  }

  // A value that the outer file gives may use that file's parameters.
  static std::vector<std::pair<Quantity, std::vector<std::string>>> merged(
      const std::vector<Quantity>& own, const std::vector<Quantity>& changes,
      const std::string& prefix, const std::string& outer, bool may_add) {
    std::vector<std::pair<Quantity, std::vector<std::string>>> result;
    std::vector<std::string> names;
    std::map<std::string, std::size_t> index_of;
    for (const Quantity& quantity : own) {
      index_of.try_emplace(quantity.name.text, result.size());
      result.push_back({quantity, {prefix}});
      names.push_back(quantity.name.text);
    }
    for (const Quantity& change : changes) {
      const bool is_new = !index_of.contains(change.name.text);
      if (is_new && !may_add) {
        refuse("{}: the part has no parameter '{}'{}", change.name.place(),
               excerpt(change.name.text), suggest(change.name.text, names));
      }
      auto& [quantity, scopes] = is_new ? result.emplace_back(change, std::vector<std::string>())
                                        : result[index_of[change.name.text]];
      quantity.value = change.value;
      if (change.min) quantity.min = change.min;
      if (change.max) quantity.max = change.max;
      scopes = {outer, prefix};
    }
    return result;
  }

  std::size_t add_constant(const std::string& name, const Quantity& quantity,
                           const std::vector<std::string>& scopes, const std::string& role) {
    claim(name, quantity.name);
    if (system_.defaults.size() > most_states)
      refuse("{}: more than {} parameters and states", quantity.name.place(), most_states);
    Parameter parameter{name, Parameter::Kind::number, quantity.value.text, quantity.unit,
                        quantity.about.empty() ? role : quantity.about};
    parameter.low = quantity.min.value_or(parameter.low);
    parameter.high = quantity.max.value_or(parameter.high);
    system_.info.parameters.push_back(std::move(parameter));
    system_.defaults.emplace_back(Formula(quantity.value, scopes));
    return system_.defaults.size() - 1;
  }

  std::size_t add_mode_choice(const Definition& model, const std::string& prefix,
                              const Text& mode) {
    Parameter choice{prefix + "mode", Parameter::Kind::word, mode.text, "", "initial mode"};
    for (const Named& known : model.modes) choice.words.push_back(known.name.text);
    at_place(mode.place(), [&] { return choice.word_index(mode.text); });
    system_.info.parameters.push_back(std::move(choice));
    system_.defaults.emplace_back();
    return system_.defaults.size() - 1;
  }

  void claim(const std::string& name, const Text& where) {
    if (energies_.contains(name))
      refuse("{}: the name 'energy' is reserved in a mechanism; choose another", where.place());
    if (!names_.insert(name).second) refuse("{}: the name '{}' is used twice", where.place(), name);
  }

  void add_output(const std::string& prefix, const Text& name, const Text& text) {
    const Formula formula(text, {prefix});
    OutputForm output{prefix + name.text, formula.expression};
    for (Expression& term : output.expression.cut_out_model_terms())
      output.operands.push_back(probe({formula, std::move(term)}));
    system_.info.outputs.push_back({output.name, "", text.text});
    output_of_.try_emplace(output.name, system_.outputs.size());
    system_.outputs.push_back(std::move(output));
  }

  // The innermost part that one of the formula's names lies in.
  [[nodiscard]] std::size_t part_of(const Formula& formula) const {
    std::size_t best = 0;
    std::vector<std::string> names = formula.expression.names();
    names.emplace_back();
    for (const std::string& name : names) {
      const std::string whole = formula.scopes.front() + name;
      if (system_.constant_named.contains(whole)) continue;
      for (auto dot = whole.find('.'); dot != std::string::npos; dot = whole.find('.', dot + 1)) {
        const auto found = draft_of_.find(whole.substr(0, dot + 1));
        if (found != draft_of_.end() && dot >= drafts_[best].prefix.size()) best = found->second;
      }
    }
    return best;
  }

  Probe probe(const Formula& formula) {
    const Operation operation = formula.expression.postfix().back().operation;
    const std::size_t part = part_of(formula);
    PartDraft& draft = drafts_[part];
    const auto add = [&](Probe::Kind kind, std::vector<Formula>& list, const Formula& entry) {
      list.push_back(entry);
      return Probe{kind, {{part, list.size() - 1}}};
    };
    if (operation == Operation::steps) return {Probe::steps};
    if (operation == Operation::evaluations) return {Probe::evaluations};
    if (operation == Operation::name) {
      const auto earlier = output_of_.find(formula.scopes.front() + formula.expression.names()[0]);
      if (earlier != output_of_.end()) return {Probe::output, {{0, earlier->second}}};
    }
    if (operation <= Operation::derivative) return add(Probe::shown, draft.finals, formula);
    const Formula operand(formula, formula.expression.operands().front());
    if (operation == Operation::peak) return add(Probe::peak, draft.peaks, operand);
    if (operation == Operation::trough) return add(Probe::trough, draft.troughs, operand);
    if (operation == Operation::integral) return add(Probe::integral, draft.integrands, operand);

    // An event's name may hold '-', which reads as a difference.
    std::string name;
    for (const std::string& word : operand.expression.names())
      name += (name.empty() ? formula.scopes.front() : "-") + word;
    if (const auto found = events_.find(name); found != events_.end())
      return {Probe::count, found->second};
    std::map<std::size_t, std::string> in_order;
    for (const auto& [known, places] : events_) {
      if (places.front().part == part) in_order[places.front().index] = known;
    }
    std::vector<std::string> choices;
    for (const auto& [index, known] : in_order) choices.push_back(known);
    refuse("{}: there is no event '{}' to count{}", formula.source->place(), name,
           suggest(name, choices));
  }

  // From a draft and an index among its own kind.
  void renumber(Probe& probe) const {
    if (probe.kind > Probe::count) return;
    for (Place& place : probe.places) {
      const auto& [places, first] = placements_[place.part];
      place = places[first.at(probe.kind) + place.index];
    }
  }

  CompiledModel& system_;
  std::vector<PartDraft> drafts_;
  std::vector<std::pair<std::string, const Named*>> outputs_;  // Those of inner parts first.
  std::set<std::string> names_, energies_;
  std::map<std::string, std::size_t> draft_of_, output_of_;
  std::map<std::string, std::vector<Place>> events_;  // In the drafts.
  std::optional<Quantity> start_;
  std::vector<Placement> placements_;
  Graph joints_;
  std::vector<Node> joined_;
};

}  // namespace

CompiledModel::CompiledModel(const Definition& definition)
    : info{definition.name,
           definition.description,
           {},
           {{"events", "", "the count; inf once they have piled up"}},
           definition.source} {
  ModelBuilder(*this).build(definition);
}

}  // namespace carom::hybrid
