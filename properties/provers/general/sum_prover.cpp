#include "properties/provers/general/sum_prover.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "properties/provers/general/derived_rules.hpp"
#include "properties/provers/general/inverse_facts.hpp"
#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/sum_identities.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// One option applies at most this many identities.
constexpr int max_identity_count = 24;

/// The state variable that `context` introduces next, and then that of its child.
std::pair<Ref, Ref> get_next_states(Context& context) {
  Context& once = context.introduce_variable(Sort::state);
  return {once.get_entry(), once.introduce_variable(Sort::state).get_entry()};
}

bool has_nested_sum(const Polynomial& term) {
  return std::ranges::any_of(list_atoms(term, Form::sum), [](Ref sum) {
    return !list_atoms(sum->args[0]->get_operand(1), Form::sum).empty();
  });
}

/// The context that has introduced `count` states after `context`.
Context& introduce_states(Context& context, std::size_t count) {
  return count == 0 ? context
                    : introduce_states(context.introduce_variable(Sort::state), count - 1);
}

/// cofactor * (|u| - s u) for the atom |u|, where s is 1, or is 1 on the diagonal and -1 elsewhere.
std::vector<Polynomial> list_absolute_gaps(Ref atom, const Polynomial& cofactor, Ref x, Ref y) {
  std::vector<Polynomial> gaps;
  if (atom->form != Form::max || atom->get_operand(0) != -atom->get_operand(1)) return gaps;
  for (const Polynomial& sign : {Polynomial(1), 2 * make_indicator(make_same(x, y)) - 1}) {
    for (const Ref operand : atom->args)
      gaps.push_back(cofactor * (to_term(atom) - sign * operand->value));
  }
  return gaps;
}

/// The multiple of `fact` in which `atom` has the coefficient `cofactor`, if there is one.
std::optional<Polynomial> scale_to_cofactor(const Polynomial& fact, Ref atom,
                                            const Polynomial& cofactor) {
  Powers powers = collect_powers(fact, atom);
  if (powers.begin()->first < 0 || powers.rbegin()->first != 1) return std::nullopt;
  const auto multiplier = powers[1].size() == 1
                              ? cofactor.shift_exponents(powers[1].begin()->monomial->factors) *
                                    (1 / powers[1].begin()->coefficient)
                              : divide_exactly(cofactor, powers[1]);
  if (!multiplier) return std::nullopt;
  return cofactor * to_term(atom) +
         cancel_common_denominators(expand_denominators(*multiplier) * powers[0]);
}

}  // namespace

Proof SumProver::prove_total(Context& context, const Polynomial& body, std::vector<Ref> states,
                             const ProveSummand& prove_summand) {
  if (states.empty()) return prove_summand(context, make_at_least(body));
  const Ref state = states.front();
  states.erase(states.begin());
  const Ref function = bind_variable(state, make_number(sum_over_states(body, states)));
  const Clauses& clauses = get_clauses("sum", {function});
  if (clauses.empty()) return nullptr;
  Proof premise =
      prove_total(context.introduce_variable(Sort::state), body, std::move(states), prove_summand);
  if (clauses[0].premise->form == Form::all)
    premise = generalize(clauses[0].premise->args[0], state, premise);
  return try_infer("sum", {function}, {premise}, clauses[0].conclusion);
}

Proof SumProver::prove_remainder(Context& context, Ref goal, const Polynomial& total, Proof bound,
                                 bool is_strict_bound, Slack slack) const {
  if (bound == nullptr || bound->conclusion == goal) return bound;
  const Ref one = make_number(1);
  return search_->apply_rule(
      context, "combine", {goal->args[0], one, one, make_number(total)},
      {make_sign(goal->get_operand() - total, is_strict(goal) && !is_strict_bound)}, goal, slack,
      {bound});
}

Proof SumProver::prove_by_identities(Context& context, Ref goal, Slack slack, int max_count) const {
  const auto [x, y] = get_next_states(context);
  const auto identity = is_inequality(goal) && max_count > 0
                            ? find_sum_identity(goal->get_operand(), x, y)
                            : std::nullopt;
  if (!identity) return search_->prove(context, goal, slack);
  Proofs children;
  for (const Ref body : identity->bodies) {
    children.push_back(search_->apply_axiom(context, identity->axiom, {body}, 0, nullptr, slack));
    if (children.back() == nullptr) return nullptr;
  }
  const Arguments arguments{abstract_atom(goal, identity->atom, false),
                            make_number(to_term(identity->atom)), make_number(identity->value)};
  children.push_back(
      prove_by_identities(context, apply_lambda(arguments[0], arguments[2]), slack, max_count - 1));
  return try_infer("equality", arguments, children, goal);
}

void SumProver::propose_identities(Context& context, Ref goal, Search::Options& options) const {
  if (list_atoms(goal->get_operand(), Form::sum).empty()) return;
  const Temporary x;
  const Temporary y;
  if (!find_sum_identity(goal->get_operand(), x, y)) return;
  options.emplace_back([*this, &context, goal](Slack slack) {
    return prove_by_identities(context, goal, slack, max_identity_count);
  });
}

Proof SumProver::prove_tangent(Context& context, Ref goal, const LogarithmicBody& body,
                               const Polynomial& gap, Slack slack) const {
  const Search::Branch by_search = [&](Context& inner) {
    return search_->prove(inner, goal, slack);
  };
  if (!is_inequality(goal)) return by_search(context);
  const auto [value, condition] = expand_exponential(-body.exponent);
  const Polynomial excess = value - 1 + body.exponent;
  const Search::Branch by_tangent = [&](Context& inner) -> Proof {
    const Proof tangent = search_->apply_axiom(inner, "exp_tangent", {make_number(-body.exponent)},
                                               0, nullptr, slack);
    if (tangent == nullptr) return nullptr;
    return search_->apply_rule(
        inner, "combine",
        {make_number(gap), make_number(1), make_number(body.mass), make_number(excess)},
        {make_at_least(body.mass), make_at_least(gap - body.mass * excess)}, goal, slack,
        {tangent});
  };
  // Where the mass is 0, a logarithm may have no positive argument.
  const Proof proof = context.get_samples().check_formula(condition)
                          ? by_tangent(context)
                          : search_->prove_by_cases(context, goal, make_greater(body.mass),
                                                    by_tangent, by_search, slack);
  return proof != nullptr ? proof : by_search(context);
}

void SumProver::add_tangent_option(Context& context, Ref goal, Search::Options& options,
                                   const LogarithmicBody& body,
                                   const std::vector<Ref>& states) const {
  Samples& samples = context.get_samples();
  // Without its guards against zero masses the minorant is smaller, but has a simpler total.
  for (const Polynomial& minorant : {remove_guards(body.minorant), body.minorant}) {
    const Polynomial gap = body.value - minorant;
    const Polynomial total = sum_over_states(gap, states);
    const Polynomial remainder = goal->get_operand() - total;
    if (!samples.check_sign(remainder) ||
        !introduce_states(context, states.size()).get_samples().check_sign(gap))
      continue;
    const bool has_strict_gap = is_strict(goal) && !samples.check_sign(remainder, true);
    if (has_strict_gap && states.size() > 1) continue;
    options.emplace_back([=, *this, &context](Slack slack) -> Proof {
      Proof bound = prove_total(context, gap, states, [&](Context& inner, Ref summand) {
        return prove_tangent(inner, summand, body, gap, slack);
      });
      if (bound != nullptr && has_strict_gap) {
        const Arguments arguments{bind_variable(states[0], make_number(gap))};
        const Ref is_positive_somewhere =
            make_any([&](Ref z) { return make_greater(read_entry(arguments[0], z)); });
        bound = search_->apply_rule(context, "sum", arguments, {is_positive_somewhere},
                                    make_greater(total), slack, bound->children);
      }
      return prove_remainder(context, goal, total, bound, has_strict_gap, slack);
    });
    return;
  }
}

void SumProver::propose_tangents(Context& context, Ref goal, Search::Options& options) const {
  const Polynomial& term = goal->get_operand();
  const Ref x = context.introduce_variable(Sort::state).get_entry();
  for (const LogarithmicBody& body : propose_logarithmic_bodies(term, x))
    add_tangent_option(context, goal, options, body, {x});
  if (!has_nested_sum(term)) return;
  const Ref y = get_next_states(context).second;
  for (const LogarithmicBody& body : list_logarithmic_forms(open_nested_sums(term, x, y), y))
    add_tangent_option(context, goal, options, body, {x, y});
}

void SumProver::propose_pair_bounds(Context& context, Ref goal, Search::Options& options) const {
  const Polynomial& term = goal->get_operand();
  if (!has_nested_sum(term)) return;
  const auto [x, y] = get_next_states(context);
  const std::vector<Ref> states{x, y};
  Context& twice = introduce_states(context, 2);
  const Polynomial body = open_nested_sums(term, x, y);
  std::vector<Polynomial> gaps;
  for (const Ref atom : list_atoms(body)) {
    const Polynomial cofactor = collect_powers(body, atom)[1];
    if (!atom->depends_on(x) || !atom->depends_on(y) || cofactor.is_zero()) continue;
    for (const Fact& fact : search_->get_index(twice).find_facts(atom)) {
      const Polynomial& excess = fact.conclusion->get_operand();
      if (make_at_least(sum_over_states(excess, states)) == goal) append_unique(gaps, excess);
      if (const auto gap = scale_to_cofactor(excess, atom, cofactor)) append_unique(gaps, *gap);
    }
    for (const Polynomial& gap : list_absolute_gaps(atom, cofactor, x, y)) append_unique(gaps, gap);
  }
  for (const Polynomial& gap : gaps) {
    if (!twice.get_samples().check_sign(gap)) continue;
    const Polynomial total = sum_over_states(gap, states);
    if (make_at_least(total) != goal &&
        (total.is_zero() || !context.get_samples().check_sign(term - total, is_strict(goal))))
      continue;
    options.emplace_back([=, *this, &context](Slack slack) {
      const Proof bound = prove_total(context, gap, states, [&](Context& inner, Ref summand) {
        return search_->prove(inner, summand, slack);
      });
      return prove_remainder(context, goal, total, bound, false, slack);
    });
  }
}

}  // namespace trilemma::general
