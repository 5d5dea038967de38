#pragma once

#include <cstdlib>
#include <string_view>

#include "core/exact/interval.hpp"
#include "core/language/limits.hpp"

/// What the search for a game's limit shares with the claim that states the limit.
namespace trilemma {

inline constexpr std::string_view game_loop_model =
    "  reward r_O, r_P\n"
    "  dist   p0\n"
    "  pool   K, M\n"
    "  loop   p from p0: curate(curate(p, r_O, K), r_P, M)\n";

/// Decimal exponents up to this are within limits::digits, so a claim can state them.
inline constexpr long max_claim_exponent = limits::max_digits * 9 / 10;

[[nodiscard]] inline Interval get_power_of_ten(long exponent, Bits bits = {}) {
  const Interval power = pow(Interval(10, bits), static_cast<unsigned long>(std::abs(exponent)));
  return exponent < 0 ? Interval(1, bits) / power : power;
}

}  // namespace trilemma
