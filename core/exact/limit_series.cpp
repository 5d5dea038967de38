#include "core/exact/limit_series.hpp"

#include <algorithm>

#include "core/exact/germ.hpp"
#include "core/exact/limit_index.hpp"
#include "core/exact/power_sums.hpp"
#include "core/language/limits.hpp"

namespace trilemma {
namespace {

/// Whether the ratio of consecutive values of `id` in `slot` is constant, by its form.
bool is_geometric(Interpreter& interpreter, NodeId id, Slot slot) {
  interpreter.get_budget().charge_steps(1000);
  const Graph& graph = interpreter.get_graph();
  const Node& node = graph[id];
  if (!node.depends_on(slot)) return true;
  if (is_one_of(node.op, {Op::negate, Op::multiply, Op::divide})) {
    return std::ranges::all_of(node.args,
                               [&](NodeId arg) { return is_geometric(interpreter, arg, slot); });
  }
  const bool has_constant_base =
      node.op == Op::exp || (node.op == Op::power && !graph[node.args[0]].depends_on(slot));
  return has_constant_base && is_affine(graph, node.args.back(), slot, 1);
}

std::optional<RangeEnd> make_range_end(mpfr_srcptr end, Bits bits) {
  if (mpfr_inf_p(end)) return std::nullopt;
  return RangeEnd{Real(Interval(end, end, bits))};
}

Real sum_to_infinity(Interpreter& interpreter, Slot slot, const IndexFunction& get_term,
                     const Real& first, const Real& last) {
  if (const auto exact = first.to_long())
    return make_partial_sums(interpreter, slot, *exact, get_term)(last);
  if (compute_germ_limit(first).infinity_sign <= 0 || !less_equal(first, last).is_true())
    return Real::make_indeterminate();
  const Real summand = get_term(make_limit_index(interpreter.get_settings().bits));
  return sum_germ(summand, last) - sum_germ(summand, first - 1);
}

}  // namespace

bool is_affine(const Graph& graph, NodeId node, Slot first_slot, Slot slot_count) {
  const auto is_varying = [&](NodeId id) {
    return std::ranges::any_of(graph[id].free_slots, [&](Slot slot) {
      return slot >= first_slot && slot - first_slot < slot_count;
    });
  };
  const std::vector<bool> is_reachable = find_reachable_nodes(graph, {node});
  for (NodeId id = 0; id <= node; ++id) {
    if (!is_reachable[id] || !is_varying(id)) continue;
    const Node& part = graph[id];
    // No set or state can vary, since these operations give neither.
    const bool is_linear =
        is_one_of(part.op, {Op::variable, Op::negate, Op::add, Op::subtract, Op::constant, Op::list,
                            Op::tabulate, Op::at, Op::sum_over}) ||
        (part.op == Op::fold_set && get_fold_operation(part) == Op::add) ||
        (part.op == Op::multiply && std::ranges::count_if(part.args, is_varying) == 1) ||
        (is_one_of(part.op, {Op::divide, Op::expectation}) && !is_varying(part.args[1]));
    if (!is_linear) return false;
  }
  return true;
}

Real sum_geometric_series(const Real& ratio, const Real& count) {
  return equal(ratio, 1).is_true() ? count : (1 - pow(ratio, count)) / (1 - ratio);
}

IndexFunction make_partial_sums(Interpreter& interpreter, Slot slot, long first,
                                const IndexFunction& get_term) {
  const auto make_constant_function = [](const Real& value) -> IndexFunction {
    return [value](const Real&) { return value; };
  };
  if (first < -limits::max_rounds || first > limits::max_rounds)
    return make_constant_function(Real::make_indeterminate());
  const Bits bits = interpreter.get_settings().bits;
  const Real index = make_limit_index(bits);
  const Real summand = get_term(index);
  const GermLimit growth = compute_germ_limit(sum_germ(summand, index));
  if (!summand.has_value()) return make_constant_function(*propagate_missing_value(summand));

  // The terms below `split` are added one by one, and the others are enclosed together.
  const long split = std::max({first, bits.count, get_last_fact_round(interpreter)});
  Real head = 0;
  for (long i = first; i < split; ++i) {
    interpreter.get_budget().charge_steps(4 * bits.get_multiplication_steps());
    head = head + get_term(Real(i).with_precision(bits));
  }
  const Real i = make_late_index(slot, split, bits);
  // The weights 1 / (i (i - 1)) from `split` on add up to 1 / (split - 1).
  const Real tail = get_term(i) * i * (i - 1) / (split - 1);
  if (auto missing = propagate_missing_value(head, tail)) return make_constant_function(*missing);
  const bool converges = growth.converges && growth.value.is_zero();
  const Real constant =
      converges ? head + make_unknown_constant(make_range_end(tail.get_enclosure().lo(), bits),
                                               make_range_end(tail.get_enclosure().hi(), bits))
                : make_unknown_constant(std::nullopt, std::nullopt);
  return [summand, constant](const Real& last) { return constant + sum_germ(summand, last); };
}

Function evaluate_growing_fold(Interpreter& interpreter, const Node& fold, const Real& first,
                               const Real& last) {
  Function result(interpreter.get_entry_count(fold), Real::make_indeterminate());
  const NodeId body = fold.args.back();
  const Op op = get_fold_operation(fold);
  interpreter.bind_slot(fold.slot, Real(0));
  if (!is_one_of(op, {Op::add, Op::multiply}) || compute_germ_limit(last).infinity_sign <= 0 ||
      reads_value_with(interpreter, interpreter.get_graph()[body], depends_on_index))
    return result;
  for (std::size_t x = 0; x < result.size(); ++x) {
    const IndexFunction get_term = [&](const Real& index) {
      interpreter.bind_slot(fold.slot, index);
      return interpreter.evaluate_entry(body, x);
    };
    if (op == Op::multiply) {
      // A factor that is not positive has no logarithm, but the product has a value.
      const Real logarithm = sum_to_infinity(
          interpreter, fold.slot, [&](const Real& i) { return log(get_term(i)); }, first, last);
      if (logarithm.has_value()) result[x] = exp(logarithm);
      continue;
    }
    if (first.to_long() && is_geometric(interpreter, body, fold.slot)) {
      const Real start = get_term(first);
      result[x] = start * sum_geometric_series(get_term(first + 1) / start, last - first + 1);
    }
    if (const auto exact = first.to_long(); exact && !result[x].has_value()) {
      if (const auto sums = match_power_sums(interpreter, body, x, fold.slot, *exact, get_term))
        result[x] = sums(last);
    }
    if (!result[x].has_value())
      result[x] = sum_to_infinity(interpreter, fold.slot, get_term, first, last);
  }
  return result;
}

}  // namespace trilemma
