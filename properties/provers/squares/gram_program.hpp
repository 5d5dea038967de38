#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "properties/provers/squares/integer_kernel.hpp"
#include "properties/provers/squares/polynomial_ideal.hpp"
#include "properties/provers/squares/polynomial_system.hpp"
#include "properties/provers/squares/test_points.hpp"

namespace trilemma::squares {

/// generator * (basis^T X basis), for an unknown positive semidefinite Gram matrix X.
struct GramBlock {
  Factors factors;
  /// The product of `factors`.
  Polynomial generator;
  Polynomials basis;
  /// The factors are strict and the basis is {1}.
  bool is_strict = false;
};
using GramBlocks = std::vector<GramBlock>;

/// The coefficient of basis[first] * basis[second] in a block, with first <= second. Off the
/// diagonal this is twice the entry of X.
struct GramUnknown {
  std::size_t block = 0;
  std::size_t first = 0;
  std::size_t second = 0;
};

/// The linear equations which state that the sum of the blocks is 0 modulo an ideal.
struct GramProgram {
  GramBlocks blocks;
  /// In lexicographic order.
  std::vector<GramUnknown> unknowns;
  /// One for each unknown. A row is a monomial.
  std::vector<SparseColumn> columns;
  std::size_t row_count = 0;
};

struct ProgramShape {
  /// The greatest weighted degree of a summand.
  int degree = 0;
  /// The greatest number of hypotheses with several summands in one generator.
  std::size_t max_factor_count = 0;
};

/// Empty if there would be more than `max_unknown_count` unknowns.
[[nodiscard]] std::optional<GramBlocks> list_gram_blocks(const System& system, const Ideal& ideal,
                                                         ProgramShape shape,
                                                         std::size_t max_unknown_count);

/// Omits the basis elements whose diagonal entries a row forces to 0. For a single block this is
/// pruning by the Newton polytope.
[[nodiscard]] GramProgram assemble_program(GramBlocks blocks, Ideal& ideal);

/// Makes each block vanish at `zeros`. Returns whether a basis changed.
bool restrict_to_zeros(GramBlocks& blocks, const std::vector<SymmetricPoint>& zeros);

}  // namespace trilemma::squares
