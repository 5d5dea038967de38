#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/kernels/ball.hpp"

namespace trilemma {

/// States of similar strength, which a kernel treats as one expansion in powers of w - centre. The
/// work for each state is in 128-bit fixed point, which is ten times faster than balls.
class BallCell {
 public:
  /// Errors are relative to a cell's total mass, and grow with its size.
  static constexpr std::size_t max_size = 4096;
  /// The accuracy that a cell of that size leaves for a kernel's result.
  static constexpr long max_bits = 104;

  /// `strengths` must be exact and positive, and within a factor of 2. A single state is its own
  /// centre, so it has one term and any precision.
  BallCell(std::span<const Ball> strengths, std::size_t term_count);

  [[nodiscard]] std::size_t size() const { return std::max<std::size_t>(1, offsets_.size()); }
  [[nodiscard]] std::size_t get_term_count() const { return term_count_; }
  [[nodiscard]] const Ball& get_centre() const { return centre_; }
  [[nodiscard]] const Magnitude& get_half_width() const { return half_width_; }
  [[nodiscard]] Magnitude get_lower_bound() const;
  [[nodiscard]] Magnitude get_upper_bound() const;

  /// The sums of masses[j] (w_j - centre)^k, for each term k.
  [[nodiscard]] Balls compute_moments(std::span<const Ball> masses) const;
  /// Writes the sum of coefficients[k] (w_j - centre)^k for each state j.
  void evaluate_polynomial(const Balls& coefficients, std::span<Ball> values) const;

  /// Adds the sums of masses[j] w_j^k to `raw_moments`, given the result of `compute_moments`.
  void add_raw_moments(const Balls& moments, Balls& raw_moments, slong precision) const;
  /// Adds a polynomial in w to one in w - centre. Like `raw_moments`, it must have at most
  /// get_term_count() terms, unless the cell is a single state.
  void add_shifted_polynomial(Balls polynomial, Balls& coefficients, slong precision) const;

 private:
  __extension__ using FixedPoint = __int128;

  Ball centre_;
  Magnitude half_width_;
  std::size_t term_count_ = 1;
  /// w - centre is offset * 2^(scale_exponent - 128), within one unit. Empty for a single state.
  slong scale_exponent_ = 0;
  std::vector<FixedPoint> offsets_;
};

}  // namespace trilemma
