// The sums with a binder, the sequences and the random loops of the reference interpreter.

#include "core/exact/distribution.hpp"
#include "core/exact/exact_system.hpp"
#include "core/exact/germ.hpp"
#include "core/exact/interpreter.hpp"
#include "core/exact/limit_index.hpp"
#include "core/exact/limit_series.hpp"

namespace trilemma {
namespace {

Value make_numeric_value(const Node& node, Function entries) {
  return node.type == Type::number ? Value(entries.at(0)) : Value(std::move(entries));
}

Real combine_terms(Op op, const Real& total, const Real& term) {
  if (op == Op::add) return total + term;
  return op == Op::multiply ? total * term : (op == Op::min ? min(total, term) : max(total, term));
}

/// The one variable by which the operand of a `mean` indexes the random `system`, if that is bound
/// outside the `mean` to an integer that tends to infinity.
std::optional<Real> find_late_round(Interpreter& interpreter, NodeId system) {
  const Graph& graph = interpreter.get_graph();
  const auto sample_space = SystemView(graph, system).find_sample_space();
  const auto mean = std::ranges::find_if(graph.nodes, [&](const Node& node) {
    return node.op == Op::mean && node.slot == sample_space;
  });
  std::optional<NodeId> index;
  for (const Node& node : graph.nodes) {
    if (node.op != Op::term || graph[node.args[0]].args[0] != system ||
        graph[node.args[1]].op != Op::variable)
      continue;
    if (index.value_or(node.args[1]) != node.args[1]) return std::nullopt;
    index = node.args[1];
  }
  if (!index || mean == graph.nodes.end() || !mean->depends_on(graph[*index].slot))
    return std::nullopt;
  // The chain itself must be the same for all values of the index.
  for (const Slot slot : graph[system].free_slots) {
    if (slot != sample_space && reads_value_with(interpreter, Node{.free_slots = {slot}}, is_germ))
      return std::nullopt;
  }
  const Real& round = interpreter.evaluate_number(*index);
  const bool is_late = round.is_integer() && compute_germ_limit(round).infinity_sign > 0;
  return is_late ? std::optional(round) : std::nullopt;
}

/// The distance of a finite aperiodic chain from its limit in `round`: O(rho^round) for some rho
/// < 1.
Real make_mixing_error(const Real& round) {
  return make_bounded_sequence() * pow(make_unknown_constant({{0, true}}, {{1, true}}), round);
}

}  // namespace

Value Interpreter::compute_fold(const Node& node) {
  const std::size_t entry_count = get_entry_count(node);
  const auto fill = [&](const Real& entry) {
    return make_numeric_value(node, Function(entry_count, entry));
  };
  std::optional<StateSet> set;
  std::optional<long> first = 0;
  std::optional<long> last;
  if (node.op == Op::fold_set) {
    set = evaluate_set(node.args[0]);
    if (const auto missing = set->get_missing_value()) return fill(*missing);
    last = std::ssize(set->members) - 1;
  } else {
    const Real lower = ceil(evaluate_number(node.args[0]));
    const Real upper = floor(evaluate_number(node.args[1]));
    if (const auto missing = propagate_missing_value(lower, upper)) return fill(*missing);
    if (is_germ(lower) || is_germ(upper))
      return make_numeric_value(node, evaluate_growing_fold(*this, node, lower, upper));
    first = lower.to_long();
    last = upper.to_long();
    if (!first || !last || less(limits::max_rounds, upper - lower).is_true())
      return fill(Real::make_indeterminate());
  }
  const Op op = get_fold_operation(node);
  Function total;
  for (long offset = 0; *first <= *last && offset <= *last - *first; ++offset) {
    if (set && !set->members[static_cast<std::size_t>(offset)]) continue;
    budget_.charge_steps(4 * settings_.bits.get_multiplication_steps() *
                         static_cast<double>(entry_count));
    bind_slot(node.slot, Real(*first + offset).with_precision(settings_.bits));
    const bool is_first = total.empty();
    for (std::size_t x = 0; x < entry_count; ++x) {
      const Real& term = evaluate_entry(node.args.back(), x);
      // `inf` is no number, also in a sum of one term.
      if (is_first)
        total.push_back(propagate_missing_value(term).value_or(term));
      else
        total[x] = combine_terms(op, total[x], term);
    }
  }
  if (!total.empty()) return make_numeric_value(node, std::move(total));
  return fill(op == Op::add ? 0 : (op == Op::multiply ? 1 : Real::make_undefined()));
}

Function Interpreter::compute_stack(const Node& node) {
  Function entries;
  for (const NodeId member : node.args) {
    const Function& values = evaluate_function(member);
    entries.insert(entries.end(), values.begin(), values.end());
  }
  return entries;
}

Function Interpreter::compute_family_member(const Node& node) {
  const Real element = evaluate_number(node.args[1]);
  if (!element.has_value()) return Function(get_state_count(), element);
  const Function& entries = evaluate_function(node.args[0]);
  Function member;
  const auto first = static_cast<std::size_t>(element.to_long().value()) * get_state_count();
  for (std::size_t x = 0; x < get_state_count(); ++x) member.push_back(entries.at(first + x));
  return member;
}

const Function& Interpreter::evaluate_system(NodeId system, long t) {
  if (t > limits::max_rounds) throw OutOfBudget();
  const ExactSystem steps(*this, system);
  Cached<std::deque<Function>>& cached = trajectories_[system];
  if (!is_cache_valid(system, cached.time)) {
    std::deque<Function> start{steps.evaluate_start()};
    if (cached.content) {
      round_bytes_ -= static_cast<double>((cached.content->size() - 1) * start[0].size()) *
                      settings_.bits.get_enclosure_bytes();
    }
    cached = {std::move(start), versions_.get_current_version()};
  }
  std::deque<Function>& rounds = *cached.content;
  while (std::ssize(rounds) <= t) {
    budget_.charge_steps(settings_.bits.get_multiplication_steps() *
                         static_cast<double>(rounds[0].size()));
    Function next = steps.apply_step(rounds.back(), Real(std::ssize(rounds) - 1));
    reserve_round_entries(next.size());
    rounds.push_back(std::move(next));
  }
  return rounds[static_cast<std::size_t>(t)];
}

RandomChain<Real>& Interpreter::get_chain(NodeId system) {
  // The chain is the same on every path through the sample space.
  const Slot sample_space = SystemView(graph_, system).find_sample_space().value();
  Cached<RandomChain<Real>>& cached = chains_[system];
  if (cached.time < revision_time_ ||
      !versions_.is_entry_valid(graph_[system], cached.time, sample_space))
    cached = {RandomChain<Real>(), versions_.get_current_version()};
  return *cached.content;
}

Value Interpreter::compute_term(const Node& node) {
  const Node& component = graph_[node.args[0]];
  const NodeId system = component.args[0];
  const ExactSystem steps(*this, system);
  long round = limit_round;
  if (node.op == Op::term) {
    const Real t = evaluate_number(node.args[1]);
    round = t.to_long().value_or(-1);
    if (is_germ(t) && graph_[node.args[1]].op == Op::variable && find_late_round(*this, system)) {
      round = late_round;
    } else if (round < 0 || round > limits::max_rounds) {
      return steps.get_component(evaluate_late_term(*this, system, t),
                                 get_component_index(component));
    }
  }
  const auto sample_space = SystemView(graph_, system).find_sample_space();
  return steps.get_component(sample_space ? ChainSolver(steps, get_chain(system))
                                                .get_values(paths_.at(*sample_space), system, round)
                                          : evaluate_system(system, round),
                             get_component_index(component));
}

Value Interpreter::compute_mean(const Node& node) {
  Function total(get_entry_count(node), 0);
  DrawPath& path = paths_[node.slot] = {};
  try {
    std::size_t path_count = 0;
    do {
      if (++path_count > limits::max_random_paths) throw UnknownDraws();
      versions_.invalidate_slot(node.slot);
      evaluate_node(node.args[0]);
      Real probability = 1;
      for (const NodeId system : list_systems(path)) {
        Real factor = ChainSolver(ExactSystem(*this, system), get_chain(system))
                          .compute_probability(path, system);
        const auto is_late = [&](const ChainEvent& event) {
          return event.system == system && event.round == late_round;
        };
        if (std::ranges::any_of(path, is_late))
          factor = factor + make_mixing_error(find_late_round(*this, system).value());
        probability = probability * factor;
      }
      for (std::size_t x = 0; x < total.size(); ++x)
        total[x] = total[x] + weigh_term(probability, evaluate_entry(node.args[0], x));
    } while (advance_path(path));
  } catch (const UnknownDraws&) {
    total.assign(total.size(), Real::make_indeterminate());
  }
  return make_numeric_value(node, std::move(total));
}

}  // namespace trilemma
