#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "properties/provers/squares/simplex.hpp"

namespace trilemma::squares {

/// Entry (first, second) of a symmetric block, with first <= second.
struct MatrixEntry {
  std::size_t block = 0;
  std::size_t first = 0;
  std::size_t second = 0;
  double value = 0;
};

/// Maximises the last diagonal entry of block 0, over block matrices X >= 0 with <A_i, X> = b_i.
/// Block 0 is diagonal.
struct SemidefiniteProgram {
  std::vector<std::size_t> block_sizes;
  /// The A_i, which are linearly independent. The entries of each are distinct, and sorted by
  /// block. The last A_i is the identity, which gives the solver a feasible dual start.
  std::vector<std::vector<MatrixEntry>> constraints;
  Row right_sides;
};

struct SolverProgress {
  double primal_objective = 0;
  /// An upper bound on the optimum.
  double dual_objective = 0;
  /// The greatest violation of a constraint.
  double residual = 0;
};

struct SemidefiniteSolution {
  /// The diagonal of block 0, and all entries of each other block.
  std::vector<Row> blocks;
  SolverProgress progress;
};

/// Runs CSDP until it converges or `should_stop`, which must not throw, returns true.
[[nodiscard]] SemidefiniteSolution solve_semidefinite_program(
    const SemidefiniteProgram& program,
    const std::function<bool(const SolverProgress&)>& should_stop);

}  // namespace trilemma::squares
