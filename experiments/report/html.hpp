// report.html: one page that needs no other file.
#pragma once

#include <string>
#include <vector>

#include "experiments/output/sink.hpp"

namespace carom {

/// One expectation, and what was found.
struct Comparison {
  std::string quantity, expected, found, within, source;
  bool met = false;
};

struct ReportSection {
  std::string name, title, about, command;
  std::vector<std::string> figures{};  ///< SVG documents.
  const Collector* table = nullptr;
  std::vector<Comparison> comparisons{};
  std::vector<std::string> notes{};
  std::vector<std::string> files{};
};

struct Report {
  std::string title, about, footer;
  std::vector<std::string> notes{};
  std::vector<ReportSection> sections{};
};

std::string to_html(const Report& report);

}  // namespace carom
