#include "experiments/studies/roots.hpp"

#include <boost/math/tools/toms748_solve.hpp>

#include "kernel/numeric/big.hpp"
#include "models/precision.hpp"

namespace carom {
namespace {

/// The target has no value here: the run failed, or an output does not apply.
struct Undefined {
  double x;
};

template <class Real>
class Finder {
 public:
  explicit Finder(const RootSearch& search)
      : search_(search), name_(search.scans.columns[search.scanned].name) {}

  Cells find(std::span<Cells> sides) {
    for (std::size_t row = search_.first; row < search_.first + search_.count; ++row) {
      const Point& point = points_.emplace_back(point_at(search_.scans.table, row));
      sides.front().values[row] = as_double(point.left);
      if (sides.size() > 1) sides[1].values[row] = as_double(point.right);
    }
    for (std::size_t i = 0; i < points_.size(); ++i) {
      try {
        i = search_.target.is_edge() ? look_for_edge(i) : look_for_root(i);
      } catch (const Undefined& undefined) {
        search_.note(fmt::format("the target has no value at {} = {}, so {} there is unknown",
                                 name_, undefined.x,
                                 search_.target.is_edge() ? "an edge" : "a root"));
      }
    }
    return std::move(roots_);
  }

 private:
  /// A condition has its truth on the left, and zero on the right.
  struct Point {
    Real x, left, right;

    [[nodiscard]] Real miss() const { return left - right; }
    [[nodiscard]] bool defined() const { return !std::isnan(static_cast<double>(miss())); }
    [[nodiscard]] int sign() const { return miss() > 0 ? 1 : miss() < 0 ? -1 : 0; }
    [[nodiscard]] bool on_target() const { return defined() && sign() == 0; }
    [[nodiscard]] Real size() const { return larger<Real>(abs(left), abs(right)); }
  };

  // These two return the last point that they have dealt with.
  std::size_t look_for_edge(std::size_t i) {
    std::size_t next = i + 1;
    while (next < points_.size() && !points_[next].defined()) ++next;
    if (next == points_.size() || !points_[i].defined() ||
        points_[i].sign() == points_[next].sign())
      return next - 1;
    const bool holds_first = points_[i].sign() != 0;
    add_root(last_where(points_[holds_first ? i : next].x, points_[holds_first ? next : i].x,
                        [&](const Real& x) { return evaluate(x).sign() != 0; }));
    return next - 1;
  }

  std::size_t look_for_root(std::size_t i) {
    const Point& here = points_[i];
    const bool has_next = i + 1 < points_.size();
    if (here.on_target()) {
      std::size_t last = i;
      while (last + 1 < points_.size() && points_[last + 1].on_target()) ++last;
      const auto holds = [&](const Real& x) { return run(x).on_target(); };
      const Real first = last > i && i > 0 ? last_where(here.x, points_[i - 1].x, holds) : here.x;
      if (last > i) {
        search_.note(
            fmt::format("the target holds all the way from {} = {} to about {}; the row is for "
                        "the first",
                        name_, as_double(first), as_double(points_[last].x)));
      }
      add_root(first);
      return last;
    }
    if (i > 0 && has_next && is_dip(points_[i - 1], here, points_[i + 1])) {
      explore_dip(points_[i - 1], here, points_[i + 1]);
    }
    if (has_next && here.defined() != points_[i + 1].defined()) explore_edge(here, points_[i + 1]);
    if (has_next && here.sign() * points_[i + 1].sign() < 0) refine(here, points_[i + 1]);
    return i;
  }

  // Runs often grow without bound towards a threshold, so no search goes closer to one than this.
  [[nodiscard]] bool is_located(const Real& a, const Real& b) const {
    const Real size = larger<Real>(abs(a), abs(b));
    const Real scan = abs(points_.back().x - points_.front().x);
    const Real within = search_.within
                            ? Real(*search_.within)
                            : smaller<Real>(1e-9, larger<Real>(1e-6 * size, 1e-40 * scan));
    return abs(a - b) <= larger<Real>(within, precision() * size);
  }
  [[nodiscard]] Real precision() const {
    return search_.digits > 0 ? epsilon<Real>() * 1e7 : epsilon<Real>();
  }

  template <class Holds>
  Real last_where(Real inside, Real outside, const Holds& holds) {
    while (!is_located(inside, outside)) {
      const Real middle = (inside + outside) / 2;
      if (middle == inside || middle == outside) break;
      (holds(middle) ? inside : outside) = middle;
    }
    return inside;
  }

  // Three misses on one side, with the middle one so small that the curve may reach zero.
  static bool is_dip(const Point& a, const Point& b, const Point& c) {
    if (a.sign() != b.sign() || c.sign() != b.sign() || b.sign() == 0) return false;
    const Real least = abs(b.miss());
    return least < abs(a.miss()) && least <= abs(c.miss()) &&
           least < (abs(a.miss()) - least) + (abs(c.miss()) - least);
  }

  // Golden sections, for as long as the bottom is low beside the rise to the sides. That finds a
  // sharp touch as well as a smooth one.
  void explore_dip(const Point& first, Point bottom, const Point& last) {
    Point a = first;
    Point b = last;
    const auto rise = [&] {
      return larger<Real>(abs(a.miss()), abs(b.miss())) - abs(bottom.miss());
    };
    const Real first_rise = rise();
    const Real finest = abs(last.x - first.x) * precision() * precision();
    for (;;) {
      if (abs(bottom.miss()) + rise() <= 16 * epsilon<Real>() * bottom.size())
        return add_root(bottom.x);
      const bool shrinks = rise() * 16 < first_rise;  // At a jump it does not.
      if (abs(bottom.miss()) > 4 * rise() || (is_located(a.x, b.x) && !shrinks)) return;
      if (abs(b.x - a.x) <= larger<Real>(4 * precision() * abs(bottom.x), finest))
        return add_root(bottom.x);
      const bool towards_a = abs(a.x - bottom.x) > abs(b.x - bottom.x);
      Point probe = evaluate(bottom.x + ((towards_a ? a.x : b.x) - bottom.x) * 0.381966);
      if (probe.on_target()) return add_root(probe.x);
      if (probe.sign() != first.sign()) {
        refine(first, probe);
        return refine(probe, last);
      }
      const bool lower = abs(probe.miss()) < abs(bottom.miss());
      if (lower) std::swap(probe, bottom);
      (towards_a != lower ? a : b) = probe;
    }
  }

  // A root may lie between the last point with a value and the place where values end.
  void explore_edge(const Point& a, const Point& b) {
    Point inside = a.defined() ? a : b;
    Real outside = a.defined() ? b.x : a.x;
    while (inside.sign() != 0 && !is_located(inside.x, outside)) {
      const Point middle = run((inside.x + outside) / 2);
      if (!middle.defined()) {
        outside = middle.x;
      } else if (middle.sign() == inside.sign()) {
        inside = middle;
      } else {
        return middle.on_target() ? add_root(middle.x) : refine(inside, middle);
      }
    }
  }

  void refine(Point a, Point b) {
    if (b.x < a.x) std::swap(a, b);
    auto [low, high] = narrow(a, b, [&](const Real& x, const Real& y) { return is_located(x, y); });
    if (!is_continuous(low, high, a, b)) {
      return search_.note(
          fmt::format("at {} = {} the target is jumped, not met: {} goes from {} to {}", name_,
                      as_double(high.x), search_.target.sides[0].text, as_double(low.left),
                      as_double(high.left)));
    }
    const Real finest = (b.x - a.x) * precision() * precision();
    std::tie(low, high) = narrow(low, high, [&](const Real& x, const Real& y) {
      return y - x <= larger<Real>(precision() * larger<Real>(abs(x), abs(y)), finest);
    });
    add_root(abs(low.miss()) <= abs(high.miss()) ? low.x : high.x);
  }

  template <class IsNarrow>
  std::pair<Point, Point> narrow(const Point& a, const Point& b, const IsNarrow& is_narrow) {
    if (is_narrow(a.x, b.x)) return {a, b};
    const auto bounded = [](const Point& point) {
      return larger(Real(-1e150), smaller(point.miss(), Real(1e150)));
    };
    std::pair<Point, Point> ends{a, b};
    const auto probe = [&](const Real& x) {
      const Point point = evaluate(x);
      if (point.sign() != b.sign()) ends.first = point;
      if (point.sign() != a.sign()) ends.second = point;
      return bounded(point);
    };
    std::uintmax_t runs = 1000 + 20 * std::uintmax_t{search_.digits};
    boost::math::tools::toms748_solve(probe, a.x, b.x, bounded(a), bounded(b), is_narrow, runs);
    return ends;
  }

  // Across a root the step between the two sides shrinks with the bracket. Across a jump it stays.
  bool is_continuous(const Point& low, const Point& high, const Point& a, const Point& b) {
    const Real step = abs(high.miss() - low.miss());
    if (!(step < infinity)) return false;
    if (step <= 4096 * epsilon<Real>() * smaller(low.size(), high.size())) return true;
    const Real margin = larger<Real>((high.x - low.x) * 0x1p16, (b.x - a.x) * 0x1p-20);
    const Point before = evaluate(larger<Real>(a.x, low.x - margin));
    const Point after = evaluate(smaller<Real>(b.x, high.x + margin));
    const Real widening = (after.x - before.x) / (high.x - low.x);
    const Real wider_step = abs(after.miss() - before.miss());
    return step * smaller<Real>(16, sqrt(widening)) <= wider_step && wider_step < infinity;
  }

  Point evaluate(const Real& x) {
    Point point = run(x);
    if (!point.defined()) throw Undefined{as_double(x)};
    return point;
  }

  Point run(const Real& x) {
    const std::vector<std::size_t>& wanted = search_.target.wanted;
    Table row;
    row.resize(1, search_.scans.columns.size());
    const std::size_t inputs = row.columns.size() - wanted.size();
    for (std::size_t i = 0; i < inputs; ++i) {
      const Cells& listed = search_.scans.table.columns[i];
      row.columns[i].set(0, listed.values[search_.first], listed.digits_at(search_.first));
    }
    write_cell(row.columns[search_.scanned], 0, x, search_.digits + 10);
    const std::span<Cells> cells = row.columns;
    Runs runs{1, cells.first(inputs), wanted, cells.subspan(inputs), search_.control};
    search_.simulation.run(runs);
    return point_at(row, 0);
  }

  [[nodiscard]] Point point_at(const Table& table, std::size_t row) const {
    const Target& target = search_.target;
    const auto value = [&](const Target::Side& side) {
      std::vector<Real> operands;
      for (const auto& [column, constant] : side.operands) {
        operands.push_back(constant.empty()    ? read_cell<Real>(table.columns[column], row)
                           : constant == "inf" ? Real(infinity)
                                               : parse_number<Real>(constant));
        // No comparison with an empty cell holds.
        if (std::isnan(as_double(operands.back())) && !target.is_edge()) return Real(missing);
      }
      return side.expression.evaluate<Real>(operands);
    };
    Point point{read_cell<Real>(table.columns[search_.scanned], row), value(target.sides[0]),
                target.is_edge() ? Real(0) : value(target.sides[1])};
    const double status = table.columns[table.columns.size() - target.wanted.size()].values[row];
    const bool asks_status = std::ranges::count(target.wanted, 0) > 1;
    if (status == static_cast<double>(Status::failed) && !asks_status) point.left = missing;
    return point;
  }

  void add_root(const Real& x) {
    roots_.append(0);
    write_cell(roots_, roots_.values.size() - 1, x, search_.digits);
  }

  static double as_double(const Real& value) { return static_cast<double>(value); }

  const RootSearch& search_;
  const std::string& name_;
  std::vector<Point> points_;
  Cells roots_;
};

}  // namespace

Cells find_roots(const RootSearch& search, std::span<Cells> sides) {
  if (search.digits == 0) return Finder<double>(search).find(sides);
  use_digits(search.digits);
  return Finder<Big>(search).find(sides);
}

}  // namespace carom
