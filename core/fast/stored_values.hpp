#pragma once

#include <cstdint>

#include "core/fast/enclosures.hpp"
#include "core/kernels/ball.hpp"
#include "core/runtime/large_vector.hpp"

namespace trilemma {

/// Positive numbers mantissa * 2^exponent. Without exponents, they are all 0.
struct ScaledDoubles {
  LargeVector<double> mantissas;
  LargeVector<std::int64_t> exponents;
};

/// The numbers within a factor exp(error) of these, for an error of at most 2^-8.
[[nodiscard]] Enclosures make_enclosures(ScaledDoubles values, double error);
[[nodiscard]] Enclosures make_enclosures(Balls values, Bits bits);

/// The largest error for which the first `make_enclosures` has a relative width of at most 2^-bits.
[[nodiscard]] double get_max_error(Bits bits);

}  // namespace trilemma
