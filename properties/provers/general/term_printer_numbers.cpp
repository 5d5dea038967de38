#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "properties/provers/general/search.hpp"
#include "properties/provers/general/term_analysis.hpp"
#include "properties/provers/general/term_printer.hpp"

namespace trilemma::general {
namespace {

/// The summands of `term` whose coefficients have `sign`, times that sign.
Polynomial select_summands(const Polynomial& term, int sign) {
  std::vector<Summand> summands(term.begin(), term.end());
  std::erase_if(summands,
                [&](const Summand& summand) { return summand.coefficient.get_sign() != sign; });
  return sign * Polynomial(std::move(summands));
}

/// The powers that each summand of `term` has as a factor.
std::vector<Factor> find_common_factors(const Polynomial& term) {
  std::vector<Factor> factors = term.begin()->monomial->factors;
  for (const Summand& summand : term) {
    std::erase_if(factors, [&](Factor& factor) {
      const int exponent = summand.monomial->get_exponent(factor.atom);
      if (factor.atom->form == Form::exp) return exponent != factor.exponent;
      if (exponent == 0 || (exponent > 0) != (factor.exponent > 0)) return true;
      if (std::abs(exponent) < std::abs(factor.exponent)) factor.exponent = exponent;
      return false;
    });
  }
  return factors;
}

/// The product of a mass at `state` and the weights that curate it, among `factors`; else 1.
Polynomial find_masses(const std::vector<Factor>& factors, Ref state) {
  Polynomial masses = 1;
  for (const auto& [atom, exponent] : factors) {
    if (exponent == 1 && is_mass(atom, state) && masses == 1) masses = to_term(atom);
  }
  for (bool is_extended = true; is_extended;) {
    is_extended = false;
    for (const auto& [atom, exponent] : factors) {
      if (exponent != 1 || !is_weight(atom) || atom->args[3] != state ||
          atom->args[1]->depends_on(state) || atom->args[2]->depends_on(state) ||
          atom->args[0]->depends_on(state) || read_entry(atom->args[0], state) != masses ||
          masses == 1)
        continue;
      masses = masses * to_term(atom);
      is_extended = true;
    }
  }
  return masses;
}

}  // namespace

std::pair<Ref, Ref> TermPrinter::split_sum(Ref atom) {
  const Ref state = atom->args[0]->args[0];
  const Polynomial& body = atom->args[0]->get_operand(1);
  if (body.size() != 1) return {atom->args[0], make_whole_space()};
  std::vector<Factor> factors;
  std::vector<Ref> conditions;
  for (const Factor& factor : body.begin()->monomial->factors) {
    if (factor.atom->form == Form::indicator) {
      conditions.push_back(factor.atom->args[0]);
    } else {
      factors.push_back(factor);
    }
  }
  const Polynomial entry = Polynomial::from_factors(std::move(factors), body.begin()->coefficient);
  return {bind_variable(state, make_number(entry)), bind_variable(state, conjoin(conditions))};
}

TermPrinter::Text TermPrinter::format_number(const Polynomial& term) {
  if (!admit_subterm()) return {"..."};
  return format_folded(fold_aliases(term));
}

TermPrinter::Text TermPrinter::format_folded(const Polynomial& term) {
  if (term.is_zero()) return {"0"};
  if (const std::vector<Factor> common = find_common_factors(term);
      term.size() > 1 && !common.empty()) {
    const Text rest = format_folded(term.shift_exponents(common));
    return format_product(1, common, rest.enclose_below(Precedence::product));
  }
  std::vector<Summand> summands(term.begin(), term.end());
  std::ranges::stable_sort(summands, {}, [](const Summand& summand) {
    return std::pair(summand.coefficient.get_sign() < 0, summand.monomial->factors.empty());
  });
  Text result{"", Precedence::sum};
  for (const auto& [monomial, coefficient] : summands) {
    const int sign = coefficient.get_sign();
    Text product = format_product(coefficient * sign, monomial->factors);
    if (summands.size() == 1 && sign > 0) return product;
    if (result.text.empty()) {
      result.text = sign < 0 ? "-" : "";
    } else {
      result.text += sign < 0 ? " - " : " + ";
    }
    result.text += product.enclose_below(Precedence::product);
    if (remaining_subterms_ < 0) return {result.text + " ...", Precedence::sum};
  }
  return result;
}

TermPrinter::Text TermPrinter::format_product(Fraction coefficient,
                                              const std::vector<Factor>& factors,
                                              const std::string& last_factor) {
  // Names come first, then other constants, then what depends on a state, and indicators last.
  struct Part {
    std::tuple<bool, bool, int> order;
    Text text;
  };
  std::vector<Part> numerator;
  std::vector<Part> denominator;
  Polynomial exp_argument;
  for (const auto& [atom, exponent] : factors) {
    if (atom->form == Form::exp) {
      exp_argument = exp_argument + exponent * atom->get_operand();
      continue;
    }
    Text text = format_atom(atom);
    if (std::abs(exponent) != 1) {
      text = {fmt::format("{}^{}", text.enclose_below(Precedence::atom), std::abs(exponent)),
              Precedence::power};
    }
    const bool has_state = std::ranges::any_of(
        list_free_variables(atom), [](Ref variable) { return variable->sort == Sort::state; });
    const bool is_name = text.text.find_first_of("([") == std::string::npos;
    const int rank = is_name ? 0 : (atom->form == Form::power || is_mass(atom) ? 1 : atom->depth);
    (exponent > 0 ? numerator : denominator)
        .push_back({{atom->form == Form::indicator, has_state, rank}, std::move(text)});
  }
  if (!exp_argument.is_zero())
    numerator.push_back({{false, true, 1000}, {"exp(" + format_number(exp_argument).text + ")"}});
  if (!last_factor.empty()) numerator.push_back({{true, true, 1000}, {last_factor}});
  const auto join_parts = [](std::vector<Part>& parts, std::int64_t constant) {
    std::ranges::sort(parts, {},
                      [](const Part& part) { return std::tie(part.order, part.text.text); });
    if (constant != 1 || parts.empty())
      parts.insert(parts.begin(), {{}, {std::to_string(constant)}});
    if (parts.size() == 1) return parts[0].text;
    std::vector<std::string> texts;
    texts.reserve(parts.size());
    for (const Part& part : parts) texts.push_back(part.text.enclose_below(Precedence::product));
    return Text{fmt::format("{}", fmt::join(texts, " * ")), Precedence::product};
  };
  Text top = join_parts(numerator, coefficient.get_numerator());
  if (denominator.empty() && coefficient.is_integer()) return top;
  const Text bottom = join_parts(denominator, coefficient.get_denominator());
  return {top.enclose_below(Precedence::product) + " / " + bottom.enclose_below(Precedence::power),
          Precedence::product};
}

TermPrinter::Text TermPrinter::format_atom(Ref atom) {
  if (!admit_subterm()) return {"..."};
  const std::vector<Ref>& args = atom->args;
  const auto format_pointwise = [&](std::string_view name) {
    std::vector<std::string> operands;
    operands.reserve(args.size());
    for (const Ref arg : args) operands.push_back(format_number(arg->value).text);
    return Text{fmt::format("{}({})", name, fmt::join(operands, ", "))};
  };
  const Form form = atom->form;
  if (form == Form::variable) return format_variable(atom);
  if (form == Form::apply) return format_entry(format_table(args[0]), args[1]);
  if (is_weight(atom)) {
    // The language has no name for the factor by which best_of multiplies a mass.
    is_claim_text_ = is_claim_text_ && form == Form::weight;
    return format_entry(
        format_call(form == Form::weight ? "H" : "best_weight", {args.begin(), args.begin() + 3}),
        args[3]);
  }
  if (form == Form::sum) return format_sum_atom(atom);
  if (form == Form::indicator) return format_indicator(args[0]);
  if (form == Form::max) return format_max(atom);
  if (form == Form::recurrence) return format_recurrence(atom);
  if (form == Form::rate) return format_call("rate", args);
  if (form == Form::power) {
    const std::string base = format_number(args[0]->value).enclose_below(Precedence::atom);
    return {base + "^" + format_number(args[1]->value).enclose_below(Precedence::atom),
            Precedence::power};
  }
  if (form == Form::denominator) {
    const auto alias = alias_formats_.find(atom);
    const bool has_format = alias != alias_formats_.end() && !contains(active_aliases_, atom);
    const ScopedValue active(active_aliases_, with_item(active_aliases_, atom));
    if (!has_format) return format_number(args[0]->value);
    const FormatText format = alias->second;
    return format();
  }
  if (form == Form::root) return format_pointwise("sqrt");
  if (form == Form::cdf) return format_pointwise("binomial_cdf");
  return format_pointwise(get_form_signatures()[static_cast<std::size_t>(form)].name);
}

TermPrinter::Text TermPrinter::format_recurrence(Ref atom) {
  const Ref start = atom->args[0];
  const Ref step = atom->args[1];
  const std::string index = format_expr(atom->args[2]).text;
  if (const std::string* name =
          patterns_.find_name(make_expr(Form::recurrence, {start, step, make_number(0)}))) {
    is_claim_text_ = is_claim_text_ && !name->ends_with('\'');
    return {fmt::format("{}[{}]", *name, index)};
  }
  // A step that adds or multiplies by a term is a sum or a product, counted from 1.
  const Ref previous = step->args[0];
  const bool is_sum = start->value.is_zero();
  const Polynomial identity = is_sum ? 0 : 1;
  const Ref terms = apply_lambda(step, make_number(identity));
  const Polynomial& next = step->get_body()->get_operand(1);
  const Polynomial& term = read_entry(terms, to_value(step->get_body()->args[0]));
  if (start->value != identity ||
      next != (is_sum ? to_term(previous) + term : to_term(previous) * term)) {
    is_claim_text_ = false;
    return {fmt::format("{}[{}]", format_call("sequence", {start, step}).text, index)};
  }
  const Ref shifted =
      make_lambda([&](Ref counter) { return read_entry(terms, make_number(counter->value - 1)); },
                  Sort::integer, Sign::positive);
  const std::string counter = name_variable(shifted->args[0]);
  const std::string body = format_expr(shifted->get_body()).text;
  release_variable();
  return {fmt::format("{}({} in 1..{}: {})", is_sum ? "sum" : "product", counter, index, body)};
}

TermPrinter::Text TermPrinter::format_indicator(Ref formula) {
  if (implicit_state_ != nullptr && formula->depends_on(implicit_state_))
    return format_call("indicator", {bind_variable(implicit_state_, formula)});
  const std::string condition = format_expr(formula).text;
  if (indicators_ == Indicators::conditional) return {"(if " + condition + " then 1 else 0)"};
  is_claim_text_ = false;
  has_brackets_ = true;
  return {"[" + condition + "]"};
}

TermPrinter::Text TermPrinter::format_max(Ref atom) {
  const Polynomial& left = atom->get_operand(0);
  const Polynomial& right = atom->get_operand(1);
  if (left == -right) {
    // Of u and -u, the one with more positive summands, or else with a positive first summand.
    const auto get_order = [](const Polynomial& side) {
      return std::pair(select_summands(side, 1).size(),
                       !side.is_zero() && side.begin()->coefficient.get_sign() > 0);
    };
    return {"abs(" + format_number(get_order(left) < get_order(right) ? right : left).text + ")"};
  }
  const bool is_minimum = select_summands(left, 1).is_zero() && select_summands(right, 1).is_zero();
  const std::string first = format_number(is_minimum ? -left : left).text;
  const std::string second = format_number(is_minimum ? -right : right).text;
  if (is_minimum) return {fmt::format("-min({}, {})", first, second), Precedence::sum};
  return {fmt::format("max({}, {})", first, second)};
}

TermPrinter::Text TermPrinter::format_sum_atom(Ref atom) {
  const auto [function, set] = split_sum(atom);
  return format_sum(function, set);
}

TermPrinter::Text TermPrinter::format_sum(Ref function, Ref set) {
  const Ref state = function->args[0];
  const Polynomial& body = function->get_operand(1);
  if (body == 1) return format_call("size", {set});
  if (set->get_body() != make_true()) {
    const Text entries = format_expr(function);
    const Text domain = format_expr(set);
    // `p(A | B)` would read as a conditional probability.
    if (entries.precedence == Precedence::atom && !body.get_constant())
      return {fmt::format("{}({})", entries.text, domain.enclose_below(Precedence::intersection))};
    return {fmt::format("sum({} on {})", entries.text, domain.text)};
  }
  if (!body.is_zero()) {
    const Polynomial masses = find_masses(find_common_factors(body), state);
    if (masses != 1 && masses != body) {
      const Polynomial entry = body.shift_exponents(masses.begin()->monomial->factors);
      return format_call("E", {bind_variable(state, make_number(masses)),
                               bind_variable(state, make_number(entry))});
    }
  }
  return format_call("sum", {function});
}

Polynomial TermPrinter::reduce_inequality(const Polynomial& term) {
  if (term.size() < 2) return term;
  const Polynomial folded = fold_aliases(term);
  if (folded.is_zero()) return term;
  std::vector<Factor> common = find_common_factors(folded);
  std::erase_if(common, [](const Factor& factor) {
    return factor.atom->sign != Sign::positive || factor.atom->form == Form::denominator;
  });
  return term.shift_exponents(common) * (1 / folded.compute_scale());
}

TermPrinter::Sides TermPrinter::format_sides(const Polynomial& term) {
  const Polynomial folded = fold_aliases(term);
  const Polynomial lesser = select_summands(folded, -1);
  Text lesser_text = format_folded(lesser);
  return {std::move(lesser_text), format_folded(select_summands(folded, 1)),
          lesser.get_constant().has_value()};
}

}  // namespace trilemma::general
