#include <algorithm>

#include "certificates/rules/general/axioms.hpp"
#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "certificates/terms/term_store.hpp"

namespace trilemma::general {
namespace {

/// Whether the form of `item` shows that it is continuous in the distribution `masses`, on the
/// whole simplex.
bool is_continuous(Ref item, Ref masses) {
  TermStore::get_current().charge_steps(30 + 10 * item->value.size());
  if (!item->depends_on(masses) || item == masses) return true;
  const auto is_form = [&](auto... candidates) { return ((item->form == candidates) || ...); };
  const auto is_continuous_part = [&](Ref part) { return is_continuous(part, masses); };
  for (const Summand& summand : item->value) {
    for (const auto& [atom, exponent] : summand.monomial->factors) {
      const bool may_have_pole = exponent < 0 && atom->sign != Sign::positive;
      if (atom->depends_on(masses) && (may_have_pole || !is_continuous(atom, masses))) return false;
    }
  }
  if (is_form(Form::weight, Form::best_weight)) {
    // H is continuous in the rewards, whereas B jumps at a tie.
    const auto fixed = item->args.begin() + (is_form(Form::weight) ? 2 : 1);
    return is_distribution_by_form(item->args[0]) &&
           std::all_of(item->args.begin(), fixed, is_continuous_part) &&
           std::none_of(fixed, item->args.end(), [&](Ref arg) { return arg->depends_on(masses); });
  }
  return is_form(Form::polynomial, Form::apply, Form::lambda, Form::sum, Form::exp, Form::max,
                 Form::denominator) &&
         std::ranges::all_of(item->args, is_continuous_part);
}

void require_continuous(Ref lambda) {
  require_side_condition(is_continuous(lambda->get_body(), lambda->args[0]),
                         "the function is not continuous by its form");
}

template <typename GetBody>
Ref make_all_distributions(const GetBody& get_body) {
  return make_all(get_body, Sort::distribution);
}

Ref get_limit(Ref loop) { return to_value(make_expr(Form::limit, {loop})); }
Ref make_converges(Ref loop) { return make_expr(Form::converges, {loop}); }

/// That the start is a distribution, and that each step maps a distribution d to the distribution
/// `get_next(d)`.
template <typename GetNext>
Ref describe_loop(Ref loop, const GetNext& get_next) {
  const Ref has_step = make_all_distributions([&](Ref d) {
    return make_all_rounds([&](const Polynomial& t) {
      return make_equal_values(apply_step(loop, d, t), get_next(d));
    });
  });
  return conjoin(
      {make_distribution_condition(loop->args[0]), has_step,
       make_all_distributions([&](Ref d) { return make_distribution_condition(get_next(d)); })});
}

/// As describe_loop, for a step that multiplies each mass by the transform `factor`.
Ref describe_multiplicative_loop(Ref loop, Ref factor) {
  return describe_loop(loop, [&](Ref d) {
    return make_lambda(
        [&](Ref z) { return read_entry(d, z) * read_entry(apply_lambda(factor, d), z); });
  });
}

/// As describe_loop, for a step that is the same in all rounds.
Ref describe_autonomous_loop(Ref loop) {
  return describe_loop(loop, [&](Ref d) { return apply_step(loop, d, 0); });
}

/// That the transform `factor` is at least (or greater) at `x` than at `y`, for each distribution.
Ref compare_factors(Ref factor, Ref x, Ref y, bool is_strict) {
  return make_all_distributions([&](Ref d) {
    const Ref values = apply_lambda(factor, d);
    return make_sign(read_entry(values, x) - read_entry(values, y), is_strict);
  });
}

/// The second argument is a round.
Clauses list_unfold_clauses(const Arguments& args) {
  const Polynomial& t = args[1]->value;
  require_side_condition(t.is_zero() || is_natural(t - 1),
                         "the round is neither 0 nor a successor");
  const Ref next =
      t.is_zero() ? args[0]->args[0] : apply_step(args[0], make_round(args[0], t - 1), t - 1);
  return {{make_distribution_condition(next), make_equal_values(make_round(args[0], t), next)}};
}

/// The arguments are progressions a and b, a ratio rho, and a round.
Clauses list_odds_clauses(const Arguments& args) {
  const auto a = [&](const Polynomial& t) { return read_entry(args[0], make_number(t)); };
  const auto b = [&](const Polynomial& t) { return read_entry(args[1], make_number(t)); };
  const Polynomial& rho = args[2]->value;
  const Polynomial& round = args[3]->value;
  require_side_condition(is_natural(round), "the round is not a natural number by its form");
  const Ref premise = conjoin(
      {make_at_least(rho), make_all_rounds([&](const Polynomial& t) { return make_greater(b(t)); }),
       make_all_rounds([&](const Polynomial& t) {
         return make_at_least(rho * a(t) * b(t + 1), a(t + 1) * b(t));
       })});
  return {{premise, make_at_least(make_power(rho, round) * a(0) * b(round), a(round) * b(0))}};
}

/// The other arguments are a set and the factor of the step.
Clauses list_decay_clauses(const Arguments& args) {
  require_continuous(args[2]);
  const auto has_mass = [&](Ref z) { return make_greater(read_entry(args[0]->args[0], z)); };
  const Ref is_dominated = make_all([&](Ref x) {
    const auto dominates = [&](Ref y) {
      return conjoin({has_mass(y), compare_factors(args[2], y, x, true)});
    };
    return make_implication(conjoin({apply_lambda(args[1], x), has_mass(x)}), make_any(dominates));
  });
  return {{conjoin({describe_multiplicative_loop(args[0], args[2]), is_dominated}),
           make_expr(Form::decays, {args[0], args[1]})}};
}

/// The other arguments are a set, a constant C and a ratio rho.
Clauses list_geometric_clauses(const Arguments& args) {
  const Polynomial& rho = args[3]->value;
  const Ref is_bounded = make_all_rounds([&](const Polynomial& t) {
    return make_at_least(args[2]->value * make_power(rho, t),
                         make_sum_over(make_round(args[0], t), args[1]));
  });
  return {{conjoin({make_at_least(rho), make_greater(1, rho), is_bounded}),
           make_expr(Form::decays, {args[0], args[1]})}};
}

/// The other arguments are a set and a constant c.
/// The arguments are a loop, a set, a polynomial P in the round, and a predicate on rounds.
Clauses list_eventual_decay_clauses(const Arguments& args) {
  const Ref variable = args[3]->args[0];
  require_side_condition(variable->sort == Sort::integer && variable->sign == Sign::nonnegative,
                         "the predicate is not on the natural numbers");
  const Ref index = args[2]->args[0];
  for (const Summand& summand : args[2]->get_operand(1)) {
    for (const Factor& factor : summand.monomial->factors) {
      require_side_condition(factor.atom == index || !factor.atom->depends_on(index),
                             "the factor is not a polynomial in the round");
    }
  }
  const Ref holds_at_small_mass = make_all_rounds([&](const Polynomial& round) {
    const Polynomial scaled_mass = apply_lambda(args[2], make_number(round))->value *
                                   make_sum_over(make_round(args[0], round), args[1]);
    return make_implication(conjoin({make_greater(round), make_greater(1, scaled_mass)}),
                            apply_lambda(args[3], make_number(round)));
  });
  return {{conjoin({holds_at_small_mass, make_expr(Form::decays, {args[0], args[1]})}),
           make_eventually(variable, args[3]->get_body())}};
}

Clauses list_persist_clauses(const Arguments& args) {
  const Ref is_bounded = make_all_rounds([&](const Polynomial& t) {
    return make_at_least((t + 2) * make_sum_over(make_round(args[0], t + 1), args[1]),
                         args[2]->value);
  });
  return {{conjoin({make_greater(args[2]->value), is_bounded}),
           negate(make_expr(Form::decays, {args[0], args[1]}))}};
}

/// The other arguments are a set A, a set that covers its complement, and the factor of the step.
Clauses list_limit_clauses(const Arguments& args) {
  const Ref loop = args[0];
  const auto is_member = [&](Ref z) { return apply_lambda(args[1], z); };
  const Ref is_uniform = make_all([&](Ref x) {
    const auto is_below = [&](Ref y) {
      return make_implication(is_member(y), compare_factors(args[3], x, y, false));
    };
    return make_implication(is_member(x), make_all(is_below));
  });
  const Ref is_covered =
      make_all([&](Ref z) { return disjoin({is_member(z), apply_lambda(args[2], z)}); });
  const Polynomial mass = make_sum_over(loop->args[0], args[1]);
  const Ref conditioned = make_lambda([&](Ref z) {
    return divide(read_entry(loop->args[0], z) * make_indicator(is_member(z)), mass);
  });
  return {{conjoin({describe_multiplicative_loop(loop, args[3]), is_covered,
                    make_expr(Form::decays, {loop, args[2]}), is_uniform}),
           conjoin({make_converges(loop), make_greater(mass),
                    make_equal_values(get_limit(loop), conditioned)})}};
}

Ref make_first_step(Ref loop) {
  return make_lambda([&](Ref d) { return apply_step(loop, d, 0); }, Sort::distribution);
}

/// The second argument is a distribution L.
Clauses list_attract_clauses(const Arguments& args) {
  const Ref loop = args[0];
  require_continuous(make_first_step(loop));
  const Ref is_attracted = make_all_distributions([&](Ref d) {
    const Polynomial distance = make_total_variation(d, args[1]);
    return make_implication(
        make_greater(distance),
        make_greater(distance, make_total_variation(apply_step(loop, d, 0), args[1])));
  });
  return {{conjoin({describe_autonomous_loop(loop), make_distribution_condition(args[1]),
                    is_attracted}),
           conjoin({make_converges(loop), make_equal_values(get_limit(loop), args[1])})}};
}

/// The second argument is a loop with the same step.
Clauses list_contraction_clauses(const Arguments& args) {
  require_side_condition(args[0]->args[1] == args[1]->args[1], "the loops have different steps");
  const Ref is_contraction = make_all_distributions([&](Ref d) {
    return make_all_distributions([&](Ref e) {
      const Polynomial distance = make_total_variation(d, e);
      const Polynomial next =
          make_total_variation(apply_step(args[0], d, 0), apply_step(args[0], e, 0));
      return make_implication(make_greater(distance), make_greater(distance, next));
    });
  });
  return {{conjoin({describe_autonomous_loop(args[0]), describe_autonomous_loop(args[1]),
                    is_contraction}),
           conjoin({make_converges(args[0]), make_converges(args[1]),
                    make_equal_values(get_limit(args[0]), get_limit(args[1]))})}};
}

Clauses list_fixed_point_clauses(const Arguments& args) {
  const Ref loop = args[0];
  require_continuous(make_first_step(loop));
  return {{conjoin({make_converges(loop), describe_autonomous_loop(loop)}),
           make_equal_values(get_limit(loop), apply_step(loop, get_limit(loop), 0))}};
}

/// The other arguments are a second loop, a constant C and a ratio rho.
Clauses list_cauchy_clauses(const Arguments& args) {
  const Polynomial& rho = args[3]->value;
  const auto is_near = [&](Ref loop, int delay, bool is_geometric) {
    return make_all_rounds([&](const Polynomial& t) {
      const Polynomial decay = is_geometric ? make_power(rho, t) : divide(1, t + 1);
      return make_all([&](Ref x) {
        return make_at_least(args[2]->value * decay + read_entry(make_round(args[0], t), x),
                             read_entry(make_round(loop, t + delay), x));
      });
    });
  };
  const Ref is_ratio = conjoin({make_at_least(rho), make_greater(1, rho)});
  const std::vector<Ref> converges{make_converges(args[0]), make_converges(args[1])};
  const Ref agree =
      conjoin({conjoin(converges), make_equal_values(get_limit(args[0]), get_limit(args[1]))});
  return {{conjoin({is_ratio, is_near(args[0], 1, true)}), converges[0]},
          {conjoin({disjoin(converges), is_ratio, is_near(args[1], 0, true)}), agree},
          {conjoin({disjoin(converges), is_near(args[1], 0, false)}), agree}};
}

/// The second argument is a transform.
Clauses list_closed_clauses(const Arguments& args) {
  require_continuous(args[1]);
  const auto is_met = [&](Ref d) {
    return make_all([&](Ref x) { return make_at_least(read_entry(apply_lambda(args[1], d), x)); });
  };
  const auto is_met_after = [&](const Polynomial& t) { return is_met(make_round(args[0], t + 1)); };
  return {{conjoin({make_converges(args[0]), make_all_rounds(is_met_after)}),
           is_met(get_limit(args[0]))}};
}

/// The other arguments are a set and the factor of the step.
Clauses list_rate_clauses(const Arguments& args) {
  const Ref loop = args[0];
  require_continuous(args[2]);
  require_side_condition(loop->args[0]->sign == Sign::positive && args[2]->sign == Sign::positive,
                         "the start or the factor is not positive by its form");
  const Ref final_factor = apply_lambda(args[2], get_limit(loop));
  const Polynomial rate = normalize_expr(Form::rate, {loop, args[1]})->value;
  const Ref premise = conjoin({make_converges(loop), describe_multiplicative_loop(loop, args[2])});
  const Ref fastest = make_expr(Form::choice, {final_factor, args[1]});
  return {{premise, make_all([&](Ref z) { return make_at_least(1, read_entry(final_factor, z)); })},
          {conjoin({premise, make_quantifier(Form::any, args[1])}),
           make_equal(rate, read_entry(final_factor, fastest))}};
}

}  // namespace

std::vector<Axiom> list_limit_axioms() {
  using enum Shape;
  return {{"unfold", {loop, number}, list_unfold_clauses},
          {"odds", {progression, progression, number, number}, list_odds_clauses},
          {"decay", {loop, set, transform}, list_decay_clauses},
          {"geometric", {loop, set, number, number}, list_geometric_clauses},
          {"eventual_decay", {loop, set, progression, predicate}, list_eventual_decay_clauses},
          {"persist", {loop, set, number}, list_persist_clauses},
          {"limit", {loop, set, set, transform}, list_limit_clauses},
          {"attract", {loop, function}, list_attract_clauses},
          {"contraction", {loop, loop}, list_contraction_clauses},
          {"fixed_point", {loop}, list_fixed_point_clauses},
          {"cauchy", {loop, loop, number, number}, list_cauchy_clauses},
          {"closed", {loop, transform}, list_closed_clauses},
          {"rate", {loop, set, transform}, list_rate_clauses}};
}

}  // namespace trilemma::general
