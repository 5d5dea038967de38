#include <fmt/format.h>
#include <fmt/ranges.h>

#include "certificates/check/checker.hpp"
#include "certificates/coq/accumulation.hpp"
#include "certificates/coq/late_rounds.hpp"
#include "certificates/coq/loop_plan.hpp"
#include "certificates/coq/step_term.hpp"
#include "certificates/coq/translator.hpp"
#include "core/exact/rational.hpp"

namespace trilemma::coq {
namespace {

/// The loop must have been written before, since that binds the subterms which `term` shares with
/// it.
CoqTerm write_step_term(const Claim& claim, const StepTerm& term, Translator& translator) {
  const Node& node = claim.graph[term.node];
  if (term.is_fixed)
    return make_application("Steps.fixed_term", {translator.write_as_function(term.node)});
  if (node.op == Op::variable) return {"Steps.masses_term"};
  std::vector<CoqTerm> arguments;
  arguments.reserve(node.args.size());
  for (const StepTerm& child : term.children)
    arguments.push_back(write_step_term(claim, child, translator));
  for (const NodeId parameter : term.parameters)
    arguments.push_back(translator.write_term(parameter));
  return make_application(fmt::format("Steps.{}_term", get_definition_name(claim, node)),
                          arguments);
}

/// Integers that are proportional to the limit of `plan`, or to an approximation of it.
CoqTerm write_center(const LoopPlan& plan) {
  std::vector<Rational> masses;
  masses.reserve(plan.limit.size());
  Integer scale = 1;
  for (const Real& mass : plan.limit) {
    Rational& value = masses.emplace_back();
    if (plan.has_rational_limit()) {
      mpq_set(value.backend().data(), mass.get_mpq());
      scale = lcm(scale, Integer(denominator(value)));
    } else {
      mpfr_get_q(value.backend().data(), mass.get_enclosure().hi());
      scale = std::max(scale, Integer(1) << mass.get_bits().count);
    }
  }
  std::vector<std::string> entries;
  entries.reserve(masses.size());
  for (const Rational& mass : masses) entries.push_back(compute_floor(mass * scale).str());
  return {fmt::format("({} :: nil)%Z", fmt::join(entries, " :: "))};
}

CoqTerm write_rounds(const std::vector<long>& rounds) {
  return {fmt::format("({} :: nil)%Z", fmt::join(rounds, " :: "))};
}

/// The rule of `plan` for the loop `loop`, as a proof of `rule_ok`.
CoqTerm write_planned_rule(const Claim& claim, const Node& loop, const LoopPlan& plan,
                           Translator& translator) {
  return make_application(
      plan.is_trap ? fmt::format("Traps.trap_rule_ok {}%nat", plan.pivot)
                   : fmt::format("Contractions.contraction_rule_ok {}%nat {} {} {}%Z {}%Z",
                                 plan.pivot, write_center(plan).text, plan.has_rational_limit(),
                                 plan.power, plan.radius_bits),
      {write_step_term(claim, analyse_step_term(claim, loop).value(), translator)});
}

/// The plan of each loop that `quantifier` reads at its round. Empty unless theory/LateRounds.v
/// applies and `quantifier` may be true.
std::map<NodeId, LoopPlan> plan_late_rounds(const Claim& claim, const InstanceProof& instance,
                                            NodeId quantifier) {
  const std::set<NodeId> reads = list_round_reads(claim, claim.graph[quantifier]);
  if (reads.empty() || instance.facts.empty()) return {};
  Budget budget;
  Interpreter checked = load_instance(claim, instance, budget);
  if (is_closed(claim, claim.graph[quantifier]) && !checked.evaluate_formula(quantifier).is_true())
    return {};
  return plan_read_loops(claim, instance, checked, reads);
}

/// Empty if the ratio bound is sufficient.
std::optional<LoopPlan> find_needed_plan(const Claim& claim, const InstanceProof& instance,
                                         NodeId loop) {
  if (find_fact(claim, instance, loop) == nullptr) return std::nullopt;
  Budget budget;
  Interpreter checked = load_instance(claim, instance, budget);
  if (derive_limit_by_ratios(claim, checked, loop)) return std::nullopt;
  return plan_loop(claim, instance, checked, loop);
}

}  // namespace

CoqTerm Translator::write_ratios(const StepShape& shape) {
  const Node& node = claim_.graph[shape.node];
  if (shape.is_constant) return make_application("fixed_ratios", {write_as_function(shape.node)});
  if (node.op == Op::variable) return {"masses_ratios"};
  std::vector<CoqTerm> arguments;
  arguments.reserve(node.args.size());
  for (const StepShape& part : shape.children) arguments.push_back(write_ratios(part));
  if (node.op == Op::multiply)
    return make_application("product_ratios", {arguments[0], arguments[1], {"eq_refl"}});
  const std::vector<NodeId> operand_ids = get_coq_operands(claim_, node);
  for (std::size_t i = 1; i < operand_ids.size(); ++i)
    arguments.push_back(write_term(operand_ids[i]));
  return make_application(get_definition_name(claim_, node) + "_ratios", arguments);
}

bool Translator::uses_rule(NodeId loop, LoopFact::Rule rule) const {
  return instance_ != nullptr && find_supported_fact(claim_, *instance_, loop) == rule;
}

std::optional<CoqTerm> Translator::write_asymptotic_node(const Node& node) {
  if (node.op == Op::decays && uses_rule(node.args[0], LoopFact::Rule::accumulation)) {
    const Node& loop = claim_.graph[node.args[0]];
    return make_application("decays_by_accumulation_ok",
                            {write_term(get_coq_operands(claim_, loop)[0]),
                             write_mixture(claim_, loop, *this), write_term(node.args[1])});
  }
  if (node.op != Op::rate || dialect_ != Dialect::proof) return std::nullopt;
  const auto step = analyse_step_term(claim_, claim_.graph[node.args[0]]);
  if (!step)
    return make_application("Rates.rate_ok", {write_term(node.args[0]), write_term(node.args[1])});
  // The lemma reads the step of the loop, which a shared term hides.
  const CoqTerm loop = compose_term(node.args[0]);
  return make_application("Rates.rate_by_factors_ok",
                          {write_step_term(claim_, *step, *this), loop, write_term(node.args[1])});
}

CoqTerm Translator::write_loop_calculation(NodeId id, const std::vector<CoqTerm>& arguments) {
  const Node& node = claim_.graph[id];
  if (uses_rule(id, LoopFact::Rule::cycle))
    return make_application("loop_at_rest_ok",
                            {arguments[0], arguments[1], {"fun _ _ => eq_refl", CoqTerm::binder}});
  const auto shape = analyse_step_shape(claim_, node);
  CoqTerm calculation = shape ? make_application("loop_by_ratios_ok",
                                                 {arguments[0], write_ratios(*shape), arguments[1]})
                              : write_node(claim_, node, dialect_, arguments);
  const auto plan = instance_ == nullptr ? std::nullopt : find_needed_plan(claim_, *instance_, id);
  if (!plan) return calculation;
  return make_application(
      "Steps.loop_by_rule_ok",
      {write_rounds(plan->rounds), write_planned_rule(claim_, node, *plan, *this), calculation});
}

std::optional<CoqTerm> Translator::write_all_rounds(NodeId id) {
  const Node& node = claim_.graph[id];
  if (node.op != Op::forall_round || dialect_ != Dialect::proof || instance_ == nullptr)
    return std::nullopt;
  const std::map<NodeId, LoopPlan> plans = plan_late_rounds(claim_, *instance_, id);
  if (plans.empty()) return std::nullopt;
  std::vector<Binding> orbits;
  orbits.reserve(plans.size());
  std::map<NodeId, std::string> orbit_names;
  long last_round = instance_->horizon;
  for (const auto& [loop, plan] : plans) {
    const CoqTerm calculation = compose_term(loop);
    const CoqTerm orbit = make_application(
        "LateRounds.orbit_by_rule_ok",
        {write_planned_rule(claim_, claim_.graph[loop], plan, *this), calculation});
    orbit_names[loop] = allocate_name("orbit");
    orbits.push_back({orbit_names[loop], Type::function, orbit, "LateRounds.orbit_ok"});
    last_round = std::max(last_round, plan.expected_round);
  }
  const CoqTerm index{allocate_name("index")};
  declare_slot(node.slot, make_application("LateRounds.index_number_ok", {index}));
  scopes_.push_back({{node.slot}});
  for (const NodeId read_id : list_round_reads(claim_, node)) {
    const Node& read = claim_.graph[read_id];
    const Node& round = claim_.graph[read.args[1]];
    const CoqTerm read_index =
        round.op == Op::variable
            ? index
            : make_application("LateRounds.shifted_index_ok", {index, write_term(round.args[1])});
    const std::string name = allocate_name("round");
    scopes_.back().bindings.push_back(
        {name, Type::function,
         make_application("LateRounds.read_round_ok",
                          {{orbit_names.at(read.args[0])}, read_index})});
    scopes_.back().cached_terms[read_id] = {name};
  }
  const CoqTerm body = close_scope("formula_ok", write_term(node.args[0]));
  return wrap_in_relation(orbits, "formula_ok",
                          make_application("LateRounds.all_rounds_ok",
                                           {{std::to_string(instance_->horizon)},
                                            write_rounds(list_rounds(0, last_round)),
                                            {fmt::format("fun _ _ {} => {}", index.text, body.text),
                                             CoqTerm::binder}}));
}

}  // namespace trilemma::coq
