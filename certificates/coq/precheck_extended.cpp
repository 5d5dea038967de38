#include "certificates/coq/precheck_extended.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "certificates/coq/limit_terms.hpp"
#include "certificates/coq/precheck_costs.hpp"
#include "certificates/coq/random_reads.hpp"
#include "certificates/coq/syntax.hpp"
#include "core/exact/exact_system.hpp"
#include "core/language/system.hpp"

namespace trilemma::coq {
namespace {

/// Coq takes quadratic time in the length of a range, and visits each sequence of draws.
constexpr int max_terms = 20'000;
/// The cost of a mean at the limit is the fourth power of this.
constexpr int max_absorption_outcomes = 9;

/// The numeral k of a term whose round is the index plus k.
Real read_shift(const Graph& graph, const Node& term) {
  const Node& round = graph[term.args[1]];
  return round.op == Op::add ? Real::from_decimal(graph[round.args[1]].text) : Real(0);
}

/// 0 if the evaluation did not reach `id`, or it has no value.
double estimate_number(Interpreter& interpreter, NodeId id) {
  if (!can_evaluate(interpreter, interpreter.get_graph()[id])) return 0;
  return static_cast<double>(floor(interpreter.evaluate_number(id)).to_long().value_or(0));
}

/// Whether `value` is an exact integer. Coq cannot calculate with any other round or sample size.
bool is_exact_integer(const Real& value) { return value.to_long().has_value(); }

/// The number of sequences of draws in one round.
double count_outcomes(Interpreter& interpreter, NodeId system) {
  const SystemView view(interpreter.get_graph(), system);
  double count = 1;
  for (std::size_t i = 0; i < view.get_size(); ++i) {
    if (!view.has_sample(i)) continue;
    count *= std::pow(static_cast<double>(interpreter.get_entry_count(view.get_sample_source(i))),
                      estimate_number(interpreter, view.get_sample_size(i)));
  }
  return count;
}

double count_draw_sequences(Interpreter& interpreter, const Node& mean) {
  const RandomReads reads = analyse_mean(interpreter.get_graph(), mean);
  double round_count = 0;
  for (const NodeId round : reads.rounds) {
    if (can_evaluate(interpreter, interpreter.get_graph()[round]) &&
        !is_exact_integer(interpreter.evaluate_number(round)))
      throw NotExportable(
          "the theory has no rule for a mean(...) with a round that is not an integer");
    round_count = std::max(round_count, estimate_number(interpreter, round));
  }
  return std::pow(count_outcomes(interpreter, reads.system), round_count);
}

/// The enclosure of theory/Absorption.v, for the entry `state` of `mean`.
struct AbsorptionModel {
  Interpreter& interpreter;
  NodeId system;
  const Node& mean;
  std::size_t state;

  [[nodiscard]] std::vector<Successor<Real>> list_successors(const Function& values) const {
    auto successors = ExactSystem(interpreter, system).list_successors(values, 0);
    const SystemView view(interpreter.get_graph(), system);
    const Real size = interpreter.evaluate_number(view.get_sample_size(0));
    if (!is_exact_integer(size) || !less(0, size).is_true() ||
        !std::ranges::all_of(values, &Real::has_value) ||
        !std::ranges::all_of(interpreter.evaluate_function(view.get_sample_source(0)),
                             &Real::has_value)) {
      throw NotExportable(
          "the theory has no rule for the limit of a random loop with an undefined round or "
          "sample");
    }
    return successors;
  }

  [[nodiscard]] bool is_absorbing(const Function& values) const {
    const auto is_equal = [](const Real& a, const Real& b) {
      return a.is_exact() && equal(a, b).is_true();
    };
    return std::ranges::all_of(list_successors(values), [&](const Successor<Real>& next) {
      return std::ranges::equal(next.values, values, is_equal);
    });
  }

  [[nodiscard]] Real enclose_mean(const Function& values, int depth) const {
    if (is_absorbing(values)) {
      interpreter.bind_slot(mean.slot, values);
      Real value = interpreter.evaluate_entry(mean.args[0], state);
      if (less(value, 0).is_false() && less(1, value).is_false()) return value;
      throw NotExportable(
          "the theory has no rule for a mean at the limit of a term outside [0, 1]");
    }
    const std::vector<Successor<Real>> successors = list_successors(values);
    if (std::ranges::none_of(
            successors, [this](const Successor<Real>& next) { return is_absorbing(next.values); }))
      throw NotExportable(
          "the theory has no rule for the limit of a random loop that no single round can absorb");
    if (depth == 0) return make_hull(0, 1);
    Real total = 0;
    for (const Successor<Real>& next : successors)
      total = total + next.probability * enclose_mean(next.values, depth - 1);
    return total;
  }
};

}  // namespace

LimitPrecheck::LimitPrecheck(const Claim& claim, const InstanceProof& proof,
                             const std::vector<NodeId>& roots, Budget& budget)
    : claim_(claim) {
  const auto skip_term = [](NodeId) { return CoqTerm{}; };
  const FixedTermWriter skipper{Dialect::proof, skip_term, skip_term,
                                [](NodeId) { return std::vector<CoqTerm>{}; }};
  std::vector<NodeId> evaluated = roots;
  for (const Variable& variable : claim.variables) {
    if (variable.pinned) evaluated.push_back(*variable.pinned);
  }
  const std::vector<bool> is_reachable = find_reachable_nodes(claim.graph, evaluated);
  for (NodeId id = 0; id < is_reachable.size(); ++id) {
    const Node& node = claim.graph[id];
    if (!is_reachable[id]) continue;
    if (needs_expansion(claim.graph, node)) {
      expanded_limits_.push_back(plan_expanded_limit(claim, proof, id, budget));
      replace_by_variable(id);
      continue;
    }
    if (node.op == Op::mean) replace_mean(claim.graph, id);
    if (!has_category(node.op, OpCategory::asymptotic)) continue;
    // Only its refusals are needed.
    static_cast<void>(write_index_limit(claim, node, skipper));
    replace_limit(claim.graph, id);
    if (node.op == Op::eventually) comparisons_.push_back(id);
  }
}

Slot LimitPrecheck::replace_by_variable(NodeId id) {
  Graph& graph = claim_.graph;
  const auto slot = static_cast<Slot>(graph.slot_names.size());
  graph.slot_names.emplace_back("limit");
  graph.nodes[id] = {
      .op = Op::variable, .type = graph[id].type, .slot = slot, .free_slots = {slot}};
  return slot;
}

void LimitPrecheck::replace_mean(const Graph& original, NodeId mean) {
  const Node& node = original[mean];
  const RandomReads reads = analyse_mean(original, node);
  if (!reads.limit) return;
  // The nodes that read the limit depend on the slot of the mean, so binding it renews their
  // values.
  claim_.graph.nodes[*reads.limit] = {
      .op = Op::variable, .type = Type::function, .slot = node.slot, .free_slots = {node.slot}};
  absorbed_means_.push_back({replace_by_variable(mean), node, reads.system});
}

void LimitPrecheck::bind_absorbed_means(Interpreter& interpreter) const {
  for (const auto& [slot, mean, system] : absorbed_means_) {
    if (!can_evaluate(interpreter, mean))
      throw NotExportable("the theory has no rule for the limit of a random loop under a binder");
    if (count_outcomes(interpreter, system) > max_absorption_outcomes) {
      throw NotExportable(
          fmt::format("the limit of a random loop has more than {} sequences of draws in a round",
                      max_absorption_outcomes));
    }
    const Function start = ExactSystem(interpreter, system).evaluate_start();
    Function entries;
    for (std::size_t x = 0; x < interpreter.get_entry_count(mean); ++x)
      entries.push_back(
          AbsorptionModel{interpreter, system, mean, x}.enclose_mean(start, absorption_depth));
    interpreter.bind_slot(slot, mean.type == Type::number ? Value(entries[0]) : Value(entries));
  }
}

void LimitPrecheck::replace_limit(const Graph& original, NodeId limit) {
  Graph& graph = claim_.graph;
  const Slot index = original[limit].slot;
  for (std::vector pending = original[limit].args; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    const Node& node = original[id];
    if (!graph[id].depends_on(index)) continue;
    std::erase(graph.nodes[id].free_slots, index);
    if (node.op == Op::round) {
      graph.nodes[id].op = Op::limit;
      graph.nodes[id].args.pop_back();
    } else if (node.op == Op::term || is_increment(original, node, index)) {
      const Node& term = node.op == Op::term ? node : original[node.args[0]];
      sequence_limits_.push_back({replace_by_variable(id), original[term.args[0]].args[0]});
      if (node.op != Op::term)
        sequence_limits_.back().lag =
            read_shift(original, term) - read_shift(original, original[node.args[1]]);
    } else {
      if (node.op == Op::expectation && original[node.args[0]].depends_on(index))
        integrands_.push_back(node.args[1]);
      pending.insert(pending.end(), node.args.begin(), node.args.end());
    }
  }
  graph.nodes[limit] = graph[original[limit].args[0]];
}

void LimitPrecheck::bind_sequence_limits(Interpreter& interpreter) const {
  for (const SequenceLimit& limit : sequence_limits_) {
    const SystemView view(claim_.graph, limit.system);
    if (!can_evaluate(interpreter, claim_.graph[limit.system]))
      throw NotExportable("the theory has no rule for a limit of a sequence under a binder");
    const auto apply_step = [&](long value) {
      interpreter.bind_slot(view.get_value_slot(0), Real(value));
      return interpreter.evaluate_number(view.get_step(0));
    };
    const Real intercept = apply_step(0);
    const Real slope = apply_step(1) - intercept;
    if (less(abs(slope), 1).is_true()) {
      interpreter.bind_slot(limit.slot, limit.lag ? Real(0) : intercept / (1 - slope));
    } else if (limit.lag && slope.to_long() == 1) {
      interpreter.bind_slot(limit.slot, *limit.lag * intercept);
    } else {
      throw NotExportable(
          "the theory has no rule for a limit of an affine sequence that does not contract");
    }
  }
}

void LimitPrecheck::reject_singular_limits(Interpreter& interpreter) const {
  for (const NodeId id : comparisons_) {
    const Node& node = claim_.graph[id];
    if (!can_evaluate(interpreter, node)) continue;
    const Real left = interpreter.evaluate_number(node.args[0]);
    if (!equal(left, interpreter.evaluate_number(node.args[1])).is_false())
      throw NotExportable(
          "the theory cannot calculate 'eventually' of two terms with the same limit");
  }
  for (const NodeId id : integrands_) {
    if (can_evaluate(interpreter, claim_.graph[id]) &&
        !std::ranges::all_of(interpreter.evaluate_function(id), &Real::has_value))
      throw NotExportable(
          "the theory has no rule for a limit of an expectation whose operand has no limit");
  }
}

void reject_long_enumeration(Interpreter& interpreter, NodeId id) {
  const Node& node = interpreter.get_graph()[id];
  if (node.op == Op::mean && count_draw_sequences(interpreter, node) > max_terms)
    throw NotExportable(fmt::format("a mean(...) has more than {} sequences of draws", max_terms));
  if (node.op == Op::fold_range &&
      estimate_number(interpreter, node.args[1]) - estimate_number(interpreter, node.args[0]) >=
          max_terms)
    throw NotExportable(fmt::format("a {}(...) has more than {} terms", node.text, max_terms));
}

}  // namespace trilemma::coq
