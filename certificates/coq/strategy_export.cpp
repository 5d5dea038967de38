#include "certificates/coq/strategy_export.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "certificates/check/witness_formula.hpp"
#include "certificates/coq/rational_precheck.hpp"
#include "certificates/coq/real_terms.hpp"
#include "core/language/graph_builder.hpp"
#include "core/language/reader.hpp"

namespace trilemma::coq {
namespace {

/// A `forall t` is instantiated at the rounds of a leaf's horizon, up to this many.
constexpr long max_instantiated_rounds = 8;

/// Instantiates the claim at the outer variables, introduces its choices, and derives a
/// contradiction from the formulas for the later variables.
class StrategyExporter {
 public:
  StrategyExporter(const Verified& refutation, Budget& budget)
      : claim_(refutation.get_claim()),
        instance_(refutation.certificate().instance),
        strategy_(refutation.certificate().strategy.value()),
        uses_boxes_(strategy_.tree && uses_tree_rule(*strategy_.tree, proof::Tree::Rule::boxes)),
        writer_(claim_, instance_.states, "a counter-strategy"),
        budget_(budget) {
    for (const std::size_t index : strategy_.conclusions)
      conclusions_.push_back(claim_.conclusions.at(index));
    const Source source{"index", strategy_.index};
    index_ = GraphBuilder(claim_.graph).add_variable("index", Type::number, {&source});
    outer_formulas_ = lower_witness_formulas(claim_, instance_, instance_.witness);
  }

  std::string write_theorem(const std::string& name) {
    const Proposition proposition(claim_, conclusions_);
    std::string tactics =
        fmt::format("  cbv zeta. intros claim. pose (n := {}%nat : space).\n", instance_.states);
    if (claim_.uses_states)
      tactics += fmt::format("  specialize (claim {}%nat ltac:(lia)).\n", instance_.states);
    if (!uses_boxes_) writer_.bind_coordinate(claim_.graph[index_].slot, "Rdefinitions.R1");
    for (const auto& [premise, is_choice] : order_premises(claim_)) {
      if (is_choice) {
        tactics += wrap_text(introduce_choice(premise), body_indent);
      } else if (choice_premises_.empty()) {
        tactics += wrap_text(prove_outer_premise(premise), body_indent);
      } else {
        later_premises_.push_back(premise);
      }
    }
    tactics += wrap_text(write_contradiction(), body_indent);
    return fmt::format("Theorem {} : ~ (\n{}).\nProof.\n{}Qed.\n", name,
                       proposition.write_statement(), tactics);
  }

 private:
  [[nodiscard]] static bool binds_variable(const Premise& premise) {
    return premise.variable != nullptr && !premise.variable->pinned;
  }

  [[nodiscard]] std::size_t get_index(const Variable& variable) const {
    return static_cast<std::size_t>(&variable - claim_.variables.data());
  }

  std::string prove_outer_premise(const Premise& premise) {
    std::string value;
    if (binds_variable(premise)) {
      const NodeId formula = outer_formulas_.at(get_index(*premise.variable)).value();
      writer_.bind_formula(premise.variable->slot, premise.variable->kind, formula);
      Translator translator(claim_, Dialect::statement, {formula});
      value =
          fmt::format("specialize (claim ({})). ",
                      write_statement_value(claim_, *premise.variable, formula, translator).text);
    }
    return fmt::format(
        "{}pose proof ({}) as sound. specialize (claim (by_evaluation sound "
        "ltac:(vm_cast_no_check (eq_refl (Some true))))). clear sound.",
        value,
        writer_.write_scope("fun _ => Rdefinitions.R0",
                            make_application("true_ok", {writer_.write_premise(premise)})));
  }

  std::string introduce_choice(const Premise& premise) {
    if (!later_premises_.empty()) {
      throw NotExportable(
          "the theory's rule for a counter-strategy does not cover an 'exists' variable after a "
          "later variable");
    }
    const std::string name = fmt::format("premise{}", choice_premises_.size());
    choice_premises_.push_back(premise);
    if (!binds_variable(premise)) return fmt::format("destruct claim as [{} claim].", name);
    writer_.bind_coordinates(*premise.variable, name);
    return fmt::format("destruct claim as ({} & {} & claim).", get_proof_name(*premise.variable),
                       name);
  }

  std::string write_contradiction() {
    CoqTerm body = write_case(strategy_.root, {});
    for (std::size_t i = choice_premises_.size(); i-- > 0;) {
      const Premise& premise = choice_premises_[i];
      if (binds_variable(premise) && premise.variable->kind != Kind::pool) continue;
      translated_nodes_.push_back(premise.node);
      body = make_application(fmt::format("assuming_ok premise{}", i),
                              {write_choice_premise(premise), body});
    }
    if (uses_boxes_) return writer_.write_box_tactic(body);
    require_rational_terms(claim_, instance_, outer_formulas_, translated_nodes_, budget_);
    return fmt::format(
        "pose (choices := tl {}). pose proof (fun index : nat => {}) as sound. "
        "refine (Irrationals.by_algebra choices sound _). vm_cast_no_check (eq_refl true).",
        writer_.write_coordinates(),
        writer_.write_scope("Irrationals.at_index choices index",
                            writer_.assume_share_ranges(body)));
  }

  [[nodiscard]] CoqTerm write_choice_premise(const Premise& premise) const {
    if (!binds_variable(premise)) return writer_.write_premise(premise);
    return make_application("whole_is_pool_ok " + get_proof_name(*premise.variable),
                            {writer_.write_term(premise.node)});
  }

  /// `witness` has the formulas of the cases above `strategy_case`.
  CoqTerm write_case(const StrategyCase& strategy_case, std::vector<WitnessValue> witness) {
    witness.insert(witness.end(), strategy_case.witness.begin(), strategy_case.witness.end());
    if (strategy_case.children.empty()) return write_leaf(strategy_case, witness);
    const Variable& variable = *claim_.find_variable(strategy_case.variable);
    CoqTerm entry = writer_.write_term(variable.node);
    if (get_type(variable.kind) == Type::function)
      entry = make_application("proj1", {entry, {fmt::format("{}%nat", strategy_case.entry)}});
    const Term threshold = read_term({"threshold", strategy_case.threshold});
    if (strategy_case.threshold.find_first_not_of("0123456789-/.") != std::string::npos)
      throw NotExportable("the theory's rule for a counter-strategy splits only at fractions");
    const CoqTerm test = make_application(
        strategy_case.is_strict ? "relate less_ok" : "relate less_equal_ok",
        {entry, RealTermWriter(threshold.claim, 1, "a threshold").write_term(threshold.node)});
    return make_application("cases_ok", {test, write_case(strategy_case.children.at(0), witness),
                                         write_case(strategy_case.children.at(1), witness)});
  }

  CoqTerm write_leaf(const StrategyCase& leaf, const std::vector<WitnessValue>& witness) {
    std::vector<NamedNode> names;
    if (!strategy_.index.empty()) names.push_back({strategy_.index, index_});
    const auto formulas = lower_witness_formulas(claim_, instance_, witness, std::move(names));
    std::string instance = "claim";
    std::vector<CoqTerm> obligations;
    obligations.reserve(later_premises_.size());
    for (const Premise& premise : later_premises_) {
      if (binds_variable(premise))
        bind_later_variable(*premise.variable, formulas.at(get_index(*premise.variable)));
      instance +=
          fmt::format("{} later{}", binds_variable(premise) ? " _" : "", obligations.size());
      translated_nodes_.push_back(premise.node);
      obligations.push_back(writer_.write_premise(premise));
    }
    CoqTerm body{"absurd_ok"};
    CoqTerm rest{instance, CoqTerm::application};
    for (const Statement& conclusion : conclusions_) {
      const bool is_last = &conclusion == &conclusions_.back();
      body =
          assume_conclusion(conclusion.formula, is_last ? rest : make_application("proj1", {rest}),
                            std::max(leaf.horizon, instance_.horizon), body);
      rest = make_application("proj2", {rest});
    }
    for (std::size_t i = obligations.size(); i-- > 0;) {
      body = make_application(
          "supposing_ok",
          {obligations[i], {fmt::format("fun later{} => {}", i, body.text), CoqTerm::binder}});
    }
    return body;
  }

  void bind_later_variable(const Variable& variable, std::optional<NodeId> formula) {
    const bool is_integer = variable.kind == Kind::pool || variable.kind == Kind::integer;
    if (!formula || (is_integer && formula != index_ && !read_integer_literal(claim_, *formula))) {
      throw NotExportable("the theory's rule for a counter-strategy does not cover the value of " +
                          variable.name);
    }
    translated_nodes_.push_back(*formula);
    writer_.bind_formula(variable.slot, variable.kind, *formula);
  }

  /// `body` under the assumption `formula`, which `proof` proves.
  CoqTerm assume_conclusion(NodeId formula, const CoqTerm& proof, long horizon, CoqTerm body) {
    const Node& node = claim_.graph[formula];
    if (node.op != Op::forall_round) {
      translated_nodes_.push_back(formula);
      return make_application("assuming_ok", {proof, writer_.write_term(formula), body});
    }
    translated_nodes_.push_back(node.args[0]);
    const auto assume_round = [&](const std::string& round) {
      body = make_application("assuming_ok", {make_application("holds_in_round", {{round}, proof}),
                                              writer_.write_term(node.args[0]), body});
    };
    if (!uses_boxes_) {
      writer_.bind_formula(node.slot, Kind::integer, index_);
      assume_round("index");
    }
    for (long t = std::min(horizon, max_instantiated_rounds - 1); t >= 0; --t) {
      writer_.bind_integer(node.slot, t);
      assume_round(fmt::format("{}%nat", t));
    }
    return body;
  }

  /// A copy, whose graph also has the formulas of the strategy.
  Claim claim_;
  const InstanceProof& instance_;
  const CounterStrategy& strategy_;
  bool uses_boxes_;
  RealTermWriter writer_;
  Budget& budget_;
  std::vector<Statement> conclusions_;
  NodeId index_ = 0;
  std::vector<std::optional<NodeId>> outer_formulas_;
  std::vector<Premise> choice_premises_;
  std::vector<Premise> later_premises_;
  /// The nodes that occur in the real term of the contradiction.
  std::vector<NodeId> translated_nodes_;
};

}  // namespace

std::string write_strategy_refutation(const Verified& refutation, const std::string& theorem,
                                      Budget& budget) {
  if (refutation.certificate().strategy.value().general)
    throw NotExportable("the theory has no rule for a general proof of a dual claim");
  return StrategyExporter(refutation, budget).write_theorem(theorem);
}

}  // namespace trilemma::coq
