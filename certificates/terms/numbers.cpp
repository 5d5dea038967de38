#include "certificates/terms/numbers.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "certificates/terms/formulas.hpp"
#include "certificates/terms/substitution.hpp"
#include "certificates/terms/summands.hpp"
#include "certificates/terms/term_store.hpp"

namespace trilemma::general {
namespace {

/// The largest constant exponent that is expanded.
constexpr std::int64_t max_expanded_exponent = 64;

bool is_small_integer(Fraction x, std::int64_t bound) {
  return x.is_integer() && std::abs(x.get_numerator()) <= bound;
}

Polynomial make_atom(Form form, const Polynomial& argument) {
  return Polynomial::from_atom(make_expr(form, {make_number(argument)}));
}

/// Multiplies each summand by `replace(factor)` in place of each factor that meets `is_replaced`.
template <typename Predicate, typename Replace>
Polynomial replace_factors(const Polynomial& term, const Predicate& is_replaced,
                           const Replace& replace) {
  std::vector<Summand> summands;
  for (const Summand& summand : term) {
    if (std::ranges::none_of(summand.monomial->factors, is_replaced)) {
      summands.push_back(summand);
      continue;
    }
    std::vector<Factor> kept = summand.monomial->factors;
    std::erase_if(kept, is_replaced);
    Polynomial product = Polynomial::from_factors(std::move(kept), summand.coefficient);
    for (const Factor& factor : summand.monomial->factors) {
      if (is_replaced(factor)) product = product * replace(factor);
    }
    append_summands(summands, product);
  }
  return Polynomial(std::move(summands));
}

/// Cancels a denominator that is common to all summands against their sum.
Polynomial cancel_denominators(const Polynomial& term) {
  const auto is_denominator = [](const Factor& factor) {
    return factor.atom->form == Form::denominator;
  };
  return std::ranges::any_of(term.find_content(), is_denominator)
             ? expand_denominators(to_single_summand(term))
             : term;
}

/// Small prime factors are split off, so that log(4) = 2 log(2).
Polynomial make_integer_log(std::int64_t n) {
  Polynomial result;
  for (std::int64_t divisor = 2; divisor < 100 && n > 1; ++divisor) {
    for (; n % divisor == 0; n /= divisor) result = result + make_atom(Form::log, divisor);
  }
  return n == 1 ? result : result + make_atom(Form::log, n);
}

}  // namespace

Polynomial expand_denominators(const Polynomial& term) {
  return replace_factors(
      term,
      [](const Factor& factor) {
        return factor.atom->form == Form::denominator && factor.exponent > 0;
      },
      [](const Factor& factor) {
        return raise_to_integer(expand_denominators(factor.atom->get_operand()), factor.exponent);
      });
}

Polynomial to_single_summand(const Polynomial& term) {
  if (term.size() <= 1) return term;
  const std::vector<Factor> content = term.find_content();
  const Polynomial rest = term.shift_exponents(content);
  if (const Polynomial expanded = expand_denominators(rest); expanded != rest)
    return Polynomial::from_factors(content) * to_single_summand(expanded);
  // P and -P get one name. The hash breaks the tie, so that the order of creation does not.
  const Summand& lead = *std::ranges::min_element(
      rest, {}, [](const Summand& summand) { return summand.monomial->hash; });
  const Fraction scale = rest.compute_scale() * lead.coefficient.get_sign();
  const Polynomial primitive = rest * (1 / scale);
  return Polynomial::from_factors(content, scale) *
         (primitive.size() <= 1 ? primitive : make_atom(Form::denominator, primitive));
}

Polynomial raise_to_integer(const Polynomial& base, std::int64_t exponent) {
  if (exponent == 1) return base;
  if (std::abs(exponent) > max_expanded_exponent)
    throw UnsupportedClaim("a constant exponent exceeds 64");
  Polynomial factor = base;
  if (exponent < 0 && !base.is_zero()) {
    const Polynomial single = to_single_summand(base);
    if (single.is_zero()) return 0;
    std::vector<Factor> inverse = single.begin()->monomial->factors;
    for (Factor& entry : inverse) entry.exponent = -entry.exponent;
    factor = expand_denominators(
        Polynomial::from_factors(std::move(inverse), 1 / single.begin()->coefficient));
  }
  Polynomial result = 1;
  for (std::int64_t i = 0; i < std::abs(exponent); ++i) result = result * factor;
  return result;
}

Polynomial divide(const Polynomial& numerator, const Polynomial& denominator) {
  return cancel_denominators(numerator * raise_to_integer(denominator, -1));
}

bool is_integer(const Polynomial& term) {
  const auto is_integer_factor = [](const Factor& factor) {
    const Sort sort = factor.atom->sort;
    return factor.exponent > 0 && (sort == Sort::integer || sort == Sort::pool);
  };
  return std::ranges::all_of(term, [&](const Summand& summand) {
    return summand.coefficient.is_integer() &&
           std::ranges::all_of(summand.monomial->factors, is_integer_factor);
  });
}

bool is_natural(const Polynomial& term) {
  return term.get_sign() != Sign::unknown && is_integer(term);
}

Sign get_sign_with_pools(const Polynomial& term) {
  // Each shifted variable is an indeterminate here: only the signs of the coefficients matter.
  const auto is_count = [](const Factor& factor) {
    const Ref atom = factor.atom;
    return atom->form == Form::variable && atom->sort != Sort::real &&
           atom->sign == Sign::positive && factor.exponent > 0;
  };
  const auto shift_count = [](const Factor& factor) {
    const int minimum = factor.atom->sort == Sort::pool ? 2 : 1;
    const std::string name = "excess" + std::to_string(minimum) + factor.atom->name;
    const Ref excess = make_variable(temporary_prefix + name, Sort::real, Sign::nonnegative);
    return raise_to_integer(minimum + Polynomial::from_atom(excess), factor.exponent);
  };
  return replace_factors(term, is_count, shift_count).get_sign();
}

Polynomial make_exp(const Polynomial& argument) {
  Polynomial result = 1;
  for (const auto& [monomial, coefficient] : argument) {
    const Factor first = monomial->factors.size() == 1 ? monomial->factors[0] : Factor{nullptr, 0};
    if (first.exponent == 1 && first.atom->form == Form::log &&
        first.atom->args[0]->sign == Sign::positive &&
        is_small_integer(coefficient, max_expanded_exponent)) {
      result = result * raise_to_integer(first.atom->get_operand(), coefficient.get_numerator());
      continue;
    }
    Fraction exponent = coefficient * exp_subdivision;
    if (!is_small_integer(exponent, 1 << 20)) exponent = coefficient.get_sign();
    const Polynomial part(std::vector{Summand{monomial, coefficient / exponent}});
    result = result * Polynomial::from_factors({{make_expr(Form::exp, {make_number(part)}),
                                                 static_cast<int>(exponent.get_numerator())}});
  }
  return result;
}

Polynomial make_log(const Polynomial& argument) {
  const Polynomial single = to_single_summand(argument);
  if (single.is_zero()) return 0;
  const auto [monomial, coefficient] = *single.begin();
  // log|u v| = [v != 0] log|u| + [u != 0] log|v|. `guard` is the indicator that the product of the
  // factors so far is not 0, and `result` is its logarithm.
  Polynomial result = make_integer_log(std::abs(coefficient.get_numerator())) -
                      make_integer_log(coefficient.get_denominator());
  Polynomial guard = 1;
  const auto add_factor = [&](const Polynomial& base, const Polynomial& logarithm) {
    const Polynomial is_nonzero = make_indicator(make_nonzero(base));
    result = is_nonzero * result + guard * logarithm;
    guard = guard * is_nonzero;
  };
  std::vector<Factor> unsigned_factors;
  for (const auto& [atom, exponent] : monomial->factors) {
    const Polynomial base = expand_denominators(Polynomial::from_atom(atom));
    if (atom->sign == Sign::unknown) {
      unsigned_factors.push_back({atom, exponent});
    } else if (atom->form == Form::exp) {
      add_factor(base, exponent * atom->get_operand());
    } else {
      add_factor(base, atom->form == Form::indicator ? 0 : exponent * make_atom(Form::log, base));
    }
  }
  if (unsigned_factors.empty()) return result;
  // These stay together with the coefficient's sign, so that a positive argument stays positive.
  const bool is_inverse = unsigned_factors.size() == 1 && unsigned_factors[0].exponent == -1;
  if (is_inverse) unsigned_factors[0].exponent = 1;
  const Polynomial rest =
      expand_denominators(Polynomial::from_factors(unsigned_factors, coefficient.get_sign()));
  add_factor(rest, (is_inverse ? -1 : 1) * make_atom(Form::log, rest));
  return result;
}

Polynomial make_power(const Polynomial& base, const Polynomial& exponent) {
  if (base == 1 || exponent.is_zero()) return 1;
  const auto [first, coefficient] = *exponent.begin();
  const Fraction offset = first->factors.empty() ? coefficient : 0;
  if (offset != 0 && is_natural(exponent) && is_small_integer(offset, max_expanded_exponent))
    return raise_to_integer(base, offset.get_numerator()) * make_power(base, exponent - offset);
  return Polynomial::from_atom(make_expr(Form::power, {make_number(base), make_number(exponent)}));
}

Polynomial make_max(const Polynomial& left, const Polynomial& right) {
  if ((left - right).get_sign() != Sign::unknown) return left;
  if ((right - left).get_sign() != Sign::unknown) return right;
  if (left == -right) {
    // |c u| = c |u| for c >= 0.
    std::vector<Factor> content = left.find_content();
    std::erase_if(content, [](const Factor& factor) { return factor.atom->sign == Sign::unknown; });
    if (const Fraction scale = left.compute_scale(); !content.empty() || scale != 1) {
      const Polynomial rest = expand_denominators(left.shift_exponents(content) * (1 / scale));
      return Polynomial::from_factors(content, scale) * make_max(rest, -rest);
    }
  }
  std::vector<Ref> args{make_number(left), make_number(right)};
  std::ranges::sort(args, {}, &Expr::hash);
  return Polynomial::from_atom(make_expr(Form::max, std::move(args)));
}

Polynomial make_ceil(const Polynomial& argument) {
  if (is_integer(argument)) return argument;
  const auto constant = argument.get_constant();
  if (!constant) return make_atom(Form::ceil, argument);
  // The division truncates, and the constant is not an integer.
  return constant->get_numerator() / constant->get_denominator() +
         (constant->get_sign() > 0 ? 1 : 0);
}

Polynomial make_indicator(Ref formula) {
  const Form form = formula->form;
  if (form == Form::conjunction) {
    Polynomial product = 1;
    for (const Ref part : formula->args) product = product * make_indicator(part);
    return product;
  }
  // Of a formula and its negation, only one gets an atom.
  const std::vector<Ref>& parts = formula->args;
  for (const Ref part : parts) {
    const Ref operand = part->form == Form::positive ? part->args[0] : part;
    TermStore::get_current().charge_steps(5 * operand->value.size());
  }
  if (form == Form::disjunction && parts.size() == 2 && parts[0]->form == Form::positive &&
      parts[1]->form == Form::positive && parts[0]->get_operand() == -parts[1]->get_operand())
    return Polynomial::from_atom(
        make_expr(Form::indicator, {make_nonzero(parts[0]->get_operand())}));
  const bool is_complement =
      form == Form::disjunction || form == Form::negation || form == Form::all ||
      (form == Form::nonnegative && (-formula->get_operand()).get_sign() != Sign::unknown) ||
      (form == Form::positive && formula->args[0]->sign == Sign::unknown);
  return is_complement ? 1 - make_indicator(negate(formula))
                       : Polynomial::from_atom(make_expr(Form::indicator, {formula}));
}

Ref make_nonzero_indicator(Ref atom) {
  if (atom->nonzero_indicator == nullptr) {
    atom->nonzero_indicator = make_expr(
        Form::indicator, {make_nonzero(expand_denominators(Polynomial::from_atom(atom)))});
  }
  return atom->nonzero_indicator;
}

}  // namespace trilemma::general
