#include "models/chain/settings.hpp"

#include <algorithm>
#include <map>

#include "kernel/numeric/precise.hpp"
#include "models/input/csv.hpp"
#include "models/input/each.hpp"
#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom::chain {
namespace {

template <class Real>
class SettingsReader {
 public:
  SettingsReader(const RunOptions& options, Files& files) : files_(files) {
    result_.digits = options.digits;
    result_.seed = options.seed;
  }

  void read(const Setting& setting) {
    const Slot slot = slot_of(find_parameter(model_info().parameters, setting.name));
    const Parameter& parameter = parameter_of(slot.field);
    const std::string_view text = trim(setting.value);
    if (parameter.is_none(text)) return;
    if (slot.field == Field::spheres) return read_file(std::string(text));
    const std::string place = fmt::format("{}={}", setting.name, excerpt(text));
    at_place(place, [&] {
      if (slot.field == Field::law) {
        claim(slot.field, parameter.name);
        result_.law = static_cast<Law>(parameter.word_index(text));
      } else if (slot.field == Field::boundary) {
        claim(slot.field, parameter.name);
        result_.ring = parameter.word_index(text) == 1;
      } else if (text.starts_with('[')) {
        read_vector(slot, text);
      } else if (const auto formula = formula_of_each(text)) {
        check_takes_vector(slot);
        claim(slot.field, parameter.name);
        formulas_.push_back({slot.field, *formula, place});
      } else {
        if (parameter.kind == Parameter::Kind::numbers) check_needs_no_each(text);
        const Real value = number(slot.field, text);
        const auto whole = [&] { return static_cast<std::uint64_t>(static_cast<double>(value)); };
        if (slot.field == Field::n) set_size(whole(), "n");
        if (slot.field == Field::replica) result_.replica = whole();
        set(slot, value);
      }
    });
  }

  void set(const Slot& slot, const Real& value) {
    if (!slot.element) claim(slot.field, parameter_of(slot.field).name);
    result_.set(slot, value);
  }

  Parameters<Real> finish() {
    for (const Formula& formula : formulas_) at_place(formula.place, [&] { evaluate(formula); });
    for (const Field field :
         {Field::mass, Field::diameter, Field::gap, Field::velocity, Field::position}) {
      const std::size_t size = result_.n - (field == Field::gap ? 1 : 0);
      for (const auto& [element, value] : result_.series(field).elements) {
        if (element >= size) {
          refuse("there is no {}.{}: {} has {} element(s) for n = {}", parameter_of(field).name,
                 element + 1, parameter_of(field).name, size, result_.n);
        }
      }
    }
    if (result_.position.each && (source_.contains(Field::gap) || !result_.gap.elements.empty())) {
      refuse("gap has no effect, since {} gives the centres", source_[Field::position]);
    }
    if (source_.contains(Field::v0) && source_.contains(Field::velocity)) {
      refuse("v0 has no effect, since {} gives the velocities; use velocity.1",
             source_[Field::velocity]);
    }
    for (const auto& [field, law] : {std::pair{Field::tc, "tc"}, {Field::v_ref, "viscoelastic"}}) {
      if (source_.contains(field) && !source_.contains(Field::law))
        refuse("{} has no effect without law={}", source_[field], law);
    }
    if (result_.law == Law::tc && !result_.tc) refuse("law=tc needs the time tc, such as tc=1e-6");
    check_ring();
    if (!result_.ring) result_.length.reset();
    check_walls();
    return std::move(result_);
  }

 private:
  /// The expression of an each().
  struct Formula {
    Field field;
    std::string_view text;
    std::string place;
  };

  Real number(Field field, std::string_view text) {
    Real value = parse_number<Real>(text);
    parameter_of(field).check(static_cast<double>(value));
    if (field == Field::velocity || field == Field::v0) {
      // Numbers that are written as a double prints them differ unless their doubles are equal.
      const bool as_printed = (plain_number(text) && text.size() <= 16) ||
                              text == fmt::format("{}", static_cast<double>(value));
      result_.long_velocities = result_.long_velocities || !as_printed;
    }
    return value;
  }

  // A gap's formula also gives the gap that closes a ring.
  void evaluate(const Formula& formula) {
    std::vector<Real> values = values_of_each<Real>(
        formula.text, result_.n,
        Random(result_, Random::each_body, static_cast<std::uint64_t>(formula.field)));
    if (formula.field == Field::gap && (!result_.ring || result_.length)) values.pop_back();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto value = static_cast<double>(values[i]);
      if (parameter_of(formula.field).admits(value)) continue;
      at_place(fmt::format("at i = {}", i + 1), [&] { parameter_of(formula.field).check(value); });
    }
    result_.series(formula.field).each =
        std::make_shared<const std::vector<Real>>(std::move(values));
  }

  [[nodiscard]] bool given(Field field) const { return source_.contains(field); }

  void check_ring() const {
    if (!given(Field::boundary) && given(Field::length))
      refuse("length has no effect without boundary=ring");
    if (!result_.ring) return;
    for (const Field field : {Field::left, Field::right, Field::e_wall}) {
      if (given(field)) refuse("a ring has no walls, so it takes no {}", parameter_of(field).name);
    }
    if (result_.g > 0) refuse("a ring has no floor, so it takes no g");
    const bool closed_by_gap = !result_.position.each && result_.position.elements.empty() &&
                               (!result_.gap.each || result_.gap.each->size() == result_.n);
    if (!result_.length && !closed_by_gap)
      refuse(
          "this ring of {0} spheres needs its length, which sets the gap from sphere {0} to sphere "
          "1; a vector of gaps has the other {1}",
          result_.n, result_.n - 1);
  }

  void check_walls() const {
    for (const auto& [field, needed] : {std::pair{Field::floor_amplitude, Field::left},
                                        {Field::floor_amplitude, Field::floor_frequency},
                                        {Field::floor_frequency, Field::floor_amplitude},
                                        {Field::left_temperature, Field::left},
                                        {Field::right_temperature, Field::right}}) {
      if (given(field) && !given(needed))
        refuse("{} has no effect without {}", parameter_of(field).name, parameter_of(needed).name);
    }
    if (given(Field::floor_amplitude) && given(Field::left_temperature))
      refuse("the left wall may move or be thermal, but not both");
    const bool all_thermal = result_.is_heated() &&
                             given(Field::left) == given(Field::left_temperature) &&
                             given(Field::right) == given(Field::right_temperature);
    if (all_thermal && given(Field::e_wall)) refuse("e_wall has no effect on a thermal wall");
  }

  static void check_needs_no_each(std::string_view text) {
    for (const char* call : {"each(", "normal(", "uniform(", "exponential("}) {
      if (text.find(call) != std::string_view::npos)
        refuse(
            "for a value for each sphere, put the whole formula in each(), as in "
            "each(2*normal(0,1))");
    }
  }

  static void check_takes_vector(const Slot& slot) {
    if (parameter_of(slot.field).kind != Parameter::Kind::numbers || slot.element)
      refuse("it takes one number, not a vector");
  }

  void claim(Field field, const std::string& source) {
    const auto [earlier, fresh] = source_.emplace(field, source);
    if (!fresh) {
      refuse("{} is given twice, by {} and by {}", parameter_of(field).name, earlier->second,
             source);
    }
  }

  void set_size(std::size_t n, const std::string& source) {
    if (!size_source_.empty() && n != result_.n) {
      refuse("{} gives {} sphere(s), but {} gives {}", source, n, size_source_, result_.n);
    }
    parameter_of(Field::n).check(static_cast<double>(n));
    result_.n = n;
    size_source_ = source;
  }

  void set_vector(Field field, std::vector<Real> values, const std::string& source) {
    claim(field, source);
    set_size(values.size() + (field == Field::gap ? 1 : 0), source);
    values.shrink_to_fit();
    result_.series(field).each = std::make_shared<const std::vector<Real>>(std::move(values));
  }

  void read_vector(const Slot& slot, std::string_view text) {
    const Parameter& parameter = parameter_of(slot.field);
    check_takes_vector(slot);
    if (!text.ends_with(']')) refuse("the vector has no closing ']'");
    std::vector<Real> values;
    for (const std::string_view item :
         split_outside_brackets(text.substr(1, text.size() - 2), ',')) {
      values.push_back(at_place(fmt::format("element {}", values.size() + 1),
                                [&] { return number(slot.field, item); }));
    }
    set_vector(slot.field, std::move(values), parameter.name);
  }

  void read_file(const std::string& name) {
    static const std::map<std::string, Field> fields{{"x", Field::position},
                                                     {"v", Field::velocity},
                                                     {"mass", Field::mass},
                                                     {"diameter", Field::diameter}};
    const std::string text = files_.read(name);
    CsvReader csv(name, text, {"x", "v", "mass", "diameter"});
    csv.require({"x", "v"});
    std::vector<std::vector<Real>> columns(csv.columns().size());
    while (csv.next()) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        try {
          columns[i].push_back(number(fields.at(csv.columns()[i]), csv.cell(i)));
        } catch (const InputError& error) {
          refuse("{}: {}", csv.place(i), error.what());
        }
      }
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
      set_vector(fields.at(csv.columns()[i]), std::move(columns[i]), name);
    }
  }

  Files& files_;
  Parameters<Real> result_;
  std::map<Field, std::string> source_;
  std::string size_source_;
  std::vector<Formula> formulas_;
};

}  // namespace

template <class Real>
Parameters<Real> read_settings(std::span<const Setting> settings, std::span<const Slot> varied,
                               const RunOptions& options, Files& files) {
  SettingsReader<Real> reader(options, files);
  for (const Setting& setting : settings) reader.read(setting);
  for (const Slot& slot : varied) reader.set(slot, Real(1.0));
  return reader.finish();
}

template Parameters<double> read_settings(std::span<const Setting>, std::span<const Slot>,
                                          const RunOptions&, Files&);
template Parameters<Precise> read_settings(std::span<const Setting>, std::span<const Slot>,
                                           const RunOptions&, Files&);

}  // namespace carom::chain
