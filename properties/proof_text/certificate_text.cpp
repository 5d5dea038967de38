#include "properties/proof_text/certificate_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "certificates/arithmetic/unsupported_claim.hpp"
#include "certificates/check/dual_claim.hpp"
#include "core/exact/numeric_environment.hpp"

namespace trilemma {
namespace {

using TreeRule = proof::Tree::Rule;

/// Seconds of work, whereas the proofs of the libraries need at most a tenth of a second.
constexpr std::int64_t max_explanation_steps = 3'000'000'000;

/// In the order of Tree::Rule. docs/internals/proof-rules.md has the complete statements.
const std::array<ProofText::Entry, 7>& get_tree_rules() {
  static const std::array<ProofText::Entry, 7> rules{{
      {"states", "Each number of states is a case."},
      {"cases",
       "Each ranking of a reward, support of a distribution, subset, state, or sign of a number is "
       "a case."},
      {"sorted", "The claim is symmetric in the states, so one reward may be taken as sorted."},
      {"values", "Each value in the range of a pool or an integer is a case."},
      {"split", "A positive parameter is below, at or above a quotient of the others."},
      {"algebra", "Each comparison is decided by the signs of polynomials in positive parameters."},
      {"boxes", "The domain is divided into boxes, and interval arithmetic decides each."},
  }};
  return rules;
}

std::string format_tree_count(std::size_t count, std::string_view noun, std::string_view plural) {
  return fmt::format("{} {}", count, count == 1 ? noun : plural);
}

/// The nodes of a tree that have one rule and one variable.
struct RuleUse {
  TreeRule rule;
  std::string variable;
  std::size_t node_count = 0;
  /// Of children, or of boxes.
  std::size_t case_count = 0;
  bool has_induction = false;
};

/// In the order of their first use.
void collect_rule_uses(const proof::Tree& tree, std::vector<RuleUse>& uses) {
  const bool has_variable = tree.rule == TreeRule::cases || tree.rule == TreeRule::sorted ||
                            tree.rule == TreeRule::values;
  const std::string variable = has_variable ? tree.variable : "";
  auto use = std::ranges::find_if(uses, [&](const RuleUse& other) {
    return other.rule == tree.rule && other.variable == variable;
  });
  if (use == uses.end()) use = uses.insert(use, {tree.rule, variable});
  ++use->node_count;
  use->case_count +=
      tree.rule == TreeRule::boxes
          ? static_cast<std::size_t>(std::ranges::count(tree.boxes, proof::closed_box))
          : tree.children.size();
  use->has_induction = use->has_induction || tree.method.induction;
  for (const proof::Tree& child : tree.children) collect_rule_uses(child, uses);
}

std::string describe_rule_use(const RuleUse& use) {
  const std::string cases = format_tree_count(use.case_count, "case", "cases");
  const std::string leaves = format_tree_count(use.node_count, "case", "cases");
  switch (use.rule) {
    case TreeRule::algebra:
      return fmt::format("The rule algebra closes {}{}.", leaves,
                         use.has_induction ? ", with induction on the round" : "");
    case TreeRule::boxes:
      return fmt::format("The rule boxes closes {}, with {}.", leaves,
                         format_tree_count(use.case_count, "box", "boxes"));
    case TreeRule::split: return fmt::format("Split the range of a parameter: {}.", cases);
    case TreeRule::sorted:
      return fmt::format("Take {} as sorted, and split on its ties: {}.", use.variable, cases);
    case TreeRule::states:
    case TreeRule::cases:
    case TreeRule::values: break;
  }
  return fmt::format("Split on {}: {}.", use.variable, cases);
}

/// A tree may have thousands of similar cases, so each number of states gets a summary.
ProofText explain_tree(const Claim& claim, const proof::Tree& tree) {
  ProofText text;
  std::vector<RuleUse> all_uses;
  collect_rule_uses(tree, all_uses);
  int state_count = claim.states.min_count;
  for (const proof::Tree& child : tree.children) {
    if (claim.uses_states)
      text.lines.push_back(
          {0, 0,
           fmt::format("Case of {}.", format_tree_count(static_cast<std::size_t>(state_count++),
                                                        "state", "states"))});
    std::vector<RuleUse> uses;
    collect_rule_uses(child, uses);
    std::ranges::stable_partition(uses, [](const RuleUse& use) {
      return use.rule != TreeRule::algebra && use.rule != TreeRule::boxes;
    });
    for (const RuleUse& use : uses)
      text.lines.push_back({claim.uses_states ? 1 : 0, 0, describe_rule_use(use)});
  }
  for (std::size_t i = 0; i < get_tree_rules().size(); ++i) {
    if (std::ranges::count(all_uses, static_cast<TreeRule>(i), &RuleUse::rule) > 0)
      text.axioms.push_back(get_tree_rules().at(i));
  }
  return text;
}

ProofText explain_instance(const InstanceProof& instance) {
  ProofText text;
  for (const LoopFact& fact : instance.facts) {
    text.lines.push_back({0, 0,
                          fmt::format("The rule {} applies to the loop {} from round {} on.",
                                      name_of(fact.rule), fact.loop, fact.round)});
  }
  text.lines.push_back({0, 0,
                        "Evaluation in exact and interval arithmetic shows that each conclusion "
                        "holds at the claim's instance."});
  return text;
}

}  // namespace

ProofText explain_proof(const Verified& verified, Budget::Clock::time_point deadline) {
  const NumericEnvironment environment;
  const Certificate& certificate = verified.certificate();
  const std::optional<CounterStrategy>& strategy = certificate.strategy;
  const auto& tree = strategy ? strategy->tree : certificate.tree;
  const auto& general = strategy ? strategy->general : certificate.general;
  if (!tree && !general) return explain_instance(certificate.instance);
  const Claim claim = strategy
                          ? make_dual_claim(verified.get_claim(), certificate.instance, *strategy)
                          : verified.get_claim();
  if (tree) return explain_tree(claim, *tree);
  try {
    Budget budget(max_explanation_steps, deadline);
    return explain_general_proof(claim, *general, budget);
  } catch (const OutOfBudget&) {
    return {
        {{0, 0, "The proof was verified, but the limit on work or time ended its explanation."}}};
  } catch (const proof::UnsupportedClaim& error) {
    return {{{0, 0,
              fmt::format("The proof was verified, but cannot be explained: {}.", error.what())}}};
  }
}

}  // namespace trilemma
