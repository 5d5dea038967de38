#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "certificates/format/general_proof.hpp"
#include "certificates/terms/expr.hpp"

namespace trilemma::coq {

/// The terms and nodes of a general proof, as data for theory/Replay.v.
struct ProofTables {
  /// Defines `terms` and `nodes`.
  std::string definitions;
  /// The files of the theory that prove the axioms of the nodes.
  std::set<std::string> modules;
};

/// `terms` are the expressions of `proof.terms`. `names` numbers the claim's variables, up to
/// `parameter_count`. Throws NotExportable, naming the rule, if the theory does not prove one.
[[nodiscard]] ProofTables write_proof_tables(const GeneralProof& proof,
                                             const std::vector<general::Ref>& terms,
                                             std::map<general::Ref, std::size_t> names,
                                             std::size_t parameter_count);

/// The `sort` and the `kind` of theory/Terms.v.
[[nodiscard]] std::string_view get_sort_name(general::Sort sort);
[[nodiscard]] std::string write_kind(general::Ref variable);

}  // namespace trilemma::coq
