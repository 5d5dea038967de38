#pragma once

#include "core/exact/budget.hpp"
#include "core/kernels/ball.hpp"

namespace trilemma {

/// Data shared by the blocks of one table. Row q of the table is exp(-s_q w), and s_q increases.
struct TableRows {
  slong precision = 0;
  /// Taylor polynomials are exact to this relative error, and entries below 2^-floor_bits are
  /// only bounded.
  Magnitude tolerance;
  slong floor_bits = 0;
  /// From row `first_doubling` on, s_q = 2 s_(q - period).
  std::size_t first_doubling = 0;
  std::size_t period = 0;
  /// -s_q.
  Balls exponents;
  /// (-s_q)^k at q * max_terms + k, as far as some block needs it.
  std::size_t max_terms = 0;
  Balls powers;
  Balls inverse_factorials;
  /// Later terms are smaller, and need fewer bits.
  std::vector<slong> term_precisions;
  /// Whether blocks cache the powers of their states between calls.
  bool keep_powers = true;
  /// Multiplications done for new rows and not yet charged to the budget.
  double uncharged_products = 0;
};

/// The columns of the table for states of similar strength. Early rows are Taylor polynomials
/// around the block's centre, middle rows are stored, and late rows are negligible.
class BallBlock {
 public:
  BallBlock(Balls strengths, const TableRows& rows);

  /// Adds the last row of `rows`, and returns the number of balls stored.
  std::size_t add_row(TableRows& rows);
  /// Starts a pass over the rows. The masses are at least 0, and must outlive the pass.
  void set_masses(const Ball* masses);
  /// Adds the sum of p_j exp(-s_row w_j) to `total`.
  void add_transform(std::size_t row, const TableRows& rows, Ball& total, Budget& budget);
  /// Writes w_j times the sum of amplitudes_q exp(-s_q w_j) for each state. `amplitude_sum` bounds
  /// the sum of the amplitudes.
  void compute_weighted_sums(const Balls& amplitudes, const Magnitude& amplitude_sum,
                             const TableRows& rows, Ball* results, Budget& budget);

  [[nodiscard]] std::size_t size() const { return strengths_.size(); }

 private:
  [[nodiscard]] std::size_t count_taylor_terms(const Magnitude& s, const TableRows& rows) const;
  void store_row(TableRows& rows);
  void extend_powers(std::size_t terms, const TableRows& rows, Budget& budget);
  void extend_moments(std::size_t terms, const TableRows& rows, Budget& budget);
  [[nodiscard]] Balls compute_taylor_coefficients(const Balls& amplitudes, const TableRows& rows,
                                                  Budget& budget) const;

  Balls strengths_;
  Ball centre_;
  Magnitude half_width_;
  Magnitude min_strength_;
  /// For each Taylor row: its number of terms, and exp(-s centre) widened by the remainder.
  std::vector<std::size_t> terms_;
  Balls factors_;
  /// The stored rows, which follow the Taylor rows.
  Balls table_;
  /// (w_j - centre)^k at k * size() + j.
  Balls powers_;
  const Ball* masses_ = nullptr;
  Magnitude mass_;
  /// The sums of p_j (w_j - centre)^k / k! that this pass has needed so far.
  Balls moments_;
  Ball scratch_;
};

}  // namespace trilemma
