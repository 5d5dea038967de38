// Estimates of limits from a few finite indices. They only select the trials that the reference
// interpreter decides.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/batch/executor.hpp"

namespace trilemma::batch {
namespace {

/// Geometric progressions, so that differences shrink geometrically for a power law too.
constexpr std::array<double, 3> direct_indices{0x1p8, 0x1p14, 0x1p20};
constexpr std::array<double, 3> iterated_indices{16, 32, 64};
/// A sequence whose differences shrink by less is left to the reference interpreter.
constexpr double max_difference_ratio = 0.9;
constexpr double max_rounding_error = 1e-5;

/// Whether the cost of evaluating the body of `binder` grows with the bound index.
bool iterates_to_index(const Graph& graph, const Node& binder) {
  return std::ranges::any_of(graph.nodes, [&](const Node& node) {
    return node.depends_on(binder.slot) &&
           is_one_of(node.op, {Op::round, Op::term, Op::fold_range, Op::forall_range,
                               Op::exists_range, Op::factorial, Op::binomial_cdf});
  });
}

/// An entry at the three indices, and at the successor of the last.
using IndexSamples = std::array<Lanes, 4>;

void estimate_entry_limit(Op op, const IndexSamples& samples, Lanes& out) {
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const auto get_value = [&](std::size_t i) { return samples[i].value[lane]; };
    // Error scales grow exponentially even along a stable orbit, where they would hide any failure.
    const double rounding_error =
        std::min(tolerance * (samples[2].error_scale[lane] + samples[3].error_scale[lane]),
                 max_rounding_error * (1 + std::abs(get_value(2))));
    const double difference = std::abs(get_value(2) - get_value(1));
    const double ratio =
        difference <= rounding_error ? 0 : difference / std::abs(get_value(1) - get_value(0));
    // Four times the rest of a geometric series of differences, and at least one difference.
    const double error = rounding_error + difference * std::max(1.0, 4 * ratio / (1 - ratio));
    const double even = get_value(2);
    const double odd = get_value(3);
    const bool has_limit = ratio < max_difference_ratio && !std::isnan(odd) &&
                           (op != Op::sequence_limit || std::abs(even - odd) <= error);
    const double value = op == Op::limit_superior ? std::max(even, odd) : std::min(even, odd);
    out.value[lane] = has_limit ? value : NAN;
    out.error_scale[lane] = has_limit ? error / tolerance : 0;
  }
}

}  // namespace

void Executor::compute_asymptotic(const Node& node, Result& result) {
  const auto& indices = iterates_to_index(graph_, node) ? iterated_indices : direct_indices;
  const auto bind_index = [&](std::size_t i) {
    assign_slot(node.slot, 1)[0].fill(i < indices.size() ? indices[i] : indices.back() + 1, 0);
  };
  if (node.op != Op::eventually) {
    std::vector<IndexSamples> samples(result.values.size());
    for (std::size_t i = 0; i <= indices.size(); ++i) {
      bind_index(i);
      for (std::size_t x = 0; x < samples.size(); ++x)
        samples[x][i] = evaluate_entry(node.args[0], x);
    }
    budget_.charge_steps(400 * static_cast<double>(samples.size()));
    for (std::size_t x = 0; x < samples.size(); ++x)
      estimate_entry_limit(node.op, samples[x], result.values[x]);
    return;
  }
  Margins& out = result.formula[0];
  bind_index(1);
  const Doubles earlier_margin = evaluate_formula(node.args[0]).margin;
  bind_index(2);
  out = evaluate_formula(node.args[0]);
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    // A margin that still moves towards 0 may change its sign later.
    if (out.margin[lane] / earlier_margin[lane] < 1)
      out.uncertainty[lane] = std::max(out.uncertainty[lane], uncertainty_level::close);
  }
  bind_index(3);
  conjoin_margins(out, evaluate_formula(node.args[0]), false);
}

}  // namespace trilemma::batch
