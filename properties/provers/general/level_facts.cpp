// Sums over the reward levels of a distribution. At a state, a is the mass of the lower levels, and
// b is a plus the mass of the state's own level.

#include <optional>
#include <string>

#include "certificates/rules/general/axioms.hpp"
#include "certificates/rules/general/calculus_axioms.hpp"
#include "properties/provers/general/curated_sum_facts.hpp"
#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/scalar_terms.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// The masses around the reward level of a state, under the distribution of a weight.
struct LevelMasses {
  LevelMasses(Ref weight, Ref state) {
    const auto sum_where = [&](const auto& make_test) {
      return make_sum_over(
          weight->args[0], make_lambda([&](Ref z) {
            return make_test(read_entry(weight->args[1], state) - read_entry(weight->args[1], z));
          }));
    };
    below = sum_where([](const Polynomial& gap) { return make_greater(gap); });
    at_most = sum_where([](const Polynomial& gap) { return make_at_least(gap); });
    tied = sum_where([](const Polynomial& gap) { return make_equal(gap); });
  }

  Polynomial below;
  Polynomial at_most;
  Polynomial tied;
};

/// The atom that `term` is, or null.
Ref find_sole_atom(const Polynomial& term) {
  const std::vector<Ref> atoms = list_atoms(term);
  return atoms.size() == 1 && term == to_term(atoms[0]) ? atoms[0] : nullptr;
}

/// The antiderivative in u of a function of a state, in the limit of many small levels. There
/// a = b = u, and the weight of best-of-K is K u^(K - 1).
class LevelIntegrator {
 public:
  LevelIntegrator(Ref weight, Ref state, Ref quantile)
      : weight_(weight), state_(state), quantile_(quantile), level_(weight, state) {}

  /// Empty unless each summand is a power of u, times at most one logarithm of u.
  [[nodiscard]] std::optional<Polynomial> integrate_term(const Polynomial& term) const {
    Polynomial total;
    for (const auto& [monomial, coefficient] : term) {
      Limit product{coefficient, 0};
      for (const auto& [atom, exponent] : monomial->factors) {
        const std::optional<Limit> factor = compute_limit(atom);
        if (!factor || (exponent < 0 && atom->depends_on(state_))) return std::nullopt;
        product = {product.cofactor * raise_to_integer(factor->cofactor, exponent),
                   product.exponent + exponent * factor->exponent};
      }
      const std::optional<Polynomial> integral = integrate_limit(product);
      if (!integral) return std::nullopt;
      total = total + *integral;
    }
    return total;
  }

 private:
  /// cofactor * u^exponent, where `cofactor` is a polynomial in u and log(u).
  struct Limit {
    Polynomial cofactor;
    Polynomial exponent;
  };

  [[nodiscard]] std::optional<Limit> compute_limit(Ref atom) const {
    const Polynomial u = to_term(quantile_);
    const Polynomial value = to_term(atom);
    if (!atom->depends_on(state_)) return Limit{value, 0};
    // A guard against a zero mass or weight holds at almost every u.
    if (atom->form == Form::indicator && atom->args[0]->form == Form::positive) return Limit{1, 0};
    if (atom->form == Form::best_weight && atom->args[0] == weight_->args[0] &&
        atom->args[1] == weight_->args[1])
      return Limit{atom->get_operand(2), atom->get_operand(2) - 1};
    if (value == level_.tied) return Limit{0, 0};
    if (value == 1 - level_.below) return Limit{1 - u, 0};
    if (value == level_.at_most) return Limit{u, 0};
    if (atom->form != Form::log) return std::nullopt;
    const Ref inner = find_sole_atom(atom->get_operand());
    const std::optional<Limit> limit = inner != nullptr ? compute_limit(inner) : std::nullopt;
    if (!limit) return std::nullopt;
    return Limit{make_log(limit->cofactor) + limit->exponent * make_log(u), 0};
  }

  /// The integral of u^(n - 1) is u^n / n, and that of u^(n - 1) log(u) is u^n (log(u) - 1/n) / n.
  [[nodiscard]] std::optional<Polynomial> integrate_limit(const Limit& limit) const {
    const Polynomial u = to_term(quantile_);
    const Polynomial logarithm = make_log(u);
    Polynomial total;
    for (const auto& [degree, part] : collect_powers(limit.cofactor, quantile_)) {
      const Polynomial inverse = divide(1, limit.exponent + (degree + 1));
      const Polynomial power = make_power(u, limit.exponent + (degree + 1));
      for (const auto& [log_degree, scale] : collect_powers(part, list_atoms(logarithm)[0])) {
        if (log_degree < 0 || log_degree > 1 || make_number(scale)->depends_on(quantile_))
          return std::nullopt;
        total = total + scale * power * inverse * (log_degree == 0 ? 1 : logarithm - inverse);
      }
    }
    return total;
  }

  Ref weight_;
  Ref state_;
  Ref quantile_;
  LevelMasses level_;
};

/// Bounds all sums of `term` that have the masses and rewards of `weight` by one integral.
void add_telescope_facts(Facts& facts, Ref weight, const Polynomial& term) {
  const Temporary state;
  const Ref quantile = make_variable(std::string(1, eigenvariable_prefix) + "u", Sort::real);
  const LevelIntegrator integrator(weight, state, quantile);
  Polynomial integrand;
  Polynomial common_factor;
  for (const Ref sum : list_atoms(term, Form::sum)) {
    const std::optional<Polynomial> part =
        divide_exactly(read_entry(sum->args[0], state), read_entry(weight->args[0], state));
    const Polynomial cofactor = collect_powers(term, sum)[1];
    if (!part || cofactor.is_zero() || !integrator.integrate_term(*part)) continue;
    integrand = integrand - cofactor * *part;
    common_factor =
        make_primitive(get_sign_with_pools(cofactor) == Sign::unknown ? -cofactor : cofactor);
  }
  integrand = divide_exactly(integrand, common_factor).value_or(integrand);
  std::optional<Polynomial> potential = integrator.integrate_term(integrand);
  if (!potential || integrand.is_zero() || make_number(term)->depends_on(quantile)) return;
  const Polynomial own_potential = make_power(to_term(quantile), weight->get_operand(2));
  if (!list_atoms(*potential, Form::log).empty()) {
    // The guard separates the lowest level, where log(a) is not continuous.
    potential = *potential * make_indicator(make_greater(to_term(quantile)));
  } else if (const Ref power = find_sole_atom(own_potential); power != nullptr) {
    // B sums to 1 by form, so a multiple of its potential u^K only lengthens the bound on a level.
    const Polynomial share = collect_powers(collect_powers(*potential, power)[1], quantile)[0];
    integrand = integrand - share * to_term(move_weight(weight, state));
    potential = *potential - share * own_potential;
  }
  add_axiom_facts(facts, "telescope",
                  {weight->args[0], weight->args[1], bind_variable(state, make_number(integrand)),
                   quantile, make_number(*potential)});
}

/// Compares the sum of `masses` times `integrand` with each mean of `integrand` in `term`.
void add_dominance_facts(Facts& facts, Ref masses, Ref rewards, Ref integrand,
                         const Polynomial& term) {
  const Temporary state;
  for (const Ref sum : list_atoms(term, Form::sum)) {
    const std::optional<Polynomial> other =
        divide_exactly(read_entry(sum->args[0], state), read_entry(integrand, state));
    if (!other || *other == read_entry(masses, state) ||
        !is_distribution_by_form(bind_variable(state, make_number(*other))))
      continue;
    for (const int mass_sign : {1, -1}) {
      const Polynomial difference = mass_sign * (read_entry(masses, state) - *other);
      for (const int sign : {1, -1}) {
        add_axiom_facts(facts, "dominance",
                        {bind_variable(state, make_number(difference)), rewards,
                         bind_variable(state, make_number(sign * read_entry(integrand, state)))});
      }
    }
  }
}

/// A linear combination of sums as one sum of signed masses times a function, as for the means
/// under a mixture or under several pools.
void add_combined_dominance_facts(Facts& facts, Ref weight, const Polynomial& term) {
  const Temporary state;
  const std::vector<Ref> sums = list_atoms(term, Form::sum);
  Polynomial body;
  for (const Ref sum : sums)
    body = body + collect_powers(term, sum)[1] * read_entry(sum->args[0], state);
  if (sums.size() <= 2 || make_sum(bind_variable(state, make_number(body))) != term) return;
  const auto add_split = [&](const Polynomial& masses, const Polynomial& function) {
    for (const int sign : {1, -1}) {
      add_axiom_facts(facts, "dominance",
                      {bind_variable(state, make_number(sign * masses)), weight->args[1],
                       bind_variable(state, make_number(sign * function))});
    }
  };
  std::vector<Factor> common = body.find_content();
  std::erase_if(common, [&](const Factor& factor) {
    return is_mass(factor.atom, state) || is_weight(factor.atom) || !factor.atom->depends_on(state);
  });
  if (!common.empty())
    return add_split(body.shift_exponents(common), Polynomial::from_factors(common));
  const Polynomial own = read_entry(weight->args[0], state) * to_term(move_weight(weight, state));
  for (const Ref other : list_atoms(body)) {
    if (!is_weight(other)) continue;
    const Polynomial masses = own - read_entry(other->args[0], state) * to_term(other);
    if (const auto function = divide_exactly(body, masses)) add_split(masses, *function);
  }
}

/// Two means of a function of one reward, under distributions that the hypotheses may order.
void add_plain_dominance_facts(Facts& facts, Ref atom, const Polynomial& term) {
  if (term.size() != 2 || list_atoms(term).size() != 2) return;
  const Ref state = atom->args[0]->args[0];
  const Polynomial& body = atom->args[0]->get_operand(1);
  for (const Ref mass : list_atoms(body, Form::apply)) {
    if (!is_mass(mass, state) || mass->args[0]->form != Form::variable) continue;
    const Ref integrand = bind_variable(state, make_number(body.shift_exponents({{mass, 1}})));
    const std::vector<Ref> variables = list_free_variables(integrand);
    if (variables.size() == 1 && variables[0]->sort == Sort::function)
      add_dominance_facts(facts, to_value(mass->args[0]), to_value(variables[0]), integrand, term);
  }
}

/// [u >= 0] [u <= 0] = [u >= 0] + [u <= 0] - 1, which writes the mass of a level as b - a.
void add_tie_facts(Facts& facts, Ref atom) {
  const Polynomial& body = atom->args[0]->get_operand(1);
  const std::vector<Ref> tests = list_atoms(body, Form::indicator);
  if (tests.size() != 2 || tests[0]->args[0]->form != Form::nonnegative ||
      tests[1]->args[0] != make_at_least(-tests[0]->args[0]->get_operand()))
    return;
  const Polynomial gap = body.shift_exponents({{tests[0], 1}}).shift_exponents({{tests[1], 1}}) *
                         (1 - to_term(tests[0])) * (1 - to_term(tests[1]));
  for (const Polynomial& part : {gap, -gap})
    add_axiom_facts(facts, "sum", {bind_variable(atom->args[0]->args[0], make_number(part))}, 0, 0);
}

/// Reduces term >= 0 to term + slope (to - from) >= 0, given from = to.
void add_rewrite_fact(Facts& facts, const Polynomial& term, const Polynomial& slope,
                      const Polynomial& from, const Polynomial& to) {
  const Ref predicate = make_lambda(
      [&](Ref value) { return make_at_least(term + slope * (value->value - from)); }, Sort::real);
  add_axiom_facts(facts, "equality", {predicate, make_number(to), make_number(from)}, 0, 0);
}

/// If B occurs in `term` only as (b - a) g(B), adds g'(B) times the law of best-of-n. That
/// eliminates B from a linear g, and otherwise leaves a tangent of g, integrated from a to b.
bool add_law_rewrite(Facts& facts, Ref weight, const Polynomial& term, const LevelMasses& level) {
  const Temporary variable(Sort::real, Sign::nonnegative);
  const Polynomial slope =
      replace_leaf(differentiate(replace_leaf(term, weight, to_term(variable)), variable).value,
                   variable, to_term(weight));
  const Polynomial width = level.at_most - level.below;
  const std::optional<Polynomial> quotient = divide_exactly(slope, width);
  if (!quotient) return false;
  const Polynomial& pool = weight->get_operand(2);
  add_rewrite_fact(facts, term, *quotient, width * to_term(weight),
                   make_power(level.at_most, pool) - make_power(level.below, pool));
  return true;
}

/// `term` as a function of the sum `upper`, if it is 0 where that equals `lower`.
void add_mean_value_fact(Facts& facts, const Polynomial& term, Ref upper, const Polynomial& lower) {
  if (upper == nullptr || upper->form != Form::sum || !is_inside_function(term, upper) ||
      !replace_leaf(term, upper, lower).is_zero())
    return;
  const Ref function = make_lambda([&](Ref u) { return replace_leaf(term, upper, u->value); },
                                   Sort::real, Sign::nonnegative);
  add_axiom_facts(facts, "mean_value", {function, make_number(lower), make_number(to_term(upper))},
                  0, 0);
}

/// On the lowest level a = 0, and B = b^(K - 1). The samples reject these equations elsewhere.
void add_lowest_level_fact(Facts& facts, Ref weight, const Polynomial& term,
                           const LevelMasses& level) {
  const auto add_equation = [&](Ref atom, const Polynomial& value) {
    const Ref predicate =
        make_lambda([&](Ref u) { return make_at_least(replace_leaf(term, atom, u->value)); },
                    Sort::real, Sign::nonnegative);
    add_axiom_facts(facts, "equality", {predicate, make_number(value), make_number(to_term(atom))},
                    0, 0);
  };
  const Ref at_least = find_sole_atom(1 - level.below);
  if (contains(list_atoms(term), at_least)) {
    add_equation(at_least, 1);
  } else {
    add_equation(weight, make_power(level.at_most, weight->get_operand(2) - 1));
  }
}

/// Compares log(B) with the logarithm of a density K u^(K - 1). The tangent applies once u^K is
/// written u u^(K - 1), and (K - 1) log(u) is written log(u^(K - 1)).
void add_density_facts(Facts& facts, Ref weight, const Polynomial& term) {
  const Polynomial& pool = weight->get_operand(2);
  for (const Ref power : list_atoms(term, Form::power)) {
    if (power->get_operand(1) != pool - 1) continue;
    const Polynomial& base = power->get_operand(0);
    const Polynomial logarithm = make_log(to_term(power));
    const auto get_cofactor = [&](const Polynomial& factor) {
      const Ref atom = find_sole_atom(factor);
      return atom != nullptr ? collect_powers(term, atom)[1] : Polynomial();
    };
    if (const Polynomial slope = get_cofactor(make_power(base, pool)); !slope.is_zero()) {
      add_rewrite_fact(facts, term, slope, make_power(base, pool), base * to_term(power));
    } else if (const auto part = divide_exactly(get_cofactor(make_log(base)), pool - 1);
               part && !part->is_zero()) {
      add_rewrite_fact(facts, term, *part, (pool - 1) * make_log(base), logarithm);
    }
    const Polynomial ratio = make_log(to_term(weight)) - logarithm;
    for (const Polynomial& exponent : {ratio, ratio - make_log(pool)})
      add_axiom_facts(facts, "exp_tangent", {make_number(exponent)}, 0, 0);
  }
}

}  // namespace

void add_single_level_facts(Facts& facts, Ref weight, const Polynomial& term) {
  if (list_atoms(term, Form::power).empty()) return;
  const LevelMasses level(weight, weight->args[3]);
  if (const Ref tied = find_sole_atom(level.tied); contains(list_atoms(term), tied)) {
    return add_rewrite_fact(facts, term, collect_powers(term, tied)[1], level.tied,
                            level.at_most - level.below);
  }
  if (contains(list_atoms(term), find_sole_atom(make_log(to_term(weight)))))
    add_density_facts(facts, weight, term);
  add_lowest_level_fact(facts, weight, term, level);
  try {
    if (!add_law_rewrite(facts, weight, term, level))
      add_mean_value_fact(facts, term, find_sole_atom(level.at_most), level.below);
  } catch (const UnsupportedClaim&) {
    // `term` has no derivative.
  }
}

void add_level_power_facts(Facts& facts, Ref power, const Polynomial& term) {
  if (list_atoms(power->get_operand(0), Form::sum).empty() ||
      !list_atoms(term, Form::best_weight).empty())
    return;
  try {
    for (const Ref other : list_atoms(term, Form::power)) {
      if (other != power && other->args[1] == power->args[1])
        add_mean_value_fact(facts, term, find_sole_atom(other->get_operand(0)),
                            power->get_operand(0));
    }
  } catch (const UnsupportedClaim&) {
    // `term` has no derivative.
  }
}

void add_level_log_facts(Facts& facts, Ref logarithm, const Polynomial& term) {
  const Ref weight = find_sole_atom(logarithm->get_operand());
  if (weight != nullptr && weight->form == Form::best_weight)
    add_single_level_facts(facts, weight, term);
}

void add_level_facts(Facts& facts, Ref atom, const Polynomial& term) {
  add_tie_facts(facts, atom);
  add_plain_dominance_facts(facts, atom, term);
  for (const Ref weight : list_closed_weights(atom, Form::best_weight)) {
    add_telescope_facts(facts, weight, term);
    add_combined_dominance_facts(facts, weight, term);
    const Ref integrand = find_curated_integrand(atom, weight);
    if (integrand == nullptr) continue;
    add_dominance_facts(facts, make_curated_masses(weight), weight->args[1], integrand, term);
  }
}

}  // namespace trilemma::general
