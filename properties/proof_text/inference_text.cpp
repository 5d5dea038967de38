#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "properties/proof_text/axiom_descriptions.hpp"
#include "properties/proof_text/outline_writer.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {

namespace {

/// Divides `terms` by the positive monomial that all their summands share.
void cancel_common_factor(std::vector<Polynomial>& terms) {
  std::map<Ref, int> exponents;
  std::int64_t divisor = 0;
  for (const Ref atom : list_atoms(terms.at(0))) {
    if (atom->sign == Sign::positive) exponents[atom] = std::numeric_limits<int>::max();
  }
  for (const Polynomial& term : terms) {
    for (const auto& [monomial, coefficient] : term) {
      divisor = std::gcd(divisor, coefficient.is_integer() ? coefficient.get_numerator() : 1);
      for (auto& [atom, exponent] : exponents)
        exponent = std::min(exponent, std::max(0, monomial->get_exponent(atom)));
    }
  }
  std::vector<Factor> common;
  common.reserve(exponents.size());
  for (const auto& [atom, exponent] : exponents) common.push_back({atom, exponent});
  for (Polynomial& term : terms)
    term = term.shift_exponents(common) * Fraction(1, std::max<std::int64_t>(divisor, 1));
}

}  // namespace

std::string OutlineWriter::describe_inference(const OutlineStep& step) {
  const std::string& rule = proof_.nodes[step.node].rule;
  std::string reason;
  // A node may also use the contrapositive of a clause, which only the axiom's name describes.
  if (is_inequality(step.formula)) {
    if (rule == "combine") reason = describe_combination(step);
    if (rule == "product") reason = describe_product(step);
    if (rule == "quadratic" && get_argument(step.node, 1)->value.is_zero() &&
        get_argument(step.node, 2)->value.is_zero() && get_argument(step.node, 0)->value == 1)
      reason = fmt::format("The square of {} is nonnegative",
                           printer_.format_term(get_argument(step.node, 3)));
    if (rule == "sum" || rule == "double_sum") reason = describe_sum(step);
  }
  if (reason.empty()) reason = describe_axiom(step);
  return fmt::format("{}: {}.", reason, format_fact(step.formula));
}

std::string OutlineWriter::describe_axiom(const OutlineStep& step) {
  const GeneralProof::Node& node = proof_.nodes[step.node];
  const AxiomDescription* description = find_axiom_description(node.rule);
  std::vector<std::string> values;
  for (std::size_t i = 0; description != nullptr && i < description->parameters.size(); ++i) {
    if (i < node.arguments.size() && !description->parameters[i].empty())
      values.push_back(fmt::format("{} = {}", description->parameters[i],
                                   printer_.format_term(get_argument(step.node, i))));
  }
  return fmt::format("By {}{}{}", node.rule, values.empty() ? "" : " at " + join_phrases(values),
                     format_citations(", using ", step.citations));
}

bool OutlineWriter::is_stated_by(Ref fact, const Citations& citations) {
  if (citations.size() != 1) return false;
  const auto [kind, index] = *citations.begin();
  if (kind == Citation::Kind::induction_hypothesis)
    return fact == induction_hypothesis_ && printer_.format_term(fact) == format_fact(fact);
  if (kind != Citation::Kind::step) return false;
  const OutlineStep& source = outline_.steps[index];
  return source.kind == OutlineStep::Kind::inference && is_inequality(source.formula) &&
         source.formula->args[0] == fact->args[0];
}

std::string OutlineWriter::cite_fact(const OutlineStep& step, const Polynomial& term,
                                     Polynomial& multiplier, Citations& remaining) {
  for (const Ref fact : {make_at_least(term), make_greater(term)}) {
    for (const std::size_t child : proof_.nodes[step.node].children) {
      const Ref premise = replayed_.terms[proof_.nodes[child].conclusion];
      if (!is_inequality(fact) || !contains(split_formula(premise, Form::conjunction), fact))
        continue;
      const Citations& citations = outline_.node_citations[child];
      for (const Citation& citation : citations) remaining.erase(citation);
      const Polynomial printed = get_printed_term(fact);
      const std::optional<Polynomial> ratio = find_multiplier(term, printed);
      if (!ratio) return format_inline_fact(term, is_strict(fact), citations);
      multiplier = multiplier * *ratio;
      return is_stated_by(fact, citations)
                 ? format_citations(citations)
                 : format_inline_fact(printed, is_strict(fact), citations);
    }
  }
  return format_inline_fact(term, term.get_sign() == Sign::positive);
}

std::string OutlineWriter::format_inline_fact(const Polynomial& term, bool is_strict,
                                              const Citations& citations) {
  has_inline_facts_ = true;
  const std::string text = printer_.format_inequality(term, is_strict);
  return "{" + text + format_citations(", by ", citations) + "}";
}

std::string OutlineWriter::describe_combination(const OutlineStep& step) {
  const Polynomial& goal = get_argument(step.node, 0)->value;
  const std::optional<Polynomial> scale = find_multiplier(goal, get_printed_term(step.formula));
  if (!scale || make_sign(goal, is_strict(step.formula)) != step.formula) return "";
  // The printed conclusion times coefficients[0] is the sum of coefficients[i + 1] times facts[i].
  std::vector<Polynomial> coefficients{get_argument(step.node, 1)->value * *scale};
  std::vector<std::string> facts;
  Citations remaining = step.citations;
  const auto add_fact = [&](Polynomial multiplier, const Polynomial& fact) {
    facts.push_back(cite_fact(step, fact, multiplier, remaining));
    coefficients.push_back(std::move(multiplier));
  };
  Polynomial remainder = get_argument(step.node, 1)->value * goal;
  for (std::size_t i = 2; i < proof_.nodes[step.node].arguments.size(); i += 2) {
    const Polynomial& multiplier = get_argument(step.node, i)->value;
    const Polynomial& fact = get_argument(step.node, i + 1)->value;
    remainder = remainder - multiplier * fact;
    add_fact(multiplier, fact);
  }
  if (!remainder.is_zero()) add_fact(1, remainder);
  if (facts.empty()) return "";
  cancel_common_factor(coefficients);

  std::vector<std::string> products;
  std::vector<std::string> addends;
  for (std::size_t i = 0; i < facts.size(); ++i) {
    if (coefficients[i + 1] == 1) {
      addends.push_back(facts[i]);
    } else {
      products.push_back(facts[i] + " by " + printer_.format_factor(coefficients[i + 1]));
    }
  }
  std::string text = "Multiply " + join_phrases(products);
  if (products.empty()) {
    text = (addends.size() == 1 ? "Take " : "Add ") + join_phrases(addends);
  } else if (facts.size() > 1) {
    text += addends.empty() ? ", and add" : ", and add " + join_phrases(addends);
  }
  if (coefficients[0] != 1) text += ", then divide by " + printer_.format_factor(coefficients[0]);
  // What remains shows the signs of the multipliers and of the divisor.
  return text + format_citations(", with signs from ", remaining);
}

std::string OutlineWriter::describe_product(const OutlineStep& step) {
  const Polynomial& left = get_argument(step.node, 0)->value;
  const Polynomial& right = get_argument(step.node, 1)->value;
  if (make_sign(left * right, is_strict(step.formula)) != step.formula) return "";
  if (step.citations.size() == 1 && step.citations.begin()->kind == Citation::Kind::step) {
    const OutlineStep& source = outline_.steps[step.citations.begin()->index];
    if (source.kind == OutlineStep::Kind::inference && is_inequality(source.formula) &&
        !is_strict(step.formula)) {
      if (const auto multiplier =
              find_multiplier(get_printed_term(step.formula), get_printed_term(source.formula)))
        return fmt::format("Multiply {} by {}", format_citations(step.citations),
                           printer_.format_factor(*multiplier));
    }
  }
  const std::string first = printer_.format_factor(printer_.reduce_inequality(left));
  const std::string second = printer_.format_factor(printer_.reduce_inequality(right));
  return fmt::format("By the signs of {} and {}{}", first, second,
                     format_citations(", using ", step.citations));
}

std::string OutlineWriter::describe_sum(const OutlineStep& step) {
  const Ref function = get_argument(step.node, 0);
  const bool is_double = proof_.nodes[step.node].rule == "double_sum";
  const Clauses clauses = instantiate_axiom(proof_.nodes[step.node].rule, {function});
  if (std::ranges::count(clauses, step.formula, &Clause::conclusion) == 0) return "";
  const Temporary x;
  const Temporary y;
  const Polynomial body = is_double ? read_entry(apply_lambda(function, x), y) +
                                          read_entry(apply_lambda(function, y), x)
                                    : read_entry(function, x);
  Citations remaining = step.citations;
  std::string states = printer_.name_variable(x);
  if (is_double) states += " and " + printer_.name_variable(y);
  // The step that fixes the states may show the summand without a nonnegative factor.
  std::string inequality;
  for (const Citation& citation : step.citations) {
    if (citation.kind != Citation::Kind::step || !inequality.empty()) continue;
    const OutlineStep& scope = outline_.steps[citation.index];
    if (scope.kind != OutlineStep::Kind::scope || scope.formula->form != Form::nonnegative ||
        scope.entries.size() != (is_double ? 2U : 1U) ||
        !std::ranges::all_of(scope.entries,
                             [](Ref entry) { return has_shape(entry, Shape::state); }))
      continue;
    const Ref printed = make_number(get_printed_term(scope.formula));
    const std::optional<Polynomial> factor = find_multiplier(
        body, substitute(substitute(printed, scope.entries[0], x), scope.entries.back(), y)->value);
    if (!factor) continue;
    inequality = format_citations({citation});
    if (const Ref number = make_number(*factor); number->depends_on(x) || number->depends_on(y))
      inequality += " times " + printer_.format_factor(*factor);
    remaining.erase(citation);
  }
  if (inequality.empty()) inequality = format_inline_fact(body, false);
  if (is_double) printer_.release_variable();
  printer_.release_variable();
  return fmt::format("Sum the pointwise inequality {} over {}{}", inequality, states,
                     format_citations(", using ", remaining));
}

}  // namespace trilemma::general
