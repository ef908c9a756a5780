#include "models/chain/record/filming.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "models/table.hpp"

namespace carom::chain {
namespace {

constexpr std::size_t most_told_apart = 100;
constexpr std::size_t wall_coordinates = 8;

}  // namespace

Filming::Filming(const Parameters<double>& parameters, Camera& camera)
    : p_(parameters),
      camera_(camera),
      upright_(p_.g > 0),
      frame_(Scene::view_coordinates, missing) {
  constexpr std::array fills{colours::blue, colours::orange, colours::green,
                             colours::pink, colours::sky,    colours::red};
  Scene scene{.events = happening_names()};
  double high = 0;
  double widest = 0;
  for_each_sphere(p_, [&](std::size_t i, const Sphere<double>& sphere) {
    const double diameter = p_.diameter_of(i);
    if (i == 0) low_ = sphere.x - diameter / 2;
    high = sphere.x + diameter / 2;
    widest = std::max(widest, diameter);
    scene.shapes.push_back(p_.n > most_told_apart
                               ? Shape{.fill = fills[0], .width = 0}
                               : Shape{.fill = fills[i % fills.size()], .width = 1});
    frame_.insert(frame_.end(), {0, 0, diameter / 2});
  });
  low_ -= p_.left.value_or(0);
  high += p_.right.value_or(0);
  if (p_.ring) length_ = length_of(p_);
  wall_size_ = high > low_ ? std::max(widest, (high - low_) / 20) : 1;
  std::size_t walls = 0;
  const auto add_wall = [&](double face, double size, bool still) {
    scene.shapes.push_back(
        {.kind = Shape::polygon, .points = 4, .fill = colours::silver, .still = still});
    frame_.resize(frame_.size() + wall_coordinates);
    place_wall(walls++, face, size);
  };
  if (p_.left) add_wall(low_, -wall_size_, !p_.is_shaken());
  if (p_.right) add_wall(high, wall_size_, true);
  camera.begin(scene, 0);
}

void Filming::place_sphere(std::size_t i, double x) {
  if (length_ > 0) x -= length_ * std::floor((x - low_) / length_);
  frame_[Scene::view_coordinates + 3 * i + (upright_ ? 1 : 0)] = x;
}

// The sign of `size` is the side on which the wall is solid.
void Filming::place_wall(std::size_t number, double face, double size) {
  double* corner = &frame_[Scene::view_coordinates + 3 * p_.n + wall_coordinates * number];
  const double back = face + size / 4;
  for (const auto& [along, across] :
       {std::pair{face, size}, {back, size}, {back, -size}, {face, -size}}) {
    *corner++ = upright_ ? across : along;
    *corner++ = upright_ ? along : across;
  }
}

void Filming::take(double time) {
  if (p_.is_shaken()) {
    const double angle = 2 * std::numbers::pi * *p_.floor_frequency * time;
    place_wall(0, low_ + *p_.floor_amplitude * portable::sin(angle), -wall_size_);
  }
  camera_.take(frame_);
}

// An event counts the spheres from 1, with the walls on either side.
void Filming::mark(std::size_t kind, std::size_t first, std::size_t last) {
  last = p_.ring && last <= first ? std::min(last, first - 1) + p_.n : std::min(last, p_.n);
  lit_.clear();
  for (std::size_t i = std::max<std::size_t>(first, 1); i <= last; ++i)
    lit_.push_back((i - 1) % p_.n);
  camera_.mark(reached_, kind, lit_);
}

}  // namespace carom::chain
