#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/exact/interval.hpp"
#include "core/exact/rational.hpp"

namespace trilemma {

/// q + sum q_i log(n_i), with nonzero rational q_i and pairwise coprime integers n_i > 1.
///
/// Such logarithms are independent over the rationals by unique factorisation, and their sum is
/// irrational because e^q is for rational q != 0. So the value is 0 only if every part is.
class LogSum {
 public:
  explicit LogSum(Rational constant = 0) : constant_(std::move(constant)) {}
  /// For a positive argument.
  static LogSum from_logarithm(const Rational& x);

  [[nodiscard]] bool is_rational() const { return logs_.empty(); }
  [[nodiscard]] bool is_zero() const { return logs_.empty() && constant_ == 0; }
  [[nodiscard]] const Rational& get_constant() const { return constant_; }
  [[nodiscard]] long get_total_bits() const;
  [[nodiscard]] Interval get_enclosure(Bits bits) const;
  [[nodiscard]] std::string to_literal() const;

  [[nodiscard]] LogSum add_sum(const LogSum& other) const;
  [[nodiscard]] LogSum multiply_by(const Rational& factor) const;
  /// The quotient by a nonzero sum, if it is rational.
  [[nodiscard]] std::optional<Rational> divide_by(const LogSum& other) const;
  /// The exponential, if it is a rational of at most about `max_size` bits.
  [[nodiscard]] std::optional<Rational> compute_rational_exp(long max_size) const;

 private:
  struct Term {
    Integer base;
    Rational coefficient;
  };
  void add_term(Term term);
  /// An untrusted candidate for the quotient, which divide_by verifies.
  [[nodiscard]] std::optional<Rational> guess_quotient(const LogSum& other) const;

  Rational constant_;
  std::vector<Term> logs_;
};

}  // namespace trilemma
