#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/language/claim.hpp"

/// The Coq theory that is compiled into the program.
namespace trilemma::coq {

/// One file of theory/, named without its extension, as a module of a larger file.
[[nodiscard]] std::string render_module(const std::string& file);

/// The text of one file of theory/, named without its extension.
[[nodiscard]] std::string_view get_module_source(const std::string& file);

/// The files `roots` of theory/ and those that they require, each after its requirements.
[[nodiscard]] std::vector<std::string> list_modules(const std::set<std::string>& roots);

/// The files of theory/ whose names qualify an identifier in `text`, as in `Ratios.masses_ratios`.
[[nodiscard]] std::set<std::string> list_qualifying_modules(std::string_view text);

/// The files `roots` and those that they require, as the prefix of one file.
[[nodiscard]] std::string render_theory(const std::set<std::string>& roots);

/// The commands with which a file loads those modules from the compiled library `Trilemma`.
[[nodiscard]] std::string render_requirements(const std::set<std::string>& roots);

/// The text of all files of theory/.
[[nodiscard]] std::string concatenate_theory();

/// The theory's proof of an axiom of general proofs.
struct RuleProof {
  std::string module;
  /// A Coq term of the type `axiom` of theory/Clauses.v.
  std::string axiom;
};
[[nodiscard]] std::optional<RuleProof> find_rule_proof(const std::string& rule);

/// The names of the theorems of theory/Claims.v, by their statements without comments or layout.
[[nodiscard]] const std::map<std::string, std::string>& get_claim_theorems();

/// The name of the theorem in theory/Claims.v that states `claim`, with all its conclusions. The
/// lookup key is the claim's translation, not its name.
[[nodiscard]] std::optional<std::string> find_claim_theorem(const Claim& claim);

}  // namespace trilemma::coq
