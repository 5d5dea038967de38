#pragma once

#include "properties/provers/general/facts.hpp"

namespace trilemma::general {

/// `term` with 1 for each indicator that an atom is positive. These guard the logarithms of a
/// product.
[[nodiscard]] Polynomial remove_guards(const Polynomial& term);

/// Instances of `exp_order` in which exp and log cancel. For a logarithm: the logarithm of each
/// hypothesis that compares two products. For the exponential of a maximum: its comparison with the
/// exponential of each operand.
void add_inverse_facts(Facts& facts, Ref atom, const HypothesisIndex& index, Samples& samples);

}  // namespace trilemma::general
