#include "kernel/numeric/portable.hpp"

// SLEEF declares its fused functions only under this. They are called only where they can run.
#ifndef FP_FAST_FMA
#define FP_FAST_FMA 1
#endif
#include <sleef.h>

namespace carom::portable {
namespace {

bool has_fma() {
#ifdef __x86_64__
  return __builtin_cpu_supports("fma") != 0;
#else
  return true;
#endif
}

}  // namespace

#define CAROM_SLEEF(name, ...)                                \
  (has_fma() ? Sleef_finz_##name##d1_u10purecfma(__VA_ARGS__) \
             : Sleef_cinz_##name##d1_u10purec(__VA_ARGS__))

double exp(double x) { return CAROM_SLEEF(exp, x); }
double log(double x) { return CAROM_SLEEF(log, x); }
double sin(double x) { return CAROM_SLEEF(sin, x); }
double cos(double x) { return CAROM_SLEEF(cos, x); }
std::pair<double, double> sincos(double x) {
  const Sleef_double_2 both = CAROM_SLEEF(sincos, x);
  return {both.x, both.y};
}
double tan(double x) { return CAROM_SLEEF(tan, x); }
double asin(double x) { return CAROM_SLEEF(asin, x); }
double acos(double x) { return CAROM_SLEEF(acos, x); }
double atan(double x) { return CAROM_SLEEF(atan, x); }
double sinh(double x) { return CAROM_SLEEF(sinh, x); }
double cosh(double x) { return CAROM_SLEEF(cosh, x); }
double tanh(double x) { return CAROM_SLEEF(tanh, x); }
double pow(double base, double exponent) { return CAROM_SLEEF(pow, base, exponent); }
double atan2(double y, double x) { return CAROM_SLEEF(atan2, y, x); }

}  // namespace carom::portable
