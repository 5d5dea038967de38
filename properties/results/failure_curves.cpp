#include "properties/results/failure_curves.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/exact/numeric_environment.hpp"
#include "properties/results/value_format.hpp"

namespace trilemma {
namespace {

constexpr long default_rounds = 12;
constexpr long decay_failure_rounds = 30;
constexpr long max_points = 200;
constexpr std::size_t max_states = 6;
/// About a second for each refutation.
constexpr std::int64_t max_steps = 1'000'000'000;

void trace_comparison(Interpreter& interpreter, const Explanation& explanation,
                      FailureCurves& curves) {
  const Graph& graph = interpreter.get_graph();
  const FailureSite& site = explanation.site;
  const Node& comparison = graph[*site.formula];
  const auto varied_binding = std::ranges::find_if(site.bindings, [&](const auto& binding) {
    return get_operation(graph[binding.first].op).bound_slots == BoundSlots::one_integer &&
           comparison.depends_on(graph[binding.first].slot);
  });
  if (varied_binding == site.bindings.end()) return;
  if (graph[comparison.args[0]].type != Type::number && !site.state) return;

  // The plot is limited to the quantifier's range, since the claim states nothing outside it.
  const Node& quantifier = graph[varied_binding->first];
  const long failing_value = varied_binding->second;
  long first = 0;
  long last = std::max(default_rounds, failing_value + failing_value / 2);
  if (quantifier.op != Op::forall_round) {
    first = ceil(interpreter.evaluate_number(quantifier.args[0])).to_long().value_or(failing_value);
    last = floor(interpreter.evaluate_number(quantifier.args[1])).to_long().value_or(failing_value);
  }
  first = std::max(first, failing_value - max_points / 2);
  last = std::min(last, first + max_points);
  curves.variable = graph.slot_names[quantifier.slot];
  curves.failing_value = failing_value;
  curves.sides = {{explanation.sides[0].name, first}, {explanation.sides[1].name, first}};
  for (long k = first; k <= last; ++k) {
    interpreter.bind_slot(quantifier.slot, Real(k));
    for (const std::size_t side : {0, 1}) {
      curves.sides[side].values.push_back(
          interpreter.evaluate_entry(comparison.args[side], site.state.value_or(0)));
    }
  }
}

void trace_decay_failure(Interpreter& interpreter, const Claim& claim, const Node& decays,
                         FailureCurves& curves) {
  const StateSet set = interpreter.evaluate_set(decays.args[1]);
  const auto source_text = claim.source_text.find(decays.args[1]);
  curves.variable = 't';
  curves.sides = {
      {fmt::format("{}[t]({})", claim.graph.slot_names[claim.graph[decays.args[0]].slot],
                   source_text != claim.source_text.end() ? source_text->second : "the set")}};
  for (long round = 0; round <= decay_failure_rounds; ++round) {
    const Function& masses = interpreter.evaluate_round(decays.args[0], round);
    Real mass;
    for (std::size_t x = 0; x < masses.size(); ++x) mass = set.members[x] ? mass + masses[x] : mass;
    curves.sides[0].values.push_back(mass);
  }
}

void trace_loop(Interpreter& interpreter, const NamedNode& loop, long rounds,
                FailureCurves& curves) {
  curves.loop = loop.name;
  for (std::size_t x = 0; x < std::min(interpreter.get_state_count(), max_states); ++x) {
    curves.masses.push_back({format_value(Real(static_cast<long>(x)), Type::state)});
  }
  for (long round = 0; round <= rounds; ++round) {
    const Function& masses = interpreter.evaluate_round(loop.node, round);
    for (std::size_t x = 0; x < curves.masses.size(); ++x)
      curves.masses[x].values.push_back(masses[x]);
  }
}

}  // namespace

FailureCurves trace_failure(const Evidence& evidence) {
  const NumericEnvironment environment;
  // A strategy has no single instance to plot.
  if (evidence.verified.certificate().strategy) return {};
  Claim claim = evidence.verified.get_claim();
  for (Variable& variable : claim.variables) variable.large = false;
  const FailureSite& site = evidence.explanation.site;
  InstanceProof proof = evidence.verified.certificate().instance;
  if (!proof.unbounded.empty()) proof.facts.clear();
  proof.unbounded.clear();
  proof.bits = std::max(proof.bits, Bits{128});
  FailureCurves curves;
  Budget budget(max_steps);
  try {
    Interpreter interpreter = load_instance(claim, proof, budget);
    for (const auto& [quantifier, value] : site.bindings)
      interpreter.bind_slot(claim.graph[quantifier].slot, Real(value));
    const bool is_decay_failure = site.formula && claim.graph[*site.formula].op == Op::decays;
    if (is_decay_failure) {
      trace_decay_failure(interpreter, claim, claim.graph[*site.formula], curves);
    } else if (site.formula) {
      trace_comparison(interpreter, evidence.explanation, curves);
    }
    const NodeId conclusion = claim.conclusions[evidence.verified.certificate().show].formula;
    const std::vector<bool> is_reachable = find_reachable_nodes(claim.graph, {conclusion});
    const auto loop =
        std::ranges::find_if(claim.loops, [&is_reachable](const NamedNode& candidate_loop) {
          return is_reachable[candidate_loop.node];
        });
    if (loop != claim.loops.end()) {
      trace_loop(
          interpreter, *loop,
          curves.variable.empty() || is_decay_failure ? decay_failure_rounds : default_rounds,
          curves);
    }
  } catch (const OutOfBudget&) {
    return curves;
  }
  return curves;
}

}  // namespace trilemma
