#include "properties/provers/general/lemma_candidates.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// For each sort. Matching takes time quadratic in this.
constexpr std::size_t max_candidate_count = 10;

/// The nodes that `id` contributes, each with the list that it belongs to.
std::vector<std::pair<NodeId, std::vector<Ref>*>> classify_node(const Claim& claim, NodeId id,
                                                                LemmaCandidates& candidates) {
  const Node& node = claim.graph[id];
  const auto is_op = [&](auto... ops) { return ((node.op == ops) || ...); };
  std::vector<std::pair<NodeId, std::vector<Ref>*>> entries;
  if (is_op(Op::normalize, Op::curate, Op::best_of, Op::round, Op::limit))
    entries.emplace_back(id, &candidates.distributions);
  if (is_op(Op::expectation))
    entries = {{node.args[0], &candidates.distributions}, {node.args[1], &candidates.functions}};
  if (is_op(Op::exp, Op::abs, Op::power, Op::sum_over, Op::min_over, Op::max_over) &&
      claim.graph[node.args[0]].type == Type::function)
    entries.emplace_back(node.args[0], &candidates.functions);
  if ((is_op(Op::multiply) && node.type == Type::function) || is_op(Op::less, Op::less_equal)) {
    for (const NodeId arg : node.args) {
      if (claim.graph[arg].type == Type::number) entries.emplace_back(arg, &candidates.numbers);
    }
  }
  if (node.type == Type::set && !is_op(Op::all_states, Op::no_states, Op::support))
    entries.emplace_back(id, &candidates.sets);
  return entries;
}

/// `value` at each of `rounds` if it has a bound round, and otherwise `value` itself.
std::vector<Ref> fill_bound_round(Ref value, const std::vector<Ref>& rounds) {
  for (const Ref slot : list_round_variables(value)) {
    if (!slot->name.starts_with(temporary_prefix)) continue;
    std::vector<Ref> values;
    values.reserve(rounds.size());
    for (const Ref round : rounds) values.push_back(substitute(value, slot, round));
    return values;
  }
  return {value};
}

/// Adds the distributions and sets whose entries at the bound state are factors of `sum`'s body.
void add_body_candidates(LemmaCandidates& candidates, Ref sum) {
  const Ref state = sum->args[0]->args[0];
  for (const Ref atom : list_atoms(sum->args[0]->get_operand(1))) {
    if (atom->form == Form::indicator)
      candidates.sets.push_back(bind_variable(state, atom->args[0]));
    if (is_mass(atom, state)) candidates.distributions.push_back(to_value(atom->args[0]));
    if (is_weight(atom) && atom->args[3] == state) {
      const Ref curated =
          bind_variable(state, make_number(read_entry(atom->args[0], state) * to_term(atom)));
      if (is_distribution_by_form(curated)) candidates.distributions.push_back(curated);
    }
  }
  // A step that is a distribution only by the hypotheses occurs unfolded in the goal.
  for (const Ref table : get_summary(sum).tables) {
    if (table->form == Form::iterate)
      candidates.distributions.push_back(
          apply_step(table->args[0], to_value(table), table->get_operand(1)));
  }
}

/// The f(x) for which `factor`, whose atom has the entry f(x) = `entry`, equals `target`.
std::optional<Polynomial> invert_factor(Factor factor, Ref entry, std::vector<Factor> target) {
  const auto [atom, exponent] = factor;
  if (atom == entry) {
    for (Factor& part : target) {
      if (part.exponent % exponent != 0) return std::nullopt;
      part.exponent /= exponent;
    }
    return Polynomial::from_factors(std::move(target));
  }
  if (atom->form == Form::exp) {
    const auto is_exp = [](const Factor& part) { return part.atom->form == Form::exp; };
    const auto scale =
        (exponent * atom->get_operand()).shift_exponents({{entry, 1}}).get_constant();
    if (!scale || !std::ranges::all_of(target, is_exp)) return std::nullopt;
    return divide(make_log(Polynomial::from_factors(std::move(target))), *scale);
  }
  if ((atom->form == Form::log || atom->form == Form::root) &&
      atom->get_operand() == to_term(entry) && target.size() == 1 &&
      target[0].atom->form == atom->form && target[0].exponent == exponent)
    return expand_denominators(target[0].atom->get_operand());
  return std::nullopt;
}

}  // namespace

const std::vector<Ref>& LemmaCandidates::get_values(Sort sort) const {
  if (sort == Sort::distribution) return distributions;
  if (sort == Sort::function) return functions;
  if (sort == Sort::family || sort == Sort::kernel) return families;
  return sort == Sort::subset ? sets : numbers;
}

LemmaCandidates collect_claim_candidates(const Claim& claim, std::size_t node_count,
                                         Elaborator& elaborator) {
  LemmaCandidates candidates;
  const auto add_node = [&](NodeId id, std::vector<Ref>& values) {
    try {
      append_unique(values, elaborator.elaborate_value(id).item);
    } catch (const UnsupportedClaim&) {
      // The node has no translation, or reads a bound variable.
    }
  };
  candidates.numbers.push_back(make_number(Fraction(1, 2)));
  for (const Variable& variable : claim.variables) {
    if (claim.graph[variable.node].type == Type::family) continue;
    if (variable.kind == Kind::dist) add_node(variable.node, candidates.distributions);
    if (variable.kind == Kind::reward) add_node(variable.node, candidates.functions);
    if (variable.kind == Kind::real) add_node(variable.node, candidates.numbers);
  }
  for (NodeId id = 0; id < node_count; ++id) {
    for (const auto& [node, values] : classify_node(claim, id, candidates)) add_node(node, *values);
  }
  return candidates;
}

LemmaCandidates select_goal_candidates(const LemmaCandidates& claim_candidates,
                                       const std::vector<Ref>& sums, const VariableSet& variables) {
  LemmaCandidates all = claim_candidates;
  VariableSet sum_variables;
  for (const Ref sum : sums) {
    sum_variables |= sum->free_variables;
    add_body_candidates(all, sum);
  }
  std::vector<Ref> rounds;
  for (const Ref variable : TermStore::get_current().list_variables(variables)) {
    if (has_shape(variable, Shape::family_variable)) all.families.push_back(to_value(variable));
    // With several domains, the claim's value of a distribution is a multiple of its constant.
    if (variable->sort == Sort::distribution && is_constant(variable))
      all.distributions.push_back(to_value(variable));
    if (!is_round_variable(variable)) continue;
    rounds.push_back(to_value(variable));
    rounds.push_back(make_number(to_term(variable) + 1));
  }
  const auto select_values = [&](const std::vector<Ref>& terms, const VariableSet& allowed) {
    std::vector<Ref> values;
    for (const Ref term : terms) {
      for (const Ref value : fill_bound_round(term, rounds)) {
        if (values.size() < max_candidate_count && (value->free_variables & ~allowed).none())
          append_unique(values, value);
      }
    }
    return values;
  };
  return {select_values(all.distributions, variables), select_values(all.functions, variables),
          select_values(all.numbers, sum_variables), select_values(all.sets, sum_variables),
          all.families};
}

std::vector<Ref> solve_sum_pattern(Ref pattern, Ref variable, const std::vector<Ref>& sums) {
  std::vector<Ref> values;
  const std::vector<Ref> pattern_sums = list_atoms(pattern->value, Form::sum);
  const auto pattern_sum =
      std::ranges::find_if(pattern_sums, [&](Ref sum) { return sum->depends_on(variable); });
  if (pattern_sum == pattern_sums.end()) return values;
  const Temporary state;
  const auto list_factors = [&](Ref sum) {
    const Polynomial& body = read_entry(sum->args[0], state);
    return body.size() == 1 ? body.begin()->monomial->factors : std::vector<Factor>();
  };
  std::vector<Factor> known = list_factors(*pattern_sum);
  const auto is_unknown = [&](const Factor& factor) { return factor.atom->depends_on(variable); };
  if (std::ranges::count_if(known, is_unknown) != 1) return values;
  const Factor unknown = *std::ranges::find_if(known, is_unknown);
  std::erase(known, unknown);
  const Ref entry = make_expr(Form::apply, {variable, state});
  // The sum of p^2 / q is the mean of (p / q)^2 under q. For the exponent 1, every sum would match.
  const bool allows_division = unknown.atom == entry && std::abs(unknown.exponent) > 1;
  for (const Ref sum : sums) {
    const Polynomial body = Polynomial::from_factors(list_factors(sum));
    const Monomial& monomial = *body.begin()->monomial;
    if (!std::ranges::all_of(known, [&](const Factor& factor) {
          return monomial.get_exponent(factor.atom) >= factor.exponent ||
                 (allows_division && factor.atom->sign == Sign::positive);
        }))
      continue;
    const std::vector<Factor> target = body.shift_exponents(known).begin()->monomial->factors;
    if (target.empty()) continue;
    if (const std::optional<Polynomial> value = invert_factor(unknown, entry, target))
      append_unique(values, bind_variable(state, make_number(*value)));
  }
  return values;
}

}  // namespace trilemma::general
