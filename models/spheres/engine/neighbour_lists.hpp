#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "models/spheres/space/grid.hpp"

namespace carom::spheres {

/// A set of ids for each body, in two lines of the cache unless it is long.
class NeighbourLists {
 public:
  /// So many ids of each list may be read. Those past its end are the owner's.
  static constexpr std::size_t readable = 31;

  explicit NeighbourLists(std::size_t bodies) : lists_(bodies) {}

  [[nodiscard]] std::span<const BodyId> operator[](BodyId owner) const {
    const List& list = lists_[owner];
    if (list.size > readable) [[unlikely]]
      return long_[list.ids[0]];
    return {list.ids.data(), list.size};
  }

  /// A list must be assigned before any other use.
  void assign(BodyId owner, std::span<const BodyId> ids) {
    List& list = lists_[owner];
    if (list.size > readable) spare_.push_back(list.ids[0]);
    list.size = static_cast<std::uint32_t>(ids.size());
    if (list.size <= readable) {
      list.ids.fill(owner);
      std::ranges::copy(ids, list.ids.begin());
      return;
    }
    if (spare_.empty()) {
      spare_.push_back(static_cast<std::uint32_t>(long_.size()));
      long_.emplace_back();
    }
    list.ids[0] = spare_.back();
    spare_.pop_back();
    long_[list.ids[0]].assign(ids.begin(), ids.end());
  }

  void add(BodyId owner, BodyId id) {
    List& list = lists_[owner];
    if (list.size < readable) [[likely]] {
      list.ids[list.size++] = id;
    } else if (list.size == readable) {
      std::array<BodyId, readable + 1> longer{id};
      std::ranges::copy(list.ids, longer.begin() + 1);
      assign(owner, longer);
    } else {
      long_[list.ids[0]].push_back(id);
      ++list.size;
    }
  }

  void remove(BodyId owner, BodyId id) {
    List& list = lists_[owner];
    if (list.size <= readable) [[likely]] {
      // Every id is looked at, which is faster than a branch that cannot be predicted.
      const BodyId last = list.ids[--list.size];
      for (BodyId& slot : list.ids) slot = slot == id ? last : slot;
      list.ids[list.size] = owner;
      return;
    }
    std::vector<BodyId>& ids = long_[list.ids[0]];
    *std::ranges::find(ids, id) = ids.back();
    ids.pop_back();
    if (ids.size() > readable) {
      --list.size;
    } else {
      assign(owner, ids);
    }
  }

  void prefetch(BodyId owner) const {
    carom::prefetch(&lists_[owner].ids);
    carom::prefetch(&lists_[owner].size);
  }

 private:
  struct alignas(64) List {
    std::array<BodyId, readable> ids{};  ///< Or, for a long list, its index in `long_`.
    std::uint32_t size = 0;
  };

  LargeVector<List> lists_;
  std::vector<std::vector<BodyId>> long_;
  std::vector<std::uint32_t> spare_;
};

}  // namespace carom::spheres
