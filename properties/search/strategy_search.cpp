#include "properties/search/strategy_search.hpp"

#include <algorithm>

#include "certificates/check/checker.hpp"
#include "certificates/check/leaf_evaluator.hpp"
#include "properties/provers/loop/loop_facts.hpp"
#include "properties/search/choice_boxes.hpp"
#include "properties/search/strategy_candidates.hpp"
#include "properties/search/strategy_samples.hpp"

namespace trilemma::search {
namespace {

constexpr int max_split_depth = 24;
constexpr long max_fact_round = 40;
/// Each round of a loop over germs makes their expansions longer.
constexpr long max_germ_horizon = 2;
constexpr std::size_t max_unproved_count = 4;

class StrategySearch {
 public:
  /// Throws Rejected if the outer variables do not certainly meet their hypotheses.
  StrategySearch(StrategyTask& task, const StrategyLimits& limits, Random random, Budget& budget)
      : task_(task),
        limits_(limits),
        random_(random),
        budget_(budget),
        outer_(task.claim, task.instance, task.index, {}, budget),
        has_later_universals_(!task.list_later_universals().empty()) {
    std::vector<NodeId> roots = task.list_goals();
    for (const Statement& hypothesis : task.claim.hypotheses) roots.push_back(hypothesis.formula);
    is_reachable_ = find_reachable_nodes(task.claim.graph, roots);
    for (std::size_t id = 0; id < is_reachable_.size(); ++id) {
      const Op op = task.claim.graph.nodes[id].op;
      has_late_rounds_ =
          has_late_rounds_ ||
          (is_reachable_[id] && (op == Op::forall_round || has_category(op, OpCategory::long_run) ||
                                 has_category(op, OpCategory::asymptotic)));
    }
    task.instance.facts.clear();
    outer_.set_fact_source(make_fact_source(task.instance.facts, task.instance.horizon));
    outer_.bind_outer_variables();
    space_.emplace(task, outer_);
    bases_ = draw_later_values(task, random.fork_stream("bases"), budget);
    for (StrategyCandidate& candidate :
         generate_candidates(task, outer_, bases_, limits.max_candidate_count, random)) {
      const long horizon =
          candidate.uses_index ? std::min(limits.horizon, max_germ_horizon) : limits.horizon;
      if (!candidate.uses_index) constant_indices_.push_back(leaves_.size());
      leaves_.push_back({std::move(candidate.witness), has_late_rounds_ ? horizon : 0});
    }
    budget.charge_steps(3000 * static_cast<double>(leaves_.size()));
    if (leaves_.size() == 1) successful_indices_.push_back(0);
  }

  StrategySearchResult run_search() {
    if (auto root = cover_box({}, 0)) return {std::move(root)};
    StrategySearchResult result;
    if (has_surviving_probe_ || limits_.max_numeric_search_count == 0) return result;
    for (const std::size_t i : constant_indices_) {
      const auto is_defeated = [&](const ChoiceBox& probe) { return try_leaf(leaves_[i], probe); };
      if (result.unproved_witnesses.size() < max_unproved_count &&
          (!has_later_universals_ || std::ranges::all_of(root_probes_, is_defeated)))
        result.unproved_witnesses.push_back(leaves_[i].witness);
    }
    return result;
  }

 private:
  /// A fact covers the rounds from its own on, so the horizon must reach that round.
  LeafEvaluator::FactSource make_fact_source(std::vector<LoopFact>& facts, long& horizon) const {
    return [this, &facts, &horizon](Interpreter& interpreter, const NamedNode& loop) {
      if (!has_late_rounds_ || !is_reachable_[loop.node]) return;
      const auto fact = find_loop_fact(interpreter, loop, max_fact_round);
      if (!fact) return;
      facts.push_back(*fact);
      horizon = std::max(horizon, fact->round);
      interpreter.set_horizon(std::max(horizon, interpreter.get_settings().horizon));
    };
  }

  /// Returns `leaf` with its facts, if it defeats every choice in `box`.
  std::optional<StrategyCase> evaluate_leaf(StrategyCase leaf, const ChoiceBox& box) {
    leaf.facts.clear();
    Budget evaluation_budget(limits_.max_evaluation_steps, budget_.get_deadline());
    LeafOutcome outcome = LeafOutcome::undecided;
    try {
      LeafEvaluator evaluator(task_.claim, task_.instance, task_.index, leaf, evaluation_budget);
      evaluator.bind_outer_variables();
      evaluator.set_fact_source(make_fact_source(leaf.facts, leaf.horizon));
      outcome = evaluator.evaluate_choices(box, task_.conclusions);
    } catch (const Rejected&) {
      // The formulas do not meet a hypothesis.
    } catch (const OutOfBudget&) {
      // The whole limit is charged below.
    }
    budget_.charge_steps(30'000 + static_cast<double>(evaluation_budget.get_charged_steps()));
    last_outcome_ = outcome;
    // With other values of the later variables, the conclusion may have a value and be false.
    const bool is_defeated = outcome == LeafOutcome::fails ||
                             (outcome == LeafOutcome::undefined && !has_later_universals_);
    return is_defeated ? std::optional(std::move(leaf)) : std::nullopt;
  }

  bool try_leaf(const StrategyCase& leaf, const ChoiceBox& box) {
    return evaluate_leaf(leaf, box).has_value();
  }

  /// Adds a leaf that defeats `probe` to `successful_indices_`, unless one is there.
  bool defeat_probe(const ChoiceBox& probe) {
    const auto is_defeated = [&](std::size_t i) { return try_leaf(leaves_[i], probe); };
    if (std::ranges::any_of(successful_indices_, is_defeated)) return true;
    if (!has_later_universals_) {
      has_surviving_probe_ = last_outcome_ == LeafOutcome::holds;
      return false;
    }
    std::size_t index = 0;
    while (index < leaves_.size() && !is_defeated(index)) ++index;
    if (index == leaves_.size()) {
      const auto choice = numeric_search_count_++ < limits_.max_numeric_search_count
                              ? space_->describe_probe(probe)
                              : std::nullopt;
      const auto leaf = choice ? search_numerically(*choice) : std::nullopt;
      if (!leaf || !try_leaf(*leaf, probe)) {
        has_surviving_probe_ = true;
        return false;
      }
      leaves_.push_back(*leaf);
    }
    successful_indices_.push_back(index);
    return true;
  }

  std::optional<StrategyCase> search_numerically(const Witness& choice) {
    return find_constant_counterexample(
        task_, choice, random_.fork_stream(static_cast<std::uint64_t>(numeric_search_count_)),
        budget_);
  }

  /// Replaces each value by the shortest constant with which the leaf still defeats `box`.
  StrategyCase simplify_leaf(StrategyCase leaf, const ChoiceBox& box) {
    for (std::size_t position = 0; position < leaf.witness.size(); ++position) {
      for (const Witness& base : bases_) {
        if (measure_witness({base[position]}) >= measure_witness({leaf.witness[position]}) ||
            simplification_count_++ >= limits_.max_candidate_count)
          continue;
        StrategyCase simpler = leaf;
        simpler.witness[position] = base[position];
        if (auto result = evaluate_leaf(std::move(simpler), box)) leaf = std::move(*result);
      }
    }
    return leaf;
  }

  std::optional<StrategyCase> find_single_leaf(const ChoiceBox& box, std::size_t first_position) {
    for (std::size_t k = first_position; k < successful_indices_.size(); ++k) {
      if (auto leaf = evaluate_leaf(leaves_[successful_indices_[k]], box))
        return simplify_leaf(std::move(*leaf), box);
    }
    return std::nullopt;
  }

  /// `depth` counts the bisections above `box`.
  std::optional<StrategyCase> cover_box(const ChoiceBox& box, int depth) {
    if (auto leaf = find_single_leaf(box, 0)) return leaf;
    if (++box_count_ > limits_.max_box_count || depth > max_split_depth) return std::nullopt;
    if (const auto split = space_->find_guard_split(box)) return cover_parts(box, *split, depth);
    const std::size_t tried_count = successful_indices_.size();
    const std::vector<ChoiceBox> probes = space_->list_probes(box);
    if (depth == 0) root_probes_.insert(root_probes_.end(), probes.begin(), probes.end());
    if (!std::ranges::all_of(probes, [&](const ChoiceBox& probe) { return defeat_probe(probe); }))
      return std::nullopt;
    if (auto leaf = find_single_leaf(box, tried_count)) return leaf;
    for (std::size_t i = 0; depth == 0 && has_later_universals_ && i < leaves_.size(); ++i) {
      if (auto leaf = evaluate_leaf(leaves_[i], box)) {
        successful_indices_.push_back(i);
        return simplify_leaf(std::move(*leaf), box);
      }
    }
    const auto split = space_->find_bisection(box, depth);
    return split ? cover_parts(box, *split, depth + 1) : std::nullopt;
  }

  std::optional<StrategyCase> cover_parts(const ChoiceBox& box, const ChoiceSplit& split,
                                          int depth) {
    StrategyCase node{.variable = task_.claim.variables[split.coordinate.first].name,
                      .entry = split.coordinate.second,
                      .threshold = split.threshold.to_literal(),
                      .is_strict = split.is_strict};
    const auto [below, above] = split_box(box, split);
    for (const ChoiceBox* part : {&below, &above}) {
      auto child = cover_box(*part, depth);
      if (!child) return std::nullopt;
      if (auto leaf = child->children.empty() && has_later_universals_ ? evaluate_leaf(*child, box)
                                                                       : std::nullopt)
        return leaf;
      node.children.push_back(std::move(*child));
    }
    return node;
  }

  StrategyTask& task_;
  const StrategyLimits& limits_;
  Random random_;
  Budget& budget_;
  LeafEvaluator outer_;
  std::optional<ChoiceSpace> space_;
  bool has_later_universals_;
  bool has_late_rounds_ = false;
  std::vector<bool> is_reachable_;
  std::vector<Witness> bases_;
  /// The candidates; those without the index; and those that have defeated some choice.
  std::vector<StrategyCase> leaves_;
  std::vector<std::size_t> constant_indices_;
  std::vector<std::size_t> successful_indices_;
  std::vector<ChoiceBox> root_probes_;
  LeafOutcome last_outcome_ = LeafOutcome::undecided;
  bool has_surviving_probe_ = false;
  int box_count_ = 0;
  int numeric_search_count_ = 0;
  std::size_t simplification_count_ = 0;
};

}  // namespace

StrategySearchResult find_counter_strategy(StrategyTask& task, const StrategyLimits& limits,
                                           Random random, Budget& budget) {
  try {
    return StrategySearch(task, limits, random, budget).run_search();
  } catch (const Rejected&) {
    return {};
  }
}

}  // namespace trilemma::search
