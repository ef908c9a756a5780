#include "tests/generated/trial.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/generated/oracle.hpp"
#include "tests/support/studies.hpp"

namespace carom::test::generated {
namespace {

constexpr double accuracy = 1e-10;  // Asked of a run at default settings, before the gain.
constexpr std::size_t most_event_rows = 100'000;

/// How a problem is put to carom.
struct Conditions {
  double length = 1, time = 1, start = 0;
  std::vector<double> parameters{1};  ///< The values of `p`. Several make a sweep.
  std::size_t rows = 1;               ///< These go round the parameters.
  bool record_events = false;
  std::vector<Setting> options;
  double noise = 0;  ///< The error that these conditions allow in a step.
};

const Family& draw_family(Draw& draw) {
  int total = 0;
  for (const Family& family : families) total += family.weight;
  int ticket = draw.below(total);
  return *std::ranges::find_if(families, [&](const Family& f) { return (ticket -= f.weight) < 0; });
}

double draw_unit(Draw& draw) {
  const int exponent = draw.whole(-12, 12);
  return draw.one_in(2) ? 1 : std::stod(fmt::format("{}e{}", draw.among({1.0, 3.7}), exponent));
}

Conditions draw_conditions(Draw& draw, double span) {
  Conditions result;
  result.length = draw_unit(draw);
  result.time = draw_unit(draw);
  if (draw.one_in(8)) {
    const double lateness = draw.among({-10.0, 10.0, 1e3, 1e6});
    result.start = lateness * result.time;
    result.noise = 2e-16 * std::abs(lateness);
  }
  const auto add = [&](const char* name, double value) {
    result.options.push_back({name, fmt::format("{}", value)});
  };
  add("until", result.start + span * result.time);
  result.record_events = draw.one_in(2);
  const bool more_digits = draw.one_in(150);
  if (more_digits) add("digits", 25);
  if (draw.one_in(6)) {
    const double tolerance = draw.among({1e-8, 1e-10, 1e-12, 1e-14});
    add("tolerance", tolerance);
    result.noise += tolerance;
  }
  if (draw.one_in(12)) add("step", draw.among({0.05, 0.25, 1.0}) * result.time);
  if (draw.one_in(15)) {
    result.parameters = {0.75, 1, 1.25};
    result.rows = more_digits ? 3 : 9;
  }
  return result;
}

std::string model_text(const Problem& problem, const Conditions& conditions) {
  return fmt::format(
      "equations = \"\"\"\ntau = (t - t0)/T\n{}\n\"\"\"\n"
      "parameters = {{ L = '{}', T = '{}', t0 = '{}', p = 1 }}\ninitial = {{ t = 't0', {} }}\n{}",
      problem.equations, conditions.length, conditions.time, conditions.start, problem.initial,
      problem.rest);
}

std::string swept_values(const Conditions& conditions) {
  std::vector<double> values;
  for (std::size_t row = 0; row < conditions.rows; ++row) {
    values.push_back(conditions.parameters[row % conditions.parameters.size()]);
  }
  return fmt::format("{}", fmt::join(values, ","));
}

std::string command_line(const Conditions& conditions) {
  std::string line = conditions.rows == 1 ? "carom run m.toml"
                                          : "carom sweep m.toml p=" + swept_values(conditions);
  for (const auto& [name, value] : conditions.options) line += fmt::format(" --{}={}", name, value);
  return conditions.record_events ? line + " --events events.csv" : line;
}

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

/// On this thread. The outcome is `interrupted` if patience ran out.
Result run(const std::string& text, const Conditions& conditions, double patience) {
  Request request{.model = "m.toml", .threads = 1};
  if (conditions.rows > 1) {
    request.kind = StudyKind::sweep;
    request.settings.push_back({"p", swept_values(conditions)});
  }
  request.options.record[Record::events] = conditions.record_events;
  for (const auto& [name, value] : conditions.options) {
    std::ranges::find(study_options(), name, &StudyOption::name)->apply(request, value);
  }
  const Files::Texts texts{{"m.toml", text}};
  Files files(&texts);
  const Study study(request, files);

  Result result;
  result.events = Collector(most_event_rows);
  Sinks sinks;
  sinks.add(Stream::rows, result.rows);
  if (conditions.record_events) sinks.add(Stream::events, result.events);
  Progress progress;
  progress.control.heartbeat = [&progress, deadline = thread_seconds() + patience] {
    if (thread_seconds() > deadline) progress.control.stop = true;
  };
  result.outcome =
      study.run(sinks, progress, [&](const std::string& note) { result.notes += note + '\n'; });
  return result;
}

/// Compares one row of a result with its answer.
class Comparison {
 public:
  Comparison(const Result& result, std::size_t row, const Conditions& conditions,
             const Answer& answer)
      : result_(result),
        row_(row),
        conditions_(conditions),
        answer_(answer),
        allowed_(answer.gain * (accuracy + 100 * conditions.noise + answer.own_error)) {}

  /// Empty if the row is right.
  [[nodiscard]] std::string differences() const {
    const std::string status = result_.status(row_);
    const std::string due = answer_.failure.empty() ? "done" : "failed";
    if (status != due) return fmt::format("the status is {}, not {}\n", status, due);
    std::string text;
    for (const std::string& word : answer_.failure) {
      if (result_.notes.find(word) == std::string::npos) text += "the failure omits " + word + '\n';
    }
    for (const Expected& expected : answer_.values) text += difference(expected);
    return conditions_.record_events ? text + event_difference() : text;
  }

 private:
  [[nodiscard]] Real size_of(Unit unit) const {
    if (unit == Unit::length) return conditions_.length;
    return unit == Unit::speed ? conditions_.length / conditions_.time : 1;
  }

  [[nodiscard]] std::string difference(const Expected& expected) const {
    const auto& [column, unit, value, relation] = expected;
    const Real found = result_(column, row_) / size_of(unit);
    const Real allowed = unit == Unit::count ? 0 : allowed_;
    const bool high_enough = relation == Relation::at_most || found >= value - allowed;
    const bool low_enough = relation == Relation::at_least || found <= value + allowed;
    if (high_enough && low_enough) return "";
    constexpr std::array words{"", "at least ", "at most "};
    return fmt::format("{} is {}, not {}{} within {:.1e}\n", column, static_cast<double>(found),
                       words.at(static_cast<std::size_t>(relation)), static_cast<double>(value),
                       static_cast<double>(allowed));
  }

  [[nodiscard]] std::string event_difference() const {
    const Collector& events = result_.events;
    std::size_t next = 0;
    for (std::size_t i = 0; i < events.table.rows && next < answer_.event_times.size(); ++i) {
      if (conditions_.rows > 1 && events["run"][i] != static_cast<double>(row_ + 1)) continue;
      if (word_at(events, "event", i).find(':') != std::string::npos) continue;
      const Real found = (Real{events["t"][i]} - conditions_.start) / conditions_.time;
      const Real due = answer_.event_times[next++];
      if (std::abs(found - due) <= allowed_) continue;
      return fmt::format("event {} is at tau = {}, not {}\n", next, static_cast<double>(found),
                         static_cast<double>(due));
    }
    return next < answer_.event_times.size() ? fmt::format("event {} has no row\n", next + 1) : "";
  }

  const Result& result_;
  std::size_t row_;
  const Conditions& conditions_;
  const Answer& answer_;
  Real allowed_;
};

/// Empty if all is right.
std::string faults(const std::string& text, const Conditions& conditions,
                   const std::vector<Answer>& answers, double patience) {
  try {
    const Result result = run(text, conditions, patience);
    if (result.outcome.interrupted) return "it hangs\n" + result.notes;
    if (result.notes.find("stiff") != std::string::npos) return "it is not stiff\n" + result.notes;
    for (std::size_t row = 0; row < conditions.rows; ++row) {
      const std::size_t index = row % answers.size();
      const std::string found = Comparison(result, row, conditions, answers[index]).differences();
      if (found.empty()) continue;
      return fmt::format("with p = {}, in units of L and T: {}{}", conditions.parameters[index],
                         found, result.notes);
    }
    return "";
  } catch (const std::exception& error) {
    return fmt::format("it throws: {}\n", error.what());
  }
}

}  // namespace

const Family& family_of(std::uint64_t number) {
  Draw draw(number);
  return draw_family(draw);
}

Verdict try_model(std::uint64_t number, double patience) {
  Draw draw(number);
  const Family& family = draw_family(draw);
  const Problem problem = family.draw(draw);
  const Conditions conditions = draw_conditions(draw, problem.span);
  const std::string text = model_text(problem, conditions);
  const auto compare = [&] {
    std::vector<Answer> answers;
    for (const double p : conditions.parameters) answers.push_back(problem.answer(p));
    return faults(text, conditions, answers, patience * static_cast<double>(conditions.rows));
  };
  std::string found;
  try {
    found = compare();
    if (!found.empty()) {
      const CloseLook closely;  // The slip may be the judge's.
      found = compare();
    }
  } catch (const Unjudged& unjudged) {
    return {Verdict::Kind::unjudged, unjudged.reason};
  }
  if (found.empty()) return {Verdict::Kind::right, ""};
  return {Verdict::Kind::wrong, fmt::format("model {} ({}): {}$ {}\n{}", number, family.name, found,
                                            command_line(conditions), text)};
}

}  // namespace carom::test::generated
