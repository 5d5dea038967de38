#include "certificates/coq/expanded_limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "certificates/check/checker.hpp"
#include "certificates/coq/late_rounds.hpp"
#include "certificates/coq/operations.hpp"
#include "certificates/coq/precheck_costs.hpp"
#include "certificates/coq/precheck_expansions.hpp"
#include "core/exact/expansion.hpp"

namespace trilemma::coq {
namespace {

/// From the index `threshold_factor` on, a term must be within this / index of its limit.
constexpr long max_coefficient = 1'000'000'000;

std::vector<NodeId> list_varying_nodes(const Graph& graph, const Node& binder) {
  const std::vector<bool> is_reachable = find_reachable_nodes(graph, binder.args);
  std::vector<NodeId> ids;
  for (NodeId id = 0; id <= binder.args[0]; ++id) {
    if (is_reachable[id] && graph[id].depends_on(binder.slot)) ids.push_back(id);
  }
  return ids;
}

/// Whether theory/Expansions.v expands `node` in the variable `index`, if it does its operands.
bool is_expandable(const Graph& graph, const Node& node, Slot index) {
  if (has_pool_argument(node.op)) {
    const Node& pool = graph[node.args[2]];
    return node.op != Op::best_of && (!pool.depends_on(index) || pool.op == Op::variable);
  }
  if (node.op == Op::power) return !graph[node.args[1]].depends_on(index);
  return node.op < Op::pi && !has_category(node.op, OpCategory::iteration) &&
         !is_one_of(node.op, {Op::exp, Op::floor, Op::ceil, Op::binomial_cdf, Op::forall_range,
                              Op::exists_range, Op::forall_round});
}

[[noreturn]] void reject_limit(const Node& node, std::string_view reason) {
  throw NotExportable(
      fmt::format("the theory has no rule for {} {}", describe_extended_form(node), reason));
}

}  // namespace

bool needs_expansion(const Graph& graph, const Node& node) {
  return has_category(node.op, OpCategory::asymptotic) &&
         graph[node.args[0]].depends_on(node.slot) &&
         std::ranges::none_of(list_varying_nodes(graph, node), [&](NodeId id) {
           return is_one_of(graph[id].op, {Op::round, Op::term});
         });
}

ExpandedLimit plan_expanded_limit(const Claim& claim, const InstanceProof& proof, NodeId id,
                                  Budget& budget) {
  const Node& node = claim.graph[id];
  if (node.type == Type::function || !proof.unbounded.empty() || !is_closed(claim, node))
    reject_limit(node, "in 1 / index, of a function, under a binder or with large pools");
  const std::vector<NodeId> varying_ids = list_varying_nodes(claim.graph, node);
  for (const NodeId part_id : varying_ids) {
    const Node& part = claim.graph[part_id];
    if (is_expandable(claim.graph, part, node.slot)) continue;
    reject_limit(node, fmt::format("through {} of the index",
                                   part.op >= Op::pi ? describe_extended_form(part)
                                                     : get_definition_name(claim, part)));
  }
  InstanceProof symbolic_proof = proof;
  symbolic_proof.bits = min_symbolic_bits;
  Interpreter interpreter = load_instance(claim, symbolic_proof, budget);
  ExpandedLimit limit{id, interpreter.evaluate_node(id)};
  const Real index = Real::make_unbounded_integer(
      static_cast<int>(node.slot), Real(threshold_factor).with_precision(min_symbolic_bits));
  interpreter.bind_slot(node.slot, index);
  if (node.op == Op::eventually) {
    const Truth truth = interpreter.evaluate_formula(node.args[0]);
    if (!(std::get<Truth>(limit.value).is_true() ? truth.is_true() : truth.is_false()))
      reject_limit(node, "that an expansion in 1 / index does not decide");
  } else {
    const Real& value = std::get<Real>(limit.value);
    if (value.get_mpq() == nullptr) reject_limit(node, "in 1 / index whose value is not rational");
    const Real gap = (interpreter.evaluate_number(node.args[0]) - value) * index;
    if (!less(-max_coefficient, gap).is_true() || !less(gap, max_coefficient).is_true())
      reject_limit(node, "that an expansion does not enclose to order 1 / index");
  }
  for (const NodeId part_id : varying_ids) reject_inexact_leading_terms(interpreter, part_id);
  return limit;
}

CoqTerm write_expanded_limit(const Node& node, const ExpandedLimit& limit, const CoqTerm& operand) {
  const CoqTerm threshold{fmt::format("{}%positive", threshold_factor)};
  const CoqTerm check{"ltac:(intros ? ?; vm_cast_no_check (eq_refl true))"};
  if (node.op == Op::eventually) {
    return make_application(
        "Asymptotes.eventually_ok",
        {threshold, {fmt::format("{}", std::get<Truth>(limit.value).is_true())}, operand, check});
  }
  const std::string fraction = std::get<Real>(limit.value).to_literal();
  const std::size_t slash = fraction.find('/');
  return make_application(
      fmt::format("Asymptotes.limit_ok Convergence.{}_approached", get_limit_name(node.op)),
      {threshold,
       {std::to_string(max_coefficient)},
       {fmt::format("({})", fraction.substr(0, slash))},
       {slash == std::string::npos ? "1" : fraction.substr(slash + 1)},
       operand,
       check});
}

}  // namespace trilemma::coq
