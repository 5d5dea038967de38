#include "core/exact/share_enclosure.hpp"

#include <algorithm>

#include "core/exact/distribution.hpp"
#include "core/exact/equal_states.hpp"

namespace trilemma {
namespace {

/// Shared subterms can double the work on each level.
constexpr int max_combination_depth = 6;

/// The sum of the entries of a function. It is linear, and 1 for a distribution.
Real compute_total_mass(Interpreter& interpreter, NodeId id, Slot distribution_slot, int depth) {
  const Graph& graph = interpreter.get_graph();
  const Node& node = graph[id];
  if (node.op == Op::variable ? node.slot == distribution_slot
                              : get_operation(node.op).result == TypePattern::distribution)
    return 1;
  const auto is_function = [&](std::size_t k) {
    return graph[node.args[k]].type == Type::function;
  };
  const auto get_total = [&](std::size_t k) {
    return is_function(k)
               ? compute_total_mass(interpreter, node.args[k], distribution_slot, depth - 1)
               : interpreter.evaluate_number(node.args[k]);
  };
  if (depth > 0 && node.op == Op::add && is_function(0) && is_function(1))
    return get_total(0) + get_total(1);
  if (depth > 0 && node.op == Op::multiply && is_function(0) != is_function(1))
    return get_total(0) * get_total(1);
  if (depth > 0 && node.op == Op::divide && !is_function(1)) return get_total(0) / get_total(1);
  return sum(interpreter.evaluate_function(id));
}

}  // namespace

bool has_wide_entry(const Function& f) {
  return std::ranges::any_of(f, [](const Real& x) {
    return x.has_value() && !x.is_exact() &&
           !x.get_enclosure().is_accurate_to({std::max(1L, x.get_bits().count - 32)});
  });
}

Function narrow_shares(Function shares, const Function& f, const Real& total) {
  for (std::size_t x = 0; const std::size_t first : find_equal_states(shares, shares)) {
    shares[x] =
        first != x ? Real(shares[first]) : shares[x].intersect_with((f[x] / total).get_enclosure());
    ++x;
  }
  return shares;
}

Function evaluate_loop_step(Interpreter& interpreter, const Node& loop) {
  const Node& step = interpreter.get_graph()[loop.args[1]];
  const Function& next = interpreter.evaluate_function(loop.args[1]);
  if (step.op != Op::normalize || next.size() < 3 || !has_wide_entry(next)) return next;
  const Real total =
      compute_total_mass(interpreter, step.args[0], loop.slot, max_combination_depth);
  return narrow_shares(next, interpreter.evaluate_function(step.args[0]), total);
}

}  // namespace trilemma
