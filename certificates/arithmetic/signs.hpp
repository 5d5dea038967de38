#pragma once

namespace trilemma::proof {

/// The signs that a number may have.
struct Signs {
  bool negative = true;
  bool zero = true;
  bool positive = true;

  bool operator==(const Signs&) const = default;
  [[nodiscard]] constexpr bool is_empty() const { return !negative && !zero && !positive; }
  [[nodiscard]] constexpr Signs get_complement() const { return {!negative, !zero, !positive}; }
  constexpr Signs operator&(Signs b) const {
    return {negative && b.negative, zero && b.zero, positive && b.positive};
  }
  [[nodiscard]] constexpr bool is_subset_of(Signs b) const {
    return (*this & b.get_complement()).is_empty();
  }
  /// Whether these signs are all inside, or all outside, `queried_signs`.
  [[nodiscard]] constexpr bool is_decisive_for(Signs queried_signs) const {
    return is_subset_of(queried_signs) || is_subset_of(queried_signs.get_complement());
  }

  constexpr Signs operator-() const { return {positive, zero, negative}; }
  constexpr Signs operator+(Signs b) const {
    return {negative || b.negative,
            (zero && b.zero) || (negative && b.positive) || (positive && b.negative),
            positive || b.positive};
  }
  constexpr Signs operator*(Signs b) const {
    return {(negative && b.positive) || (positive && b.negative), zero || b.zero,
            (negative && b.negative) || (positive && b.positive)};
  }
  /// For an exponent other than 0. A negative one implies that the base is not 0.
  [[nodiscard]] constexpr Signs pow(long exponent) const {
    const bool odd = exponent % 2 != 0;
    return {negative && odd, zero && exponent > 0, positive || (negative && !odd)};
  }
};

namespace sign {
inline constexpr Signs negative{true, false, false};
inline constexpr Signs zero{false, true, false};
inline constexpr Signs positive{false, false, true};
inline constexpr Signs nonnegative = negative.get_complement();
inline constexpr Signs nonzero = zero.get_complement();
}  // namespace sign

}  // namespace trilemma::proof
