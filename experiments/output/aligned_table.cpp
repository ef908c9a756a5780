// A table for people to read. Its first rows set the widths, and a lone row is turned on its side.
#include <algorithm>

#include "experiments/output/formats.hpp"

namespace carom {
namespace {

constexpr std::size_t rows_that_set_widths = 200;

using Line = std::vector<std::string>;

// In UTF-8, all bytes but those that continue a letter.
std::size_t letters_in(const std::string& text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char c) { return c >> 6U != 2; }));
}

std::string aligned(const std::vector<Line>& lines, std::vector<std::size_t>& widths) {
  for (const Line& line : lines) {
    widths.resize(line.size());
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  std::string text;
  for (const Line& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i)
      text.append(line[i]).append(widths[i] + 2 - letters_in(line[i]), ' ');
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

class TableWriter final : public Sink {
 public:
  explicit TableWriter(OutputFile& file) : file_(file) {}

  void open(const std::vector<Column>& columns, std::optional<std::uint64_t> /*rows*/) override {
    columns_ = columns;
    held_ = {names_of(columns)};
  }

  void take(const Table& block, std::string_view /*bytes*/) override {
    for (std::size_t row = 0; row < block.rows; ++row) {
      Line& line = held_.emplace_back();
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        line.push_back(cell_text(columns_[i], block.columns[i], row));
      }
      if (!widths_.empty() || held_.size() > rows_that_set_widths) release();
    }
  }

  void close() override {
    if (widths_.empty() && held_.size() == 2 && columns_.size() > 1) {
      std::vector<Line> turned;
      for (std::size_t i = 0; i < columns_.size(); ++i)
        turned.push_back({held_[0][i], held_[1][i]});
      held_ = std::move(turned);
    }
    release();
  }

  void serialize(Archive& archive) override { archive(held_, widths_); }
  [[nodiscard]] OutputFile* file() const override { return &file_; }

 private:
  void release() {
    file_.write(aligned(held_, widths_));
    held_.clear();
  }

  OutputFile& file_;
  std::vector<Column> columns_;
  std::vector<Line> held_;
  std::vector<std::size_t> widths_;
};

}  // namespace

std::string aligned(const std::vector<Line>& lines) {
  std::vector<std::size_t> widths;
  return aligned(lines, widths);
}

std::unique_ptr<Sink> make_table_writer(OutputFile& file) {
  return std::make_unique<TableWriter>(file);
}

}  // namespace carom
