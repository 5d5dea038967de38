#include "properties/sampling/numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <string_view>
#include <utility>

namespace trilemma::search {
namespace {

using Digits = std::array<char, 40>;

template <typename Visit>
void visit_convergents(double x, Visit visit) {
  SmallFraction previous{0, 1};
  SmallFraction current{1, 0};
  for (double remainder = std::abs(x); std::isfinite(remainder);) {
    const double integer_part = std::floor(remainder);
    previous = std::exchange(current, {integer_part * current.numerator + previous.numerator,
                                       integer_part * current.denominator + previous.denominator});
    if (current.numerator >= 1e6 || current.denominator >= 1e6 ||
        !visit(SmallFraction{std::copysign(current.numerator, x) + 0.0, current.denominator})) {
      return;
    }
    remainder = 1 / (remainder - integer_part);
  }
}

std::optional<SmallFraction> find_small_fraction(double x) {
  std::optional<SmallFraction> found;
  visit_convergents(x, [&](SmallFraction fraction) {
    if (fraction.to_double() == x) found = fraction;
    return !found;
  });
  return found;
}

std::string_view format_shortest_decimal(double x, Digits& digits) {
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), x, std::chars_format::scientific).ptr};
}

double compute_bit_length(double x) {
  if (!std::isfinite(x)) return 1000;
  const double sign = x < 0 ? 0.5 : 0;
  if (const auto fraction = find_small_fraction(x))
    return sign + std::log2((std::abs(fraction->numerator) + 1) * fraction->denominator);
  Digits digits{};
  const auto mantissa_length =
      static_cast<double>(format_shortest_decimal(std::abs(x), digits).find('e'));
  return sign + std::max(20.0, 6.6 * std::max(1.0, mantissa_length - 1) +
                                   std::abs(std::log2(std::abs(x) + 1e-300)));
}

}  // namespace

std::vector<SmallFraction> compute_convergents(double x) {
  std::vector<SmallFraction> fractions;
  visit_convergents(x, [&](SmallFraction fraction) {
    fractions.push_back(fraction);
    return fraction.to_double() != x;
  });
  return fractions;
}

Real to_exact_number(double x, Bits bits) {
  if (!std::isfinite(x)) return Real::make_indeterminate();
  if (const auto fraction = find_small_fraction(x)) {
    return Real::from_double(fraction->numerator, bits) /
           Real::from_double(fraction->denominator, bits);
  }
  Digits digits{};
  return Real::from_decimal(format_shortest_decimal(x, digits), bits);
}

double estimate_bit_length(double x) {
  // The candidates of a shrink step differ in few of their numbers.
  constexpr int index_bits = 10;
  thread_local std::vector<std::pair<double, double>> cache(1 << index_bits, {NAN, 0});
  auto& [number, bits] =
      cache[std::bit_cast<std::uint64_t>(x) * 0x9e3779b97f4a7c15 >> (64 - index_bits)];
  if (number != x) bits = compute_bit_length(number = x);
  return bits;
}

double round_to_digits(double x, int digits) {
  Digits text{};
  const char* end =
      std::to_chars(text.begin(), text.end(), x, std::chars_format::scientific, digits - 1).ptr;
  double rounded = x;
  std::from_chars(text.data(), end, rounded);
  return rounded;
}

}  // namespace trilemma::search
