#include "tests/certificates/general/term_generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "certificates/rules/general/elaborator.hpp"
#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "core/exact/distribution.hpp"
#include "core/language/reader.hpp"

namespace trilemma::general {
namespace {

struct Declaration {
  /// One letter for each variable.
  std::string names;
  std::string kind;
  Sort sort;
  Sign sign = Sign::unknown;
};

const std::vector<Declaration> declarations{
    {"ab", "real", Sort::real},
    {"c", "real", Sort::real, Sign::nonnegative},
    {"e", "real", Sort::real, Sign::positive},
    {"m", "int", Sort::integer},
    {"nt", "int", Sort::integer, Sign::nonnegative},
    {"KM", "pool", Sort::pool},
    {"xy", "state", Sort::state},
    {"frs", "reward", Sort::function},
    {"g", "reward", Sort::function, Sign::nonnegative},
    {"w", "reward", Sort::function, Sign::positive},
    {"dpq", "dist", Sort::distribution},
    {"u", "dist", Sort::distribution, Sign::positive},
    {"AB", "subset", Sort::subset},
};

std::vector<Ref> list_test_variables() {
  std::vector<Ref> variables;
  for (const Declaration& declaration : declarations) {
    for (const char name : declaration.names)
      variables.push_back(make_variable({name}, declaration.sort, declaration.sign));
  }
  return variables;
}

Real draw_entry(Ref variable, RandomSource& draws) {
  if (variable->name == "r" || variable->name == "s")
    return log(Real(draws.draw_element(std::array{1, 1, 2, 2, 3, 20})).with_precision({64}));
  const bool is_integer = variable->sort == Sort::integer;
  const long minimum = variable->sign == Sign::positive ? 1 : 0;
  const long size = std::max<long>(minimum, draws.draw_element(std::array{0, 0, 1, 1, 2, 2, 3, 5}));
  const long sign = variable->sign == Sign::unknown && draws.draw_one_in(3) ? -1 : 1;
  return Real(sign * size) / (is_integer || draws.draw_one_in(2) ? 1 : 2);
}

Value draw_variable_value(Ref variable, RandomSource& draws, int state_count, long large_pool) {
  const Sort sort = variable->sort;
  if (sort == Sort::state) return Real(draws.draw_integer(0, state_count - 1));
  if (sort == Sort::pool)
    return Real(draws.draw_element(std::array{2L, 2L, 2L, 3L, 4L, large_pool}));
  if (sort == Sort::real || sort == Sort::integer) return draw_entry(variable, draws);
  if (sort == Sort::subset) {
    StateSet set;
    while (std::ssize(set.members) < state_count) set.members.push_back(draws.draw_one_in(2));
    return set;
  }
  Function function;
  while (std::ssize(function) < state_count) function.push_back(draw_entry(variable, draws));
  if (sort == Sort::function) return function;
  if (sum(function).is_zero()) function[draws.draw_integer(0, state_count - 1)] = 1;
  return normalize(function);
}

}  // namespace

Ref get_test_variable(const std::string& name) {
  for (const Declaration& declaration : declarations) {
    if (declaration.names.find(name) != std::string::npos)
      return make_variable(name, declaration.sort, declaration.sign);
  }
  throw std::invalid_argument(name + " is not a test variable");
}

Ref parse_term(const std::string& text) {
  std::string context =
      fmt::format("claim terms\n states {}\n", TermStore::get_current().get_min_state_count());
  for (const Declaration& declaration : declarations)
    context += fmt::format(" {} {}\n", declaration.kind, fmt::join(declaration.names, ", "));
  const Term term = read_term({"term", text}, context);
  Bindings bindings;
  for (const Variable& variable : term.claim.variables)
    bindings[variable.slot] = to_value(get_test_variable(variable.name));
  return Elaborator(term.claim, bindings, Polarity::goal).elaborate_value(term.node).item;
}

Ref parse_lambda(const std::string& name, const std::string& text) {
  return bind_variable(get_test_variable(name), parse_term(text));
}

Ref parse_loop(const std::string& start, const std::string& step) {
  return make_expr(Form::loop, {parse_term(start),
                                bind_variable(get_test_variable("d"), parse_lambda("t", step))});
}

std::string describe_term(Ref term) {
  if (!term->name.empty()) return term->name;
  std::vector<std::string> parts;
  for (const auto& [monomial, coefficient] : term->value) {
    std::string& part = parts.emplace_back(std::to_string(coefficient.get_numerator()));
    if (!coefficient.is_integer()) part += fmt::format("/{}", coefficient.get_denominator());
    for (const auto& [atom, exponent] : monomial->factors)
      part += " " + describe_term(atom) + (exponent == 1 ? "" : fmt::format("^{}", exponent));
  }
  if (term->form == Form::polynomial)
    return parts.empty() ? "0" : fmt::format("{}", fmt::join(parts, " + "));
  for (const Ref arg : term->args) parts.push_back(describe_term(arg));
  return fmt::format("{}({})", get_form_signatures()[static_cast<std::size_t>(term->form)].name,
                     fmt::join(parts, ", "));
}

TermEvaluator draw_assignment(RandomSource& draws, int state_count, bool allows_large_pools) {
  TermEvaluator evaluator({state_count});
  for (const Ref variable : list_test_variables()) {
    evaluator.assign_variable(
        variable, draw_variable_value(variable, draws, state_count, allows_large_pools ? 1000 : 3));
  }
  return evaluator;
}

std::string describe_assignment(const TermEvaluator& evaluator, const std::vector<Ref>& terms) {
  std::string text;
  for (const Ref variable : list_test_variables()) {
    if (std::ranges::none_of(terms, [&](Ref term) { return term->depends_on(variable); })) continue;
    text += "\n  " + variable->name + " =";
    const Value& value = evaluator.get_value(variable);
    if (const auto* set = std::get_if<StateSet>(&value)) {
      for (const bool is_member : set->members) text += is_member ? " 1" : " 0";
    } else if (const auto* function = std::get_if<Function>(&value)) {
      for (const Real& entry : *function) text += " " + entry.to_literal();
    } else {
      text += " " + std::get<Real>(value).to_literal();
    }
  }
  return text;
}

TermGenerator::TermGenerator(RandomSource& draws)
    : draws_(draws), variables_(list_test_variables()) {}

Ref TermGenerator::draw_variable(Shape shape) {
  const auto select_variables = [&](std::vector<Ref> variables) {
    std::erase_if(variables, [&](Ref variable) { return !has_shape(variable, shape); });
    return variables;
  };
  const std::vector<Ref> bound = select_variables(bound_variables_);
  return draws_.draw_element(bound.empty() || draws_.draw_one_in(4) ? select_variables(variables_)
                                                                    : bound);
}

Ref TermGenerator::draw_value(Ref variable, int depth) {
  if (variable->sort == Sort::integer || variable->sort == Sort::pool)
    return make_number(draw_integer_term());
  if (variable->sort == Sort::real) return draw_term(Shape::number, depth);
  if (variable->sort == Sort::state) return draw_term(Shape::state, depth);
  return draw_term(variable->sort == Sort::subset ? Shape::set : Shape::function, depth);
}

Ref TermGenerator::draw_lambda(Sort sort, Sign sign, Shape body, int depth) {
  const Temporary variable(sort, sign);
  bound_variables_.push_back(variable);
  const Ref result = bind_variable(variable, draw_term(body, depth));
  bound_variables_.pop_back();
  return result;
}

Ref TermGenerator::draw_application(Form form, int depth) {
  const std::vector<Ref> args = draw_arguments(form, depth - 1);
  if (!draws_.draw_one_in(6)) return normalize_expr(form, args);
  const Ref raw = make_expr(form, args);
  return has_shape(raw, Shape::atom) ? make_number(Polynomial::from_atom(raw)) : raw;
}

Polynomial TermGenerator::draw_integer_term() {
  const std::array names{"K", "K", "M", "m", "n", "n"};
  Polynomial variable = Polynomial::from_atom(get_test_variable(draws_.draw_element(names)));
  switch (draws_.draw_integer(0, 5)) {
    case 0: return draws_.draw_integer(-1, 3);
    case 1: return variable + draws_.draw_integer(-3, 2);
    case 2: return variable + 1;
    default: return variable;
  }
}

Polynomial TermGenerator::draw_leaf() {
  switch (draws_.draw_integer(0, 5)) {
    case 0: return draws_.draw_element(std::array<Fraction, 6>{0, 1, -1, 2, {1, 2}, {-3, 2}});
    case 1:
    case 2:
    case 3: return Polynomial::from_atom(draw_variable(Shape::atom));
    default: {
      const Ref table = draw_variable(Shape::table);
      return make_entry(table, draw_variable(Shape::state));
    }
  }
}

Polynomial TermGenerator::draw_polynomial(int depth) {
  if (depth <= 0) return draw_leaf();
  const long production = draws_.draw_integer(0, 11);
  if (production >= 7) {
    using enum Form;
    const std::array forms{apply, weight, best_weight, sum,  sum, indicator, indicator,   exp,
                           log,   log,    root,        ceil, max, power,     denominator, cdf};
    return draw_application(draws_.draw_element(forms), depth)->value;
  }
  const Polynomial left = draw_polynomial(depth - 1);
  if (production == 0) return raise_to_integer(left, draws_.draw_element(std::array{-2, -1, 2, 3}));
  const Polynomial right = draw_polynomial(depth - 1);
  if (production <= 3) return production == 1 ? left + right : left - right;
  return production == 4 ? divide(left, right) : left * right;
}

Polynomial TermGenerator::draw_constant(int depth) {
  if (depth <= 0) return Fraction(draws_.draw_integer(-3, 6), 2);
  const Polynomial left = draw_constant(depth - 1);
  if (draws_.draw_one_in(2)) {
    const Form form = draws_.draw_element(std::array{Form::exp, Form::log, Form::root, Form::ceil});
    return Polynomial::from_atom(make_expr(form, {make_number(left)}));
  }
  const Polynomial right = draw_constant(depth - 1);
  return draws_.draw_one_in(2) ? left - right : divide(left, right);
}

Ref TermGenerator::draw_function(int depth) {
  const long production = depth < 0 ? 0 : draws_.draw_integer(0, 5);
  if (production <= 2) return to_value(draw_variable(Shape::table));
  if (production == 3) return draw_lambda(Sort::state, Sign::unknown, Shape::number, depth);
  const Ref function = draw_function(depth - 1);
  const Polynomial number = draw_leaf();
  return make_lambda([&](Ref z) {
    return production == 4 ? number * read_entry(function, z) : number + read_entry(function, z);
  });
}

/// A product of masses with a weight or with the indicator of one state, or a near miss.
Ref TermGenerator::draw_summand_function(int depth) {
  const Temporary z;
  const auto draw_state = [&] { return draws_.draw_one_in(6) ? draw_variable(Shape::state) : z; };
  // Only sometimes may the other arguments depend on the state of the sum.
  bound_variables_.push_back(draws_.draw_one_in(3) ? z : get_test_variable("x"));
  const Form form = draws_.draw_one_in(2) ? Form::weight : Form::best_weight;
  std::vector<Ref> args = draw_arguments(form, depth);
  const Ref other_state = draw_term(Shape::state, depth + 1);
  bound_variables_.pop_back();
  args[3] = draw_state();
  const Ref masses = draws_.draw_one_in(6) ? draw_function(0) : args[0];
  const Polynomial factor =
      draws_.draw_one_in(3)
          ? make_indicator(make_same(z, other_state))
          : Polynomial::from_factors({{make_expr(form, args), draws_.draw_one_in(6) ? 2 : 1}});
  return bind_variable(z, make_number(factor * read_entry(masses, draw_state())));
}

Ref TermGenerator::draw_formula(int depth) {
  using enum Form;
  const std::array forms{nonnegative, nonnegative, positive,    positive, same, member,
                         negation,    conjunction, disjunction, all,      any};
  const Form form = forms[draws_.draw_integer(0, depth <= 0 ? 5 : std::ssize(forms) - 1)];
  return draw_application(form, form == nonnegative || form == positive ? depth + 1 : depth);
}

std::vector<Ref> TermGenerator::draw_arguments(Form form, int depth) {
  if (form == Form::sum && draws_.draw_one_in(2)) return {draw_summand_function(depth - 1)};
  if (form == Form::all || form == Form::any) return {draw_term(Shape::set, depth)};
  const FormSignature& signature = get_form_signatures()[static_cast<std::size_t>(form)];
  std::vector<Ref> args;
  args.reserve(signature.parameters.size());
  for (const Shape shape : signature.parameters) args.push_back(draw_term(shape, depth));
  if (signature.is_variadic) {
    for (long count = draws_.draw_integer(1, 2); count > 0; --count) {
      const Ref part = draws_.draw_one_in(4) ? args[0] : draw_formula(depth);
      args.push_back(draws_.draw_one_in(2) ? negate(part) : part);
    }
  }
  if (draws_.draw_one_in(5)) return args;
  if (form == Form::weight || form == Form::best_weight) {
    if (!draws_.draw_one_in(4)) args[1] = to_value(get_test_variable("r"));
    args[2] = make_number(draw_integer_term());
  }
  if (form == Form::power || form == Form::iterate) args[1] = make_number(draw_integer_term());
  if (form == Form::recurrence) args[2] = make_number(draw_integer_term());
  if (form == Form::cdf) args[0] = make_number(draw_integer_term());
  if (form == Form::max && draws_.draw_one_in(2)) args[1] = make_number(-args[0]->value);
  if (form == Form::exp && draws_.draw_one_in(2))
    args[0] = make_number(Fraction(draws_.draw_integer(-4, 4), 2) * make_log(args[0]->value));
  return args;
}

Ref TermGenerator::draw_term(Shape shape, int depth) {
  using enum Shape;
  switch (shape) {
    case number: return make_number(draw_polynomial(depth));
    case formula: return draw_formula(depth);
    case function: return draw_function(depth);
    case state:
      if (depth > 0 && draws_.draw_one_in(3)) return draw_application(Form::choice, depth);
      if (!draws_.draw_one_in(5)) return draw_variable(state);
      return make_nth_state(draws_.draw_integer(1, TermStore::get_current().get_min_state_count()));
    case table:
      return depth >= 0 && draws_.draw_one_in(2) ? draw_application(Form::iterate, depth)
                                                 : draw_variable(table);
    case loop: return draw_application(Form::loop, depth + 1);
    case set:
      if (draws_.draw_one_in(3)) return to_value(draw_variable(subset_variable));
      return draw_lambda(Sort::state, Sign::unknown, formula, depth);
    case predicate: {
      const Ref model = draws_.draw_element(variables_);
      return draw_lambda(model->sort, model->sign, formula, depth);
    }
    case pair_function: return draw_lambda(Sort::state, Sign::unknown, function, depth);
    case sequence: return draw_lambda(Sort::integer, Sign::nonnegative, function, depth);
    case progression: return draw_lambda(Sort::integer, Sign::nonnegative, number, depth);
    case recursion: return draw_lambda(Sort::real, Sign::unknown, progression, depth);
    case step: return draw_lambda(Sort::distribution, Sign::nonnegative, sequence, depth);
    case transform: return draw_lambda(Sort::distribution, Sign::nonnegative, function, depth);
    default: return draw_variable(shape);
  }
}

}  // namespace trilemma::general
