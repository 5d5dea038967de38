// Clang's -fno-honor-nans, -fno-honor-infinities and -fdenormal-fp-math are visible only in what
// the optimiser folds. This file is compiled into each library with -O2, and fails to compile if a
// call to reject_options remains.

#include <limits>

namespace trilemma {

[[gnu::error("trilemma's error bounds do not hold under -ffast-math or its parts")]] void
reject_options();

namespace {

[[gnu::used]] void check_constant_folding(double x) {
  const bool is_nan = __builtin_isnan(x) != 0;
  const bool is_infinite = __builtin_isinf(x) != 0;
  // Not const, so that the optimiser evaluates the quotient, and not the front end.
  double min_normal = std::numeric_limits<double>::min();
  const bool flushes_to_zero = min_normal / 2 == 0;
  if (__builtin_constant_p(is_nan) || __builtin_constant_p(is_infinite) ||
      (__builtin_constant_p(flushes_to_zero) && flushes_to_zero)) {
    reject_options();
  }
}

}  // namespace
}  // namespace trilemma
