// The inner loop of the grid, for each instruction set.
#include "models/spheres/space/grid.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/spheres/space/grid_scan.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace carom::spheres::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <std::size_t D>
BodyId* scan_blocks(const GridScan& scan, BodyId* found) {
  const hn::CappedTag<float, Block::width> floats;
  const hn::RebindToUnsigned<decltype(floats)> ids;
  // Copies, which no store to `found` can touch.
  const Envelope envelope = scan.envelope;
  const std::array<float, 3> period = scan.period;
  const std::array<float, 3> inverse = scan.inverse_period;
  const Block* const blocks = scan.blocks;
  for (std::uint32_t at : scan.heads) {
    do {
      const Block& block = blocks[at];
      for (std::uint32_t lane = 0; lane < Block::width; lane += hn::Lanes(floats)) {
        auto squared = hn::Zero(floats);
        for (std::size_t k = 0; k < D; ++k) {
          auto offset = hn::Sub(hn::LoadU(floats, &block.centre[k][lane]),
                                hn::Set(floats, envelope.centre[k]));
          const auto turns = hn::Round(hn::Mul(offset, hn::Set(floats, inverse[k])));
          offset = hn::Sub(offset, hn::Mul(turns, hn::Set(floats, period[k])));
          squared = hn::Add(squared, hn::Mul(offset, offset));
        }
        const auto reach =
            hn::Add(hn::LoadU(floats, &block.reach[lane]), hn::Set(floats, envelope.reach));
        const auto used = hn::Lt(hn::Iota(ids, lane), hn::Set(ids, block.count));
        const auto hits =
            hn::And(used, hn::RebindMask(ids, hn::Lt(squared, hn::Mul(reach, reach))));
        hn::StoreU(hn::Compress(hn::LoadU(ids, &block.id[lane]), hits), ids, found);
        found += hn::CountTrue(ids, hits);
      }
      at = block.next;
    } while (at != 0);
  }
  return found;
}

}  // namespace

GridScanner scanner_for(std::size_t dim) { return dim == 2 ? scan_blocks<2> : scan_blocks<3>; }

}  // namespace carom::spheres::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom::spheres {

GridScanner grid_scanner(std::size_t dim, Simd level) {
  return CAROM_FOR_LEVEL(level, scanner_for)(dim);
}

}  // namespace carom::spheres
#endif
