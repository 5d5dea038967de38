#include "certificates/rules/general/claim_goals.hpp"

#include <algorithm>
#include <array>

#include "certificates/rules/general/product_space.hpp"
#include "certificates/rules/region/obligations.hpp"
#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "certificates/terms/term_store.hpp"
#include "core/exact/rational.hpp"

namespace trilemma::general {
namespace {

using Role = ClaimItem::Role;

/// Spaces up to this size have their states enumerated in an assumption.
constexpr int max_enumerated_states = 8;

Sort get_sort(const Claim& claim, const Variable& variable) {
  const Kind kind = variable.kind;
  if (claim.graph[variable.node].type == Type::family)
    return kind == Kind::dist ? Sort::kernel : Sort::family;
  constexpr std::array sorts{Sort::function, Sort::distribution, Sort::pool,  Sort::real,
                             Sort::integer,  Sort::state,        Sort::subset};
  return sorts.at(static_cast<std::size_t>(kind));
}

/// A pinned distribution is normalised already, and a pinned pool is a pool by hypothesis.
Ref make_pinned_assumption(Elaborator& hypotheses, const Variable& variable) {
  try {
    const Elaborated value = hypotheses.elaborate_value(variable.node);
    return conjoin({value.defined, variable.kind == Kind::pool ? make_at_least(value.item->value, 2)
                                                               : make_true()});
  } catch (const UnsupportedClaim&) {
    return make_true();
  }
}

/// Declares the constants that `claim` needs beside its variables, and assumes the bounds on pi.
void add_constants(const Claim& claim, ClaimGoals& goals) {
  if (std::ranges::count(claim.graph.nodes, Op::pi, &Node::op) > 0) {
    const Polynomial pi = Polynomial::from_atom(goals.constants.emplace_back(make_pi_constant()));
    goals.items.push_back(
        {Role::assumption, conjoin({make_greater(pi, Fraction(3'141'592, 1'000'000)),
                                    make_greater(Fraction(3'141'593, 1'000'000), pi)})});
  }
  if (!has_several_domains(claim)) return;
  for (std::size_t domain = claim.uses_states ? 0 : 1; domain <= claim.index_sets.size(); ++domain)
    goals.constants.push_back(make_multiplicity_constant(static_cast<Domain>(domain)));
}

/// The value of `variable`. The masses of the constant `symbol` sum to 1 over the whole product.
Ref make_universal_value(const Claim& claim, const Variable& variable, Ref symbol) {
  if (variable.kind != Kind::dist) return to_value(symbol);
  const Domain domain =
      symbol->sort == Sort::kernel ? Domain{0} : claim.graph[variable.node].domain;
  return scale_entries(to_value(symbol), get_multiplicity(claim, domain));
}

/// That `entries`, which is a number, a function or a family, is at most 1 everywhere.
Ref require_at_most_one(Ref entries) {
  if (entries->form != Form::lambda) return make_at_least(1, entries->value);
  return make_all([&](Ref state) { return require_at_most_one(apply_lambda(entries, state)); });
}

/// For each domain whose multiplicity a goal has: its least size, and that its masses are at most
/// 1. The rules derive these facts only for the whole product.
std::vector<ClaimItem> list_domain_assumptions(const Claim& claim, const ClaimGoals& goals) {
  std::vector<ClaimItem> assumptions;
  for (std::size_t domain = 0; domain <= claim.index_sets.size(); ++domain) {
    const Ref multiplicity = make_multiplicity_constant(static_cast<Domain>(domain));
    if (std::ranges::none_of(goals.items, [&](const ClaimItem& item) {
          return item.role == Role::goal && item.formula->depends_on(multiplicity);
        }))
      continue;
    const int min_count =
        (domain == 0 ? claim.states : claim.index_sets[domain - 1].sizes).min_count;
    const Polynomial state_count = make_sum(make_lambda([](Ref) { return Polynomial(1); }));
    assumptions.push_back(
        {Role::assumption,
         make_at_least(state_count, min_count * Polynomial::from_atom(multiplicity))});
    for (const Variable& variable : claim.variables) {
      if (variable.kind == Kind::dist && !variable.pinned &&
          goals.bindings.at(variable.slot)->depends_on(multiplicity))
        assumptions.push_back(
            {Role::assumption, require_at_most_one(goals.bindings.at(variable.slot))});
    }
  }
  return assumptions;
}

}  // namespace

Sign get_stated_sign(const Claim& claim, const Statement& hypothesis, const Variable& variable) {
  const Node& relation = claim.graph[hypothesis.formula];
  if (!is_comparison(relation.op)) return Sign::unknown;
  const Node* left = &claim.graph[relation.args[0]];
  if (relation.op == Op::equal) {
    const bool has_full_support = left->op == Op::support && left->args[0] == variable.node &&
                                  claim.graph[relation.args[1]].op == Op::all_states;
    return has_full_support ? Sign::positive : Sign::unknown;
  }
  if (left->op == Op::constant) left = &claim.graph[left->args[0]];
  // A literal is never negative.
  if (left->op != Op::literal || relation.args[1] != variable.node) return Sign::unknown;
  return relation.op == Op::less || parse_decimal(left->text) > 0 ? Sign::positive
                                                                  : Sign::nonnegative;
}

ClaimGoals derive_claim_goals(const Claim& claim, const std::vector<bool>& is_assumed,
                              const ChooseValue& choose_value, const std::string& prefix) {
  const bool has_existential = std::ranges::any_of(claim.variables, &Variable::existential);
  if (has_existential && claim.assumes_large_pools())
    throw UnsupportedClaim("the claim has both 'exists' variables and large pools");
  const std::vector<long> last_variables = proof::list_last_dependencies(claim);
  ClaimGoals result;
  Elaborator goals(claim, result.bindings, Polarity::goal);
  Elaborator hypotheses(claim, result.bindings, Polarity::hypothesis);
  add_constants(claim, result);
  if (claim.uses_states && get_space_sizes(claim).max_count == claim.states.min_count &&
      claim.states.min_count <= max_enumerated_states) {
    result.items.push_back({Role::assumption, make_all([&](Ref state) {
                              std::vector<Ref> cases;
                              for (int i = 1; i <= claim.states.min_count; ++i)
                                cases.push_back(make_same(state, make_nth_state(i)));
                              return disjoin(cases);
                            })});
  }
  const auto add_hypotheses = [&](long last_variable, bool is_goal) {
    for (std::size_t i = 0; i < claim.hypotheses.size(); ++i) {
      if (last_variables[i] != last_variable || !(is_goal || is_assumed.at(i))) continue;
      const Statement& hypothesis = claim.hypotheses[i];
      result.items.push_back({is_goal ? Role::goal : Role::assumption,
                              (is_goal ? goals : hypotheses).elaborate_formula(hypothesis.formula),
                              &hypothesis});
    }
  };
  add_hypotheses(-1, false);
  VariableSet chosen_variables;
  for (const Ref constant : result.constants) chosen_variables |= constant->free_variables;
  for (long index = 0; index < std::ssize(claim.variables); ++index) {
    const Variable& variable = claim.variables[index];
    if (variable.pinned) continue;
    if (variable.existential) {
      // A function on the product of the domains may depend on more than one coordinate.
      const Type type = claim.graph[variable.node].type;
      if (has_several_domains(claim) && type != Type::number && type != Type::state)
        throw UnsupportedClaim("the 'exists' variable " + variable.name +
                               " is a function or a set, and the claim has several domains");
      const Ref value = choose_value(variable, goals);
      if ((value->free_variables & ~chosen_variables).any())
        throw UnsupportedClaim("the value of " + variable.name + " depends on a later variable");
      result.items.push_back(
          {Role::goal,
           make_range_condition(make_variable(variable.name, get_sort(claim, variable)), value)});
      result.bindings[variable.slot] = value;
    } else {
      Sign sign = Sign::unknown;
      for (std::size_t i = 0; i < claim.hypotheses.size(); ++i) {
        if (is_assumed.at(i))
          sign = std::max(sign, get_stated_sign(claim, claim.hypotheses[i], variable));
      }
      const Ref symbol = make_variable(prefix + variable.name, get_sort(claim, variable), sign);
      chosen_variables |= symbol->free_variables;
      result.bindings[variable.slot] = make_universal_value(claim, variable, symbol);
      if (variable.large) TermStore::get_current().large_pools.push_back(symbol);
    }
    add_hypotheses(index, variable.existential);
  }
  for (const std::size_t index : claim.pinned_order) {
    result.items.push_back(
        {Role::assumption, make_pinned_assumption(hypotheses, claim.variables[index])});
  }
  for (const Statement& conclusion : claim.conclusions)
    result.items.push_back({Role::goal, goals.elaborate_formula(conclusion.formula), &conclusion});
  if (has_several_domains(claim)) {
    const std::vector<ClaimItem> assumptions = list_domain_assumptions(claim, result);
    result.items.insert(result.items.end() - std::ssize(claim.conclusions), assumptions.begin(),
                        assumptions.end());
  }
  return result;
}

}  // namespace trilemma::general
