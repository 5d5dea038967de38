#include "certificates/terms/substitution.hpp"

#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "certificates/terms/summands.hpp"
#include "certificates/terms/term_store.hpp"

namespace trilemma::general {
namespace {

/// The first bound name with the sort and sign of `variable` that is not in `excluded`.
Ref find_bound_variable(Ref variable, const VariableSet& excluded) {
  for (int index = 0;; ++index) {
    const Ref candidate =
        make_variable(bound_prefix + std::to_string(index), variable->sort, variable->sign);
    if ((candidate->free_variables & excluded).none()) return candidate;
  }
}

Ref substitute_in_number(Ref item, Ref variable, Ref value) {
  std::vector<Summand> summands;
  for (const auto& [monomial, coefficient] : item->value) {
    std::vector<Factor> unchanged;
    Polynomial product = coefficient;
    for (const auto& [atom, exponent] : monomial->factors) {
      if (!atom->depends_on(variable)) {
        unchanged.push_back({atom, exponent});
      } else if (atom->form == Form::exp) {
        product = product * make_exp(exponent * substitute(atom->args[0], variable, value)->value);
      } else {
        product = product * raise_to_integer(substitute(atom, variable, value)->value, exponent);
      }
    }
    product = product * Polynomial::from_factors(std::move(unchanged));
    append_summands(summands, product);
  }
  return make_number(Polynomial(std::move(summands)));
}

Ref substitute_in_lambda(Ref item, Ref variable, Ref value) {
  Ref bound = item->args[0];
  Ref body = item->get_body();
  if (value->depends_on(bound)) {
    bound = find_bound_variable(bound, body->free_variables | value->free_variables);
    body = substitute(body, item->args[0], to_value(bound));
  }
  return bind_variable(bound, substitute(body, variable, value));
}

Ref compute_substitution(Ref item, Ref variable, Ref value) {
  if (item->form == Form::polynomial) return substitute_in_number(item, variable, value);
  if (item->form == Form::lambda) return substitute_in_lambda(item, variable, value);
  if ((item->form == Form::apply || item->form == Form::member) && item->args[0] == variable)
    return apply_lambda(value, substitute(item->args[1], variable, value));
  if (item->form == Form::apply && item->args[0]->form == Form::row &&
      item->args[0]->args[0] == variable) {
    const Ref row = apply_lambda(value, substitute(item->args[0]->args[1], variable, value));
    return apply_lambda(row, substitute(item->args[1], variable, value));
  }
  std::vector<Ref> args = item->args;
  for (Ref& arg : args) arg = substitute(arg, variable, value);
  return normalize_expr(item->form, args);
}

}  // namespace

Temporary::Temporary(Sort sort, Sign sign)
    : variable_(
          make_variable(temporary_prefix + std::to_string(TermStore::get_current().temporary_count),
                        sort, sign)) {
  ++TermStore::get_current().temporary_count;
}

Temporary::~Temporary() { --TermStore::get_current().temporary_count; }

Ref to_value(Ref variable) {
  if (has_shape(variable, Shape::state)) return variable;
  if (has_shape(variable, Shape::atom)) return make_number(Polynomial::from_atom(variable));
  if (has_shape(variable, Shape::family_variable))
    return make_lambda(
        [&](Ref state) { return to_value(make_expr(Form::row, {variable, state})); });
  const Form form = variable->sort == Sort::subset ? Form::member : Form::apply;
  return make_lambda([&](Ref state) { return normalize_expr(form, {variable, state}); });
}

Ref bind_variable(Ref variable, Ref body) {
  const Ref bound = find_bound_variable(variable, body->free_variables & ~variable->free_variables);
  return make_expr(Form::lambda,
                   {bound, bound == variable ? body : substitute(body, variable, to_value(bound))});
}

Ref substitute(Ref item, Ref variable, Ref value) {
  if (item == variable) return value;
  if (!item->depends_on(variable))
    return has_shape(item, Shape::atom) ? make_number(Polynomial::from_atom(item)) : item;
  Ref& result = TermStore::get_current().get_cached_substitution(item, variable, value);
  if (result == nullptr) result = compute_substitution(item, variable, value);
  return result;
}

Ref apply_lambda(Ref lambda, Ref value) {
  return value == lambda->args[0] ? lambda->get_body()
                                  : substitute(lambda->get_body(), lambda->args[0], value);
}

Ref normalize_expr(Form form, const std::vector<Ref>& args) {
  switch (form) {
    case Form::apply: return make_number(make_entry(args[0], args[1]));
    case Form::sum: return make_number(make_sum(args[0]));
    case Form::indicator: return make_number(make_indicator(args[0]));
    case Form::exp: return make_number(make_exp(args[0]->value));
    case Form::log: return make_number(make_log(args[0]->value));
    case Form::ceil: return make_number(make_ceil(args[0]->value));
    case Form::max: return make_number(make_max(args[0]->value, args[1]->value));
    case Form::power: return make_number(make_power(args[0]->value, args[1]->value));
    case Form::recurrence: return make_number(make_recurrence(args[0], args[1], args[2]->value));
    case Form::denominator: return args[0];
    case Form::nonnegative: return make_at_least(args[0]->value);
    case Form::positive: return make_greater(args[0]->value);
    case Form::same: return make_same(args[0], args[1]);
    case Form::negation: return negate(args[0]);
    case Form::conjunction: return conjoin(args);
    case Form::disjunction: return disjoin(args);
    case Form::all:
    case Form::any: return make_quantifier(form, args[0]);
    case Form::weight:
    case Form::best_weight:
    case Form::root:
    case Form::cdf:
    case Form::rate: return make_number(Polynomial::from_atom(make_expr(form, args)));
    case Form::variable:
    case Form::nth_state:
    case Form::polynomial:
    case Form::lambda:
    case Form::choice:
    case Form::loop:
    case Form::iterate:
    case Form::limit:
    case Form::row:
    case Form::member:
    case Form::decays:
    case Form::converges: break;
  }
  return make_expr(form, args);
}

Ref make_range_condition(Ref variable, Ref value) {
  const Sort sort = variable->sort;
  const auto require_sign = [&](const Polynomial& entry) {
    return variable->sign == Sign::unknown ? make_true()
                                           : make_sign(entry, variable->sign == Sign::positive);
  };
  if (has_shape(value, Shape::state) && sort == Sort::state) return make_true();
  if (has_shape(value, Shape::set) && sort == Sort::subset) return make_true();
  if (has_shape(value, Shape::function) && has_shape(variable, Shape::table)) {
    return conjoin({make_all([&](Ref state) { return require_sign(read_entry(value, state)); }),
                    sort == Sort::distribution ? make_equal(make_sum(value), 1) : make_true()});
  }
  if (has_shape(value, Shape::pair_function) && has_shape(variable, Shape::family_variable)) {
    return make_all([&](Ref state) {
      return make_range_condition(make_expr(Form::row, {variable, state}),
                                  apply_lambda(value, state));
    });
  }
  if (!has_shape(value, Shape::number) || !has_shape(variable, Shape::atom) ||
      (sort != Sort::real && !is_integer(value->value)))
    throw UnsupportedClaim("the value for " + variable->name + " is not of its kind by its form");
  return sort == Sort::pool ? make_pool_condition(value->value, 2) : require_sign(value->value);
}

}  // namespace trilemma::general
