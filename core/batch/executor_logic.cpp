#include <algorithm>
#include <cmath>

#include "core/batch/executor.hpp"

namespace trilemma::batch {
namespace {

/// True where the count is 0, and otherwise false, with a margin that decreases with `count`.
void compare_count_to_zero(const Doubles& count, Margins& out) {
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    out.margin[lane] = count[lane] > 0 ? -count[lane] / (count[lane] + 1) : 1;
    out.uncertainty[lane] = count[lane] >= 0 ? uncertainty_level::none : uncertainty_level::total;
  }
}

}  // namespace

void Executor::compare_sets(const Node& node, Margins& out) {
  const auto a = evaluate_values(node.args[0]);
  const auto b = evaluate_values(node.args[1]);
  Doubles differences{};
  for (std::size_t x = 0; x < get_domain_size(node); ++x) {
    for (std::size_t lane = 0; lane < lane_count; ++lane)
      differences[lane] += std::abs(a[x].value[lane] - b[x].value[lane]);
  }
  compare_count_to_zero(differences, out);
}

void Executor::find_min_term(NodeId id, std::size_t state, int depth, Doubles& minimum) {
  const Node& node = graph_[id];
  if (depth > 0 && (node.op == Op::add || node.op == Op::subtract || node.op == Op::negate ||
                    node.op == Op::constant)) {
    for (const NodeId arg : node.args) find_min_term(arg, state, depth - 1, minimum);
    return;
  }
  update_min_magnitude(evaluate_entry(id, state).value, minimum);
}

void Executor::compare_numbers(const Node& node, Relation relation, Margins& out) {
  constexpr int max_sum_depth = 6;
  Margins current_result;
  Doubles scale;
  const std::size_t count = get_entry_count(graph_[node.args[0]]);
  budget_.charge_steps(60 * static_cast<double>(count));
  const bool has_zero_side = std::ranges::any_of(node.args, [&](NodeId side) {
    const Node& term = graph_[graph_[side].op == Op::constant ? graph_[side].args[0] : side];
    return term.op == Op::literal && term.text == "0";
  });
  const auto left = evaluate_operand(node.args[0]);
  const auto right = evaluate_operand(node.args[1]);
  if (settings_.scale == Scale::unit) scale.fill(1);
  for (std::size_t x = 0; x < count; ++x) {
    if (settings_.scale == Scale::smallest_term) {
      scale.fill(1e300);
      for (const NodeId side : node.args) find_min_term(side, x, max_sum_depth, scale);
    }
    compare_lanes(relation, get_operand_entry(left, x), get_operand_entry(right, x),
                  settings_.scale == Scale::sides ? nullptr : &scale, x == 0 ? out : current_result,
                  has_zero_side);
    if (x > 0) conjoin_margins(out, current_result, false);
  }
}

void Executor::quantify_states(const Node& node, bool universal, Margins& out) {
  out.fill(true);
  for (std::size_t x = 0; x < get_domain_size(node); ++x) {
    assign_slot(node.slot, 1)[0].fill(static_cast<double>(x), 0);
    Margins current_result = evaluate_formula(node.args[1]);
    if (!universal) negate_margins(current_result);
    restrict_to_domain(evaluate_values(node.args[0])[x].value, current_result);
    conjoin_margins(out, current_result, false);
  }
  if (!universal) negate_margins(out);
}

void Executor::quantify_integers(const Node& node, bool universal, Margins& out) {
  Lanes first;
  Doubles range_length;
  first.fill(0, 0);
  range_length.fill(static_cast<double>(settings_.horizon));
  if (node.op != Op::forall_round) {
    Lanes last;
    apply_pointwise(PointwiseOp::ceil, evaluate_number(node.args[0]), first, first);
    apply_pointwise(PointwiseOp::floor, evaluate_number(node.args[1]), first, last);
    for (std::size_t lane = 0; lane < lane_count; ++lane)
      range_length[lane] = last.value[lane] - first.value[lane];
  }
  const auto max_offset = static_cast<long>(limit_iteration_count(range_length));
  Doubles failure;
  failure.fill(-1);
  out.fill(true);
  for (long k = 0; k <= max_offset; ++k) {
    budget_.charge_steps(150);
    const Doubles inside = bind_range_variable(assign_slot(node.slot, 1)[0], first, range_length,
                                               static_cast<double>(k));
    Margins current_result = evaluate_formula(node.args.back());
    if (!universal) negate_margins(current_result);
    restrict_to_domain(inside, current_result);
    conjoin_margins(out, current_result, node.op == Op::forall_round);
    record_first_failure(out, static_cast<double>(k), failure);
  }
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if (!(range_length[lane] <= static_cast<double>(max_offset)) && out.margin[lane] > 0)
      out.uncertainty[lane] = uncertainty_level::total;
  }
  first_failure_ = failure;
  if (!universal) negate_margins(out);
}

void Executor::compute_membership(const Node& node, Margins& out) {
  const Doubles& state = evaluate_number(node.args[0]).value;
  const auto domain = evaluate_values(node.args[1]);
  Doubles outside;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    outside[lane] =
        state[lane] >= 0 ? 1 - domain[static_cast<std::size_t>(state[lane])].value[lane] : NAN;
  }
  compare_count_to_zero(outside, out);
}

void Executor::compute_negation(const Node& node, Margins& out) {
  out = evaluate_formula(node.args[0]);
  negate_margins(out);
  // A formula that holds up to the horizon may still fail in a later round.
  for (std::size_t lane = 0; graph_[node.args[0]].op == Op::forall_round && lane < lane_count;
       ++lane) {
    if (out.margin[lane] < 0) out.uncertainty[lane] = uncertainty_level::total;
  }
}

void Executor::compute_conjunction(const Node& node, Margins& out) {
  const Margins second = evaluate_formula(node.args[1]);
  out = evaluate_formula(node.args[0]);
  conjoin_margins(out, second, true);
}

void Executor::compute_disjunction(const Node& node, Margins& out) {
  Margins second = evaluate_formula(node.args[1]);
  out = evaluate_formula(node.args[0]);
  negate_margins(out);
  negate_margins(second);
  conjoin_margins(out, second, true);
  negate_margins(out);
}

void Executor::compute_formula_choice(const Node& node, Margins& out) {
  const Margins& condition = evaluate_formula(node.args[0]);
  const Margins& a = evaluate_formula(node.args[1]);
  const Margins& b = evaluate_formula(node.args[2]);
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const Margins& branch = condition.margin[lane] > 0 ? a : b;
    out.margin[lane] = branch.margin[lane];
    out.uncertainty[lane] = std::max(branch.uncertainty[lane], condition.uncertainty[lane]);
  }
}

void Executor::compute_decays(const Node& node, Margins& out) {
  const auto& limit = estimate_limit(node.args[0]).limit;
  const auto domain = evaluate_values(node.args[1]);
  Doubles persistent_count{};
  for (std::size_t x = 0; x < get_domain_size(node); ++x) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const double mass = limit[x].value[lane];
      persistent_count[lane] += domain[x].value[lane] * (mass > 0 ? 1 : mass);
    }
  }
  compare_count_to_zero(persistent_count, out);
}

}  // namespace trilemma::batch
