// The workloads as a user of another solver would write them: equations simplified by hand, and
// each kink or mode as a parameter that an event sets. T is a double or an expression.
#pragma once

#include <array>
#include <cmath>
#include <numbers>

namespace carom::peers {

using std::cos, std::exp, std::pow, std::sin, std::sqrt;

template <std::size_t N>
using Numbers = std::array<double, N>;

struct Oscillator {
  static constexpr std::size_t states = 2, parameters = 1;
  static constexpr std::array directions{1};

  static void start(double w, Numbers<2>& x, Numbers<1>& p) {
    x = {0, 0};
    p = {w};
  }
  template <class T>
  static std::array<T, 2> rates(const T* x, const T* p, const T& t) {
    return {x[1], cos(p[0] * t) - 0.1 * x[1] - x[0] - 0.5 * (x[0] * x[0] * x[0])};
  }
  template <class T>
  static std::array<T, 1> guards(const T* x, const T* /*p*/, const T& /*t*/) {
    return {x[0] - 0.5};
  }
  static void act(std::size_t /*event*/, int /*direction*/, double /*t*/, Numbers<2>& x,
                  Numbers<1>& /*p*/) {
    x[1] *= -0.8;
  }
};

struct DoublePendulum {
  static constexpr std::size_t states = 4, parameters = 0;
  static constexpr std::array directions{-1};

  static void start(double a, Numbers<4>& x, Numbers<0>& /*p*/) { x = {a, 1.5, 0, 0}; }
  template <class T>
  static std::array<T, 4> rates(const T* x, const T* /*p*/, const T& /*t*/) {
    const T s = sin(x[0] - x[1]);
    const T c = cos(x[0] - x[1]);
    const T upper = -(x[3] * x[3]) * s - 2 * 9.81 * sin(x[0]);
    const T lower = (2.0 * (x[2] * x[2] * s - 9.81 * sin(x[1])) - c * upper) / (2.0 - c * c);
    return {x[2], x[3], 0.5 * (upper - c * lower), lower};
  }
  template <class T>
  static std::array<T, 1> guards(const T* x, const T* /*p*/, const T& /*t*/) {
    return {sin(x[0]) + sin(x[1]) + 0.5};
  }
  static void act(std::size_t /*event*/, int /*direction*/, double /*t*/, Numbers<4>& x,
                  Numbers<0>& /*p*/) {
    const Numbers<2> normal{cos(x[0]), cos(x[1])};
    const double c = cos(x[0] - x[1]);
    const Numbers<2> response{normal[0] - c * normal[1], 2 * normal[1] - c * normal[0]};
    const double impulse = -2 * (normal[0] * x[2] + normal[1] * x[3]) /
                           (normal[0] * response[0] + normal[1] * response[1]);
    x[2] += impulse * response[0];
    x[3] += impulse * response[1];
  }
};

/// The parameters are the sign of the velocity, and 1 while the ball touches.
template <bool on_mars>
struct SoftBall {
  static constexpr std::size_t states = 2, parameters = 2;
  static constexpr std::array directions{0, 0};

  static void start(double height, Numbers<2>& x, Numbers<2>& p) {
    x = {height, 2.5};
    p = {1, 0};
  }
  template <class T>
  static std::array<T, 2> rates(const T* x, const T* p, const T& /*t*/) {
    const T kelvin = on_mars ? 242.1 - 0.000998 * x[0] : 288.14 - 0.00649 * x[0];
    const T density = on_mars ? (0.699 / 0.1921) * exp(-0.00009 * x[0]) / kelvin
                              : (101.29 / 0.2869) * pow(kelvin * (1 / 288.08), 5.256) / kelvin;
    const T drag = (0.47 * 19.625 / 400) * p[0] * density * (x[1] * x[1]);
    return {x[1], -(on_mars ? 3.693 : 9.80665) - drag - p[1] * (50.0 * (x[0] - 2.5) + 1.25 * x[1])};
  }
  template <class T>
  static std::array<T, 2> guards(const T* x, const T* /*p*/, const T& /*t*/) {
    return {x[1], x[0] - 2.5};
  }
  static void act(std::size_t event, int direction, double /*t*/, Numbers<2>& /*x*/,
                  Numbers<2>& p) {
    p[event] = event == 0 ? direction : direction < 0 ? 1 : 0;
  }
};

/// Each corner has four parameters: the ends of the face below it, and that face's slope and height
/// at 0. Its events are its impact, and its passing either end.
struct TumblingToy {
  static constexpr std::size_t states = 8, parameters = 24;
  static constexpr auto directions = [] {
    std::array<int, 20> all{};
    all.fill(-1);
    return all;
  }();
  static constexpr double total = 0.0625, share = 0.0225 / total, reduced = 0.04 * share,
                          inertia = 4.0833e-6;

  static void start(double angle, Numbers<8>& x, Numbers<24>& p) {
    x = {0.137, 0.015, angle, 0.02, 0, 0, 2 * std::numbers::pi, 0};
    for (std::size_t i = 0; i < 6; ++i) find_face(i, x[0] + corner(i, angle)[0], p);
  }
  template <class T>
  static std::array<T, 8> rates(const T* x, const T* /*p*/, const T& /*t*/) {
    const T coriolis = 2.0 * (x[7] * x[6]);
    const T spin = -reduced * (x[3] * coriolis) / (inertia + reduced * (x[3] * x[3]));
    const T across = share * (coriolis + x[3] * spin);
    return {x[4],
            x[5],
            x[6],
            x[7],
            across * sin(x[2]) - 9.81 / 2,
            -9.81 * std::numbers::sqrt3 / 2 - across * cos(x[2]),
            spin,
            x[3] * (x[6] * x[6])};
  }
  template <class T>
  static std::array<T, 20> guards(const T* x, const T* p, const T& /*t*/) {
    std::array<T, 20> all;
    for (std::size_t i = 0; i < 6; ++i) {
      const std::array<T, 2> offset = corner(i, x[2]);
      const T along = x[0] + offset[0];
      all[3 * i] = x[1] + offset[1] - p[4 * i + 2] * along - p[4 * i + 3];
      all[3 * i + 1] = along - p[4 * i];
      all[3 * i + 2] = p[4 * i + 1] - along;
    }
    all[18] = 0.035 - x[3];
    all[19] = 0.035 + x[3];
    return all;
  }
  static void act(std::size_t event, int /*direction*/, double /*t*/, Numbers<8>& x,
                  Numbers<24>& p) {
    const std::size_t i = event / 3;
    if (i == 6) return strike({0, 0, 0, 1}, x);
    if (event % 3 > 0)
      return find_face(i, event % 3 == 1 ? p[4 * i] - 1e-6 : p[4 * i + 1] + 1e-6, p);
    const Numbers<2> offset = corner(i, x[2]);
    strike({-p[4 * i + 2], 1, offset[0] + p[4 * i + 2] * offset[1], 0}, x);
  }

 private:
  template <class T>
  static std::array<T, 2> corner(std::size_t i, const T& angle) {
    const double side = 0.0025 * std::numbers::sqrt3 / 2;
    const double a = (i < 3 ? 1 : -1) * (0.0105 + side * (1 - static_cast<double>(i % 3)));
    const double b = (i < 3 ? 1 : -1) * (i % 3 == 1 ? 0.0045 : 0.00075);
    return {a * cos(angle) - b * sin(angle), a * sin(angle) + b * cos(angle)};
  }

  static void find_face(std::size_t i, double place, Numbers<24>& p) {
    static const double pitch = 0.025 / cos(0.28);
    static const double run = 0.025 * cos(0.28);
    static const double slope = std::tan(0.28);
    const double foot = pitch * std::floor(place / pitch);
    const Numbers<4> face = place < foot + run ? Numbers<4>{foot, foot + run, slope, -slope * foot}
                                               : Numbers<4>{foot + run, foot + pitch, -1 / slope,
                                                            (foot + pitch) / slope};
    for (std::size_t k = 0; k < 4; ++k) p[4 * i + k] = face[k];
  }

  // The mass matrix is diagonal about the centre of mass.
  static void strike(const Numbers<4>& normal, Numbers<8>& x) {
    const double s = sin(x[2]);
    const double c = cos(x[2]);
    const double turn = (normal[2] + share * x[3] * (normal[0] * s - normal[1] * c)) /
                        (inertia + reduced * x[3] * x[3]);
    const double slide = (normal[3] - share * (normal[0] * c + normal[1] * s)) / reduced;
    const Numbers<4> response{normal[0] / total - share * (slide * c - x[3] * turn * s),
                              normal[1] / total - share * (slide * s + x[3] * turn * c), turn,
                              slide};
    double speed = 0;
    double mobility = 0;
    for (std::size_t k = 0; k < 4; ++k) {
      speed += normal[k] * x[4 + k];
      mobility += normal[k] * response[k];
    }
    for (std::size_t k = 0; k < 4; ++k) x[4 + k] -= 2 * speed / mobility * response[k];
  }
};

/// The parameter is the length of the stroke.
struct FermiBall {
  static constexpr std::size_t states = 2, parameters = 1;
  static constexpr std::array directions{-1, -1};

  static void start(double stroke, Numbers<2>& x, Numbers<1>& p) {
    x = {1, -6};
    p = {stroke};
  }
  template <class T>
  static std::array<T, 2> rates(const T* x, const T* /*p*/, const T& /*t*/) {
    return {x[1], -1.0 / (x[0] + 2.0) - 0.001 * (x[1] * sqrt(1.0 + x[1] * x[1]))};
  }
  template <class T>
  static std::array<T, 2> guards(const T* x, const T* p, const T& t) {
    return {x[0] - p[0] * sin(3.0 * t), 4.0 - x[0]};
  }
  static void act(std::size_t event, int /*direction*/, double t, Numbers<2>& x, Numbers<1>& p) {
    x[1] = (event == 0 ? 6 * p[0] * cos(3 * t) : 0) - x[1];
  }
};

/// Polar coordinates, and a floor that the bob strikes.
struct SpringPendulum {
  static constexpr std::size_t states = 4, parameters = 1;
  static constexpr std::array directions{-1};

  static void start(double stiffness, Numbers<4>& x, Numbers<1>& p) {
    x = {1, 1.2, 0, 0};
    p = {stiffness};
  }
  template <class T>
  static std::array<T, 4> rates(const T* x, const T* p, const T& /*t*/) {
    return {x[2], x[3], x[0] * (x[3] * x[3]) + 9.81 * cos(x[1]) - p[0] * (x[0] - 1.0),
            -(2.0 * (x[2] * x[3]) + 9.81 * sin(x[1])) / x[0]};
  }
  template <class T>
  static std::array<T, 1> guards(const T* x, const T* /*p*/, const T& /*t*/) {
    return {1.3 - x[0] * cos(x[1])};
  }
  static void act(std::size_t /*event*/, int /*direction*/, double /*t*/, Numbers<4>& x,
                  Numbers<1>& /*p*/) {
    const double closing = x[2] * cos(x[1]) - x[0] * x[3] * sin(x[1]);
    x[2] -= 2 * closing * cos(x[1]);
    x[3] += 2 * closing * sin(x[1]) / x[0];
  }
};

}  // namespace carom::peers
