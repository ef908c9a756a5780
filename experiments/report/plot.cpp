#include "experiments/report/plot.hpp"

#include <algorithm>

#include <xxhash.h>

#include "models/input/error.hpp"

namespace carom {
namespace {

// The model's choice, unless --columns has left it out.
std::string shown_output(const Study& study, const std::string& preferred) {
  const std::vector<Column> columns = study.columns(Stream::rows);
  const auto outputs = std::span(columns).subspan(study.varied_count());
  if (study.request().columns.empty()) return preferred;
  const auto numeric = [](const Column& column) { return column.words.empty(); };
  const auto first = std::ranges::find_if(outputs, numeric);
  if (first == outputs.end()) refuse("--columns leaves nothing to plot");
  return first->name;
}

Plot sweep_plot(const Study& study) {
  const std::vector<Column> columns = study.columns(Stream::rows);
  std::vector<const Factor*> axes;
  for (const Factor& factor : study.design().factors) axes.push_back(&factor);
  if (axes.empty()) refuse("--plot needs a parameter that the sweep varies");
  // The parameter with the most values goes along the x axis.
  std::ranges::stable_sort(axes, std::greater(), [](const Factor* axis) {
    return axis->varied.column.words.empty() ? axis->levels : 0;
  });
  const auto name = [&](const Factor* axis) {
    return columns[static_cast<std::size_t>(axis - study.design().factors.data())].name;
  };
  Plot plot{.x = name(axes[0]),
            .y = {shown_output(study, study.layout().plotted_in_sweep)},
            .x_scale = axes[0]->geometric ? Plot::Scale::log : Plot::Scale::linear,
            .y_scale = Plot::Scale::fitting};
  if (axes.size() > 1) {
    plot.by = name(axes[1]);
    plot.log_by = axes[1]->geometric;
  }
  if (axes.size() > 2 || !study.request().cases.empty() || axes[0]->levels < 20) {
    plot.kind = Plot::Kind::scatter;
  }
  return plot;
}

PlotData::Series series_of_formula(const std::string& text,
                                   const std::vector<Column>& columns) try {
  PlotData::Series series{.column = {text}, .formula = Expression(text)};
  for (const std::string& name : series.formula->names())
    series.operands.push_back(find_column(columns, name));
  // This refuses the functions that only a model has.
  static_cast<void>(series.formula->evaluate<double>(std::vector<double>(series.operands.size())));
  return series;
} catch (const SyntaxError& error) {
  refuse("{} in '{}'", error.what(), excerpt(text));
}

}  // namespace

double PlotData::Series::at(const Table& block, std::size_t row) const {
  if (!formula) return block.columns[source].values[row];
  std::vector<double> cells;
  for (const std::size_t operand : operands) cells.push_back(block.columns[operand].values[row]);
  return formula->evaluate<double>(cells);
}

void record_for_default_plot(const ModelInfo& model, Request& request) {
  if (request.kind != StudyKind::run) return;
  request.options.record[model.plotted] = true;
  if (model.plotted == Record::trajectory) request.options.record[Record::events] = true;
}

Plot default_plot(const Study& study) {
  Plot plot;
  if (study.request().kind == StudyKind::run) {
    plot = {.stream = static_cast<Stream>(study.model().info().plotted),
            .x = "t",
            .y = study.request().columns};
    const std::vector<std::string> known = names_of(study.columns(plot.stream));
    std::erase_if(plot.y, [&](const std::string& name) {
      return name == "t" || std::ranges::count(known, name) == 0;
    });
    if (plot.y.empty()) plot.y = study.layout().plotted_over_time;
    if (plot.stream == Stream::history) plot.x_scale = plot.y_scale = Plot::Scale::fitting;
  } else if (study.request().kind == StudyKind::sweep) {
    plot = sweep_plot(study);
  } else if (study.request().kind == StudyKind::solve) {
    const std::vector<Column> scan = study.columns(Stream::scan);
    plot = {.stream = Stream::scan,
            .x = scan[study.scanned()].name,
            .y = names_of(std::span(scan).subspan(study.varied_count()))};
    if (study.varied_count() > 1) {  // What was found, against the listed values.
      plot = {
          .kind = Plot::Kind::scatter, .x = scan[study.scanned() == 0 ? 1 : 0].name, .y = {plot.x}};
    }
  } else {
    plot = {.kind = Plot::Kind::histogram,
            .x = shown_output(study, study.layout().plotted_in_sample)};
  }
  plot.title = study.model().info().name;
  for (const Setting& setting : study.design().fixed) {
    plot.title += fmt::format("  {}={}", setting.name, excerpt(setting.value));
  }
  return plot;
}

PlotData::PlotData(Plot plot, const Study& study)
    : plot_(std::move(plot)),
      most_rows_(plot_.kind == Plot::Kind::scatter ? 40'000 : 1'000'000 / (1 + plot_.y.size())) {
  const std::vector<Column> columns = study.columns(plot_.stream);
  if (columns.empty()) refuse("this study has no {} to plot", name_of(plot_.stream));
  const auto add = [&](const std::string& name) {
    const bool is_formula = std::ranges::count(columns, name, &Column::name) == 0 &&
                            name.find_first_of("+-*/^(") != std::string::npos;
    if (is_formula) return series_.push_back(series_of_formula(name, columns));
    const std::size_t source = find_column(columns, name);
    series_.push_back({columns[source], source});
  };
  add(plot_.x);
  std::ranges::for_each(plot_.y, add);
  if (!plot_.by.empty()) add(plot_.by);
}

void PlotData::take(const Table& block, std::string_view /*bytes*/) {
  for (std::size_t row = 0; row < block.rows; ++row, ++rows_seen_) {
    const double x = series_.front().at(block, row);
    if (!plot_.x_range.empty() && !(plot_.x_range[0] <= x && x <= plot_.x_range[1])) {
      --rows_seen_;
      continue;
    }
    const std::uint64_t ticket = XXH3_64bits(&rows_seen_, sizeof rows_seen_);
    if (ticket > highest_ticket_) continue;
    tickets_.push_back(ticket);
    for (Series& series : series_) series.values.push_back(series.at(block, row));
    if (tickets_.size() > most_rows_) thin();
  }
}

void PlotData::thin() {
  highest_ticket_ = highest_ticket_ / 4 * 3;
  for (Series& series : series_) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < tickets_.size(); ++i) {
      if (tickets_[i] <= highest_ticket_) series.values[kept++] = series.values[i];
    }
    series.values.resize(kept);
  }
  std::erase_if(tickets_, [&](std::uint64_t ticket) { return ticket > highest_ticket_; });
}

}  // namespace carom
