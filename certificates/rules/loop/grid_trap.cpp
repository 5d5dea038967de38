#include "certificates/rules/loop/grid_trap.hpp"

#include <cmath>

#include "certificates/rules/loop/loop_rules.hpp"
#include "core/exact/distribution.hpp"

namespace trilemma {
namespace grid {

Orbit::Orbit(const Loop& loop, long grid_bits, Budget& budget) : masses_(loop.initial_masses) {
  for (const Curator& curator : loop.curators) stages_.emplace_back(curator, 0, grid_bits, budget);
}

bool Orbit::advance_round(Budget& budget) {
  for (Stage& stage : stages_) {
    if (!stage.compute_weights(masses_, Stage::Scaling::arbitrary, budget)) return false;
    stage.multiply_by_weights(masses_);
  }
  return true;
}

Trap::Trap(const Loop& loop, std::size_t leader, std::vector<bool> is_tied, long grid_bits,
           Budget& budget)
    : loop_(&loop), is_tied_(std::move(is_tied)), grid_bits_(grid_bits) {
  for (const Curator& curator : loop.curators)
    stages_.emplace_back(curator, leader, grid_bits, budget);
}

std::vector<Bounds> Trap::bound_factors(std::vector<Bounds> masses, Budget& budget) {
  for (std::size_t x = 0; x < masses.size(); ++x) {
    if (!is_tied_[x]) masses[x].lo = 0;
  }
  std::vector<Bounds> factors(masses.size(), {1, 1});
  for (Stage& stage : stages_) {
    if (!stage.compute_weights(masses, Stage::Scaling::anchor, budget)) return {};
    stage.multiply_by_weights(masses);
    stage.multiply_by_weights(factors);
  }
  return factors;
}

std::optional<double> Trap::find_decay_factor(const std::vector<Bounds>& factors) const {
  double max_factor = absolute_error;
  for (std::size_t x = 0; x < factors.size(); ++x) {
    if (is_tied_[x]) continue;
    if (!(factors[x].hi < 1)) return std::nullopt;
    max_factor = std::max(max_factor, factors[x].hi);
  }
  return factors.empty() ? std::nullopt : std::optional(max_factor);
}

std::vector<double> Trap::bound_envelopes(long round, double decay_factor, Budget& budget) const {
  Orbit orbit(*loop_, grid_bits_, budget);
  const std::vector<Bounds>& masses = orbit.get_masses();
  std::vector<double> envelopes(masses.size());
  for (long t = 0; t <= round; ++t) {
    if (t > 0 && !orbit.advance_round(budget)) return {};
    // From `round` on, only the tied states are known to keep their share of the total.
    double total = 0;
    for (std::size_t x = 0; x < masses.size(); ++x)
      total += t < round || is_tied_[x] ? masses[x].lo : 0;
    total = widen_bounds({total, total}, static_cast<double>(masses.size())).lo;
    if (!(total > 0)) return {};
    for (std::size_t x = 0; x < masses.size(); ++x) {
      const double envelope = std::max(envelopes[x] * decay_factor, masses[x].hi / total);
      envelopes[x] = widen_bounds({0, envelope}, 1).hi;
    }
  }
  return envelopes;
}

Interval enclose_vertex_weight(const Interval& reward_gap, std::optional<long> pool_size) {
  if (!pool_size) return exp(reward_gap);
  return Interval(*pool_size, {}) /
         (Interval(1, {}) + Interval(*pool_size - 1, {}) * exp(-reward_gap));
}

}  // namespace grid

namespace {

/// The `curate` nodes of the loop's step in the order of application, if the step consists of one
/// or two of them, with rewards and pool sizes that are the same in every round. Otherwise empty.
std::vector<const Node*> match_curation_chain(const Graph& graph, const Node& loop) {
  std::vector<const Node*> chain;
  const Node* node = &graph[loop.args[1]];
  if (node->depends_on(loop.slot + 1)) return {};
  for (; is_one_of(node->op, {Op::normalize, Op::curate}); node = &graph[node->args[0]]) {
    if (node->op == Op::normalize) continue;
    if (graph[node->args[1]].depends_on(loop.slot) || graph[node->args[2]].depends_on(loop.slot))
      return {};
    chain.insert(chain.begin(), node);
  }
  const bool starts_at_distribution = node->op == Op::variable && node->slot == loop.slot;
  return starts_at_distribution && chain.size() <= 2 ? chain : std::vector<const Node*>();
}

std::optional<grid::Curator> make_grid_curator(const Function& rewards, const Real& pool,
                                               const std::vector<std::size_t>& support) {
  if (propagate_missing_value(rewards) || (!pool.is_infinity() && !pool.to_long()))
    return std::nullopt;
  grid::Curator curator{{}, 0, pool.to_long()};
  for (const std::size_t x : support) {
    const Interval& reward = rewards[x].get_enclosure();
    curator.rewards.push_back(reward.lo_double());
    curator.reward_error = std::max(curator.reward_error, reward.hi_double() - reward.lo_double());
  }
  return curator.is_supported() ? std::optional(std::move(curator)) : std::nullopt;
}

}  // namespace

std::optional<LoopAsymptotics> apply_grid_trap(Interpreter& interpreter, NodeId loop, long round,
                                               std::size_t leader, long grid_bits) {
  Budget& budget = interpreter.get_budget();
  const auto chain = match_curation_chain(interpreter.get_graph(), interpreter.get_graph()[loop]);
  const Function initial = interpreter.evaluate_round(loop, 0);
  if (chain.empty() || grid_bits < grid::min_grid_bits || grid_bits > grid::max_grid_bits ||
      leader >= initial.size() || !less(0, initial[leader]).is_true()) {
    return std::nullopt;
  }
  budget.charge_steps(100 * interpreter.get_settings().bits.get_multiplication_steps() *
                      static_cast<double>(initial.size()));
  grid::Loop grid_loop;
  std::vector<std::size_t> support;
  for (std::size_t x = 0; x < initial.size(); ++x) {
    if (initial[x].is_zero()) continue;
    if (!less(0, initial[x]).is_true()) return std::nullopt;
    support.push_back(x);
    const Interval mass = intersect(initial[x].get_enclosure(), Interval::from_bounds(0, 1));
    grid_loop.initial_masses.push_back(grid::widen_bounds({mass.lo_double(), mass.hi_double()}, 0));
  }
  std::vector<Function> rewards;
  std::vector<bool> is_tied(support.size(), true);
  for (const Node* stage : chain) {
    const Function& reward = rewards.emplace_back(interpreter.evaluate_function(stage->args[1]));
    auto curator = make_grid_curator(reward, interpreter.evaluate_number(stage->args[2]), support);
    if (!curator) return std::nullopt;
    grid_loop.curators.push_back(std::move(*curator));
    for (std::size_t i = 0; i < support.size(); ++i)
      is_tied[i] = is_tied[i] && equal(reward[support[i]], reward[leader]).is_true();
  }

  grid::Orbit orbit(grid_loop, grid_bits, budget);
  for (long t = 0; t < round; ++t) {
    if (!orbit.advance_round(budget)) return std::nullopt;
  }
  grid::Trap trap(grid_loop, std::ranges::find(support, leader) - support.begin(), is_tied,
                  grid_bits, budget);
  const auto decay_factor = trap.find_decay_factor(trap.bound_factors(orbit.get_masses(), budget));
  if (!decay_factor) return std::nullopt;
  const std::vector<double> envelopes = trap.bound_envelopes(round, *decay_factor, budget);
  if (envelopes.empty()) return std::nullopt;

  const StateAsymptotics zero_mass{
      0, Truth::from_bool(true), Interval(), Interval(), Interval(), Interval()};
  LoopAsymptotics fact{Function(initial.size()), std::vector(initial.size(), zero_mass)};
  const Interval ratio = Interval::from_bounds(*decay_factor, *decay_factor);
  const Interval scale = Interval(1, {}) / pow(ratio, static_cast<unsigned long>(round));
  for (std::size_t i = 0; i < support.size(); ++i) {
    const std::size_t x = support[i];
    if (is_tied[i]) {
      fact.limit[x] = initial[x];
      fact.asymptotics[x] = {1, Truth::from_bool(false)};
      continue;
    }
    // The factor is continuous, so the rate is its value where all competitors are tied states.
    Interval rate(1, {});
    for (std::size_t stage = 0; stage < rewards.size(); ++stage) {
      const Interval gap =
          rewards[stage][x].get_enclosure() - rewards[stage][leader].get_enclosure();
      rate = rate * grid::enclose_vertex_weight(gap, grid_loop.curators[stage].pool_size);
    }
    fact.asymptotics[x].rate = Real(rate);
    fact.asymptotics[x].upper_scale = scale * Interval::from_bounds(0, envelopes[i]);
    fact.asymptotics[x].upper_ratio = ratio;
  }
  fact.limit = normalize(fact.limit);
  return fact;
}

}  // namespace trilemma
