// A compiled definition behind the Model interface.
#include <algorithm>

#include "kernel/numeric/big.hpp"
#include "models/hybrid/run/constants.hpp"
#include "models/input/error.hpp"
#include "models/precision.hpp"

namespace carom::hybrid {
namespace {

constexpr unsigned most_digits = 1000;

class HybridSimulation final : public Simulation {
 public:
  HybridSimulation(std::shared_ptr<const ModelCode> model, const Setup& setup)
      : plan_(std::move(model), setup) {
    const RunOptions& options = setup.options;

    if (options.animate && plan_.compiled->shapes.scene().shapes.empty())
      refuse("{} has nothing to animate: give its model file a [[shape]]", plan_.system.info.name);
    if (options.digits > most_digits)
      refuse("--digits is at most {} for a model of equations", most_digits);
    const auto periodic = [](const Part& part) { return !part.periodic.empty(); };
    if (!plan_.until &&
        (plan_.system.events.empty() || (!options.max_events && !plan_.has_stops &&
                                         std::ranges::any_of(plan_.system.parts, periodic)))) {
      refuse("this run never ends: give --until, or 'until' in the model file");
    }
  }

  [[nodiscard]] const Layout& layout() const override { return plan_.layout; }

  [[nodiscard]] std::optional<std::string> constant(const std::string& name) const override {
    const std::string parameter =
        name.ends_with("_initial") ? name.substr(0, name.rfind('_')) : name;
    const auto found = match_parameter(plan_.system.info.parameters, parameter);
    if (!found || found->index >= plan_.system.defaults.size() || !found->parameter->is_numeric())
      return std::nullopt;
    const unsigned digits = plan_.setup.options.digits;
    Cells cell{{0}, {}};
    if (digits > 0) {
      use_digits(digits);
      write_cell(cell, 0, Constants<Big>(plan_).read({}, 0)[found->index], digits + 5);
    } else {
      write_cell(cell, 0, Constants<double>(plan_).read({}, 0)[found->index], 0);
    }
    return std::isnan(cell.values[0]) ? std::nullopt : std::optional(cell_text({}, cell, 0));
  }

  void check(std::span<const Cells> inputs, std::size_t run) const override {
    check_start(plan_, inputs, run);
  }

  [[nodiscard]] std::size_t lanes() const override { return lanes_of(plan_); }

  void run(Runs& runs) const override {
    (plan_.setup.options.digits > 0 ? run_batch_with_digits : run_batch)(plan_, runs);
  }

 private:
  Plan plan_;
};

class HybridModel final : public Model {
 public:
  HybridModel(const Definition& definition, FastPath fast_path)
      : compiled_(std::make_shared<ModelCode>(definition, fast_path)) {
    const Plan check_of_defaults(compiled_, {});
  }

  [[nodiscard]] const ModelInfo& info() const override { return compiled_->system.info; }

  [[nodiscard]] std::unique_ptr<Simulation> prepare(const Setup& setup,
                                                    Files& /*files*/) const override {
    return std::make_unique<HybridSimulation>(compiled_, setup);
  }

 private:
  std::shared_ptr<const ModelCode> compiled_;
};

}  // namespace

std::shared_ptr<const Model> make_model(const Definition& definition, FastPath fast_path) {
  return std::make_shared<HybridModel>(definition, fast_path);
}

}  // namespace carom::hybrid
