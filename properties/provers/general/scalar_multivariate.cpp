#include <cmath>

#include "certificates/rules/general/calculus_axioms.hpp"
#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/scalar_prover.hpp"

namespace trilemma::general {
namespace {

constexpr std::size_t max_scalar_summands = 40;
constexpr std::size_t max_scalar_leaves = 8;
constexpr std::size_t max_box_constraints = 6;
constexpr std::size_t max_anchor_count = 16;
constexpr int max_expanded_states = 3;
/// Each descent introduces one variable.
constexpr int max_nested_descents = 5;

bool is_pure_leaf(Ref leaf) {
  return leaf->form == Form::variable ||
         (leaf->form == Form::apply && leaf->args[1]->form == Form::nth_state);
}

/// The numerator of `term`, with formal exponents.
Polynomial remove_denominators(Polynomial term) {
  for (const Ref atom : list_atoms(term)) {
    const int exponent = term.is_zero() ? 0 : collect_powers(term, atom).begin()->first;
    if (exponent < 0) term = expand_denominators(term.shift_exponents({{atom, exponent}}));
  }
  return term;
}

/// The values of `leaf` at which a goal is often tight.
std::vector<Polynomial> propose_anchors(const Context& context, const Polynomial& term, Ref leaf) {
  std::vector<Polynomial> anchors;
  const auto add_root = [&](const Polynomial& equation) {
    if (const auto root = solve_for_leaf(equation, leaf)) append_unique(anchors, *root);
  };
  const Proofs& facts = context.get_inequalities();
  for (auto fact = facts.rbegin(); fact != facts.rend() && anchors.size() < 6; ++fact) {
    if ((*fact)->conclusion->get_operand().size() <= 3)
      add_root((*fact)->conclusion->get_operand());
  }
  for (const Ref other : list_leaves(term)) {
    if (other != leaf) append_unique(anchors, to_term(other));
  }
  for (const Fraction constant : {Fraction(0), Fraction(1), Fraction(1, 2)})
    append_unique(anchors, constant);
  for (const Summand& summand : term) add_root(collect_exponent(*summand.monomial));
  const std::vector<Ref> logarithms = list_elementary_atoms(term, Form::log);
  for (const Ref logarithm : logarithms) {
    add_root(logarithm->get_operand() - 1);
    for (const Ref other : logarithms) add_root(logarithm->get_operand() - other->get_operand());
  }
  anchors.resize(std::min(anchors.size(), max_anchor_count));
  return anchors;
}

/// A root in `variable` of `slope`, if that is linear in it, in its logarithm or in its
/// exponential.
std::optional<Polynomial> find_stationary_point(const Polynomial& slope, Ref variable) {
  Polynomial numerator = remove_denominators(slope);
  numerator = numerator.shift_exponents(numerator.find_content());
  std::vector<Ref> atoms = list_atoms(numerator);
  std::erase_if(atoms, [&](Ref atom) { return !atom->depends_on(variable); });
  if (atoms.size() != 1) return std::nullopt;
  Powers powers = collect_powers(numerator, atoms[0]);
  if (powers.size() != 2 || !powers.contains(0)) return std::nullopt;
  const auto& [exponent, coefficient] = *powers.rbegin();
  const Polynomial value = divide(-powers[0], coefficient);
  if (atoms[0]->form == Form::exp)
    return solve_for_leaf(exponent * atoms[0]->get_operand() - make_log(value), variable);
  if (exponent != 1) return std::nullopt;
  if (atoms[0]->form == Form::log)
    return solve_for_leaf(atoms[0]->get_operand() - make_exp(value), variable);
  return atoms[0] == variable ? std::optional(value) : std::nullopt;
}

/// Whether a function with the derivative `slopes` rises away from `anchors`, in every row.
bool rises_from_anchor(const Column& points, const Column& anchors, const Column& slopes) {
  charge_steps(2 * points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    if ((points[i] - anchors[i]) * slopes[i] < 0) return false;
  }
  return true;
}

}  // namespace

void ScalarProver::propose_multivariate(Context& context, Ref goal, Options& options,
                                        bool is_pure) {
  const Polynomial& term = goal->get_operand();
  if (is_closing_ || term.size() > max_scalar_summands) return;
  const std::vector<Ref> leaves = list_leaves(term);
  if (leaves.empty() || leaves.size() > max_scalar_leaves ||
      std::ranges::any_of(leaves, is_weight) ||
      std::ranges::all_of(leaves, is_pure_leaf) != is_pure)
    return;
  if (!is_pure) propose_expansion(context, goal, options);
  if (leaves.size() > 1) propose_exact_roots(context, goal, options);
  propose_eliminations(context, goal, options);
  if (find_scope(context, leaves[0]) == nullptr) propose_boxes(context, goal, options);
  if (descent_depth_ < max_nested_descents) propose_descents(context, goal, options);
}

Proof ScalarProver::expand_sum(Context& context, Ref function, Polynomial& total, Slack slack) {
  Polynomial rest = function->get_operand(1);
  for (int index = 1; index <= Workspace::get_current().fixed_state_count; ++index) {
    const Ref state = make_nth_state(index);
    total = total + read_entry(function, state);
    rest = rest - make_indicator(make_same(function->args[0], state)) * read_entry(function, state);
  }
  Proofs sides;
  for (const int sign : {1, -1}) {
    const Ref body = bind_variable(function->args[0], make_number(sign * rest));
    sides.push_back(search_.apply_axiom(context, "sum", {body}, 0, nullptr, std::max(slack, 1)));
  }
  return try_infer("logic", {}, sides, make_equal(make_sum(function), total));
}

/// In a small space of fixed size, a goal on sums is one on the entries of its tables.
void ScalarProver::propose_expansion(Context& context, Ref goal, Options& options) {
  const int state_count = Workspace::get_current().fixed_state_count;
  std::vector<Ref> sums = list_leaves(goal->get_operand());
  std::erase_if(sums, [](Ref leaf) { return leaf->form != Form::sum; });
  if (state_count == 0 || state_count > max_expanded_states || sums.empty() ||
      !find_subexprs(goal, Form::weight).empty())
    return;
  options.emplace_back([=, this, &context](Slack slack) -> Proof {
    std::vector<std::pair<Arguments, Proof>> rewrites;
    Proofs mass_equations;
    Ref expanded = goal;
    {
      // The equations are routine, so they do not count as work of this option.
      const ScopedValue work(search_.work_, 0);
      const ScopedValue work_limit(search_.work_limit_, HUGE_VAL);
      for (const Ref variable : list_free_variables(goal)) {
        Polynomial total;
        if (variable->sort != Sort::distribution) continue;
        mass_equations.push_back(expand_sum(context, to_value(variable), total, 0));
        if (mass_equations.back() == nullptr) return nullptr;
      }
      for (const Ref sum : sums) {
        Polynomial total;
        const Proof equation = expand_sum(context, sum->args[0], total, 0);
        if (equation == nullptr || !is_inequality(expanded)) return nullptr;
        const Ref predicate = abstract_leaf(expanded, sum);
        rewrites.emplace_back(Arguments{predicate, make_number(to_term(sum)), make_number(total)},
                              equation);
        expanded = apply_lambda(predicate, make_number(total));
      }
    }
    Proof proof = search_.prove(context.add_theorems(mass_equations), expanded, slack);
    for (auto rewrite = rewrites.rbegin(); rewrite != rewrites.rend() && proof != nullptr;
         ++rewrite) {
      const Arguments& arguments = rewrite->first;
      proof = search_.apply_rule(context, "equality", arguments,
                                 {make_range_condition(arguments[0]->args[0], arguments[2])},
                                 apply_lambda(arguments[0], arguments[1]), slack,
                                 {proof, rewrite->second});
    }
    return proof != nullptr && proof->conclusion == goal ? proof : nullptr;
  });
}

void ScalarProver::propose_eliminations(Context& context, Ref goal, Options& options) {
  std::vector<Ref> leaves = list_leaves(goal->get_operand());
  std::ranges::sort(leaves, std::greater(), &Expr::id);
  for (const Proof fact : context.get_inequalities()) {
    charge_steps(40);
    const Polynomial& difference = fact->conclusion->get_operand();
    if (is_strict(fact->conclusion) || !context.has_fact(make_at_least(-difference))) continue;
    for (const Ref leaf : leaves) {
      const auto value = solve_for_leaf(difference, leaf);
      const auto is_in_goal = [&](Ref other) { return contains(leaves, other); };
      if (!value || !is_inside_function(goal->get_operand(), leaf) ||
          !std::ranges::all_of(list_leaves(*value), is_in_goal))
        continue;
      options.emplace_back([=, this, &context](Slack slack) {
        const Proof equation = search_.prove(context, make_equal(to_term(leaf), *value), slack);
        return prove_by_substitution(context, goal, leaf, *value, equation, slack);
      });
      return;
    }
  }
}

void ScalarProver::propose_boxes(Context& context, Ref goal, Options& options) {
  const std::vector<Ref> leaves = list_leaves(goal->get_operand());
  const auto is_bounded_variable = [&](Ref leaf) {
    return leaf->form == Form::variable && get_ranges(context).get_range(leaf).is_bounded();
  };
  if (!std::ranges::all_of(leaves, is_bounded_variable) ||
      !context.get_samples().check_sign(goal->get_operand(), true))
    return;
  Proofs constraints;
  for (const Proof fact : context.get_inequalities()) {
    const Polynomial& term = fact->conclusion->get_operand();
    const std::vector<Ref> fact_leaves = list_leaves(term);
    const bool is_bound = fact_leaves.size() == 1 &&
                          solve_for_leaf(term, fact_leaves[0]).value_or(term).get_constant();
    if (!is_bound && constraints.size() < max_box_constraints &&
        list_elementary_atoms(term, Form::power).empty() &&
        std::ranges::all_of(fact_leaves, [&](Ref leaf) { return contains(leaves, leaf); }))
      constraints.push_back(fact);
  }
  if (leaves.size() == 1 && constraints.empty()) return;
  options.emplace_back([=, this, &context](Slack slack) {
    return prove_by_boxes(context, goal, leaves, constraints, slack);
  });
}

void ScalarProver::propose_descents(Context& context, Ref goal, Options& options) {
  const Polynomial& term = goal->get_operand();
  Samples& samples = context.get_samples();
  struct Candidate {
    std::pair<bool, std::size_t> score;
    Ref leaf;
    Descent descent;
  };
  std::vector<Candidate> candidates;
  std::vector<Ref> leaves = list_leaves(term);
  const bool is_univariate = leaves.size() == 1;
  for (const Ref variable : list_free_variables(goal)) {
    if (variable->sort == Sort::real) append_unique(leaves, variable);
  }
  for (const Ref leaf : leaves) {
    if (!is_inside_function(term, leaf)) continue;
    const auto make_variable_for = [&](Sign sign) {
      return make_variable(eigenvariable_prefix + std::string("v"), Sort::real, sign);
    };
    const Ref variable = make_variable_for(leaf->sign);
    const std::vector<Polynomial> common_anchors = propose_anchors(context, term, leaf);
    try {
      for (const Quotient& quotient :
           propose_quotients(replace_leaf(term, leaf, to_term(variable)), variable)) {
        const auto evaluate_at_leaf = [&](const Polynomial& function) {
          return replace_leaf(function, variable, to_term(leaf));
        };
        const int sign = samples.find_sign(evaluate_at_leaf(quotient.divisor));
        if (sign == 0) continue;
        const Polynomial value = sign * quotient.value;
        const Derivative derivative = differentiate(value, variable);
        const Column slopes = samples.evaluate_term(evaluate_at_leaf(derivative.value));
        std::vector<Polynomial> anchors = common_anchors;
        if (const auto point = find_stationary_point(derivative.value, variable))
          append_unique(anchors, *point);
        for (const Polynomial& anchor : anchors) {
          // The proof on a range covers the rational anchors of one variable.
          if ((is_univariate && anchor.get_constant()) ||
              !rises_from_anchor(samples.evaluate_expr(leaf),
                                 samples.evaluate_expr(make_number(anchor)), slopes))
            continue;
          const Sign anchor_sign = samples.check_sign(anchor, true) ? Sign::positive
                                   : samples.check_sign(anchor)     ? Sign::nonnegative
                                                                    : Sign::unknown;
          const Ref weaker = make_variable_for(std::min(leaf->sign, anchor_sign));
          const Descent descent{weaker, replace_leaf(value, variable, to_term(weaker)), anchor};
          const Polynomial least = replace_leaf(descent.quotient, weaker, anchor);
          if (!samples.check_sign(least) ||
              !samples.check_formula(
                  substitute(differentiate(descent.quotient, weaker).is_continuous, weaker,
                             make_number(anchor))))
            continue;
          candidates.push_back({{!samples.check_sign(-least),
                                 estimate_difficulty(derivative.value, variable) + least.size()},
                                leaf,
                                descent});
        }
      }
    } catch (const UnsupportedClaim&) {
      // The goal has no derivative in this leaf.
    }
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::score);
  for (const Candidate& candidate : candidates) {
    options.emplace_back([=, this, &context](Slack slack) -> Proof {
      const ScopedValue depth(descent_depth_, descent_depth_ + 1);
      const auto descend = [&](Context& inner, int direction) {
        return prove_by_descent(inner, goal, candidate.leaf, candidate.descent, direction, slack);
      };
      const Polynomial distance = to_term(candidate.leaf) - candidate.descent.anchor;
      for (const int direction : {1, -1}) {
        if (context.get_samples().check_sign(direction * distance))
          return descend(context, direction);
      }
      return search_.prove_by_cases(
          context, goal, make_at_least(distance), [&](Context& inner) { return descend(inner, 1); },
          [&](Context& inner) { return descend(inner, -1); }, slack);
    });
  }
}

}  // namespace trilemma::general
