#include "certificates/rules/general/axioms.hpp"
#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"

namespace trilemma::general {
namespace {

template <typename GetBody>
Ref make_all_pairs(const GetBody& get_body) {
  return make_all([&](Ref a) { return make_all([&](Ref b) { return get_body(a, b); }); });
}

/// The formula f(a) < f(b) if `is_strict`, and otherwise f(a) <= f(b).
Ref make_order(Ref f, Ref a, Ref b, bool is_strict) {
  return make_sign(read_entry(f, b) - read_entry(f, a), is_strict);
}

/// The sum of `masses` over the states whose reward is below (`is_strict`) or at most that of `x`.
Polynomial sum_below(Ref masses, Ref r, Ref x, bool is_strict) {
  return make_sum_over(masses, make_lambda([&](Ref z) { return make_order(r, z, x, is_strict); }));
}

Ref make_monotone_condition(Ref r, Ref f) {
  return make_all_pairs([&](Ref a, Ref b) {
    return make_implication(make_order(r, a, b, false), make_order(f, a, b, false));
  });
}

Ref make_range_bounds(Ref f, Ref upper, Ref lower) {
  return conjoin({make_all([&](Ref z) { return make_at_least(upper->value, read_entry(f, z)); }),
                  make_all([&](Ref z) { return make_at_least(read_entry(f, z), lower->value); })});
}

Polynomial make_dot_product(Ref left, Ref right) {
  return make_sum(make_lambda([&](Ref z) { return read_entry(left, z) * read_entry(right, z); }));
}

/// The masses p, rewards r, pool K and state x of a weight atom, the first argument of an axiom.
struct Curator {
  explicit Curator(Ref atom, Form expected_form = Form::weight) : atom(atom) {
    require_side_condition(atom->form == expected_form, "the atom is not a weight of this kind");
    pool = atom->get_operand(2);
    x = atom->args[3];
    is_valid = conjoin({make_distribution_condition(atom->args[0]), make_pool_condition(pool, 2)});
  }

  [[nodiscard]] Polynomial get_mass(Ref state) const { return read_entry(atom->args[0], state); }
  [[nodiscard]] Polynomial get_reward(Ref state) const { return read_entry(atom->args[1], state); }
  [[nodiscard]] Polynomial get_strength(Ref state) const { return make_exp(get_reward(state)); }
  [[nodiscard]] Polynomial get_weight(Ref state) const {
    return Polynomial::from_atom(
        make_expr(atom->form, {atom->args[0], atom->args[1], atom->args[2], state}));
  }
  /// The curator with argument `index` replaced.
  [[nodiscard]] Curator replace_argument(std::size_t index, Ref value) const {
    std::vector<Ref> args = atom->args;
    args[index] = value;
    return Curator(make_expr(atom->form, args), atom->form);
  }
  [[nodiscard]] Ref make_curated_masses() const {
    return make_lambda([&](Ref z) { return get_mass(z) * get_weight(z); });
  }
  [[nodiscard]] Polynomial make_distance(const Curator& other) const {
    return make_total_variation(make_curated_masses(), other.make_curated_masses());
  }
  /// The curated mass of `set`, less the probability that the whole pool is in `set`.
  [[nodiscard]] Polynomial make_subset_excess(Ref set) const {
    const Polynomial mass = make_sum_over(atom->args[0], set);
    return make_sum_over(make_curated_masses(), set) - make_power(mass, pool);
  }
  [[nodiscard]] Polynomial make_mean_strength() const {
    return make_sum(make_lambda([&](Ref z) { return get_mass(z) * get_strength(z); }));
  }
  /// No reward in `set` is above `level` (sign 1), or below it (sign -1).
  [[nodiscard]] Ref bound_rewards(Ref set, const Polynomial& level, int sign) const {
    return make_all([&](Ref z) {
      return make_implication(apply_lambda(set, z), make_at_least(sign * (level - get_reward(z))));
    });
  }
  [[nodiscard]] Ref bound_rivals(const Polynomial& level, int sign) const {
    return bound_rewards(make_lambda([&](Ref z) { return make_greater(get_mass(z)); }), level,
                         sign);
  }
  [[nodiscard]] Clause make_clause(Ref premise, Ref conclusion) const {
    return {conjoin({is_valid, premise}), conclusion};
  }
  /// excess >= 0 if the rivals are at most `level`, and excess <= 0 if they are at least `level`.
  [[nodiscard]] Clauses make_level_clauses(Ref premise, Ref level, const Polynomial& excess) const {
    return {
        make_clause(conjoin({premise, bound_rivals(level->value, 1)}), make_at_least(excess)),
        make_clause(conjoin({premise, bound_rivals(level->value, -1)}), make_at_least(-excess))};
  }

  Ref atom;
  Polynomial pool;
  Ref x;
  Ref is_valid;
};

Clauses list_bound_clauses(const Arguments& args) {
  const Curator c(args[0]);
  const Polynomial h = c.get_weight(c.x);
  const Polynomial w = c.get_strength(c.x);
  return {c.make_clause(make_true(), make_greater(c.pool, h)),
          c.make_clause(make_true(),
                        make_at_least(h * (w + (c.pool - 1) * c.make_mean_strength()), c.pool * w)),
          c.make_clause(make_true(), make_at_least(1, h * c.get_mass(c.x))),
          {make_true(), make_equal(make_sum(c.make_curated_masses()), make_sum(c.atom->args[0]))}};
}

Clauses list_pair_clauses(const Arguments& args) {
  const Curator c(args[0]);
  const Polynomial w = c.get_strength(c.x);
  const Polynomial excess =
      c.get_weight(c.x) - make_sum(make_lambda([&](Ref z) {
        return divide(c.get_mass(z) * c.pool * w, w + (c.pool - 1) * c.get_strength(z));
      }));
  return {c.make_clause(make_true(), make_at_least(-excess)),
          c.make_clause(make_at_least(2, c.pool), make_at_least(excess))};
}

/// The second argument is a reward level.
Clauses list_level_clauses(const Arguments& args) {
  const Curator c(args[0]);
  const Polynomial w = c.get_strength(c.x);
  const Polynomial excess =
      c.get_weight(c.x) * (w + (c.pool - 1) * make_exp(args[1]->value)) - c.pool * w;
  return c.make_level_clauses(make_true(), args[1], excess);
}

/// The second argument is a state y.
Clauses list_monotone_clauses(const Arguments& args) {
  const Curator c(args[0]);
  const Ref y = args[1];
  const Polynomial gap = c.get_reward(y) - c.get_reward(c.x);
  return {{make_at_least(gap), make_at_least(c.get_weight(y), c.get_weight(c.x))},
          c.make_clause(make_greater(gap), make_greater(c.get_weight(y), c.get_weight(c.x))),
          {make_at_least(gap), make_at_least(c.get_weight(c.x) * c.get_strength(y),
                                             c.get_weight(y) * c.get_strength(c.x))}};
}

/// The other arguments are a state y and a reward level.
Clauses list_ratio_clauses(const Arguments& args) {
  const Curator c(args[0]);
  const Ref y = args[1];
  const Polynomial rivals = (c.pool - 1) * make_exp(args[2]->value);
  const Polynomial excess = c.get_weight(c.x) * c.get_strength(y) * (c.get_strength(c.x) + rivals) -
                            c.get_weight(y) * c.get_strength(c.x) * (c.get_strength(y) + rivals);
  const Ref is_ordered = make_at_least(c.get_reward(y), c.get_reward(c.x));
  return c.make_level_clauses(is_ordered, args[2], excess);
}

/// The other arguments are a state y, and an upper and a lower bound on all rewards.
Clauses list_spread_clauses(const Arguments& args) {
  const Curator c(args[0]);
  const Ref is_bounded = make_range_bounds(c.atom->args[1], args[2], args[3]);
  const Polynomial lowest = make_exp(args[3]->value);
  const Polynomial upper = c.get_strength(c.x) * (make_exp(args[2]->value) + (c.pool - 1) * lowest);
  const Polynomial lower = c.get_weight(c.x) * c.pool * lowest;
  return {c.make_clause(is_bounded, make_at_least(upper * c.get_weight(args[1]),
                                                  lower * c.get_strength(args[1]))),
          c.make_clause(is_bounded, make_at_least(upper, lower * c.make_mean_strength()))};
}

/// The second argument is another reward function.
Clauses list_shift_clauses(const Arguments& args) {
  const Curator c(args[0]);
  const Curator other = c.replace_argument(1, args[1]);
  const auto get_shift = [&](Ref z) { return c.get_reward(z) - other.get_reward(z); };
  return {{make_all([&](Ref z) { return make_equal(get_shift(z), get_shift(c.x)); }),
           make_at_least(c.get_weight(c.x), other.get_weight(c.x))}};
}

/// The other arguments are a set of rivals and a reward level.
Clauses list_event_clauses(const Arguments& args) {
  const Curator c(args[0]);
  const Polynomial mass = make_sum_over(c.atom->args[0], args[1]);
  const Polynomial level = make_exp(args[2]->value);
  const Polynomial h = c.get_weight(c.x);
  const Polynomial w = c.get_strength(c.x);
  const Polynomial denominator = w + (c.pool - 1) * level;
  const Polynomial all_inside = make_power(mass, c.pool - 1);
  const Ref is_above = c.bound_rewards(args[1], args[2]->value, -1);
  return {
      c.make_clause(c.bound_rewards(args[1], args[2]->value, 1),
                    make_at_least(h * denominator, c.pool * w * all_inside)),
      c.make_clause(is_above,
                    make_at_least(c.pool * (w * all_inside + (1 - all_inside) * denominator),
                                  h * denominator)),
      c.make_clause(is_above,
                    make_at_least(c.pool * make_power(1 - mass, c.pool - 1) * mass * level + 2 * w,
                                  h * mass * level)),
      c.make_clause(make_true(), make_at_least(c.make_subset_excess(args[1])))};
}

/// The other arguments are a larger pool and a state y.
Clauses list_pool_clauses(const Arguments& args) {
  const Curator c(args[0]);
  const Curator larger = c.replace_argument(2, args[1]);
  const Ref y = args[2];
  const Ref is_larger = conjoin({larger.is_valid, make_at_least(larger.pool, c.pool)});
  const Polynomial gain = larger.get_weight(c.x) - c.get_weight(c.x);
  return {c.make_clause(conjoin({is_larger, make_at_least(c.get_reward(y), c.get_reward(c.x))}),
                        make_at_least(larger.get_weight(y) * c.get_weight(c.x),
                                      larger.get_weight(c.x) * c.get_weight(y))),
          c.make_clause(conjoin({is_larger, c.bound_rivals(c.get_reward(c.x), 1)}),
                        make_at_least(gain)),
          c.make_clause(conjoin({is_larger, c.bound_rivals(c.get_reward(c.x), -1)}),
                        make_at_least(-gain)),
          c.make_clause(is_larger, make_at_least(c.get_weight(c.x) * larger.pool,
                                                 larger.get_weight(c.x) * c.pool))};
}

/// The other arguments are masses q that are higher in the likelihood-ratio order, and a state y.
Clauses list_order_clauses(const Arguments& args) {
  const Curator c(args[0]);
  const Curator higher = c.replace_argument(0, args[1]);
  const Ref y = args[2];
  const auto get_gap = [&](Ref a, Ref b) { return c.get_reward(b) - c.get_reward(a); };
  const auto get_minor = [&](Ref a, Ref b) {
    return c.get_mass(a) * higher.get_mass(b) - c.get_mass(b) * higher.get_mass(a);
  };
  const Ref is_ordered = make_all_pairs([&](Ref a, Ref b) {
    return make_implication(make_greater(get_gap(a, b)), make_at_least(get_minor(a, b)));
  });
  const Ref is_higher = conjoin({higher.is_valid, is_ordered});
  const Ref is_strictly_higher = make_any([&](Ref a) {
    return make_any([&](Ref b) {
      return conjoin({make_greater(get_gap(a, b)), make_greater(get_minor(a, b))});
    });
  });
  const Polynomial excess =
      c.get_weight(c.x) * higher.get_weight(y) - c.get_weight(y) * higher.get_weight(c.x);
  return {
      c.make_clause(conjoin({is_higher, make_at_least(get_gap(c.x, y))}), make_at_least(excess)),
      c.make_clause(conjoin({is_higher, make_greater(get_gap(c.x, y)), is_strictly_higher}),
                    make_greater(excess))};
}

/// The second argument is another distribution.
Clauses list_coupling_clauses(const Arguments& args) {
  const Curator c(args[0], args[0]->form == Form::best_weight ? Form::best_weight : Form::weight);
  const Curator other = c.replace_argument(0, args[1]);
  const Polynomial bound = c.pool * make_total_variation(c.atom->args[0], args[1]);
  return {c.make_clause(other.is_valid, make_at_least(bound, c.make_distance(other)))};
}

/// The other arguments are another distribution, and an upper and a lower bound on all rewards.
Clauses list_lipschitz_clauses(const Arguments& args) {
  const Curator c(args[0]);
  const Curator other = c.replace_argument(0, args[1]);
  const Polynomial highest = make_exp(args[2]->value);
  return {c.make_clause(
      conjoin({other.is_valid, make_range_bounds(c.atom->args[1], args[2], args[3])}),
      make_at_least(c.pool * highest * make_total_variation(c.atom->args[0], args[1]),
                    (highest + (c.pool - 1) * make_exp(args[3]->value)) * c.make_distance(other)))};
}

/// The other arguments are rewards r', and an upper and a lower bound on r' - r.
Clauses list_reward_clauses(const Arguments& args) {
  const Curator c(args[0]);
  const Curator other = c.replace_argument(1, args[1]);
  const Ref shift = make_lambda([&](Ref z) { return other.get_reward(z) - c.get_reward(z); });
  const Ref is_close = make_at_least(args[2]->value - args[3]->value, 4 * c.make_distance(other));
  return {c.make_clause(make_range_bounds(shift, args[2], args[3]), is_close)};
}

/// The other arguments are a function that does not fall with the reward, and a reward level.
Clauses list_gain_clauses(const Arguments& args) {
  const Curator c(args[0]);
  const Ref tilted = make_lambda([&](Ref z) { return c.get_mass(z) * c.get_strength(z); });
  const Polynomial mean = make_dot_product(c.atom->args[0], args[1]);
  const Polynomial gain = make_dot_product(c.make_curated_masses(), args[1]) - mean;
  const Polynomial covariance = make_dot_product(tilted, args[1]) - make_sum(tilted) * mean;
  const Polynomial excess = c.pool * make_exp(args[2]->value) * gain - (c.pool - 1) * covariance;
  return c.make_level_clauses(make_monotone_condition(c.atom->args[1], args[1]), args[2], excess);
}

/// The second argument is a state y.
Clauses list_best_clauses(const Arguments& args) {
  const Curator c(args[0], Form::best_weight);
  const Polynomial b = c.get_weight(c.x);
  return {c.make_clause(c.bound_rivals(c.get_reward(c.x), 1), make_at_least(b, 1)),
          c.make_clause(c.bound_rivals(c.get_reward(c.x), -1), make_at_least(1, b)),
          c.make_clause(make_true(), make_at_least(c.pool, b)),
          c.make_clause(make_greater(c.get_mass(c.x)), make_greater(b)),
          {make_at_least(c.get_reward(args[1]), c.get_reward(c.x)),
           make_at_least(c.get_weight(args[1]), b)}};
}

Clauses list_best_law_clauses(const Arguments& args) {
  const Curator c(args[0], Form::best_weight);
  const Polynomial weight = c.get_weight(c.x);
  const Polynomial a = sum_below(c.atom->args[0], c.atom->args[1], c.x, true);
  const Polynomial b = sum_below(c.atom->args[0], c.atom->args[1], c.x, false);
  const Polynomial level_mass = make_power(b, c.pool) - make_power(a, c.pool);
  const Polynomial low = make_power(a, c.pool - 1);
  const Polynomial high = make_power(b, c.pool - 1);
  return {c.make_clause(make_true(), make_equal((b - a) * weight, level_mass)),
          c.make_clause(make_true(), make_equal((b - a) * weight, b * high - a * low)),
          c.make_clause(make_true(), make_at_least(weight, high + (c.pool - 1) * low)),
          c.make_clause(make_true(), make_at_least(c.pool * (low + high), 2 * weight)),
          {make_true(), make_equal(make_sum(c.make_curated_masses()), make_sum(c.atom->args[0]))}};
}

/// The second argument is a set.
Clauses list_best_lower_set_clauses(const Arguments& args) {
  const Curator c(args[0], Form::best_weight);
  const Ref is_lower_set = make_all_pairs([&](Ref a, Ref b) {
    return make_implication(conjoin({apply_lambda(args[1], a), negate(apply_lambda(args[1], b))}),
                            make_greater(c.get_reward(b), c.get_reward(a)));
  });
  return {c.make_clause(is_lower_set, make_equal(c.make_subset_excess(args[1]))),
          c.make_clause(make_true(), make_at_least(c.make_subset_excess(args[1])))};
}

/// The arguments are masses p, rewards r, a function f, a real variable u and a number F(u).
Clauses list_telescope_clauses(const Arguments& args) {
  require_side_condition(args[3]->sort == Sort::real && args[3]->sign == Sign::unknown,
                         "the variable does not range over all real numbers");
  const auto evaluate_at = [&](const Polynomial& u) {
    return substitute(args[4], args[3], make_number(u))->value;
  };
  const Ref is_bounded = make_all([&](Ref x) {
    const Polynomial a = sum_below(args[0], args[1], x, true);
    const Polynomial b = sum_below(args[0], args[1], x, false);
    return make_implication(
        make_greater(read_entry(args[0], x)),
        make_at_least(evaluate_at(b) - evaluate_at(a), (b - a) * read_entry(args[2], x)));
  });
  return {{conjoin({make_distribution_condition(args[0]), is_bounded}),
           make_at_least(evaluate_at(1) - evaluate_at(0), make_dot_product(args[0], args[2]))}};
}

/// The arguments are signed masses d, rewards r and a function f.
Clauses list_dominance_clauses(const Arguments& args) {
  const Ref is_dominant =
      make_all([&](Ref x) { return make_at_least(0, sum_below(args[0], args[1], x, false)); });
  const Ref is_monotone = make_monotone_condition(args[1], args[2]);
  return {{conjoin({make_at_least(make_sum(args[0])), is_monotone, is_dominant}),
           make_at_least(make_dot_product(args[0], args[2]))}};
}

}  // namespace

std::vector<Axiom> list_weight_axioms() {
  using enum Shape;
  return {{"weight_bounds", {atom}, list_bound_clauses},
          {"weight_pair", {atom}, list_pair_clauses},
          {"weight_level", {atom, number}, list_level_clauses},
          {"weight_monotone", {atom, state}, list_monotone_clauses},
          {"weight_ratio", {atom, state, number}, list_ratio_clauses},
          {"weight_spread", {atom, state, number, number}, list_spread_clauses},
          {"weight_shift", {atom, function}, list_shift_clauses},
          {"weight_event", {atom, set, number}, list_event_clauses},
          {"weight_pool", {atom, number, state}, list_pool_clauses},
          {"weight_order", {atom, function, state}, list_order_clauses},
          {"weight_coupling", {atom, function}, list_coupling_clauses},
          {"weight_lipschitz", {atom, function, number, number}, list_lipschitz_clauses},
          {"weight_reward", {atom, function, number, number}, list_reward_clauses},
          {"weight_gain", {atom, function, number}, list_gain_clauses},
          {"best_law", {atom}, list_best_law_clauses},
          {"telescope", {function, function, function, variable, number}, list_telescope_clauses},
          {"dominance", {function, function, function}, list_dominance_clauses},
          {"best_bounds", {atom, state}, list_best_clauses},
          {"best_lower_set", {atom, set}, list_best_lower_set_clauses}};
}

}  // namespace trilemma::general
