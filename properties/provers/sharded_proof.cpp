#include "properties/provers/sharded_proof.hpp"

#include <algorithm>
#include <atomic>
#include <string_view>

#include "core/runtime/parallel.hpp"
#include "properties/provers/box/box_prover.hpp"
#include "properties/provers/region/case_rules.hpp"

namespace trilemma::proof {
namespace {

using Rule = Tree::Rule;

/// Cases differ in cost by orders of magnitude, so each shard needs many.
constexpr std::size_t cases_per_shard = 64;
constexpr std::size_t max_cases = 5000;

Tree make_open_leaf() { return {.rule = Rule::boxes, .boxes = {open_box}}; }

struct Case {
  Region region;
  Tree* leaf = nullptr;
};

/// Returns the divisions after which both provers still apply, in order of application. Sorting the
/// states comes first, as any other division of states breaks their symmetry.
std::vector<Tree> find_common_rules(const Claim& claim) {
  const bool is_bounded = find_unbounded_variable(claim) == nullptr;
  std::vector<Tree> rules;
  for (const Variable& variable : claim.variables) {
    if (!is_universal(variable) || !is_used_in_conclusion(claim, variable)) continue;
    if (variable.kind == Kind::real || (variable.kind == Kind::reward && is_bounded)) continue;
    if (variable.kind == Kind::reward) rules.push_back({Rule::sorted, variable.name});
    const bool is_integer = variable.kind == Kind::pool || variable.kind == Kind::integer;
    rules.push_back({is_integer ? Rule::values : Rule::cases, variable.name});
  }
  std::ranges::stable_partition(rules, [](const Tree& rule) { return rule.rule == Rule::sorted; });
  return rules;
}

void append_subregions(Tree& node, Division division, std::vector<Case>& cases) {
  node = std::move(division.tree);
  for (std::size_t i = 0; i < division.subregions.size(); ++i) {
    node.children[i] = make_open_leaf();
    cases.push_back({std::move(division.subregions[i]), &node.children[i]});
  }
}

/// Builds a tree of open leaves at `root`, and returns its leaves.
std::vector<Case> build_cases(const Claim& claim, long shard_count, Tree& root, Budget& budget) {
  std::vector<Case> cases;
  append_subregions(root, apply_rule(claim, {}, {}, {Rule::states}, budget), cases);
  for (const Tree& rule : find_common_rules(claim)) {
    if (cases.size() >= cases_per_shard * shard_count) break;
    std::vector<Case> refined_cases;
    for (Case& proof_case : cases) {
      try {
        if (refined_cases.size() >= max_cases) throw UnsupportedClaim("the case limit is reached");
        append_subregions(*proof_case.leaf, apply_rule(claim, {}, proof_case.region, rule, budget),
                          refined_cases);
      } catch (const UnsupportedClaim&) {
        refined_cases.push_back(std::move(proof_case));
      }
    }
    cases = std::move(refined_cases);
  }
  return cases;
}

ProverResult solve_cases(const Claim& claim, const std::vector<Case>& cases,
                         const BudgetLimits& budget_limits) {
  std::vector<ProverResult> results(cases.size());
  std::atomic<std::size_t> first_failed_index{cases.size()};
  for_each_index(cases.size(), [&](std::size_t i) {
    // One failure rules out a proof. Earlier cases still run, so that the first failure is the same
    // for any thread count.
    if (i > first_failed_index) return;
    ProofTask task;
    task.region = cases[i].region;
    results[i] = find_proof(claim, task, budget_limits);
    if (!results[i].is_complete) first_failed_index = i;
  });
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (!results[i].is_complete) return std::move(results[i]);
    *cases[i].leaf = std::move(*results[i].tree);
  }
  return {.is_complete = true};
}

bool is_split(char step) { return step != open_box && step != closed_box; }

/// Removes the first complete subtree from `steps`, which is in prefix order, and returns it.
std::string_view pop_subtree(std::string_view& steps) {
  std::size_t length = 0;
  for (long pending_node_count = 1; pending_node_count > 0 && length < steps.size(); ++length)
    pending_node_count += is_split(steps[length]) ? 1 : -1;
  const std::string_view tree = steps.substr(0, length);
  steps.remove_prefix(length);
  return tree;
}

std::string merge_box_steps(std::string_view lhs_steps, std::string_view rhs_steps) {
  std::string merged_steps;
  while (!lhs_steps.empty() && !rhs_steps.empty()) {
    if (lhs_steps[0] == rhs_steps[0]) {
      merged_steps += lhs_steps[0];
      lhs_steps.remove_prefix(1);
      rhs_steps.remove_prefix(1);
      continue;
    }
    const std::string_view lhs = pop_subtree(lhs_steps);
    const std::string_view rhs = pop_subtree(rhs_steps);
    merged_steps += lhs[0] == open_box || rhs.find(open_box) == rhs.npos ? rhs : lhs;
  }
  return merged_steps.append(lhs_steps);
}

}  // namespace

bool is_sharded_by_boxes(const Claim& claim) {
  const auto is_irrational = [](const Node& node) {
    return node.op == Op::exp || node.op == Op::log || node.op == Op::sqrt ||
           node.op == Op::weight || node.op == Op::curate;
  };
  return find_unbounded_variable(claim) == nullptr &&
         std::ranges::any_of(claim.graph.nodes, is_irrational);
}

ProverResult find_shard_proof(const Claim& claim, Shard shard, const BudgetLimits& budget_limits) {
  if (shard.count == 1 || is_sharded_by_boxes(claim))
    return find_proof(claim, {.shard = shard}, budget_limits);
  try {
    Budget budget = budget_limits.make_budget();
    Tree root;
    const std::vector<Case> all_cases = build_cases(claim, shard.count, root, budget);
    std::vector<Case> shard_cases;
    for (std::size_t i = 0; i < all_cases.size(); ++i) {
      if (shard.owns_case(i)) shard_cases.push_back(all_cases[i]);
    }
    ProverResult prover_result = solve_cases(claim, shard_cases, budget_limits);
    prover_result.tree = prover_result.is_complete ? std::optional(std::move(root)) : std::nullopt;
    return prover_result;
  } catch (const UnsupportedClaim& error) {
    return {.failure_reason = error.what()};
  } catch (const OutOfBudget& error) {
    return {.failure_reason = error.what()};
  }
}

bool has_open_leaves(const Tree& tree) {
  return tree.boxes.find(open_box) != std::string::npos ||
         std::ranges::any_of(tree.children, has_open_leaves);
}

void merge_proof_trees(Tree& tree, const Tree& other) {
  if (!has_open_leaves(tree)) return;
  if (!has_open_leaves(other)) {
    tree = other;
  } else if (tree.rule == other.rule && tree.variable == other.variable &&
             tree.children.size() == other.children.size()) {
    tree.boxes = merge_box_steps(tree.boxes, other.boxes);
    for (std::size_t i = 0; i < tree.children.size(); ++i)
      merge_proof_trees(tree.children[i], other.children[i]);
  }
}

}  // namespace trilemma::proof
