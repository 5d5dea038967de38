#include "certificates/coq/rational_precheck.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "certificates/coq/precheck_costs.hpp"
#include "certificates/coq/real_terms.hpp"

namespace trilemma::coq {
namespace {

/// Each is one more variable of the polynomials of theory/Algebra.v.
constexpr int max_irrational_count = 3;

class RationalPrecheck {
 public:
  RationalPrecheck(const Claim& claim, const InstanceProof& instance,
                   const std::vector<std::optional<NodeId>>& values, Budget& budget)
      : claim_(claim),
        interpreter_(claim.graph, {instance.states, instance.bits, 0, prepare_coq_weights},
                     budget) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (const std::optional<NodeId> value = values[i]) {
        interpreter_.bind_slot(claim.variables[i].slot, interpreter_.evaluate_node(*value));
        constant_slots_.insert(claim.variables[i].slot);
      }
    }
  }

  bool is_rational(NodeId node_id) {
    const NodeId id = resolve_pinned(claim_, node_id);
    if (!visited_.insert(id).second || is_infinite(claim_, id)) return true;
    const Node& node = claim_.graph[id];
    if (is_constant(id)) {
      if (node.type == Type::number || node.type == Type::function)
        count_irrationals(id, [](const Real& entry) { return entry; });
      return irrational_count_ <= max_irrational_count;
    }
    if (is_one_of(node.op, {Op::exp, Op::log, Op::sqrt})) return false;
    if (node.op == Op::power && !has_integer_exponent(node)) return false;
    if (has_pool_argument(node.op))
      return is_rational(node.args[0]) && has_rational_strengths(node);
    return std::ranges::all_of(node.args, [this](NodeId operand) { return is_rational(operand); });
  }

 private:
  [[nodiscard]] bool is_constant(NodeId id) const {
    return std::ranges::all_of(claim_.graph[id].free_slots,
                               [this](Slot slot) { return constant_slots_.contains(slot); });
  }

  template <typename Transform>
  void count_irrationals(NodeId id, const Transform& transform) {
    const std::size_t entry_count =
        claim_.graph[id].type == Type::number ? 1 : interpreter_.get_state_count();
    for (std::size_t x = 0; x < entry_count; ++x) {
      if (transform(interpreter_.evaluate_entry(id, x)).get_mpq() == nullptr) ++irrational_count_;
    }
  }

  [[nodiscard]] bool has_integer_exponent(const Node& power) const {
    const Node& exponent = claim_.graph[power.args[1]];
    return read_integer_literal(
               claim_, resolve_pinned(
                           claim_, exponent.op == Op::constant ? exponent.args[0] : power.args[1]))
        .has_value();
  }

  /// A finite pool needs the ratio of the strengths of each ordered pair of states.
  bool has_rational_strengths(const Node& curation) {
    const NodeId reward = resolve_pinned(claim_, curation.args[1]);
    if (!is_constant(reward)) return false;
    if (!visited_rewards_.insert(reward).second) return true;
    const bool is_finite = !is_infinite(claim_, curation.args[2]);
    for (std::size_t x = 0; x < (is_finite ? interpreter_.get_state_count() : 1); ++x) {
      const Real origin = is_finite ? interpreter_.evaluate_entry(reward, x) : Real(0);
      count_irrationals(reward, [&](const Real& entry) { return exp(entry - origin); });
    }
    return irrational_count_ <= max_irrational_count;
  }

  const Claim& claim_;
  Interpreter interpreter_;
  std::set<Slot> constant_slots_;
  std::set<NodeId> visited_;
  std::set<NodeId> visited_rewards_;
  int irrational_count_ = 0;
};

}  // namespace

void require_rational_terms(const Claim& claim, const InstanceProof& instance,
                            const std::vector<std::optional<NodeId>>& values,
                            const std::vector<NodeId>& roots, Budget& budget) {
  RationalPrecheck precheck(claim, instance, values, budget);
  if (!std::ranges::all_of(roots, [&](NodeId root) { return precheck.is_rational(root); })) {
    throw NotExportable(
        fmt::format("the theory's rule for a counter-strategy covers only rational functions with "
                    "up to {} irrational constants",
                    max_irrational_count));
  }
}

}  // namespace trilemma::coq
