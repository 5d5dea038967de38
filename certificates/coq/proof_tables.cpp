#include "certificates/coq/proof_tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "certificates/coq/syntax.hpp"
#include "certificates/coq/theory.hpp"
#include "certificates/terms/substitution.hpp"

namespace trilemma::coq {
namespace {

using general::Form;
using general::Ref;

/// Coq recurses on the nesting of a list, so a table is defined in parts of this length.
constexpr std::size_t rows_per_part = 100;

/// Defines `name` as the list of `rows`, each of which is a value of `type`.
std::string define_table(const std::string& name, const std::string& type,
                         const std::vector<std::string>& rows) {
  std::string text;
  std::string parts;
  for (std::size_t first = 0; first < rows.size(); first += rows_per_part) {
    const std::string part = fmt::format("{}_from_{}", name, first + 1);
    text += fmt::format("Definition {} : list {} :=\n", part, type);
    for (std::size_t i = first; i < std::min(first + rows_per_part, rows.size()); ++i)
      text += wrap_text(rows[i] + " ::", 2);
    text += "  nil.\n";
    parts += part + " ++ ";
  }
  return text + wrap_text(fmt::format("Definition {} : list {} := {}nil.", name, type, parts), 0);
}

/// Indices count from 1 in the theory.
std::string write_indices(const std::vector<std::size_t>& indices) {
  std::string text;
  for (const std::size_t index : indices) text += fmt::format("(Index_and {} ", index + 1);
  return text + "NoIndex" + std::string(indices.size(), ')');
}

/// The `form` of theory/Terms.v, or empty for a form that has a constructor of its own.
std::string_view get_form_name(Form form) {
  switch (form) {
    case Form::choice: return "Choice";
    case Form::iterate: return "Iterate";
    case Form::limit: return "Limit";
    case Form::apply: return "Apply";
    case Form::weight: return "Weight";
    case Form::best_weight: return "BestWeight";
    case Form::sum: return "Sum";
    case Form::indicator: return "Indicator";
    case Form::exp: return "Exp";
    case Form::log: return "Log";
    case Form::root: return "Root";
    case Form::ceil: return "Ceil";
    case Form::max: return "Max";
    case Form::power: return "Power";
    case Form::denominator: return "Denominator";
    case Form::cdf: return "Cdf";
    case Form::rate: return "Rate";
    case Form::nonnegative: return "AtLeastZero";
    case Form::positive: return "AboveZero";
    case Form::same: return "Same";
    case Form::member: return "Member";
    case Form::decays: return "Decays";
    case Form::converges: return "Converges";
    case Form::negation: return "Not";
    case Form::conjunction: return "And";
    case Form::disjunction: return "Or";
    case Form::row: return "Row";
    case Form::variable:
    case Form::nth_state:
    case Form::polynomial:
    case Form::lambda:
    case Form::loop:
    case Form::all:
    case Form::any:
    case Form::recurrence: break;
  }
  return {};
}

class TermTableWriter {
 public:
  TermTableWriter(std::map<Ref, std::size_t> names, std::size_t parameter_count)
      : names_(std::move(names)), last_name_(parameter_count) {}

  /// The operands of `term` must have been written.
  std::string write_entry(Ref term) {
    indices_.try_emplace(term, row_count_++);
    const Form form = term->form;
    if (form == Form::variable) {
      const std::size_t name = names_.try_emplace(term, ++last_name_).first->second;
      return fmt::format("Symbol ({}) {}", write_kind(term), name);
    }
    if (form == Form::nth_state) return "Numbered " + term->name;
    if (form == Form::polynomial) return "Polynomial " + write_summands(term->value);
    std::vector<std::size_t> operands;
    operands.reserve(term->args.size());
    for (const Ref operand : term->args) operands.push_back(indices_.at(operand));
    if (form == Form::recurrence)
      return fmt::format("Unrolled {} {} {}", operands[0] + 1, operands[1] + 1, operands[2] + 1);
    if (form == Form::lambda || form == Form::loop) {
      return fmt::format("{} {} {}", form == Form::loop ? "Recurrence" : "Abstraction",
                         operands[0] + 1, operands[1] + 1);
    }
    if (form == Form::all || form == Form::any)
      return fmt::format("Quantified {} {}", form == Form::all, operands[0] + 1);
    if (get_form_name(form).empty()) {
      throw NotExportable(
          fmt::format("the theory has no term '{}'",
                      general::get_form_signatures().at(static_cast<std::size_t>(form)).name));
    }
    return fmt::format("Operation {} {}", get_form_name(form), write_indices(operands));
  }

 private:
  [[nodiscard]] std::string write_summands(const general::Polynomial& polynomial) const {
    std::string text;
    for (const auto& [monomial, coefficient] : polynomial) {
      if (coefficient == 1 || coefficient == -1) {
        text += coefficient == 1 ? "(Plus_and " : "(Minus_and ";
      } else {
        text += fmt::format("(Multiple_and ({}) {} ", coefficient.get_numerator(),
                            coefficient.get_denominator());
      }
      for (const auto& [atom, exponent] : monomial->factors) {
        text += exponent == 1 ? fmt::format("(Factor_and {} ", indices_.at(atom) + 1)
                              : fmt::format("(Power_and {} ({}) ", indices_.at(atom) + 1, exponent);
      }
      text += "NoFactor" + std::string(monomial->factors.size(), ')') + " ";
    }
    return text + "NoSummand" + std::string(polynomial.size(), ')');
  }

  std::map<Ref, std::size_t> names_;
  std::size_t last_name_;
  std::map<Ref, std::size_t> indices_;
  std::size_t row_count_ = 0;
};

/// Throws if `node` substitutes for a family variable, other than by `instance` at a variable of
/// the same kind.
void reject_family_substitution(const GeneralProof::Node& node, const std::vector<Ref>& terms) {
  if (node.rule != "instance" && node.rule != "equality") return;
  const Ref bound = terms.at(node.arguments.at(0))->args.at(0);
  if (!general::has_shape(bound, general::Shape::family_variable)) return;
  const Ref value = terms.at(node.arguments.at(1));
  const auto is_value = [&](Ref term) {
    return term->form == Form::variable && term->sort == bound->sort && term->sign == bound->sign &&
           general::to_value(term) == value;
  };
  if (node.rule != "instance" || std::ranges::none_of(terms, is_value)) {
    throw NotExportable(fmt::format(
        "the theory has no rule '{}' for a family that is not a variable of the same kind",
        node.rule));
  }
}

/// The `inference` for `rule`. Adds the definition and the module of an axiom to `tables`.
std::string define_inference(const std::string& rule, ProofTables& tables) {
  static const std::map<std::string, std::string> constructors{{"assume", "Assume"},
                                                               {"logic", "Logic"},
                                                               {"discharge", "Discharge"},
                                                               {"generalize", "Generalize"},
                                                               {"large", "Large"}};
  if (const auto found = constructors.find(rule); found != constructors.end()) return found->second;
  const std::optional<RuleProof> proof = find_rule_proof(rule);
  if (!proof) throw NotExportable(fmt::format("the theory has no proof of the rule '{}'", rule));
  tables.modules.insert(proof->module);
  tables.definitions += fmt::format("Definition by_{} := By ({}).\n", rule, proof->axiom);
  return "by_" + rule;
}

}  // namespace

std::string_view get_sort_name(general::Sort sort) {
  constexpr std::array names{"Reals",         "Integers", "Pools",    "States", "Functions",
                             "Distributions", "Subsets",  "Families", "Kernels"};
  return names.at(static_cast<std::size_t>(sort));
}

std::string write_kind(Ref variable) {
  constexpr std::array signs{"Unsigned", "Nonnegative", "Positive"};
  return fmt::format("Kind {} {}", get_sort_name(variable->sort),
                     signs.at(static_cast<std::size_t>(variable->sign)));
}

ProofTables write_proof_tables(const GeneralProof& proof, const std::vector<Ref>& terms,
                               std::map<Ref, std::size_t> names, std::size_t parameter_count) {
  ProofTables tables;
  std::map<std::string, std::string> inferences;
  std::vector<std::string> node_rows;
  for (const GeneralProof::Node& node : proof.nodes) {
    reject_family_substitution(node, terms);
    if (!inferences.contains(node.rule))
      inferences[node.rule] = define_inference(node.rule, tables);
    node_rows.push_back(fmt::format("Step {} {} {} {}", inferences[node.rule], node.conclusion + 1,
                                    write_indices(node.arguments), write_indices(node.children)));
  }
  TermTableWriter writer(std::move(names), parameter_count);
  std::vector<std::string> term_rows;
  term_rows.reserve(terms.size());
  for (const Ref term : terms) term_rows.push_back(writer.write_entry(term));
  tables.definitions +=
      define_table("terms", "entry", term_rows) + define_table("nodes", "node", node_rows);
  return tables;
}

}  // namespace trilemma::coq
