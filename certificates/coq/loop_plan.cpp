#include "certificates/coq/loop_plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "certificates/coq/step_shape.hpp"
#include "certificates/coq/step_term.hpp"
#include "certificates/rules/loop/derivative.hpp"
#include "certificates/rules/loop/linear_algebra.hpp"
#include "core/exact/distribution.hpp"

namespace trilemma::coq {
namespace {

constexpr long max_round = 2000;
constexpr long max_power = 64;
constexpr int newton_step_count = 5;
/// Coq's enclosures are wider than the checker's, by a term that is proportional to the size of
/// the region. So Coq may use a region that is smaller by this number of bits.
constexpr int margin_bits = 6;

/// The first round from `first_round` on in which each mass of `states` may be within `tolerance`
/// of its limit.
std::optional<long> find_close_round(Interpreter& checked, NodeId loop, const Function& limit,
                                     const std::vector<std::size_t>& states, long first_round,
                                     double tolerance) {
  for (long t = first_round; t <= max_round; ++t) {
    const Function& masses = checked.evaluate_round(loop, t);
    const auto is_close = [&](std::size_t x) {
      return abs(masses[x] - limit[x]).get_enclosure().lo_double() <= tolerance;
    };
    if (std::ranges::all_of(states, is_close)) return t;
  }
  return std::nullopt;
}

std::optional<LoopPlan> plan_trap(Interpreter& checked, NodeId loop, const StepTerm& step,
                                  const LoopFact& fact, const LoopAsymptotics& asymptotics) {
  std::vector<std::size_t> surviving_states;
  std::vector<std::size_t> decaying_states;
  double max_rate = 0;
  for (std::size_t x = 0; x < asymptotics.limit.size(); ++x) {
    const bool decays = asymptotics.limit[x].is_zero();
    (decays ? decaying_states : surviving_states).push_back(x);
    if (decays)
      max_rate = std::max(max_rate, asymptotics.asymptotics[x].rate.get_enclosure().hi_double());
  }
  if (max_rate >= 1 || !has_positive_factors(checked, step, surviving_states)) return std::nullopt;
  const auto round = find_close_round(checked, loop, asymptotics.limit, decaying_states, 0,
                                      std::ldexp(1 - max_rate, -margin_bits));
  if (!round) return std::nullopt;
  return LoopPlan{true, static_cast<std::size_t>(fact.parameter - 1), asymptotics.limit,
                  list_rounds(std::min(fact.round, *round), *round), *round};
}

/// The Jacobian of the step at `point`, in the masses of all states except `pivot`.
std::optional<IntervalMatrix> compute_jacobian(const Recurrence& recurrence, const Function& point,
                                               std::size_t pivot) {
  if (propagate_missing_value(recurrence.apply_step(point))) return std::nullopt;
  DerivativeEvaluator derivative(recurrence);
  IntervalMatrix matrix(point.size() - 1);
  for (std::size_t j = 0; j < point.size(); ++j) {
    if (j == pivot) continue;
    Function direction(point.size(), 0);
    direction[j] = 1;
    direction[pivot] = -1;
    const Function column = derivative.differentiate_along(direction);
    if (propagate_missing_value(column)) return std::nullopt;
    for (std::size_t i = 0; i < matrix.size(); ++i)
      matrix[i].push_back(column[i < pivot ? i : i + 1].get_enclosure());
  }
  return matrix;
}

/// The least power of two k for which the k-th power of `matrix` has a norm below 1.
std::optional<long> find_contracting_power(IntervalMatrix matrix, Budget& budget) {
  for (long power = 1; power <= max_power; power *= 2) {
    if (compute_max_norm(matrix).hi_double() < 1 - 1e-9) return power;
    matrix = multiply_matrices(matrix, matrix, budget);
  }
  return std::nullopt;
}

/// `limit` after Newton steps. Each entry is the hull of the last iterate and its image, so its
/// width is the residual. The checker refines a limit only inside the ball of its certificate.
Function refine_limit(const Recurrence& recurrence, Function limit, std::size_t pivot) {
  Function point = limit;
  for (int iteration = 0; iteration < newton_step_count; ++iteration) {
    for (Real& mass : point) mass = Real(mass.get_enclosure().get_upper_endpoint());
    point[pivot] = 0;
    point[pivot] = 1 - sum(point);
    const Function image = recurrence.apply_step(point);
    const auto jacobian = compute_jacobian(recurrence, point, pivot);
    if (!jacobian) break;
    RealMatrix matrix;
    Function residual;
    for (std::size_t x = 0; x < point.size(); ++x) {
      limit[x] = make_hull(point[x], image[x]);
      if (x == pivot) continue;
      matrix.emplace_back((*jacobian)[residual.size()].begin(), (*jacobian)[residual.size()].end());
      residual.push_back(image[x] - point[x]);
    }
    Function step = solve_fixed_point(matrix, residual, recurrence.get_interpreter().get_budget());
    if (propagate_missing_value(step)) break;
    step.emplace(step.begin() + static_cast<long>(pivot), 0);
    for (std::size_t x = 0; x < point.size(); ++x) point[x] = point[x] + step[x];
  }
  return limit;
}

std::optional<LoopPlan> plan_contraction(Interpreter& checked, NodeId loop, const StepTerm& step,
                                         const LoopFact& fact, const Function& limit) {
  LoopPlan plan{.limit = limit, .radius_bits = fact.parameter + margin_bits};
  plan.pivot = static_cast<std::size_t>(std::ranges::max_element(limit, {}, &Real::to_double) -
                                        limit.begin());
  const Recurrence recurrence = Recurrence::from_node(checked, loop).value();
  if (!plan.has_rational_limit()) plan.limit = refine_limit(recurrence, limit, plan.pivot);
  const auto jacobian = compute_jacobian(recurrence, plan.limit, plan.pivot);
  const auto power =
      jacobian ? find_contracting_power(*jacobian, checked.get_budget()) : std::nullopt;
  const bool is_interior =
      std::ranges::all_of(plan.limit, [](const Real& mass) { return less(0, mass).is_true(); });
  // compute_jacobian has bound the loop's distribution to the limit.
  if (!power || !has_slopes(checked, step, is_interior)) return std::nullopt;
  plan.power = *power;
  long last_round = 0;
  if (fact.rule == LoopFact::Rule::contraction) {
    std::vector<std::size_t> states(limit.size());
    std::iota(states.begin(), states.end(), 0);
    const double radius = std::ldexp(1.0, -static_cast<int>(fact.parameter) - 2);
    const auto round = find_close_round(checked, loop, plan.limit, states, 0,
                                        radius / static_cast<double>(*power));
    if (!round) return std::nullopt;
    last_round = *round;
  }
  plan.expected_round = std::min(last_round, fact.round);
  plan.rounds = list_rounds(0, last_round);
  return plan;
}

bool depends_on_large_pool(const Claim& claim, const InstanceProof& instance, NodeId loop) {
  return std::ranges::any_of(claim.variables, [&](const Variable& variable) {
    return instance.is_unbounded(variable.name) && claim.depends_on(loop, variable);
  });
}

}  // namespace

std::vector<long> list_rounds(long first_round, long expected_round) {
  std::vector<long> rounds{first_round};
  while (rounds.back() < 2 * expected_round + 8)
    rounds.push_back(rounds.back() + std::max(4L, rounds.back() / 4));
  return rounds;
}

bool LoopPlan::has_rational_limit() const {
  return std::ranges::all_of(limit, [](const Real& mass) { return mass.get_mpq() != nullptr; });
}

std::optional<LoopPlan> plan_loop(const Claim& claim, const InstanceProof& instance,
                                  Interpreter& checked, NodeId loop) {
  using enum LoopFact::Rule;
  const LoopFact* fact = find_fact(claim, instance, loop);
  const LoopAsymptotics* asymptotics = checked.find_loop_fact(loop);
  const std::optional<StepTerm> step = analyse_step_term(claim, claim.graph[loop]);
  if (fact == nullptr || asymptotics == nullptr || !step ||
      propagate_missing_value(asymptotics->limit))
    return std::nullopt;
  if (fact->rule == trap || fact->rule == grid_trap)
    return plan_trap(checked, loop, *step, *fact, *asymptotics);
  // The slopes of a weight in theory/Jets.v are not bounded over all large pool sizes.
  if ((fact->rule != contraction && fact->rule != affine) ||
      depends_on_large_pool(claim, instance, loop))
    return std::nullopt;
  return plan_contraction(checked, loop, *step, *fact, asymptotics->limit);
}

std::map<NodeId, LoopPlan> plan_read_loops(const Claim& claim, const InstanceProof& instance,
                                           Interpreter& checked, const std::set<NodeId>& reads) {
  std::map<NodeId, LoopPlan> plans;
  for (const NodeId read : reads) {
    const NodeId loop = claim.graph[read].args[0];
    if (plans.contains(loop)) continue;
    std::optional<LoopPlan> plan = plan_loop(claim, instance, checked, loop);
    if (!plan) return {};
    plans.emplace(loop, *std::move(plan));
  }
  return plans;
}

}  // namespace trilemma::coq
