// NumPy's .npy format, as one structured array: numbers are f8 and words are Unicode strings.
#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/format.h>
#include <boost/locale/encoding_utf.hpp>

#include "experiments/output/formats.hpp"

namespace carom {
namespace {

static_assert(std::endian::native == std::endian::little);

class NpyWriter final : public Sink {
 public:
  explicit NpyWriter(OutputFile& file) : file_(file) {}

  void open(const std::vector<Column>& columns, std::optional<std::uint64_t> rows) override {
    for (const Column& column : columns) {
      Field field{row_bytes_, sizeof(double), {}};
      std::size_t longest = 1;
      for (const std::string& word : column.words) {
        field.words.push_back(boost::locale::conv::utf_to_utf<char32_t>(word));
        longest = std::max(longest, field.words.back().size());
      }
      if (!field.words.empty()) {
        field.words.emplace_back();  // For a missing cell.
        for (std::u32string& word : field.words) word.resize(longest);
        field.bytes = longest * sizeof(char32_t);
      }
      description_ += fmt::format("('{}', '<{}'), ", column.name,
                                  field.words.empty() ? "f8" : fmt::format("U{}", longest));
      row_bytes_ += field.bytes;
      fields_.push_back(std::move(field));
    }
    promised_ = rows.value_or(0);
    file_.write(header(promised_));
  }

  void encode(const Table& block, std::string& bytes) const override {
    constexpr std::size_t tile =
        256;  // Its bytes stay in the first cache while each column is added.
    bytes.resize(block.rows * row_bytes_);
    for (std::size_t first = 0; first < block.rows; first += tile) {
      interleave(block, first, std::min(tile, block.rows - first), &bytes[first * row_bytes_]);
    }
  }

  void interleave(const Table& block, std::size_t first, std::size_t rows, char* bytes) const {
    const std::size_t stride = row_bytes_;
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const Field& field = fields_[i];
      const double* values = &block.columns[i].values[first];
      char* to = bytes + field.offset;
      if (field.words.empty()) {
#pragma GCC unroll 4
        for (std::size_t row = 0; row < rows; ++row) {
          std::memcpy(to + row * stride, values + row, sizeof(double));
        }
        continue;
      }
      for (std::size_t row = 0; row < rows; ++row) {
        const std::u32string& word = std::isnan(values[row])
                                         ? field.words.back()
                                         : field.words[static_cast<std::size_t>(values[row])];
        std::memcpy(to + row * stride, word.data(), field.bytes);
      }
    }
  }

  void take(const Table& block, std::string_view bytes) override {
    file_.write(bytes);
    rows_ += block.rows;
  }

  void close() override {
    if (rows_ != promised_ && !file_.rewrite_start(header(rows_)) && promised_ == 0) {
      throw OutputError(std::make_error_code(std::errc::invalid_seek),
                        "cannot stream npy rows of unknown number");
    }
  }

  void serialize(Archive& archive) override { archive(rows_); }
  [[nodiscard]] OutputFile* file() const override { return &file_; }
  [[nodiscard]] std::optional<Format> encoding() const override { return Format::npy; }

 private:
  struct Field {
    std::size_t offset;
    std::size_t bytes;
    std::vector<std::u32string> words;
  };

  // Its length does not depend on `rows`, so that it can be written again at the end.
  [[nodiscard]] std::string header(std::uint64_t rows) const {
    std::string text = fmt::format("{{'descr': [{}], 'fortran_order': False, 'shape': ({:20},), }}",
                                   description_, rows);
    const bool long_form = text.size() > 65000;
    std::string start("\x93NUMPY");
    start += {long_form ? '\2' : '\1', '\0'};
    const std::size_t length_bytes = long_form ? 4 : 2;
    text.append(63 - (start.size() + length_bytes + text.size()) % 64, ' ');
    text += '\n';
    for (std::size_t i = 0; i < length_bytes; ++i)
      start += static_cast<char>(text.size() >> (8 * i));
    return start + text;
  }

  OutputFile& file_;
  std::vector<Field> fields_;
  std::string description_;
  std::size_t row_bytes_ = 0;
  std::uint64_t promised_ = 0;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Sink> make_npy_writer(OutputFile& file) {
  return std::make_unique<NpyWriter>(file);
}

}  // namespace carom
