#include "certificates/coq/precheck.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "certificates/coq/operations.hpp"
#include "certificates/coq/precheck_costs.hpp"
#include "certificates/coq/precheck_expansions.hpp"
#include "certificates/coq/precheck_extended.hpp"
#include "certificates/coq/precheck_loops.hpp"
#include "certificates/coq/statement.hpp"
#include "core/extensions/evaluation.hpp"

namespace trilemma::coq {
namespace {

class Precheck {
 public:
  Precheck(const Verified& refutation, Budget& budget)
      : proof_(refutation.certificate().instance),
        finding_(refutation.finding()),
        conclusions_(finding_ == Finding::proved
                         ? refutation.get_claim().conclusions
                         : std::vector{refutation.get_claim().conclusions.at(
                               refutation.certificate().show)}),
        limits_(refutation.get_claim(), proof_, collect_roots(refutation.get_claim(), conclusions_),
                budget),
        budget_(budget) {
    if (proof_.root) throw NotExportable("the witness is a root that is known only within a box");
    for (const NodeId root : collect_roots(claim_, conclusions_)) visit_node(root, false);
  }

  ExportPlan find_plan() {
    if (proof_.states > max_states) {
      throw NotExportable(fmt::format("the witness has more than {} states", max_states));
    }
    if (std::ranges::any_of(proof_.index_sizes, [](int size) { return size > max_states; }))
      throw NotExportable(
          fmt::format("an index set of the witness has more than {} elements", max_states));
    for (const Bits bits : list_precisions(proof_, has_computed_pool_)) {
      if (!computes_with_large_pools_ && !uses_expansions(proof_, bits)) {
        if (ExportPlan candidate_plan = make_plan(bits, 1); try_plan(candidate_plan))
          return candidate_plan;
      }
      if (proof_.unbounded.empty()) continue;
      if (ExportPlan candidate_plan = make_plan(bits, threshold_factor); try_plan(candidate_plan))
        return candidate_plan;
    }
    loops_.reject_missing_rules();
    throw NotExportable(
        "the theory's bounds do not decide the claim at this witness in time: its pools have too "
        "many multisets, or it needs too much precision");
  }

 private:
  [[nodiscard]] bool depends_on_large_pool(NodeId id) const {
    return std::ranges::any_of(claim_.variables, [&](const Variable& variable) {
      return proof_.is_unbounded(variable.name) && claim_.depends_on(id, variable);
    });
  }

  /// `is_under_limit` is whether the node is reached through `limit` or `decays`.
  void visit_node(NodeId node_id, bool is_under_limit) {
    const NodeId id = resolve_pinned(claim_, node_id);
    if (!visited_.insert({id, is_under_limit}).second) return;
    const Node& node = claim_.graph[id];
    loops_.add_node(id, is_under_limit);
    if (has_pool_argument(node.op) && depends_on_large_pool(node.args[2]) &&
        claim_.graph[resolve_pinned(claim_, node.args[2])].op != Op::variable) {
      reject_nonpolynomial_pool(claim_, proof_, node.args[2]);
      has_computed_pool_ = true;
    }
    if ((has_pool_argument(node.op) || is_pointwise(node.op)) && !is_under_limit &&
        depends_on_large_pool(id)) {
      computes_with_large_pools_ = true;
    }
    for (const NodeId arg : node.args) {
      visit_node(arg, is_under_limit || node.op == Op::limit || node.op == Op::decays);
    }
  }

  ExportPlan make_plan(Bits bits, long factor) {
    ExportPlan result{
        {proof_.states, std::vector<Value>(claim_.variables.size()), proof_.index_sizes}, 2, bits};
    result.expanded_limits = limits_.get_expanded_limits();
    for (const WitnessValue& witness_entry : proof_.witness) {
      const Variable& variable = *claim_.find_variable(witness_entry.name);
      const Type type = witness_entry.is_function ? Type::number : get_type(variable.kind);
      const auto size = static_cast<int>(
          count_elements(claim_.graph[variable.node].domain, proof_.states, proof_.index_sizes));
      Function entries;
      Value& value = result.witness.values[&variable - claim_.variables.data()];
      for (const std::string& entry : witness_entry.entries) {
        value = read_constant({witness_entry.name, entry}, type, size, bits, budget_);
        if (witness_entry.is_function) entries.push_back(std::get<Real>(value));
      }
      if (witness_entry.is_function) value = std::move(entries);
      if (proof_.is_unbounded(variable.name))
        result.min_pool_size = max(result.min_pool_size, std::get<Real>(value));
    }
    result.min_pool_size = result.min_pool_size.with_precision(bits) * factor;
    for (std::size_t i = 0; i < claim_.variables.size(); ++i) {
      if (proof_.is_unbounded(claim_.variables[i].name))
        result.witness.values[i] = result.min_pool_size;
    }
    return result;
  }

  /// The theory can find a round at which a formula fails, but cannot show that there is none.
  void reject_true_forall_rounds(Interpreter& interpreter) const {
    const auto is_declared = [this](Slot slot) {
      return std::ranges::count(claim_.variables, slot, &Variable::slot) > 0;
    };
    for (const auto& visited_entry : visited_) {
      const Node& node = claim_.graph[visited_entry.first];
      if (node.op == Op::forall_round && claim_.graph[node.args[0]].depends_on(node.slot) &&
          std::ranges::all_of(node.free_slots, is_declared) &&
          !loops_.has_late_rule(interpreter, visited_entry.first) &&
          interpreter.evaluate_formula(visited_entry.first).is_true()) {
        throw NotExportable("the certificate needs a formula to be true in every round");
      }
    }
  }

  /// The interpreter knows that symmetric states have equal entries, and Coq's intervals do not.
  void reject_inexact_maxima(Interpreter& interpreter) const {
    const auto is_declared = [this](Slot slot) {
      return std::ranges::count(claim_.variables, slot, &Variable::slot) > 0;
    };
    for (const auto& visited_entry : visited_) {
      const Node& node = claim_.graph[visited_entry.first];
      if (node.op != Op::argmax || !std::ranges::all_of(node.free_slots, is_declared)) continue;
      const std::vector<bool> members = interpreter.evaluate_set(visited_entry.first).members;
      if (std::ranges::count(members, true) < 2) continue;
      const auto x = static_cast<std::size_t>(std::ranges::find(members, true) - members.begin());
      const Real& maximum = interpreter.evaluate_entry(node.args[0], x);
      if (maximum.has_value() && !maximum.is_exact())
        throw NotExportable("the certificate depends on a tie between two inexact numbers");
    }
  }

  /// Whether a subtraction or division in the term is exact only because its operands are
  /// identical.
  bool has_inexact_cancellation(Interpreter& interpreter, NodeId id, std::size_t x) const {
    const Node& node = claim_.graph[id];
    budget_.charge_steps(1000);
    if (!is_pointwise(node.op)) return false;
    if ((node.op == Op::subtract || node.op == Op::divide) && is_inexact_tie(interpreter, node, x))
      return true;
    return std::ranges::any_of(
        node.args, [&](NodeId arg) { return has_inexact_cancellation(interpreter, arg, x); });
  }

  static bool is_inexact_tie(Interpreter& interpreter, const Node& node, std::size_t x) {
    const Real a = interpreter.evaluate_entry(node.args[0], x);
    return !a.is_exact() && a.has_value() &&
           equal(a, interpreter.evaluate_entry(node.args[1], x)).is_true();
  }

  /// The interpreter detects that two results of one calculation are equal, and Coq's intervals do
  /// not. A quantifier that short-circuited has left its variable bound to the deciding case.
  void reject_inexact_ties(Interpreter& interpreter, NodeId id) const {
    const Node& node = claim_.graph[id];
    const Truth truth = interpreter.evaluate_formula(id);
    if (is_comparison(node.op) && claim_.graph[node.args[0]].type != Type::set) {
      const Type type = claim_.graph[node.args[0]].type;
      const bool is_elementwise = type == Type::function || type == Type::family;
      // One state where the sides differ can decide a false comparison of functions.
      if (is_elementwise && truth.is_false()) return;
      for (std::size_t x = 0; x < interpreter.get_entry_count(node.args[0]); ++x) {
        if (is_inexact_tie(interpreter, node, x) ||
            has_inexact_cancellation(interpreter, node.args[0], x) ||
            has_inexact_cancellation(interpreter, node.args[1], x)) {
          throw NotExportable("the certificate depends on a tie between two inexact numbers");
        }
      }
    } else if (node.op == Op::negation) {
      reject_inexact_ties(interpreter, node.args[0]);
    } else if (node.op == Op::conjunction || node.op == Op::disjunction) {
      const Truth first = interpreter.evaluate_formula(node.args[0]);
      reject_inexact_ties(interpreter, node.args[0]);
      if (node.op == Op::conjunction ? first.is_true() : first.is_false())
        reject_inexact_ties(interpreter, node.args[1]);
    } else if (is_quantifier(node.op)) {
      const bool existential = node.op == Op::exists_state || node.op == Op::exists_range;
      if (existential ? truth.is_true() : truth.is_false())
        reject_inexact_ties(interpreter, node.args.back());
    }
  }

  bool try_plan(const ExportPlan& candidate_plan) {
    Instance instance = candidate_plan.witness;
    for (std::size_t i = 0; i < claim_.variables.size(); ++i) {
      if (!proof_.is_unbounded(claim_.variables[i].name)) continue;
      instance.values[i] = Real::make_unbounded_integer(static_cast<int>(claim_.variables[i].slot),
                                                        candidate_plan.min_pool_size);
    }
    Budget step_budget(get_step_limit(proof_, candidate_plan.bits), budget_.get_deadline());
    try {
      Interpreter interpreter(claim_.graph,
                              {proof_.states, candidate_plan.bits, proof_.horizon,
                               prepare_coq_weights, proof_.index_sizes},
                              step_budget);
      bind_instance(interpreter, claim_, instance);
      limits_.bind_limits(interpreter);
      loops_.add_facts(interpreter, budget_);
      if (!check_hypotheses(interpreter, claim_).truth.is_true()) return false;
      for (const Statement& conclusion : conclusions_) {
        const Truth truth = interpreter.evaluate_formula(conclusion.formula);
        const bool is_reproduced =
            finding_ == Finding::undefined
                ? truth.is_undefined()
                : (finding_ == Finding::proved ? truth.is_true() : truth.is_false());
        limits_.reject_singular_limits(interpreter);
        if (!is_reproduced) return false;
        if (finding_ != Finding::undefined) reject_inexact_ties(interpreter, conclusion.formula);
      }
      for (const Statement& hypothesis : claim_.hypotheses)
        reject_inexact_ties(interpreter, hypothesis.formula);
      reject_inexact_maxima(interpreter);
      reject_true_forall_rounds(interpreter);
      for (const auto& visited_entry : visited_) {
        reject_long_enumeration(interpreter, visited_entry.first);
        reject_long_iteration(interpreter, visited_entry.first);
        if (uses_expansions(proof_, candidate_plan.bits))
          reject_inexact_leading_terms(interpreter, visited_entry.first);
      }
      return true;
    } catch (const OutOfBudget&) {
      if (budget_.is_expired()) throw;
      // Above 64 bits, the cause of the failure is that the lower precision was inconclusive.
      if (candidate_plan.bits > Bits{64}) return false;
      throw NotExportable("the calculation at this witness is too long for Coq");
    }
  }

  const InstanceProof& proof_;
  Finding finding_;
  std::vector<Statement> conclusions_;
  LimitPrecheck limits_;
  const Claim& claim_ = limits_.get_claim();
  Budget& budget_;
  LoopPrecheck loops_{claim_, proof_};
  std::set<std::pair<NodeId, bool>> visited_;
  bool computes_with_large_pools_ = false;
  bool has_computed_pool_ = false;
};

}  // namespace

ExportPlan precheck_export(const Verified& refutation, Budget& budget) {
  return Precheck(refutation, budget).find_plan();
}

}  // namespace trilemma::coq
