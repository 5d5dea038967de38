#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "properties/provers/squares/polynomial_system.hpp"

namespace trilemma::squares {

/// Half-spaces that contain the Newton polytope of the goal times any multiplier of a given degree.
/// Summands that are nonnegative on the positive orthant cannot cancel at a vertex of their joint
/// polytope, so each of them lies in these half-spaces.
class NewtonBounds {
 public:
  /// Contains every monomial.
  NewtonBounds() = default;
  NewtonBounds(const System& system, int multiplier_degree);

  [[nodiscard]] bool contains_monomial(Monomial monomial) const;

 private:
  using Direction = std::array<int, max_variable_count>;
  struct HalfSpace {
    Direction direction;
    int bound;
  };
  std::vector<HalfSpace> half_spaces_;
};

/// The changes of the variables' signs that leave a system unchanged. Averaging an identity over
/// them removes each product of two monomials of different classes.
class SignSymmetries {
 public:
  explicit SignSymmetries(const System& system);

  [[nodiscard]] std::uint32_t compute_class(Monomial monomial) const;

 private:
  /// An echelon basis of the parities of the system's exponents, as bit sets.
  std::vector<std::uint32_t> parities_;
};

}  // namespace trilemma::squares
