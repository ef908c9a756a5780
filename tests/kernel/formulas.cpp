#include "kernel/predict/taylor.hpp"
#include "kernel/symbolic/collect.hpp"
#include "kernel/symbolic/elimination.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {
namespace {

std::vector<double> values_of(Graph& graph, const std::vector<Node>& nodes) {
  const Tape tape(graph, {nodes});
  Taylor<double> values(tape, 0);
  const auto input = [](std::size_t i) { return 0.3 + 0.4 * static_cast<double>(i); };
  values.set_steady(input, input);
  values.set_moving(input);
  std::vector<double> result;
  for (const Node node : nodes) result.push_back(values[tape.slot(node)]);
  return result;
}

}  // namespace

TEST_CASE("collecting terms keeps a formula's value") {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 300; ++trial) {
    Graph graph;
    const Node x = graph.input(0, true);
    std::vector<Node> nodes{x,
                            graph.input(1, true),
                            graph.input(2, false),
                            graph.constant("3"),
                            graph.constant("0.1"),
                            graph.make(Op::sin, x),
                            graph.make(Op::cos, x)};
    const auto earlier = [&] { return nodes[random() % nodes.size()]; };
    for (int i = 0; i < 12; ++i) {
      const Op op = std::array{Op::add, Op::sub, Op::mul, Op::mul, Op::div}.at(random() % 5);
      const Node first = earlier();
      nodes.push_back(graph.make(op, first, op == Op::div ? nodes[random() % 7] : earlier()));
    }
    const std::vector<double> before = values_of(graph, nodes);
    const std::vector<double> after = values_of(graph, collected(graph, nodes, {}));
    for (std::size_t i = 0; i < nodes.size(); ++i)
      CHECK_THAT(after[i], near(before[i], 1e-11 * (1 + std::abs(before[i]))));
  }
}

TEST_CASE("collecting terms finds that the squares of a sine and a cosine make one") {
  Graph graph;
  const Node x = graph.input(0, true);
  const Node across = graph.mul(x, graph.make(Op::cos, x));
  const Node up = graph.mul(graph.make(Op::sin, x), x);
  const Node square = graph.add(graph.mul(across, across), graph.mul(up, up));
  CHECK(collected(graph, {&square, 1}, {}).front() == graph.mul(x, x));
}

TEST_CASE("elimination solves a system of formulas") {
  const auto kind = GENERATE(Elimination::Kind::in_order, Elimination::Kind::positive);
  std::mt19937_64 random(4);
  for (std::size_t size = 1; size < 9; ++size) {
    Graph graph;
    std::vector<Elimination::Row> rows(size);
    std::vector<Node> unknowns;
    for (std::size_t i = 0; i < size; ++i) {
      unknowns.push_back(graph.input(i, true));
      rows[i][i] = graph.whole(40);
      for (std::size_t j = 0; j < i; ++j) {
        if (random() % 2 == 0) continue;
        rows[i][j] = rows[j][i] = graph.input(random() % 8, true);
        if (kind == Elimination::Kind::in_order) rows[j][i] = graph.input(random() % 8, true);
      }
    }
    std::vector<Node> right(size, Graph::zero);
    for (std::size_t i = 0; i < size; ++i) {
      for (const auto& [j, entry] : rows[i])
        right[i] = graph.add(right[i], graph.mul(entry, unknowns[j]));
    }
    const std::vector<double> found = values_of(graph, Elimination(graph, rows, kind).solve(right));
    for (std::size_t i = 0; i < size; ++i)
      CHECK_THAT(found[i], near(values_of(graph, unknowns)[i], 1e-14));
  }
}

}  // namespace carom::test
