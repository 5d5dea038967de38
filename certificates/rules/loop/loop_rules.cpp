#include "certificates/rules/loop/loop_rules.hpp"

#include "certificates/rules/loop/late_rounds.hpp"
#include "core/exact/germ.hpp"
#include "core/exact/limit_index.hpp"
#include "core/resources/symbolic_work.hpp"

namespace trilemma {
namespace {

Truth compare_functions_equal(const Function& a, const Function& b) {
  Truth result = Truth::from_bool(true);
  for (std::size_t x = 0; x < a.size(); ++x) result = conjoin_unordered(result, equal(a[x], b[x]));
  return result;
}

/// If the step is independent of the round index and p[round + period] = p[round] exactly, the
/// orbit is periodic.
std::optional<LoopAsymptotics> apply_cycle(const Recurrence& recurrence, long round, long period) {
  if (period < 1 || !recurrence.is_autonomous()) return std::nullopt;
  const Function& first = recurrence.evaluate_round(round);
  if (!compare_functions_equal(first, recurrence.evaluate_round(round + period)).is_true())
    return std::nullopt;

  const Truth is_fixed_point = compare_functions_equal(first, recurrence.evaluate_round(round + 1));
  LoopAsymptotics fact{first, std::vector<StateAsymptotics>(first.size()), round};
  if (!is_fixed_point.is_true())
    fact.limit.assign(first.size(), is_fixed_point.is_false() ? Real::make_undefined()
                                                              : Real::make_indeterminate());
  for (std::size_t x = 0; x < first.size(); ++x) {
    StateAsymptotics& state_asymptotics = fact.asymptotics[x];
    state_asymptotics.decays = Truth::from_bool(true);
    state_asymptotics.upper_scale = first[x].get_enclosure();
    for (long t = round; t < round + period; ++t) {
      const Real& mass = recurrence.evaluate_round(t)[x];
      state_asymptotics.decays = conjoin_unordered(state_asymptotics.decays, equal(mass, 0));
      state_asymptotics.lower_scale = state_asymptotics.upper_scale =
          hull(state_asymptotics.upper_scale, mass.get_enclosure());
    }
    if (state_asymptotics.decays.is_decided())
      state_asymptotics.rate = state_asymptotics.decays.is_true() ? 0 : 1;
  }
  std::vector<Function> cycle;
  for (long t = round; t < round + period; ++t) cycle.push_back(recurrence.evaluate_round(t));
  fact.compute_late_round = make_cycle_rounds(std::move(cycle), round);
  fact.period = period;
  return fact;
}

/// The trap and accumulation rules take each function that depends on the loop's distribution or
/// round to be on X.
bool varies_only_on_states(const Graph& graph, NodeId loop) {
  const Slot slot = graph[loop].slot;
  return std::ranges::none_of(graph.nodes, [slot](const Node& node) {
    return node.domain != 0 && (node.depends_on(slot) || node.depends_on(slot + 1));
  });
}

std::optional<LoopAsymptotics> apply_loop_rule(const Recurrence& recurrence, const LoopFact& fact) {
  Interpreter& interpreter = recurrence.get_interpreter();
  const NodeId loop = recurrence.get_node();
  const bool is_loop_on_states =
      recurrence.is_loop() && varies_only_on_states(interpreter.get_graph(), loop);
  switch (fact.rule) {
    case LoopFact::Rule::trap:
      if (!is_loop_on_states) break;
      return apply_trap(interpreter, loop, fact.round,
                        Function(recurrence.evaluate_round(fact.round)),
                        static_cast<std::size_t>(fact.parameter - 1));
    case LoopFact::Rule::grid_trap:
      if (!is_loop_on_states) break;
      return apply_grid_trap(interpreter, loop, fact.round,
                             static_cast<std::size_t>(fact.parameter - 1), fact.grid_bits);
    case LoopFact::Rule::contraction:
      return apply_contraction(recurrence, fact.round, fact.parameter);
    case LoopFact::Rule::cycle: return apply_cycle(recurrence, fact.round, fact.parameter);
    case LoopFact::Rule::accumulation:
      if (!is_loop_on_states) break;
      return apply_accumulation(interpreter, loop);
    case LoopFact::Rule::affine: return apply_affine(recurrence, fact.round);
  }
  return std::nullopt;
}

}  // namespace

bool verify_loop_fact(Interpreter& interpreter, NodeId loop, const LoopFact& fact) {
  // The rules compute with enclosures, which a germ does not have.
  if (reads_value_with(interpreter, interpreter.get_graph()[loop], is_germ)) return false;
  const auto recurrence = Recurrence::from_node(interpreter, loop);
  if (!recurrence) return false;
  const SymbolicWorkScope symbolic_work(interpreter.get_budget());
  std::optional<LoopAsymptotics> long_run = apply_loop_rule(*recurrence, fact);
  if (long_run) interpreter.add_loop_fact(recurrence->get_node(), std::move(*long_run));
  return long_run.has_value();
}

}  // namespace trilemma
