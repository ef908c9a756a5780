#include "models/chain/settings.hpp"

#include <algorithm>
#include <map>

#include "kernel/numeric/big.hpp"
#include "models/input/csv.hpp"
#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom::chain {
namespace {

template <class Real>
Real checked_number(Field field, std::string_view text) {
  Real value = parse_number<Real>(text);
  parameter_of(field).check(static_cast<double>(value));
  return value;
}

template <class Real>
class SettingsReader {
 public:
  explicit SettingsReader(Files& files) : files_(files) {}

  void read(const Setting& setting) {
    const Slot slot = slot_of(find_parameter(model_info().parameters, setting.name));
    const Parameter& parameter = parameter_of(slot.field);
    const std::string_view text = trim(setting.value);
    if (parameter.is_none(text)) return;
    if (slot.field == Field::spheres) return read_file(std::string(text));
    at_place(fmt::format("{}={}", setting.name, excerpt(text)), [&] {
      if (slot.field == Field::law) {
        claim(slot.field, parameter.name);
        result_.law = static_cast<Law>(parameter.word_index(text));
      } else if (text.starts_with('[')) {
        read_vector(slot, text);
      } else {
        const Real value = checked_number<Real>(slot.field, text);
        if (slot.field == Field::n) set_size(static_cast<std::size_t>(value), "n");
        set(slot, value);
      }
    });
  }

  void set(const Slot& slot, const Real& value) {
    if (!slot.element) claim(slot.field, parameter_of(slot.field).name);
    result_.set(slot, value);
  }

  Parameters<Real> finish() {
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
    return std::move(result_);
  }

 private:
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
    if (parameter.kind != Parameter::Kind::numbers || slot.element) {
      refuse("it takes one number, not a vector");
    }
    if (!text.ends_with(']')) refuse("the vector has no closing ']'");
    std::vector<Real> values;
    for (const std::string_view item :
         split_outside_brackets(text.substr(1, text.size() - 2), ',')) {
      values.push_back(at_place(fmt::format("element {}", values.size() + 1),
                                [&] { return checked_number<Real>(slot.field, item); }));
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
          columns[i].push_back(checked_number<Real>(fields.at(csv.columns()[i]), csv.cell(i)));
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
};

}  // namespace

template <class Real>
Parameters<Real> read_settings(std::span<const Setting> settings, std::span<const Slot> varied,
                               Files& files) {
  SettingsReader<Real> reader(files);
  for (const Setting& setting : settings) reader.read(setting);
  for (const Slot& slot : varied) reader.set(slot, Real(1.0));
  return reader.finish();
}

template Parameters<double> read_settings(std::span<const Setting>, std::span<const Slot>, Files&);
template Parameters<Big> read_settings(std::span<const Setting>, std::span<const Slot>, Files&);

}  // namespace carom::chain
