#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "properties/provers/squares/gram_program.hpp"

namespace trilemma::squares {

/// A solution of a Gram program in doubles, with the greatest rank.
struct GramCenter {
  /// The Gram matrix of block b has the entries scales[b][i] * matrices[b][i + j * size] *
  /// scales[b][j]. The eigenvalues of `matrices` average to 1.
  std::vector<Row> matrices;
  std::vector<Row> scales;
  /// A lower bound on these eigenvalues. It is about 0 if every solution is singular.
  double margin = 0;
  /// The margin is positive by more than the error of the solver.
  bool is_interior = false;

  /// The values of the program's unknowns.
  [[nodiscard]] Row list_unknown_values(const GramProgram& program) const;
};

/// The steps that find_gram_center is expected to charge.
[[nodiscard]] double estimate_centering_work(const GramProgram& program);

/// Maximises the least eigenvalue at a fixed trace. Empty if that is negative. `rows` is a maximal
/// set of independent rows.
[[nodiscard]] std::optional<GramCenter> find_gram_center(const GramProgram& program,
                                                         const std::vector<std::size_t>& rows);

}  // namespace trilemma::squares
