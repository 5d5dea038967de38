#pragma once

#include <cstdint>
#include <vector>

#include "properties/provers/squares/polynomial_system.hpp"

namespace trilemma::squares {

/// The point at which the variables in the bit set `support` equal `value`, and the others are 0.
struct SymmetricPoint {
  std::uint32_t support = 0;
  Fraction value;
};

[[nodiscard]] Fraction evaluate_exactly(const Polynomial& term, const SymmetricPoint& point);

struct PointSearchResult {
  /// Points that satisfy the system if strictness is ignored. Each summand of an identity is 0
  /// there.
  std::vector<SymmetricPoint> zeros;
  bool is_satisfiable = false;
};
[[nodiscard]] PointSearchResult test_symmetric_points(const System& system);

/// Whether one of a few pseudo-random points satisfies the system. False if it has an equation.
[[nodiscard]] bool has_random_solution(const System& system);

}  // namespace trilemma::squares
