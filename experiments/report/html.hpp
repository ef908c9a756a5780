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
  std::string player{};                ///< An element, if the study is animated.
  const Collector* table = nullptr;
  std::vector<Comparison> comparisons{};
  std::vector<std::string> notes{};
  std::vector<std::string> files{};
};

struct Report {
  std::string title, about, footer;
  std::vector<std::string> notes{};
  std::vector<ReportSection> sections{};
  std::string code{};  ///< The style and script that the players need.
};

std::string to_html(const Report& report);

/// A page in the style of the report. `title` is text, and `body` is HTML.
std::string html_page(std::string_view title, std::string_view body);

}  // namespace carom
