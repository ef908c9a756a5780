#include "experiments/studies/roots.hpp"

#include <boost/math/tools/minima.hpp>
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
      : search_(search), name_(search.scan.columns.front().name) {}

  Roots find() {
    const Table& scan = search_.scan.table;
    roots_.sides.resize(scan.rows, 3);
    for (std::size_t i = 0; i < scan.rows; ++i) {
      const Point& point = points_.emplace_back(point_at(scan, i));
      roots_.sides.columns[0].values[i] = static_cast<double>(point.x);
      roots_.sides.columns[1].values[i] = static_cast<double>(point.left);
      roots_.sides.columns[2].values[i] = static_cast<double>(point.right);
    }
    for (std::size_t i = 0; i < points_.size(); ++i) {
      try {
        i = look_at(i);
      } catch (const Undefined& undefined) {
        search_.note(fmt::format("the target has no value at {} = {}, so a root there is unknown",
                                 name_, undefined.x));
      }
    }
    return std::move(roots_);
  }

 private:
  struct Point {
    Real x, left, right;

    [[nodiscard]] Real miss() const { return left - right; }
    [[nodiscard]] bool defined() const { return !std::isnan(static_cast<double>(miss())); }
    [[nodiscard]] int sign() const { return miss() > 0 ? 1 : miss() < 0 ? -1 : 0; }
    [[nodiscard]] bool on_target() const { return defined() && sign() == 0; }
    [[nodiscard]] Real size() const { return larger<Real>(abs(left), abs(right)); }
  };

  // Returns the last point that it has dealt with.
  std::size_t look_at(std::size_t i) {
    const Point& here = points_[i];
    const bool has_next = i + 1 < points_.size();
    if (here.on_target()) {
      std::size_t last = i;
      while (last + 1 < points_.size() && points_[last + 1].on_target()) ++last;
      const Real first = last > i && i > 0 ? edge_of_interval(here.x, points_[i - 1].x) : here.x;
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
      explore_dip(points_[i - 1], points_[i + 1]);
    }
    if (has_next && here.defined() != points_[i + 1].defined()) explore_edge(here, points_[i + 1]);
    if (has_next && here.sign() * points_[i + 1].sign() < 0) refine(here, points_[i + 1]);
    return i;
  }

  Real edge_of_interval(Real inside, Real outside) {
    for (int halving = 0; halving < 60; ++halving) {
      const Real middle = (inside + outside) / 2;
      (run(middle).on_target() ? inside : outside) = middle;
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

  void explore_dip(const Point& a, const Point& b) {
    std::uintmax_t runs = 200;
    const auto height = [&](double x) { return as_double(a.sign() * evaluate(Real(x)).miss()); };
    const auto [low, high] = std::minmax({as_double(a.x), as_double(b.x)});
    // The search works on the unit interval, since its tolerance has an absolute part.
    const auto within = [low = low, high = high](double u) { return low + u * (high - low); };
    const double best = boost::math::tools::brent_find_minima(
                            [&](double u) { return height(within(u)); }, 0.0, 1.0, 26, runs)
                            .first;
    const Point bottom = evaluate(Real(within(best)));
    const Real rounding = 8 * epsilon<Real>() * bottom.size() + 1e-14 * abs(a.miss());
    if (abs(bottom.miss()) <= rounding) return add_root(bottom.x);
    if (bottom.sign() == a.sign()) return;
    refine(a, bottom);
    refine(bottom, b);
  }

  // A root may lie between the last point with a value and the place where values end.
  void explore_edge(const Point& a, const Point& b) {
    Point inside = a.defined() ? a : b;
    Real outside = a.defined() ? b.x : a.x;
    for (int halving = 0; halving < 40 && inside.sign() != 0; ++halving) {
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
    const auto bounded = [](const Point& point) {
      return larger(Real(-1e150), smaller(point.miss(), Real(1e150)));
    };
    const Real precision = search_.digits > 0 ? epsilon<Real>() * 1e7 : epsilon<Real>();
    const Real finest = (b.x - a.x) * precision * precision;
    const auto narrow = [&](const Real& low, const Real& high) {
      return high - low <= larger<Real>(precision * larger<Real>(abs(low), abs(high)), finest);
    };
    std::uintmax_t runs = 1000 + 20 * std::uintmax_t{search_.digits};
    const auto [x_low, x_high] =
        boost::math::tools::toms748_solve([&](const Real& x) { return bounded(evaluate(x)); }, a.x,
                                          b.x, bounded(a), bounded(b), narrow, runs);
    const Point low = evaluate(x_low);
    const Point high = evaluate(x_high);
    if (is_continuous(low, high, a, b)) {
      return add_root(abs(low.miss()) <= abs(high.miss()) ? low.x : high.x);
    }
    search_.note(fmt::format("at {} = {} the target is jumped, not met: {} goes from {} to {}",
                             name_, as_double(high.x), search_.target.sides[0].text,
                             as_double(low.left), as_double(high.left)));
  }

  // Across a root the step between the two sides shrinks with the bracket. Across a jump it stays.
  bool is_continuous(const Point& low, const Point& high, const Point& a, const Point& b) {
    const Real step = abs(high.miss() - low.miss());
    if (!(step < infinity)) return false;
    if (step <= 4096 * epsilon<Real>() * smaller(low.size(), high.size())) return true;
    const Real margin = larger<Real>((high.x - low.x) * 0x1p24, (b.x - a.x) * 0x1p-20);
    const Point before = evaluate(larger<Real>(a.x, low.x - margin));
    const Point after = evaluate(smaller<Real>(b.x, high.x + margin));
    return step * 16 < abs(after.miss() - before.miss()) && after.miss() - before.miss() < infinity;
  }

  Point evaluate(const Real& x) {
    Point point = run(x);
    if (!point.defined()) throw Undefined{as_double(x)};
    return point;
  }

  Point run(const Real& x) {
    Table row;
    row.resize(1, 1 + search_.target.wanted.size());
    write_cell(row.columns[0], 0, x, search_.digits + 10);
    const std::span<Cells> cells = row.columns;
    Runs runs{1, cells.first(1), search_.target.wanted, cells.subspan(1), search_.control};
    search_.simulation.run(runs);
    return point_at(row, 0);
  }

  [[nodiscard]] Point point_at(const Table& table, std::size_t row) const {
    const auto value = [&](const Target::Side& side) {
      std::vector<Real> operands;
      for (const auto& [column, constant] : side.operands) {
        operands.push_back(constant.empty() ? read_cell<Real>(table.columns[column], row)
                                            : parse_number<Real>(constant));
        if (std::isnan(as_double(operands.back()))) return Real(missing);
      }
      return side.expression.evaluate<Real>(operands);
    };
    return {read_cell<Real>(table.columns[0], row), value(search_.target.sides[0]),
            value(search_.target.sides[1])};
  }

  void add_root(const Real& x) {
    roots_.values.append(0);
    write_cell(roots_.values, roots_.values.values.size() - 1, x, search_.digits);
  }

  static double as_double(const Real& value) { return static_cast<double>(value); }

  const RootSearch& search_;
  const std::string& name_;
  std::vector<Point> points_;
  Roots roots_;
};

}  // namespace

Roots find_roots(const RootSearch& search) {
  if (search.digits == 0) return Finder<double>(search).find();
  use_digits(search.digits);
  return Finder<Big>(search).find();
}

}  // namespace carom
