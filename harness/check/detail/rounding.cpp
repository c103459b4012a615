#include <cmath>

#include "check/expect.hpp"

namespace kata {

double rounding_limit(double roundoff, double sum, double magnitude, double terms) {
  // Terms of both signs keep the partial sums small, and errors come to a few u G whatever n is.
  // Terms of one sign do not: then each addition errs by up to u |sum|, and the errors add up as
  // a random walk.
  return roundoff * (32 * magnitude + 3 * std::sqrt(terms) * std::abs(sum));
}

}  // namespace kata
