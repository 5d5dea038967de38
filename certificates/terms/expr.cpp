#include "certificates/terms/expr.hpp"

#include <algorithm>

#include "certificates/terms/numbers.hpp"
#include "certificates/terms/substitution.hpp"
#include "certificates/terms/term_store.hpp"

namespace trilemma::general {
namespace {

bool is_lambda(Ref expr, Sort sort, Sign sign, Shape body) {
  return expr->form == Form::lambda && expr->args[0]->sort == sort && expr->args[0]->sign == sign &&
         has_shape(expr->get_body(), body);
}

Shape get_variable_shape(Sort sort) {
  if (sort == Sort::function || sort == Sort::distribution) return Shape::table;
  if (sort == Sort::subset) return Shape::subset_variable;
  if (sort == Sort::family || sort == Sort::kernel) return Shape::family_variable;
  return sort == Sort::state ? Shape::state : Shape::atom;
}

/// A distribution has a state of positive mass, at which a product with positive factors is
/// positive.
Sign derive_sum_sign(Ref function) {
  const Polynomial& body = function->get_operand(1);
  if (body.size() != 1 || function->sign != Sign::nonnegative) return function->sign;
  std::vector<Factor> factors = body.begin()->monomial->factors;
  std::erase_if(factors, [](const Factor& factor) { return factor.atom->sign == Sign::positive; });
  return factors.size() == 1 && is_mass(factors[0].atom, function->args[0]) ? Sign::positive
                                                                            : Sign::nonnegative;
}

/// By induction, all rounds are positive if the start is and the step preserves positivity.
Sign derive_loop_sign(Ref start, Ref step) {
  if (start->sign != Sign::positive) return Sign::nonnegative;
  const Temporary masses(Sort::distribution, Sign::positive);
  return std::max(Sign::nonnegative, apply_lambda(step, to_value(masses))->sign);
}

/// By induction, all terms have a sign that the start has and the step preserves.
Sign derive_recurrence_sign(Ref start, Ref step) {
  for (const Sign sign : {Sign::positive, Sign::nonnegative}) {
    if (start->sign < sign) continue;
    const Temporary previous(Sort::real, sign);
    if (apply_lambda(step, to_value(previous))->sign >= sign) return sign;
  }
  return Sign::unknown;
}

Sign derive_sign(Form form, const std::vector<Ref>& args) {
  const auto is_form = [form](auto... candidates) { return ((form == candidates) || ...); };
  if (is_form(Form::weight, Form::exp)) return Sign::positive;
  if (is_form(Form::best_weight, Form::indicator, Form::cdf, Form::rate, Form::limit))
    return Sign::nonnegative;
  if (is_form(Form::apply, Form::iterate, Form::ceil, Form::power, Form::denominator, Form::row))
    return args[0]->sign;
  if (is_form(Form::lambda)) return args[1]->sign;
  if (is_form(Form::root)) return std::max(Sign::nonnegative, args[0]->sign);
  if (is_form(Form::sum)) return derive_sum_sign(args[0]);
  if (is_form(Form::loop)) return derive_loop_sign(args[0], args[1]);
  if (is_form(Form::recurrence)) return derive_recurrence_sign(args[0], args[1]);
  if (is_form(Form::log)) return (args[0]->value - 1).get_sign();
  if (!is_form(Form::max)) return Sign::unknown;
  const bool is_absolute_value = args[0]->value == -args[1]->value;
  return std::max(
      {args[0]->sign, args[1]->sign, is_absolute_value ? Sign::nonnegative : Sign::unknown});
}

/// Derived once for each expression, so that is_integer does not recurse through shared terms.
Sort derive_sort(Form form, const std::vector<Ref>& args) {
  if (form == Form::iterate || form == Form::limit) return Sort::distribution;
  if (form == Form::row) return args[0]->sort == Sort::kernel ? Sort::distribution : Sort::function;
  const bool has_integer_value =
      form == Form::ceil || (form == Form::power && is_integer(args[0]->value)) ||
      (form == Form::max && is_integer(args[0]->value) && is_integer(args[1]->value));
  return has_integer_value ? Sort::integer : Sort::real;
}

}  // namespace

const std::vector<FormSignature>& get_form_signatures() {
  using enum Shape;
  static const std::vector<FormSignature> signatures{
      {"variable", variable, {}},
      {"state", state, {}},
      {"polynomial", number, {}},
      {"lambda", anything, {variable, anything}},
      {"choice", state, {function, set}},
      {"loop", loop, {function, step}},
      {"iterate", table, {loop, number}},
      {"limit", table, {loop}},
      {"apply", atom, {table, state}},
      {"weight", atom, {function, function, number, state}},
      {"best_weight", atom, {function, function, number, state}},
      {"sum", atom, {function}},
      {"indicator", atom, {formula}},
      {"exp", atom, {number}},
      {"log", atom, {number}},
      {"root", atom, {number}},
      {"ceil", atom, {number}},
      {"max", atom, {number, number}},
      {"power", atom, {number, number}},
      {"denominator", atom, {number}},
      {"cdf", atom, {number, number, number}},
      {"rate", atom, {loop, set}},
      {"nonnegative", formula, {number}},
      {"positive", formula, {number}},
      {"same", formula, {state, state}},
      {"member", formula, {subset_variable, state}},
      {"decays", formula, {loop, set}},
      {"converges", formula, {loop}},
      {"not", formula, {formula}},
      {"and", formula, {formula}, true},
      {"or", formula, {formula}, true},
      {"all", formula, {predicate}},
      {"any", formula, {predicate}},
      {"row", table, {family_variable, state}},
      {"recurrence", atom, {number, recursion, number}},
  };
  return signatures;
}

bool has_shape(Ref expr, Shape shape) {
  using enum Shape;
  if (shape == anything) return true;
  if (expr->form == Form::variable)
    return shape == variable || shape == get_variable_shape(expr->sort);
  if (expr->form != Form::lambda)
    return shape == get_form_signatures()[static_cast<std::size_t>(expr->form)].result;
  if (shape == predicate) return has_shape(expr->get_body(), formula);
  if (shape == function || shape == set || shape == pair_function) {
    return is_lambda(expr, Sort::state, Sign::unknown,
                     shape == function ? number : (shape == set ? formula : function));
  }
  if (shape == recursion) return is_lambda(expr, Sort::real, Sign::unknown, progression);
  if (shape == sequence || shape == progression)
    return is_lambda(expr, Sort::integer, Sign::nonnegative, shape == sequence ? function : number);
  return (shape == step || shape == transform) &&
         is_lambda(expr, Sort::distribution, Sign::nonnegative,
                   shape == step ? sequence : function);
}

void require_shapes(std::string_view user, std::span<const Ref> args,
                    std::span<const Shape> parameters, bool is_variadic) {
  bool is_valid = is_variadic || args.size() == parameters.size();
  for (std::size_t i = 0; is_valid && i < args.size(); ++i)
    is_valid = has_shape(args[i], parameters[is_variadic ? 0 : i]);
  if (!is_valid)
    throw UnsupportedClaim("the arguments of '" + std::string(user) + "' have the wrong types");
}

Ref make_expr(Form form, std::vector<Ref> args) {
  Expr expr{form, std::move(args)};
  if (const Ref existing = TermStore::get_current().find_expr(expr)) return existing;
  const FormSignature& signature = get_form_signatures().at(static_cast<std::size_t>(form));
  if (signature.parameters.empty()) throw UnsupportedClaim("a leaf has no arguments");
  require_shapes(signature.name, expr.args, signature.parameters, signature.is_variadic);
  expr.sign = derive_sign(form, expr.args);
  for (const Ref arg : expr.args) {
    expr.free_variables |= arg->free_variables;
    expr.depth = std::max(expr.depth, arg->depth + 1);
  }
  if (form == Form::lambda) expr.free_variables &= ~expr.args[0]->free_variables;
  expr.sort = derive_sort(form, expr.args);
  return TermStore::get_current().add_expr(std::move(expr));
}

Ref make_number(const Polynomial& value) {
  Expr expr{Form::polynomial, {}, value};
  if (const Ref existing = TermStore::get_current().find_expr(expr)) return existing;
  expr.sign = value.get_sign();
  for (const Summand& summand : value) {
    expr.free_variables |= summand.monomial->free_variables;
    for (const Factor& factor : summand.monomial->factors)
      expr.depth = std::max(expr.depth, factor.atom->depth + 1);
  }
  return TermStore::get_current().add_expr(std::move(expr));
}

Ref make_variable(const std::string& name, Sort sort, Sign sign) {
  if (sort == Sort::pool) sign = Sign::positive;
  if (sort == Sort::distribution || sort == Sort::kernel) sign = std::max(sign, Sign::nonnegative);
  if (sort == Sort::state || sort == Sort::subset) sign = Sign::unknown;
  Expr expr{Form::variable, {}, {}, name, sort, sign};
  const Ref existing = TermStore::get_current().find_expr(expr);
  return existing != nullptr ? existing : TermStore::get_current().add_expr(std::move(expr));
}

Ref make_nth_state(std::int64_t index) {
  if (index < 1 || index > TermStore::get_current().get_min_state_count())
    throw UnsupportedClaim("state(" + std::to_string(index) + ") is not in every space");
  Expr expr{Form::nth_state, {}, {}, std::to_string(index)};
  const Ref existing = TermStore::get_current().find_expr(expr);
  return existing != nullptr ? existing : TermStore::get_current().add_expr(std::move(expr));
}

bool is_constant(Ref variable) {
  const std::string& name = variable->name;
  return !name.starts_with(bound_prefix) && !name.starts_with(temporary_prefix) &&
         !name.starts_with(eigenvariable_prefix);
}

bool has_family(Ref expr) {
  return std::ranges::any_of(
      TermStore::get_current().list_variables(expr->free_variables),
      [](Ref variable) { return has_shape(variable, Shape::family_variable); });
}

bool is_mass(Ref atom, Ref state) {
  return atom->form == Form::apply && atom->args[0]->sort == Sort::distribution &&
         atom->args[1] == state &&
         (state->form != Form::variable || !atom->args[0]->depends_on(state));
}

}  // namespace trilemma::general
