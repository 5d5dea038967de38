#pragma once

#include <string>
#include <vector>

#include "certificates/format/general_proof.hpp"
#include "certificates/rules/general/claim_goals.hpp"

namespace trilemma::general {

/// The expressions of a proof that the checker accepted. They belong to the current TermStore.
struct ReplayedProof {
  /// Indexed as GeneralProof::terms.
  std::vector<Ref> terms;
  ClaimGoals goals;
};

/// Checks that `proof` proves `claim`, in a TermStore that was made for the claim. Throws
/// UnsupportedClaim with the reason if it does not, or OutOfBudget.
ReplayedProof replay_proof(const Claim& claim, const GeneralProof& proof);

/// Untrusted, in certificates/parsing. Throws UnsupportedClaim for an invalid entry.
[[nodiscard]] std::vector<Ref> read_terms(const std::vector<std::string>& texts);
/// Throws UnsupportedClaim unless `terms` and their subterms meet the preconditions that the
/// constructors do not check: no variable is temporary, and a monomial's factors are distinct
/// atoms.
void require_well_formed(std::vector<Ref> terms);

/// Throws UnsupportedClaim for an index that a certificate gives past the end of `entries`.
template <typename Entry>
const Entry& get_entry(const std::vector<Entry>& entries, std::size_t index) {
  if (index >= entries.size())
    throw UnsupportedClaim("the index " + std::to_string(index) + " refers to no earlier entry");
  return entries[index];
}

/// Whether unit propagation refutes `facts` together with the negation of `goal`.
[[nodiscard]] bool follows_by_propagation(const std::vector<Ref>& facts, Ref goal);

}  // namespace trilemma::general
