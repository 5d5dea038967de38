#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "certificates/parsing/term_reader.hpp"
#include "properties/provers/general/term_analysis.hpp"
#include "properties/provers/general/term_printer.hpp"

namespace trilemma::general {
namespace {

/// Removes the conjuncts of `formula` from `parts`, if they are all there.
bool remove_conjuncts(std::vector<Ref>& parts, Ref formula) {
  const std::vector<Ref> conjuncts = split_formula(formula, Form::conjunction);
  if (conjuncts.empty() ||
      !std::ranges::all_of(conjuncts, [&](Ref conjunct) { return contains(parts, conjunct); }))
    return false;
  std::erase_if(parts, [&](Ref part) { return contains(conjuncts, part); });
  return true;
}

bool are_opposite(Ref first, Ref second, Form form) {
  return first->form == form && second->form == form &&
         first->get_operand() == -second->get_operand();
}

/// Whether `formula` is `u != 0`.
bool is_disequation(Ref formula) {
  return formula->form == Form::disjunction && formula->args.size() == 2 &&
         are_opposite(formula->args[0], formula->args[1], Form::positive);
}

}  // namespace

TermPrinter::Text TermPrinter::format_formula(Ref formula) {
  if (!admit_subterm()) return {"..."};
  if (formula == make_true() || formula == make_false())
    return {formula == make_true() ? "0 == 0" : "0 == 1", Precedence::comparison};
  const std::vector<Ref>& args = formula->args;
  const Form form = formula->form;
  if (form == Form::conjunction) return format_conjunction(args);
  if (form == Form::all || form == Form::any) return format_quantifier(formula);
  for (const Ref state : patterns_.get_subterms(formula).states) {
    std::vector<Ref> parts{formula};
    if (const std::optional<Text> set = extract_set(parts, state, false))
      return {format_expr(state).text + " in " + set->text, Precedence::comparison};
  }
  if (form == Form::disjunction) return format_disjunction(formula);
  if (is_inequality(formula)) {
    const Polynomial& term = formula->get_operand();
    // A term that is nonnegative by its form is at most 0 only if it is 0.
    if (!is_strict(formula) && (-term).get_sign() != Sign::unknown)
      return {format_number(-term).text + " == 0", Precedence::comparison};
    return format_relation(term, is_strict(formula) ? "<" : "<=", false);
  }
  if (form == Form::decays) return format_call("decays", args);
  if (form == Form::converges) {
    is_claim_text_ = false;
    return {format_call("limit", args).text + " exists", Precedence::comparison};
  }
  const bool is_negated = form == Form::negation;
  const Ref literal = is_negated ? args[0] : formula;
  if (literal->form == Form::same) {
    const std::string first = format_expr(literal->args[0]).text;
    return {first + (is_negated ? " != " : " == ") + format_expr(literal->args[1]).text,
            Precedence::comparison};
  }
  if (literal->form == Form::member) {
    const std::string state = format_expr(literal->args[1]).text;
    return {state + (is_negated ? " in X - " : " in ") + format_variable(literal->args[0]).text,
            Precedence::comparison};
  }
  return {"not " + format_formula(literal).enclose_below(Precedence::atom),
          Precedence::conjunction};
}

TermPrinter::Text TermPrinter::format_conjunction(std::vector<Ref> parts) {
  // Removes the first conjunct, and the others that its text covers.
  const auto format_first = [&]() -> Text {
    const Ref first = parts[0];
    const auto opposite = std::ranges::find_if(
        parts, [&](Ref other) { return are_opposite(first, other, Form::nonnegative); });
    if (opposite != parts.end()) {
      parts.erase(opposite);
      std::erase(parts, first);
      return format_relation(-first->get_operand(), "==", false);
    }
    for (const Ref state : patterns_.get_subterms(first).states) {
      std::vector<Ref> rest = parts;
      const std::optional<Text> set = extract_set(rest, state, false);
      if (!set || contains(rest, first)) continue;
      parts = std::move(rest);
      return {format_expr(state).text + " in " + set->text, Precedence::comparison};
    }
    std::erase(parts, first);
    return format_formula(first);
  };
  Text result = format_first();
  while (!parts.empty()) {
    const std::string left = result.enclose_below(Precedence::conjunction);
    if (remaining_subterms_ < 0) return {left + " and ...", Precedence::conjunction};
    result = {left + " and " + format_first().enclose_below(Precedence::conjunction),
              Precedence::conjunction};
  }
  return result;
}

TermPrinter::Text TermPrinter::format_disjunction(Ref formula) {
  if (is_disequation(formula)) return format_relation(formula->args[0]->get_operand(), "!=", false);
  std::vector<Ref> parts = formula->args;
  std::vector<Ref> conclusion{parts.back()};
  parts.pop_back();
  if (parts.empty()) return format_formula(conclusion[0]);
  if (are_opposite(parts.back(), conclusion[0], Form::positive)) {
    conclusion.insert(conclusion.begin(), parts.back());
    parts.pop_back();
  }
  const std::string premise =
      format_formula(negate(disjoin(parts))).enclose_below(Precedence::disjunction);
  return {premise + " implies " +
              format_formula(disjoin(conclusion)).enclose_below(Precedence::disjunction),
          Precedence::implication};
}

TermPrinter::Text TermPrinter::format_quantifier(Ref formula) {
  const bool is_universal = formula->form == Form::all;
  const Ref variable = formula->args[0]->args[0];
  Ref body = formula->args[0]->get_body();
  const std::string name = name_variable(variable);
  std::string head = name;
  if (variable->sort == Sort::state) {
    std::vector<Ref> parts = split_formula(is_universal ? negate(body) : body, Form::conjunction);
    // The last part is the statement, unless it belongs to the domain of an `exists`.
    std::vector<Ref> last;
    if (is_universal && !parts.empty()) {
      last.push_back(parts.back());
      parts.pop_back();
    }
    const Text domain = extract_set(parts, variable, true).value_or(Text{"X"});
    parts.insert(parts.end(), last.begin(), last.end());
    if (parts.empty() && !is_universal) {
      release_variable();
      return {domain.text + " != empty", Precedence::comparison};
    }
    body = is_universal ? negate(conjoin(parts)) : conjoin(parts);
    head += " in " + domain.text;
  } else if (!is_round_variable(variable)) {
    is_claim_text_ = false;
    head = describe_range(variable) + " " + name;
  }
  const Text text = format_formula(body);
  release_variable();
  // `exists x in S: P implies Q` would be refused as ambiguous.
  const bool is_enclosed = !is_universal && text.precedence == Precedence::implication;
  return {fmt::format("{} {}: {}", is_universal ? "forall" : "exists", head,
                      is_enclosed ? text.enclose_below(Precedence::atom) : text.text),
          Precedence::quantifier};
}

TermPrinter::Text TermPrinter::format_relation(const Polynomial& term, std::string_view relation,
                                               bool is_exact) {
  std::optional<Sides> written = find_written_sides(term, relation == "<", is_exact);
  const Sides sides =
      written ? std::move(*written) : format_sides(is_exact ? term : reduce_inequality(term));
  if (!sides.is_lesser_constant)
    return {fmt::format("{} {} {}", sides.lesser.text, relation, sides.greater.text),
            Precedence::comparison};
  std::string reversed(relation);
  std::ranges::replace(reversed, '<', '>');
  return {fmt::format("{} {} {}", sides.greater.text, reversed, sides.lesser.text),
          Precedence::comparison};
}

std::optional<TermPrinter::Sides> TermPrinter::find_written_sides(const Polynomial& term,
                                                                  bool is_strict, bool is_exact) {
  const Ref number = make_number(term);
  const Ref formula = make_sign(term, is_strict);
  if (!is_inequality(formula)) return std::nullopt;
  VariableSet constants;
  for (const Ref variable : list_free_variables(number)) {
    if (is_constant(variable)) constants |= variable->free_variables;
  }
  const Graph& graph = patterns_.get_claim().graph;
  for (const Pattern& pattern : patterns_.comparisons) {
    if ((constants & ~pattern.term->free_variables).any()) continue;
    for (const PatternInstance& instance : patterns_.list_instances(pattern, number)) {
      for (const std::size_t lesser : {0U, 1U}) {
        const Polynomial difference =
            instance.substitute_values(pattern.term)->value * (lesser == 0 ? 1 : -1);
        // Without is_exact, the sides may differ from `term` by a positive factor.
        if (difference != term &&
            (is_exact || term.size() <= 2 || difference.size() != term.size() ||
             make_sign(difference, is_strict) != formula))
          continue;
        const std::vector<NodeId>& sides = graph[pattern.node].args;
        const Ref lesser_term = pattern.terms->find_term(sides[lesser]);
        Text lesser_text = format_node(instance, sides[lesser]);
        return Sides{std::move(lesser_text), format_node(instance, sides[1 - lesser]),
                     lesser_term->value.get_constant().has_value()};
      }
    }
  }
  return std::nullopt;
}

TermPrinter::Text TermPrinter::format_set(Ref set) {
  if (!admit_subterm()) return {"..."};
  if (set->get_body() == make_false()) return {"empty"};
  std::vector<Ref> parts = split_formula(set->get_body(), Form::conjunction);
  const std::string name = name_variable(set->args[0]);
  Text text = extract_set(parts, set->args[0], true).value_or(Text{"X"});
  if (!parts.empty())
    text = {fmt::format("{{{} in {}: {}}}", name, text.text, format_formula(conjoin(parts)).text)};
  release_variable();
  return text;
}

std::vector<TermPrinter::Membership> TermPrinter::list_memberships(const std::vector<Ref>& parts,
                                                                   Ref state, bool is_domain) {
  const Ref formula = conjoin(parts);
  std::vector<Membership> memberships;
  for (const Pattern& pattern : patterns_.sets) {
    if (pattern.name.empty() || pattern.name == hidden_name_ ||
        (pattern.term->free_variables & ~formula->free_variables).any())
      continue;
    // Outside a domain, `p(x) > 0` is clearer than a name for the support.
    const Ref is_member = apply_lambda(pattern.term, state);
    if (!is_domain && is_inequality(is_member) && is_member->get_operand().size() == 1) continue;
    memberships.push_back({is_member, [this, &pattern] {
                             is_claim_text_ = is_claim_text_ && pattern.terms->suffix.empty();
                             return Text{pattern.name};
                           }});
  }
  const auto is_free_of_state = [&](Ref expr) {
    return expr != state && (state->form != Form::variable || !expr->depends_on(state));
  };
  for (const Ref choice : patterns_.get_subterms(formula).states) {
    if (choice->form != Form::choice || !is_free_of_state(choice)) continue;
    const Ref is_best =
        make_at_least(read_entry(choice->args[0], state), read_entry(choice->args[0], choice));
    // Elsewhere, a comparison with the extremum is clearer than the set of a second extremum.
    if (is_inequality(is_best) && (is_domain || state->form != Form::choice))
      memberships.push_back({conjoin({apply_lambda(choice->args[1], state), is_best}),
                             [this, choice] { return format_extremum("arg", choice); }});
  }
  std::ranges::stable_sort(memberships, std::greater(), [](const Membership& membership) {
    return split_formula(membership.formula, Form::conjunction).size();
  });
  for (const Ref part : is_domain ? parts : std::vector<Ref>()) {
    for (const Ref literal : {part, negate(part)}) {
      const std::vector<Ref>& args = literal->args;
      if (literal->form == Form::member && args[1] == state)
        memberships.push_back({literal, [this, literal] { return format_expr(literal->args[0]); }});
      if (literal->form == Form::same && contains(args, state)) {
        const Ref other = args[0] == state ? args[1] : args[0];
        if (is_free_of_state(other))
          memberships.push_back(
              {literal, [this, other] { return Text{"{" + format_expr(other).text + "}"}; }});
      }
      if (literal->form != Form::positive) continue;
      for (const Ref atom : list_atoms(literal->get_operand())) {
        if (is_mass(atom, state) && literal->get_operand() == to_term(atom))
          memberships.push_back(
              {literal, [this, atom] { return format_call("support", {atom->args[0]}); }});
      }
    }
  }
  return memberships;
}

std::optional<TermPrinter::Text> TermPrinter::extract_set(std::vector<Ref>& parts, Ref state,
                                                          bool is_domain) {
  const std::vector<Membership> memberships = list_memberships(parts, state, is_domain);
  std::optional<Text> result;
  for (const Membership& membership : memberships) {
    if (!remove_conjuncts(parts, membership.formula)) continue;
    const Text set = membership.format();
    result = result ? Text{result->text + " & " + set.text, Precedence::intersection} : set;
  }
  for (const Membership& membership : memberships) {
    if (!remove_conjuncts(parts, negate(membership.formula))) continue;
    const std::string whole = result ? result->enclose_below(Precedence::sum) : "X";
    result = {whole + " - " + membership.format().text, Precedence::sum};
  }
  return result;
}

std::string describe_range(Ref variable) {
  std::string sort(sort_names.at(static_cast<std::size_t>(variable->sort)));
  if (is_round_variable(variable)) return "round";
  const Sign implied_sign =
      variable->sort == Sort::pool
          ? Sign::positive
          : (variable->sort == Sort::distribution ? Sign::nonnegative : Sign::unknown);
  if (variable->sign == implied_sign) return sort;
  return std::string(sign_names.at(static_cast<std::size_t>(variable->sign))) + " " + sort;
}

}  // namespace trilemma::general
