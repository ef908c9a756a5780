#include "kernel/numeric/scalar.hpp"

#include <sleef.h>

namespace carom {

double portable_pow(double base, double exponent) {
  return Sleef_cinz_powd1_u10purec(base, exponent);
}

double portable_exp(double exponent) { return Sleef_cinz_expd1_u10purec(exponent); }

}  // namespace carom
