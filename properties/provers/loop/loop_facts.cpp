#include "properties/provers/loop/loop_facts.hpp"

#include <algorithm>
#include <cmath>

#include "certificates/rules/loop/loop_rules.hpp"
#include "core/exact/limit_index.hpp"

namespace trilemma::search {
namespace {

using Rule = LoopFact::Rule;

/// A loop that no other rule has decided by this round may be slow, and the affine rule is tried.
constexpr long affine_loop_round = 40;

/// The k for which a ball of radius 2^-k about round `round` >= `period` may contain the rest of
/// the orbit, whose length is step / (1 - contraction).
std::vector<long> list_radius_bits(const Recurrence& recurrence, long round, long period) {
  const double step = recurrence.measure_distance(round, round + period);
  const auto step_bits = static_cast<long>(-std::log2(std::clamp(step, 1e-15, 1.0)));
  std::vector<long> slack_bits{3, 9};
  const double gap = 1 - step / recurrence.measure_distance(round - period, round);
  if (gap > 1e-9 && gap < 0x1p-7) slack_bits.push_back(3 - static_cast<long>(std::log2(gap)));
  std::vector<long> radius_bits;
  for (const long slack : slack_bits) {
    if (step_bits > slack + 4) radius_bits.push_back(step_bits - slack);
  }
  return radius_bits;
}

/// Returns the loop facts to try at `round`, selected from the change of the entries in that round.
std::vector<LoopFact> make_candidate_facts(const Recurrence& recurrence, const std::string& name,
                                           long round) {
  const Function& current_masses = recurrence.evaluate_round(round);
  const Function& next_masses = recurrence.evaluate_round(round + 1);
  std::size_t max_mass_state = 0;
  std::size_t max_growth_state = 0;
  Real max_factor = 0;
  double max_relative_change = 0;
  for (std::size_t x = 0; recurrence.is_loop() && x < current_masses.size(); ++x) {
    if (current_masses[x].to_double() > current_masses[max_mass_state].to_double())
      max_mass_state = x;
    const Real factor = next_masses[x] / current_masses[x];
    if (!factor.has_value()) continue;
    if (less(max_factor, factor).is_true()) {
      max_factor = factor;
      max_growth_state = x;
    }
    max_relative_change = std::max(max_relative_change, std::abs(factor.to_double() - 1));
  }
  std::vector<LoopFact> facts;
  if (recurrence.is_loop())
    facts.push_back({Rule::trap, name, round, static_cast<long>(max_growth_state) + 1});
  if (max_mass_state != max_growth_state)
    facts.push_back({Rule::trap, name, round, static_cast<long>(max_mass_state) + 1});
  if (std::ranges::all_of(next_masses, &Real::is_exact)) {
    for (long period = 1; period <= std::min(12L, 2 + round); ++period)
      facts.push_back({Rule::cycle, name, round, period});
  }
  for (long period = 1; period <= std::min(round, max_attracting_period); ++period) {
    const std::vector<long> radii = list_radius_bits(recurrence, round, period);
    if (radii.empty()) continue;
    // A mass that still changes by a large factor tends to 0, which is a case for the trap.
    if (period == 1 && max_relative_change >= 0.01) break;
    for (const long radius_bits : radii)
      facts.push_back({Rule::contraction, name, round, radius_bits});
    break;
  }
  return facts;
}

bool has_asymptotic_node(const Graph& graph) {
  return std::ranges::any_of(
      graph.nodes, [](const Node& node) { return has_category(node.op, OpCategory::asymptotic); });
}

}  // namespace

std::optional<LoopFact> find_loop_fact(Interpreter& interpreter, const NamedNode& loop,
                                       long last_round) {
  const auto recurrence = Recurrence::from_node(interpreter, loop.node);
  // One fact covers all recurrences of a system.
  if (!recurrence ||
      (!recurrence->is_loop() && interpreter.find_loop_fact(recurrence->get_node()) != nullptr))
    return std::nullopt;
  const auto try_fact = [&](const LoopFact& fact) {
    return verify_loop_fact(interpreter, loop.node, fact) ? std::optional(fact) : std::nullopt;
  };
  if (!recurrence->is_autonomous()) {
    return recurrence->is_loop()
               ? try_fact({Rule::accumulation, loop.name})
               : try_fact({Rule::affine, loop.name, get_last_fact_round(interpreter) + 32});
  }
  // A closed form tells more about late rounds, but the other rules have the older format.
  bool has_tried_affine = false;
  const long affine_round = recurrence->is_loop() && !has_asymptotic_node(interpreter.get_graph())
                                ? affine_loop_round
                                : 0;
  for (long round = 0; round <= last_round; round += 1 + round / 2) {
    if (!has_tried_affine && round >= affine_round) {
      if (auto fact = try_fact({Rule::affine, loop.name})) return fact;
      has_tried_affine = true;
    }
    const auto is_narrow_enclosure = [](const Real& mass) {
      return mass.has_value() &&
             mass.get_enclosure().hi_double() - mass.get_enclosure().lo_double() < 0.5;
    };
    if (!std::ranges::all_of(recurrence->evaluate_round(round), is_narrow_enclosure)) break;
    for (const LoopFact& candidate : make_candidate_facts(*recurrence, loop.name, round)) {
      if (auto fact = try_fact(candidate)) return fact;
    }
  }
  return std::nullopt;
}

}  // namespace trilemma::search
