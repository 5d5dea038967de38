#include "certificates/rules/general/axioms.hpp"
#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "certificates/terms/term_store.hpp"
#include "core/exact/interval.hpp"

namespace trilemma::general {
namespace {

Clauses list_exp_order_clauses(const Arguments& args) {
  const Polynomial& u = args[0]->value;
  const auto [v, condition] = expand_exponential(u);
  Clauses clauses;
  for (const bool is_strict : {false, true})
    clauses.push_back({conjoin({condition, make_sign(u, is_strict)}), make_sign(v - 1, is_strict)});
  for (const bool is_strict : {false, true})
    clauses.push_back({conjoin({condition, make_sign(v - 1, is_strict)}), make_sign(u, is_strict)});
  return clauses;
}

Clauses list_exp_tangent_clauses(const Arguments& args) {
  const Polynomial& u = args[0]->value;
  const auto [v, condition] = expand_exponential(u);
  return {{condition, make_at_least(v, 1 + u)},
          {conjoin({condition, make_nonzero(u)}), make_greater(v, 1 + u)}};
}

Clauses list_exp_cubic_clauses(const Arguments& args) {
  const Polynomial& u = args[0]->value;
  const auto [v, condition] = expand_exponential(u);
  return {{condition, make_at_least(6 * v, ((u + 3) * u + 6) * u + 6)}};
}

Clauses list_log_pade_clauses(const Arguments& args) {
  const Polynomial& u = args[0]->value;
  const auto [v, condition] = expand_exponential(u);
  return {{condition, make_at_least(2 * v * (v + 2) * u, (v - 1) * (5 * v + 1))}};
}

/// The arguments are u and s: the chord of exp from 0 to u, at s u.
Clauses list_exp_chord_clauses(const Arguments& args) {
  const Polynomial& u = args[0]->value;
  const Polynomial& s = args[1]->value;
  const auto [v, condition] = expand_exponential(u);
  const auto [inner, inner_condition] = expand_exponential(s * u);
  Clauses clauses;
  for (const bool is_strict : {false, true}) {
    for (const int sign : {1, -1}) {
      clauses.push_back(
          {conjoin({condition, inner_condition, make_sign(sign * s * (1 - s), is_strict),
                    is_strict ? make_nonzero(u) : make_true()}),
           make_sign(sign * (1 - s + s * v - inner), is_strict)});
    }
  }
  return clauses;
}

Clauses list_exp_log_clauses(const Arguments& args) {
  const Polynomial& u = args[0]->value;
  // The square keeps the atoms that make_exp(make_log(u)) would rewrite to u.
  const Polynomial half = make_exp(Fraction(1, 2) * make_log(u));
  const Polynomial root = normalize_expr(Form::root, args)->value;
  return {{make_greater(u), make_equal(half * half, u)},
          {make_greater(u), make_equal(half, root)},
          {make_greater(u), make_equal(2 * make_log(root), make_log(u))}};
}

Clauses list_max_clauses(const Arguments& args) {
  const Polynomial value = Polynomial::from_atom(make_expr(Form::max, args));
  const Polynomial& u = args[0]->value;
  const Polynomial& v = args[1]->value;
  return {{make_true(), make_at_least(value, u)},
          {make_true(), make_at_least(value, v)},
          {make_at_least(u, v), make_at_least(u, value)},
          {make_at_least(v, u), make_at_least(v, value)}};
}

Clauses list_ceil_clauses(const Arguments& args) {
  const Polynomial excess = make_ceil(args[0]->value) - args[0]->value;
  return {{make_true(), make_at_least(excess)}, {make_true(), make_greater(1, excess)}};
}

/// The arguments are u, a and b in a comparison of a sqrt(u) with b.
Clauses list_root_clauses(const Arguments& args) {
  const Polynomial& u = args[0]->value;
  const Polynomial& a = args[1]->value;
  const Polynomial& b = args[2]->value;
  const Polynomial root = normalize_expr(Form::root, {args[0]})->value;
  const Ref in_domain = make_at_least(u);
  Clauses clauses{{in_domain, make_at_least(root * root, u)},
                  {in_domain, make_at_least(u, root * root)}};
  for (const bool is_strict : {false, true}) {
    clauses.push_back(
        {conjoin({in_domain, make_at_least(a), make_sign(a * a * u - b * b, is_strict)}),
         make_sign(a * root - b, is_strict)});
    clauses.push_back(
        {conjoin({in_domain, make_at_least(b), make_sign(b * b - a * a * u, is_strict)}),
         make_sign(b - a * root, is_strict)});
  }
  return clauses;
}

Clauses list_power_clauses(const Arguments& args) {
  const Polynomial& u = args[0]->value;
  const Polynomial& n = args[1]->value;
  const Polynomial value = make_power(u, n);
  const Ref in_domain = conjoin({make_pool_condition(n, 0), make_at_least(u)});
  return {{conjoin({in_domain, make_greater(u)}), make_greater(value)},
          {in_domain, make_at_least(value)},
          {conjoin({in_domain, make_at_least(1, u)}), make_at_least(1, value)},
          {conjoin({in_domain, make_pool_condition(n, 1), make_at_least(1, u)}),
           make_at_least(u, value)},
          {in_domain, make_at_least(value, 1 + n * (u - 1))},
          {in_domain, make_at_least(make_exp(n * (u - 1)), value)},
          {conjoin({in_domain, make_greater(u)}), make_equal(value, make_exp(n * make_log(u)))},
          {conjoin({in_domain, make_greater(u)}), make_equal(make_log(value), n * make_log(u))}};
}

/// The arguments are u, v and n.
Clauses list_power_order_clauses(const Arguments& args) {
  const Polynomial& u = args[0]->value;
  const Polynomial& v = args[1]->value;
  const Polynomial& n = args[2]->value;
  const Polynomial gap = make_power(v, n) - make_power(u, n);
  const Ref in_domain = conjoin({make_pool_condition(n, 1), make_at_least(u)});
  return {{conjoin({make_pool_condition(n, 0), make_at_least(u), make_at_least(v, u)}),
           make_at_least(gap)},
          {conjoin({in_domain, make_greater(v, u)}), make_greater(gap)},
          {conjoin({in_domain, make_at_least(v)}),
           make_at_least(gap, n * make_power(u, n - 1) * (v - u))},
          {make_true(), make_equal(make_power(u * v, n), make_power(u, n) * make_power(v, n))}};
}

/// The arguments are u, m and n.
Clauses list_power_sum_clauses(const Arguments& args) {
  const Polynomial& u = args[0]->value;
  const Polynomial& m = args[1]->value;
  const Polynomial& n = args[2]->value;
  const Ref in_domain = conjoin({make_pool_condition(m, 0), make_pool_condition(n, 0)});
  return {{in_domain, make_equal(make_power(u, m + n), make_power(u, m) * make_power(u, n))},
          {in_domain, make_equal(make_power(make_power(u, m), n), make_power(u, m * n))}};
}

Clauses list_chernoff_clauses(const Arguments& args) {
  const Polynomial& n = args[0]->value;
  const Polynomial& v = args[1]->value;
  return {
      {conjoin({make_pool_condition(n, 0), make_at_least(v), make_at_least(1, v),
                make_at_least(n * v, 2 * args[2]->value)}),
       make_at_least(make_exp(Fraction(-1, 8) * n * v), normalize_expr(Form::cdf, args)->value)}};
}

Interval enclose_constant(const Polynomial& term) {
  constexpr Bits bits{128};
  Interval total(bits);
  for (const auto& [monomial, coefficient] : term) {
    Interval product =
        Interval(coefficient.get_numerator(), bits) / Interval(coefficient.get_denominator(), bits);
    for (const auto& [atom, exponent] : monomial->factors) {
      TermStore::get_current().charge_steps(10'000);
      const Form form = atom->form;
      require_side_condition(
          form == Form::exp || form == Form::log || form == Form::root || form == Form::denominator,
          "an enclosure is of a constant in exp, log and sqrt");
      Interval base = enclose_constant(atom->get_operand());
      require_side_condition(
          base.is_bounded() && (base.is_positive() || (form != Form::log && form != Form::root)),
          "an argument is not certainly in the domain");
      if (form != Form::denominator)
        base = form == Form::exp ? exp(base) : (form == Form::log ? log(base) : sqrt(base));
      const Interval power = pow(base, static_cast<unsigned long>(std::abs(exponent)));
      require_side_condition(exponent > 0 || !power.contains_zero(), "a divisor may be 0");
      product = exponent > 0 ? product * power : product / power;
    }
    total = total + product;
  }
  return total;
}

Clauses list_enclosure_clauses(const Arguments& args) {
  require_side_condition(enclose_constant(args[0]->value).is_positive(),
                         "the constant is not certainly positive");
  return {{make_true(), make_greater(args[0]->value)}};
}

}  // namespace

Exponential expand_exponential(const Polynomial& argument) {
  Exponential result{1, make_true()};
  for (const Summand& summand : argument) {
    const std::vector<Factor>& factors = summand.monomial->factors;
    if (factors.size() == 1 && factors[0].exponent == 1 && factors[0].atom->form == Form::log &&
        summand.coefficient.is_integer()) {
      const Polynomial& base = factors[0].atom->get_operand();
      result.value = result.value * raise_to_integer(base, summand.coefficient.get_numerator());
      result.condition = conjoin({result.condition, make_greater(base)});
    } else {
      result.value = result.value * make_exp(Polynomial(std::vector{summand}));
    }
  }
  return result;
}

std::vector<Axiom> list_function_axioms() {
  using enum Shape;
  return {{"exp_order", {number}, list_exp_order_clauses},
          {"exp_tangent", {number}, list_exp_tangent_clauses},
          {"exp_cubic", {number}, list_exp_cubic_clauses},
          {"log_pade", {number}, list_log_pade_clauses},
          {"exp_chord", {number, number}, list_exp_chord_clauses},
          {"exp_log", {number}, list_exp_log_clauses},
          {"max", {number, number}, list_max_clauses},
          {"ceil", {number}, list_ceil_clauses},
          {"root", {number, number, number}, list_root_clauses},
          {"power", {number, number}, list_power_clauses},
          {"power_order", {number, number, number}, list_power_order_clauses},
          {"power_sum", {number, number, number}, list_power_sum_clauses},
          {"chernoff", {number, number, number}, list_chernoff_clauses},
          {"enclosure", {number}, list_enclosure_clauses}};
}

}  // namespace trilemma::general
