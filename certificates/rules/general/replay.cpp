#include "certificates/rules/general/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "certificates/rules/general/axioms.hpp"
#include "certificates/terms/formulas.hpp"
#include "certificates/terms/term_store.hpp"
#include "core/language/limits.hpp"

namespace trilemma::general {
namespace {

/// A set of formulas that are taken as true, closed under unit propagation.
class Propagation {
 public:
  /// Returns whether the formulas contradict each other.
  bool find_conflict(std::vector<Ref> queue) {
    while (!queue.empty()) {
      for (const Ref formula : std::exchange(queue, {})) {
        if (!add_formula(formula)) return true;
      }
      for (const Ref clause : std::exchange(clauses_, {})) {
        std::vector<Ref> open_parts = clause->args;
        std::erase_if(open_parts, [&](Ref part) { return evaluate_formula(part) == false; });
        if (open_parts.empty()) return true;
        if (open_parts.size() == 1) {
          queue.push_back(open_parts[0]);
        } else {
          clauses_.push_back(clause);
        }
      }
    }
    return false;
  }

 private:
  /// Returns false on a conflict.
  bool add_formula(Ref formula) {
    if (evaluate_formula(formula) == false) return false;
    if (!truths_.insert(formula).second) return true;
    if (formula->form == Form::disjunction) clauses_.push_back(formula);
    if (formula->form == Form::positive)
      return add_formula(make_expr(Form::nonnegative, formula->args));
    return formula->form != Form::conjunction ||
           std::ranges::all_of(formula->args, [&](Ref part) { return add_formula(part); });
  }

  std::optional<bool> evaluate_formula(Ref formula) const {
    TermStore::get_current().charge_steps(40);
    if (truths_.contains(negate(formula))) return false;
    if (truths_.contains(formula)) return true;
    if (formula->form != Form::conjunction && formula->form != Form::disjunction)
      return std::nullopt;
    const bool deciding_value = formula->form == Form::disjunction;
    std::optional<bool> result = !deciding_value;
    for (const Ref part : formula->args) {
      const std::optional<bool> value = evaluate_formula(part);
      if (value == deciding_value) return value;
      if (!value) result.reset();
    }
    return result;
  }

  std::unordered_set<Ref> truths_;
  std::vector<Ref> clauses_;
};

/// `conclusion` is true for all values of the variables that make the assumptions true.
struct Theorem {
  Ref conclusion = nullptr;
  std::vector<Ref> assumptions;
};

Theorem check_node(const GeneralProof::Node& node, const std::vector<Ref>& terms,
                   const std::vector<Theorem>& theorems) {
  Theorem result{get_entry(terms, node.conclusion)};
  require_side_condition(has_shape(result.conclusion, Shape::formula),
                         "the conclusion is no formula");
  Arguments args;
  for (const std::size_t index : node.arguments) args.push_back(get_entry(terms, index));
  std::vector<Ref> facts;
  for (const std::size_t index : node.children) {
    const Theorem& child = get_entry(theorems, index);
    facts.push_back(child.conclusion);
    TermStore::get_current().charge_steps(50 * child.assumptions.size());
    TermStore::get_current().charge_bytes(sizeof(Ref) * child.assumptions.size());
    result.assumptions.insert(result.assumptions.end(), child.assumptions.begin(),
                              child.assumptions.end());
  }
  std::ranges::sort(result.assumptions, {}, &Expr::id);
  result.assumptions.erase(std::ranges::unique(result.assumptions).begin(),
                           result.assumptions.end());
  const auto require_arguments = [&](std::initializer_list<Shape> parameters) {
    require_shapes(node.rule, args, parameters, false);
  };
  if (node.rule == "assume") {
    require_arguments({});
    result.assumptions.push_back(result.conclusion);
    return result;
  }
  if (node.rule == "discharge") {
    require_arguments({Shape::formula});
    std::erase(result.assumptions, args[0]);
    for (Ref& fact : facts) fact = make_implication(args[0], fact);
  } else if (node.rule == "generalize") {
    require_arguments({Shape::predicate, Shape::variable});
    const Ref bound = args[0]->args[0];
    const Ref variable = args[1];
    require_side_condition(variable->name.starts_with(eigenvariable_prefix) &&
                               variable->sort == bound->sort && variable->sign == bound->sign,
                           "the variable is not an eigenvariable of the predicate's range");
    const auto mentions_variable = [&](Ref expr) { return expr->depends_on(variable); };
    require_side_condition(
        !mentions_variable(args[0]) && std::ranges::none_of(result.assumptions, mentions_variable),
        "the eigenvariable is not fresh");
    require_side_condition(follows_by_propagation(facts, apply_lambda(args[0], to_value(variable))),
                           "the children do not prove the predicate");
    facts = {make_quantifier(Form::all, args[0])};
  } else if (node.rule == "logic") {
    require_arguments({});
  } else {
    for (const auto& [premise, conclusion] : instantiate_axiom(node.rule, args))
      facts.push_back(make_implication(premise, conclusion));
  }
  require_side_condition(follows_by_propagation(facts, result.conclusion),
                         "the conclusion does not follow");
  return result;
}

}  // namespace

bool follows_by_propagation(const std::vector<Ref>& facts, Ref goal) {
  std::vector<Ref> formulas = facts;
  formulas.push_back(negate(goal));
  return Propagation().find_conflict(std::move(formulas));
}

void require_well_formed(std::vector<Ref> terms) {
  std::unordered_set<const void*> visited;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const Ref term = terms[i];
    if (!visited.insert(term).second) continue;
    require_side_condition(!term->name.starts_with(temporary_prefix), "a variable is temporary");
    terms.insert(terms.end(), term->args.begin(), term->args.end());
    for (const auto& [monomial, coefficient] : term->value) {
      if (!visited.insert(monomial).second) continue;
      // Interning sorts the factors, and bounds each exponent except INT32_MIN, whose abs
      // overflows.
      Ref previous_atom = nullptr;
      for (const auto& [atom, exponent] : monomial->factors) {
        require_side_condition(
            has_shape(atom, Shape::atom) && atom != previous_atom && exponent != INT32_MIN,
            "a monomial has an invalid factor");
        terms.push_back(previous_atom = atom);
      }
    }
  }
}

ReplayedProof replay_proof(const Claim& claim, const GeneralProof& proof) {
  // parse_certificate has this limit on a list, so a longer proof could not be verified from a
  // file.
  require_side_condition(
      std::max(proof.terms.size(), proof.nodes.size()) <= limits::max_proof_entries,
      "the proof has more than 10000 terms or nodes");
  ReplayedProof result{read_terms(proof.terms)};
  require_well_formed(result.terms);
  std::vector<bool> is_assumed(claim.hypotheses.size());
  for (const std::size_t index : proof.hypotheses) {
    require_side_condition(index < is_assumed.size(), "the claim has no such hypothesis");
    is_assumed[index] = true;
  }
  std::size_t choice_count = 0;
  result.goals = derive_claim_goals(claim, is_assumed, [&](const Variable&, Elaborator&) {
    return get_entry(result.terms, get_entry(proof.choices, choice_count++));
  });
  std::vector<Theorem> theorems;
  for (const GeneralProof::Node& node : proof.nodes) {
    try {
      theorems.push_back(check_node(node, result.terms, theorems));
    } catch (const UnsupportedClaim& error) {
      throw UnsupportedClaim(
          fmt::format("node {} ({:.40}): {}", theorems.size(), node.rule, error.what()));
    }
  }
  std::unordered_set<Ref> assumptions;
  std::size_t goal_count = 0;
  for (const ClaimItem& item : result.goals.items) {
    if (item.role == ClaimItem::Role::assumption) {
      assumptions.insert(item.formula);
      continue;
    }
    const Theorem& theorem = get_entry(theorems, get_entry(proof.roots, goal_count++));
    require_side_condition(theorem.conclusion == item.formula,
                           "a root proves another formula than its goal");
    require_side_condition(
        std::ranges::all_of(theorem.assumptions,
                            [&](Ref formula) { return assumptions.contains(formula); }),
        "a root rests on an assumption that is not a hypothesis above its goal");
  }
  require_side_condition(goal_count == proof.roots.size() && choice_count == proof.choices.size(),
                         "the proof has more roots or choices than the claim needs");
  return result;
}

}  // namespace trilemma::general
