#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace carom {

/// Asks the system to back a block with huge pages, which makes random access to it faster.
inline void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{2} << 20U;
  if (std::align(page, page, block, bytes) != nullptr)
    ::madvise(block, bytes / page * page, MADV_HUGEPAGE);
#endif
}

template <class T>
struct HugePageAllocator {
  using value_type = T;

  HugePageAllocator() = default;
  template <class Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    T* block = std::allocator<T>().allocate(count);
    prefer_huge_pages(block, count * sizeof(T));
    return block;
  }
  void deallocate(T* block, std::size_t count) { std::allocator<T>().deallocate(block, count); }

  bool operator==(const HugePageAllocator&) const = default;
};

inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  __asm__ volatile("");  // GCC drops a loop or a call that does nothing else.
}

/// A vector that may be far larger than the cache, and is read in no order.
template <class T>
using LargeVector = std::vector<T, HugePageAllocator<T>>;

}  // namespace carom
