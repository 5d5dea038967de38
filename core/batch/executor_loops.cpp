#include <algorithm>
#include <cmath>

#include "core/batch/executor.hpp"
#include "core/language/limits.hpp"

namespace trilemma::batch {
namespace {

/// Loops that have not converged by this round are left to the reference interpreter.
constexpr std::size_t max_estimate_rounds = 96;
constexpr std::size_t convergence_check_interval = 6;

using Rounds = std::deque<std::vector<Lanes>>;

bool is_round(double value, double max_round) {
  return value >= 0 && value <= max_round && value == std::floor(value);
}

bool is_common_round(const Doubles& t) { return is_uniform(t) && is_round(t[0], 100'000); }

/// Estimates the limit and the rates of one lane from the rounds up to t, if it appears to have
/// converged: each mass is constant, or small and decaying by a factor that no longer increases.
bool estimate_lane_limit(const Rounds& rounds, std::size_t t, std::size_t lane,
                         std::span<Lanes> limit, std::span<Lanes> rates) {
  double total = 0;
  for (std::size_t x = 0; x < limit.size(); ++x) {
    const auto mass = [&](std::size_t round) { return rounds[round][x].value[lane]; };
    std::size_t last = t;
    while (last > 2 && mass(last) <= min_mass) --last;
    const double factor = mass(last) > 0 ? mass(last) / mass(last - 1) : 0;
    const double change = mass(last) > 0 ? factor - mass(last - 1) / mass(last - 2) : 0;
    const bool vanishes = mass(t) <= min_mass ||
                          (mass(t) < 1e-10 && factor < 1 - 1e-6 && change <= 1e-6 * (1 - factor));
    if (!vanishes && !(std::abs(factor - 1) < 1e-10)) return false;
    limit[x].value[lane] = vanishes ? 0 : mass(t);
    limit[x].error_scale[lane] = vanishes ? 0 : mass(t) * 1e-7 / tolerance;
    rates[x].value[lane] = vanishes ? factor : 1;
    rates[x].error_scale[lane] =
        vanishes && mass(t) > 0
            ? (1e-8 * factor + 100 * std::abs(change) + (last < t ? factor : 0)) / tolerance
            : 0;
    total += limit[x].value[lane];
  }
  for (Lanes& mass : limit) mass.value[lane] /= total;
  return true;
}

}  // namespace

double Executor::limit_iteration_count(const Doubles& requested) const {
  // Cap the count, so that one lane with a very large request does not delay the others.
  double min_requested = limits::max_rounds;
  double max_requested = -1;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if (!active_[lane] || !(requested[lane] >= 0)) continue;
    min_requested = std::min(min_requested, requested[lane]);
    max_requested = std::max(max_requested, requested[lane]);
  }
  const double default_limit = std::max(64.0, 2 * static_cast<double>(settings_.horizon));
  return std::min(max_requested,
                  min_requested < 100'000 ? std::max(default_limit, min_requested) : default_limit);
}

std::span<const Lanes> Executor::evaluate_round(NodeId loop, std::size_t t) {
  const Node& node = graph_[loop];
  Trajectory& trajectory = trajectories_[loop];
  const auto append = [&trajectory](std::span<const Lanes> masses) {
    if (trajectory.rounds.size() == trajectory.length) trajectory.rounds.emplace_back();
    trajectory.rounds[trajectory.length++].assign(masses.begin(), masses.end());
  };
  if (!versions_.is_entry_valid(node, trajectory.time)) {
    trajectory.length = 0;
    trajectory.has_limit_estimate = false;
    append(evaluate_values(node.args[0]));
    trajectory.time = versions_.get_current_version();
  }
  while (trajectory.length <= t) {
    budget_.charge_steps(40 * static_cast<double>(get_state_count()));
    slots_[node.slot] = trajectory.rounds[trajectory.length - 1];
    versions_.invalidate_slot(node.slot);
    assign_slot(node.slot + 1, 1)[0].fill(static_cast<double>(trajectory.length - 1), 0);
    append(evaluate_values(node.args[1]));
  }
  return trajectory.rounds[t];
}

std::span<const Lanes> Executor::select_round(const Node& node) {
  const Doubles& t = evaluate_number(node.args[1]).value;
  if (!is_common_round(t)) return {};
  return evaluate_round(node.args[0], static_cast<std::size_t>(t[0]));
}

void Executor::compute_round(const Node& node, std::span<Lanes> out) {
  const Doubles t = evaluate_number(node.args[1]).value;
  const auto evaluate_entries = [&](double round) {
    return node.op == Op::term ? evaluate_component(node.args[0], static_cast<long>(round))
                               : evaluate_round(node.args[0], static_cast<std::size_t>(round));
  };
  if (is_common_round(t)) {
    std::ranges::copy(evaluate_entries(t[0]), out.begin());
    return;
  }
  const double max_round = limit_iteration_count(t);
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const bool valid = is_round(t[lane], max_round);
    const auto masses = evaluate_entries(valid ? t[lane] : 0);
    for (std::size_t x = 0; x < out.size(); ++x) {
      out[x].value[lane] = valid ? masses[x].value[lane] : NAN;
      out[x].error_scale[lane] = masses[x].error_scale[lane];
    }
  }
}

void Executor::compute_limit(const Node& node, std::span<Lanes> out) {
  std::ranges::copy(estimate_limit(node.args[0]).limit, out.begin());
}

void Executor::compute_rate(const Node& node, Lanes& out) {
  const auto& rates = estimate_limit(node.args[0]).rates;
  Lanes term;
  out.fill(0, 0);
  for (std::size_t x = 0; x < get_state_count(); ++x) {
    apply_pointwise(PointwiseOp::multiply, rates[x], evaluate_values(node.args[1])[x], term);
    apply_pointwise(PointwiseOp::max, out, term, out);
  }
}

const Executor::LimitEstimate& Executor::estimate_limit(NodeId loop) {
  evaluate_round(loop, 0);
  Trajectory& trajectory = trajectories_[loop];
  LimitEstimate& limit_estimate = trajectory.limit_estimate;
  if (trajectory.has_limit_estimate) return limit_estimate;
  limit_estimate.limit.resize(get_state_count());
  limit_estimate.rates.resize(get_state_count());
  const Node& node = graph_[loop];
  const bool is_autonomous = !graph_[node.args[1]].depends_on(node.slot + 1);

  LaneMask unconverged = active_;
  for (std::size_t t = convergence_check_interval;
       is_autonomous && unconverged.any() && t <= max_estimate_rounds;
       t += convergence_check_interval) {
    evaluate_round(loop, t);
    budget_.charge_steps(10 * static_cast<double>(unconverged.count() * get_state_count()));
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      if (unconverged[lane] && estimate_lane_limit(trajectory.rounds, t, lane, limit_estimate.limit,
                                                   limit_estimate.rates))
        unconverged.reset(lane);
    }
  }
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    for (std::size_t x = 0; (unconverged[lane] || !active_[lane]) && x < get_state_count(); ++x) {
      limit_estimate.limit[x].value[lane] = limit_estimate.rates[x].value[lane] = NAN;
    }
  }
  trajectory.has_limit_estimate = true;
  return limit_estimate;
}

}  // namespace trilemma::batch
