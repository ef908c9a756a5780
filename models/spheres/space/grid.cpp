#include "models/spheres/space/grid.hpp"

#include <bit>
#include <numeric>
#include <utility>

namespace carom::spheres {
namespace {

constexpr double float_rounding = 0x1p-23;

// Rounds down, with no call into the library.
std::int64_t cell_at(double position) {
  const auto whole = static_cast<std::int64_t>(position);
  return whole - (position < static_cast<double>(whole) ? 1 : 0);
}

std::int64_t wrapped(std::int64_t cell, std::int64_t cells) {
  return cell + (cell < 0 ? cells : 0) - (cell >= cells ? cells : 0);
}

Envelope envelope_at(const Block& block, std::uint32_t lane) {
  return {{block.centre[0][lane], block.centre[1][lane], block.centre[2][lane]}, block.reach[lane]};
}

void put(Block& block, std::uint32_t lane, BodyId id, const Envelope& envelope) {
  for (std::size_t k = 0; k < 3; ++k) block.centre[k][lane] = envelope.centre[k];
  block.reach[lane] = envelope.reach;
  block.id[lane] = id;
}

}  // namespace

Grid::Grid(const Box& box, double usual_reach, Simd level)
    : box_(box),
      periods_(box),
      unit_(std::ldexp(1.0, std::ilogb(usual_reach))),
      longest_period_(std::ranges::max(periods_.length)),
      usual_(1.001 * enclose(box.side, usual_reach).reach),
      scan_(grid_scanner(box.dim, level)) {
  for (std::size_t k = 0; k < box.dim; ++k) {
    period_[k] = static_cast<float>(periods_.length[k] / unit_);
    inverse_period_[k] = static_cast<float>(periods_.inverse[k] * unit_);
  }
}

double Grid::blur(const Vector& x) const {
  return float_rounding *
         std::max({std::abs(x[0]), std::abs(x[1]), std::abs(x[2]), longest_period_});
}

Envelope Grid::enclose(Vector x, double reach) const {
  Envelope envelope;
  const double scale = 1 / unit_;
  envelope.reach = static_cast<float>((reach * (1 + 16 * float_rounding) + 4 * blur(x)) * scale);
  for (std::size_t k = 0; k < box_.dim; ++k) {
    periods_.wrap(k, x[k]);
    envelope.centre[k] = static_cast<float>(x[k] * scale);
  }
  return envelope;
}

Grid::Level& Grid::level_of(const Envelope& envelope) {
  const double ratio = envelope.reach / usual_;
  const int rank = ratio >= 0.5 && ratio < 1 ? 0 : std::ilogb(ratio) + 1;
  const auto found = std::ranges::find(levels_, rank, &Level::rank);
  return found != levels_.end() ? *found : levels_.emplace_back(Level{rank});
}

void Grid::lay_out(Level& level, std::size_t room) const {
  const double width = std::ldexp(2 * usual_, level.rank);
  double all_cells = 1;
  for (std::size_t k = 0; k < box_.dim; ++k) {
    const double side = box_.side[k] / unit_;
    const bool open = box_.boundary[k] == Boundary::open;
    const double cells = open ? 0 : std::max(1.0, std::floor(side / width));
    level.cells[k] = static_cast<std::int64_t>(cells);
    level.cells_per_length[k] = open ? 1 / width : cells / side;
    level.stride[k] = static_cast<std::uint32_t>(std::min(all_cells, 1e9));
    all_cells *= cells;
  }
  level.hashed = all_cells == 0 || all_cells > static_cast<double>(room) * 0.75 + 1;
  level.heads = level.hashed ? std::bit_ceil(room / 3 + 1) : static_cast<std::size_t>(all_cells);
  level.mask = level.hashed ? static_cast<std::uint32_t>(level.heads - 1) : UINT32_MAX;
  level.room = level.hashed ? room : SIZE_MAX;
  // Neighbours along x stay neighbours in memory.
  if (level.hashed) level.stride = {1, 0x9E3779B1, 0x85EBCA77};

  const LargeVector<Block> old = std::exchange(level.blocks, {});
  level.blocks.reserve(level.heads + room / Block::width);  // Untouched memory costs nothing.
  level.blocks.resize(level.heads);
  level.spare.clear();
  for (const Block& block : old) {
    for (std::uint32_t lane = 0; lane < block.count; ++lane)
      insert(level, block.id[lane], envelope_at(block, lane));
  }
}

std::uint32_t Grid::head_of(const Level& level, const Envelope& envelope) const {
  std::uint32_t head = 0;
  for (std::size_t k = 0; k < box_.dim; ++k) {
    std::int64_t cell = cell_at(envelope.centre[k] * level.cells_per_length[k]);
    if (level.cells[k] > 0) cell = std::clamp<std::int64_t>(cell, 0, level.cells[k] - 1);
    head += static_cast<std::uint32_t>(cell) * level.stride[k];
  }
  return head & level.mask;
}

void Grid::insert(Level& level, BodyId id, const Envelope& envelope) const {
  std::uint32_t at = head_of(level, envelope);
  while (level.blocks[at].next != 0) at = level.blocks[at].next;
  if (level.blocks[at].count == Block::width) {
    if (level.spare.empty()) {
      level.spare.push_back(static_cast<std::uint32_t>(level.blocks.size()));
      level.blocks.emplace_back();
    }
    at = level.blocks[at].next = level.spare.back();
    level.spare.pop_back();
  }
  Block& block = level.blocks[at];
  put(block, block.count++, id, envelope);
}

void Grid::reserve(const Envelope& like, std::size_t count) {
  Level& level = level_of(like);
  if (count > level.room) lay_out(level, count);
}

void Grid::add(BodyId id, const Envelope& envelope) {
  Level& level = level_of(envelope);
  if (++level.count > level.room) lay_out(level, 2 * level.count);
  level.reach = std::max(level.reach, envelope.reach);
  ++count_;
  insert(level, id, envelope);
}

// The last envelope of the cell fills the hole.
void Grid::remove(BodyId id, const Envelope& envelope) {
  Level& level = level_of(envelope);
  Block* const head = &level.blocks[head_of(level, envelope)];
  Block* before_last = nullptr;
  Block* last = head;
  while (last->next != 0) before_last = std::exchange(last, &level.blocks[last->next]);
  for (Block* block = head;; block = &level.blocks[block->next]) {
    std::uint32_t matches = 0;
    for (std::uint32_t lane = 0; lane < Block::width; ++lane)
      matches |= (block->id[lane] == id ? 1U : 0U) << lane;
    const auto lane = static_cast<std::uint32_t>(std::countr_zero(matches));
    if (lane >= block->count) continue;
    --last->count;
    put(*block, lane, last->id[last->count], envelope_at(*last, last->count));
    break;
  }
  if (last->count == 0 && before_last != nullptr)
    level.spare.push_back(std::exchange(before_last->next, 0));
  --level.count;
  --count_;
}

std::span<const std::uint32_t> Grid::heads_near(const Level& level, const Envelope& envelope) {
  const double range = double{envelope.reach} + level.reach;
  std::array<std::int64_t, 3> first{};
  std::array<std::int64_t, 3> span{1, 1, 1};
  double cells = 1;
  for (std::size_t k = 0; k < box_.dim; ++k) {
    std::int64_t low = cell_at((envelope.centre[k] - range) * level.cells_per_length[k]);
    std::int64_t high = cell_at((envelope.centre[k] + range) * level.cells_per_length[k]);
    const std::int64_t all = level.cells[k];
    if (box_.boundary[k] == Boundary::walls || (all > 0 && high - low >= all)) {
      const bool whole = box_.boundary[k] == Boundary::periodic;
      low = whole ? 0 : std::clamp<std::int64_t>(low, 0, all - 1);
      high = whole ? all - 1 : std::clamp<std::int64_t>(high, 0, all - 1);
    }
    first[k] = low;
    span[k] = high - low + 1;
    cells *= static_cast<double>(span[k]);
  }
  const bool everywhere = cells >= static_cast<double>(level.heads);
  const std::size_t count = everywhere ? level.heads : static_cast<std::size_t>(cells);
  if (heads_.size() < count) heads_.resize(count);
  const std::span<std::uint32_t> heads(heads_.data(), count);
  if (everywhere) {
    std::iota(heads.begin(), heads.end(), 0U);
    return heads;
  }
  const auto step = [&](std::size_t k, std::int64_t i) {
    return static_cast<std::uint32_t>(wrapped(first[k] + i, level.cells[k])) * level.stride[k];
  };
  std::uint32_t* out = heads.data();
  const std::uint32_t mask = level.mask;
  for (std::int64_t z = 0; z < span[2]; ++z) {
    for (std::int64_t y = 0; y < span[1]; ++y) {
      const std::uint32_t row = step(2, z) + step(1, y);
      for (std::int64_t x = 0; x < span[0]; ++x) *out++ = (row + step(0, x)) & mask;
    }
  }
  if (!level.hashed) return heads;
  if (seen_.size() < level.heads) seen_.resize(level.heads);
  out = heads.data();
  for (const std::uint32_t head : heads) {
    *out = head;
    out += std::exchange(seen_[head], Seen::yes) == Seen::no ? 1 : 0;
  }
  const std::span<const std::uint32_t> distinct(heads.data(), out);
  for (const std::uint32_t head : distinct) seen_[head] = Seen::no;
  return distinct;
}

std::span<BodyId> Grid::overlapping(const Envelope& envelope) {
  if (found_room_ < count_ + Block::width) {
    found_room_ = 2 * (count_ + Block::width);
    found_ = std::make_unique_for_overwrite<Ids>(found_room_);
  }
  BodyId* end = found_.get();
  for (const Level& level : levels_) {
    if (level.count == 0) continue;
    end = scan_(
        {level.blocks.data(), heads_near(level, envelope), envelope, period_, inverse_period_},
        end);
  }
  return {found_.get(), end};
}

void Grid::prefetch(const Envelope& envelope) {
  const Level& level = level_of(envelope);
  for (const std::uint32_t head : heads_near(level, envelope)) {
    const Block& block = level.blocks[head];
    carom::prefetch(&block);
    carom::prefetch(&block.centre[2]);
    carom::prefetch(&block.id);
    carom::prefetch(&block.next);
  }
}

}  // namespace carom::spheres
