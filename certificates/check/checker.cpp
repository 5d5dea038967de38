#include "certificates/check/checker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "certificates/check/conditions.hpp"
#include "certificates/check/root_rule.hpp"
#include "certificates/check/strategy_checker.hpp"
#include "certificates/check/tree_checker.hpp"
#include "certificates/rules/general/replay.hpp"
#include "certificates/rules/loop/loop_rules.hpp"
#include "certificates/terms/term_store.hpp"
#include "core/exact/instance.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/language/input_error.hpp"
#include "core/language/reader.hpp"

namespace trilemma {
namespace {

Value read_witness_value(const Variable& variable, const Node& node, const InstanceProof& proof,
                         Budget& budget) {
  const auto witness_entry = std::ranges::find(proof.witness, variable.name, &WitnessValue::name);
  require_condition(witness_entry != proof.witness.end(),
                    fmt::format("the witness has no value for {}", variable.name));
  require_condition(variable.kind == Kind::pool || !proof.is_unbounded(variable.name),
                    fmt::format("{} is not a pool, so it cannot be unbounded", variable.name));
  const Type type = get_type(variable.kind);
  const bool is_function = type == Type::function;
  const std::size_t domain_size = count_elements(node.domain, proof.states, proof.index_sizes);
  require_condition(
      witness_entry->is_function == is_function &&
          witness_entry->member_count == (node.type == Type::family ? domain_size : 0) &&
          witness_entry->entries.size() ==
              (is_function ? count_entries(node, proof.states, proof.index_sizes) : 1),
      fmt::format("the witness has the wrong number of entries for {}", variable.name));
  const auto parse_entry = [&](const std::string& text, Type expected_type) {
    return reject_on_error<InputError>([&] {
      return read_constant({variable.name, text}, expected_type, static_cast<int>(domain_size),
                           proof.bits, budget);
    });
  };
  if (is_function) {
    Function entries;
    for (const std::string& entry : witness_entry->entries)
      entries.push_back(std::get<Real>(parse_entry(entry, Type::number)));
    return entries;
  }
  Value value = parse_entry(witness_entry->entries[0], type);
  return proof.is_unbounded(variable.name) ? make_unbounded_pool(variable, std::get<Real>(value))
                                           : value;
}

void check_failure(Interpreter& interpreter, const Claim& claim, const Certificate& certificate) {
  require_condition(
      certificate.show < claim.conclusions.size(),
      fmt::format("the claim has no such conclusion: show is {}, and the conclusion count is {}",
                  certificate.show + 1, claim.conclusions.size()));
  for (const Variable& variable : claim.variables) {
    require_condition(!variable.existential,
                      "one instance cannot show that there is no suitable " + variable.name);
  }
  const Truth truth = interpreter.evaluate_formula(claim.conclusions[certificate.show].formula);
  if (certificate.finding == Finding::refuted) {
    require_condition(truth.is_false(), "the conclusion is not certainly false at the witness");
  } else {
    require_condition(truth.is_undefined(),
                      "the conclusion does not certainly lack a value at the witness");
  }
}

/// One instance proves a claim with a fixed state count whose variables are all pinned, existential
/// or large.
void check_evaluation(Interpreter& interpreter, const Claim& claim) {
  require_condition(claim.has_fixed_sizes(), "one instance does not cover every number of states");
  for (const Variable& variable : claim.variables) {
    require_condition(variable.pinned || variable.existential || variable.large,
                      "one instance does not cover every value of " + variable.name);
  }
  for (const Statement& conclusion : claim.conclusions) {
    require_condition(interpreter.evaluate_formula(conclusion.formula).is_true(),
                      "not certainly true: " + conclusion.text);
  }
}

/// Checks the tree of `certificate`, or else its general proof.
void check_proof(const Claim& claim, const Certificate& certificate, Budget& budget) {
  if (!certificate.tree) {
    const general::TermStore store(claim.states.min_count, budget);
    general::replay_proof(claim, certificate.general.value());
    return;
  }
  const proof::ProofCoverage coverage = proof::check_tree(claim, {}, *certificate.tree, budget);
  require_condition(coverage.open_boxes == 0,
                    fmt::format("the proof leaves {} boxes open", coverage.open_boxes));
  // The example instance may assign the `exists` variables values other than their hints.
  require_condition(!coverage.vacuous, "the hypotheses exclude every case of the proof");
}

}  // namespace

Interpreter load_instance(const Claim& claim, const InstanceProof& proof, Budget& budget) {
  const NumericEnvironment environment;
  require_valid_ranges(proof);
  require_allowed_sizes(claim, proof);
  Instance instance{proof.states};
  std::size_t witness_variable_count = 0;
  std::size_t unbounded_count = 0;
  for (const Variable& variable : claim.variables) {
    instance.values.push_back(
        variable.pinned ? Value()
                        : read_witness_value(variable, claim.graph[variable.node], proof, budget));
    if (variable.pinned) continue;
    ++witness_variable_count;
    unbounded_count += proof.is_unbounded(variable.name) ? 1 : 0;
    require_condition(
        !variable.large || proof.is_unbounded(variable.name),
        fmt::format("the claim is about all large {}, so it must be listed as unbounded",
                    variable.name));
  }
  require_condition(
      witness_variable_count == proof.witness.size() && unbounded_count == proof.unbounded.size(),
      "a name in 'witness' or 'unbounded' is not a free variable of the claim");

  Interpreter interpreter(
      claim.graph,
      {proof.states, proof.bits, proof.horizon, prepare_trapezoid_rule, proof.index_sizes}, budget);
  bind_free_variables(interpreter, claim, instance);
  for (const Variable& variable : claim.variables) {
    if (!variable.pinned) require_declared_kind(interpreter, variable);
  }
  bind_pinned_variables(interpreter, claim);
  if (proof.root) {
    require_condition(proof.unbounded.empty(), "a root may move with an unbounded pool");
    reject_on_error<InputError>([&] { bind_root(interpreter, claim, instance, *proof.root); });
  }
  for (const std::size_t i : claim.pinned_order)
    require_declared_kind(interpreter, claim.variables[i]);
  const std::vector<NamedNode> recurrences = list_recurrences(claim);
  for (const LoopFact& fact : proof.facts) {
    const auto loop = std::ranges::find(recurrences, fact.loop, &NamedNode::name);
    require_condition(loop != recurrences.end() && verify_loop_fact(interpreter, loop->node, fact),
                      fmt::format("the {} rule does not apply to the loop '{:.40}'",
                                  name_of(fact.rule), fact.loop));
  }
  return interpreter;
}

Verified verify(const Certificate& certificate, Budget& budget) {
  const NumericEnvironment environment;
  auto claim = reject_on_error<InputError>(
      [&] { return std::make_shared<const Claim>(read_claim({"source", certificate.source})); });
  require_condition(claim->name == certificate.claim,
                    "the source states another claim: " + claim->name);
  if (certificate.strategy) {
    check_counter_strategy(*claim, certificate, budget);
    return {certificate, std::move(claim)};
  }
  Interpreter interpreter = load_instance(*claim, certificate.instance, budget);
  for (const Statement& hypothesis : claim->hypotheses) {
    require_condition(interpreter.evaluate_formula(hypothesis.formula).is_true(),
                      "the witness does not certainly meet: " + hypothesis.text);
  }
  if (certificate.finding == Finding::proved && (certificate.tree || certificate.general)) {
    reject_on_error<proof::UnsupportedClaim>([&] { check_proof(*claim, certificate, budget); });
  } else if (certificate.finding == Finding::proved) {
    check_evaluation(interpreter, *claim);
  } else {
    check_failure(interpreter, *claim, certificate);
  }
  return {certificate, std::move(claim)};
}

}  // namespace trilemma
