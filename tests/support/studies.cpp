#include "tests/support/studies.hpp"

#include <algorithm>
#include <bit>
#include <sstream>

namespace carom::test {

std::string word_at(const Collector& table, const std::string& column, std::size_t row) {
  const std::size_t index = find_column(table.columns, column);
  return cell_text(table.columns[index], table.table.columns[index], row);
}

std::string Result::status(std::size_t row) const { return word_at(rows, "status", row); }

Result study(const std::string& words, const Files::Texts& files) {
  return study(words, files, nullptr);
}

Result study(const std::string& words, const Files::Texts& files,
             const std::shared_ptr<const Model>& model) {
  std::istringstream stream(words);
  Request request;
  std::string word;
  stream >> word >> request.model;
  request.kind = static_cast<StudyKind>(std::ranges::find(study_names, word) - study_names.begin());
  while (stream >> word) {
    if (!word.starts_with("--")) {
      request.settings.push_back({word.substr(0, word.find('=')), word.substr(word.find('=') + 1)});
    } else if (const auto* record = std::ranges::find(record_names, word.substr(2));
               record != record_names.end()) {
      request.options.record.at(record - record_names.begin()) = true;
    } else {
      const auto option = std::ranges::find(study_options(), word.substr(2), &StudyOption::name);
      if (option == study_options().end()) throw std::logic_error("no option " + word);
      stream >> word;
      option->apply(request, word);
    }
  }
  Files source(&files);
  const Study checked = model ? Study(request, model, source) : Study(request, source);
  Result result;
  Sinks sinks;
  for (const auto& [kind, table] : {std::pair{Stream::rows, &result.rows},
                                    {Stream::events, &result.events},
                                    {Stream::trajectory, &result.trajectory},
                                    {Stream::final, &result.bodies},
                                    {Stream::history, &result.history},
                                    {Stream::rdf, &result.rdf},
                                    {Stream::velocities, &result.velocities},
                                    {Stream::summary, &result.summary}}) {
    if (!checked.columns(kind).empty()) sinks.add(kind, *table);
  }
  Progress progress;
  result.outcome =
      checked.run(sinks, progress, [&](const std::string& note) { result.notes += note + '\n'; });
  return result;
}

bool identical(const Table& a, const Table& b) {
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  return a.rows == b.rows &&
         std::ranges::equal(a.columns, b.columns, [&](const Cells& x, const Cells& y) {
           return std::ranges::equal(x.values, y.values, {}, bits, bits);
         });
}

}  // namespace carom::test
