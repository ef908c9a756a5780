// Which of several touching contacts stay closed, and which of those stick: a complementarity
// problem, solved by pivoting.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <vector>

#include "kernel/numeric/noisy.hpp"

namespace carom {

/// The state of a contact. A rough one slides towards positive or negative slip, or is stuck.
enum class Grip : std::uint8_t { open, smooth, forward, backward, stuck };

inline int slip_sign(Grip grip) {
  return grip == Grip::forward ? 1 : grip == Grip::backward ? -1 : 0;
}

/// Direction 2 i is the normal of contact i, and 2 i + 1 its tangent.
template <class Real>
class ContactProblem {
 public:
  using Number = Noisy<Real>;
  using Grips = std::vector<Grip>;

  struct Contact {
    Number friction;
    Grip closed;  ///< If it is `stuck`, the contact has no slip now and may also start to slide.
  };

  std::vector<Contact> contacts;
  std::vector<Number> free;                   ///< The accelerations without contact forces.
  std::vector<std::vector<Number>> mobility;  ///< [i][j]: along i, for a unit force along j.
  bool complete = true;  ///< False if other forces respond to these, so that signs say nothing.

  /// Searches from `start` for grips whose forces push and stay within the friction, and whose open
  /// gaps do not close. What is zero within `leniency` times its error is left to `objection`,
  /// which is given the grips and names a contact that cannot keep its own, if there is one.
  ///
  /// The first contact that is wrong changes first, which is Murty's rule. Friction and redundant
  /// contacts can defeat that, so all other changes wait behind.
  template <class Objection>
  std::optional<Grips> solve(const Grips& start, double leniency, const Objection& objection) {
    constexpr std::size_t most_tries = 20'000;
    leniency_ = leniency;
    std::set<Grips> tried;
    std::deque<Grips> likely{start};
    std::deque<Grips> unlikely;
    while (tried.size() < most_tries && !(likely.empty() && unlikely.empty())) {
      if (likely.empty()) {
        for (std::size_t i = 0; i < contacts.size(); ++i) add_changes(unlikely.front(), i, likely);
        unlikely.pop_front();
        continue;
      }
      const Grips grips = std::move(likely.front());
      likely.pop_front();
      if (!tried.insert(grips).second) continue;
      unlikely.push_back(grips);
      if (const std::optional<std::size_t> needless = find_forces(grips)) {
        for (std::size_t i = 0; i < contacts.size(); ++i) add_changes(grips, i, likely);
        add_changes(grips, *needless, likely);
      } else if (const auto change = complete ? first_wrong(grips) : std::nullopt) {
        likely.emplace_front(grips)[change->first] = change->second;
      } else if (const std::optional<std::size_t> wrong = objection(grips)) {
        add_changes(grips, *wrong, likely);
      } else {
        return grips;
      }
    }
    return std::nullopt;
  }

 private:
  void add_changes(const Grips& grips, std::size_t i, std::deque<Grips>& to) const {
    const bool still = contacts[i].closed == Grip::stuck;
    for (const Grip grip : {Grip::open, Grip::backward, Grip::forward, Grip::smooth, Grip::stuck}) {
      const bool possible =
          grip == Grip::open || grip == contacts[i].closed || (still && slip_sign(grip) != 0);
      if (possible && grip != grips[i]) to.emplace_front(grips)[i] = grip;
    }
  }

  [[nodiscard]] Number drag_of(const Grips& grips, std::size_t contact) const {
    return Number(Real(-slip_sign(grips[contact]))) * contacts[contact].friction;
  }

  // Returns a contact whose constraint the others already imply, if there is one.
  std::optional<std::size_t> find_forces(const Grips& grips) {
    std::vector<std::size_t> held;
    for (std::size_t i = 0; i < grips.size(); ++i) {
      if (grips[i] != Grip::open) held.push_back(2 * i);
    }
    for (std::size_t i = 0; i < grips.size(); ++i) {
      if (grips[i] == Grip::stuck) held.push_back(2 * i + 1);
    }
    const std::size_t size = held.size();
    std::vector<std::vector<Number>> rows(size);
    for (std::size_t i = 0; i < size; ++i) {
      const std::vector<Number>& row = mobility[held[i]];
      for (const std::size_t j : held)
        rows[i].push_back(
            slip_sign(grips[j / 2]) == 0 ? row[j] : row[j] + drag_of(grips, j / 2) * row[j + 1]);
      rows[i].push_back(-free[held[i]]);
    }
    for (std::size_t top = 0; top < size; ++top) {
      if (!(abs(rows[top][top].value) > 16 * rows[top][top].error)) return held[top] / 2;
      for (std::size_t i = top + 1; i < size; ++i) {
        const Number factor = rows[i][top] / rows[top][top];
        for (std::size_t j = top + 1; j <= size && factor.value != 0; ++j)
          rows[i][j] = rows[i][j] - factor * rows[top][j];
      }
    }
    forces_.assign(free.size(), Number());
    for (std::size_t i = size; i-- > 0;) {
      Number rest = rows[i][size];
      for (std::size_t j = i + 1; j < size; ++j) rest = rest - rows[i][j] * forces_[held[j]];
      forces_[held[i]] = rest / rows[i][i];
    }
    for (std::size_t i = 0; i < grips.size(); ++i) {
      if (slip_sign(grips[i]) != 0) forces_[2 * i + 1] = drag_of(grips, i) * forces_[2 * i];
    }
    return std::nullopt;
  }

  [[nodiscard]] Number acceleration(std::size_t direction) const {
    Number total = free[direction];
    for (std::size_t j = 0; j < forces_.size(); ++j)
      total = total + mobility[direction][j] * forces_[j];
    return total;
  }

  [[nodiscard]] bool is_negative(const Number& number) const {
    return number.value < -64 * leniency_ * number.error;
  }

  [[nodiscard]] std::optional<std::pair<std::size_t, Grip>> first_wrong(const Grips& grips) const {
    for (std::size_t i = 0; i < grips.size(); ++i) {
      const Number& normal = forces_[2 * i];
      if (grips[i] == Grip::open && is_negative(acceleration(2 * i)))
        return {{i, contacts[i].closed}};
      if (is_negative(normal)) return {{i, Grip::open}};
      if (grips[i] == Grip::stuck) {
        const Number bound = contacts[i].friction * normal;
        if (is_negative(bound + forces_[2 * i + 1])) return {{i, Grip::forward}};
        if (is_negative(bound - forces_[2 * i + 1])) return {{i, Grip::backward}};
      } else if (contacts[i].closed == Grip::stuck &&
                 is_negative(Number(Real(slip_sign(grips[i]))) * acceleration(2 * i + 1))) {
        return {{i, Grip::stuck}};
      }
    }
    return std::nullopt;
  }

  double leniency_ = 1;
  std::vector<Number> forces_;
};

}  // namespace carom
