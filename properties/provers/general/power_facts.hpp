#pragma once

#include "properties/provers/general/facts.hpp"

namespace trilemma::general {

/// Appends the laws of integer and real powers that relate `atom` to the other atoms of `term`
/// and of the hypotheses.
void add_power_facts(Facts& facts, Ref atom, const Polynomial& term, const HypothesisIndex& index,
                     Samples& samples);

}  // namespace trilemma::general
