#include "certificates/rules/general/elaborator.hpp"

#include <string>

#include "certificates/rules/general/elaborator_helpers.hpp"
#include "certificates/rules/general/product_space.hpp"
#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "core/exact/rational.hpp"

namespace trilemma::general {
namespace {

/// Bounds the recursion through the graph and through pinned variables.
constexpr int max_recursion_depth = 400;

Fraction parse_literal(const std::string& text) {
  const Rational value = parse_decimal(text);
  if (numerator(value) > INT64_MAX || denominator(value) > INT64_MAX)
    throw UnsupportedClaim("the number " + text.substr(0, 40) + " needs more than 63 bits");
  return {numerator(value).convert_to<std::int64_t>(),
          denominator(value).convert_to<std::int64_t>()};
}

Polynomial make_factorial(const Polynomial& count) {
  const Ref step = make_lambda(
      [](Ref product) {
        return make_lambda([&](Ref index) { return product->value * (index->value + 1); },
                           Sort::integer, Sign::nonnegative);
      },
      Sort::real);
  return make_recurrence(make_number(1), step, count);
}

/// base^exponent for an integer `exponent` of either sign, wherever that has a value.
Polynomial make_integer_power(const Polynomial& base, const Polynomial& exponent) {
  const Ref is_nonnegative = make_pool_condition(exponent, 0);
  if (is_nonnegative == make_true()) return make_power(base, exponent);
  Polynomial inverse = divide(1, make_power(base, -exponent));
  if (make_pool_condition(-exponent, 0) == make_true()) return inverse;
  return inverse + make_indicator(is_nonnegative) * (make_power(base, exponent) - inverse);
}

/// base^exponent wherever that has a value: exp(exponent log|base|) times 1, 0 or -1.
Polynomial make_real_power(const Polynomial& base, const Polynomial& exponent) {
  const Polynomial parity =
      exponent.get_constant() ? 0 : make_power(-1, make_ceil(make_max(exponent, -exponent)));
  return make_exp(exponent * make_log(base)) *
         (make_indicator(make_greater(base)) + make_indicator(make_greater(-base)) * parity +
          make_indicator(conjoin({make_equal(base), make_equal(exponent)})));
}

}  // namespace

Ref make_pi_constant() { return make_variable("(pi)", Sort::real, Sign::positive); }

Elaborator::Elaborator(const Claim& claim, const Bindings& bindings, Polarity polarity)
    : claim_(claim), bindings_(bindings), polarity_(polarity), results_(claim.graph.nodes.size()) {
  for (const Variable& variable : claim.variables) {
    if (variable.pinned) pinned_nodes_[variable.slot] = *variable.pinned;
  }
}

const Elaborated& Elaborator::elaborate_node(NodeId id) {
  if (results_[id]) return *results_[id];
  if (depth_ >= max_recursion_depth) throw UnsupportedClaim("the claim has more than 400 levels");
  struct DepthGuard {
    int& depth;
    ~DepthGuard() { --depth; }
  } const guard{++depth_};
  return results_[id].emplace(compute_node(claim_.graph[id]));
}

Ref Elaborator::elaborate_formula(NodeId id) {
  const Elaborated& result = elaborate_node(id);
  return conjoin({result.defined, result.item});
}

Elaborated Elaborator::elaborate_value(NodeId id) {
  const auto [item, defined] = elaborate_node(id);
  const Type type = claim_.graph[id].type;
  if (type == Type::family) {
    return {bind_variable(get_member_index(), bind_state(item)),
            require_for_all(defined, {get_state(), get_member_index()})};
  }
  return {type == Type::function || type == Type::set ? bind_state(item) : item,
          require_everywhere(defined)};
}

Ref Elaborator::bind_slot(Slot slot, Sort sort, Sign sign) {
  const Ref variable =
      make_variable(temporary_prefix + ("slot" + std::to_string(slot)), sort, sign);
  bound_values_[slot] = to_value(variable);
  return variable;
}

const Node& Elaborator::resolve_pinned(NodeId id) const {
  while (claim_.graph[id].op == Op::variable && pinned_nodes_.contains(claim_.graph[id].slot))
    id = pinned_nodes_.at(claim_.graph[id].slot);
  return claim_.graph[id];
}

Ref Elaborator::keep_in_goal(Ref condition) const {
  return polarity_ == Polarity::goal ? condition : make_true();
}

void Elaborator::require_goal(const std::string& operation) const {
  if (polarity_ != Polarity::goal) throw UnsupportedClaim(operation + " occurs in a hypothesis");
}

void Elaborator::require_single_domain() const {
  if (has_several_domains(claim_))
    throw UnsupportedClaim("a claim with several domains numbers or compares their elements");
}

Polynomial Elaborator::sum_over_domain(Ref function, NodeId operand) const {
  const Polynomial multiplicity = get_multiplicity(claim_, claim_.graph[operand].domain);
  return multiplicity == 1 ? make_sum(function) : divide(make_sum(function), multiplicity);
}

Elaborated Elaborator::compute_node(const Node& node) {
  const auto item = [&](std::size_t i) { return elaborate_node(node.args[i]).item; };
  const auto term = [&](std::size_t i) -> const Polynomial& { return item(i)->value; };
  const auto defined = [&](std::size_t i) { return elaborate_node(node.args[i]).defined; };
  // For an operation that needs a value of every argument, and `condition`.
  const auto make_strict = [&](Ref result, Ref condition = make_true()) {
    std::vector<Ref> parts;
    parts.reserve(node.args.size());
    for (std::size_t i = 0; i < node.args.size(); ++i) parts.push_back(defined(i));
    return Elaborated{result, conjoin({conjoin(parts), condition})};
  };
  const auto make_term = [&](const Polynomial& result, Ref condition = make_true()) {
    return make_strict(make_number(result), condition);
  };
  const Ref z = get_state();
  switch (node.op) {
    case Op::literal: return make_term(parse_literal(node.text));
    case Op::infinity: throw UnsupportedClaim("'inf' occurs other than as the pool of H or curate");
    case Op::variable: return compute_variable(node);
    case Op::negate: return make_term(-term(0));
    case Op::add: return make_term(term(0) + term(1));
    case Op::subtract: return make_term(term(0) - term(1));
    case Op::multiply: return make_term(term(0) * term(1));
    case Op::divide: return make_term(divide(term(0), term(1)), make_nonzero(term(1)));
    case Op::power: return compute_power(node);
    case Op::exp: return make_term(make_exp(term(0)));
    case Op::log: return make_term(make_log(term(0)), make_greater(term(0)));
    case Op::sqrt:
      return make_strict(normalize_expr(Form::root, {item(0)}), make_at_least(term(0)));
    case Op::abs: return make_term(make_max(term(0), -term(0)));
    case Op::floor: return make_term(-make_ceil(-term(0)));
    case Op::ceil: return make_term(make_ceil(term(0)));
    case Op::min: return make_term(-make_max(-term(0), -term(1)));
    case Op::max: return make_term(make_max(term(0), term(1)));
    case Op::binomial_cdf:
      require_integer(term(0), "the first argument of binomial_cdf");
      return make_strict(
          normalize_expr(Form::cdf, {item(0), item(1), item(2)}),
          conjoin({make_at_least(term(0)), make_at_least(term(1)), make_at_least(1, term(1))}));
    case Op::choose: return compute_choice(node);
    case Op::list: return compute_list(node);
    case Op::constant: return elaborate_node(node.args[0]);
    case Op::indicator: return make_term(make_indicator(item(0)));
    case Op::at:
    case Op::member: {
      const std::size_t table = node.op == Op::at ? 0 : 1;
      return {move_to_state(item(table), item(1 - table)),
              conjoin({defined(1 - table), move_to_state(defined(table), item(1 - table))})};
    }
    case Op::sum_over:
    case Op::min_over:
    case Op::max_over:
    case Op::argmax: return compute_reduction(node);
    case Op::nth_state: {
      require_single_domain();
      const Fraction index = term(0).get_constant().value_or(0);
      return make_strict(make_nth_state(index.is_integer() ? index.get_numerator() : 0));
    }
    case Op::all_states: return make_strict(make_true());
    case Op::no_states: return make_strict(make_false());
    case Op::singleton: require_single_domain(); return make_strict(make_same(z, item(0)));
    case Op::intersect: return make_strict(conjoin({item(0), item(1)}));
    case Op::unite: return make_strict(disjoin({item(0), item(1)}));
    case Op::set_subtract: return make_strict(conjoin({item(0), negate(item(1))}));
    case Op::support: return {make_greater(term(0)), require_everywhere(defined(0))};
    case Op::normalize: {
      const Polynomial total = sum_over_domain(bind_state(item(0)), node.args[0]);
      return {make_number(divide(term(0), total)),
              conjoin({require_everywhere(conjoin({defined(0), make_at_least(term(0))})),
                       make_greater(total)})};
    }
    case Op::expectation: return compute_expectation(node);
    case Op::weight:
    case Op::curate:
    case Op::best_of: return compute_curation(node);
    case Op::loop: return compute_loop(node, node.slot);
    case Op::round:
    case Op::term: return compute_round(node);
    case Op::limit: return compute_loop_limit(node);
    case Op::decays:
      return make_strict(normalize_expr(Form::decays, {item(0), bind_state(item(1))}));
    case Op::rate: return make_strict(normalize_expr(Form::rate, {item(0), bind_state(item(1))}));
    case Op::equal:
    case Op::less:
    case Op::less_equal: return compute_comparison(node);
    case Op::negation: return make_strict(negate(item(0)));
    case Op::conjunction:
      return {conjoin({item(0), item(1)}),
              conjoin({defined(0), make_implication(item(0), defined(1))})};
    case Op::disjunction:
      return {disjoin({item(0), item(1)}), conjoin({defined(0), disjoin({item(0), defined(1)})})};
    case Op::tabulate:
    case Op::filter:
    case Op::forall_state:
    case Op::exists_state: return compute_state_binder(node);
    case Op::pi: return make_strict(to_value(make_pi_constant()));
    case Op::factorial:
      require_integer(term(0), "the argument of factorial");
      return make_term(make_factorial(term(0)), make_at_least(term(0)));
    case Op::family_member:
      return {substitute(item(0), get_member_index(), item(1)),
              conjoin({defined(1), substitute(defined(0), get_member_index(), item(1))})};
    case Op::fold_set: return compute_set_fold(node);
    case Op::fold_range: return compute_range_fold(node);
    case Op::component: return compute_component(node);
    case Op::mean: return compute_mean(node);
    case Op::sequence_limit:
    case Op::limit_inferior:
    case Op::limit_superior: return compute_continuous_limit(node);
    case Op::eventually: return compute_eventually(node);
    case Op::binomial:
    case Op::stack:
    case Op::recurrence:
    case Op::random_recurrence:
    case Op::system:
    case Op::absorption:
    case Op::forall_value:
    case Op::exists_value:
      throw UnsupportedClaim("the general rules do not cover an operation of the claim");
    case Op::forall_range:
    case Op::exists_range:
    case Op::forall_round: break;
  }
  return compute_integer_binder(node);
}

Elaborated Elaborator::compute_variable(const Node& node) {
  if (pinned_nodes_.contains(node.slot)) return elaborate_node(pinned_nodes_.at(node.slot));
  const Bindings& values = bound_values_.contains(node.slot) ? bound_values_ : bindings_;
  if (!values.contains(node.slot))
    throw UnsupportedClaim(claim_.graph.slot_names[node.slot] + " is used before it is chosen");
  Ref value = values.at(node.slot);
  if (node.type == Type::family) value = apply_lambda(value, get_member_index());
  return {value->form == Form::lambda ? apply_lambda(value, get_state()) : value, make_true()};
}

Elaborated Elaborator::compute_power(const Node& node) {
  const Elaborated left = elaborate_node(node.args[0]);
  const Elaborated right = elaborate_node(node.args[1]);
  const Polynomial& base = left.item->value;
  const Polynomial& exponent = right.item->value;
  const auto make_result = [&](const Polynomial& result, Ref condition) {
    return Elaborated{make_number(result), conjoin({left.defined, right.defined, condition})};
  };
  if (const auto constant = exponent.get_constant(); constant && constant->is_integer()) {
    return make_result(raise_to_integer(base, constant->get_numerator()),
                       constant->get_sign() < 0 ? make_nonzero(base) : make_true());
  }
  // 0 has no negative power, and a negative base has only integer powers.
  const Ref is_nonnegative =
      is_integer(exponent) ? make_pool_condition(exponent, 0) : make_at_least(exponent);
  return make_result(
      is_integer(exponent) ? make_integer_power(base, exponent) : make_real_power(base, exponent),
      conjoin({disjoin({is_nonnegative, make_nonzero(base)}),
               disjoin({make_at_least(base), make_at_least(exponent, make_ceil(exponent))})}));
}

Elaborated Elaborator::compute_choice(const Node& node) {
  if (node.type == Type::state) throw UnsupportedClaim("an 'if' chooses between states");
  const auto [test, test_defined] = elaborate_node(node.args[0]);
  const auto [first, first_defined] = elaborate_node(node.args[1]);
  const auto [second, second_defined] = elaborate_node(node.args[2]);
  const auto select_formula = [test = test](Ref if_true, Ref if_false) {
    return conjoin({make_implication(test, if_true), disjoin({test, if_false})});
  };
  const Ref defined = conjoin({test_defined, select_formula(first_defined, second_defined)});
  if (first->form != Form::polynomial) return {select_formula(first, second), defined};
  return {make_number(second->value + make_indicator(test) * (first->value - second->value)),
          defined};
}

Elaborated Elaborator::compute_list(const Node& node) {
  require_single_domain();
  Polynomial total;
  std::vector<Ref> conditions;
  for (const NodeId entry : node.args) {
    const Ref is_entry = make_same(get_state(), make_nth_state(std::ssize(conditions) + 1));
    total = total + make_indicator(is_entry) * elaborate_node(entry).item->value;
    conditions.push_back(make_implication(is_entry, elaborate_node(entry).defined));
  }
  return {make_number(total), conjoin(conditions)};
}

Elaborated Elaborator::compute_reduction(const Node& node) {
  const auto [entry, entry_defined] = elaborate_node(node.args[0]);
  const auto [is_member, set_defined] = elaborate_node(node.args[1]);
  const Ref defined = conjoin({set_defined, require_everywhere(entry_defined, is_member)});
  if (node.op == Op::sum_over)
    return {make_number(sum_over_domain(bind_state(make_indicator(is_member) * entry->value),
                                        node.args[0])),
            defined};
  const Ref members = bind_state(is_member);
  const Ref best = make_expr(
      Form::choice, {bind_state(node.op == Op::min_over ? -entry->value : entry->value), members});
  const Ref extremum = move_to_state(entry, best);
  return {node.op == Op::argmax ? conjoin({is_member, make_at_least(entry->value, extremum->value)})
                                : extremum,
          conjoin({defined, make_quantifier(Form::any, members)})};
}

Elaborated Elaborator::compute_expectation(const Node& node) {
  const auto [mass, mass_defined] = elaborate_node(node.args[0]);
  const auto [entry, entry_defined] = elaborate_node(node.args[1]);
  std::vector<Ref> conditions{require_everywhere(mass_defined)};
  // Some state has positive mass, so a condition that is the same at all states needs no guard.
  for (const Ref part : split_formula(entry_defined, Form::conjunction)) {
    conditions.push_back(
        part->depends_on(get_state()) ? require_everywhere(part, make_greater(mass->value)) : part);
  }
  return {make_number(sum_over_domain(bind_state(mass->value * entry->value), node.args[0])),
          conjoin(conditions)};
}

Elaborated Elaborator::compute_curation(const Node& node) {
  const auto [mass, mass_defined] = elaborate_node(node.args[0]);
  const auto [reward, reward_defined] = elaborate_node(node.args[1]);
  Ref defined = require_everywhere(conjoin({mass_defined, reward_defined}));
  Polynomial weight;
  if (node.op != Op::best_of && resolve_pinned(node.args[2]).op == Op::infinity) {
    weight = make_exp(reward->value);
    weight = divide(weight, sum_over_domain(bind_state(mass->value * weight), node.args[0]));
  } else {
    const auto [pool, pool_defined] = elaborate_node(node.args[2]);
    defined = conjoin({defined, pool_defined, make_pool_condition(pool->value, 1)});
    const Ref masses = scale_entries(
        bind_state(mass), divide(1, get_multiplicity(claim_, claim_.graph[node.args[0]].domain)));
    weight =
        Polynomial::from_atom(make_expr(node.op == Op::best_of ? Form::best_weight : Form::weight,
                                        {masses, bind_state(reward), pool, get_state()}));
  }
  return {make_number(node.op == Op::weight ? weight : mass->value * weight), defined};
}

/// size(S) == 1 and 2 <= size(S) become formulas on states.
std::optional<Elaborated> Elaborator::compute_size_comparison(const Node& node) {
  const bool is_equality = node.op == Op::equal;
  const Node& size = claim_.graph[node.args[is_equality ? 0 : 1]];
  const Node& count = claim_.graph[node.args[is_equality ? 1 : 0]];
  if (count.op != Op::literal || count.text != (node.op == Op::less_equal ? "2" : "1") ||
      size.op != Op::sum_over || claim_.graph[size.args[0]].op != Op::indicator ||
      claim_.graph[size.args[1]].op != Op::all_states || has_several_domains(claim_))
    return std::nullopt;
  const Elaborated set = elaborate_value(claim_.graph[size.args[0]].args[0]);
  const Ref has_two = make_any([&](Ref x) {
    return conjoin({apply_lambda(set.item, x), make_any([&](Ref y) {
                      return conjoin({apply_lambda(set.item, y), negate(make_same(x, y))});
                    })});
  });
  return Elaborated{
      is_equality ? conjoin({make_quantifier(Form::any, set.item), negate(has_two)}) : has_two,
      set.defined};
}

Elaborated Elaborator::compute_comparison(const Node& node) {
  if (const auto result = compute_size_comparison(node)) return *result;
  const auto [left, left_defined] = elaborate_node(node.args[0]);
  const auto [right, right_defined] = elaborate_node(node.args[1]);
  const Type type = claim_.graph[node.args[0]].type;
  if (type == Type::state) require_single_domain();
  const Ref relation = node.op == Op::equal
                           ? make_equal_values(left, right)
                           : make_sign(right->value - left->value, node.op == Op::less);
  const Ref defined = require_everywhere(conjoin({left_defined, right_defined}));
  if (type == Type::family) {
    return {require_for_all(relation, {get_state(), get_member_index()}),
            keep_in_goal(require_for_all(defined, {get_member_index()}))};
  }
  // One state at which two functions fail the comparison decides it, whatever the others are.
  return {require_everywhere(relation), type == Type::function ? keep_in_goal(defined) : defined};
}

Elaborated Elaborator::compute_state_binder(const Node& node) {
  const Ref variable = bind_slot(node.slot, Sort::state);
  const Elaborated& result = elaborate_node(node.args.back());
  const Ref body = substitute(result.item, variable, get_state());
  const Ref body_defined = substitute(result.defined, variable, get_state());
  if (node.op == Op::tabulate) return {body, body_defined};
  const auto [is_member, set_defined] = elaborate_node(node.args[0]);
  const Ref everywhere = require_everywhere(body_defined, is_member);
  if (node.op == Op::filter)
    return {conjoin({is_member, body}), conjoin({set_defined, everywhere})};
  return {node.op == Op::forall_state
              ? make_quantifier(Form::all, bind_state(make_implication(is_member, body)))
              : make_quantifier(Form::any, bind_state(conjoin({is_member, body}))),
          conjoin({set_defined, keep_in_goal(everywhere)})};
}

Elaborated Elaborator::compute_integer_binder(const Node& node) {
  const bool has_range = node.op != Op::forall_round;
  const bool is_natural = !has_range || elaborate_node(node.args[0]).item->sign != Sign::unknown;
  const Ref variable =
      bind_slot(node.slot, Sort::integer, is_natural ? Sign::nonnegative : Sign::unknown);
  // Copies of a quantifier share the body, but the sign of the variable depends on the range.
  for (const NodeId id : list_dependent_nodes(node.args.back(), node.slot)) results_[id].reset();
  Elaborated range{make_true(), make_true()};
  if (has_range) {
    const auto [first, first_defined] = elaborate_node(node.args[0]);
    const auto [last, last_defined] = elaborate_node(node.args[1]);
    range = {conjoin({make_at_least(Polynomial::from_atom(variable), first->value),
                      make_at_least(last->value, Polynomial::from_atom(variable))}),
             conjoin({first_defined, last_defined})};
  }
  const auto [body, body_defined] = elaborate_node(node.args.back());
  return {node.op == Op::exists_range
              ? make_quantifier(Form::any, bind_variable(variable, conjoin({range.item, body})))
              : require_everywhere(body, range.item, variable),
          conjoin({range.defined,
                   keep_in_goal(require_everywhere(body_defined, range.item, variable))})};
}

}  // namespace trilemma::general
