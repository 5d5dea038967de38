#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "properties/provers/squares/sparse_polynomial.hpp"

namespace trilemma::squares {

/// term > 0 if `is_strict`, and otherwise term >= 0.
struct Constraint {
  Polynomial term;
  bool is_strict = false;
  /// The other constraints imply term >= 0, so this one serves only for its strictness.
  bool is_redundant = false;
};

/// Constraints that are to be shown unsatisfiable over the reals.
struct System {
  std::vector<Monomial> variables;
  /// This many of the last variables are nonnegative roots, which the equations define.
  std::size_t root_count = 0;
  /// The first is the negated goal.
  std::vector<Constraint> constraints;
  /// Each is 0.
  Polynomials equations;

  /// The constraint that the variable `index` is nonnegative or positive, or null.
  [[nodiscard]] const Constraint* find_sign_constraint(std::size_t index) const {
    const auto match = std::ranges::find(constraints.begin() + 1, constraints.end(),
                                         Polynomial(1, variables[index]), &Constraint::term);
    return match == constraints.end() ? nullptr : &*match;
  }
  [[nodiscard]] bool is_homogeneous() const {
    return std::ranges::all_of(equations, &Polynomial::is_homogeneous) &&
           std::ranges::all_of(constraints, &Polynomial::is_homogeneous, &Constraint::term);
  }
};

/// Indices of constraints, with repetition, that stand for the product of their terms.
using Factors = std::vector<std::size_t>;

/// weight * base^2 * (the product of `factors`), with weight > 0.
struct WeightedSquare {
  Factors factors;
  Fraction weight;
  Polynomial base;
};
using Squares = std::vector<WeightedSquare>;

[[nodiscard]] inline Polynomial expand_square(const System& system, const WeightedSquare& square) {
  Polynomial product = square.weight * square.base * square.base;
  for (const std::size_t factor : square.factors)
    product = product * system.constraints[factor].term;
  return product;
}

/// The sum of `squares` and of multipliers[i] * equations[i] is the zero polynomial, although one
/// square has a constant base and only strict factors.
struct Identity {
  Squares squares;
  Polynomials multipliers;
};

/// An identity, or a case split. Case 0 appends the constraint test > 0, and case 1 -test >= 0.
struct Refutation {
  Identity identity;
  Polynomial test;
  std::vector<Refutation> cases;
};

}  // namespace trilemma::squares
