#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "properties/provers/general/scalar_ranges.hpp"
#include "properties/provers/general/scalar_terms.hpp"
#include "properties/provers/general/search.hpp"

namespace trilemma::general {

/// What a term does at one end of its range.
enum class EndKind : std::uint8_t { regular, tight, singular };

/// The options of the search that treat an inequality as one between functions of real numbers:
/// signs of derivatives, boxes and changes of variable.
class ScalarProver {
 public:
  using Options = Search::Options;

  explicit ScalarProver(Search& search) : search_(search) {}
  [[nodiscard]] static ScalarProver& get_instance(Search& search);

  /// For a goal with at most one leaf. If `is_nested`, only inside another such proof.
  void propose_univariate(Context& context, Ref goal, Options& options, bool is_nested);
  /// For a goal with several leaves. If `is_pure`, they must be variables or entries at `state(i)`,
  /// and otherwise they must not all be.
  void propose_multivariate(Context& context, Ref goal, Options& options, bool is_pure);

 private:
  /// A context whose only facts bound one eigenvariable, and whose samples are a grid.
  struct RangeContext {
    ScalarRange range;
    Ref variable = nullptr;
    Column grid;
    std::unique_ptr<Samples> samples;
    std::unique_ptr<Context> root;
    Context* context = nullptr;
  };
  /// A function `quotient` of `variable` that is least where that equals `anchor`.
  struct Descent {
    Ref variable = nullptr;
    Polynomial quotient;
    Polynomial anchor;
  };

  // scalar_prover.cpp
  const AtomRanges& get_ranges(const Context& context);
  /// Proves a conjunction of comparisons, or of disjunctions of which the samples select a part.
  Proof prove_conditions(Context& context, Ref conditions, Slack slack);
  /// Proves `goal` from `fact`, which differs from it by denominators or by its normal form.
  Proof conclude_goal(Context& context, Ref goal, Proof fact, Slack slack);
  /// Proves a premise of `mean_value` on all numbers between `lower` and `upper`.
  Proof prove_between(Context& context, Ref premise, Ref lower, Ref upper, Slack slack);
  /// For `leaf` on the side `direction` of the anchor.
  Proof prove_by_descent(Context& context, Ref goal, Ref leaf, const Descent& descent,
                         int direction, Slack slack);
  Proof prove_by_boxes(Context& context, Ref goal, const std::vector<Ref>& leaves,
                       const Proofs& constraints, Slack slack);
  Proof prove_by_substitution(Context& context, Ref goal, Ref leaf, const Polynomial& value,
                              Proof equation, Slack slack);
  void propose_exact_roots(Context& context, Ref goal, Options& options);

  // scalar_univariate.cpp
  RangeContext& get_range_context(const ScalarRange& range);
  /// Proves the sign of `term` for all values of `leaf` in `range`, and returns the instance at
  /// `value`.
  Proof prove_on_range(Context& context, Ref inequality, Ref leaf, const ScalarRange& range,
                       const Polynomial& value, Slack slack);
  /// The innermost range, if `context` has its facts and `leaf` is its variable.
  [[nodiscard]] const RangeContext* find_scope(const Context& context, Ref leaf) const;
  Proof prove_factored(Context& context, Ref goal, const Polynomial& distance,
                       const Polynomial& cofactor, Slack slack);
  void propose_range_options(const RangeContext& scope, Context& context, Ref goal,
                             Options& options);
  void add_split_option(const RangeContext& scope, Ref goal, Fraction point, Options& options);
  void add_root_option(const RangeContext& scope, Context& context, Ref goal, Options& options);
  void add_inversion_option(const RangeContext& scope, Context& context, Ref goal,
                            Options& options);
  void add_monotone_options(const RangeContext& scope, Context& context, Ref goal,
                            const std::array<EndKind, 2>& kinds, Options& options);

  // scalar_multivariate.cpp
  /// That the sum of `function` is `total`, which is the sum of its entries in a space of fixed
  /// size.
  Proof expand_sum(Context& context, Ref function, Polynomial& total, Slack slack);
  void propose_expansion(Context& context, Ref goal, Options& options);
  void propose_eliminations(Context& context, Ref goal, Options& options);
  void propose_boxes(Context& context, Ref goal, Options& options);
  void propose_descents(Context& context, Ref goal, Options& options);

  Search& search_;
  std::unordered_map<const Context*, AtomRanges> ranges_;
  /// By the condition on the variable.
  std::map<std::pair<Ref, Sign>, RangeContext> range_contexts_;
  std::map<std::pair<const RangeContext*, Ref>, Proof> theorems_;
  /// By the arguments of `boxes`, the highest step count with which it failed.
  std::map<Arguments, std::int64_t> failed_box_steps_;
  /// Set while only bounds or a change of normal form remain to be proved.
  bool is_closing_ = false;
  int descent_depth_ = 0;
  /// The goals of prove_on_range that are being proved, outermost first.
  std::vector<std::pair<const RangeContext*, Ref>> active_goals_;
};

}  // namespace trilemma::general
