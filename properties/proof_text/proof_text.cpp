#include "properties/proof_text/proof_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "certificates/rules/general/product_space.hpp"
#include "core/diagnostics/display_text.hpp"
#include "core/language/input_error.hpp"
#include "core/language/reader.hpp"
#include "core/language/syntax.hpp"
#include "properties/proof_text/axiom_descriptions.hpp"
#include "properties/proof_text/outline_writer.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma {
namespace {

/// `claim` with the formula and label of each of its steps as one more conclusion, so that the
/// printer recognises their subterms. The variables keep their slots.
Claim add_step_formulas(const Claim& claim) {
  try {
    const Source source{claim.file, claim.source};
    const syntax::File file = syntax::parse_single_claim(source);
    std::string conclusions;
    std::vector<std::string> labels;
    for (const auto* blocks : {&file.models, &file.claims}) {
      for (const syntax::Block& block : *blocks) {
        for (const syntax::Line& line : block.lines) {
          if (line.keyword != "have" && line.keyword != "threshold") continue;
          conclusions += fmt::format("\n  show {}", line.value->span.get_normalized_text());
          labels.push_back(line.label);
        }
      }
    }
    if (labels.empty()) return claim;
    Claim extended = read_claim({claim.file, claim.source + conclusions});
    for (std::size_t i = 0; i < labels.size(); ++i)
      extended.conclusions.at(claim.conclusions.size() + i).label = labels[i];
    return extended;
  } catch (const InputError&) {
    // The checker does not read steps, so a valid certificate may have an invalid one.
    return claim;
  }
}

/// The label of each conjunct of the conclusions of `extended_claim` from `first_step` on.
std::map<general::Ref, std::string> label_step_formulas(const Claim& extended_claim,
                                                        std::size_t first_step,
                                                        const general::Bindings& bindings) {
  std::map<general::Ref, std::string> labels;
  general::ClaimTerms terms(extended_claim, bindings, "");
  for (std::size_t i = first_step; i < extended_claim.conclusions.size(); ++i) {
    const Statement& step = extended_claim.conclusions[i];
    const general::Ref formula = terms.find_term(step.formula);
    if (formula == nullptr) continue;
    for (const general::Ref part : split_formula(formula, general::Form::conjunction))
      labels.try_emplace(part, step.label);
  }
  return labels;
}

/// Fills the list of hypotheses, and returns the name of each that is used or is a goal. The two
/// ends of a range have one text and one name.
std::map<const Statement*, std::string> name_hypotheses(const Claim& claim,
                                                        const general::ClaimGoals& goals,
                                                        ProofText& text) {
  std::map<const Statement*, std::string> names;
  for (const Statement& hypothesis : claim.hypotheses) {
    const auto item = std::ranges::find(goals.items, &hypothesis, &general::ClaimItem::statement);
    if (item == goals.items.end()) continue;
    const std::string statement = replace_control_characters(hypothesis.text, "");
    std::string& name = names[&hypothesis];
    if (item->role == general::ClaimItem::Role::goal) continue;
    const auto earlier = std::ranges::find(text.hypotheses, statement, &ProofText::Entry::text);
    name = fmt::format("H{}", earlier - text.hypotheses.begin() + 1);
    if (earlier == text.hypotheses.end()) text.hypotheses.push_back({name, statement});
  }
  return names;
}

std::vector<ProofText::Entry> list_used_axioms(const GeneralProof& proof) {
  std::vector<bool> is_used(proof.nodes.size());
  for (const std::size_t root : proof.roots) is_used[root] = true;
  std::set<std::string> rules;
  for (std::size_t i = proof.nodes.size(); i-- > 0;) {
    if (!is_used[i]) continue;
    rules.insert(proof.nodes[i].rule);
    for (const std::size_t child : proof.nodes[i].children) is_used[child] = true;
  }
  std::vector<ProofText::Entry> axioms;
  for (const AxiomDescription& axiom : get_axiom_descriptions()) {
    if (!axiom.statement.empty() && rules.contains(std::string(axiom.name)))
      axioms.push_back({std::string(axiom.name), std::string(axiom.statement)});
  }
  return axioms;
}

/// How the terms of a proof represent the index sets, sequences and means of `claim`.
std::vector<std::string> describe_translation(const Claim& claim) {
  const auto has_operation = [&](Op op) {
    return std::ranges::count(claim.graph.nodes, op, &Node::op) > 0;
  };
  std::vector<std::string> notes;
  if (general::has_several_domains(claim)) {
    const std::vector<std::string>& names = claim.graph.domain_names;
    notes.push_back(fmt::format(
        "The states of this proof are the tuples of one element from each of {}. A function on one "
        "of these sets ignores the other coordinates. copies(S) tuples share each element of S, "
        "and "
        "each mass of a distribution on S is divided equally among them.",
        fmt::join(names.begin() + (claim.uses_states ? 0 : 1), names.end(), ", ")));
  } else if (!claim.index_sets.empty()) {
    notes.push_back(fmt::format("X in this proof is the index set {}.", claim.index_sets[0].name));
  }
  if (has_operation(Op::mean))
    notes.emplace_back(
        "Each mean is expanded by linearity. For s = sample(d, N), the mean of s(x) is d(x), and "
        "that of s(x) * s(y) is d(x) * d(y) + d(x) * ([x == y] - d(y)) / N.");
  if (has_operation(Op::sequence_limit) || has_operation(Op::limit_inferior) ||
      has_operation(Op::limit_superior))
    notes.emplace_back(
        "The limit of a continuous function of a convergent loop q is its value at limit(q).");
  if (has_operation(Op::system))
    notes.emplace_back("sequence(a, f) starts at a, and maps its term u in round t to f(u)(t).");
  return notes;
}

}  // namespace

ProofText explain_general_proof(const Claim& claim, const GeneralProof& proof, Budget& budget) {
  using general::TermPrinter;
  const general::TermStore store(claim.states.min_count, budget);
  const general::ReplayedProof replayed = general::replay_proof(claim, proof);
  const Claim extended_claim = add_step_formulas(claim);
  std::map<general::Ref, std::string> step_labels =
      label_step_formulas(extended_claim, claim.conclusions.size(), replayed.goals.bindings);
  std::set<general::Ref> step_formulas;
  for (const auto& [formula, label] : step_labels) step_formulas.insert(formula);
  const general::ProofOutline outline =
      general::outline_proof(claim, proof, replayed, std::move(step_formulas));

  TermPrinter printer(extended_claim, replayed.goals.bindings, TermPrinter::Indicators::bracket);
  std::vector<general::Ref> lemma_variables = replayed.terms;
  std::erase_if(lemma_variables, [](general::Ref term) { return !is_lemma_variable(term); });
  printer.add_lemma_variables(lemma_variables);

  ProofText text;
  general::OutlineWriter writer(proof, replayed, outline, printer,
                                name_hypotheses(claim, replayed.goals, text),
                                std::move(step_labels));
  for (const Variable& variable : claim.variables) {
    if (variable.existential)
      writer.write_preamble(fmt::format(
          "Choose {} = {}.", variable.name,
          printer.format_value(variable.name, replayed.goals.bindings.at(variable.slot))));
  }
  text.lines = writer.write_lines();
  text.axioms = list_used_axioms(proof);
  text.notes = describe_translation(claim);
  if (printer.has_brackets()) text.notes.emplace_back("[F] is 1 if F is true, and 0 otherwise.");
  if (writer.has_inline_facts())
    text.notes.emplace_back(
        "{F} is a fact F that has no line of its own, with its reasons if any.");
  if (!lemma_variables.empty())
    text.notes.emplace_back(
        "A primed variable belongs to a lemma, and is arbitrary. A primed definition is that of "
        "the claim, at the primed variables.");
  return text;
}

}  // namespace trilemma
