#pragma once

#include <boost/multiprecision/gmp.hpp>
#include <string_view>

namespace trilemma {

using Integer =
    boost::multiprecision::number<boost::multiprecision::gmp_int, boost::multiprecision::et_off>;
using Rational = boost::multiprecision::number<boost::multiprecision::gmp_rational,
                                               boost::multiprecision::et_off>;

/// Use this to construct every fraction: Boost's own constructors mishandle signs, zero and "010".
[[nodiscard]] Rational make_fraction(const Integer& numerator, const Integer& denominator);

/// The exact value of digits with an optional sign, point and exponent. Throws InputError.
[[nodiscard]] Rational parse_decimal(std::string_view text);

[[nodiscard]] bool is_integer(const Rational& x);
[[nodiscard]] Integer compute_floor(const Rational& x);
/// Bits of the numerator and the denominator together.
[[nodiscard]] long get_size_in_bits(const Rational& x);
/// Requires x != 0 for a negative exponent.
[[nodiscard]] Rational integer_power(const Rational& x, long exponent);

}  // namespace trilemma
