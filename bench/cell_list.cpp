#include "bench/cell_list.hpp"

#include <array>
#include <queue>
#include <utility>

namespace carom::bench {

struct CellList::Fluid {
  struct Sphere {
    std::array<double, 3> x{}, v{};
    double clock = 0;
    std::array<int, 3> cell{};
    int next = -1;
    std::uint32_t collisions = 0;
  };

  /// A negative partner is a face of the cell: -1 for x, -2 for y and -3 for z.
  struct Event {
    bool operator<(const Event& other) const { return time > other.time; }

    double time;
    int owner, partner;
    std::uint32_t owner_collisions, partner_collisions;
  };

  int& head(const std::array<int, 3>& cell) {
    return heads[(cell[2] * cells + cell[1]) * cells + cell[0]];
  }

  void advance(Sphere& sphere) const {
    for (int k = 0; k < 3; ++k) sphere.x[k] += sphere.v[k] * (now - sphere.clock);
    sphere.clock = now;
  }

  void predict(int i) {
    Sphere& a = spheres[i];
    advance(a);
    Event first{infinity, i, 0, a.collisions, 0};
    for (int k = 0; k < 3; ++k) {
      const double face = (a.cell[k] + (a.v[k] > 0 ? 1 : 0)) * side / cells;
      const double time = now + std::max(0.0, (face - a.x[k]) / a.v[k]);
      if (time < first.time) first.time = time, first.partner = -1 - k;
    }
    for (int near = 0; near < 27; ++near) {
      std::array<int, 3> cell{a.cell[0] + near % 3 - 1, a.cell[1] + near / 3 % 3 - 1,
                              a.cell[2] + near / 9 - 1};
      std::array<double, 3> from = a.x;
      for (int k = 0; k < 3; ++k) {
        if (cell[k] < 0) cell[k] += cells, from[k] += side;
        if (cell[k] == cells) cell[k] = 0, from[k] -= side;
      }
      for (int j = head(cell); j >= 0; j = spheres[j].next) {
        const Sphere& b = spheres[j];
        double rr = 0, rv = 0, vv = 0;
        for (int k = 0; k < 3; ++k) {
          const double r = b.x[k] + b.v[k] * (now - b.clock) - from[k], v = b.v[k] - a.v[k];
          rr += r * r, rv += r * v, vv += v * v;
        }
        const double discriminant = rv * rv - vv * (rr - 1);
        if (rv >= 0 || discriminant <= 0) continue;
        const double time = now + (-rv - std::sqrt(discriminant)) / vv;
        if (time < first.time) first = {time, i, j, a.collisions, b.collisions};
      }
    }
    events.push(first);
  }

  void cross(int i, int k) {
    Sphere& sphere = spheres[i];
    int* link = &head(sphere.cell);
    while (*link != i) link = &spheres[*link].next;
    *link = sphere.next;
    sphere.cell[k] += sphere.v[k] > 0 ? 1 : -1;
    if (sphere.cell[k] < 0) sphere.cell[k] += cells, sphere.x[k] += side;
    if (sphere.cell[k] == cells) sphere.cell[k] = 0, sphere.x[k] -= side;
    sphere.next = std::exchange(head(sphere.cell), i);
  }

  void collide(Sphere& a, Sphere& b) {
    advance(a), advance(b);
    std::array<double, 3> r{};
    double rv = 0, rr = 0;
    for (int k = 0; k < 3; ++k) {
      r[k] = b.x[k] - a.x[k] - side * std::round((b.x[k] - a.x[k]) / side);
      rv += r[k] * (b.v[k] - a.v[k]), rr += r[k] * r[k];
    }
    for (int k = 0; k < 3; ++k) a.v[k] += rv / rr * r[k], b.v[k] -= rv / rr * r[k];
    ++a.collisions, ++b.collisions;
    virial -= rv;
  }

  /// Returns whether the next event was a collision.
  bool step() {
    const Event event = events.top();
    events.pop();
    if (spheres[event.owner].collisions != event.owner_collisions) return false;
    now = event.time;
    const bool collides =
        event.partner >= 0 && spheres[event.partner].collisions == event.partner_collisions;
    if (event.partner < 0) cross(event.owner, -1 - event.partner);
    if (collides) {
      collide(spheres[event.owner], spheres[event.partner]);
      predict(event.partner);
    }
    predict(event.owner);
    return collides;
  }

  double side;
  int cells;
  double now = 0, virial = 0;
  std::vector<Sphere> spheres{};
  std::vector<int> heads{};
  std::priority_queue<Event> events{};
};

CellList::CellList(const Collector& bodies, double side)
    : fluid_(std::make_unique<Fluid>(Fluid{side, static_cast<int>(side)})) {
  Fluid& fluid = *fluid_;
  fluid.heads.assign(static_cast<std::size_t>(fluid.cells) * fluid.cells * fluid.cells, -1);
  const int n = static_cast<int>(bodies.table.rows);
  for (int i = 0; i < n; ++i) {
    Fluid::Sphere& sphere = fluid.spheres.emplace_back();
    for (int k = 0; k < 3; ++k) {
      sphere.x[k] = bodies.table.columns[k].values[i];
      sphere.v[k] = bodies.table.columns[3 + k].values[i];
      sphere.cell[k] =
          std::min(fluid.cells - 1, static_cast<int>(sphere.x[k] / side * fluid.cells));
    }
    sphere.next = std::exchange(fluid.head(sphere.cell), i);
  }
  for (int i = 0; i < n; ++i) fluid.predict(i);
}

CellList::~CellList() = default;

void CellList::collide(std::uint64_t count) {
  while (count > 0) count -= fluid_->step() ? 1 : 0;
}

double CellList::compressibility() const {
  return 1 + fluid_->virial / (3 * static_cast<double>(fluid_->spheres.size()) * fluid_->now);
}

}  // namespace carom::bench
