#include "certificates/coq/precheck_loops.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "certificates/coq/late_rounds.hpp"
#include "certificates/coq/loop_plan.hpp"
#include "certificates/coq/precheck_costs.hpp"
#include "certificates/coq/step_shape.hpp"
#include "certificates/coq/step_term.hpp"
#include "certificates/coq/syntax.hpp"
#include "core/language/limits.hpp"

namespace trilemma::coq {
namespace {

/// A contraction's limit is enclosed to the rounding error of its center, divided by 1 minus the
/// contraction factor. This is the assumed ratio.
constexpr double error_amplification = 4096;
/// Coq's intervals lose about two bits in each round until the loop is close to its limit. After
/// more rounds than this, an attempt at 64 bits would probably fail.
constexpr long max_rounds_at_64_bits = 20;

double measure_max_width(const Function& masses) {
  double max_width = 0;
  for (const Real& mass : masses) {
    const Interval& bounds = mass.get_enclosure();
    max_width = std::max(max_width, (bounds.get_upper_endpoint() - bounds).hi_double());
  }
  return max_width;
}

/// The limit as Coq encloses it by `plan`. Empty if the rounds in `interpreter` are too wide.
std::optional<Function> derive_planned_limit(Interpreter& interpreter, NodeId loop,
                                             const LoopPlan& plan) {
  const Bits bits = interpreter.get_settings().bits;
  if (bits <= Bits{64} && plan.expected_round > max_rounds_at_64_bits) return std::nullopt;
  const double round_width =
      measure_max_width(interpreter.evaluate_round(loop, plan.expected_round + plan.power - 1));
  if (round_width > std::ldexp(1.0, plan.is_trap ? -20 : -static_cast<int>(plan.radius_bits)))
    return std::nullopt;
  if (plan.is_trap || plan.has_rational_limit()) return plan.limit;
  const double error =
      error_amplification * (measure_max_width(plan.limit) +
                             std::ldexp(1.0, -static_cast<int>(std::min(bits.count, 1000L))));
  Function limit;
  limit.reserve(plan.limit.size());
  for (const Real& mass : plan.limit)
    limit.emplace_back(mass.get_enclosure() + Interval::from_bounds(-error, error, bits));
  return limit;
}

/// `rates` is null unless theory/Rates.v calculates the rates of the states that decay.
LoopAsymptotics make_fact(const Function& limit, const LoopAsymptotics* rates) {
  LoopAsymptotics fact{limit, {}, limits::max_rounds + 1};
  fact.asymptotics.reserve(limit.size());
  for (std::size_t x = 0; x < limit.size(); ++x) {
    const Real rate = rates == nullptr ? Real::make_indeterminate() : rates->asymptotics[x].rate;
    fact.asymptotics.push_back({less(0, limit[x]).is_true() ? Real(1) : rate, equal(limit[x], 0)});
  }
  return fact;
}

/// Bounds the rounds of `fact` from `first_round` on by the hull of the checker's bounds, since
/// theory/LateRounds.v has no geometric bounds.
void add_late_bounds(LoopAsymptotics& fact, const LoopAsymptotics& checked_fact, long first_round) {
  fact.first_round = std::max(first_round, checked_fact.first_round);
  const auto elapsed = static_cast<unsigned long>(fact.first_round - checked_fact.first_round);
  for (std::size_t x = 0; x < fact.asymptotics.size(); ++x) {
    const StateAsymptotics& bounds = checked_fact.asymptotics[x];
    fact.asymptotics[x].lower_scale = fact.asymptotics[x].upper_scale =
        hull(hull(bounds.lower_scale * pow(bounds.lower_ratio, elapsed),
                  bounds.upper_scale * pow(bounds.upper_ratio, elapsed)),
             fact.limit[x].get_enclosure());
  }
}

}  // namespace

void LoopPrecheck::add_node(NodeId id, bool is_under_limit) {
  const Node& node = claim_.graph[id];
  if (node.op == Op::rate) loops_with_rate_.insert(node.args[0]);
  if (node.op == Op::forall_round) round_quantifiers_.insert(id);
  if (is_under_limit) nodes_under_limit_.insert(id);
}

bool LoopPrecheck::has_narrow_weights(const Interpreter& interpreter, NodeId loop) const {
  return std::ranges::all_of(claim_.variables, [&](const Variable& variable) {
    return !proof_.is_unbounded(variable.name) || !claim_.depends_on(loop, variable) ||
           less_equal(threshold_factor, std::get<Real>(*interpreter.find_slot_value(variable.slot)))
               .is_true();
  });
}

std::optional<LoopAsymptotics> LoopPrecheck::derive_fact(Interpreter& interpreter,
                                                         Interpreter& checked, NodeId loop) const {
  const LoopAsymptotics* checked_fact = checked.find_loop_fact(loop);
  const bool needs_rate = loops_with_rate_.contains(loop);
  if (const auto rule = find_supported_fact(claim_, proof_, loop)) {
    LoopAsymptotics fact = *checked_fact;
    for (std::size_t x = 0; x < fact.asymptotics.size(); ++x) {
      if (*rule != LoopFact::Rule::cycle || !less(0, fact.limit[x]).is_true())
        fact.asymptotics[x].rate = Real::make_indeterminate();
    }
    return fact;
  }
  if (!needs_rate && !nodes_under_limit_.contains(loop)) return std::nullopt;
  const bool is_narrow = has_narrow_weights(interpreter, loop);
  std::optional<Function> limit = derive_limit_by_ratios(claim_, interpreter, loop);
  if (!limit && is_narrow) {
    if (const auto plan = plan_loop(claim_, proof_, checked, loop))
      limit = derive_planned_limit(interpreter, loop, *plan);
  }
  if (!limit) return std::nullopt;
  const auto step = analyse_step_term(claim_, claim_.graph[loop]);
  const bool has_rates =
      needs_rate && is_narrow && step && has_positive_factors(interpreter, *step, {});
  return make_fact(*limit, has_rates ? checked_fact : nullptr);
}

void LoopPrecheck::add_late_facts(Interpreter& interpreter, Interpreter& checked,
                                  NodeId quantifier) const {
  const Node& node = claim_.graph[quantifier];
  if (is_closed(claim_, node) && !checked.evaluate_formula(quantifier).is_true()) return;
  for (const auto& [loop, plan] :
       plan_read_loops(claim_, proof_, checked, list_round_reads(claim_, node))) {
    if (!has_narrow_weights(interpreter, loop)) continue;
    const std::optional<Function> limit = derive_planned_limit(interpreter, loop, plan);
    if (!limit) continue;
    const LoopAsymptotics* known_fact = interpreter.find_loop_fact(loop);
    LoopAsymptotics fact = known_fact == nullptr ? make_fact(*limit, nullptr) : *known_fact;
    add_late_bounds(fact, *checked.find_loop_fact(loop), proof_.horizon + 1);
    interpreter.add_loop_fact(loop, std::move(fact));
  }
}

bool LoopPrecheck::has_late_rule(const Interpreter& interpreter, NodeId quantifier) const {
  const std::set<NodeId> reads = list_round_reads(claim_, claim_.graph[quantifier]);
  return !reads.empty() && std::ranges::all_of(reads, [&](NodeId read) {
    const NodeId loop = claim_.graph[read].args[0];
    const LoopAsymptotics* fact = interpreter.find_loop_fact(loop);
    return fact != nullptr && fact->first_round <= limits::max_rounds &&
           !find_supported_fact(claim_, proof_, loop);
  });
}

void LoopPrecheck::add_facts(Interpreter& interpreter, Budget& budget) const {
  if (claim_.loops.empty()) return;
  Interpreter checked = load_instance(claim_, proof_, budget);
  for (const NamedNode& loop : claim_.loops) {
    if (auto fact = derive_fact(interpreter, checked, loop.node))
      interpreter.add_loop_fact(loop.node, *std::move(fact));
  }
  for (const NodeId quantifier : round_quantifiers_)
    add_late_facts(interpreter, checked, quantifier);
}

void LoopPrecheck::reject_missing_rules() const {
  if (proof_.facts.empty()) return;
  for (const NamedNode& loop : claim_.loops) {
    const LoopFact* fact = find_fact(claim_, proof_, loop.node);
    if (fact == nullptr || find_supported_fact(claim_, proof_, loop.node)) continue;
    if (fact->rule == LoopFact::Rule::cycle)
      throw NotExportable("the theory has the cycle rule only for a start that is a fixed point");
    if (!analyse_step_term(claim_, claim_.graph[loop.node])) {
      throw NotExportable(fmt::format(
          "the theory has the {} rule only for a step that consists of arithmetic, exp, log, "
          "masses of fixed sets, normalize, E, H and curate, unlike the step of '{}'",
          name_of(fact->rule), loop.name));
    }
  }
  throw NotExportable(
      fmt::format("the certificate uses the {} rule, and the theory's version of that rule does "
                  "not decide the claim",
                  name_of(proof_.facts.front().rule)));
}

}  // namespace trilemma::coq
