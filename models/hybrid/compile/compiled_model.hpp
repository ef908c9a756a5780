// A definition once it is checked: names are resolved, and formulas are nodes of a graph.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/schedule/firing.hpp"
#include "kernel/symbolic/sparse_vector.hpp"
#include "kernel/symbolic/tape.hpp"
#include "models/hybrid/compile/calculus.hpp"
#include "models/hybrid/language/formula.hpp"

namespace carom::hybrid {

inline constexpr std::size_t most_states = 100'000;

/// The rows that an event or a contact can give, and how the name of each ends.
enum class Happening { fires, rest, slide, release, stick, slip };
inline constexpr std::array happening_suffixes{"",         ":rest",  ":slide",
                                               ":release", ":stick", ":slip"};

struct EventRule {
  /// The guard of a comparison is positive while it is false.
  enum Trigger { below, at_or_below, equal, contact, at, every };

  std::string name;
  Trigger trigger = below;
  std::optional<std::size_t> go_to{};
  std::optional<std::string> stop{};
  std::vector<std::size_t> assigned{};  ///< Variables.
  bool reads_forces = false;

  [[nodiscard]] bool is_timed() const { return trigger >= at; }
  [[nodiscard]] Relation relation() const {
    return trigger == equal         ? Relation::equal
           : trigger == at_or_below ? Relation::at_or_below
                                    : Relation::below;
  }
};

/// What a contact has beside its gap.
struct ContactForm {
  /// The normal or the tangent.
  struct Axis {
    Node speed = Graph::zero;
    Direction gradient{};  ///< Of the speed, by the velocities.
    Direction response{};  ///< Of the velocities to a unit impulse.
  };

  Axis normal, tangent;
  Node restitution = Graph::one, friction = Graph::zero;
  std::vector<Node> kinks;  ///< The switches in the gap.

  [[nodiscard]] bool is_rough() const { return !tangent.gradient.empty(); }
};

/// What tells whether a mechanism's equations hold.
struct Inertia {
  struct Row {
    Slot diagonal, pivot;
  };

  /// Makes the tape and the rows from the formulas.
  void compile(Graph& graph);

  Tape tape{};
  std::string place{};
  std::vector<Node> formulas{};    ///< The diagonal and the pivot of each row in turn.
  std::vector<Row> rows{};         ///< Of the mass matrix.
  std::vector<Node> continuous{};  ///< The momenta and the Lagrangian, if it has switches.
};

struct EventForm {
  Node guard = Graph::zero;  ///< Or the time, or the period.
  Node condition = Graph::one;
  std::vector<Node> values{};  ///< One for each of EventRule::assigned.
  std::optional<ContactForm> contact{};
};

/// A mode's formulas. In the last three a derivative is a variable of its own, since it may include
/// the force of a contact.
struct Mode {
  std::vector<Node> rates;  ///< Of the named states.
  SparseVector<EventForm> events;
  std::vector<Node> integrands, peaks;
  SparseVector<Node> shown;  ///< The definitions, then what the outputs need.
  Inertia inertia;
};

/// Equations that share their steps and their modes.
///
/// Its variables are: time, the named states, the integrals, its constants, the rates of
/// the named states, the normal and the friction force of each contact, and the values of the
/// states across a sliding surface. The rates and the forces stand for what only a regime can know.
struct Part {
  std::string prefix;
  std::size_t declared = 0;  ///< The number of the file's part that it is, or is a group of.
  Graph graph{};
  std::vector<std::string> states{}, mode_names{};
  std::vector<bool> moving{};            ///< For time, each state and each integral.
  std::vector<std::size_t> constants{};  ///< Its own, as indices of the system's, in order.
  std::vector<std::size_t> initial{};    ///< The one of its own that starts each named state.
  std::optional<std::size_t> initial_mode{};
  std::vector<std::size_t> coordinates{}, velocities{};  ///< The variables of a mechanism.
  std::vector<EventRule> events{};                       ///< The contacts come first.
  std::vector<std::size_t> event_numbers{};              ///< Among the system's.
  std::size_t contacts = 0;
  std::vector<std::size_t> periodic{};  ///< The `every` events.
  std::vector<Mode> modes{};

  void add_event(EventRule rule);
  /// Until this call, `initial` and `initial_mode` are indices of the system's constants too.
  void take_constants(std::vector<std::size_t> read);
  /// Of one of the system's constants, among its own.
  [[nodiscard]] std::size_t index_of(std::size_t constant) const;

  [[nodiscard]] std::size_t constant_variable(std::size_t index) const {
    return moving.size() + index;
  }
  [[nodiscard]] std::size_t rate_variable(std::size_t state) const {
    return constant_variable(constants.size()) + state;
  }
  [[nodiscard]] std::size_t force_variable(std::size_t contact) const {
    return rate_variable(moving.size()) + 2 * contact;
  }
  [[nodiscard]] std::size_t other_side_variable(std::size_t state) const {
    return force_variable(contacts) + state;
  }
  [[nodiscard]] bool reads_forces(std::span<const Node> formulas) const {
    return std::ranges::any_of(graph.closure(formulas), [&](Node node) {
      const Graph::Term& term = graph[node];
      return term.op == Op::input && term.a >= rate_variable(0) && term.a < other_side_variable(0);
    });
  }
  [[nodiscard]] std::size_t variables() const { return other_side_variable(moving.size()); }
};

/// A variable, an event, a peak or a shown value of a part.
struct Place {
  /// For a part: the value is the node `index` of CompiledModel::joints.
  static constexpr std::size_t joint = SIZE_MAX;
  std::size_t part = 0, index = 0;
};

/// A number that a part gives at the end of a run.
struct Probe {
  enum Kind { shown, peak, trough, integral, count, steps, evaluations, output };
  Kind kind = shown;
  std::vector<Place> places{};  ///< Events that share a name have one each.
};

struct OutputForm {
  std::string name;
  Expression expression;
  std::vector<Probe> operands{};
  bool built_in = false;
};

struct CompiledModel {
  /// Throws InputError.
  explicit CompiledModel(const Definition& definition);

  /// Its parameters are the constants: the model's parameters and initial values, and `t`.
  ModelInfo info;
  std::vector<std::optional<Formula>> defaults;       ///< None for a word.
  std::map<std::string, std::size_t> constant_named;  ///< Those that a formula may use.
  std::size_t start_time = 0;
  std::optional<double> until;
  std::vector<Part> parts;
  bool is_split = false;  ///< Whether any of the parts are groups of one that the file declares.
  std::vector<Place> states, events, definitions;  ///< In the order of the file.
  std::vector<std::string> definition_names;
  Tape joints;  ///< Gives what is shown of several groups. Its inputs are the `pieces` that they
                ///< show.
  std::vector<Place> pieces;
  std::vector<OutputForm> outputs;
};

}  // namespace carom::hybrid
