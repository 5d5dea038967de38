#pragma once

#include <map>
#include <string>
#include <vector>

#include "certificates/coq/operations.hpp"
#include "certificates/coq/statement.hpp"

namespace trilemma::coq {

/// Writes the nodes of a claim as values of the type `expression` of theory/Elaboration.v. Each
/// denotes a term that is convertible to the one that Translator writes in a statement. Any call
/// may throw NotExportable.
class ExpressionWriter {
 public:
  /// `claim` must outlive this.
  explicit ExpressionWriter(const Claim& claim);

  CoqTerm write_expression(NodeId id);
  CoqTerm write_premise(const Premise& premise);
  /// The definitions of the long subterms, which must precede what was written.
  [[nodiscard]] const std::string& get_definitions() const { return definitions_; }

 private:
  CoqTerm compose_expression(NodeId id);
  CoqTerm write_binder(const Node& node, const std::vector<NodeId>& operand_ids);
  /// A form of theory/Extended.v.
  CoqTerm write_extended_form(const Node& node);
  CoqTerm write_set_fold(const Node& node);
  CoqTerm write_sequence_term(const Node& node);
  CoqTerm write_entries(const Node& node);
  std::optional<CoqTerm> write_size_comparison(const Node& node);
  [[nodiscard]] CoqTerm write_index(Slot slot) const;

  const Claim& claim_;
  /// The slots of the enclosing binders, innermost first, and then those of the parameters.
  std::vector<Slot> slots_;
  std::map<std::pair<NodeId, std::vector<Slot>>, CoqTerm> cached_terms_;
  std::map<std::string, std::string> names_by_text_;
  std::string definitions_;
};

}  // namespace trilemma::coq
