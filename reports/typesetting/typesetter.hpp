#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "properties/calculation/claim_syntax.hpp"
#include "reports/typesetting/document.hpp"

namespace trilemma::reports {

/// Translates the expressions of one claim to mathematical notation.
class Typesetter {
 public:
  /// Both references must outlive it. It adds the name of each built-in function that it typesets
  /// to `used_builtins`.
  Typesetter(const ClaimSyntax& claim, NameSet& used_builtins);

  [[nodiscard]] Math typeset_expression(const syntax::Expr& expr);
  /// In the step of a recurrence, the name of each recurrence stands for its value in round t.
  [[nodiscard]] Math typeset_step(const syntax::Expr& step);
  /// The body of a `let`, whose parameters hide the claim's names.
  [[nodiscard]] Math typeset_body(const syntax::Line& definition);
  /// Text that is not an expression is typeset verbatim.
  [[nodiscard]] Math typeset_text(const std::string& text);
  /// Distinct names of the claim get distinct notations.
  [[nodiscard]] Math typeset_identifier(std::string_view name) const;
  /// `name ∈ (a, b]` without the name.
  [[nodiscard]] Math typeset_range(const syntax::Range& range);
  /// `names`, which `declaration` declares, with the set of their values, as in p, q ∈ 𝒫(X).
  [[nodiscard]] Math typeset_declaration(const std::vector<std::string>& names,
                                         const syntax::Line& declaration);
  /// Whether `expr` is a comparison, a connective or a quantifier.
  [[nodiscard]] bool is_formula(const syntax::Expr& expr);

 private:
  /// How tightly the notation binds, in increasing order.
  enum class Level : std::uint8_t {
    quantifier,
    implication,
    disjunction,
    conjunction,
    comparison,
    set_operation,
    sum,
    prefix_operator,
    product,
    fraction,
    power,
    atom,
  };
  struct Notation {
    Math math;
    Level level = Level::atom;
  };
  using Arguments = std::vector<syntax::ExprPtr>;

  // typesetter.cpp
  Notation translate_expression(const syntax::Expr& expr);
  /// In parentheses unless it binds at least as tightly as `level`.
  Math translate_operand(const syntax::Expr& expr, Level level = Level::quantifier);
  Math translate_script(const syntax::Expr& expr);
  Math translate_list(const Arguments& entries);
  /// The last part of `binder`, in which its name is bound.
  Math translate_bound_body(const syntax::Expr& binder, Level level = Level::quantifier);
  /// `x ∈ S`, `t ∈ [a, b] ∩ ℤ` or `t ≥ 0`, for `bound_names` or else the name of `binder`.
  Math translate_domain(const syntax::Expr& binder, std::vector<std::string> bound_names = {});
  Notation translate_name(const std::string& name);
  Notation translate_unary(const syntax::Expr& expr);
  Notation translate_binary(const syntax::Expr& expr);
  Notation translate_connective(const syntax::Expr& expr);
  Notation translate_product(const syntax::Expr& expr);
  Notation translate_quotient(const syntax::Expr& expr);
  Notation translate_quantifier(const syntax::Expr& expr);
  Math translate_fraction_part(const syntax::Expr& expr);
  [[nodiscard]] std::string get_relation_symbol(const syntax::Expr& comparison) const;
  [[nodiscard]] bool is_set(const syntax::Expr& expr) const;
  [[nodiscard]] bool is_bound(std::string_view name) const;
  /// Whether `name` has its built-in meaning here.
  [[nodiscard]] bool is_builtin(std::string_view name) const;

  // typesetter_calls.cpp
  Notation translate_call(const syntax::Expr& call);
  std::optional<Notation> translate_scalar_call(std::string_view name, const Arguments& arguments);
  std::optional<Notation> translate_probability_call(std::string_view name,
                                                     const Arguments& arguments);
  std::optional<Notation> translate_long_run_call(std::string_view name,
                                                  const Arguments& arguments);
  /// A call of `name` whose argument is `i in S: ...` or `n -> inf: ...`.
  Notation translate_binder_call(std::string_view name, const syntax::Expr& binder);
  Notation translate_reduction(std::string_view name, const syntax::Expr& argument);

  const ClaimSyntax& claim_;
  NameSet& used_builtins_;
  /// The variables and definitions whose values are sets.
  NameSet set_names_;
  /// The names that typeset_name would not distinguish from another name, or from a round.
  NameSet ambiguous_names_;
  std::vector<std::string> bound_names_;
  bool is_in_step_ = false;
  /// In a subscript or superscript, a quotient is written with a slash.
  bool is_in_script_ = false;
};

/// `text`, in which each word that is a symbol of `claim`, such as K0 or rho, is typeset.
[[nodiscard]] RichText typeset_prose(const std::string& text, const Claim& claim);

/// The text between two `$` of `sentence` is an expression of the claim language.
[[nodiscard]] RichText typeset_sentence(const std::string& sentence, Typesetter& typesetter);

}  // namespace trilemma::reports
