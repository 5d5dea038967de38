#include "certificates/coq/root_export.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "certificates/check/root_rule.hpp"
#include "certificates/check/witness_formula.hpp"
#include "certificates/coq/real_terms.hpp"
#include "core/language/graph_builder.hpp"

namespace trilemma::coq {
namespace {

/// The witness is the centre of the box plus an offset, from -1 to 1, times the direction.
class RootExporter {
 public:
  explicit RootExporter(const Verified& refutation)
      : claim_(refutation.get_claim()),
        proof_(refutation.certificate().instance),
        equation_(proof_.root.value().equations.at(0)),
        conclusion_(claim_.conclusions.at(refutation.certificate().show)),
        proposition_(claim_, {conclusion_}),
        writer_(claim_, proof_.states, "a root") {
    while (claim_.find_variable(offset_name_) != nullptr) offset_name_ += '_';
    const Source source{"offset", offset_name_};
    offset_ = GraphBuilder(claim_.graph).add_variable(offset_name_, Type::number, {&source});
    formulas_ = lower_witness_formulas(claim_, proof_, move_witness(), {{offset_name_, offset_}});
    writer_.bind_coordinate(claim_.graph[offset_].slot, offset_name_);
    for (const Proposition::Parameter& parameter : proposition_.get_ordinary_parameters())
      writer_.bind_formula(parameter.variable->slot, parameter.variable->kind,
                           get_formula(parameter));
  }

  [[nodiscard]] std::string write_counterexample() const {
    std::string text = "Lemma counterexample :\n";
    if (claim_.uses_states) {
      text += wrap_text(fmt::format("let {} : space := {}%nat in",
                                    proposition_.get_state_count_name(), proof_.states),
                        body_indent);
    }
    text += wrap_text(fmt::format("exists {} : Rdefinitions.R, satisfying (", offset_name_),
                      body_indent);
    for (const Proposition::Parameter& parameter : proposition_.get_ordinary_parameters()) {
      text += wrap_text(fmt::format("let {} : {} := {} in", parameter.name, parameter.type,
                                    write_value(parameter).text),
                        body_indent);
    }
    CoqTerm body = make_application("fails_ok", {writer_.write_term(conclusion_.formula)});
    const std::vector<Premise> premises = collect_premises(claim_);
    for (auto premise = premises.rbegin(); premise != premises.rend(); ++premise)
      body = make_application("holds_ok", {writer_.write_premise(*premise), body});
    const std::string tactics = fmt::format(
        "pose proof (fun offset => {}) as residual. pose proof (fun offset => {}) as sound. "
        "refine (Roots.by_root {} residual sound _). vm_cast_no_check (eq_refl true).",
        writer_.write_scope("fun _ => offset", write_residual()),
        writer_.write_scope("fun _ => offset", body), proof_.bits.count);
    return fmt::format("{}{}).\nProof.\n{}Qed.\n", text, proposition_.write_contradiction("fails"),
                       wrap_text(tactics, body_indent));
  }

  [[nodiscard]] std::string write_final_theorem(const std::string& name) const {
    CoqTerm instance{claim_.uses_states ? fmt::format("claim {}%nat ltac:(lia)", proof_.states)
                                        : "claim"};
    for (const Proposition::Parameter& parameter : proposition_.get_ordinary_parameters())
      instance = make_application(instance.text, {write_value(parameter)});
    CoqTerm contradiction{"contradicted"};
    for (std::size_t i = collect_premises(claim_).size(); i > 0; --i)
      contradiction = make_application("supposing", {contradiction});
    const std::string tactics = fmt::format(
        "intros claim. pose (n := {}%nat : space). destruct counterexample as [{} example]. "
        "exact ({} example ({})).",
        proof_.states, offset_name_, contradiction.text, instance.text);
    return fmt::format("Theorem {} : ~ (\n{}).\nProof.\n{}Qed.\n", name,
                       proposition_.write_statement(), wrap_text(tactics, body_indent));
  }

 private:
  [[nodiscard]] std::vector<WitnessValue> move_witness() const {
    std::vector<WitnessValue> witness = proof_.witness;
    for (const WitnessValue& direction : equation_.direction) {
      std::vector<std::string>& entries =
          std::ranges::find(witness, direction.name, &WitnessValue::name)->entries;
      for (std::size_t i = 0; i < entries.size(); ++i) {
        if (direction.entries.at(i) == "0") continue;
        entries[i] =
            fmt::format("({}) + {} * ({})", entries[i], offset_name_, direction.entries[i]);
      }
    }
    return witness;
  }

  [[nodiscard]] NodeId get_formula(const Proposition::Parameter& parameter) const {
    return formulas_.at(static_cast<std::size_t>(parameter.variable - claim_.variables.data()))
        .value();
  }

  [[nodiscard]] CoqTerm write_value(const Proposition::Parameter& parameter) const {
    Translator translator(claim_, Dialect::statement, {get_formula(parameter)});
    translator.declare_slot(claim_.graph[offset_].slot,
                            {"Some " + offset_name_, CoqTerm::application});
    return write_statement_value(claim_, *parameter.variable, get_formula(parameter), translator);
  }

  [[nodiscard]] EquationSides find_sides() const {
    for (const auto& [node, text] : claim_.source_text) {
      if (text != equation_.term) continue;
      if (const std::optional<EquationSides> sides = get_equation_sides(claim_, node))
        return *sides;
    }
    throw NotExportable("the claim has no term " + equation_.term);
  }

  [[nodiscard]] CoqTerm write_residual() const {
    const EquationSides sides = find_sides();
    // The theory compares two distributions at all states but the last.
    const bool is_complement = proof_.states == 2 && sides.right &&
                               is_distribution_term(claim_, sides.left) &&
                               is_distribution_term(claim_, *sides.right);
    const CoqTerm entry{fmt::format("{}%nat", is_complement ? 0 : equation_.entry)};
    const auto write_side = [&](NodeId side) {
      const CoqTerm term = writer_.write_term(side);
      return claim_.graph[side].type == Type::function ? make_application("proj1", {term, entry})
                                                       : term;
    };
    return make_application("on2 subtract_ok", {write_side(sides.left),
                                                sides.right ? write_side(*sides.right)
                                                            : write_literal("0", Dialect::proof)});
  }

  /// A copy, whose graph also has the witness.
  Claim claim_;
  const InstanceProof& proof_;
  const RootEquation& equation_;
  const Statement& conclusion_;
  Proposition proposition_;
  RealTermWriter writer_;
  std::string offset_name_ = "offset";
  NodeId offset_ = 0;
  std::vector<std::optional<NodeId>> formulas_;
};

}  // namespace

std::string write_root_refutation(const Verified& refutation, const std::string& theorem) {
  if (refutation.certificate().instance.root.value().equations.size() != 1)
    throw NotExportable(
        "the theory has no Poincare-Miranda theorem, for a root of several equations");
  if (refutation.finding() != Finding::refuted)
    throw NotExportable("the theory's rule for a root does not cover a missing value");
  const RootExporter exporter(refutation);
  return exporter.write_counterexample() + "\n" + exporter.write_final_theorem(theorem);
}

}  // namespace trilemma::coq
