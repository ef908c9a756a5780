#include "experiments/scripting/runner.hpp"

#include <algorithm>
#include <deque>

#include "experiments/animation/formats.hpp"
#include "experiments/cluster/workers.hpp"
#include "experiments/output/formats.hpp"
#include "experiments/report/gnuplot.hpp"
#include "experiments/scripting/library.hpp"
#include "experiments/scripting/manifest.hpp"
#include "experiments/scripting/script.hpp"
#include "experiments/version.hpp"
#include "models/input/error.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t rows_in_report = 30;

/// Runs one study into its tables, and puts their hashes into the manifest.
Outcome run_tables(const ScriptStudy& entry, Sinks& sinks, const fs::path& folder,
                   OutputFiles& outputs, Manifest& manifest, Progress& progress, const Notes& notes,
                   Resources resources) {
  std::vector<OutputFile*> files;
  for (const auto& [stream, name, format] : entry.tables) {
    sinks.add(stream, make_writer(format, *files.emplace_back(&outputs.open(folder / name))));
  }
  // What has gone into a device or a pipe cannot be taken up again.
  if (std::ranges::any_of(files, [](const OutputFile* file) { return file->draft().empty(); })) {
    resources.saved = nullptr;
  }
  const Outcome outcome = entry.study.run(sinks, progress, notes, resources);
  manifest.seeds[entry.name] = entry.study.request().options.seed;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (outcome.interrupted && outcome.rows == 0) {
      outputs.discard(*files[i]);
      continue;
    }
    files[i]->finish();
    if (!outcome.interrupted)
      manifest.hashes[entry.tables[i].name] = hash_of_file(files[i]->draft());
  }
  return outcome;
}

class ScriptRun {
 public:
  ScriptRun(Script& script, const Files& files, const fs::path& folder, Progress& progress,
            const Notes& notes, SavedWork& saved, Workers* workers)
      : script_(script),
        folder_(folder),
        progress_(progress),
        notes_(notes),
        resources_{workers, &saved},
        outputs_(files.paths(), std::bind_front(&SavedWork::draft_for, &saved)),
        manifest_{std::string(version), script.file, files.texts()},
        report_{script.title, script.about,
                fmt::format("Made by carom {} from {}. To check it: carom replay FOLDER", version,
                            script.file)} {
    // Opening each name once refuses a bad one before anything runs.
    OutputFiles trial(files.paths());
    for (const ScriptStudy& entry : script.studies) {
      for (const ResultFile& table : entry.tables) trial.discard(trial.open(folder / table.name));
      for (const auto& figure : entry.figures) trial.discard(trial.open(folder / figure.file));
      for (const std::string& file : entry.animations) trial.discard(trial.open(folder / file));
    }
  }

  ScriptOutcome run() {
    OutputFile& report = outputs_.open(folder_ / "report.html");
    OutputFile& manifest = outputs_.open(folder_ / manifest_name);
    resources_.saved->begin();
    for (ScriptStudy& entry : script_.studies) {
      if (!outcome_.interrupted) run_study(entry);
      ++resources_.number;
    }
    if (outcome_.interrupted && report_.sections.empty()) return outcome_;
    report.write(to_html(report_));
    manifest.write(to_json(manifest_));
    outputs_.commit();
    if (!outcome_.interrupted) resources_.saved->complete();
    return outcome_;
  }

 private:
  void run_study(ScriptStudy& entry) {
    ReportSection section{entry.name, entry.title, entry.about, entry.command};
    const bool summarised = entry.study.request().kind == StudyKind::sample;
    Collector& head = heads_.emplace_back(summarised ? SIZE_MAX : rows_in_report);
    section.table = &head;
    Sinks sinks;
    sinks.add(summarised ? Stream::summary : Stream::rows, head);
    for (auto& figure : entry.figures) figure.data.join(sinks);
    for (ExpectationCheck& check : entry.checks) sinks.add(check.stream(), check);
    Survey survey(entry.study.request().options.from);
    if (!entry.animations.empty()) sinks.camera = &survey;
    const Outcome outcome = run_tables(
        entry, sinks, folder_, outputs_, manifest_, progress_,
        [&](const std::string& note) {
          section.notes.push_back(note);
          notes_(entry.name + ": " + note);
        },
        resources_);
    for (const ResultFile& table : entry.tables) section.files.push_back(table.name);
    outcome_.failed = outcome_.failed || outcome.failed;
    outcome_.interrupted = outcome.interrupted;
    if (outcome.interrupted) {
      report_.notes.push_back(
          fmt::format("Interrupted in the study {}, after {} rows.", entry.name, outcome.rows));
      if (outcome.rows == 0) return;
    } else {
      if (!entry.animations.empty()) add_animation(entry, survey, section);
      for (const auto& figure : entry.figures) add_figure(figure, section);
      for (const ExpectationCheck& check : entry.checks) {
        const Comparison& comparison = section.comparisons.emplace_back(check.result());
        outcome_.findings.push_back({entry.name, comparison});
        outcome_.failed = outcome_.failed || !comparison.met;
      }
    }
    report_.sections.push_back(std::move(section));
  }

  void add_figure(const ScriptStudy::Figure& figure, ReportSection& section) {
    try {
      const std::string& svg = section.figures.emplace_back(draw(figure.data, ImageFormat::svg));
      const ImageFormat format = image_format_of(figure.file);
      const std::string image = format == ImageFormat::svg ? svg : draw(figure.data, format);
      add_file(figure.file, image, section);
    } catch (const NoFigure& why) {
      note_once(why.what());
    }
  }

  void add_animation(const ScriptStudy& entry, const Survey& survey, ReportSection& section) {
    try {
      const Film film = make_film(entry.study, survey, progress_.control);
      section.player = player_element(film);
      report_.code = player_code();
      const std::string& title = entry.title.empty() ? entry.name : entry.title;
      for (const std::string& file : entry.animations)
        add_file(file, encode(film, film_format_of(file), title, progress_.control), section);
    } catch (const NoFigure& why) {
      note_once(why.what());
    } catch (const Interrupted&) {
      outcome_.interrupted = true;
      report_.notes.push_back(fmt::format("Interrupted in the animation of {}.", entry.name));
    }
  }

  void add_file(const std::string& name, std::string_view bytes, ReportSection& section) {
    OutputFile& file = outputs_.open(folder_ / name);
    file.write(bytes);
    file.finish();
    section.files.push_back(name);
  }

  void note_once(const std::string& note) {
    if (std::ranges::count(report_.notes, note) == 0) notes_(report_.notes.emplace_back(note));
  }

  Script& script_;
  const fs::path& folder_;
  Progress& progress_;
  const Notes& notes_;
  Resources resources_;
  OutputFiles outputs_;
  Manifest manifest_;
  Report report_;
  std::deque<Collector> heads_;
  ScriptOutcome outcome_;
};

}  // namespace

std::string ScriptOutcome::Finding::complaint() const {
  return fmt::format("{}: {} is {}, but {} was expected, within {}", study, comparison.quantity,
                     comparison.found, comparison.expected, comparison.within);
}

ScriptOutcome run_script(const fs::path& script, const fs::path& folder,
                         const std::vector<Setting>& overrides, Progress& progress,
                         const Notes& notes, const SavedWork::Options& saving, Workers* workers) {
  ScriptSource source = find_script(script);
  Files& files = source.files;
  Script checked = read_script(source.file, files, overrides);
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) refuse("cannot make the folder '{}': {}", folder.string(), error.message());
  Identity identity;
  identity.add("the script", checked.file);
  for (const auto& [name, text] : files.texts()) identity.add_text(name, text);
  for (const ScriptStudy& entry : checked.studies) {
    identity.add_text(entry.study.request().model, entry.study.model().info().source);
  }
  SavedWork saved(folder / ".resume", folder, std::move(identity), saving);
  for (ScriptStudy& entry : checked.studies) {
    if (saved.has_first_columns()) entry.study.keep_first_columns();
  }
  if (workers != nullptr) workers->share(files.texts());
  return ScriptRun(checked, files, folder, progress, notes, saved, workers).run();
}

ReplayOutcome replay(const fs::path& folder_or_manifest, const std::vector<Setting>& overrides,
                     Progress& progress, const Notes& notes, Workers* workers) {
  const fs::path path = fs::is_directory(folder_or_manifest) ? folder_or_manifest / manifest_name
                                                             : folder_or_manifest;
  if (path.extension() == ".toml") refuse("replay takes the folder of the results, not the script");
  const Manifest stored = read_manifest(path);
  if (stored.version != version) {
    notes(fmt::format("the results are from carom {}, and this is {}", excerpt(stored.version),
                      version));
  }
  Files files(&stored.inputs);
  const Script script =
      at_place(path.string(), [&] { return read_script(stored.script, files, overrides); });

  if (workers != nullptr) workers->share(stored.inputs);
  const Notes unheard = [](const std::string&) {};
  Manifest fresh;
  for (const ScriptStudy& entry : script.studies) {
    const ScratchFolder scratch;
    OutputFiles outputs({});
    Sinks sinks;
    if (run_tables(entry, sinks, scratch.path(), outputs, fresh, progress, unheard, {workers})
            .interrupted) {
      return {{}, true};
    }
  }

  ReplayOutcome outcome;
  for (const auto& [file, hash] : fresh.hashes) {
    const auto old = stored.hashes.find(file);
    const bool known = old != stored.hashes.end();
    outcome.results.push_back({file, known && old->second == hash});
    const fs::path kept = path.parent_path() / file;
    if (!known) notes(fmt::format("the manifest has no hash for {}", file));
    if (known && fs::is_regular_file(kept) && hash_of_file(kept) != old->second) {
      notes(fmt::format("{} has been changed since it was written", kept.string()));
    }
  }
  for (const auto& [file, hash] : stored.hashes) {
    if (!fresh.hashes.contains(file)) outcome.results.push_back({excerpt(file), false});
  }
  return outcome;
}

}  // namespace carom
