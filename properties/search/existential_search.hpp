#pragma once

#include "properties/search/exact_evaluator.hpp"
#include "properties/search/work_unit.hpp"

namespace trilemma::search {

/// Searches for values of the `exists` variables, with the preceding variables fixed as in
/// `candidate`. It alternates between finding a witness that passes all known counterexamples, and
/// searching the later variables for a new counterexample. Returns true if a witness has no
/// counterexample, false if no witness was found, and unknown if doubles could not decide.
Truth find_existential_witness(const ExactEvaluator& exact_evaluator, const Candidate& candidate,
                               Random random, Budget& budget);

}  // namespace trilemma::search
