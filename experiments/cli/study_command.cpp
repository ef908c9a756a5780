// run, sweep, solve and sample
#include <algorithm>

#include "experiments/animation/formats.hpp"
#include "experiments/cli/commands.hpp"
#include "experiments/cli/console.hpp"
#include "experiments/cluster/launcher.hpp"
#include "experiments/cluster/workers.hpp"
#include "experiments/output/formats.hpp"
#include "experiments/report/gnuplot.hpp"
#include "experiments/resume/saved_work.hpp"
#include "models/catalog.hpp"
#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom::cli {
namespace {

Request request_of(const Command& command, const Arguments& arguments) {
  Request request;
  request.kind =
      static_cast<StudyKind>(std::ranges::find(study_names, command.name) - study_names.begin());
  const std::vector<std::string>& words = arguments.words;
  if (words.empty() || (words[0].find('=') != std::string::npos && !words[0].ends_with(".toml"))) {
    refuse("name a model first, as in: carom {} chain ...", command.name);
  }
  request.model = words.front();
  for (const std::string& word : std::span(words).subspan(1)) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || equals == 0) {
      refuse("'{}' is not of the form NAME=VALUE, with no spaces", excerpt(word));
    }
    request.settings.push_back(
        {std::string(trim(word.substr(0, equals))), word.substr(equals + 1)});
  }
  for (const StudyOption& option : study_options()) {
    const std::string name(option.name);
    if (arguments.has(name)) apply_option(request, option, arguments.get(name));
  }
  for (std::size_t kind = 0; kind < record_kinds; ++kind) {
    const std::string name(record_names.at(kind));
    if (arguments.has(name))
      ask_for(static_cast<Record>(kind), arguments.get(name), request.options);
  }
  request.options.animate = arguments.has("animate");
  return request;
}

/// Opens the files of the tables. Returns whether rows will scroll by on the terminal.
bool open_tables(const Study& study, const Arguments& arguments, OutputFiles& outputs,
                 Sinks& sinks) {
  std::optional<Format> chosen;
  if (arguments.has("format")) {
    chosen = at_place("--format", [&] { return format_named(arguments.get("format")); });
  }
  bool scrolls = false;
  bool standard_output_taken = false;
  const auto open = [&](Stream stream, const std::string& path, std::optional<Format> format) {
    if (!format && path != "-") format = format_of(path);
    OutputFile& file = outputs.open(path);
    // mpirun gives its ranks a terminal, wherever its own output goes.
    const bool terminal = file.is_terminal() && !find_launch();
    if (terminal && format == Format::npy) refuse("npy is not for a terminal: give -o FILE");
    sinks.add(stream, make_writer(format.value_or(terminal ? Format::table : Format::csv), file));
    scrolls = scrolls || (terminal && stream == Stream::rows && study.design().runs > 200 &&
                          study.request().kind == StudyKind::sweep);
    standard_output_taken = standard_output_taken || path == "-";
  };
  for (std::size_t kind = 0; kind < record_kinds; ++kind) {
    const std::string name(record_names.at(kind));
    if (!arguments.has(name)) continue;
    RunOptions options;
    const Format format = ask_for(static_cast<Record>(kind), arguments.get(name), options);
    const bool adapts = arguments.get(name) == "-" && !options.framed.at(kind);
    open(static_cast<Stream>(kind), arguments.get(name),
         adapts ? std::nullopt : std::optional(format));
  }
  const bool to_file = arguments.has("output");
  if (to_file) open(Stream::rows, arguments.get("output"), chosen);
  if (standard_output_taken) return scrolls;
  if (study.request().kind == StudyKind::sample) {
    open(Stream::summary, "-", to_file ? std::nullopt : chosen);
  } else if (!to_file) {
    open(Stream::rows, "-", chosen);
  }
  return scrolls;
}

/// Whether the command saves its work as it goes. Throws InputError if --resume cannot work.
bool saves_work(StudyKind kind, const Arguments& arguments) {
  std::string obstacle = arguments.get("output").empty() ? "--resume needs -o FILE" : "";
  std::vector<std::string> names(record_names.begin(), record_names.end());
  names.emplace_back("output");
  for (const std::string& name : names) {
    if (!arguments.has(name) || !is_stream(arguments.get(name))) continue;
    obstacle = fmt::format("--resume needs files, and --{} {} is none", name, arguments.get(name));
  }
  if (arguments.has("resume") && !obstacle.empty()) throw InputError(obstacle);
  return obstacle.empty() && kind != StudyKind::run;
}

Identity identity_of(const Command& command, const Arguments& arguments, const Study& study,
                     const Files& files) {
  constexpr std::array<std::string_view, 5> free{"output", "resume", "quiet", "threads", "simd"};
  Identity identity;
  identity.add("the command", std::string(command.name));
  identity.add("the model", study.request().model);
  for (const auto& [name, value] : arguments.options) {
    if (std::ranges::count(free, name) == 0) identity.add("--" + name, value);
  }
  for (const auto& [name, value] : study.request().settings) identity.add(name, value);
  for (const auto& [name, text] : files.texts()) identity.add_text(name, text);
  identity.add_text(study.request().model, study.model().info().source);
  return identity;
}

/// The model and its settings.
std::string title_of(const Study& study) {
  std::string title = study.model().info().name;
  for (const auto& [name, value] : study.request().settings)
    title += fmt::format(" {}={}", name, excerpt(value));
  return title;
}

}  // namespace

int study_command(const Command& command, const Arguments& arguments) {
  Request request = request_of(command, arguments);
  const bool saves = saves_work(request.kind, arguments);
  Files files({}, saves || arguments.workers != nullptr);
  const std::shared_ptr<const Model> model = load_model(request.model, files);
  if (arguments.has("plot")) record_for_default_plot(model->info(), request);
  Study study(request, model, files);
  std::optional<Console> console(std::in_place, false);
  std::optional<SavedWork> saved;
  LastingDrafts drafts;
  if (saves) {
    const std::string output = arguments.get("output");
    saved.emplace(SavedWork::folder_beside(output), output,
                  identity_of(command, arguments, study, files),
                  SavedWork::Options{arguments.has("resume"), arguments.has("quiet"),
                                     [&](const std::string& note) { console->notes()(note); }});
    if (saved->has_first_columns()) study.keep_first_columns();
    drafts = std::bind_front(&SavedWork::draft_for, &*saved);
  }
  if (arguments.workers != nullptr) arguments.workers->share(files.texts());
  files.forget_texts();
  OutputFiles outputs(files.paths(), drafts);
  Sinks sinks;
  const bool scrolls = open_tables(study, arguments, outputs, sinks);

  std::optional<PlotData> figure;
  OutputFile* image = nullptr;
  if (arguments.has("plot")) {
    image_format_of(arguments.get("plot"));
    image = &outputs.open(arguments.get("plot"));
    figure.emplace(default_plot(study), study);
    figure->join(sinks);
  }

  Survey survey(study.request().options.from);
  OutputFile* animation = nullptr;
  if (arguments.has("animate")) {
    film_format_of(arguments.get("animate"));
    animation = &outputs.open(arguments.get("animate"));
    sinks.camera = &survey;
  }

  console.emplace(!arguments.has("quiet") && !scrolls);
  if (saved) saved->begin();
  Outcome outcome = study.run(sinks, Console::progress(), console->notes(),
                              {arguments.workers, saved ? &*saved : nullptr});
  if (animation != nullptr && !outcome.interrupted) {
    try {
      Control& control = Console::progress().control;
      animation->write(encode(make_film(study, survey, control),
                              film_format_of(arguments.get("animate")), title_of(study), control));
    } catch (const NoFigure& why) {
      outputs.discard(*animation);
      console->notes()(why.what());
    } catch (const Interrupted&) {
      outputs.discard(*animation);
      outcome.interrupted = true;
    }
  }
  console.reset();
  if (outcome.interrupted && outcome.rows == 0) {
    complain("interrupted before any run had finished");
    return interrupted;
  }
  if (image != nullptr) {
    try {
      image->write(draw(*figure, image_format_of(arguments.get("plot"))));
    } catch (const NoFigure& why) {
      outputs.discard(*image);
      complain(why.what());
    }
  }
  outputs.commit();
  if (outcome.interrupted) {
    complain(fmt::format("interrupted; the first {} runs are kept{}", outcome.rows,
                         saved ? ", and --resume goes on" : ""));
    return interrupted;
  }
  if (saved) saved->complete();
  return outcome.failed ? failure : success;
}

}  // namespace carom::cli
