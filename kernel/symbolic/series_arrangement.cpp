#include "kernel/symbolic/series_arrangement.hpp"

#include <algorithm>
#include <utility>

namespace carom {
namespace {

using Recurrence = Tape::Recurrence;

template <class Visit>
void for_each_in(const Tape& tape, const Tape::Sum& sum, const Visit& visit) {
  for (std::size_t i = sum.first; i < sum.last; ++i) visit(tape.summands[i].slot);
  for (std::size_t i = sum.first_product; i < sum.last_product; ++i) {
    visit(tape.products[i].a);
    visit(tape.products[i].b);
  }
}

// With `newest`, only the series whose coefficient of the same order it needs.
template <class Visit>
void for_each_operand(const Tape& tape, const Recurrence& recurrence, bool newest,
                      const Visit& visit) {
  for_each_in(tape, recurrence.terms, visit);
  const bool is_function =
      recurrence.kind >= Recurrence::turn && recurrence.kind != Recurrence::select;
  visit(recurrence.a);
  if (!(newest && is_function)) visit(recurrence.b);
  visit(recurrence.c);
}

// Saves a store and a load, and a row in the cache.
void move_products_into_sums(Tape& tape) {
  std::unordered_map<Node, unsigned> reads;
  const auto read = [&](Node node) { ++reads[node]; };
  for (const Recurrence& recurrence : tape.recurrences)
    for_each_operand(tape, recurrence, false, read);
  for (const Tape::Flow& flow : tape.flows) for_each_in(tape, flow.sum, read);
  for (const Tape::Summand& series : tape.series) read(series.slot);
  for (const Recurrence& product : tape.long_products) read(product.out);
  std::ranges::for_each(tape.saturating, read);

  std::unordered_map<Node, Recurrence> products;
  for (const Recurrence& recurrence : tape.recurrences) {
    const bool is_product =
        recurrence.kind == Recurrence::product || recurrence.kind == Recurrence::square;
    if (is_product && reads[recurrence.out] == 1) products.emplace(recurrence.out, recurrence);
  }
  std::unordered_set<Node> moved;
  const auto take_products = [&](Tape::Sum& sum) {
    sum.first_product = static_cast<std::uint32_t>(tape.products.size());
    for (std::uint32_t i = sum.first, end = std::exchange(sum.last, sum.first); i < end; ++i) {
      const Tape::Summand summand = tape.summands[i];
      const auto found = products.find(summand.slot);
      if (found == products.end()) {
        tape.summands[sum.last++] = summand;
        continue;
      }
      tape.products.push_back(
          {summand.factor, found->second.a, found->second.b, found->second.a_is_linear});
      moved.insert(summand.slot);
    }
    sum.last_product = static_cast<std::uint32_t>(tape.products.size());
  };
  for (Recurrence& recurrence : tape.recurrences) take_products(recurrence.terms);
  for (Tape::Flow& flow : tape.flows) take_products(flow.sum);
  std::erase_if(tape.recurrences,
                [&](const Recurrence& recurrence) { return moved.contains(recurrence.out); });
}

// By depth, so that neighbours do not wait for one another, and then by kind.
void sort_by_depth(Tape& tape) {
  std::vector<Recurrence>& all = tape.recurrences;
  std::unordered_map<Node, unsigned> depths;
  std::ranges::stable_sort(all, {}, &Recurrence::out);
  // Nodes that the plan has added are out of order, which further rounds make up for.
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Recurrence& recurrence : all) {
      unsigned depth = 0;
      for_each_operand(tape, recurrence, true,
                       [&](Node operand) { depth = std::max(depth, depths[operand] + 1); });
      if (depth <= depths[recurrence.out]) continue;
      depths[recurrence.out] = depth;
      if (recurrence.kind == Recurrence::turn) depths[recurrence.b] = depth;
      changed = true;
    }
  }
  std::ranges::stable_sort(all, {}, [&](const Recurrence& recurrence) {
    return std::pair(depths[recurrence.out], recurrence.kind);
  });
}

void mark_watched(Tape& tape) {
  std::unordered_set<Node> watched(tape.roots.begin(), tape.roots.end());
  for (const Tape::Summand& series : tape.series) watched.insert(series.slot);
  std::unordered_set<Node> awaited;
  const auto await = [&](Node node) { awaited.insert(node); };
  for (const Tape::Flow& flow : tape.flows) for_each_in(tape, flow.sum, await);
  for (const Tape::Spin& spin : tape.spins) await(spin.rate);
  for (const Recurrence& recurrence : tape.recurrences) {
    if (recurrence.kind != Recurrence::sum) for_each_operand(tape, recurrence, false, await);
  }
  for (std::size_t i = tape.recurrences.size(); i-- > 0;) {
    Recurrence& recurrence = tape.recurrences[i];
    recurrence.is_watched = watched.contains(recurrence.out) ||
                            (recurrence.kind == Recurrence::turn && watched.contains(recurrence.b));
    if (recurrence.is_watched)
      for_each_operand(tape, recurrence, true, [&](Node node) { watched.insert(node); });
    recurrence.is_only_watched = recurrence.kind == Recurrence::sum &&
                                 !awaited.contains(recurrence.out) &&
                                 recurrence.terms.first_product == recurrence.terms.last_product;
    if (!recurrence.is_only_watched) for_each_in(tape, recurrence.terms, await);
  }
}

}  // namespace

void arrange_recurrences(Tape& tape) {
  move_products_into_sums(tape);
  sort_by_depth(tape);
  mark_watched(tape);
}

}  // namespace carom
