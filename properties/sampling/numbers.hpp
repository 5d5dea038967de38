#pragma once

#include <optional>
#include <vector>

#include "core/exact/real.hpp"

namespace trilemma::search {

struct SmallFraction {
  double numerator = 0;
  double denominator = 1;

  [[nodiscard]] double to_double() const { return numerator / denominator; }
};

/// Returns the best rational approximations to `x` with terms below a million, simplest first.
std::vector<SmallFraction> compute_convergents(double x);

/// Returns the exact number that `x` represents: a small fraction that rounds to it, or else the
/// shortest decimal that does.
Real to_exact_number(double x, Bits bits = {});

/// Estimates the bit length of that exact number.
double estimate_bit_length(double x);

/// Rounds `x` to `digits` significant digits.
double round_to_digits(double x, int digits);

}  // namespace trilemma::search
