#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "certificates/coq/statement.hpp"
#include "certificates/coq/translator.hpp"

namespace trilemma::coq {

/// Writes proofs that translate the formulas of a claim, at a fixed number of states, to the real
/// terms of theory/RealTerms.v. Any call may throw NotExportable.
class RealTermWriter {
 public:
  /// `rule` names the rule of the certificate in a refusal. `claim` must outlive this.
  RealTermWriter(const Claim& claim, int state_count, std::string rule);

  /// The commands that precede such proofs. The export needs the module SymbolicVariables.
  [[nodiscard]] static std::string write_imports();

  /// Makes the number in `slot` the next coordinate, whose value is the real `value`.
  void bind_coordinate(Slot slot, const std::string& value);
  /// Makes the entries of `variable` the next coordinates. `kind_proof` proves its kind.
  void bind_coordinates(const Variable& variable, const std::string& kind_proof);
  /// Gives `slot` the value of `formula`, which may use the variables that are bound so far.
  void bind_formula(Slot slot, Kind kind, NodeId formula);
  void bind_integer(Slot slot, long value);

  /// The values of the coordinates, as a Coq list.
  [[nodiscard]] std::string write_coordinates() const;
  [[nodiscard]] std::size_t get_coordinate_count() const { return coordinates_.size(); }

  /// The translation of a node.
  [[nodiscard]] CoqTerm write_term(NodeId id) const;
  [[nodiscard]] CoqTerm write_premise(const Premise& premise) const;
  /// `body`, which is a `witness_ok`, under the assumption that each share of a distribution is
  /// from 0 to 1.
  [[nodiscard]] CoqTerm assume_share_ranges(CoqTerm body) const;
  /// `body` with the state count, and with the function `environment` for the coordinates.
  [[nodiscard]] std::string write_scope(const std::string& environment, const CoqTerm& body) const;
  /// A tactic that proves a goal which `body`, a `witness_ok`, implies on the whole domain.
  [[nodiscard]] std::string write_box_tactic(const CoqTerm& body) const;

 private:
  [[nodiscard]] Translator make_translator(NodeId root) const;
  /// The approximate number of nodes in the real term of one entry, in which nothing is shared.
  double estimate_size(NodeId id, std::map<NodeId, double>& sizes) const;
  [[nodiscard]] double get_pool_size(NodeId id) const;
  [[noreturn]] void reject_form(const std::string& form) const;

  const Claim& claim_;
  int state_count_;
  std::string rule_;
  std::map<Slot, CoqTerm> variables_;
  std::map<Slot, long> integers_;
  std::vector<std::string> coordinates_;
  std::vector<std::string> share_ranges_;
};

/// The value of an integer literal or of its negation, if it has at most 15 digits.
[[nodiscard]] std::optional<long> read_integer_literal(const Claim& claim, NodeId id);

/// The value `formula` of `variable`, for a statement. `translator` declares its free variables.
[[nodiscard]] CoqTerm write_statement_value(const Claim& claim, const Variable& variable,
                                            NodeId formula, Translator& translator);

[[nodiscard]] bool uses_tree_rule(const proof::Tree& tree, proof::Tree::Rule rule);

}  // namespace trilemma::coq
