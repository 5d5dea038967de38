#include "properties/provers/algebra/algebra_prover.hpp"

#include <algorithm>

#include "core/runtime/parallel.hpp"
#include "properties/provers/algebra/pivots.hpp"
#include "properties/provers/region/case_rules.hpp"

namespace trilemma::proof {
namespace {

/// Limits per case. A certificate nests two levels for each split, and its depth limit is 200.
constexpr int max_split_depth = 24;
constexpr int max_splits = 200;

using Failures = std::vector<std::pair<Method, AlgebraOutcome>>;

/// Searches for splits and methods within one case, on one thread.
class CaseSolver {
 public:
  CaseSolver(const Obligations& obligations, Curation curation, Budget& budget)
      : obligations_(obligations), curation_(curation), budget_(budget) {}

  /// Throws NeedsCases, OutOfReach or OutOfBudget.
  std::optional<Tree> solve_region(const Region& region, int depth = 0) {
    Failures failures;
    bool uses_order = false;
    bool uses_rounds = false;
    std::optional<Pivot> pivot;
    for (Method method : methods) {
      // Try pivots from the hypotheses before the higher-order bounds.
      if (method.order == 1) pivot = find_hypothesis_pivot(region, failures);
      if (pivot) break;
      method.opaque = curation_ == Curation::opaque;
      if ((method.order > 0 && !uses_order) ||
          ((method.induction || method.first_rounds > 0) && !uses_rounds))
        continue;
      try {
        AlgebraOutcome outcome = try_algebra(obligations_, region, method, budget_);
        if (outcome.holds) return Tree{.rule = Tree::Rule::algebra, .method = method};
        uses_order = uses_order || outcome.used_order;
        uses_rounds = uses_rounds || outcome.used_rounds;
        failures.emplace_back(method, std::move(outcome));
      } catch (const UnsupportedClaim&) {
        if (failures.empty() && depth == 0) throw;
        if (failures.empty()) return std::nullopt;
      }
    }
    if (depth == max_split_depth || ++split_count_ > max_splits) return std::nullopt;
    if (!pivot) pivot = choose_pivot(region, failures);
    failures.clear();
    if (!pivot) return std::nullopt;
    auto [tree, subregions] = split_region(region, *pivot);
    for (std::size_t i = 0; i < subregions.size(); ++i) {
      auto child = solve_region(subregions[i], depth + 1);
      if (!child) return std::nullopt;
      tree.children[i] = std::move(*child);
    }
    return tree;
  }

 private:
  static constexpr std::array<Method, 7> methods{
      {{0, 0, false}, {0, 0, true}, {0, 1, false}, {0, 1, true}, {1}, {2}, {4}}};

  Division split_region(const Region& region, const Pivot& pivot) {
    return apply_rule(obligations_.get_claim(), {}, region,
                      {.rule = Tree::Rule::split, .pivot = pivot}, budget_);
  }

  /// Returns a pivot that turns a sign assumed by the failing path into a fact about the
  /// generators.
  static std::optional<Pivot> find_hypothesis_pivot(const Region& region,
                                                    const Failures& failures) {
    for (const auto& [method, outcome] : failures) {
      for (std::size_t i = 0; i + 1 < outcome.undecided_signs.size(); ++i) {
        const auto pivots =
            find_pivots(outcome.undecided_signs[i].number, region, outcome.used_order);
        if (!pivots.empty()) return pivots[0];
      }
    }
    return std::nullopt;
  }

  std::optional<Pivot> choose_pivot(const Region& region, const Failures& failures) {
    if (auto pivot = find_hypothesis_pivot(region, failures)) return pivot;
    for (const auto& [method, outcome] : failures) {
      if (outcome.undecided_signs.empty()) continue;
      const auto pivots =
          find_pivots(outcome.undecided_signs.back().number, region, outcome.used_order);
      if (has_numeric_counterexample(outcome, budget_)) continue;
      return pivots.empty() ? find_best_ordering(region, method) : pivots[0];
    }
    return std::nullopt;
  }

  std::optional<Pivot> find_best_ordering(const Region& region, Method method) {
    std::optional<Pivot> best;
    double min_score = HUGE_VAL;
    for (const Pivot& pivot : find_ordering_pivots(obligations_.get_claim(), region)) {
      double score = 0;
      for (const Region& subregion : split_region(region, pivot).subregions) {
        try {
          if (score < min_score)
            score += compute_sign_mixture(try_algebra(obligations_, subregion, method, budget_));
        } catch (const UnsupportedClaim&) {
          score = HUGE_VAL;
        }
      }
      if (score < min_score) best = pivot;
      min_score = std::min(min_score, score);
    }
    return best;
  }

  const Obligations& obligations_;
  Curation curation_;
  Budget& budget_;
  int split_count_ = 0;
};

class AlgebraProver {
 public:
  AlgebraProver(const Obligations& obligations, const Scope& scope, Curation curation,
                SharedBudget& shared_budget)
      : obligations_(obligations),
        claim_(obligations.get_claim()),
        scope_(scope),
        curation_(curation),
        shared_budget_(shared_budget) {}

  Tree solve_region(const Region& region) {
    if (region.states == 0) return solve_each_state_count();
    std::size_t variable = 0;
    try {
      auto tree = shared_budget_.run_task([&](Budget& budget) {
        return CaseSolver(obligations_, curation_, budget).solve_region(region);
      });
      if (!tree) throw UnsupportedClaim("the signs of the coefficients do not settle a case");
      return std::move(*tree);
    } catch (const CaseSplitRequired& case_request) {
      variable = case_request.variable;
    }
    return solve_subregions(shared_budget_.run_task(
        [&](Budget& budget) { return split_into_cases(region, variable, budget); }));
  }

 private:
  /// State counts run sequentially in ascending order, as small ones fail fastest.
  Tree solve_each_state_count() {
    Division sizes = shared_budget_.run_task([&](Budget& budget) {
      return apply_rule(claim_, scope_, {}, {Tree::Rule::states}, budget);
    });
    for (std::size_t i = 0; i < sizes.subregions.size(); ++i)
      sizes.tree.children[i] = solve_region(sizes.subregions[i]);
    return std::move(sizes.tree);
  }

  /// An exception in one subregion cancels those that have not started.
  Tree solve_subregions(Division division) {
    for_each_index(division.subregions.size(), [&](std::size_t i) {
      division.tree.children[i] = solve_region(division.subregions[i]);
    });
    return std::move(division.tree);
  }

  /// The symmetry of the states is used to sort a reward before a split on another variable breaks
  /// it.
  Division split_into_cases(const Region& region, std::size_t variable, Budget& budget) const {
    const Variable* reward = &claim_.variables[variable];
    if (get_type(reward->kind) == Type::number || !is_symmetric(claim_, region))
      return divide_by_variable(claim_, scope_, region, variable, budget);
    const auto is_sortable = [&](const Variable& other) {
      return other.kind == Kind::reward && is_universal(other) &&
             is_used_in_conclusion(claim_, other);
    };
    if (reward->kind != Kind::reward) {
      const auto found = std::ranges::find_if(claim_.variables, is_sortable);
      if (found == claim_.variables.end())
        return divide_by_variable(claim_, scope_, region, variable, budget);
      reward = &*found;
    }
    return apply_rule(claim_, scope_, region, {Tree::Rule::sorted, reward->name}, budget);
  }

  const Obligations& obligations_;
  const Claim& claim_;
  const Scope& scope_;
  Curation curation_;
  SharedBudget& shared_budget_;
};

}  // namespace

Tree find_algebraic_proof(const Obligations& obligations, const ProofTask& task, Curation curation,
                          SharedBudget& shared_budget) {
  Tree tree =
      AlgebraProver(obligations, task.scope, curation, shared_budget).solve_region(task.region);
  if (shared_budget.is_exhausted()) throw OutOfBudget();
  return tree;
}

}  // namespace trilemma::proof
