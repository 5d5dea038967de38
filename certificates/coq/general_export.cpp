#include "certificates/coq/general_export.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "certificates/coq/expressions.hpp"
#include "certificates/coq/proof_tables.hpp"
#include "certificates/coq/statement.hpp"
#include "certificates/rules/general/replay.hpp"
#include "certificates/terms/term_store.hpp"

namespace trilemma::coq {
namespace {

std::string write_coq_list(const std::vector<std::string>& elements) {
  std::string text = "(";
  for (const std::string& element : elements) text += element + " :: ";
  return text + "nil)";
}

/// A proof of the conjunction, ending in True, of what `proofs` prove.
std::string write_conjunction_proof(const std::vector<std::string>& proofs) {
  std::string text;
  for (const std::string& proof : proofs) text += fmt::format("(conj {} ", proof);
  return text + "I" + std::string(proofs.size(), ')');
}

/// The `item` of theory/Elaboration.v for the parameter `name`.
std::string write_item(const Claim& claim, const Variable& variable, const std::string& name) {
  if (claim.graph[variable.node].type == Type::family) return "Elaboration.Family_item " + name;
  const Kind kind = variable.kind;
  if (kind == Kind::pool || kind == Kind::integer)
    return fmt::format("Elaboration.Number_item (whole {})", name);
  if (kind == Kind::real) return "Elaboration.Number_item " + name;
  if (kind == Kind::state) return "Elaboration.State_item " + name;
  return (kind == Kind::subset ? "Elaboration.Set_item " : "Elaboration.Function_item ") + name;
}

/// Proves each goal of a claim by one `sequent` of theory/Sequents.v.
class GeneralExporter : public ProofWriter {
 public:
  GeneralExporter(const Claim& claim, const GeneralProof& proof,
                  const general::ReplayedProof& replayed)
      : claim_(claim), proof_(proof), expressions_(claim) {
    std::map<general::Ref, std::size_t> names;
    for (const Variable& variable : claim.variables) {
      if (variable.pinned) continue;
      parameters_.push_back(&variable);
      if (variable.existential) continue;
      const general::Ref value = replayed.goals.bindings.at(variable.slot);
      const general::Ref symbol =
          general::TermStore::get_current().list_variables(value->free_variables).at(0);
      symbols_[&variable] = symbol;
      names[symbol] = parameters_.size();
    }
    tables_ = write_proof_tables(proof, replayed.terms, std::move(names), parameters_.size());
  }

  [[nodiscard]] const std::set<std::string>& get_rule_modules() const { return tables_.modules; }

  std::string write_threshold() override {
    std::vector<std::string> items;
    items.reserve(parameters_.size());
    for (const Variable* variable : parameters_)
      items.push_back(
          write_item(claim_, *variable, variable->large ? "2" : get_proof_name(*variable)));
    return fmt::format(
        "destruct (Sequents.large_threshold Certificate.accepted n {} {}) as [least granted]. "
        "exists least.",
        write_size_proof(), write_coq_list(items));
  }

  std::string write_witness(const Variable& variable) override {
    const std::size_t term = proof_.choices.at(choices_.size()) + 1;
    const std::string value =
        fmt::format("(Sequents.chosen_value Certificate.data {}%positive {})", term, write_items());
    choices_[&variable] = term;
    constexpr std::array witnesses{"function", "function", "integer", "real",
                                   "integer",  "state",    "set"};
    return fmt::format("Sequents.{}_witness {}",
                       witnesses.at(static_cast<std::size_t>(variable.kind)), value);
  }

  void add_parameter(const Variable& variable) override { introduced_.insert(&variable); }

  void add_premise(const Premise& premise, const std::string& name) override {
    if (premise.variable != nullptr && !premise.variable->pinned) {
      kind_proofs_[premise.variable] = name;
      return;
    }
    if (premise.hypothesis != nullptr) {
      const auto index = static_cast<std::size_t>(premise.hypothesis - claim_.hypotheses.data());
      if (std::ranges::count(proof_.hypotheses, index) == 0) return;
      add_sign_evidence(*premise.hypothesis, name);
    }
    try {
      hypotheses_.push_back(expressions_.write_premise(premise).text);
      hypothesis_proofs_.push_back(name);
    } catch (const NotExportable&) {
      // The checker does not assume the kind of a pinned variable that it cannot translate either.
      if (premise.hypothesis != nullptr) throw;
    }
  }

  /// The checker does not normalise a chosen distribution, so its later goals do not state that the
  /// masses are nonnegative. The theory's goals do.
  void add_proved_premise(const Premise& premise, const std::string& name) override {
    if (premise.variable == nullptr || premise.variable->kind != Kind::dist) return;
    hypotheses_.push_back(expressions_.write_premise(premise).text);
    hypothesis_proofs_.push_back(name);
  }

  std::string write_goal(const Premise& goal) override {
    std::vector<std::string> declarations;
    std::vector<std::string> declaration_proofs;
    for (const Variable* variable : parameters_) {
      if (!introduced_.contains(variable)) break;
      if (variable->existential) {
        constexpr std::array sorts{"Functions", "Functions", "Integers", "Reals",
                                   "Integers",  "States",    "Subsets"};
        declarations.push_back(fmt::format("Chosen {} {}",
                                           sorts.at(static_cast<std::size_t>(variable->kind)),
                                           choices_.at(variable)));
        declaration_proofs.emplace_back("eq_refl");
        continue;
      }
      const SignEvidence& evidence = evidence_[variable];
      declarations.push_back(
          fmt::format("Universal ({}) ({})", write_kind(symbols_.at(variable)), evidence.term));
      declaration_proofs.push_back(
          fmt::format("(conj {} {})", kind_proofs_.at(variable), evidence.proof));
    }
    const std::size_t index = sequents_.size();
    sequents_.push_back(fmt::format("Sequent {} {} {} {}", write_coq_list(declarations),
                                    write_coq_list(hypotheses_),
                                    expressions_.write_premise(goal).format_at_level(CoqTerm::atom),
                                    proof_.roots.at(index) + 1));
    const std::string granted =
        claim_.assumes_large_pools()
            ? fmt::format("(granted {} ltac:(Sequents.compare_pools))", write_items())
            : fmt::format("(Sequents.no_large_pool Certificate.accepted n {} eq_refl {})",
                          write_size_proof(), write_items());
    return fmt::format(
        "exact (Sequents.sequent_holds Certificate.accepted n {} {}%nat {} {} {} {}).",
        write_size_proof(), index, write_items(), granted,
        write_conjunction_proof(declaration_proofs), write_conjunction_proof(hypothesis_proofs_));
  }

  /// The module `Certificate`, after all goals were written.
  [[nodiscard]] std::string write_certificate() const {
    std::vector<std::string> large_flags;
    for (const Variable* variable : parameters_) {
      if (claim_.assumes_large_pools())
        large_flags.emplace_back(variable->large ? "true" : "false");
    }
    return fmt::format(
        "Module Certificate.\n"
        "Import Uint63 Terms Clauses Tracking ScalarForms SetForms CurationForms Elaboration "
        "Replay "
        "Sequents.\n"
        "{}{}{}"
        "Lemma accepted : is_accepted data = Accepted.\n"
        "Proof. vm_cast_no_check (eq_refl Accepted). Qed.\nEnd Certificate.\n\n",
        tables_.definitions, expressions_.get_definitions(),
        wrap_text(
            fmt::format("Definition data := Proof_of {} {} {} terms nodes {}.",
                        claim_.states.min_count, claim_.states.max_count == claim_.states.min_count,
                        write_coq_list(large_flags), write_coq_list(sequents_)),
            0));
  }

 private:
  /// A hypothesis that gives a variable its sign, as an `evidence` of theory/Sequents.v.
  struct SignEvidence {
    general::Sign sign = general::Sign::unknown;
    std::string term = "No_evidence";
    std::string proof = "I";
  };

  void add_sign_evidence(const Statement& hypothesis, const std::string& name) {
    const Node& relation = claim_.graph[hypothesis.formula];
    for (const Variable* variable : parameters_) {
      const general::Sign sign = general::get_stated_sign(claim_, hypothesis, *variable);
      if (sign <= evidence_[variable].sign) continue;
      std::string term = "Full_support";
      if (relation.op != Op::equal) {
        const Node& left = claim_.graph[relation.args[0]];
        const NodeId bound = left.op == Op::constant ? left.args[0] : relation.args[0];
        term = make_application(relation.op == Op::less ? "Above true" : "Above false",
                                {expressions_.write_expression(bound)})
                   .text;
      }
      evidence_[variable] = {sign, term, name};
    }
  }

  [[nodiscard]] std::string write_size_proof() const {
    const std::optional<int>& max_count = claim_.states.max_count;
    return max_count && *max_count != claim_.states.min_count ? "(proj1 size)" : "size";
  }

  /// The values of the parameters that are introduced so far.
  [[nodiscard]] std::string write_items() const {
    std::vector<std::string> items;
    for (const Variable* variable : parameters_) {
      if (introduced_.contains(variable))
        items.push_back(write_item(claim_, *variable, get_proof_name(*variable)));
    }
    return write_coq_list(items);
  }

  const Claim& claim_;
  const GeneralProof& proof_;
  ExpressionWriter expressions_;
  ProofTables tables_;
  /// The variables that are not pinned.
  std::vector<const Variable*> parameters_;
  std::set<const Variable*> introduced_;
  std::map<const Variable*, general::Ref> symbols_;
  std::map<const Variable*, std::size_t> choices_;
  std::map<const Variable*, std::string> kind_proofs_;
  std::map<const Variable*, SignEvidence> evidence_;
  std::vector<std::string> hypotheses_;
  std::vector<std::string> hypothesis_proofs_;
  std::vector<std::string> sequents_;
};

}  // namespace

void write_general_proof(const Verified& verified, Budget& budget, Export& result) {
  const Claim& claim = verified.get_claim();
  const Proposition proposition(claim, claim.conclusions);
  const general::TermStore store(claim.states.min_count, budget);
  const GeneralProof& proof = verified.certificate().general.value();
  GeneralExporter exporter(claim, proof, general::replay_proof(claim, proof));
  const std::string theorem = proposition.write_theorem(result.theorem, exporter);
  result.modules = {"Sequents"};
  result.modules.insert(exporter.get_rule_modules().begin(), exporter.get_rule_modules().end());
  result.proof = fmt::format(
      "Import ZArith List Lia.\nLocal Open Scope Z_scope.\n\n{}"
      "Import Language Language.Language.\nLocal Open Scope claim_scope.\n\n{}",
      exporter.write_certificate(), theorem);
}

}  // namespace trilemma::coq
