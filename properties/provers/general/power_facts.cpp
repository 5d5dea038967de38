#include "properties/provers/general/power_facts.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// The most powers of a goal and its hypotheses that are compared with one power.
constexpr std::size_t max_related_power_count = 5;
/// Chords of exp are tried only between the exponentials of this many distinct summands.
constexpr std::size_t max_chord_point_count = 5;

/// The `power` atoms other than `atom` with its base or exponent, those of `term` first.
std::vector<Ref> list_related_powers(Ref atom, const Polynomial& term,
                                     const HypothesisIndex& index) {
  std::vector<Ref> powers = list_atoms(term, Form::power);
  for (const Ref other : index.atoms) {
    if (other->form == Form::power) append_unique(powers, other);
  }
  std::erase_if(powers, [&](Ref other) {
    return (other->args[0] == atom->args[0]) == (other->args[1] == atom->args[1]);
  });
  powers.resize(std::min(powers.size(), max_related_power_count));
  return powers;
}

/// u^(m + n) = u^m u^n, which also gives monotonicity in the exponent, and (u^m)^n = u^(m n).
void add_exponent_facts(Facts& facts, Ref atom, const std::vector<Ref>& related) {
  const Ref base = atom->args[0];
  const Polynomial& exponent = atom->get_operand(1);
  const auto add_split = [&](const Polynomial& part, const Polynomial& total) {
    add_axiom_facts(facts, "power_sum", {base, make_number(part), make_number(total - part)}, 0, 0);
  };
  for (const Ref other : related) {
    if (other->args[0] != base) continue;
    add_split(other->get_operand(1), exponent);
    add_split(exponent, other->get_operand(1));
  }
  for (const Ref inner : list_atoms(base->value, Form::power)) {
    if (base->value == to_term(inner))
      add_axiom_facts(facts, "power_sum", {inner->args[0], inner->args[1], atom->args[1]}, 1, 1);
  }
}

/// Monotonicity and convexity in the base, and (u v)^n = u^n v^n.
void add_base_facts(Facts& facts, Ref atom, const Polynomial& term, std::vector<Ref> related) {
  const Ref base = atom->args[0];
  const Ref exponent = atom->args[1];
  std::erase_if(related, [&](Ref other) { return other->args[1] != exponent; });
  const std::vector<Ref> goal_powers = list_atoms(term, Form::power);
  const auto add_product = [&](Ref left, Ref right) {
    add_axiom_facts(facts, "power_order", {left, right, exponent}, 3, 3);
  };
  for (const Ref other : related) {
    const std::size_t last_clause = contains(goal_powers, other) ? 2 : 1;
    add_axiom_facts(facts, "power_order", {base, other->args[0], exponent}, 0, last_clause);
    add_axiom_facts(facts, "power_order", {other->args[0], base, exponent}, 0, last_clause);
    if (const auto quotient = divide_exactly(base->value, other->get_operand()))
      add_product(other->args[0], make_number(*quotient));
    if (contains(goal_powers, other)) add_product(base, other->args[0]);
  }
  if (collect_powers(term, atom).contains(2)) add_product(base, base);
  // The tangent of another base's power has the exponent less 1.
  for (const Ref other : goal_powers) {
    if (other->args[0] != base && other->get_operand(1) == exponent->value - 1)
      add_axiom_facts(facts, "power_order", {other->args[0], base, exponent}, 2, 2);
  }
}

/// The argument u of the atom exp(log(u) / 720), or null for any other atom.
Ref find_radicand(Ref atom) {
  if (atom->form != Form::exp) return nullptr;
  const std::vector<Ref> logs = list_atoms(atom->get_operand(), Form::log);
  return logs.size() == 1 && exp_subdivision * atom->get_operand() == to_term(logs[0])
             ? logs[0]->args[0]
             : nullptr;
}

/// exp(log(u)) = u, to eliminate either the exponential or an atom of u.
void add_radicand_facts(Facts& facts, Ref atom, const Polynomial& term) {
  for (const Ref other : list_atoms(term, Form::exp)) {
    const Ref radicand = find_radicand(other);
    if (radicand == nullptr) continue;
    if (other == atom || contains(list_atoms(radicand->value), atom))
      add_axiom_facts(facts, "exp_log", {radicand}, 0, 0);
    if (atom->form == Form::root && atom->args[0] == radicand)
      add_axiom_facts(facts, "exp_log", {radicand}, 1, 1);
  }
}

/// log(u^n) = n log(u), also for the square root.
void add_log_power_facts(Facts& facts, Ref atom) {
  for (const Ref inner : list_atoms(atom->get_operand())) {
    if (atom->get_operand() != to_term(inner)) continue;
    if (inner->form == Form::power) add_axiom_facts(facts, "power", inner->args, 7, 7);
    if (inner->form == Form::root) add_axiom_facts(facts, "exp_log", inner->args, 2, 2);
  }
}

/// Writes `exponent` as s u, and appends the chord of exp from 0 to u. Either u collects the
/// logarithms with proportional cofactors s, or s is a real variable.
void add_chords(Facts& facts, const Polynomial& exponent) {
  std::vector<Polynomial> scales;
  for (const Ref atom : list_atoms(exponent)) {
    if (atom->form == Form::log) append_unique(scales, collect_powers(exponent, atom)[1]);
    if (atom->form == Form::variable && atom->sort == Sort::real)
      append_unique(scales, to_term(atom));
  }
  for (const Polynomial& scale : scales) {
    const std::optional<Polynomial> end =
        scale.is_zero() ? std::nullopt : divide_exactly(exponent, scale);
    if (!end || scale == 1 || scale == -1) continue;
    add_axiom_facts(facts, "exp_chord", {make_number(*end), make_number(scale)});
    add_axiom_facts(facts, "exp_chord", {make_number(-*end), make_number(-scale)});
  }
}

/// The inequalities of Bernoulli and Young, for the quotient of two summands of `term`.
void add_chord_facts(Facts& facts, Ref atom, const Polynomial& term) {
  const Polynomial& argument = atom->get_operand();
  if (list_atoms(argument, Form::log).empty() && list_atoms(argument).size() < 2) return;
  std::vector<Polynomial> points;
  for (const Summand& summand : term) append_unique(points, collect_exponent(*summand.monomial));
  if (points.size() > max_chord_point_count) return;
  const Monomial* key = argument.begin()->monomial;
  const auto has_atom = [&](const Polynomial& exponent) {
    return std::ranges::find(exponent, key, &Summand::monomial) != exponent.end();
  };
  std::vector<Polynomial> exponents;
  for (const Polynomial& point : points) {
    if (!has_atom(point)) continue;
    append_unique(exponents, point);
    for (const Polynomial& other : points) {
      if (!has_atom(other)) append_unique(exponents, point - other);
    }
    // A factor b of another summand is exp(log(b)).
    for (const Ref logarithm : list_atoms(point, Form::log))
      append_unique(exponents, point - to_term(logarithm));
  }
  for (const Polynomial& exponent : exponents) add_chords(facts, exponent);
}

/// Hoelder's inequality for a sum of m exp(s u): the chord of exp, scaled to be tight on average.
/// For s outside [0, 1] the chord is a lower bound.
void add_hoelder_facts(Facts& facts, Ref sum) {
  const Ref state = sum->args[0]->args[0];
  const Polynomial& body = sum->args[0]->get_operand(1);
  const Monomial& monomial = *body.begin()->monomial;
  const Polynomial exponent = collect_exponent(monomial);
  std::vector<Factor> factors = monomial.factors;
  std::erase_if(factors, [](const Factor& factor) {
    return factor.atom->form == Form::exp ||
           (factor.atom->form == Form::indicator && factor.atom->args[0]->form == Form::positive);
  });
  const auto add_up = [&](const Polynomial& entry) {
    return make_sum(bind_variable(state, make_number(entry)));
  };
  const std::vector<Ref> logs = list_atoms(exponent, Form::log);
  for (const Ref variable : logs.empty() ? logs : list_atoms(exponent, Form::variable)) {
    Powers powers = collect_powers(exponent, variable);
    if (powers.size() != (powers.contains(0) ? 2 : 1) || !powers.contains(1)) continue;
    const Polynomial s = to_term(variable);
    const Polynomial first =
        Polynomial::from_factors(factors) * expand_exponential(powers[0]).value;
    const Polynomial last =
        Polynomial::from_factors(factors) * expand_exponential(powers[0] + powers[1]).value;
    const Polynomial ratio = divide(add_up(last), add_up(first));
    const Polynomial gap =
        make_exp(s * make_log(ratio)) * ((1 - s) * first + s * divide(last, ratio)) - body;
    for (const Polynomial& part : {gap, -gap})
      add_axiom_facts(facts, "sum", {bind_variable(state, make_number(part))}, 0, 0);
  }
}

/// The value of the exponential `atom` where a variable in it is 0 or 1 in all `samples`, as in
/// the cases of a power at a base or an exponent of 0.
void add_boundary_facts(Facts& facts, Ref atom, Samples& samples) {
  const Polynomial value = Polynomial::from_factors({{atom, exp_subdivision}});
  for (const Ref variable : list_free_variables(atom)) {
    for (const int constant :
         variable->sort == Sort::real ? std::vector{0, 1} : std::vector<int>()) {
      const Ref equation = make_equal(to_term(variable), constant);
      if (equation == make_false() || !samples.check_formula(equation)) continue;
      for (const int sign : {1, -1}) {
        const Ref predicate = make_lambda(
            [&](Ref other) {
              return make_at_least(
                  sign * (value - substitute(make_number(value), variable, other)->value));
            },
            Sort::real);
        add_axiom_facts(facts, "equality", {predicate, to_value(variable), make_number(constant)},
                        0, 0);
      }
    }
  }
}

}  // namespace

void add_power_facts(Facts& facts, Ref atom, const Polynomial& term, const HypothesisIndex& index,
                     Samples& samples) {
  if (atom->form == Form::sum) add_hoelder_facts(facts, atom);
  if (atom->form == Form::exp) add_boundary_facts(facts, atom, samples);
  add_radicand_facts(facts, atom, term);
  if (atom->form == Form::log) add_log_power_facts(facts, atom);
  if (atom->form == Form::exp) add_chord_facts(facts, atom, term);
  if (atom->form != Form::power) return;
  const std::vector<Ref> related = list_related_powers(atom, term, index);
  add_base_facts(facts, atom, term, related);
  add_exponent_facts(facts, atom, related);
  if (!list_atoms(term, Form::exp).empty()) add_axiom_facts(facts, "power", atom->args, 6, 6);
}

}  // namespace trilemma::general
