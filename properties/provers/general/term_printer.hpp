#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "properties/provers/general/claim_patterns.hpp"

namespace trilemma::general {

/// Prints the terms of the current TermStore as claim text, in the names of one claim. A name or a
/// call replaces a subterm only if its translation is that subterm, so the text means the term.
class TermPrinter {
 public:
  /// How the indicator of a formula F is written: `(if F then 1 else 0)`, or `[F]`.
  enum class Indicators : std::uint8_t { conditional, bracket };

  /// A name for a state or a loop that the claim language cannot express.
  struct Definition {
    Ref term = nullptr;
    std::string name;
    /// A noun phrase, such as "a maximiser of r".
    std::string description;
  };

  /// `claim` must outlive this.
  TermPrinter(const Claim& claim, const Bindings& bindings,
              Indicators indicators = Indicators::conditional);

  /// Recognises the claim's definitions at the variables of a lemma too, as primed names.
  void add_lemma_variables(const std::vector<Ref>& variables);

  /// An expression of any shape. An inequality that the claim states keeps the claim's sides.
  [[nodiscard]] std::string format_term(Ref expr);
  /// `term` > 0 or `term` >= 0, with two sides whose difference is exactly `term`.
  [[nodiscard]] std::string format_inequality(const Polynomial& term, bool is_strict);
  /// `term` without the positive factor that its summands share once the claim's names are used.
  [[nodiscard]] Polynomial reduce_inequality(const Polynomial& term);
  /// As format_term, for the definition of `name`, which the text does not use.
  [[nodiscard]] std::string format_value(const std::string& name, Ref value);
  /// `term`, in parentheses if it is a sum.
  [[nodiscard]] std::string format_factor(const Polynomial& term);
  /// Whether the latest text is complete, and uses only the claim language and the claim's names.
  [[nodiscard]] bool is_claim_text() const { return is_claim_text_; }
  /// Whether any text so far has an indicator in brackets.
  [[nodiscard]] bool has_brackets() const { return has_brackets_; }

  /// Gives a free variable a fresh name, or the name of `namesake`, until release_variable.
  std::string name_variable(Ref variable, Ref namesake = nullptr);
  /// Releases the latest name from name_variable.
  void release_variable();
  /// The definitions that the texts since the previous call introduced, each after those it uses.
  [[nodiscard]] std::vector<Definition> take_definitions();

 private:
  /// From the loosest binding to the tightest.
  enum class Precedence : std::uint8_t {
    quantifier,
    implication,
    disjunction,
    conjunction,
    comparison,
    set_union,
    intersection,
    sum,
    product,
    power,
    atom,
  };
  struct Text {
    std::string text;
    Precedence precedence = Precedence::atom;
    /// The text, in parentheses if it binds less tightly than `minimum`.
    [[nodiscard]] std::string enclose_below(Precedence minimum) const;
  };
  using FormatText = std::function<Text()>;
  /// A polynomial that is printed as one factor.
  struct Alias {
    Polynomial value;
    /// Empty for a sum in parentheses.
    FormatText format;
    /// If set, the alias applies only if it removes each occurrence of this atom.
    Ref absorbed_atom = nullptr;
  };
  struct Binder {
    Ref variable = nullptr;
    std::string name;
    bool is_named_in_text = false;
  };
  /// A set, and the formula that one state is in it.
  struct Membership {
    Ref formula = nullptr;
    FormatText format;
  };
  struct Sides {
    Text lesser;
    Text greater;
    bool is_lesser_constant = false;
  };

  // term_printer.cpp
  std::string format_bounded(const FormatText& format);
  /// Counts one subterm, and returns false once the text is too large to continue.
  bool admit_subterm();
  [[nodiscard]] std::string find_fresh_name(const std::vector<std::string>& stems,
                                            const std::string& suffix = "") const;
  Text format_expr(Ref expr);
  Text format_variable(Ref variable);
  Text format_state(Ref state);
  Text format_loop(Ref loop);
  Text format_table(Ref table);
  Text format_function(Ref function);
  Text format_entry(const Text& function, Ref state);
  Text format_call(std::string_view name, const std::vector<Ref>& arguments);
  /// `name(function)` or `name(function on set)`.
  Text format_reduction(std::string_view name, Ref function, Ref set);
  /// Whether the maximiser `choice` of f is better described as a minimiser of -f.
  static bool is_minimiser(Ref choice);
  /// `prefix` and `max(f on S)` for the maximiser `choice` of f on S, or `min(-f on S)`.
  Text format_extremum(std::string_view prefix, Ref choice);
  /// A node of the claim, with the arithmetic as the claim writes it.
  Text format_node(const PatternInstance& instance, NodeId id);
  Text format_node_call(const PatternInstance& instance, NodeId id);

  // term_printer_numbers.cpp
  Text format_number(const Polynomial& term);
  Text format_folded(const Polynomial& term);
  /// `coefficient` is positive.
  Text format_product(Fraction coefficient, const std::vector<Factor>& factors,
                      const std::string& last_factor = "");
  Text format_atom(Ref atom);
  Text format_indicator(Ref formula);
  Text format_max(Ref atom);
  Text format_recurrence(Ref atom);
  /// A sum atom as a function without indicators, and the set over which it is summed.
  static std::pair<Ref, Ref> split_sum(Ref atom);
  Text format_sum_atom(Ref atom);
  Text format_sum(Ref function, Ref set);
  Sides format_sides(const Polynomial& term);

  // term_printer_aliases.cpp
  /// An equal polynomial, in which a denominator atom stands for each alias that was found.
  Polynomial fold_aliases(const Polynomial& term);
  std::vector<Alias> list_aliases(const Polynomial& term);
  void add_claim_aliases(Ref number, std::vector<Alias>& aliases);
  void add_curation_aliases(Ref number, std::vector<Alias>& aliases);
  void add_sum_aliases(Ref number, std::vector<Alias>& aliases);

  // term_printer_formulas.cpp
  Text format_formula(Ref formula);
  Text format_conjunction(std::vector<Ref> parts);
  Text format_disjunction(Ref formula);
  Text format_quantifier(Ref formula);
  /// `relation` is "<", "<=", "==" or "!=".
  Text format_relation(const Polynomial& term, std::string_view relation, bool is_exact);
  std::optional<Sides> find_written_sides(const Polynomial& term, bool is_strict, bool is_exact);
  Text format_set(Ref set);
  std::vector<Membership> list_memberships(const std::vector<Ref>& parts, Ref state,
                                           bool is_domain);
  /// Removes the conjuncts that say that `state` is in a set, and returns the set. Supports and
  /// singletons count only for the domain of a binder.
  std::optional<Text> extract_set(std::vector<Ref>& parts, Ref state, bool is_domain);

  ClaimPatterns patterns_;
  Indicators indicators_;
  std::vector<Binder> binders_;
  std::vector<Definition> definitions_;
  std::vector<Definition> new_definitions_;
  /// By the denominator atom that stands for an alias.
  std::unordered_map<Ref, FormatText> alias_formats_;
  /// The aliases that are being printed. Their texts do not use them again.
  std::vector<Ref> active_aliases_;
  std::string hidden_name_;
  /// The state at which functions are written without an argument, as in `p * f`.
  Ref implicit_state_ = nullptr;
  int remaining_subterms_ = 0;
  bool is_claim_text_ = true;
  bool has_brackets_ = false;
};

/// Whether `expr` is a variable of a lemma, whose name is its name there after some primes.
[[nodiscard]] bool is_lemma_variable(Ref expr);

/// The range of a variable as a noun, such as "round" or "positive distribution".
[[nodiscard]] std::string describe_range(Ref variable);

/// `expr` without the names of a claim.
[[nodiscard]] std::string format_expr(Ref expr);

}  // namespace trilemma::general
