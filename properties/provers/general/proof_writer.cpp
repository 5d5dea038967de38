#include "properties/provers/general/proof_writer.hpp"

#include <fmt/format.h>

#include <map>
#include <tuple>
#include <unordered_map>

#include "certificates/parsing/term_reader.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

class ProofWriter {
 public:
  std::size_t add_term(Ref expr) {
    if (const auto match = term_indices_.find(expr); match != term_indices_.end())
      return match->second;
    std::string text(get_form_signatures()[static_cast<std::size_t>(expr->form)].name);
    if (expr->form == Form::variable) {
      text += fmt::format(" {} {}", sort_names.at(static_cast<std::size_t>(expr->sort)),
                          sign_names.at(static_cast<std::size_t>(expr->sign)));
    }
    if (!expr->name.empty()) text += " " + expr->name;
    if (expr->form == Form::polynomial) text += format_polynomial(expr->value);
    for (const Ref arg : expr->args) text += fmt::format(" ${}", add_term(arg));
    result.terms.push_back(std::move(text));
    return term_indices_[expr] = result.terms.size() - 1;
  }

  std::size_t add_node(Proof proof) {
    if (const auto match = node_indices_.find(proof); match != node_indices_.end())
      return match->second;
    GeneralProof::Node node{std::string(proof->rule)};
    for (const Proof child : proof->children) append_unique(node.children, add_node(child));
    for (const Ref argument : proof->arguments) node.arguments.push_back(add_term(argument));
    node.conclusion = add_term(proof->conclusion);
    node.label = proof->label;
    const auto [entry, is_new] = indices_by_content_.try_emplace(
        {node.conclusion, node.rule, node.arguments, node.children, node.label},
        result.nodes.size());
    if (is_new) result.nodes.push_back(std::move(node));
    return node_indices_[proof] = entry->second;
  }

  GeneralProof result;

 private:
  using Indices = std::vector<std::size_t>;

  std::string format_polynomial(const Polynomial& term) {
    std::string text;
    for (const auto& [monomial, coefficient] : term) {
      text += fmt::format("{} {}", text.empty() ? "" : " +", coefficient.get_numerator());
      if (!coefficient.is_integer()) text += fmt::format("/{}", coefficient.get_denominator());
      for (const auto& [atom, exponent] : monomial->factors) {
        text += fmt::format(" ${}", add_term(atom));
        if (exponent != 1) text += fmt::format("^{}", exponent);
      }
    }
    return text.empty() ? " 0" : text;
  }

  std::unordered_map<Ref, std::size_t> term_indices_;
  std::unordered_map<Proof, std::size_t> node_indices_;
  std::map<std::tuple<std::size_t, std::string, Indices, Indices, std::string>, std::size_t>
      indices_by_content_;
};

const std::vector<Ref>& collect_assumptions(Proof proof,
                                            std::unordered_map<Proof, std::vector<Ref>>& cache) {
  if (const auto match = cache.find(proof); match != cache.end()) return match->second;
  std::vector<Ref> assumptions;
  if (proof->rule == "assume") assumptions.push_back(proof->conclusion);
  for (const Proof child : proof->children) {
    for (const Ref formula : collect_assumptions(child, cache)) append_unique(assumptions, formula);
  }
  if (proof->rule == "discharge") std::erase(assumptions, proof->arguments[0]);
  return cache[proof] = std::move(assumptions);
}

}  // namespace

GeneralProof write_proof(std::vector<std::size_t> hypotheses, const std::vector<Ref>& choices,
                         const Proofs& roots) {
  ProofWriter writer;
  writer.result.hypotheses = std::move(hypotheses);
  for (const Ref choice : choices) writer.result.choices.push_back(writer.add_term(choice));
  for (const Proof root : roots) writer.result.roots.push_back(writer.add_node(root));
  return std::move(writer.result);
}

std::vector<Ref> list_assumptions(const Proofs& roots) {
  std::unordered_map<Proof, std::vector<Ref>> cache;
  std::vector<Ref> assumptions;
  for (const Proof root : roots) {
    for (const Ref formula : collect_assumptions(root, cache)) append_unique(assumptions, formula);
  }
  return assumptions;
}

}  // namespace trilemma::general
