#pragma once

#include <compare>

namespace trilemma {

/// A precision. Always passed explicitly: there is no process-wide default.
struct Bits {
  long count = 64;

  auto operator<=>(const Bits&) const = default;
  Bits operator+(long extra_bits) const { return {count + extra_bits}; }

  /// The steps (see Budget) that one multiplication of intervals takes.
  [[nodiscard]] double get_multiplication_steps() const {
    const double limb_count = static_cast<double>(count) / 64;
    return 100 + 12 * limb_count + limb_count * limb_count / 2;
  }
  /// The approximate memory size of one enclosure.
  [[nodiscard]] double get_enclosure_bytes() const { return 160 + static_cast<double>(count) / 4; }
};

}  // namespace trilemma
