#pragma once

#include <string>

#include "properties/calculation/claim_syntax.hpp"
#include "properties/calculation/curation_steps.hpp"
#include "properties/calculation/witness_evaluator.hpp"

namespace trilemma {

/// Appends to a calculation the value of a term, after the values of the terms that it uses.
class StepWriter {
 public:
  /// Both references must outlive it.
  StepWriter(const ClaimSyntax& claim, WitnessEvaluator& evaluator)
      : claim_(claim), evaluator_(evaluator) {}

  /// Appends the steps for the definitions, rounds, weights and limits in `expr`, each once.
  void append_dependencies(const syntax::Expr& expr, const NameSet& bound_names = {});
  /// Appends the value of `expr`, with a decimal of `digits` digits, unless it is a literal.
  void append_result(const syntax::Expr& expr, int digits);
  void append_sentence(std::string sentence) { steps_.push_back({std::move(sentence)}); }
  /// Appends "Take name = value", in one sentence with any such bindings directly before it.
  void append_binding(const Assignment& binding);

  /// The body of the `let` that `expr` names or calls, with the arguments substituted.
  [[nodiscard]] std::optional<std::string> expand_definition(const syntax::Expr& expr) const;
  [[nodiscard]] const Calculation& get_steps() const { return steps_; }

 private:
  [[nodiscard]] bool is_builtin_call(const syntax::Expr& expr, std::string_view name) const;
  [[nodiscard]] bool is_arithmetic(const syntax::Expr& expr) const;
  /// Whether `text` has no step yet, and the calculation has room for one.
  bool mark_visited(const std::string& text);
  void append_definition(const std::string& text, const std::string& body);
  void append_equation(const std::string& text, const std::string& body);
  void append_round(const syntax::Expr& round);
  void append_weight(const CurationTexts& arguments, const std::string& state = "");
  void append_curation(const syntax::Expr& call);
  void append_long_run(const std::string& loop_name);
  void append_values_of_operands(const syntax::Expr& expr);
  /// The arithmetic of `expr` on the values of its operands, if it is arithmetic on numbers.
  std::optional<ChainTerm> substitute_values(const syntax::Expr& expr, int digits);
  /// Appends `chain`, completed by the value of its first term.
  void append_chain(std::vector<ChainTerm> chain, int digits = default_calculation_digits);

  const ClaimSyntax& claim_;
  WitnessEvaluator& evaluator_;
  Calculation steps_;
  NameSet visited_texts_;
};

}  // namespace trilemma
