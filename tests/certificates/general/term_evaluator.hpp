#pragma once

#include <map>
#include <optional>
#include <vector>

#include "certificates/terms/expr.hpp"
#include "core/exact/budget.hpp"
#include "core/exact/value.hpp"

namespace trilemma::general {

/// Thrown if enclosures do not decide a case distinction on which a value depends.
struct Undecided {};

/// The long-run behaviour of a loop, which no finite evaluation can find.
struct KnownLoopFacts {
  /// Empty if the loop does not converge.
  Function limit;
  /// The lim sup of the t-th root of each state's mass.
  Function rates;
};

/// Evaluates terms as docs/internals/general-rules.md defines them. It reads only their structure:
/// it calls no constructor, and ignores the signs that are derived by form.
class TermEvaluator {
 public:
  struct Settings {
    int state_count = 1;
    /// The greatest absolute value among the samples of a bound integer.
    long horizon = 5;
    /// Whether a quantifier over an infinite range is decided by its samples. Otherwise it is
    /// undecided unless a sample is a counterexample or a witness.
    bool trusts_samples = true;
    Bits bits{64};
    /// After this many computed terms, all others are undecided. Under a binder nothing is cached,
    /// so the work for a term with shared parts can be exponential in its depth.
    long max_term_count = 100'000;
  };

  explicit TermEvaluator(Settings settings);

  /// The value of a family has its rows one after another.
  void assign_variable(Ref variable, const Value& value);
  /// Quantifiers also range over `value`, if it is in the range of their variable.
  void add_sample(const Value& value) { samples_.push_back(value); }
  void add_loop_facts(Ref loop, KnownLoopFacts facts) { loop_facts_[loop] = std::move(facts); }

  /// For a number, atom, state, function, table or set. Throws Undecided.
  Value evaluate_term(Ref term);
  Real evaluate_number(Ref term) { return std::get<Real>(evaluate_term(term)); }
  Function evaluate_function(Ref term) { return std::get<Function>(evaluate_term(term)); }
  Real evaluate_polynomial(const Polynomial& polynomial);
  Function evaluate_round(Ref loop, long round);
  /// Empty if enclosures do not decide the formula.
  std::optional<bool> evaluate_formula(Ref formula);

  /// Whether `value` is certainly in the range of `variable`.
  [[nodiscard]] bool is_in_range(Ref variable, const Value& value) const;
  [[nodiscard]] const Value& get_value(Ref variable) const { return values_.at(variable); }

 private:
  class Binding;

  [[nodiscard]] bool is_cacheable(Ref term) const;
  [[nodiscard]] Function make_uniform() const;
  [[nodiscard]] Function apply_loop_default(const Function& masses) const;
  [[nodiscard]] std::vector<Value> list_samples(Ref variable) const;
  [[nodiscard]] const KnownLoopFacts& get_loop_facts(Ref loop) const;
  std::size_t evaluate_state(Ref term);
  Value compute_term(Ref term);
  Value compute_lambda(Ref lambda);
  Real compute_choice(Ref choice);
  Function compute_weights(Ref atom);
  Real compute_cdf(Ref atom);
  Real compute_recurrence(Ref atom);
  Real compute_rate(Ref term);
  std::optional<bool> compute_formula(Ref formula);
  std::optional<bool> compute_quantifier(Ref formula);

  Settings settings_;
  Budget budget_;
  long term_count_ = 0;
  std::map<Ref, Value> values_;
  std::vector<Value> samples_;
  std::map<Ref, KnownLoopFacts> loop_facts_;
  /// The variables of the binders that are being evaluated. The caches hold no term with one.
  VariableSet bound_variables_;
  std::map<Ref, Value> cached_terms_;
  std::map<Ref, std::optional<bool>> cached_formulas_;
  std::map<Ref, std::vector<Function>> cached_rounds_;
  std::map<std::pair<Form, std::vector<Ref>>, Function> cached_weights_;
};

/// Whether two values of one type may be equal. An entry without a value matches any other.
[[nodiscard]] bool may_be_equal(const Value& left, const Value& right);

}  // namespace trilemma::general
