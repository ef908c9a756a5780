// The choice of a format, and the two text formats that programs read.
#include "experiments/output/formats.hpp"

#include <algorithm>
#include <utility>

#include <fmt/compile.h>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom {
namespace {

std::string csv_word(std::string word) {
  // A spreadsheet would run such a cell as a formula.
  if (word.find_first_of("=+-@\t\r") == 0 && !plain_number(word)) word.insert(0, "'");
  if (word.find_first_of(",\"\r\n") == std::string::npos) return word;
  return '"' + boost::replace_all_copy(word, "\"", "\"\"") + '"';
}

std::string json_word(std::string word) {
  return nlohmann::json(std::move(word))
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// How a text format spells a row.
struct Spelling {
  std::vector<std::string> before_cell;
  std::vector<std::vector<std::string>> words;
  std::string_view after_row, missing, infinite, minus_infinite;
};

class TextWriter : public Sink {
 public:
  explicit TextWriter(OutputFile& file) : file_(file) {}

  void encode(const Table& block, std::string& bytes) const override {
    std::size_t used = 0;
    const auto room = [&](std::size_t size) {
      if (used + size > bytes.size()) bytes.resize(2 * (used + size));
      return bytes.data() + used;
    };
    const auto put = [&](std::string_view text) {
      used += text.copy(room(text.size()), text.size());
    };
    for (std::size_t row = 0; row < block.rows; ++row) {
      for (std::size_t i = 0; i < block.columns.size(); ++i) {
        put(spelling_.before_cell[i]);
        const double value = block.columns[i].values[row];
        if (!std::isfinite(value)) {
          put(value > 0   ? spelling_.infinite
              : value < 0 ? spelling_.minus_infinite
                          : spelling_.missing);
        } else if (!spelling_.words[i].empty()) {
          put(spelling_.words[i][static_cast<std::size_t>(value)]);
        } else if (const std::string_view digits = block.columns[i].digits_at(row);
                   !digits.empty()) {
          put(digits);
        } else {
          const char* end = fmt::format_to(room(32), FMT_COMPILE("{}"), value);
          used = static_cast<std::size_t>(end - bytes.data());
        }
      }
      put(spelling_.after_row);
    }
    bytes.resize(used);
  }

  [[nodiscard]] OutputFile* file() const override { return &file_; }

 protected:
  void spell_words(const std::vector<Column>& columns, std::string (*spell)(std::string)) {
    for (const Column& column : columns) {
      std::ranges::transform(column.words, std::back_inserter(spelling_.words.emplace_back()),
                             spell);
    }
  }

  OutputFile& file_;
  Spelling spelling_;
};

class CsvWriter final : public TextWriter {
 public:
  using TextWriter::TextWriter;

  void open(const std::vector<Column>& columns, std::optional<std::uint64_t> /*rows*/) override {
    // A line with nothing on it would be passed over by most readers.
    spelling_ = {{}, {}, "\n", columns.size() == 1 ? "\"\"" : "", "inf", "-inf"};
    spell_words(columns, csv_word);
    for (const Column& column : columns) {
      spelling_.before_cell.emplace_back(spelling_.before_cell.empty() ? "" : ",");
      file_.write(spelling_.before_cell.back() + csv_word(column.name));
    }
    file_.write("\n");
  }

  void take(const Table& /*block*/, std::string_view bytes) override { file_.write(bytes); }

  void serialize(Archive& /*archive*/) override {}
  [[nodiscard]] std::optional<Format> encoding() const override { return Format::csv; }
};

class JsonWriter final : public TextWriter {
 public:
  using TextWriter::TextWriter;

  void open(const std::vector<Column>& columns, std::optional<std::uint64_t> /*rows*/) override {
    spelling_ = {{}, {}, "}", "null", "\"inf\"", "\"-inf\""};
    spell_words(columns, json_word);
    for (const Column& column : columns) {
      spelling_.before_cell.push_back((spelling_.before_cell.empty() ? ",\n{" : ",") +
                                      json_word(column.name) + ":");
    }
    file_.write("[");
  }

  void take(const Table& /*block*/, std::string_view bytes) override {
    if (!bytes.empty()) file_.write(std::exchange(first_, false) ? bytes.substr(1) : bytes);
  }

  void close() override { file_.write("\n]\n"); }

  void serialize(Archive& archive) override { archive(first_); }
  [[nodiscard]] std::optional<Format> encoding() const override { return Format::json; }

 private:
  bool first_ = true;
};

}  // namespace

Format format_named(std::string_view name) {
  static const std::vector<std::string> names{"csv", "json", "npy", "table"};
  const auto found = std::ranges::find(names, lower_case(name));
  if (found == names.end())
    refuse("there is no format '{}'{}", excerpt(name), suggest(name, names));
  return static_cast<Format>(found - names.begin());
}

Format format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension.empty()) return Format::csv;
  if (extension == ".txt") return Format::table;
  return at_place(path.string(), [&] { return format_named(extension.substr(1)); });
}

Format ask_for(Record kind, const std::filesystem::path& path, RunOptions& options) {
  const std::string extension = lower_case(path.extension().string());
  const bool xyz = kind == Record::checkpoint || extension == ".xyz" || extension == ".extxyz";
  const bool lammps = extension == ".dump" || extension == ".lammpstrj";
  options.record.at(kind) = true;
  options.framed.at(kind) = xyz || lammps;
  if (xyz || lammps) return xyz ? Format::xyz : Format::lammps;
  try {
    return format_of(path);
  } catch (const InputError& error) {
    refuse("{}{}", error.what(),
           kind == trajectory || kind == final ? "; spheres also take xyz and dump" : "");
  }
}

std::unique_ptr<Sink> make_writer(Format format, OutputFile& file) {
  if (format == Format::xyz || format == Format::lammps) return make_frame_writer(format, file);
  if (format == Format::csv) return std::make_unique<CsvWriter>(file);
  if (format == Format::json) return std::make_unique<JsonWriter>(file);
  return format == Format::npy ? make_npy_writer(file) : make_table_writer(file);
}

}  // namespace carom
