#pragma once

#include <optional>

#include "properties/provers/squares/gram_program.hpp"

namespace trilemma::squares {

/// Writes the blocks of `program`, for the values `solution` of its unknowns, as sums of squares.
/// Empty if a Gram matrix is not positive semidefinite, or no strict block is positive.
[[nodiscard]] std::optional<Squares> factorize_solution(const GramProgram& program,
                                                        const IntegerVector& solution);

}  // namespace trilemma::squares
