#include "experiments/studies/request.hpp"

#include <charconv>

#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom {
namespace {

double positive(std::string_view text) {
  const double value = parse_number(text);
  if (value <= 0) refuse("it must be above 0");
  return value;
}

Simd simd_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Simd level : available_simd()) {
    if (name_of(level) == lower_case(name)) return level;
    names.emplace_back(name_of(level));
  }
  refuse("this machine has no such level{}", suggest("", names));
}

using Text = std::string_view;

constexpr auto options = std::to_array<StudyOption>({
    {"cases", "FILE", "one run for each row of a CSV file", StudyKind::sweep,
     [](Request& r, Text text) { r.cases = text; }},
    {"target", "'A = B'", "the equation to solve", StudyKind::solve,
     [](Request& r, Text text) { r.target = text; }},
    {"edge", "CONDITION", "find where the condition changes, in place of --target",
     StudyKind::solve, [](Request& r, Text text) { r.edge = text; }},
    {"within", "X", "how closely to locate an edge or a jump (default 1e-9)", StudyKind::solve,
     [](Request& r, Text text) { r.within = positive(text); }},
    {"runs", "N", "the number of runs (default 1000)", StudyKind::sample,
     [](Request& r, Text text) { r.runs = parse_count(text, 1, most_runs); }},
    {"until",
     "T",
     "end time (default: the model's own, else when no event is left)",
     {},
     [](Request& r, Text text) { r.options.until = parse_number(text); }},
    {"max-events",
     "N",
     "stop after N events",
     {},
     [](Request& r, Text text) { r.options.max_events = parse_count(text, 0, 1ULL << 53U); }},
    {"columns",
     "A,B",
     "keep only the varied parameters and these columns",
     {},
     [](Request& r, Text text) {
       for (const Text name : split_outside_brackets(text, ',')) r.columns.emplace_back(name);
     }},
    {"every",
     "DT",
     "the time step of the trajectory",
     {},
     [](Request& r, Text text) { r.options.every = positive(text); }},
    {"from",
     "T",
     "leave out events, trajectory and animation before T",
     {},
     [](Request& r, Text text) { r.options.from = parse_number(text); }},
    {"seed",
     "N",
     "the seed of all random numbers (default 0)",
     {},
     [](Request& r, Text text) { r.options.seed = parse_count(text, 0, UINT64_MAX); }},
    {"digits",
     "N",
     "compute and print N digits (default: double precision)",
     {},
     [](Request& r, Text text) {
       r.options.digits = static_cast<unsigned>(parse_count(text, 1, 10'000));
     }},
    {"tolerance",
     "X",
     "error allowed in a step of integration (default: rounding)",
     {},
     [](Request& r, Text text) { r.options.tolerance = positive(text); }},
    {"method",
     "NAME",
     "taylor (default), euler, rk4 or rk45",
     {},
     [](Request& r, Text text) {
       r.settings.push_back({"solver.method", std::string(text)});
     }},
    {"step",
     "DT",
     "the step of a classical method, or the longest step",
     {},
     [](Request& r, Text text) {
       r.settings.push_back({"solver.step", std::string(text)});
     }},
    {"predict",
     "1|2",
     "shorten a step to the root of a polynomial of this order",
     {},
     [](Request& r, Text text) {
       r.settings.push_back({"solver.predict", std::string(text)});
     }},
    {"locate",
     "NAME",
     "regula-falsi: find an event after the step that crosses it",
     {},
     [](Request& r, Text text) {
       if (lower_case(text) != "regula-falsi") refuse("the one way to locate is regula-falsi");
       r.options.regula_falsi = true;
     }},
    {"event-tolerance",
     "X",
     "on the guard, for regula falsi (default 1e-15)",
     {},
     [](Request& r, Text text) { r.options.event_tolerance = positive(text); }},
    {"threads",
     "N",
     "threads to use (default: all cores)",
     {},
     [](Request& r, Text text) { r.threads = static_cast<unsigned>(parse_count(text, 1, 4096)); }},
    {"simd",
     "LEVEL",
     "none, avx2, avx512 or neon (default: the widest)",
     {},
     [](Request& r, Text text) { r.options.simd = simd_named(text); }},
});

}  // namespace

std::span<const StudyOption> study_options() { return options; }

void apply_option(Request& request, const StudyOption& option, std::string_view text,
                  std::string_view place) {
  const std::string typed = fmt::format("--{} {}", option.name, excerpt(text));
  at_place(place.empty() ? typed : place, [&] {
    if (option.only && option.only != request.kind) {
      refuse("it is an option of {} alone", study_names.at(static_cast<std::size_t>(*option.only)));
    }
    option.apply(request, text);
  });
}

bool uses_grid(const RunOptions& run) {
  return run.record[trajectory] || run.record[history] || run.record[rdf] || run.record[velocities];
}

std::uint64_t parse_count(std::string_view text, std::uint64_t low, std::uint64_t high) {
  std::uint64_t count = 0;
  const auto exact = std::from_chars(text.data(), text.data() + text.size(), count);
  bool whole = exact.ec == std::errc() && exact.ptr == text.data() + text.size();
  if (!whole) {
    const double value = parse_number(text);
    whole = value >= 0 && value < 0x1p63 && value == std::floor(value);
    if (whole) count = static_cast<std::uint64_t>(value);
  }
  if (!whole || count < low || count > high) {
    refuse("'{}' is not a whole number from {} to {}", excerpt(text), low, high);
  }
  return count;
}

}  // namespace carom
