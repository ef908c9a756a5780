#include "experiments/scripting/script.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include <boost/algorithm/string/replace.hpp>

#include "experiments/animation/formats.hpp"
#include "experiments/output/formats.hpp"
#include "experiments/report/gnuplot.hpp"
#include "models/input/text.hpp"
#include "models/input/toml.hpp"

namespace carom {
namespace {

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("=:,._+-/", c);
  };
  if (std::ranges::all_of(word, plain)) return word;
  return "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
}

template <std::size_t N>
std::size_t choice_at(const toml::table& table, std::string_view key,
                      const std::array<std::string_view, N>& choices, std::size_t otherwise) {
  if (!table.contains(key)) return otherwise;
  const std::string word = string_at(table, key);
  const auto* found = std::ranges::find(choices, lower_case(word));
  if (found == choices.end()) {
    refuse("{}: there is no {} '{}'{}", place_of(*table.get(key)), key, excerpt(word),
           suggest(word, std::vector<std::string>(choices.begin(), choices.end())));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

class ScriptReader {
 public:
  ScriptReader(const std::string& file, Files& files, const std::vector<Setting>& overrides)
      : text_(files.read(file, largest_toml_file)),
        root_(parse_toml(file, text_)),
        files_(files),
        overrides_(overrides),
        script_{file, string_at(root_, "title"), string_at(root_, "about")} {}

  Script read() {
    check_keys(root_, {"format", "title", "about", "model", "study"});
    if (script_.title.empty()) script_.title = script_.file;
    for (const toml::table* study : tables_at(root_, "study")) read_study(*study);
    if (script_.studies.empty()) refuse("{}: there is no [[study]]", script_.file);
    return std::move(script_);
  }

 private:
  static std::vector<std::string> study_keys() {
    std::vector<std::string> keys{"name", "title",  "about",   "model",
                                  "plot", "expect", "animate", "n"};
    keys.insert(keys.end(), study_names.begin(), study_names.end());
    keys.insert(keys.end(), record_names.begin(), record_names.end());
    for (const StudyOption& option : study_options()) {
      keys.push_back(boost::replace_all_copy(std::string(option.name), "-", "_"));
      if (keys.back() != option.name) keys.emplace_back(option.name);
    }
    return keys;
  }

  void read_study(const toml::table& table) {
    check_keys(table, study_keys());
    const toml::node& name_node = required(table, "name");
    const std::string name = string_at(table, "name");
    Request request;
    std::string command = read_settings(table, request);
    command += read_options(table, request);

    std::vector<ResultFile> tables{{Stream::rows, claim(name + ".csv", name_node)}};
    if (request.kind == StudyKind::sample) {
      tables.push_back({Stream::summary, claim(name + "-summary.csv", name_node)});
    }
    std::vector<Plot> plots;
    for (const toml::table* plot : tables_at(table, "plot"))
      plots.push_back(read_plot(*plot, request));
    for (std::size_t kind = 0; kind < record_kinds; ++kind) {
      const std::string file = record_file(table, name, kind, plots);
      if (file.empty()) continue;
      const toml::node* origin = table.get(record_names.at(kind));
      const Format format = at_place(place_of(origin != nullptr ? *origin : table), [&] {
        return ask_for(static_cast<Record>(kind), file, request.options);
      });
      tables.push_back({static_cast<Stream>(kind), file, format});
      command += fmt::format(" --{} {}", record_names.at(kind), shell_word(file));
    }
    std::vector<std::string> animations = animation_files(table, name);
    request.options.animate = !animations.empty();
    if (request.options.animate) command += " --animate " + shell_word(animations.front());

    Study study = at_place(fmt::format("{}, study '{}'", place_of(table), name),
                           [&] { return Study(request, files_); });
    ScriptStudy& entry = script_.studies.emplace_back(
        ScriptStudy{name, string_at(table, "title"), string_at(table, "about"), command,
                    std::move(study), std::move(tables)});
    entry.animations = std::move(animations);
    add_figures(entry, table, plots);
    for (const toml::table* expect : tables_at(table, "expect")) {
      Expectation expectation = read_expectation(*expect, request);
      at_place(place_of(*expect), [&] { entry.checks.emplace_back(expectation, entry.study); });
    }
  }

  std::string read_settings(const toml::table& table, Request& request) const {
    const auto given = [&](std::string_view kind) { return table.contains(kind); };
    if (std::ranges::count_if(study_names, given) != 1) {
      refuse("{}: a study needs exactly one of run, sweep, solve and sample", place_of(table));
    }
    const std::string_view* kind = std::ranges::find_if(study_names, given);
    request.kind = static_cast<StudyKind>(kind - study_names.begin());
    request.model = string_at(table.contains("model") ? table : root_, "model");
    if (request.model.empty()) refuse("{}: the key 'model' is missing", place_of(table));
    request.settings = settings_of(table_of(*table.get(*kind), *kind), "");
    std::string command = fmt::format("carom {} {}", *kind, shell_word(request.model));
    for (const auto& [name, value] : request.settings)
      command += " " + shell_word(name + "=" + value);
    return command;
  }

  // TOML reads mass.2 = 5 as a table within a table.
  // NOLINTNEXTLINE(misc-no-recursion): parse_toml limits the nesting.
  [[nodiscard]] std::vector<Setting> settings_of(const toml::table& table,
                                                 const std::string& prefix) const {
    std::vector<Setting> settings;
    for (const auto& [key, node] : entries_of(table)) {
      if (node->is_table()) {
        std::ranges::move(settings_of(*node->as_table(), prefix + key + "."),
                          std::back_inserter(settings));
      } else {
        settings.push_back({prefix + key, typed_value(*node, text_)});
      }
    }
    return settings;
  }

  std::string read_options(const toml::table& table, Request& request) const {
    std::string command;
    for (const auto& [key, node] : entries_of(table)) {
      const std::string name = key == "n" ? "runs" : boost::replace_all_copy(key, "_", "-");
      const auto option = std::ranges::find(study_options(), name, &StudyOption::name);
      if (option == study_options().end()) continue;
      std::string value = typed_value(*node, text_);
      if (node->is_array()) value = value.substr(1, value.size() - 2);
      at_place(fmt::format("{}: {}", place_of(*node), key), [&] {
        if (option->only && option->only != request.kind) {
          refuse("it is an option of {} alone",
                 study_names.at(static_cast<std::size_t>(*option->only)));
        }
        option->apply(request, value);
      });
      command += fmt::format(" --{} {}", name, shell_word(value));
    }
    for (const auto& [name, value] : overrides_) {
      std::ranges::find(study_options(), name, &StudyOption::name)->apply(request, value);
    }
    return command;
  }

  // A record is written if the study asks for it, or if a plot needs it.
  std::string record_file(const toml::table& table, const std::string& study, std::size_t kind,
                          const std::vector<Plot>& plots) {
    const std::string_view key = record_names.at(kind);
    const toml::node* node = table.get(key);
    if (node != nullptr && !node->is_boolean()) return claim(string_at(table, key), *node);
    const auto plotted = [&](Stream stream) {
      return std::ranges::count(plots, stream, &Plot::stream) > 0;
    };
    const bool grid_has_use = std::ranges::any_of(
        std::array{Stream::history, Stream::rdf, Stream::velocities},
        [&](Stream stream) { return plotted(stream) || table.contains(name_of(stream)); });
    const bool needed = plotted(static_cast<Stream>(kind)) ||
                        (kind == Record::trajectory && table.contains("every") && !grid_has_use) ||
                        (kind == Record::events && plotted(Stream::trajectory));
    if (!needed && !table[key].value_or(false)) return "";
    return claim(fmt::format("{}-{}.{}", study, key, kind == Record::checkpoint ? "xyz" : "csv"),
                 table);
  }

  std::vector<std::string> animation_files(const toml::table& table, const std::string& study) {
    const toml::node* node = table.get("animate");
    if (node == nullptr || (node->is_boolean() && !node->value_or(false))) return {};
    std::vector<std::string> files =
        node->is_boolean() ? std::vector{study + ".html"} : strings_at(table, "animate");
    for (const std::string& file : files) {
      at_place(place_of(*node), [&] { return film_format_of(file); });
      claim(file, *node);
    }
    return files;
  }

  [[nodiscard]] Plot read_plot(const toml::table& table, const Request& request) const {
    check_keys(table, {"kind", "x", "y", "by", "log", "data", "bins", "x_range", "title", "x_label",
                       "y_label", "file"});
    required(table, "x");
    Plot plot{.x = string_at(table, "x"),
              .y = strings_at(table, "y"),
              .by = string_at(table, "by"),
              .title = string_at(table, "title"),
              .x_label = string_at(table, "x_label"),
              .y_label = string_at(table, "y_label")};
    constexpr std::array<std::string_view, 4> kinds{"lines", "scatter", "histogram", "steps"};
    const bool drawn = request.kind == StudyKind::sample;
    plot.kind = static_cast<Plot::Kind>(choice_at(table, "kind", kinds,
                                                  plot.y.empty() ? 2
                                                  : drawn        ? 1
                                                                 : 0));
    if (plot.y.empty() != (plot.kind == Plot::Kind::histogram)) {
      refuse("{}: a histogram takes x alone, and other plots take x and y", place_of(table));
    }
    const Stream usual = request.kind == StudyKind::run ? Stream::trajectory : Stream::rows;
    plot.stream = static_cast<Stream>(
        choice_at(table, "data", stream_names, static_cast<std::size_t>(usual)));
    constexpr std::array<std::string_view, 4> axes{"none", "x", "y", "xy"};
    const std::size_t log = choice_at(table, "log", axes, 0);
    if (log % 2 == 1) plot.x_scale = Plot::Scale::log;
    if (log >= 2) plot.y_scale = Plot::Scale::log;
    plot.bins = count_at(table, "bins", 10'000);
    if (const toml::node* range = table.get("x_range")) {
      const toml::array* ends = range->as_array();
      for (std::size_t i = 0; ends != nullptr && i < ends->size(); ++i)
        plot.x_range.push_back((*ends)[i].value_or(missing));
      if (plot.x_range.size() != 2 || !(plot.x_range[0] < plot.x_range[1]))
        refuse("{}: x_range must be [LOW, HIGH]", place_of(*range));
    }
    return plot;
  }

  void add_figures(ScriptStudy& entry, const toml::table& table, const std::vector<Plot>& plots) {
    const std::vector<const toml::table*> sources = tables_at(table, "plot");
    for (std::size_t i = 0; i < plots.size(); ++i) {
      std::string file = string_at(*sources[i], "file");
      if (file.empty()) file = entry.name + (i > 0 ? fmt::format("-{}.svg", i + 1) : ".svg");
      claim(file, *sources[i]);
      at_place(place_of(*sources[i]), [&] {
        image_format_of(file);
        entry.figures.push_back({file, PlotData(plots[i], entry.study)});
      });
    }
  }

  [[nodiscard]] Expectation read_expectation(const toml::table& table,
                                             const Request& request) const {
    check_keys(table, {"column", "value", "within", "source", "where", "row", "output", "data"});
    required(table, "column");
    Expectation expectation{.column = string_at(table, "column"),
                            .value = typed_value(required(table, "value"), text_),
                            .row = count_at(table, "row", most_runs),
                            .source = string_at(table, "source")};
    if (const toml::node* within = table.get("within")) {
      const std::string text = typed_value(*within, text_);
      expectation.within = at_place(place_of(*within), [&] { return parse_number(text); });
      if (expectation.within < 0) refuse("{}: within must not be negative", place_of(*within));
    }
    if (const toml::node* where = table.get("where")) {
      expectation.where = settings_of(table_of(*where, "where"), "");
    }
    if (table.contains("output"))
      expectation.where.push_back({"output", string_at(table, "output")});
    const Stream usual = request.kind == StudyKind::sample && table.contains("output")
                             ? Stream::summary
                             : Stream::rows;
    expectation.stream = static_cast<Stream>(
        choice_at(table, "data", stream_names, static_cast<std::size_t>(usual)));
    return expectation;
  }

  [[nodiscard]] std::uint64_t count_at(const toml::table& table, std::string_view key,
                                       std::uint64_t most) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return 0;
    const std::string text = typed_value(*node, text_);
    return at_place(place_of(*node), [&] { return parse_count(text, 1, most); });
  }

  // Every file of a script lies in its output folder, under a name of its own.
  std::string claim(const std::string& file, const toml::node& origin) {
    const auto allowed = [](unsigned char c) {
      return std::isalnum(c) != 0 || c >= 0x80 ||
             std::string_view(" ._+-=,()").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (file.empty() || file.starts_with('.') || !std::ranges::all_of(file, allowed)) {
      refuse("{}: '{}' cannot name a file in the output folder; use letters, digits, - and _",
             place_of(origin), excerpt(file));
    }
    if (!claimed_.insert(lower_case(file)).second) {
      refuse("{}: the file '{}' would be written twice; choose another name", place_of(origin),
             file);
    }
    return file;
  }

  std::string text_;
  toml::table root_;
  Files& files_;
  const std::vector<Setting>& overrides_;
  Script script_;
  std::set<std::string> claimed_{"manifest.json", "report.html"};
};

}  // namespace

Script read_script(const std::string& file, Files& files, const std::vector<Setting>& overrides) {
  return ScriptReader(file, files, overrides).read();
}

}  // namespace carom
