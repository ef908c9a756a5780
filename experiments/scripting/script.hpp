// An experiment script, read and checked. docs/scripts.md describes the file.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "experiments/report/plot.hpp"
#include "experiments/scripting/expectation.hpp"
#include "experiments/studies/study.hpp"

namespace carom {

/// A table in the output folder.
struct ResultFile {
  Stream stream;
  std::string name;
  Format format = Format::csv;
};

struct ScriptStudy {
  struct Figure {
    std::string file;
    PlotData data;
  };

  std::string name, title, about;
  std::string command;  ///< The command line that does the same.
  Study study;
  std::vector<ResultFile> tables{};
  std::vector<Figure> figures{};
  std::vector<ExpectationCheck> checks{};
  std::vector<std::string> animations{};  ///< Files. The report has its own player.
};

struct Script {
  std::string file;
  std::string title, about;
  std::deque<ScriptStudy> studies{};
};

/// `overrides` are options of the command line that change no result, for every study.
/// Throws InputError. Runs nothing.
Script read_script(const std::string& file, Files& files, const std::vector<Setting>& overrides);

}  // namespace carom
