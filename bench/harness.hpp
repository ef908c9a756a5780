#pragma once

#include <functional>
#include <string>
#include <vector>

namespace carom::bench {

/// The least seconds that each action takes, over rounds in which they take turns.
std::vector<double> race(const std::vector<std::function<void()>>& actions, int rounds = 7);

struct ProcessCost {
  double seconds = 0;
  double peak_bytes = 0;
  std::string output;
};

/// Runs the carom program, with arguments as the shell would split them. Throws if it fails.
ProcessCost run_carom(const std::string& arguments);

void heading(const std::string& text);

/// One line: carom's figure, its baseline's, their ratio, and whether that reaches `goal`.
void report_ratio(const std::string& name, double ours, double baseline, const char* unit,
                  double goal = 0);

/// One line: a figure, and whether it is under `limit`.
void report_figure(const std::string& name, double value, const char* unit, double limit = 0);

void chain_sweeps();
void chain_laws();
void chain_collapses();
void chain_processes();
void growth();
void scaling();
void equation_models();
void mechanisms();
void against_peers();
void hard_spheres();

}  // namespace carom::bench
