#include "kernel/predict/taylor.hpp"
#include "kernel/symbolic/collect.hpp"
#include "kernel/symbolic/elimination.hpp"
#include "kernel/symbolic/sparse_derivatives.hpp"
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

// Formulas of six inputs, with long sums among them.
std::vector<Node> random_formulas(Graph& graph, unsigned seed) {
  std::mt19937_64 random(seed);
  std::vector<Node> nodes{graph.constant(std::to_string(seed % 3 + 2))};
  for (std::size_t i = 0; i < 6; ++i) nodes.push_back(graph.input(i, i > 0));
  for (int i = 0; i < 40; ++i) {
    constexpr std::array operations{Operation::add,      Operation::add,    Operation::subtract,
                                    Operation::multiply, Operation::divide, Operation::sin,
                                    Operation::abs,      Operation::max};
    const std::array operands{random() % 3 > 0 ? nodes.back() : nodes[random() % 7],
                              nodes[random() % (i % 2 == 0 ? 7 : nodes.size())]};
    nodes.push_back(graph.apply(operations.at(random() % operations.size()), operands));
  }
  return {nodes[20], nodes.back(), nodes[35], nodes[3]};
}

}  // namespace

TEST_CASE("a graph that extends another behaves as a copy of it") {
  for (unsigned seed = 0; seed < 50; ++seed) {
    Graph base;
    random_formulas(base, seed);
    const std::size_t size = base.size();
    Graph copy = base;
    Graph extension = Graph::extending(base);
    for (const unsigned more : {seed, seed + 1}) {
      const std::vector<Node> nodes = random_formulas(copy, more);
      REQUIRE(random_formulas(extension, more) == nodes);
      CHECK(values_of(extension, nodes)[3] == values_of(copy, nodes)[3]);
    }
    REQUIRE(extension.size() == copy.size());
    for (Node node = 0; node < copy.size(); ++node)
      CHECK(extension.is_absolute(node) == copy.is_absolute(node));
    CHECK(base.size() == size);
  }
}

TEST_CASE("sparse derivatives are the nodes of the dense ones") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Graph dense;
    const std::vector<Node> functions = random_formulas(dense, seed);
    Graph graph = dense;
    SparseDerivatives sparse(graph, functions);
    for (std::size_t j = 0; j < 6; ++j) {
      SparseDerivatives::Vector direction{{j, Graph::one}, {(j + seed) % 6, functions[3]}};
      const std::size_t first = j / 2;
      SparseDerivatives::Vector found = sparse.along(direction, first);
      const std::vector<Node> expected = dense.derivatives(
          std::span(functions).subspan(first), [&](std::size_t i) { return direction[i]; });
      for (std::size_t i = 0; i < functions.size(); ++i)
        REQUIRE(found[i] == (i < first ? Graph::zero : expected[i - first]));
    }
  }
}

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

TEST_CASE("infinities compare as equal and a missing value with nothing") {
  const auto value = [](const char* text) { return Expression(text).evaluate<double>(); };
  for (const char* text : {"1/0 == 2/0", "1/0 <= 1/0", "1/0 >= 1/0", "0/0 != 1", "3 <= 1/0"})
    CHECK(value(text) == 1);
  for (const char* text : {"1/0 != 2/0", "1/0 < 1/0", "0/0 <= 1", "0/0 >= 1", "0/0 == 0/0"})
    CHECK(value(text) == 0);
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
