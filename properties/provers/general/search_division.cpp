#include "properties/provers/general/derived_rules.hpp"
#include "properties/provers/general/inverse_facts.hpp"
#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/search.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

using Origin = Fact::Origin;

constexpr std::size_t max_remainder_size = 160;

/// A necessary condition in a few rows: 0 <= quotient, and quotient * divisor <= term.
bool is_plausible_division(Samples& samples, const Polynomial& term, const Polynomial& top,
                           const Polynomial& divisor, const Polynomial& lead) {
  const Column tops = samples.evaluate_term(top);
  const Column leads = samples.evaluate_term(lead);
  for (std::size_t i = 0; i < tops.size(); ++i) {
    if (tops[i] * leads[i] < 0) return false;
  }
  const Column& values = samples.evaluate_expr(make_number(term));
  const Column divisors = samples.evaluate_term(divisor);
  for (std::size_t i = 0; i < tops.size(); ++i) {
    if (tops[i] / leads[i] * divisors[i] > values[i] * (1 + 1e-4) + 1e-7) return false;
  }
  return true;
}

bool is_preferred_fact(const Context& context, const Fact& fact) {
  return fact.origin == Origin::hypothesis && context.is_preferred(fact.conclusion);
}

/// Whether `fact` compares the exponentials of sums of logarithms, which no sum rule can open.
bool exponentiates_divergence(const Fact& fact) {
  return fact.rule == "exp_order" &&
         !list_atoms(fact.conclusion->get_operand(), Form::log).empty() &&
         std::ranges::any_of(list_atoms(fact.conclusion->get_operand(), Form::sum),
                             [](Ref sum) { return !find_subexprs(sum, Form::log).empty(); });
}

}  // namespace

std::optional<Search::Division> Search::find_division(Samples& samples, Ref goal, Ref atom,
                                                      const Fact& fact) {
  const Polynomial& term = goal->get_operand();
  if ((fact.conclusion == goal && fact.origin == Origin::conjecture) ||
      !samples.get_first_rows().check_formula(fact.conclusion))
    return std::nullopt;
  Division division{{}, fact};
  Ref cleared = fact.conclusion;
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const Ref factor : list_atoms(cleared->get_operand())) {
      if (factor->form == Form::indicator) {
        const bool is_one = samples.check_formula(factor->args[0]);
        const Ref value = make_number(is_one ? 1 : 0);
        const Ref predicate = abstract_atom(cleared, factor, false);
        const Ref equation = make_equal(to_term(factor), value->value);
        cleared = apply_lambda(predicate, value);
        if (!is_inequality(cleared) || !samples.check_formula(equation)) return std::nullopt;
        division.clearings.emplace_back("equality",
                                        Arguments{predicate, make_number(to_term(factor)), value},
                                        equation, cleared);
        has_changed = true;
        break;
      }
      const int exponent =
          std::ranges::min_element(cleared->get_operand(), {}, [&](const Summand& summand) {
            return summand.monomial->get_exponent(factor);
          })->monomial->get_exponent(factor);
      if (exponent >= 0) continue;
      const Polynomial value = expand_denominators(to_term(factor));
      const int sign = samples.find_sign(value);
      const Ref result = make_sign(
          expand_denominators(cleared->get_operand().shift_exponents({{factor, exponent}})) *
              (exponent % 2 == 0 ? 1 : sign),
          is_strict(cleared));
      if (sign == 0 || !is_inequality(result)) return std::nullopt;
      division.clearings.emplace_back("clear", Arguments{cleared->args[0], factor},
                                      make_greater(sign * value), result);
      cleared = result;
      has_changed = true;
      break;
    }
  }
  const Polynomial& divisor = cleared->get_operand();
  const auto [degree, lead] = *collect_powers(divisor, atom).rbegin();
  const auto [top_degree, top] = *collect_powers(term, atom).rbegin();
  if (degree == 0 || (top_degree == degree &&
                      !is_plausible_division(samples.get_first_rows(), term, top, divisor, lead)))
    return std::nullopt;
  const int sign = samples.find_sign(lead);
  // A leading coefficient that may be 0 cannot scale the goal, but may divide it as it stands.
  if (sign == 0 && (fact.origin != Origin::hypothesis || !divide_exactly(top, lead)))
    return std::nullopt;
  const PseudoDivision result = divide_pseudo(term, atom, divisor);
  if ((sign == 0 && result.scaling_count > 0) || result.quotient.is_zero() ||
      result.remainder.size() > max_remainder_size)
    return std::nullopt;
  const int scale_sign = result.scaling_count % 2 == 0 ? 1 : sign;
  const Polynomial quotient = scale_sign * result.quotient;
  const Polynomial remainder = scale_sign * result.remainder;
  if (!samples.check_sign(quotient) || !samples.check_sign(remainder) ||
      !samples.check_formula(fact.conclusion) || !samples.check_formula(fact.premise))
    return std::nullopt;
  const bool uses_strict_fact =
      is_strict(goal) && is_strict(cleared) && samples.check_sign(quotient, true);
  if (is_strict(goal) && !uses_strict_fact && !samples.check_sign(remainder, true))
    return std::nullopt;
  const Polynomial scale = raise_to_integer(sign * lead, result.scaling_count);
  division.arguments = {goal->args[0], make_number(scale), make_number(quotient), cleared->args[0]};
  division.premises = {make_greater(scale), make_sign(quotient, uses_strict_fact),
                       make_sign(remainder, is_strict(goal) && !uses_strict_fact)};
  const std::vector<Ref> old_atoms = list_atoms(term);
  std::vector<Ref> new_atoms = list_atoms(remainder);
  const std::size_t atom_count = new_atoms.size();
  std::erase_if(new_atoms, [&](Ref other) { return contains(old_atoms, other); });
  division.score = {
      std::ranges::any_of(new_atoms, [&](Ref other) { return get_rank(other) >= get_rank(atom); }),
      atom->form == Form::weight && std::ranges::count(new_atoms, Form::sum, &Expr::form) > 0,
      -get_rank(atom),
      new_atoms.size(),
      atom_count,
      remainder.size()};
  return division;
}

const std::vector<Search::Division>& Search::list_divisions(Context& context, Ref goal) {
  GoalState& state = get_state(context, goal);
  if (state.divisions) return *state.divisions;
  std::vector<Division> divisions;
  const Ref truth = make_true();
  const auto get_key = [&](const Division& division) {
    return division.premises.back() != truth
               ? std::pair<Ref, Ref>(division.premises.back(), nullptr)
               : std::pair(division.fact.conclusion, division.fact.premise);
  };
  for (const Ref atom : list_atoms(goal->get_operand())) {
    std::vector<std::tuple<Ref, Ref, Origin>> tried;
    Facts facts = propose_facts(atom, goal->get_operand(), context, get_index(context));
    add_inverse_facts(facts, atom, get_index(context), context.get_samples());
    for (const Fact& fact : facts) {
      if (!append_unique(tried, {fact.conclusion, fact.premise, fact.origin})) continue;
      check_step_limit();
      std::optional<Division> division;
      try {
        division = find_division(context.get_samples(), goal, atom, fact);
      } catch (const UnsupportedClaim&) {
        // A coefficient overflowed, so this fact is not used.
      }
      if (!division || contains(division->premises, goal) ||
          (fact.premise == goal && fact.origin != Origin::invariant))
        continue;
      const auto rival = std::ranges::find(divisions, get_key(*division), get_key);
      if (rival == divisions.end()) {
        divisions.push_back(std::move(*division));
      } else if (division->score < rival->score) {
        *rival = std::move(*division);
      }
    }
  }
  // Steps and lemmas are there to be used, even if they add an atom of higher rank.
  std::ranges::stable_sort(divisions, {}, [&](const Division& division) {
    return std::pair(!is_preferred_fact(context, division.fact), division.score);
  });
  return state.divisions.emplace(std::move(divisions));
}

Proof Search::prove_division(Context& context, Ref goal, const Division& division, Slack slack) {
  const Fact& fact = division.fact;
  Proof proof = fact.origin == Origin::invariant ? prove_invariant(context, fact.conclusion, slack)
                                                 : prove(context, fact.premise, slack);
  if (proof == nullptr) return nullptr;
  if (fact.origin == Origin::hypothesis) proof = fact.support;
  if (fact.origin == Origin::clause)
    proof = infer("logic", {}, {fact.support, proof}, fact.conclusion);
  // The sign of an atom holds by its form.
  if (fact.origin == Origin::axiom && !fact.arguments.empty())
    proof = infer(fact.rule, fact.arguments, {proof}, fact.conclusion);
  for (const auto& [rule, arguments, premise, result] : division.clearings) {
    proof = apply_rule(context, rule, arguments, {premise}, result, slack, {proof});
    if (proof == nullptr) return nullptr;
  }
  return apply_rule(context, "combine", division.arguments, division.premises, goal, slack,
                    {proof});
}

/// A closing division leaves no remainder, or uses a preferred fact and adds no higher atom.
template <bool is_closing>
void Search::propose_divisions(Context& context, Ref goal, Options& options) {
  std::vector<const Division*> selected;
  for (const Division& division : list_divisions(context, goal)) {
    const Fact& fact = division.fact;
    const bool closes = division.premises.back() == make_true() &&
                        fact.origin != Origin::conjecture && !exponentiates_divergence(fact);
    const bool is_step = is_preferred_fact(context, fact);
    if ((closes || (is_step && !std::get<0>(division.score))) == is_closing)
      selected.push_back(&division);
  }
  if (is_closing)
    std::ranges::stable_sort(selected, {},
                             [](const Division* division) { return std::get<5>(division->score); });
  for (const Division* division : selected)
    options.emplace_back([=, this, &context](Slack slack) {
      return prove_division(context, goal, *division, slack);
    });
}

template void Search::propose_divisions<false>(Context&, Ref, Options&);
template void Search::propose_divisions<true>(Context&, Ref, Options&);

}  // namespace trilemma::general
