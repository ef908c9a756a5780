// Random inputs. Each value is a function of the seed, the parameter's name and the run alone.
#include <algorithm>
#include <numbers>
#include <numeric>

#include <Random123/philox.h>
#include <xxhash.h>
#include <boost/math/special_functions/erf.hpp>

#include "experiments/studies/design.hpp"
#include "kernel/numeric/scalar.hpp"
#include "models/input/each.hpp"
#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom {
namespace {

using Quantile = std::function<double(double)>;
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

double normal_quantile(double p) {
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * p, InDoubles());
}

double normal_probability(double z) {
  return boost::math::erfc(-z / std::numbers::sqrt2, InDoubles()) / 2;
}

Quantile truncated_normal(double mean, double sd, double low, double high) {
  if (!(low < high)) refuse("LOW must be below HIGH");
  if (sd == 0) refuse("SD must be above 0");
  // Probabilities are finely spaced only near 0, so an upper tail is drawn as a lower one.
  const double scale = low > mean ? -sd : sd;
  const double first = normal_probability((low - mean) / scale);
  const double last = normal_probability((high - mean) / scale);
  if (std::max(first, last) < 1e-290) refuse("LOW and HIGH are too far out in the tail");
  return [=](double u) {
    const double p = std::clamp(first + u * (last - first), 1e-308, 1 - 0x1p-53);
    return std::clamp(mean + scale * normal_quantile(p), low, high);
  };
}

Quantile read_distribution(const std::string& name, std::string_view arguments) {
  std::vector<double> x;
  for (const std::string_view text : split_outside_brackets(arguments, ',')) {
    x.push_back(parse_number(text));
  }
  if (name == "uniform") {
    if (x.size() != 2) refuse("write uniform(LOW,HIGH)");
    if (x[0] > x[1]) refuse("LOW must not be above HIGH");
    return [low = x[0], high = x[1]](double u) { return std::min(low + u * (high - low), high); };
  }
  if (x.size() != 2 && (name != "normal" || x.size() != 4)) {
    refuse("write {}", name == "normal" ? "normal(MEAN,SD) or normal(MEAN,SD,LOW,HIGH)"
                                        : "lognormal(MU,SIGMA)");
  }
  if (x[1] < 0) refuse("the standard deviation must not be negative");
  if (x.size() == 4) return truncated_normal(x[0], x[1], x[2], x[3]);
  const auto normal = [mean = x[0], sd = x[1]](double u) { return mean + sd * normal_quantile(u); };
  if (name == "normal") return normal;
  return [normal](double u) { return portable::exp(normal(u)); };
}

Factor drawn_factor(const std::string& name, Quantile quantile, std::uint64_t seed) {
  const r123::Philox4x64::key_type key{{seed, XXH64(name.data(), name.size(), 0)}};
  return {{{name}}, [key, quantile = std::move(quantile)](std::uint64_t run, Cells& cells) {
            r123::Philox4x64::ctr_type bits = r123::Philox4x64()({{run / 4, 0, 0, 0}}, key);
            for (double& value : cells.values) {
              value = quantile((static_cast<double>(bits[run % 4] >> 12U) + 0.5) * 0x1p-52);
              if (++run % 4 == 0) bits = r123::Philox4x64()({{run / 4, 0, 0, 0}}, key);
            }
          }};
}

bool is_constant(std::string_view text) {
  try {
    parse_number(text);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// Whether the model draws numbers of its own for these settings, and no replica is given.
bool draws_by_replica(const Request& request, const ModelInfo& model) {
  return model.draws && std::ranges::count(request.settings, "replica", &Setting::name) == 0 &&
         std::ranges::any_of(request.settings, model.draws);
}

}  // namespace

Design sample_design(const Request& request, const ModelInfo& model) {
  static const std::vector<std::string> distributions{"normal", "uniform", "lognormal"};
  Design design;
  design.runs = request.runs;
  for (const Setting& setting : request.settings) {
    const Parameter& parameter = *find_parameter(model.parameters, setting.name).parameter;
    const std::string_view text = trim(setting.value);
    const std::size_t open = text.find('(');
    const std::string name = lower_case(trim(text.substr(0, open)));
    const bool is_call = open != std::string_view::npos && text.ends_with(')') && !name.empty() &&
                         std::ranges::all_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
    if (!parameter.is_numeric() || !is_call || is_constant(text) || formula_of_each(text)) {
      design.fixed.push_back(setting);
      continue;
    }
    at_place(fmt::format("{}={}", setting.name, excerpt(text)), [&] {
      if (std::ranges::count(distributions, name) == 0) {
        refuse("there is no distribution '{}'{}", name, suggest(name, distributions));
      }

      const std::string_view arguments = text.substr(open + 1, text.size() - open - 2);
      Quantile quantile = read_distribution(name, arguments);
      double largest = infinity;
      if (parameter.kind == Parameter::Kind::whole) {
        if (name != "uniform") refuse("a whole number is drawn from uniform(LOW,HIGH) alone");
        const double low = quantile(0);
        largest = quantile(1);
        parameter.check(low), parameter.check(largest);
        quantile = [=](double u) {
          return std::min(std::floor(low + u * (largest + 1 - low)), largest);
        };
      }
      design.factors.push_back(
          drawn_factor(setting.name, std::move(quantile), request.options.seed));
      design.factors.back().varied.largest = largest;
    });
  }
  if (draws_by_replica(request, model)) {
    design.factors.push_back(
        {{{"replica"}, static_cast<double>(request.runs)}, [](std::uint64_t first, Cells& cells) {
           std::iota(cells.values.begin(), cells.values.end(), static_cast<double>(first));
         }});
  }
  return design;
}

}  // namespace carom
