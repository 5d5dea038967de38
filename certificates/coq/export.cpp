#include "certificates/coq/export.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "certificates/coq/absence.hpp"
#include "certificates/coq/box_export.hpp"
#include "certificates/coq/calculation.hpp"
#include "certificates/coq/general_export.hpp"
#include "certificates/coq/geometric_export.hpp"
#include "certificates/coq/real_terms.hpp"
#include "certificates/coq/root_export.hpp"
#include "certificates/coq/statement.hpp"
#include "certificates/coq/strategy_export.hpp"
#include "certificates/coq/theory.hpp"
#include "core/diagnostics/display_text.hpp"
#include "core/exact/numeric_environment.hpp"

namespace trilemma::coq {
namespace {

/// The calculation of `premise`, which is a formula or the kind of a variable.
CoqTerm write_premise_calculation(const Premise& premise, Translator& translator) {
  return premise.kind.empty() ? translator.write_term(premise.node)
                              : translator.write_kind_test(premise.kind, premise.node);
}

/// Writes the negation of a claim, from an instance at which a conclusion is false or has no value.
class RefutationExporter {
 public:
  RefutationExporter(const Verified& refutation, Budget& budget)
      : claim_(refutation.get_claim()),
        proof_(refutation.certificate().instance),
        conclusion_(claim_.conclusions.at(refutation.certificate().show)),
        is_undefined_(refutation.finding() == Finding::undefined),
        proposition_(claim_, {conclusion_}),
        calculation_(refutation, budget),
        unbounded_parameters_(proposition_.get_large_parameters()) {
    for (const Proposition::Parameter& parameter : proposition_.get_ordinary_parameters()) {
      (proof_.is_unbounded(parameter.variable->name) ? unbounded_parameters_ : fixed_parameters_)
          .push_back(parameter);
    }
    if (is_undefined_) absence_ = write_absence(refutation, calculation_, budget);
  }

  [[nodiscard]] std::string write_counterexample() const {
    std::string text = "Lemma counterexample :\n";
    if (claim_.uses_states) {
      text += wrap_text(fmt::format("let {} : space := {}%nat in",
                                    proposition_.get_state_count_name(), proof_.states),
                        body_indent);
    }
    for (std::size_t i = 0; i < proof_.index_sizes.size(); ++i) {
      text += wrap_text(fmt::format("let {} := {}%nat in", proposition_.get_index_names()[i],
                                    proof_.index_sizes[i]),
                        body_indent);
    }
    for (const Proposition::Parameter& parameter : fixed_parameters_) {
      const CoqTerm value =
          calculation_.write_witness_value(*parameter.variable, Dialect::statement);
      text +=
          wrap_text(fmt::format("let {} : {} := {} in", parameter.name, parameter.type, value.text),
                    body_indent);
    }
    text +=
        Proposition::write_pool_quantifier(unbounded_parameters_, calculation_.write_threshold()) +
        proposition_.write_contradiction(is_undefined_ ? "is_undefined" : "fails") + ".\nProof.\n";

    std::string pools;
    std::string bounds;
    for (const Proposition::Parameter& pool : unbounded_parameters_) {
      pools += " " + get_proof_name(*pool.variable);
      bounds += " large_" + get_proof_name(*pool.variable);
    }
    if (!pools.empty())
      text += wrap_text(fmt::format("refine (fun{}{} => _).", pools, bounds), body_indent);
    const auto write_body = [this](Translator& translator) {
      CoqTerm result =
          is_undefined_
              ? absence_
              : make_application("fails_ok", {translator.write_term(conclusion_.formula)});
      const std::vector<Premise> premises = collect_premises(claim_);
      for (auto premise = premises.rbegin(); premise != premises.rend(); ++premise)
        result =
            make_application("holds_ok", {write_premise_calculation(*premise, translator), result});
      return result;
    };
    return text +
           wrap_text(calculation_.write_tactics(collect_roots(claim_, {conclusion_}), write_body),
                     body_indent) +
           "Qed.\n";
  }

  [[nodiscard]] std::string write_final_theorem(const std::string& name) const {
    std::string instance =
        claim_.uses_states ? fmt::format("(claim {}%nat ltac:(lia)", proof_.states) : "(claim";
    for (const int size : proof_.index_sizes) instance += fmt::format(" {}%nat ltac:(lia)", size);
    for (const Proposition::Parameter& parameter : proposition_.get_ordinary_parameters()) {
      instance += " " + calculation_.write_witness_value(*parameter.variable, Dialect::statement)
                            .format_at_level(CoqTerm::atom);
    }
    instance += ")";
    std::string tactics =
        fmt::format("  intros claim. pose (n := {}%nat : space).\n", proof_.states);
    // A large pool is instantiated at the maximum of the claim's and the counterexample's
    // thresholds.
    const auto apply_at_thresholds = [this](const std::string& head,
                                            const std::vector<Proposition::Parameter>& pools) {
      const std::string threshold = calculation_.write_threshold();
      std::vector<CoqTerm> arguments;
      arguments.reserve(2 * pools.size());
      for (const Proposition::Parameter& pool : pools) {
        arguments.push_back(pool.variable->large ? make_application("Z.max least", {{threshold}})
                                                 : CoqTerm{threshold});
      }
      arguments.insert(arguments.end(), pools.size(), {"ltac:(lia)"});
      return make_application(head, arguments).format_at_level(CoqTerm::atom);
    };
    if (!proposition_.get_large_parameters().empty()) {
      tactics +=
          wrap_text(fmt::format("destruct {} as [least from_least].", instance), body_indent);
      instance = apply_at_thresholds("from_least", proposition_.get_large_parameters());
    }
    const std::string example = apply_at_thresholds("counterexample", unbounded_parameters_);
    CoqTerm contradiction{is_undefined_ ? "never_holds" : "contradicted"};
    for (std::size_t i = collect_premises(claim_).size(); i > 0; --i)
      contradiction = make_application("supposing", {contradiction});
    tactics += wrap_text(fmt::format("exact ({} {} {}).", contradiction.text, example, instance),
                         body_indent);
    return fmt::format("Theorem {} : ~ (\n{}).\nProof.\n{}Qed.\n", name,
                       proposition_.write_statement(), tactics);
  }

 private:
  const Claim& claim_;
  const InstanceProof& proof_;
  const Statement& conclusion_;
  bool is_undefined_;
  Proposition proposition_;
  Calculation calculation_;
  CoqTerm absence_;
  /// The parameters to which the counterexample assigns a value, and its unbounded pools.
  std::vector<Proposition::Parameter> fixed_parameters_;
  std::vector<Proposition::Parameter> unbounded_parameters_;
};

/// Proves a claim with one instance, by calculating each goal.
class EvaluationExporter : public ProofWriter {
 public:
  EvaluationExporter(const Verified& verified, Budget& budget)
      : claim_(verified.get_claim()), calculation_(verified, budget) {}

  std::string write_state_count() override {
    return fmt::format("assert (n = {0}%nat) as -> by lia. pose (n := {0}%nat : space).",
                       claim_.states.min_count);
  }
  std::string write_threshold() override {
    return fmt::format("exists {}.", calculation_.write_threshold());
  }
  std::string write_witness(const Variable& variable) override {
    return calculation_.write_witness_value(variable, Dialect::statement).text;
  }
  std::string write_goal(const Premise& goal) override {
    return calculation_.write_tactics({goal.node}, [&goal](Translator& translator) {
      return make_application("true_ok", {write_premise_calculation(goal, translator)});
    });
  }

 private:
  const Claim& claim_;
  Calculation calculation_;
};

/// Sets the modules of `result`, and returns the commands that precede a calculation.
std::string import_calculation(const Verified& verified, Export& result) {
  result.modules = {"Ratios"};
  if (verified.finding() == Finding::undefined) result.modules.insert("Absence");
  for (const LoopFact& fact : verified.certificate().instance.facts) {
    if (fact.rule == LoopFact::Rule::accumulation) result.modules.insert("Accumulation");
  }
  return fmt::format(
      "Import ZArith List Lia.\n"
      "Import Language Estimates Scalars Functions Curation Rounds {} L.\n"
      "Local Open Scope Z_scope.\nLocal Open Scope claim_scope.\n\n",
      fmt::join(result.modules, " "));
}

/// Likewise for a proof by real terms.
std::string import_real_terms(Export& result) {
  result.modules = {"SymbolicVariables"};
  return RealTermWriter::write_imports();
}

std::string describe_negation(const Certificate& certificate) {
  std::vector<std::size_t> numbers =
      certificate.strategy ? certificate.strategy->conclusions : std::vector{certificate.show};
  for (std::size_t& number : numbers) ++number;
  return fmt::format("the negation of the claim below, with its conclusion number {}",
                     fmt::join(numbers, " and "));
}

std::string write_heading(const Claim& claim, const std::string& theorem,
                          const std::string& meaning) {
  return make_comment(fmt::format("Written by trilemma. It needs Coq and the Interval library.\n\n"
                                  "   The last theorem, {}, is {}.\n"
                                  "   Its statement rests on `weight`, `geometric` and the files "
                                  "Language and Extended.\n\n{}",
                                  theorem, meaning, format_source(claim.source))) +
         "\n\n";
}

}  // namespace

std::string Export::render_file() const {
  const NumericEnvironment environment;
  return heading + render_theory(modules) + proof;
}

Export export_refutation(const Verified& refutation, Budget& budget) {
  const NumericEnvironment environment;
  if (refutation.finding() == Finding::proved)
    throw NotExportable("the certificate says 'proved', so it is no refutation");
  const Claim& claim = refutation.get_claim();
  const Certificate& certificate = refutation.certificate();
  Export result{claim.name + "_is_false"};
  result.heading = write_heading(claim, result.theorem, describe_negation(certificate));
  if (certificate.strategy) {
    const auto geometric = write_geometric_refutation(refutation, result.theorem);
    result.proof = geometric ? import_calculation(refutation, result) + *geometric
                             : import_real_terms(result) +
                                   write_strategy_refutation(refutation, result.theorem, budget);
  } else if (std::ranges::any_of(claim.variables, &Variable::existential)) {
    throw NotExportable(
        "the claim has 'exists' variables, and the certificate no counter-strategy");
  } else if (certificate.instance.root) {
    result.proof = import_real_terms(result) + write_root_refutation(refutation, result.theorem);
  } else {
    const RefutationExporter exporter(refutation, budget);
    result.proof = import_calculation(refutation, result) + exporter.write_counterexample() + "\n" +
                   exporter.write_final_theorem(result.theorem);
  }
  result.modules.merge(list_qualifying_modules(result.proof));
  return result;
}

Export export_certificate(const Verified& verified, Budget& budget) {
  if (verified.finding() != Finding::proved) return export_refutation(verified, budget);
  const NumericEnvironment environment;
  const Claim& claim = verified.get_claim();
  Export result{claim.name + "_holds"};
  result.heading = write_heading(claim, result.theorem, "the claim below");
  if (verified.certificate().general) {
    write_general_proof(verified, budget, result);
  } else if (verified.certificate().tree) {
    result.proof = import_real_terms(result) + write_box_proof(verified, result.theorem);
  } else {
    const Proposition proposition(claim, claim.conclusions);
    EvaluationExporter exporter(verified, budget);
    result.proof =
        import_calculation(verified, result) + proposition.write_theorem(result.theorem, exporter);
  }
  result.modules.merge(list_qualifying_modules(result.proof));
  return result;
}

}  // namespace trilemma::coq
