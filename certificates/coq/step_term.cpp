#include "certificates/coq/step_term.hpp"

#include <algorithm>
#include <cstdint>

#include "certificates/coq/operations.hpp"

namespace trilemma::coq {
namespace {

/// The number of leading operands of `op` that are terms in theory/Steps.v, or 0 if it lacks `op`.
std::size_t count_children(Op op) {
  if (is_one_of(op, {Op::add, Op::subtract, Op::multiply, Op::divide, Op::power, Op::expectation}))
    return 2;
  return is_one_of(op, {Op::negate, Op::exp, Op::log, Op::normalize, Op::sum_over, Op::at,
                        Op::weight, Op::curate})
             ? 1
             : 0;
}

std::optional<StepTerm> analyse_subterm(const Claim& claim, Slot distribution_slot, NodeId id) {
  const Node& node = claim.graph[id];
  if (node.domain != 0 || (node.type != Type::function && node.type != Type::number))
    return std::nullopt;
  if (!node.depends_on(distribution_slot)) return StepTerm{id, true};
  if (node.op == Op::variable) return StepTerm{id};
  if (node.op == Op::constant) return analyse_subterm(claim, distribution_slot, node.args[0]);
  const std::size_t child_count = count_children(node.op);
  if (child_count == 0) return std::nullopt;
  StepTerm term{id};
  for (const NodeId operand : get_coq_operands(claim, node)) {
    if (term.children.size() < child_count) {
      std::optional<StepTerm> child = analyse_subterm(claim, distribution_slot, operand);
      if (!child) return std::nullopt;
      term.children.push_back(*std::move(child));
    } else {
      if (claim.graph[operand].depends_on(distribution_slot)) return std::nullopt;
      term.parameters.push_back(operand);
    }
  }
  return term;
}

/// The results of `analyse` in theory/Factors.v.
enum class FactorKind : std::uint8_t { unsupported, vanishing, without_masses, with_masses };

FactorKind classify_product(FactorKind a, FactorKind b) {
  using enum FactorKind;
  if (std::min(a, b) <= vanishing) return std::min(a, b);
  return a == with_masses && b == with_masses ? unsupported : std::max(a, b);
}

FactorKind classify_sum(FactorKind a, FactorKind b) {
  using enum FactorKind;
  if (a == vanishing) return b;
  return b == vanishing || a == b ? a : unsupported;
}

/// Whether `relation(0, entry)` holds for each entry of the node `id`.
bool has_sign(Interpreter& interpreter, NodeId id, Truth (*relation)(const Real&, const Real&)) {
  for (std::size_t x = 0; x < interpreter.get_state_count(); ++x) {
    if (!relation(0, interpreter.evaluate_entry(id, x)).is_true()) return false;
  }
  return true;
}

FactorKind classify_fixed(Interpreter& interpreter, NodeId id) {
  if (has_sign(interpreter, id, equal)) return FactorKind::vanishing;
  return has_sign(interpreter, id, less) ? FactorKind::without_masses : FactorKind::unsupported;
}

FactorKind classify_term(Interpreter& interpreter, const StepTerm& term) {
  using enum FactorKind;
  if (term.is_fixed) return classify_fixed(interpreter, term.node);
  const Graph& graph = interpreter.get_graph();
  const Op op = graph[term.node].op;
  if (op == Op::variable) return with_masses;
  const FactorKind first = classify_term(interpreter, term.children[0]);
  if (term.children.size() == 2) {
    const FactorKind second = classify_term(interpreter, term.children[1]);
    if (op == Op::add) return classify_sum(first, second);
    if (op == Op::multiply) return classify_product(first, second);
    if (second != without_masses || first == vanishing) return unsupported;
    if (op == Op::divide) return first;
  }
  if (first != with_masses) return unsupported;
  if (op == Op::normalize || op == Op::curate) return with_masses;
  const bool is_total = op == Op::sum_over && graph[term.parameters[0]].op == Op::all_states;
  return is_total || op == Op::weight || op == Op::expectation ? without_masses : unsupported;
}

/// Whether each fixed function and each reward in `term` has one exact value on `states`.
bool are_states_tied(Interpreter& interpreter, const StepTerm& term,
                     const std::vector<std::size_t>& states) {
  const Node& node = interpreter.get_graph()[term.node];
  const auto is_constant_on_states = [&](NodeId id) {
    return std::ranges::all_of(states, [&](std::size_t x) {
      const Real entry = interpreter.evaluate_entry(id, x);
      return entry.is_exact() && equal(entry, interpreter.evaluate_entry(id, states[0])).is_true();
    });
  };
  if (states.size() < 2) return true;
  if (term.is_fixed) return is_constant_on_states(term.node);
  if (node.type == Type::number) return true;
  if (has_pool_argument(node.op) && !is_constant_on_states(term.parameters[0])) return false;
  return node.op == Op::weight || std::ranges::all_of(term.children, [&](const StepTerm& child) {
           return are_states_tied(interpreter, child, states);
         });
}

}  // namespace

std::optional<StepTerm> analyse_step_term(const Claim& claim, const Node& loop) {
  const NodeId step = get_coq_operands(claim, loop)[1];
  if (claim.graph[step].depends_on(loop.slot + 1)) return std::nullopt;
  return analyse_subterm(claim, loop.slot, step);
}

bool has_positive_factors(Interpreter& interpreter, const StepTerm& step,
                          const std::vector<std::size_t>& tied_states) {
  return classify_term(interpreter, step) == FactorKind::with_masses &&
         are_states_tied(interpreter, step, tied_states);
}

bool has_slopes(Interpreter& interpreter, const StepTerm& term, bool is_interior) {
  if (term.is_fixed) return is_interior || has_sign(interpreter, term.node, less_equal);
  const Op op = interpreter.get_graph()[term.node].op;
  if (!is_interior && is_one_of(op, {Op::subtract, Op::negate, Op::log})) return false;
  if (is_one_of(op, {Op::divide, Op::power}) &&
      !has_sign(interpreter, term.children[op == Op::divide ? 1 : 0].node, less))
    return false;
  if (has_pool_argument(op) && term.parameters.size() == 2 &&
      !less(1, interpreter.evaluate_number(term.parameters[1])).is_true())
    return false;
  return std::ranges::all_of(term.children, [&](const StepTerm& child) {
    return has_slopes(interpreter, child, is_interior);
  });
}

}  // namespace trilemma::coq
