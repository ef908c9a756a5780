// Functions that give the same bits on every machine with a fused multiply-add, which those of the
// C library do not. They are SLEEF's, and within one unit of the last place.
#pragma once

#include <utility>

namespace carom::portable {

double exp(double x);
double log(double x);
double sin(double x);
double cos(double x);
std::pair<double, double> sincos(double x);
double tan(double x);
double asin(double x);
double acos(double x);
double atan(double x);
double sinh(double x);
double cosh(double x);
double tanh(double x);
double pow(double base, double exponent);
double atan2(double y, double x);

}  // namespace carom::portable
