#pragma once

#include <functional>
#include <map>
#include <vector>

#include <boost/pending/disjoint_sets.hpp>

#include "kernel/symbolic/graph.hpp"

namespace carom {

/// Sorts numbered members, some of which are inputs of a graph, into the smallest groups that no
/// formula ties to each other.
class Groups {
 public:
  static constexpr std::size_t none = SIZE_MAX;
  static constexpr std::size_t several = SIZE_MAX - 1;

  /// `member_of` takes the index of an input, and gives `none` for one that all may read.
  Groups(Graph& graph, std::size_t members,
         const std::function<std::size_t(std::size_t)>& member_of);

  void tie(std::size_t a, std::size_t b) { sets_.union_set(a, b); }
  /// Ties the members that the formula reads to each other, and to `member` unless that is `none`.
  void tie_to_formula(std::size_t member, Node formula);
  /// Ties enough to make the formulas linear in each group's terms that depend on `sources`.
  void keep_linear(std::span<const Node> formulas, const std::function<bool(Node)>& sources);
  /// The same member for all of a group.
  std::size_t leader(std::size_t member) { return sets_.find_set(member); }

  /// Ends the tying. The groups are then numbered in the order of their first members, and counted.
  std::size_t settle();
  [[nodiscard]] std::size_t of_member(std::size_t member) const { return numbers_[member]; }
  /// The group that it reads, `none` or `several`.
  [[nodiscard]] std::size_t of_formula(Node formula) const { return read_[formula]; }
  /// What each group adds to a formula that is linear in all their terms.
  std::map<std::size_t, Node> shares_of(Node formula);

 private:
  [[nodiscard]] bool is_linear(const Graph::Term& term) const;

  Graph& graph_;
  boost::disjoint_sets_with_storage<> sets_;
  std::vector<std::size_t> numbers_;
  std::vector<std::size_t> read_;  // By node: one member that it reads, and later its group.
  std::vector<bool> tied_;
};

}  // namespace carom
