// Frames of bodies as extended XYZ and as LAMMPS dump. docs/spheres-files.md describes both.
#include <algorithm>
#include <array>
#include <iterator>

#include <fmt/compile.h>
#include <nlohmann/json.hpp>

#include "experiments/output/formats.hpp"

namespace carom {
namespace {

constexpr std::size_t absent = SIZE_MAX;
using Triple = std::array<std::size_t, 3>;

/// Finds its columns by name. A frame starts at the body whose `id` is 1. Two dimensions are
/// written as three, with z = 0.
class FrameWriter final : public Sink {
 public:
  FrameWriter(Format format, OutputFile& file) : format_(format), file_(file) {}

  void open(const std::vector<Column>& columns, std::optional<std::uint64_t> /*rows*/) override {
    columns_ = columns;
    std::vector<bool> taken(columns.size());
    const auto take = [&](const std::string& name) {
      const auto found = std::ranges::find(columns, name, &Column::name);
      if (found == columns.end()) return absent;
      taken[found - columns.begin()] = true;
      return static_cast<std::size_t>(found - columns.begin());
    };
    const auto take_axes = [&](const std::string& stem) {
      return Triple{take(stem + "x"), take(stem + "y"), take(stem + "z")};
    };
    time_ = take("t"), frame_ = take("frame"), bodies_ = take("bodies");
    side_ = take_axes("side_"), boundary_ = take_axes("boundary_");
    low_ = take_axes("low_"), high_ = take_axes("high_");
    id_ = take("id"), type_ = take("type"), radius_ = take("radius"), mass_ = take("mass");
    position_ = take_axes(""), velocity_ = take_axes("v"), image_ = take_axes("i");
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!taken[i]) (columns[i].per_frame ? frame_extras_ : body_extras_).push_back(i);
    }
  }

  void encode(const Table& block, std::string& bytes) const override {
    fmt::memory_buffer text;
    for (std::size_t index = 0; index < block.rows; ++index) {
      const Row row{block, index, text};
      if (format_ == Format::xyz) {
        if (row[id_] == 1) xyz_header(row);
        xyz_body(row);
      } else {
        if (row[id_] == 1) lammps_header(row);
        lammps_body(row);
      }
      text.push_back('\n');
    }
    bytes.assign(text.data(), text.size());
  }

  void take(const Table& /*block*/, std::string_view bytes) override { file_.write(bytes); }
  void serialize(Archive& /*archive*/) override {}
  [[nodiscard]] OutputFile* file() const override { return &file_; }
  [[nodiscard]] std::optional<Format> encoding() const override { return format_; }

 private:
  struct Row {
    double operator[](std::size_t column) const {
      return column == absent ? 0 : block.columns[column].values[index];
    }
    template <class... Args>
    void print(fmt::format_string<Args...> format, Args&&... args) const {
      fmt::format_to(fmt::appender(text), format, std::forward<Args>(args)...);
    }
    void add(double value) const { fmt::format_to(fmt::appender(text), FMT_COMPILE(" {}"), value); }
    void add(const Triple& columns, double factor = 1) const {
      for (const std::size_t column : columns) add((*this)[column] * factor);
    }

    const Table& block;
    std::size_t index;
    fmt::memory_buffer& text;
  };

  [[nodiscard]] std::string text_at(const Row& row, std::size_t column) const {
    if (column == absent) return "";
    return cell_text(columns_[column], row.block.columns[column], row.index);
  }

  void xyz_header(const Row& row) const {
    std::array<std::string, 3> boundary;
    for (std::size_t k = 0; k < 3; ++k) boundary[k] = text_at(row, boundary_[k]);
    const auto periodic = [&](std::size_t k) { return boundary[k] == "periodic" ? 'T' : 'F'; };
    row.print(
        "{}\nLattice=\"{} 0 0 0 {} 0 0 0 {}\" Properties=species:S:1:pos:R:3:velo:R:3:"
        "momenta:R:3:radius:R:1:masses:R:1:type:I:1:image:I:3",
        row[bodies_], row[side_[0]], row[side_[1]], side_[2] == absent ? 1 : row[side_[2]]);
    for (const std::size_t i : body_extras_) row.print(":{}:R:1", columns_[i].name);
    row.print(R"( pbc="{} {} {}" dim={} boundary="{} {}{}{}" Time={})", periodic(0), periodic(1),
              periodic(2), side_[2] == absent ? 2 : 3, boundary[0], boundary[1],
              boundary[2].empty() ? "" : " ", boundary[2], row[time_]);
    for (const std::size_t i : frame_extras_) {
      const std::string value = text_at(row, i);
      if (value.empty()) continue;
      // JSON's quoting is that of this format too.
      row.print(" {}={}", columns_[i].name,
                columns_[i].words.empty()
                    ? value
                    : nlohmann::json(value).dump(-1, ' ', false,
                                                 nlohmann::json::error_handler_t::replace));
    }
    row.print("\n");
  }

  void xyz_body(const Row& row) const {
    row.text.push_back('X');
    row.add(position_);
    row.add(velocity_);
    row.add(velocity_, row[mass_]);
    row.add(Triple{radius_, mass_, type_});
    row.add(image_);
    for (const std::size_t i : body_extras_) row.add(row[i]);
  }

  void lammps_header(const Row& row) const {
    row.print("ITEM: TIME\n{}\nITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS",
              row[time_], row[frame_], row[bodies_]);
    for (const std::size_t column : boundary_) {
      const std::string boundary = text_at(row, column);
      row.print(" {}", boundary == "walls" ? "ff" : boundary == "open" ? "ss" : "pp");
    }
    for (std::size_t k = 0; k < 3; ++k) {
      const bool flat = low_[k] == absent;
      row.print("\n{} {}", flat ? -0.5 : row[low_[k]], flat ? 0.5 : row[high_[k]]);
    }
    row.print("\nITEM: ATOMS id type radius mass x y z vx vy vz ix iy iz\n");
  }

  void lammps_body(const Row& row) const {
    row.print("{}", row[id_]);
    for (const Triple& columns : {Triple{type_, radius_, mass_}, position_, velocity_, image_})
      row.add(columns);
  }

  Format format_;
  OutputFile& file_;
  std::vector<Column> columns_;
  std::size_t time_ = 0, frame_ = 0, bodies_ = 0, id_ = 0, type_ = 0, radius_ = 0, mass_ = 0;
  Triple side_{}, boundary_{}, low_{}, high_{}, position_{}, velocity_{}, image_{};
  std::vector<std::size_t> frame_extras_, body_extras_;
};

}  // namespace

std::unique_ptr<Sink> make_frame_writer(Format format, OutputFile& file) {
  return std::make_unique<FrameWriter>(format, file);
}

}  // namespace carom
