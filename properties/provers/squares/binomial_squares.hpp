#pragma once

#include <optional>

#include "properties/provers/squares/gram_program.hpp"

namespace trilemma::squares {

/// Solves `program` by a linear program, whose vertices give short proofs. Each base is a basis
/// element, or if `uses_pairs` also the sum or difference of two.
[[nodiscard]] std::optional<Squares> find_binomial_squares(const GramProgram& program,
                                                           bool uses_pairs);

}  // namespace trilemma::squares
