#include "properties/provers/general/facts.hpp"

#include <cmath>

#include "properties/provers/general/curated_sum_facts.hpp"
#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/power_facts.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

using Origin = Fact::Origin;

/// Bounds of second and third order are tried only on goals with at most this many summands.
constexpr std::size_t max_fine_bound_size = 14;
/// Likewise for tangents away from 0.
constexpr std::size_t max_shifted_tangent_size = 4;

template <typename Predicate>
Polynomial remove_factors(const Monomial& monomial, const Predicate& is_removed) {
  std::vector<Factor> factors = monomial.factors;
  std::erase_if(factors, [&](const Factor& factor) { return is_removed(factor.atom); });
  return Polynomial::from_factors(std::move(factors));
}

/// The combinations of the atoms of one form whose cofactors in `term` are proportional.
std::vector<Polynomial> group_proportional_atoms(const Polynomial& term, Form form) {
  std::vector<std::pair<Polynomial, Polynomial>> groups;
  for (const Ref atom : list_atoms(term, form)) {
    const Polynomial part = collect_powers(term, atom)[1];
    if (part.is_zero()) continue;
    const Fraction scale = part.compute_scale() * part.begin()->coefficient.get_sign();
    const Polynomial cofactor = part * (1 / scale);
    auto group = std::ranges::find(groups, cofactor, &std::pair<Polynomial, Polynomial>::first);
    if (group == groups.end()) group = groups.insert(group, {cofactor, 0});
    group->second = group->second + to_term(atom) * scale;
  }
  std::vector<Polynomial> combinations;
  for (const auto& group : groups) {
    if (group.second.size() > 1) combinations.push_back(make_primitive(group.second));
  }
  return combinations;
}

/// The tangent of exp near the value of `exponent` in the sample where `term` is tightest.
void add_shifted_tangent(Facts& facts, const Polynomial& exponent, const Polynomial& term,
                         Samples& samples) {
  constexpr int resolution = 4;
  const double point = samples.evaluate_term(exponent).at(samples.find_tightest_row(term));
  if (!(std::abs(point) < 20) || std::llround(point * resolution) == 0) return;
  add_axiom_facts(facts, "exp_tangent",
                  {make_number(exponent - Fraction(std::llround(point * resolution), resolution))},
                  0, 0);
}

void add_exp_facts(Facts& facts, Ref atom, const Polynomial& term, const HypothesisIndex& index,
                   Samples& samples) {
  const auto get_argument = [](Ref exp) { return exp_subdivision * exp->get_operand(); };
  const Polynomial argument = get_argument(atom);
  std::vector<Polynomial> exponents{argument};
  for (const Ref other : list_atoms(term, Form::exp)) {
    if (other != atom) exponents.push_back(argument - get_argument(other));
  }
  std::vector<Polynomial> totals;
  for (const Summand& summand : term) append_unique(totals, collect_exponent(*summand.monomial));
  for (std::size_t i = 0; i < totals.size() && totals.size() <= 4; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (!contains(exponents, totals[j] - totals[i]))
        append_unique(exponents, totals[i] - totals[j]);
    }
  }
  for (const Ref inner : list_atoms(argument)) {
    for (const Fact& fact : index.find_facts(inner)) {
      const Ref bound = fact.conclusion->args[0];
      const bool is_linear = std::ranges::all_of(bound->value, [](const Summand& summand) {
        return summand.monomial->factors.size() <= 1;
      });
      if (is_linear && (get_rank(bound) <= get_rank(atom->args[0]) ||
                        !list_atoms(bound->value, Form::log).empty()))
        add_axiom_facts(facts, "exp_order", {bound}, 0, 1);
    }
  }
  for (const Polynomial& exponent : exponents) {
    for (const Ref u : {make_number(exponent), make_number(-exponent)}) {
      add_axiom_facts(facts, "exp_order", {u}, 0, 1);
      add_axiom_facts(facts, "exp_tangent", {u});
      if (term.size() <= max_fine_bound_size && exponent.size() <= 2)
        add_axiom_facts(facts, "exp_cubic", {u});
      if (term.size() <= max_shifted_tangent_size && totals.size() <= 2)
        add_shifted_tangent(facts, u->value, term, samples);
    }
  }
}

void add_log_facts(Facts& facts, Ref atom, const Polynomial& term) {
  std::vector<Polynomial> exponents = group_proportional_atoms(term, Form::log);
  append_unique(exponents, to_term(atom));
  for (const Ref other : list_atoms(term, Form::log)) {
    if (other != atom) append_unique(exponents, to_term(atom) - to_term(other));
  }
  const Polynomial cofactor = collect_powers(term, atom)[1];
  if (cofactor == 1 || cofactor == -1) append_unique(exponents, term);
  if (cofactor.size() == 1 && !cofactor.get_constant()) {
    // All that the logarithm's cofactor multiplies, apart from a constant.
    const Polynomial positive_part = remove_factors(
        *cofactor.begin()->monomial, [](Ref factor) { return factor->sign != Sign::positive; });
    const Polynomial rest = cofactor * raise_to_integer(positive_part, -1);
    Polynomial multiples;
    for (const Summand& summand : term) {
      const auto quotient =
          divide_exactly(to_term(summand) * raise_to_integer(positive_part, -1), rest);
      if (quotient && list_atoms(*quotient, Form::exp).empty() && !quotient->get_constant())
        multiples = multiples + *quotient;
    }
    append_unique(exponents, multiples);
  }
  for (const Polynomial& exponent : exponents) {
    for (const Ref u : {make_number(exponent), make_number(-exponent)}) {
      add_axiom_facts(facts, "exp_order", {u}, 2, 3);
      add_axiom_facts(facts, "exp_tangent", {u});
      if (term.size() <= max_fine_bound_size && exponent != term)
        add_axiom_facts(facts, "log_pade", {u});
    }
  }
}

/// Rational bounds on each power of the constant `atom` in `term`.
void add_enclosure_facts(Facts& facts, Ref atom, const Polynomial& term, Samples& samples) {
  constexpr std::int64_t resolution = 10'000;
  for (const auto& entry : collect_powers(term, atom)) {
    const Polynomial value = Polynomial::from_factors({{atom, entry.first}});
    const double estimate = samples.get_first_rows().evaluate_term(value).at(0);
    if (entry.first == 0 || !(std::abs(estimate) < 1e6)) continue;
    const std::int64_t nearest = std::llround(estimate * resolution);
    add_axiom_facts(facts, "enclosure", {make_number(Fraction(nearest + 1, resolution) - value)});
    add_axiom_facts(facts, "enclosure", {make_number(value - Fraction(nearest - 1, resolution))});
  }
}

/// What the `body` of a sum over `state` equals if a maximum in it has a common factor, or
/// if an indicator in it decides which side is greater.
std::vector<Polynomial> resolve_maxima(const Monomial& body, Ref state) {
  std::vector<Polynomial> bodies;
  for (const Factor& factor : body.factors) {
    if (factor.atom->form != Form::max || factor.exponent != 1) continue;
    const Polynomial rest = remove_factors(body, [&](Ref other) { return other == factor.atom; });
    const auto add_body = [&](const Polynomial& value) { bodies.push_back(rest * value); };
    const Polynomial& left = factor.atom->get_operand(0);
    const Polynomial& right = factor.atom->get_operand(1);
    if (const auto factors = left == -right ? find_factors(left) : std::nullopt) {
      for (const auto& [scale, part] : {*factors, std::pair(factors->second, factors->first)}) {
        if (make_number(scale)->depends_on(state)) continue;
        add_body(scale * make_max(part, -part));
        add_body(-scale * make_max(part, -part));
      }
    }
    Polynomial selector = 1;
    for (const Ref indicator : list_atoms(left - right, Form::indicator))
      selector = selector * to_term(indicator);
    add_body(right + selector * (left - right));
    add_body(left + selector * (right - left));
  }
  return bodies;
}

/// The body of `function`, less the list of its first `count` entries.
Polynomial subtract_entries(Ref function, int count) {
  Polynomial body = function->get_operand(1);
  for (int index = 1; index <= count; ++index) {
    const Ref state = make_nth_state(index);
    body = body - make_indicator(make_same(function->args[0], state)) * read_entry(function, state);
  }
  return body;
}

/// Conjectures that compare a sum with 0, 1, other sums, and its own summands.
void add_sum_facts(Facts& facts, Ref atom, const Polynomial& term, const HypothesisIndex& index) {
  const Ref bound = atom->args[0]->args[0];
  const Monomial& body = *atom->args[0]->get_operand(1).begin()->monomial;
  std::vector<Polynomial> bounds{0, 1};
  for (const Ref other : list_atoms(term, Form::sum)) append_unique(bounds, to_term(other));
  int hypothesis_sum_count = 0;
  for (const Ref other : index.atoms) {
    if (other->form == Form::sum && other != atom && ++hypothesis_sum_count <= 6)
      append_unique(bounds, to_term(other));
  }
  for (const Factor& factor : body.factors) {
    if (factor.atom->form != Form::indicator) continue;
    const Polynomial rest = remove_factors(body, [&](Ref other) { return other == factor.atom; });
    append_unique(bounds, make_sum(bind_variable(bound, make_number(rest))));
  }
  for (const Polynomial& resolved : resolve_maxima(body, bound)) {
    const Polynomial gap = atom->args[0]->get_operand(1) - resolved;
    for (const Polynomial& part : {gap, -gap})
      add_axiom_facts(facts, "sum", {bind_variable(bound, make_number(part))}, 0, 0);
  }
  if (const int count = Workspace::get_current().fixed_state_count; count > 0) {
    // In a space of fixed size, a sum is that of its entries.
    const Polynomial gap = subtract_entries(atom->args[0], count);
    for (const Polynomial& part : {gap, -gap})
      add_axiom_facts(facts, "sum", {bind_variable(bound, make_number(part))}, 0, 0);
  }
  const Polynomial values = remove_factors(body, [&](Ref other) { return is_mass(other, bound); });
  const Polynomial unguarded =
      remove_factors(body, [](Ref other) { return other->form == Form::indicator; });
  for (const Ref state : get_summary(make_number(term)).states) {
    append_unique(bounds, read_entry(atom->args[0], state));
    for (const Polynomial& part : {values, unguarded})
      append_unique(bounds, substitute(make_number(part), bound, state)->value);
  }
  std::vector<Polynomial> differences;
  differences.reserve(bounds.size());
  for (const Polynomial& other : bounds) differences.push_back(to_term(atom) - other);
  for (const Polynomial& group : group_proportional_atoms(term, Form::sum))
    differences.push_back(group);
  for (const Polynomial& difference : differences) {
    if (!list_atoms(difference, Form::indicator).empty()) continue;

    add_conjecture(facts, make_at_least(difference));
    add_conjecture(facts, make_at_least(-difference));
  }
  add_conjecture(facts, make_greater(to_term(atom)));
  add_conjecture(facts, make_greater(1, to_term(atom)));
}

/// Comparisons of two entries of one table.
void add_order_facts(Facts& facts, Ref atom, const Polynomial& term, const Context& context) {
  if (atom->form != Form::apply) return;
  for (const Ref other : list_atoms(term, Form::apply)) {
    if (other == atom || other->args[0] != atom->args[0]) continue;
    for (const auto& [low, high] : {std::pair(atom, other), std::pair(other, atom)}) {
      const Ref conclusion = make_at_least(to_term(high), to_term(low));
      if (context.decide_formula(conclusion) == true) {
        facts.push_back({Origin::hypothesis,
                         make_true(),
                         conclusion,
                         "logic",
                         {},
                         context.justify_formula(conclusion)});
      } else {
        const Ref predicate = make_lambda([&, low = low](Ref state) {
          return make_at_least(make_entry(atom->args[0], state), to_term(low));
        });
        add_axiom_facts(facts, "equality", {predicate, low->args[1], high->args[1]}, 0, 0);
      }
    }
  }
}

/// A mass is at most 1, since the other masses have a nonnegative sum. So is the sum of two masses,
/// which is also at least 1 if there is no third state.
void add_mass_bounds(Facts& facts, Ref atom, const Polynomial& term) {
  const Ref others = make_lambda([&](Ref z) {
    return make_entry(atom->args[0], z) * (1 - make_indicator(make_same(z, atom->args[1])));
  });
  add_axiom_facts(facts, "sum", {others}, 0, 0);
  // A curated mass is at most 1. The mass may be 0, so its weight cannot be eliminated instead.
  for (const Ref weight : list_atoms(term, Form::weight)) {
    if (read_entry(weight->args[0], weight->args[3]) == to_term(atom))
      add_axiom_facts(facts, "weight_bounds", {weight}, 2, 2);
  }
  for (const Ref second : list_atoms(term, Form::apply)) {
    if (second == atom || second->args[0] != atom->args[0]) continue;
    for (const int sign : {1, -1}) {
      const Ref rest = make_lambda([&](Ref z) {
        return sign * (read_entry(others, z) - make_entry(atom->args[0], z) *
                                                   make_indicator(make_same(z, second->args[1])));
      });
      add_axiom_facts(facts, "sum", {rest}, 0, 0);
    }
  }
}

/// A weight at the state that maximises some function of it, against the extreme rivals.
void add_extremum_facts(Facts& facts, Ref atom) {
  const Ref choice = atom->args[3];
  for (const Ref rival : list_extreme_rivals(choice->args[0]))
    add_conjecture(facts, make_at_least(read_entry(choice->args[0], choice),
                                        read_entry(choice->args[0], rival)));
}

}  // namespace

HypothesisIndex::HypothesisIndex(const Context& context) {
  const auto add_fact = [&](const Fact& fact) {
    std::vector<Ref> outer_atoms = list_atoms(fact.conclusion->get_operand());
    for (std::size_t i = 0; i < outer_atoms.size(); ++i) {
      const Ref atom = outer_atoms[i];
      for (const Ref inner :
           atom->form == Form::denominator ? list_atoms(atom->get_operand()) : std::vector<Ref>())
        append_unique(outer_atoms, inner);
      charge_steps(80);
      Facts& entries = facts_by_atom[atom];
      if (entries.empty()) atoms.push_back(atom);
      entries.push_back(fact);
    }
  };
  const Ref truth = make_true();
  for (const Proof proof : context.get_inequalities()) {
    const Fact fact{Origin::hypothesis, truth, proof->conclusion, "logic", {}, proof};
    add_fact(fact);
    if (fact.conclusion->get_operand().size() <= max_short_step_size &&
        context.is_preferred(fact.conclusion))
      short_steps.push_back(fact);
  }
  std::ranges::reverse(short_steps);
  for (const Proof clause : context.get_clauses()) {
    for (const Ref part : clause->conclusion->args) {
      std::vector<Ref> others = clause->conclusion->args;
      std::erase(others, part);
      for (const Ref item : split_formula(part, Form::conjunction)) {
        if (is_inequality(item))
          add_fact({Origin::clause, negate(disjoin(others)), item, "logic", {}, clause});
      }
    }
  }
}

const Facts& HypothesisIndex::find_facts(Ref atom) const {
  static const Facts none;
  const auto match = facts_by_atom.find(atom);
  return match == facts_by_atom.end() ? none : match->second;
}

void add_axiom_facts(Facts& facts, std::string_view axiom, const Arguments& arguments,
                     std::size_t first, std::size_t last) {
  const Clauses& clauses = get_clauses(axiom, arguments);
  for (std::size_t i = first; i < clauses.size() && i <= last; ++i) {
    for (const Ref part : split_formula(clauses[i].conclusion, Form::conjunction)) {
      if (is_inequality(part))
        facts.push_back({Origin::axiom, clauses[i].premise, part, axiom, arguments});
    }
  }
}

void add_conjecture(Facts& facts, Ref conclusion, Origin origin) {
  if (is_inequality(conclusion)) facts.push_back({origin, conclusion, conclusion});
}

void add_scalar_facts(Facts& facts, Ref atom) {
  if (atom->form == Form::max) add_axiom_facts(facts, "max", atom->args, 0, 1);
  if (atom->form == Form::ceil) add_axiom_facts(facts, "ceil", atom->args);
  if (atom->form == Form::power) add_axiom_facts(facts, "power", atom->args, 0, 5);
  if (atom->form == Form::cdf) add_axiom_facts(facts, "chernoff", atom->args);
  if (atom->form == Form::root)
    add_axiom_facts(facts, "root", {atom->args[0], make_number(0), make_number(0)}, 0, 1);
}

Facts propose_facts(Ref atom, const Polynomial& term, const Context& context,
                    const HypothesisIndex& index) {
  Facts facts = index.find_facts(atom);
  for (const Ref round : list_round_variables(atom)) add_geometric_facts(facts, term, round);
  add_order_facts(facts, atom, term, context);
  if (atom->form == Form::weight && atom->args[3]->form == Form::choice)
    add_extremum_facts(facts, atom);
  add_power_facts(facts, atom, term, index, context.get_samples());
  add_scalar_facts(facts, atom);
  const Form form = atom->form;
  if (atom->free_variables.none() && (form == Form::exp || form == Form::log || form == Form::root))
    add_enclosure_facts(facts, atom, term, context.get_samples());
  if (is_weight(atom)) add_weight_facts(facts, atom, term);
  if (form == Form::exp) add_exp_facts(facts, atom, term, index, context.get_samples());
  if (form == Form::power) add_best_of_facts(facts, atom, term);
  if (form == Form::log) add_log_facts(facts, atom, term);
  if (form == Form::log) add_level_log_facts(facts, atom, term);
  if (form == Form::sum) add_curation_facts(facts, atom);
  if (form == Form::sum) add_curated_sum_facts(facts, atom, term);
  if (form == Form::sum) add_sum_facts(facts, atom, term, index);
  if (form == Form::recurrence) add_recurrence_facts(facts, atom, term, index);
  if (is_mass(atom)) add_mass_bounds(facts, atom, term);
  if (Powers powers = form == Form::root ? collect_powers(term, atom) : Powers();
      powers.contains(1)) {
    add_axiom_facts(facts, "root", {atom->args[0], make_number(powers[1]), make_number(-powers[0])},
                    2);
    add_axiom_facts(facts, "root", {atom->args[0], make_number(-powers[1]), make_number(powers[0])},
                    2);
  }
  add_invariant_facts(facts, atom, term);
  if (atom->sign != Sign::unknown && term.size() > 1) {
    const Form relation = atom->sign == Sign::positive ? Form::positive : Form::nonnegative;
    facts.push_back(
        {Origin::axiom, make_true(), make_expr(relation, {make_number(to_term(atom))}), "sign"});
  }
  return facts;
}

}  // namespace trilemma::general
