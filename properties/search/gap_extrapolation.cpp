#include "properties/search/gap_extrapolation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "properties/search/cases.hpp"

namespace trilemma::search {
namespace {

/// A comparison under a binder of states is followed at this many of them.
constexpr std::size_t max_followed_states = 6;
constexpr std::size_t max_series_count = 32;

/// The sides of a comparison at a quarter, a half and all of the horizon.
struct SideSamples {
  std::array<double, 3> left{};
  std::array<double, 3> right{};
  double error = 0;
};

/// The difference suits sides that approach each other, and the logarithm of their ratio suits a
/// side that is still orders of magnitude away.
double extrapolate_sides(const SideSamples& samples) {
  const double sign = samples.right[2] > samples.left[2] ? 1 : -1;
  std::array<double, 3> differences{};
  std::array<double, 3> log_ratios{};
  for (std::size_t k = 0; k < 3; ++k)
    differences.at(k) = sign * (samples.right.at(k) - samples.left.at(k));
  if (!(differences[2] > samples.error)) return HUGE_VAL;
  for (std::size_t k = 0; k < 3; ++k)
    log_ratios.at(k) = std::abs(std::log(samples.right.at(k) / samples.left.at(k)));
  const double by_difference = differences[1] - differences[2] > 4 * samples.error
                                   ? extrapolate_gap(differences[0], differences[1], differences[2])
                                   : HUGE_VAL;
  return std::min(by_difference, log_ratios[1] - log_ratios[2] > 1e-9
                                     ? extrapolate_gap(log_ratios[0], log_ratios[1], log_ratios[2])
                                     : HUGE_VAL);
}

}  // namespace

double extrapolate_gap(double first, double second, double third) {
  const double decrement = second - third;
  if (!(decrement > 0 && third > 0) || !std::isfinite(first + second)) return HUGE_VAL;
  // After a maximum of the gap, the decrease is taken to be linear.
  const double ratio = first > second ? decrement / (first - second) : 2;
  if (ratio > 2.001) {
    // The gap is c - a y^(4 t / T), so the ratio of the decrements is y (y + 1).
    const double y = (std::sqrt(1 + 4 * ratio) - 1) / 2;
    return 1 + std::log1p(third / decrement * (1 - 1 / (y * y))) / (4 * std::log(y));
  }
  // Each doubling multiplies the decrement by `ratio`, so k of them sum to a geometric series. The
  // model is not exact, so a gap that loses 90% counts as closed.
  const double target = 0.9 * third / decrement;
  if (std::abs(ratio - 1) < 1e-6) return std::exp2(target);
  const double power = 1 + target * (ratio - 1) / ratio;
  return power > 0 ? std::exp2(std::log(power) / std::log(ratio)) : HUGE_VAL;
}

CrossingPredictor::CrossingPredictor(const Claim& claim, const std::vector<NodeId>& goals)
    : claim_(claim) {
  const std::vector<bool> is_reachable = find_reachable_nodes(claim.graph, goals);
  for (NodeId id = 0; id < is_reachable.size() && series_.size() < max_series_count; ++id) {
    const Node& node = claim.graph[id];
    if (!is_reachable[id]) continue;
    const Type type = node.args.empty() ? Type::formula : claim.graph[node.args[0]].type;
    if (is_comparison(node.op) && (type == Type::number || type == Type::function))
      add_series(id, {node.args[0], node.args[1]});
    // A mass that grows from below the rounding error does not yet move the sides. Most samples
    // have some such mass, so it is followed only at a claim's single instance.
    if (node.op == Op::round && claim.is_closed()) add_series(id, {id});
  }
}

void CrossingPredictor::add_series(NodeId id, Series series) {
  const Graph& graph = claim_.graph;
  for (const Slot slot : graph[id].free_slots) {
    if (std::ranges::count(claim_.variables, slot, &Variable::slot) > 0) continue;
    const auto variable = std::ranges::find_if(graph.nodes, [&](const Node& node) {
      return node.op == Op::variable && node.slot == slot;
    });
    const bool is_round = std::ranges::any_of(graph.nodes, [&](const Node& node) {
      return (node.op == Op::forall_round || node.op == Op::loop) && get_case_slot(node) == slot;
    });
    if (variable == graph.nodes.end() || (!is_round && variable->type != Type::state)) return;
    (is_round ? series.round_variables : series.state_variables)
        .push_back(static_cast<NodeId>(variable - graph.nodes.begin()));
  }
  if (!series.round_variables.empty()) series_.push_back(std::move(series));
}

void CrossingPredictor::predict_series(const Series& series, std::size_t state,
                                       batch::Executor& executor, long horizon,
                                       batch::Doubles& rounds) const {
  std::vector<std::array<SideSamples, batch::lane_count>> samples;
  batch::Lanes one;
  one.fill(1, 0);
  for (std::size_t k = 0; k < 3; ++k) {
    for (const NodeId variable : series.round_variables)
      executor.assign_variable(variable)[0].fill(static_cast<double>(horizon >> (2 - k)), 0);
    for (const NodeId variable : series.state_variables) {
      const std::size_t element = state % executor.get_domain_size(claim_.graph[variable]);
      executor.assign_variable(variable)[0].fill(static_cast<double>(element), 0);
    }
    const auto left = executor.evaluate_values(series.left);
    samples.resize(left.size());
    for (std::size_t x = 0; x < left.size(); ++x) {
      const batch::Lanes& right = series.right ? executor.evaluate_values(*series.right)[x] : one;
      for (std::size_t lane = 0; lane < batch::lane_count; ++lane) {
        SideSamples& sample = samples[x][lane];
        sample.left.at(k) = left[x].value[lane];
        sample.right.at(k) = right.value[lane];
        sample.error = batch::tolerance * (left[x].error_scale[lane] + right.error_scale[lane]);
      }
    }
  }
  executor.get_budget().charge_steps(100 * static_cast<double>(samples.size() * batch::lane_count));
  for (const auto& entry_samples : samples) {
    for (std::size_t lane = 0; lane < batch::lane_count; ++lane) {
      rounds[lane] = std::min(
          rounds[lane], static_cast<double>(horizon) * extrapolate_sides(entry_samples[lane]));
    }
  }
}

batch::Doubles CrossingPredictor::predict_rounds(batch::Executor& executor, long horizon) const {
  batch::Doubles rounds;
  rounds.fill(HUGE_VAL);
  for (const Series& series : series_) {
    const std::size_t state_count = series.state_variables.empty()
                                        ? 1
                                        : std::min(executor.get_state_count(), max_followed_states);
    for (std::size_t state = 0; state < state_count && executor.get_active_lanes().any(); ++state)
      predict_series(series, state, executor, horizon, rounds);
  }
  for (std::size_t lane = 0; lane < batch::lane_count; ++lane) {
    if (!executor.get_active_lanes()[lane]) rounds[lane] = HUGE_VAL;
  }
  return rounds;
}

}  // namespace trilemma::search
