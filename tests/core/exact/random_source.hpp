#pragma once

#include <cstdint>
#include <random>

#include "core/exact/precision.hpp"

namespace trilemma::testing {

/// Seeded draws that are the same under every compiler and standard library.
class RandomSource {
 public:
  explicit RandomSource(std::uint64_t seed) : engine_(seed) {}

  /// Both bounds are inclusive.
  long draw_integer(long minimum, long maximum) {
    return minimum +
           static_cast<long>(engine_() % static_cast<std::uint64_t>(maximum - minimum + 1));
  }
  bool draw_one_in(long count) { return draw_integer(1, count) == 1; }
  template <typename Options>
  auto draw_element(const Options& options) {
    return *(options.begin() + draw_integer(0, static_cast<long>(options.size()) - 1));
  }
  /// Often so low that a rounding in the wrong direction is detectable.
  Bits draw_precision(long maximum) { return {draw_integer(2, draw_one_in(2) ? 8 : maximum)}; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace trilemma::testing
