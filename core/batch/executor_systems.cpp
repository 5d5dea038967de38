// The sums with a binder, the sequences and the random loops of the batch executor.

#include <cmath>

#include "core/batch/executor.hpp"
#include "core/batch/lane_system.hpp"

namespace trilemma::batch {
namespace {

constexpr std::size_t max_lane_paths = 2000;

double estimate_log_factorial(double n) {
  int sign = 0;
  return ::lgamma_r(n + 1, &sign);
}

PointwiseOp get_pointwise_op(Op op) {
  if (op == Op::add) return PointwiseOp::add;
  return op == Op::multiply ? PointwiseOp::multiply
                            : (op == Op::min ? PointwiseOp::min : PointwiseOp::max);
}

/// Combines `term` into `total` in the lanes where `inside` is 1. Where it is NaN, so is the total.
void fold_term(PointwiseOp op, const Doubles& inside, const Lanes& term, Lanes& total) {
  Lanes combined;
  apply_pointwise(op, total, term, combined);
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    total.value[lane] = inside[lane] == 0 ? total.value[lane] : combined.value[lane] * inside[lane];
    total.error_scale[lane] =
        inside[lane] == 0 ? total.error_scale[lane] : combined.error_scale[lane];
  }
}

}  // namespace

void Executor::compute_combinatorial(const Node& node, std::span<Lanes> out) {
  budget_.charge_steps(4000 * static_cast<double>(out.size()));
  for (std::size_t x = 0; x < out.size(); ++x) {
    const Doubles& totals = evaluate_entry(node.args.front(), x).value;
    const Doubles& counts = evaluate_entry(node.args.back(), x).value;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const double n = totals[lane];
      const double k = counts[lane];
      const double log_factorial = estimate_log_factorial(n);
      double value = std::exp(node.op == Op::factorial ? log_factorial
                                                       : log_factorial - estimate_log_factorial(k) -
                                                             estimate_log_factorial(n - k));
      if (k < 0 || k > n) value = 0;
      if (!(n >= 0 && n == std::floor(n) && k == std::floor(k) && value < 1e300)) value = NAN;
      const double error_scale = value * (1 + log_factorial);
      const bool is_exact = error_scale * tolerance < 0.5;
      out[x].value[lane] = is_exact ? std::round(value) : value;
      out[x].error_scale[lane] = is_exact ? 0 : error_scale;
    }
  }
}

void Executor::compute_fold(const Node& node, std::span<Lanes> out) {
  Lanes first;
  Doubles last_offset;
  first.fill(0, 0);
  if (node.op == Op::fold_set) {
    last_offset.fill(static_cast<double>(get_domain_size(graph_[node.args[0]]) - 1));
  } else {
    Lanes last;
    apply_pointwise(PointwiseOp::ceil, evaluate_number(node.args[0]), first, first);
    apply_pointwise(PointwiseOp::floor, evaluate_number(node.args[1]), first, last);
    for (std::size_t lane = 0; lane < lane_count; ++lane)
      last_offset[lane] = last.value[lane] - first.value[lane];
  }
  const PointwiseOp op = get_pointwise_op(get_fold_operation(node));
  // An extremum starts from a value that no term has, which marks the lanes without a term.
  const bool is_extremum = op == PointwiseOp::min || op == PointwiseOp::max;
  const double identity = is_extremum ? (op == PointwiseOp::min ? 0.9e300 : -0.9e300)
                                      : (op == PointwiseOp::add ? 0 : 1);
  for (Lanes& total : out) total.fill(identity, 0);
  const double max_offset = limit_iteration_count(last_offset);
  for (std::size_t k = 0; static_cast<double>(k) <= max_offset; ++k) {
    budget_.charge_steps(60 * static_cast<double>(1 + out.size()));
    Doubles inside = bind_range_variable(assign_slot(node.slot, 1)[0], first, last_offset,
                                         static_cast<double>(k));
    if (node.op == Op::fold_set) inside = evaluate_values(node.args[0])[k].value;
    const bool is_everywhere = std::ranges::count(inside, 1.0) == lane_count;
    const auto terms = evaluate_values(node.args.back());
    for (std::size_t x = 0; x < out.size(); ++x) {
      if (is_everywhere)
        apply_pointwise(op, out[x], terms[x], out[x]);
      else
        fold_term(op, inside, terms[x], out[x]);
    }
  }
  for (Lanes& total : out) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const bool is_complete = last_offset[lane] <= max_offset;
      if (!is_complete || (is_extremum && total.value[lane] == identity)) total.value[lane] = NAN;
    }
  }
}

void Executor::compute_stack(const Node& node, std::span<Lanes> out) {
  auto position = out.begin();
  for (const NodeId member : node.args)
    position = std::ranges::copy(evaluate_values(member), position).out;
}

void Executor::compute_family_member(const Node& node, std::span<Lanes> out) {
  const auto entries = evaluate_values(node.args[0]);
  const Doubles& element = evaluate_number(node.args[1]).value;
  const auto get_member = [&](double index) {
    return entries.subspan(index >= 0 ? static_cast<std::size_t>(index) * out.size() : 0,
                           out.size());
  };
  if (std::ranges::count(element, element[0]) == lane_count) {
    std::ranges::copy(get_member(element[0]), out.begin());
    return;
  }
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const auto member = get_member(element[lane]);
    for (std::size_t x = 0; x < out.size(); ++x) {
      out[x].value[lane] = member[x].value[lane] + 0 * element[lane];
      out[x].error_scale[lane] = member[x].error_scale[lane];
    }
  }
}

std::span<const Lanes> Executor::evaluate_system(NodeId system, std::size_t t) {
  const LaneSystem steps(*this, system);
  Trajectory& trajectory = trajectories_[system];
  if (!versions_.is_entry_valid(graph_[system], trajectory.time)) {
    if (trajectory.rounds.empty()) trajectory.rounds.emplace_back();
    trajectory.rounds[0] = steps.evaluate_start();
    trajectory.length = 1;
    trajectory.time = versions_.get_current_version();
  }
  for (; trajectory.length <= t; ++trajectory.length) {
    if (trajectory.rounds.size() == trajectory.length) trajectory.rounds.emplace_back();
    steps.apply_step(trajectory.rounds[trajectory.length - 1],
                     static_cast<long>(trajectory.length) - 1,
                     trajectory.rounds[trajectory.length]);
  }
  return trajectory.rounds[t];
}

RandomChain<Lanes>& Executor::get_chain(NodeId system) {
  auto& [chain, time] = chains_[system];
  if (!versions_.is_entry_valid(graph_[system], time,
                                SystemView(graph_, system).find_sample_space().value())) {
    chain = {};
    time = versions_.get_current_version();
  }
  return chain;
}

std::span<const Lanes> Executor::evaluate_component(NodeId component, long t) {
  const NodeId system = graph_[component].args[0];
  const LaneSystem steps(*this, system);
  const auto sample_space = SystemView(graph_, system).find_sample_space();
  return steps.get_component(
      sample_space
          ? ChainSolver(steps, get_chain(system)).get_values(paths_.at(*sample_space), system, t)
          : evaluate_system(system, static_cast<std::size_t>(t)),
      get_component_index(graph_[component]));
}

void Executor::compute_mean(const Node& node, std::span<Lanes> out) {
  for (Lanes& total : out) total.fill(0, 0);
  DrawPath& path = paths_[node.slot] = {};
  try {
    std::size_t path_count = 0;
    do {
      if (++path_count > max_lane_paths) throw UnknownDraws();
      budget_.charge_steps(300 * static_cast<double>(path.size() + out.size()));
      versions_.invalidate_slot(node.slot);
      const auto terms = evaluate_values(node.args[0]);
      Lanes probability = LaneSystem::make_constant(1);
      for (const NodeId system : list_systems(path)) {
        const Lanes factor = ChainSolver(LaneSystem(*this, system), get_chain(system))
                                 .compute_probability(path, system);
        apply_pointwise(PointwiseOp::multiply, probability, factor, probability);
      }
      for (std::size_t x = 0; x < out.size(); ++x)
        accumulate_product(probability, terms[x], out[x]);
    } while (advance_path(path));
  } catch (const UnknownDraws&) {
    for (Lanes& total : out) total.fill(NAN, 0);
  }
}

}  // namespace trilemma::batch
