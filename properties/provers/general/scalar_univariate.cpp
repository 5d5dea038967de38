#include <cmath>

#include "certificates/rules/general/calculus_axioms.hpp"
#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/scalar_prover.hpp"

namespace trilemma::general {
namespace {

/// A zero of order k takes about 2 k nested ranges.
constexpr std::size_t max_nested_ranges = 48;
/// The number of goals that the proof on one range may expand, without those on nested ranges.
constexpr double range_work = 60;
constexpr std::int64_t max_zero_denominator = 12;

std::optional<Derivative> find_derivative(const Polynomial& term, Ref variable) {
  try {
    return differentiate(term, variable);
  } catch (const UnsupportedClaim&) {
    return std::nullopt;
  }
}

/// `derivative` is that of `term`, if it has one.
EndKind classify_end(const Polynomial& term, const std::optional<Derivative>& derivative,
                     Ref variable, const ScalarRange::End& end) {
  if (!end.value) return EndKind::singular;
  const auto samples = make_point_samples(variable, {to_double(*end.value)});
  if (derivative && !samples->check_formula(derivative->is_continuous)) return EndKind::singular;
  return samples->evaluate_term(term)[0] == 0 ? EndKind::tight : EndKind::regular;
}

/// A rational point of small denominator inside the grid at which `term` is 0.
std::optional<Fraction> find_inner_zero(const Polynomial& term, Ref variable, const Column& grid,
                                        const Column& values) {
  std::vector<Fraction> candidates;
  for (std::size_t i = 1; i + 1 < grid.size(); ++i) {
    if (!(values[i] <= values[i - 1] && values[i] <= values[i + 1]) || std::abs(grid[i]) > 1e4)
      continue;
    for (std::int64_t denominator = 1; denominator <= max_zero_denominator; ++denominator) {
      const auto scale = static_cast<double>(denominator);
      const auto first = static_cast<std::int64_t>(std::ceil(grid[i - 1] * scale));
      for (std::int64_t n = first; n < first + 8 && static_cast<double>(n) <= grid[i + 1] * scale;
           ++n)
        append_unique(candidates, Fraction(n, denominator));
    }
  }
  std::ranges::stable_sort(candidates, {}, &Fraction::get_denominator);
  Column points;
  std::ranges::transform(candidates, std::back_inserter(points), to_double);
  const Column candidate_values = make_point_samples(variable, points)->evaluate_term(term);
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (candidate_values[i] != 0) continue;
    const Polynomial exact = replace_leaf(term, variable, candidates[i]);
    if (exact.is_zero() ||
        (candidates[i].is_integer() && !list_elementary_atoms(exact, Form::root).empty()))
      return candidates[i];
  }
  return std::nullopt;
}

/// The number of consecutive grid points from end `end_index` at which `formula` holds.
std::size_t count_leading_points(Samples& samples, Ref formula, std::size_t end_index) {
  const Column& truths = samples.evaluate_expr(formula);
  return end_index == 0 ? std::ranges::find(truths, 0.0) - truths.begin()
                        : std::find(truths.rbegin(), truths.rend(), 0.0) - truths.rbegin();
}

bool is_polynomial_in(const Polynomial& term, Ref variable) {
  return std::ranges::all_of(
      list_atoms(term), [&](Ref atom) { return atom == variable || !atom->depends_on(variable); });
}

}  // namespace

ScalarProver::RangeContext& ScalarProver::get_range_context(const ScalarRange& range) {
  const Ref variable =
      make_variable(eigenvariable_prefix + std::string("0u"), Sort::real, range.get_sign());
  const Ref condition = range.make_condition(to_term(variable));
  RangeContext& scope = range_contexts_[{condition, range.get_sign()}];
  if (scope.context != nullptr) return scope;
  scope = {range, variable, range.make_grid()};
  scope.samples = make_point_samples(variable, scope.grid);
  scope.root = std::make_unique<Context>(*scope.samples, std::vector{variable});
  scope.context = &scope.root->add_theorems({infer("assume", {}, {}, condition)});
  return scope;
}

Proof ScalarProver::prove_on_range(Context& context, Ref inequality, Ref leaf,
                                   const ScalarRange& range, const Polynomial& value, Slack slack) {
  if (!is_inequality(inequality)) return nullptr;
  RangeContext& scope = get_range_context(range);
  const Polynomial variable = to_term(scope.variable);
  const Ref goal =
      make_sign(replace_leaf(inequality->get_operand(), leaf, variable), is_strict(inequality));
  const std::pair<const RangeContext*, Ref> key{&scope, goal};
  if (contains(active_goals_, key) || active_goals_.size() >= max_nested_ranges) return nullptr;
  Proof& theorem = theorems_[key];
  if (theorem == nullptr) {
    auto active_goals = active_goals_;
    active_goals.push_back(key);
    const ScopedValue active(active_goals_, std::move(active_goals));
    const ScopedValue outer_goals(search_.active_goals_, {});
    const ScopedValue outer_subgoals(search_.open_subgoals, {});
    const ScopedValue depth(search_.recursion_depth_, 0);
    const ScopedValue work(search_.work_, 0);
    const ScopedValue work_limit(search_.work_limit_, range_work);
    const Ref condition = range.make_condition(variable);
    theorem =
        generalize(bind_variable(scope.variable, make_implication(condition, goal)), scope.variable,
                   discharge(condition, prove_conditions(*scope.context, goal, slack)));
  }
  if (theorem == nullptr) return nullptr;
  const Ref number = make_number(value);
  const Ref in_range =
      conjoin({make_range_condition(scope.variable, number), range.make_condition(value)});
  const ScopedValue is_closing(is_closing_, true);
  return try_infer(
      "instance",
      {bind_variable(scope.variable, make_implication(range.make_condition(variable), goal)),
       number},
      {theorem, prove_conditions(context, in_range, std::max(slack, 1))},
      substitute(goal, scope.variable, number));
}

void ScalarProver::propose_univariate(Context& context, Ref goal, Options& options,
                                      bool is_nested) {
  if (is_closing_ || is_nested == active_goals_.empty()) return;
  const Polynomial& term = goal->get_operand();
  const std::vector<Ref> leaves = list_leaves(term);
  if (leaves.size() > 1) return;
  propose_exact_roots(context, goal, options);
  if (leaves.empty()) {
    options.emplace_back([=, this, &context](Slack slack) {
      const Proof proof = try_infer("enclosure", goal->args, {}, goal);
      return proof != nullptr ? proof : prove_by_boxes(context, goal, {}, {}, slack);
    });
    return;
  }
  if (const RangeContext* scope = find_scope(context, leaves[0]))
    return propose_range_options(*scope, context, goal, options);
  if (term.size() <= 2 && std::ranges::all_of(term, [&](const Summand& summand) {
        return summand.monomial->factors.empty() ||
               summand.monomial->factors == std::vector<Factor>{{leaves[0], 1}};
      }))
    return;
  const ScalarRange range = get_ranges(context).get_range(leaves[0]);
  if (range.is_bounded() && to_double(*range.ends[1].value + -*range.ends[0].value) <= 0) return;
  const Ref variable = get_range_context(range).variable;
  if (!get_range_context(range).samples->check_sign(
          replace_leaf(term, leaves[0], to_term(variable))))
    return;
  options.emplace_back([=, this, &context](Slack slack) {
    return conclude_goal(context, goal,
                         prove_on_range(context, goal, leaves[0], range, to_term(leaves[0]), slack),
                         slack);
  });
}

const ScalarProver::RangeContext* ScalarProver::find_scope(const Context& context, Ref leaf) const {
  if (active_goals_.empty() || active_goals_.back().first->variable != leaf) return nullptr;
  const Context* ancestor = &context;
  // Only the samples of a context without an entry differ from those of its parent.
  while (ancestor != nullptr && ancestor != active_goals_.back().first->context &&
         ancestor->get_entry() == nullptr)
    ancestor = ancestor->get_parent();
  return ancestor == active_goals_.back().first->context ? active_goals_.back().first : nullptr;
}

void ScalarProver::add_split_option(const RangeContext& scope, Ref goal, Fraction point,
                                    Options& options) {
  options.emplace_back([=, this, &scope](Slack slack) -> Proof {
    const Polynomial variable = to_term(scope.variable);
    const Ref is_above = make_at_least(variable, point);
    Proofs cases;
    for (const std::size_t index : {0, 1}) {
      ScalarRange part = scope.range;
      part.ends.at(index) = {point};
      const Ref condition = index == 0 ? is_above : negate(is_above);
      Context& inner = scope.context->assume_formula(condition);
      cases.push_back(discharge(condition, conclude_goal(inner, goal,
                                                         prove_on_range(inner, goal, scope.variable,
                                                                        part, variable, slack),
                                                         slack)));
      if (cases.back() == nullptr) return nullptr;
    }
    return try_infer("logic", {}, cases, goal);
  });
}

/// The root y of a linear function of the variable becomes the new variable.
void ScalarProver::add_root_option(const RangeContext& scope, Context& context, Ref goal,
                                   Options& options) {
  const Ref variable = scope.variable;
  for (const Ref root : list_elementary_atoms(goal->get_operand(), Form::root)) {
    const Polynomial& square = root->get_operand();
    Powers powers = collect_powers(square, variable);
    const auto slope = powers[1].get_constant();
    const Polynomial offset = powers[0];
    if (!slope || *slope == 0 || !(square - *slope * to_term(variable)).get_constant() ||
        !scope.samples->check_sign(square))
      continue;
    ScalarRange range{{ScalarRange::End{0}, {}}};
    for (const std::size_t index : {0, 1}) {
      const ScalarRange::End& end = scope.range.ends.at(slope->get_sign() > 0 ? index : 1 - index);
      if (!end.value) continue;
      const Fraction value = *replace_leaf(square, variable, *end.value).get_constant();
      if (value.get_sign() < 0) continue;
      const auto exact = find_exact_root(value);
      const double estimate = std::sqrt(to_double(value));
      const double outside = estimate * (1 - get_direction(index) * 1e-6);
      range.ends.at(index) = {
          exact ? *exact : find_short_fraction(outside, (outside + estimate) / 2), end.is_open};
    }
    options.emplace_back([=, this, &context](Slack slack) -> Proof {
      const Ref y = make_variable(eigenvariable_prefix + std::string("y"), Sort::real, root->sign);
      const Polynomial term = replace_leaf(goal->get_operand(), root, to_term(y));
      const auto invert = [&](Ref value) {
        return (to_term(value) * to_term(value) - offset) * (1 / *slope);
      };
      const Ref predicate = make_lambda(
          [&](Ref number) {
            return make_sign(
                replace_leaf(replace_leaf(term, variable, number->value), y, to_term(root)),
                is_strict(goal));
          },
          Sort::real, variable->sign);
      const Ref zero = make_number(0);
      const Proof equation =
          try_infer("root", {root->args[0], zero, zero},
                    {prove_conditions(context, make_at_least(root->get_operand()), slack)},
                    make_equal(to_term(variable), invert(root)));
      if (equation == nullptr) return nullptr;
      Context& inner = context.add_theorems({equation});
      const Arguments arguments{predicate, to_value(variable), make_number(invert(root))};
      const Proof instance =
          prove_on_range(inner, make_sign(replace_leaf(term, variable, invert(y)), is_strict(goal)),
                         y, range, to_term(root), slack);
      const ScopedValue is_closing(is_closing_, true);
      return try_infer(
          "equality", arguments,
          {equation, conclude_goal(inner, apply_lambda(predicate, arguments[2]), instance, slack),
           prove_conditions(inner, make_range_condition(variable, arguments[2]), slack)},
          goal);
    });
    return;
  }
}

/// Maps a half-line to a bounded range by u = 1 / y, after u = -y if it is negative.
void ScalarProver::add_inversion_option(const RangeContext& scope, Context& context, Ref goal,
                                        Options& options) {
  const auto& [lower, upper] = scope.range.ends;
  const Polynomial variable = to_term(scope.variable);
  if (lower.value && scope.variable->sign != Sign::positive)
    return add_split_option(scope, goal, 1, options);
  const Polynomial image = lower.value ? raise_to_integer(variable, -1) : -variable;
  const ScalarRange range =
      lower.value ? ScalarRange{{ScalarRange::End{0, true}, {1 / *lower.value, lower.is_open}}}
                  : ScalarRange{{ScalarRange::End{-*upper.value, upper.is_open}, {}}};
  options.emplace_back([=, this, &scope, &context](Slack slack) {
    const Ref changed =
        make_sign(replace_leaf(goal->get_operand(), scope.variable, image), is_strict(goal));
    return conclude_goal(context, goal,
                         prove_on_range(context, changed, scope.variable, range, image, slack),
                         slack);
  });
}

void ScalarProver::propose_range_options(const RangeContext& scope, Context& context, Ref goal,
                                         Options& options) {
  const Polynomial& term = goal->get_operand();
  const Ref variable = scope.variable;
  const ScalarRange& range = scope.range;
  if (const auto zero =
          find_inner_zero(term, variable, scope.grid, scope.samples->evaluate_term(term)))
    return add_split_option(scope, goal, *zero, options);
  if (!range.ends[0].value && !range.ends[1].value)
    return add_split_option(scope, goal, 0, options);
  const auto derivative = find_derivative(term, variable);
  const std::array kinds{classify_end(term, derivative, variable, range.ends[0]),
                         classify_end(term, derivative, variable, range.ends[1])};
  if (kinds[0] == EndKind::regular && kinds[1] == EndKind::regular) {
    options.emplace_back([=, this, &context](Slack slack) {
      return prove_by_boxes(context, goal, {variable}, {}, slack);
    });
  }
  for (const std::size_t index : {0, 1}) {
    if (kinds.at(index) != EndKind::tight) continue;
    const Polynomial distance =
        get_direction(index) * (to_term(variable) - *range.ends.at(index).value);
    if (const auto cofactor = divide_exactly(term, distance)) {
      options.emplace_back([=, this, &context](Slack slack) {
        return prove_factored(context, goal, distance, *cofactor, slack);
      });
      return;
    }
  }
  add_root_option(scope, context, goal, options);
  if (!derivative) return;
  const bool is_polynomial = is_polynomial_in(term, variable);
  if (!range.is_bounded() && is_polynomial) add_inversion_option(scope, context, goal, options);
  const std::size_t count = options.size();
  add_monotone_options(scope, context, goal, kinds, options);
  // A term that falls to a limit at infinity has no monotone quotient with an anchor.
  if (!range.is_bounded() && !is_polynomial &&
      (options.size() == count || list_elementary_atoms(term, Form::exp).empty()))
    add_inversion_option(scope, context, goal, options);
}

Proof ScalarProver::prove_factored(Context& context, Ref goal, const Polynomial& distance,
                                   const Polynomial& cofactor, Slack slack) {
  const Ref one = make_number(1);
  const Ref premises =
      conjoin({make_sign(distance, is_strict(goal)), make_sign(cofactor, is_strict(goal))});
  const ScopedValue work(search_.work_, 0);
  return try_infer("combine", {goal->args[0], one, make_number(distance), make_number(cofactor)},
                   {prove_conditions(context, premises, slack)}, goal);
}

void ScalarProver::add_monotone_options(const RangeContext& scope, Context& context, Ref goal,
                                        const std::array<EndKind, 2>& kinds, Options& options) {
  const Ref variable = scope.variable;
  const Column& grid = scope.grid;
  Samples& samples = *scope.samples;
  struct Candidate {
    std::pair<std::size_t, bool> score;
    Descent descent;
    int direction;
    std::optional<Fraction> split_point;
  };
  std::vector<Candidate> candidates;
  // A singular end is separated first, since the rest of the range is then bounded.
  const std::size_t hard_index = kinds[1] >= kinds[0] ? 1 : 0;
  for (const Quotient& quotient : propose_quotients(goal->get_operand(), variable)) {
    const auto derivative = find_derivative(quotient.value, variable);
    if (!derivative) continue;
    const std::size_t difficulty = estimate_difficulty(derivative->value, variable);
    for (const int sign : {1, -1}) {
      const auto count_rising_points = [&](std::size_t end_index, int direction) {
        return std::min(
            count_leading_points(samples, make_greater(sign * quotient.divisor), end_index),
            count_leading_points(samples, make_at_least(sign * direction * derivative->value),
                                 end_index));
      };
      const auto is_anchor = [&](std::size_t index) {
        return classify_end(quotient.value, derivative, variable, scope.range.ends.at(index)) !=
               EndKind::singular;
      };
      bool is_monotone = false;
      for (const std::size_t index : {0, 1}) {
        if (count_rising_points(index, get_direction(index)) < grid.size() || !is_anchor(index))
          continue;
        candidates.push_back({{difficulty, false},
                              {variable, sign * quotient.value, *scope.range.ends.at(index).value},
                              get_direction(index)});
        is_monotone = true;
      }
      const bool is_tight = kinds.at(hard_index) == EndKind::tight;
      if (is_monotone || kinds.at(hard_index) == EndKind::regular ||
          (is_tight && !is_anchor(hard_index)))
        continue;
      // The quotient rises away from a tight end, and towards a singular one.
      std::size_t count =
          count_rising_points(hard_index, get_direction(hard_index) * (is_tight ? 1 : -1));
      if (count == grid.size()) count = grid.size() / 2;
      if (count < 5) continue;
      const auto get_point = [&](std::size_t offset) {
        return grid[hard_index == 0 ? offset : grid.size() - 1 - offset];
      };
      const Column slopes = samples.evaluate_term(derivative->value);
      if (!(std::abs(slopes[hard_index == 0 ? count - 3 : grid.size() - count + 2]) > 0)) continue;
      candidates.push_back(
          {{difficulty, true},
           {},
           0,
           find_short_fraction(get_point(count - 2),
                               get_point(count - 2 - std::min<std::size_t>(count / 4 + 1, 6)))});
    }
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::score);
  std::vector<Fraction> split_points;
  for (const Candidate& candidate : candidates) {
    if (candidate.split_point) {
      if (append_unique(split_points, *candidate.split_point))
        add_split_option(scope, goal, *candidate.split_point, options);
      continue;
    }
    options.emplace_back([=, this, &context](Slack slack) {
      return prove_by_descent(context, goal, variable, candidate.descent, candidate.direction,
                              slack);
    });
  }
}

}  // namespace trilemma::general
