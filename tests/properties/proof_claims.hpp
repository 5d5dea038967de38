#pragma once

#include <string>

#include "certificates/check/tree_checker.hpp"
#include "core/language/reader.hpp"
#include "properties/provers/portfolio.hpp"

namespace trilemma::testing {

inline Claim make_claim(const std::string& body) {
  return read_claim({"test", "claim c\n" + body});
}

/// Runs the prover without the search, which would otherwise mask an unsound proof.
inline bool is_proved(const Claim& claim) {
  const proof::ProverResult prover_result = proof::find_proof(claim, {}, {4'000'000'000});
  if (!prover_result.is_complete) return false;
  Budget budget;
  const proof::ProofCoverage gaps = proof::check_tree(claim, {}, *prover_result.tree, budget);
  return gaps.open_boxes == 0 && !gaps.vacuous;
}

}  // namespace trilemma::testing
