#include <algorithm>

#include "certificates/rules/region/evaluator.hpp"

namespace trilemma::proof {
namespace {

/// The limit on the number of competitor multisets in one weight.
constexpr double max_multisets = 5000;

}  // namespace

RegionEvaluator::OptionalPoolSize RegionEvaluator::evaluate_pool_size(const Node& curator) {
  if (graph_[resolve_node(curator.args[2])].op == Op::infinity) return std::nullopt;
  const long size = require_integer(evaluate_number(curator.args[2]));
  if (size < 1) throw UndefinedValue();
  return size;
}

Number RegionEvaluator::compute_weight(const Node& curator, std::size_t x) {
  const Numbers p = evaluate_function(curator.args[0]);
  const Numbers reward = evaluate_function(curator.args[1]);
  const OptionalPoolSize size = evaluate_pool_size(curator);
  // The masses of the competitors that may be drawn, and their strengths relative to that of x.
  Numbers masses;
  Numbers strengths;
  double multiset_count = 1;
  for (std::size_t y = 0; y < states_; ++y) {
    if (domain_.try_get_constant(p[y]) == Rational(0)) continue;
    const auto competitor_count = static_cast<double>(masses.size());
    if (size && competitor_count > 0)
      multiset_count *= (static_cast<double>(*size) - 1 + competitor_count) / competitor_count;
    masses.push_back(p[y]);
    strengths.push_back(domain_.exp(domain_.subtract(reward[y], reward[x])));
  }
  if (masses.empty()) throw InfeasiblePath();
  if (multiset_count > max_multisets)
    throw UnsupportedClaim("a weight has more than " +
                           std::to_string(static_cast<long>(max_multisets)) +
                           " competitor multisets");
  if (!size) {
    for (std::size_t y = 0; y < masses.size(); ++y)
      strengths[y] = domain_.multiply(masses[y], strengths[y]);
    return domain_.power(sum_terms(strengths), -1);
  }

  // E[1 / (sum + S)], where S adds `draws` strengths with index >= y, times the probability of such
  // draws.
  const auto compute_expectation = [&](const auto& self, std::size_t y, long draws,
                                       const Number& sum) -> Number {
    if (draws == 0) return domain_.power(sum, -1);
    Numbers terms;
    Rational binomial_coefficient = 1;
    for (long count = draws; count >= (y + 1 == masses.size() ? draws : 0); --count) {
      const Number extended_sum =
          domain_.add(sum, domain_.multiply(domain_.make_constant(count), strengths[y]));
      const Number probability = domain_.multiply(domain_.make_constant(binomial_coefficient),
                                                  domain_.power(masses[y], count));
      terms.push_back(
          domain_.multiply(probability, self(self, y + 1, draws - count, extended_sum)));
      binomial_coefficient *= make_fraction(count, draws - count + 1);
    }
    return sum_terms(terms);
  };
  return domain_.multiply(
      domain_.make_constant(*size),
      compute_expectation(compute_expectation, 0, *size - 1, domain_.make_constant(1)));
}

Number RegionEvaluator::compute_best_of_weight(const Node& curator, std::size_t x) {
  const Numbers p = evaluate_function(curator.args[0]);
  const Numbers reward = evaluate_function(curator.args[1]);
  const OptionalPoolSize size = evaluate_pool_size(curator);
  if (!size) throw UnsupportedClaim("the rules do not cover best_of an infinite pool");
  Numbers lower_reward_masses;
  Numbers lower_or_equal_masses;
  for (std::size_t y = 0; y < states_; ++y) {
    const Number reward_difference = domain_.subtract(reward[x], reward[y]);
    if (!domain_.has_sign(reward_difference, sign::nonnegative)) continue;
    lower_or_equal_masses.push_back(p[y]);
    if (domain_.has_sign(reward_difference, sign::positive)) lower_reward_masses.push_back(p[y]);
  }
  // (upto^n - below^n) / (upto - below), without the division.
  const Number below = sum_terms(lower_reward_masses);
  const Number upto = sum_terms(lower_or_equal_masses);
  Numbers terms;
  terms.reserve(static_cast<std::size_t>(*size));
  for (long i = 0; i < *size; ++i) {
    budget_.charge_steps(20 * static_cast<double>(*size));
    terms.push_back(domain_.multiply(domain_.power(upto, i), domain_.power(below, *size - 1 - i)));
  }
  return sum_terms(terms);
}

Number RegionEvaluator::compute_curate(NodeId id, std::size_t x) {
  if (method_.opaque)
    return cache_entries(id, make_arbitrary_distribution(evaluate_support(id)), x);
  return scale_mass(graph_[id], x, compute_weight(graph_[id], x));
}

Number RegionEvaluator::scale_mass(const Node& curator, std::size_t x, const Number& factor) {
  // The weights average to 1, so these products are normalised already.
  return domain_.multiply(evaluate_number(curator.args[0], x), factor);
}

Numbers RegionEvaluator::evaluate_round(NodeId loop, const Number& index) {
  const Node& node = graph_[loop];
  const bool is_constant_index = domain_.try_get_constant(index).has_value();
  if (!is_constant_index && !late_rounds_.contains(loop))
    throw UnsupportedClaim("a round index is neither a constant nor inside 'forall t'");
  const Number origin = is_constant_index ? domain_.make_constant(0) : late_round_index_;
  const auto distance = domain_.try_get_constant(domain_.subtract(index, origin));
  if (!is_constant_index && (!distance || *distance < 0 || !is_integer(*distance)))
    throw UnsupportedClaim("a round index is not t plus a nonnegative integer");
  const long steps = require_integer(domain_.make_constant(distance.value()));
  if (steps < 0) throw UndefinedValue();
  std::vector<Numbers>& rounds = (is_constant_index ? early_rounds_ : late_rounds_)[loop];
  if (rounds.empty()) rounds.push_back(evaluate_function(node.args[0]));
  while (std::ssize(rounds) <= steps) {
    bind_slot(node.slot, {rounds.back()});
    bind_slot(node.slot + 1,
              {{domain_.add(origin, domain_.make_constant(std::ssize(rounds) - 1))}});
    rounds.push_back(evaluate_function(node.args[1]));
  }
  return rounds[static_cast<std::size_t>(steps)];
}

Numbers RegionEvaluator::make_arbitrary_distribution(StateMask support) {
  Numbers masses;
  masses.reserve(states_);
  for (std::size_t x = 0; x < states_; ++x)
    masses.push_back(has_state(support, x) ? domain_.make_arbitrary_positive()
                                           : domain_.make_constant(0));
  if (support == 0) throw InfeasiblePath();
  return normalize_masses(masses);
}

bool RegionEvaluator::prove_all_rounds(const Node& node) {
  if (!graph_[node.args[0]].depends_on(node.slot)) return prove_formula(node.args[0]);
  if (late_round_index_)
    throw UnsupportedClaim("the rules do not cover one 'forall t' inside another");
  for (long t = 0; t < method_.first_rounds + (method_.induction ? 1 : 0); ++t) {
    bind_slot(node.slot, {{domain_.make_constant(t)}});
    if (!prove_formula(node.args[0])) return false;
  }
  late_round_index_ = domain_.add(domain_.make_arbitrary_positive(),
                                  domain_.make_constant(method_.first_rounds - 1));
  const bool is_proved = prove_late_rounds(node);
  late_round_index_ = nullptr;
  late_rounds_.clear();
  return is_proved;
}

bool RegionEvaluator::prove_late_rounds(const Node& node) {
  // Each loop is at an arbitrary distribution with the support that it has in the first late round.
  // That covers all late rounds if a step from there is defined and preserves the support.
  std::map<NodeId, StateMask> supports;
  const std::vector<bool> is_reachable = find_reachable_nodes(graph_, {node.args[0]});
  for (NodeId loop = node.args[0] + 1; loop-- > 0;) {
    if (!is_reachable[loop] || graph_[loop].op != Op::loop) continue;
    const Numbers first = evaluate_round(loop, domain_.make_constant(method_.first_rounds));
    StateMask& members = supports[loop];
    for (std::size_t x = 0; x < states_; ++x)
      members |= domain_.has_sign(first[x], sign::positive) ? 1U << x : 0;
    late_rounds_[loop] = {make_arbitrary_distribution(members)};
  }
  for (const auto& [loop, members] : supports) {
    bind_slot(graph_[loop].slot, {late_rounds_[loop][0]});
    bind_slot(graph_[loop].slot + 1, {{late_round_index_}});
    if (evaluate_support(graph_[loop].args[1]) != members) return false;
  }
  bind_slot(node.slot, {{late_round_index_}});
  if (method_.induction) {
    try {
      if (!evaluate_formula(node.args[0])) return true;
    } catch (const UndefinedValue&) {
      return true;
    }
    bind_slot(node.slot, {{domain_.add(late_round_index_, domain_.make_constant(1))}});
  }
  return prove_formula(node.args[0]);
}

}  // namespace trilemma::proof
