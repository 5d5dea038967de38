#pragma once

#include <functional>
#include <string>
#include <vector>

#include "certificates/check/checker.hpp"
#include "certificates/coq/precheck.hpp"
#include "certificates/coq/translator.hpp"

namespace trilemma::coq {

/// Writes proofs that Coq checks by calculating at the instance of a certificate.
class Calculation {
 public:
  /// `verified` must outlive this. Throws NotExportable, or OutOfBudget.
  Calculation(const Verified& verified, Budget& budget);

  /// The size from which on the calculation covers the unbounded pools.
  [[nodiscard]] std::string write_threshold() const { return plan_.min_pool_size.to_literal(); }
  [[nodiscard]] CoqTerm write_witness_value(const Variable& variable, Dialect dialect) const;

  /// A translator to the proof dialect, for terms inside the body of write_tactics.
  [[nodiscard]] Translator make_translator(const std::vector<NodeId>& roots) const;
  /// Tactics that prove P from `write_body`, which gives a proof of `witness_ok _ P` that mentions
  /// `roots`. Each unbounded pool v is in scope by its proof name, and so is its bound large_v.
  [[nodiscard]] std::string write_tactics(
      const std::vector<NodeId>& roots,
      const std::function<CoqTerm(Translator&)>& write_body) const;

 private:
  /// Declares the variables, and none of the expanded limits.
  [[nodiscard]] Translator make_variable_translator(const std::vector<NodeId>& roots) const;
  /// `body`, whose type is `type`, in the scope of the witness and of the bindings of `translator`.
  [[nodiscard]] CoqTerm wrap_in_witness(Translator& translator, std::string_view type,
                                        const CoqTerm& body) const;

  const Claim& claim_;
  const InstanceProof& proof_;
  ExportPlan plan_;
  std::vector<const Variable*> fixed_variables_;
  std::vector<const Variable*> unbounded_variables_;
};

}  // namespace trilemma::coq
