#include "models/chain/admission.hpp"

#include <cmath>
#include <numbers>

#include "models/chain/start.hpp"

namespace carom::chain {
namespace {

struct Survey {
  bool moving = false;  ///< One sphere against another, or against a wall.
  bool equal_masses = true;
  double room = 0;        ///< The sum of the gaps.
  double room_below = 0;  ///< The same, without the gap to the right wall.
};

Survey survey_of(const Parameters<double>& p) {
  Survey survey;
  const double first_mass = p.mass_of(0);
  for_each_sphere(
      p,
      [&](std::size_t /*i*/, const Sphere<double>& sphere) {
        if (!std::isfinite(sphere.x)) refuse("the chain is too long for a double");
        survey.equal_masses = survey.equal_masses && sphere.mass == first_mass;
      },
      [&](std::size_t j, const StartingGap<double>& gap) {
        if (gap.gap < 0) {
          if (p.ring && (j == p.n || p.length) && !p.position.each && p.position.elements.empty())
            refuse("the spheres and their gaps do not fit on a ring of length {}", *p.length);
          const std::size_t next = j % p.n + 1;
          if (-gap.gap > p.reach(j - 1))
            refuse("spheres {} and {} are out of order: list them from left to right{}", j, next,
                   j == p.n ? ", within one length" : "");
          refuse("spheres {} and {} overlap by {:.6g}", j, next, -gap.gap);
        }
        survey.moving = survey.moving || gap.rate != 0;
        survey.room += gap.gap;
        if (j < p.n) survey.room_below += gap.gap;
      });
  return survey;
}

/// Whether spheres that move can never all come to rest on each other. False where that is not
/// known.
bool cannot_come_to_rest(const Parameters<double>& p, bool equal_masses) {
  const double e_wall = p.wall_restitution();
  if (e_wall == 1 && (p.e == 1 || p.e == 0 || p.n == 1) && (p.g > 0 || p.e > 0)) return true;
  if (e_wall == 0 || (p.e == 0 && p.law != Law::viscoelastic && p.n > 1)) return false;
  if (p.law == Law::tc && *p.tc > 0) return true;
  if (p.g > 0) return false;
  if (p.n == 1 || (p.law == Law::viscoelastic && p.e > 0)) return true;
  // Against a wall, n equal spheres collapse about as easily as 2n free ones.
  const double root = std::tan(std::numbers::pi / 4 * (1 - 1 / static_cast<double>(p.n)));
  return equal_masses && std::min(p.e, e_wall) > root * root;
}

}  // namespace

void check_start(const Parameters<double>& p, const Limits<double>& limits) {
  const Survey survey = survey_of(p);
  if (p.right && p.is_shaken() && survey.room <= *p.floor_amplitude) {
    refuse(
        "the floor would crush the spheres: floor_amplitude is {}, and the gaps add up to {:.6g}",
        *p.floor_amplitude, survey.room);
  }
  const bool jammed = p.is_closed() && survey.room == 0;  // Settled at once, one way or the other.
  if (jammed && p.is_heated())
    refuse("the spheres fill the space, so a thermal wall cannot move them");
  const bool confined = p.is_closed() || (p.left && p.g > 0);
  if (limits.until || limits.max_events || !confined || jammed) return;
  if (p.is_shaken()) refuse("a moving floor never stops: give --until or --max-events");
  const bool moves = survey.moving || (p.g > 0 && (survey.room_below > 0 || p.left_temperature));
  const bool heated = p.left_temperature || (p.right_temperature && p.g == 0);
  if (moves && (heated || cannot_come_to_rest(p, survey.equal_masses))) {
    refuse("this run never ends, since the spheres bounce for ever: give --until or --max-events");
  }
}

}  // namespace carom::chain
