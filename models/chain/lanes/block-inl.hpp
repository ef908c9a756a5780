// The state of the runs in the lanes. Highway includes this once for every instruction set.
#if defined(CAROM_BLOCK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAROM_BLOCK_INL
#undef CAROM_BLOCK_INL
#else
#define CAROM_BLOCK_INL
#endif

#include <array>
#include <span>
#include <vector>

#include "kernel/numeric/batch-inl.hpp"
#include "models/chain/engine/short_start.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::chain::HWY_NAMESPACE {

using carom::HWY_NAMESPACE::Batch;
using carom::HWY_NAMESPACE::Mask;
inline constexpr std::size_t lanes = Batch::lanes;
using Values = std::array<double, lanes>;

inline Values unpacked(const Batch& batch) {
  Values values;
  batch.store(values.data());
  return values;
}

/// The runs now in the lanes. A lane with no run has the index -1, and rates of zero.
struct Block {
  Batch run, clock, clock_remainder, elapsed, collisions, shifts;
  std::array<Link<Batch>, most_short_spheres> links;

  template <class Visit>
  void for_each_field(std::size_t link_count, const Visit& visit) {
    for (Batch* field : {&run, &clock, &clock_remainder, &collisions, &shifts}) visit(*field);
    for (Link<Batch>& link : std::span(links.data(), link_count)) {
      for (Batch* field :
           {&link.gap, &link.rate, &link.rebound, &link.from_left, &link.from_right}) {
        visit(*field);
      }
    }
  }
};

/// Runs that outlasted most of their block wait here until they can fill another.
class Waiting {
 public:
  explicit Waiting(std::size_t link_count) : link_count_(link_count) {}

  [[nodiscard]] std::size_t size() const { return size_; }

  void push(Block& block, const Mask& chosen) {
    values_.resize((5 + 5 * link_count_) * capacity);
    std::array<std::uint8_t, lanes + 1> picked{};
    std::size_t count = 0;
    const Batch flags = select(chosen, Batch(1.0), Batch(0.0));
    for (std::uint8_t lane = 0; lane < lanes; ++lane) {
      picked[count] = lane;
      count += flags.at(lane) > 0 ? 1 : 0;
    }
    double* to = values_.data() + size_;
    block.for_each_field(link_count_, [&](const Batch& field) {
      for (std::size_t i = 0; i < count; ++i) to[i] = field.at(picked[i]);
      to += capacity;
    });
    size_ += count;
  }

  void pop(Block& block, const Batch& lane_numbers) {
    const std::size_t taken = std::min(size_, lanes);
    size_ -= taken;
    const Mask filled = lane_numbers < Batch(static_cast<double>(taken));
    const double* from = values_.data() + size_;
    block.for_each_field(link_count_, [&](Batch& field) {
      field = select(filled, Batch::load(from), Batch(0.0));
      from += capacity;
    });
    block.run = select(filled, block.run, Batch(-1.0));
    block.elapsed = Batch(0.0);
  }

 private:
  static constexpr std::size_t capacity = 3 * lanes;
  std::size_t link_count_;
  std::size_t size_ = 0;
  std::vector<double> values_;
};

}  // namespace carom::chain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
