#pragma once

#include <map>
#include <vector>

#include "properties/provers/squares/sparse_polynomial.hpp"

namespace trilemma::squares {

/// Arithmetic modulo equations, by a truncated Groebner basis. The remainder is linear in the
/// dividend also if the basis is incomplete, because each monomial has one fixed divisor.
class Ideal {
 public:
  Ideal(const Polynomials& equations, const std::vector<Monomial>& variables);

  [[nodiscard]] bool is_reducible(Monomial monomial) const {
    return find_divisor(monomial) != nullptr;
  }
  [[nodiscard]] Polynomial compute_remainder(Polynomial term);

  /// value = dividend + the sum of multipliers[i] * equations[i].
  struct Combination {
    Polynomial value;
    Polynomials multipliers;
  };
  /// The value of the result is the remainder of `dividend`.
  [[nodiscard]] Combination divide_polynomial(Polynomial dividend) const;

 private:
  [[nodiscard]] const Combination* find_divisor(Monomial monomial) const;
  [[nodiscard]] Combination reduce_combination(Combination combination) const;
  const Polynomial& reduce_monomial(Monomial monomial);
  void add_critical_pairs(const std::vector<Monomial>& variables);

  std::size_t equation_count_;
  /// Combinations with the dividend 0 and nonzero values.
  std::vector<Combination> basis_;
  std::map<Monomial, Polynomial> remainders_;
};

}  // namespace trilemma::squares
