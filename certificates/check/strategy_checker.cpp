#include "certificates/check/strategy_checker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "certificates/check/conditions.hpp"
#include "certificates/check/dual_claim.hpp"
#include "certificates/check/leaf_evaluator.hpp"
#include "certificates/check/tree_checker.hpp"
#include "certificates/check/witness_formula.hpp"
#include "certificates/rules/general/replay.hpp"
#include "certificates/rules/region/obligations.hpp"
#include "certificates/terms/term_store.hpp"

namespace trilemma {
namespace {

class StrategyChecker {
 public:
  StrategyChecker(const Claim& claim, const Certificate& certificate, Budget& budget)
      : claim_(claim),
        instance_(certificate.instance),
        strategy_(*certificate.strategy),
        budget_(budget) {}

  void check_strategy() {
    if (strategy_.has_dual_proof()) return check_dual_proof();
    check_case(strategy_.root, {}, {});
    require_condition(has_false_case_ || !has_undefined_case_,
                      "the conclusion has no value in any case, so is not false");
  }

 private:
  void check_dual_proof() {
    const Claim dual = make_dual_claim(claim_, instance_, strategy_);
    LeafEvaluator(claim_, instance_, "", {.witness = strategy_.root.witness}, budget_)
        .bind_outer_variables();
    if (strategy_.general) {
      const general::TermStore store(dual.states.min_count, budget_);
      general::replay_proof(dual, *strategy_.general);
      return;
    }
    // A vacuous proof shows that no choice meets the hypotheses which restrict it.
    require_condition(proof::check_tree(dual, {}, *strategy_.tree, budget_).open_boxes == 0,
                      "the proof of the dual claim leaves boxes open");
  }

  /// `witness` has the formulas of the ancestors of `node`.
  void check_case(const StrategyCase& node, std::vector<WitnessValue> witness,
                  const ChoiceBox& box) {
    witness.insert(witness.end(), node.witness.begin(), node.witness.end());
    if (node.children.empty()) return check_leaf({witness, node.horizon, node.facts}, box);
    const ChoiceSplit split = read_split(claim_, instance_, node, budget_);
    // Otherwise the value of a universal variable would depend on a later choice.
    for (std::size_t i = 0; i < split.coordinate.first; ++i) {
      const Variable& earlier = claim_.variables[i];
      const auto has_name = [&](const WitnessValue& value) { return value.name == earlier.name; };
      require_condition(
          !proof::is_universal(earlier) || std::ranges::any_of(witness, has_name) ||
              std::ranges::any_of(instance_.witness, has_name),
          fmt::format("{} needs its value before the split on {}", earlier.name, node.variable));
    }
    const auto [below, above] = split_box(box, split);
    check_case(node.children[0], witness, below);
    check_case(node.children[1], witness, above);
  }

  void check_leaf(const StrategyCase& leaf, const ChoiceBox& box) {
    require_valid_ranges({.horizon = leaf.horizon, .facts = leaf.facts});
    LeafEvaluator evaluator(claim_, instance_, strategy_.index, leaf, budget_);
    evaluator.bind_outer_variables();
    const LeafOutcome outcome = evaluator.evaluate_choices(box, strategy_.conclusions);
    require_condition(outcome <= LeafOutcome::undefined,
                      "the conclusion does not certainly fail for every choice of a case");
    has_false_case_ = has_false_case_ || (outcome == LeafOutcome::fails && evaluator.has_choice());
    has_undefined_case_ = has_undefined_case_ || outcome == LeafOutcome::undefined;
  }

  const Claim& claim_;
  const InstanceProof& instance_;
  const CounterStrategy& strategy_;
  Budget& budget_;
  bool has_false_case_ = false;
  bool has_undefined_case_ = false;
};

}  // namespace

void check_counter_strategy(const Claim& claim, const Certificate& certificate, Budget& budget) {
  const std::vector<std::size_t>& conclusions = certificate.strategy->conclusions;
  require_condition(certificate.finding == Finding::refuted &&
                        find_first_existential(claim) < claim.variables.size(),
                    "a strategy needs the verdict 'refuted' and a claim with an 'exists' variable");
  require_condition(std::ranges::count(conclusions, certificate.show) > 0 &&
                        std::ranges::max(conclusions) < claim.conclusions.size(),
                    "'shows' must include 'show', and list only conclusions of the claim");
  require_condition(!certificate.instance.root, "a strategy cannot have a root");
  require_valid_ranges(certificate.instance);
  require_allowed_sizes(claim, certificate.instance);
  reject_on_error<proof::UnsupportedClaim>([&] {
    // Throws if a `fix` or a range contradicts the order of the variables.
    std::ignore = proof::list_last_dependencies(claim);
    StrategyChecker(claim, certificate, budget).check_strategy();
  });
}

}  // namespace trilemma
