#pragma once

#include <string>
#include <utility>

#include "core/exact/interval.hpp"

namespace trilemma::reports {

/// A decimal of up to `digits` digits, whose last digit is off by at most 1. An inexact enclosure
/// of 0 is formatted as "0±radius".
[[nodiscard]] std::string format_enclosure(const Interval& x, int digits);

/// The endpoints in decimal, rounded outwards. That widens an enclosure of relative width 2^-bits
/// by less than a tenth.
[[nodiscard]] std::pair<std::string, std::string> format_decimal_bounds(const Interval& x,
                                                                        Bits bits);

/// "[lo, hi]", with the digits that distinguish the endpoints and two more.
[[nodiscard]] std::string format_bounds(const Interval& x);

}  // namespace trilemma::reports
