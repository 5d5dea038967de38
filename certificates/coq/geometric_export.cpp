#include "certificates/coq/geometric_export.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "certificates/check/witness_formula.hpp"
#include "certificates/coq/real_terms.hpp"
#include "core/language/graph_builder.hpp"

namespace trilemma::coq {
namespace {

/// The parts of `forall t: loop[t](set) <= C * ratio^t`.
struct GeometricBound {
  NodeId loop = 0;
  NodeId set = 0;
  NodeId ratio = 0;
};

std::optional<GeometricBound> match_bound(const Claim& claim, NodeId formula) {
  const Graph& graph = claim.graph;
  const Node& all_rounds = graph[formula];
  if (all_rounds.op != Op::forall_round || graph[all_rounds.args[0]].op != Op::less_equal)
    return std::nullopt;
  const Node& mass = graph[graph[all_rounds.args[0]].args[0]];
  const Node& product = graph[graph[all_rounds.args[0]].args[1]];
  if (mass.op != Op::sum_over || product.op != Op::multiply) return std::nullopt;
  const Node& round = graph[mass.args[0]];
  const Node& power = graph[product.args[1]];
  if (round.op != Op::round || power.op != Op::power || round.args[1] != power.args[1] ||
      graph[round.args[1]].op != Op::variable || graph[round.args[1]].slot != all_rounds.slot)
    return std::nullopt;
  const GeometricBound bound{round.args[0], mass.args[1], power.args[0]};
  const auto depends_on_choice = [&](NodeId id) {
    return std::ranges::any_of(claim.variables, [&](const Variable& variable) {
      return variable.existential && claim.depends_on(id, variable);
    });
  };
  for (const NodeId id : {bound.loop, bound.set, bound.ratio, product.args[0]}) {
    if (graph[id].depends_on(all_rounds.slot)) return std::nullopt;
  }
  if (depends_on_choice(bound.loop) || depends_on_choice(bound.set)) return std::nullopt;
  return bound;
}

class GeometricExporter {
 public:
  GeometricExporter(const Verified& refutation, const GeometricBound& bound)
      : claim_(refutation.get_claim()),
        instance_(refutation.certificate().instance),
        conclusion_(claim_.conclusions.at(refutation.certificate().show)),
        bound_(bound),
        formulas_(lower_witness_formulas(claim_, instance_, instance_.witness)) {
    const Source source{"decays", ""};
    decays_ = GraphBuilder(claim_.graph)
                  .add_node(Op::decays, Type::formula, {bound.loop, bound.set}, {&source});
  }

  [[nodiscard]] std::optional<std::string> write_theorem(const std::string& name) const {
    std::string tactics = fmt::format(
        "  cbv zeta. intros claim. pose (n := {0}%nat : space). specialize (claim {0}%nat "
        "ltac:(lia)).\n",
        instance_.states);
    bool has_choice = false;
    bool has_ratio_bound = false;
    for (const auto& [premise, is_choice] : order_premises(claim_)) {
      if (has_choice && !is_choice) return std::nullopt;
      has_choice = is_choice;
      const bool is_ratio_bound = is_choice && !has_ratio_bound && bounds_ratio(premise);
      has_ratio_bound = has_ratio_bound || is_ratio_bound;
      tactics += wrap_text(is_choice ? fmt::format("destruct claim as ({}{} & claim).",
                                                   premise.variable == nullptr ? "" : "? & ",
                                                   is_ratio_bound ? "below_one" : "?")
                                     : write_outer_step(premise),
                           body_indent);
    }
    if (!has_ratio_bound) return std::nullopt;
    const CoqTerm slow_decay = make_application(
        "holds_ok", {write_call("is_subset", Dialect::proof, {write_term(bound_.set)}),
                     make_application("fails_ok", {write_term(decays_)})});
    tactics += wrap_text("refine (GeometricBounds.refute_geometric_bound _ below_one claim). " +
                             write_calculation(slow_decay),
                         body_indent);
    return fmt::format("Theorem {} : ~ (\n{}).\nProof.\n{}Qed.\n", name,
                       Proposition(claim_, {conclusion_}).write_statement(), tactics);
  }

 private:
  [[nodiscard]] bool bounds_ratio(const Premise& premise) const {
    const Node& node = claim_.graph[premise.node];
    return node.op == Op::less && node.args[0] == bound_.ratio &&
           read_integer_literal(claim_, node.args[1]) == 1;
  }

  /// The calculation of `id` at the values of the outer variables.
  [[nodiscard]] CoqTerm write_term(NodeId id) const {
    Translator translator(claim_, Dialect::proof, {id}, &instance_);
    for (std::size_t i = 0; i < formulas_.size(); ++i) {
      const std::optional<NodeId> formula = formulas_[i];
      if (formula && claim_.depends_on(id, claim_.variables[i]))
        translator.declare_slot(claim_.variables[i].slot, write_term(*formula));
    }
    const CoqTerm term = translator.write_term(id);
    return translator.wrap_in_bindings(translator.take_bindings(),
                                       get_coq_type_name(claim_.graph[id].type), term);
  }

  [[nodiscard]] std::string write_calculation(const CoqTerm& body) const {
    return fmt::format(
        "pose proof (fun precision => let n : space := {}%nat in let chosen := Build_setting "
        "precision 2 nil (Forall_nil _) in {}) as sound. refine (by_calculation ({} :: "
        "nil)%positive "
        "sound _). vm_cast_no_check (eq_refl true).",
        instance_.states, body.text, instance_.bits.count);
  }

  [[nodiscard]] std::string write_outer_step(const Premise& premise) const {
    std::string text;
    if (premise.variable != nullptr && !premise.variable->pinned) {
      const NodeId formula =
          formulas_.at(static_cast<std::size_t>(premise.variable - claim_.variables.data()))
              .value();
      Translator translator(claim_, Dialect::statement, {formula});
      text =
          fmt::format("specialize (claim ({})). ",
                      write_statement_value(claim_, *premise.variable, formula, translator).text);
    }
    CoqTerm formula = write_term(premise.node);
    if (!premise.kind.empty()) formula = write_call(premise.kind, Dialect::proof, {formula});
    return fmt::format("{}lapply claim. 2: {{ {} }} clear claim. intros claim.", text,
                       write_calculation(make_application("true_ok", {formula})));
  }

  /// A copy, whose graph also has the witness and `decays_`.
  Claim claim_;
  const InstanceProof& instance_;
  const Statement& conclusion_;
  GeometricBound bound_;
  std::vector<std::optional<NodeId>> formulas_;
  NodeId decays_ = 0;
};

}  // namespace

std::optional<std::string> write_geometric_refutation(const Verified& refutation,
                                                      const std::string& theorem) {
  const Claim& claim = refutation.get_claim();
  const Certificate& certificate = refutation.certificate();
  const auto bound = match_bound(claim, claim.conclusions.at(certificate.show).formula);
  if (!bound || certificate.strategy.value().conclusions.size() != 1 || claim.uses_indices() ||
      find_supported_fact(claim, certificate.instance, bound->loop) !=
          LoopFact::Rule::accumulation ||
      std::ranges::count(claim.variables, Kind::state, &Variable::kind) > 0)
    return std::nullopt;
  return GeometricExporter(refutation, *bound).write_theorem(theorem);
}

}  // namespace trilemma::coq
