#include "properties/provers/general/loop_bounds.hpp"

#include "properties/provers/general/derived_rules.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// Each bound adds candidates to the search for a limit, so only the latest ones are kept.
constexpr std::size_t max_vanishing_bound_count = 6;

/// `value` as a bound in the variable `round`, or a bound that is above it.
std::optional<VanishingBound> match_vanishing_bound(const Polynomial& value, Ref round) {
  for (const Ref power : list_atoms(value, Form::power)) {
    const Ref constant = make_number(value.shift_exponents({{power, 1}}));
    if (power->get_operand(1) == to_term(round) && !constant->depends_on(round) &&
        !power->args[0]->depends_on(round))
      return VanishingBound{constant, power->args[0]};
  }
  for (const Ref denominator : list_atoms(value, Form::denominator)) {
    const Ref constant = make_number(value.shift_exponents({{denominator, -1}}));
    if (denominator->depends_on(round) && !constant->depends_on(round))
      return VanishingBound{
          denominator->sign == Sign::unknown ? make_number(-constant->value) : constant,
          make_number(0), false};
  }
  return std::nullopt;
}

/// The transforms for `formula`, which is a fact in the variable `round`.
void add_round_bounds(std::vector<Ref>& transforms, Ref formula, Ref loop, Ref round) {
  const Temporary state;
  const bool is_pointwise =
      formula->form == Form::all && formula->args[0]->args[0]->sort == Sort::state;
  for (const Ref part : split_formula(
           is_pointwise ? apply_lambda(formula->args[0], state) : formula, Form::conjunction)) {
    if (!is_inequality(part)) continue;
    for (const Ref table : find_subexprs(part, Form::iterate)) {
      if (table->args[0] != loop || !table->depends_on(round)) continue;
      const Ref transform = make_lambda(
          [&](Ref masses) {
            return bind_variable(state, replace_subexpr(part->args[0], table, masses));
          },
          Sort::distribution);
      if (!transform->depends_on(round)) append_unique(transforms, transform);
    }
  }
}

}  // namespace

std::vector<VanishingBound> list_vanishing_bounds(const Claim& claim, Elaborator& elaborator) {
  std::vector<VanishingBound> bounds;
  for (NodeId id = claim.graph.nodes.size();
       id-- > 0 && bounds.size() < max_vanishing_bound_count;) {
    const Node& node = claim.graph[id];
    if (!is_comparison(node.op)) continue;
    try {
      const Ref side = elaborator.elaborate_node(node.args[1]).item;
      if (side->form != Form::polynomial) continue;
      for (const Ref round : list_round_variables(side)) {
        std::optional<VanishingBound> bound = match_vanishing_bound(side->value, round);
        if (!bound) continue;
        // A difference of masses is at most 1, and at most twice the total variation.
        const std::vector<Ref> variables = list_free_variables(bound->constant);
        const bool is_pointwise = std::ranges::any_of(
            variables, [](Ref variable) { return variable->name.starts_with(temporary_prefix); });
        if (is_pointwise) bound->constant = make_number(1);
        append_unique(bounds, *bound);
        bound->constant = make_number(2 * bound->constant->value);
        append_unique(bounds, *bound);
      }
    } catch (const UnsupportedClaim&) {
      // This comparison has no translation, or is part of a later step.
    }
  }
  return bounds;
}

void add_schedule_bounds(std::vector<VanishingBound>& bounds, Ref loop) {
  const Ref sequence = loop->args[1]->get_body();
  const Ref round = sequence->args[0];
  for (const Ref power : find_subexprs(sequence, Form::power)) {
    if (power->get_operand(1) == to_term(round) && !has_bound_variable(power->args[0]))
      append_unique(bounds, {make_number(1), power->args[0]});
  }
  for (const Ref denominator : find_subexprs(sequence, Form::denominator)) {
    if (denominator->depends_on(round))
      append_unique(bounds, {make_number(1), make_number(0), false});
  }
}

Proof prove_approach(Search& search, Context& context, Ref loop, Ref target,
                     const VanishingBound& bound, Slack slack) {
  const Ref step = make_lambda(
      [&](Ref /*masses*/) {
        return make_lambda([&](Ref /*round*/) { return target; }, Sort::integer, Sign::nonnegative);
      },
      Sort::distribution);
  const Ref constant = make_expr(Form::loop, {target, step});
  const Ref table = make_expr(Form::limit, {constant});
  const Ref is_constant = make_all_rounds(
      [&](const Polynomial& t) { return make_equal_values(make_round(constant, t), target); });
  const Ref expected =
      conjoin({make_expr(Form::converges, {loop}),
               make_equal_values(to_value(make_expr(Form::limit, {loop})), target)});
  // Induction finds the bound more easily against `target` than against a second loop.
  Proof is_near = nullptr;
  for (const int sign : {1, -1}) {
    const Ref formula = make_all_rounds([&](const Polynomial& t) {
      const Polynomial decay =
          bound.is_geometric ? make_power(bound.ratio->value, t) : divide(1, t + 1);
      return make_all([&](Ref x) {
        return make_at_least(bound.constant->value * decay,
                             sign * (read_entry(make_round(loop, t), x) - read_entry(target, x)));
      });
    });
    if (is_near == nullptr) is_near = search.prove(context, formula, slack);
  }
  if (is_near == nullptr) return nullptr;
  const Proof rounds = search.prove(context, is_constant, slack);
  const Proof limit = search.apply_axiom(context, "attract", {constant, target}, 0, nullptr, slack);
  if (rounds == nullptr || limit == nullptr) return nullptr;
  Context& inner =
      context
          .add_equation({table, target, restate(limit, make_equal_values(to_value(table), target))})
          .add_theorems({is_near, rounds, limit}, true);
  for (const auto& [low, high] : {std::pair(loop, constant), std::pair(constant, loop)}) {
    if (const Proof agree =
            search.apply_axiom(inner, "cauchy", {low, high, bound.constant, bound.ratio},
                               bound.is_geometric ? 1 : 2, nullptr, slack))
      return search.prove(inner.add_theorems({agree}), expected, slack);
  }
  return nullptr;
}

std::vector<Ref> list_round_bounds(const Context& context, Ref loop) {
  std::vector<Ref> transforms;
  const Temporary round(Sort::integer, Sign::nonnegative);
  for (const Proof fact : context.get_round_facts())
    add_round_bounds(transforms, apply_lambda(fact->conclusion->args[0], to_value(round)), loop,
                     round);
  return transforms;
}

std::optional<std::pair<std::size_t, std::size_t>> find_distribution_pair(
    const std::vector<Ref>& variables, Ref conclusion) {
  const std::vector<Ref> sums = find_subexprs(conclusion, Form::sum);
  const auto is_distribution = [&](std::size_t i) {
    return variables[i] != nullptr && variables[i]->sort == Sort::distribution;
  };
  for (std::size_t second = 0; second < variables.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      if (!is_distribution(first) || !is_distribution(second)) continue;
      const Polynomial distance =
          make_total_variation(to_value(variables[first]), to_value(variables[second]));
      if (contains(sums, list_atoms(distance).at(0))) return std::pair(first, second);
    }
  }
  return std::nullopt;
}

}  // namespace trilemma::general
