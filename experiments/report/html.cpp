#include "experiments/report/html.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace carom {
namespace {

constexpr std::string_view style = R"(
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd }
figure { margin: 1rem 0; max-width: 48rem }
pre, .scroll { overflow-x: auto }
pre { background: #f5f5f5; padding: .5rem .75rem; font-size: .85rem }
table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums; margin: .5rem 0 }
th, td { padding: .2rem .6rem; text-align: left; border-bottom: 1px solid #e4e4e4 }
.scroll td, td a { white-space: nowrap }
.met { color: #00704f } .missed, .note { color: #b3400a } .missed { font-weight: bold }
small, footer { color: #666 } footer { margin-top: 3rem; font-size: .85rem }
)";

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    result += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return result;
}

std::string element(std::string_view tag, std::string_view text,
                    std::string_view style_class = "") {
  if (text.empty() && tag != "td") return "";
  const std::string attribute =
      style_class.empty() ? "" : fmt::format(" class=\"{}\"", style_class);
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, attribute, escaped(text));
}

std::string comparison_rows(const ReportSection& section, bool with_study) {
  std::string html;
  for (const Comparison& c : section.comparisons) {
    html += "<tr>";
    if (with_study) html += fmt::format("<td><a href=\"#{0}\">{0}</a></td>", escaped(section.name));
    for (const std::string& text : {c.quantity, c.expected, c.found, c.within}) {
      html += element("td", text);
    }
    html += element("td", c.met ? "met" : "missed", c.met ? "met" : "missed");
    html += element("td", c.source) + "</tr>\n";
  }
  return html;
}

std::string comparison_table(const std::string& rows, bool with_study) {
  if (rows.empty()) return "";
  return fmt::format(
      "<table><tr>{}<th>Quantity</th><th>Expected</th><th>Found</th><th>Within</th><th></th>"
      "<th>Source</th></tr>\n{}</table>\n",
      with_study ? "<th>Study</th>" : "", rows);
}

std::string data_table(const Collector& data) {
  std::string html = "<div class=\"scroll\"><table><tr>";
  for (const Column& column : data.columns) html += element("th", column.name);
  for (std::size_t row = 0; row < data.table.rows; ++row) {
    html += "</tr><tr>";
    for (std::size_t i = 0; i < data.columns.size(); ++i) {
      const Cells& cells = data.table.columns[i];
      const double value = cells.values[row];
      const bool rounded = std::isfinite(value) && value != std::round(value);
      html += element(
          "td", rounded ? fmt::format("{:.10g}", value) : cell_text(data.columns[i], cells, row));
    }
  }
  html += "</tr></table></div>\n";
  if (data.rows_seen == data.table.rows) return html;
  return fmt::format("<details><summary>The first {} of {} rows</summary>{}</details>\n",
                     data.table.rows, data.rows_seen, html);
}

std::string section_html(const ReportSection& section) {
  std::string html = fmt::format("<section id=\"{}\">\n", escaped(section.name));
  html += element("h2", section.title.empty() ? section.name : section.title);
  html += element("p", section.about) + element("pre", section.command);
  for (const std::string& note : section.notes) html += element("p", note, "note");
  html += section.player;
  for (const std::string& svg : section.figures) {
    html += "<figure>" + svg.substr(std::min(svg.find("<svg"), svg.size())) + "</figure>\n";
  }
  html += comparison_table(comparison_rows(section, false), false);
  if (section.table != nullptr) html += data_table(*section.table);
  html += "<p><small>Files:";
  for (const std::string& file : section.files) {
    html += fmt::format(" <a href=\"./{0}\">{0}</a>", escaped(file));
  }
  return html + "</small></p>\n</section>\n";
}

}  // namespace

std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "{}<style>{}</style>\n</head>\n<body>\n{}{}</body>\n</html>\n",
      element("title", title), style, element("h1", title), body);
}

std::string to_html(const Report& report) {
  std::string html = element("p", report.about);
  for (const std::string& note : report.notes) html += element("p", note, "note");

  std::string rows;
  std::ptrdiff_t met = 0;
  std::size_t total = 0;
  for (const ReportSection& section : report.sections) {
    rows += comparison_rows(section, true);
    met += std::ranges::count(section.comparisons, true, &Comparison::met);
    total += section.comparisons.size();
  }
  if (total > 0) {
    html += element("h2", fmt::format("Expected against found: {} of {} met", met, total));
    html += comparison_table(rows, true);
  }
  for (const ReportSection& section : report.sections) html += section_html(section);
  return html_page(report.title, html + element("footer", report.footer) + report.code);
}

}  // namespace carom
