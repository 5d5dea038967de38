#include "properties/search/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <set>
#include <stdexcept>
#include <vector>

#include "core/language/limits.hpp"
#include "properties/search/cases.hpp"

namespace trilemma::search {
namespace {

/// No precision within the limits resolves this scale, so larger ones are clamped to it.
constexpr double max_scale = 16.0 * limits::max_bits;

/// The least |log2 |x|| over the enclosure. One that contains 0 has a scale only after underflow.
double get_scale(const Real& x) {
  if (!x.has_value()) return 0;
  const Interval size = abs(x.get_enclosure());
  const auto get_exponent = [](mpfr_srcptr end) {
    return mpfr_regular_p(end) ? static_cast<double>(mpfr_get_exp(end)) : 0.0;
  };
  const double smallness = -get_exponent(size.hi());
  if (size.contains_zero()) return smallness > max_scale ? max_scale : 0;
  return std::max({0.0, smallness, get_exponent(size.lo())});
}

/// Finds the largest scale among the subterms of a comparison.
class ScaleFinder {
 public:
  ScaleFinder(Interpreter& interpreter, const Claim& claim)
      : interpreter_(interpreter), claim_(claim) {}

  double find_scale(const Node& comparison) {
    for (const NodeId side : comparison.args) visit_term(side);
    return std::min(scale_, max_scale);
  }

 private:
  void visit_term(NodeId id) {
    const Node& node = claim_.graph[id];
    if (node.type == Type::formula || node.type == Type::set || !visited_.insert(id).second) return;
    interpreter_.get_budget().charge_steps(300);
    if (node.op == Op::component) return;
    if (node.op == Op::loop) {
      loop_slots_.insert(loop_slots_.end(), {node.slot, node.slot + 1});
    } else if (is_bound(id)) {
      add_value(id);
    }
    if ((node.op == Op::weight || node.op == Op::curate) && is_bound(node.args[1]))
      add_reward_range(node.args[1]);
    if (node.op == Op::choose && is_bound(node.args[0]))
      return visit_term(node.args[interpreter_.evaluate_formula(node.args[0]).is_true() ? 1 : 2]);
    if (is_opaque(node.op)) return;
    if (node.op == Op::tabulate || has_category(node.op, OpCategory::fold))
      return visit_table(node);
    for (const NodeId arg : node.args) visit_term(arg);
    if (node.op != Op::variable) return;
    for (const Variable& variable : claim_.variables) {
      if (variable.node == id && variable.pinned) visit_term(*variable.pinned);
    }
  }

  void visit_table(const Node& table) {
    if (!std::all_of(table.args.begin(), table.args.end() - 1,
                     [this](NodeId arg) { return is_bound(arg); }))
      return;
    ReferenceCases(interpreter_).for_each_case(table, [&](const batch::LaneMask& /*lanes*/) {
      std::erase_if(visited_, [&](NodeId id) { return claim_.graph[id].depends_on(table.slot); });
      visit_term(table.args.back());
      return true;
    });
  }

  /// The terms of a loop's step have no one value. The rounds stand in for them.
  [[nodiscard]] bool is_bound(NodeId id) const {
    return std::ranges::none_of(loop_slots_,
                                [&](Slot slot) { return claim_.graph[id].depends_on(slot); });
  }

  void add_value(NodeId id) {
    const Node& node = claim_.graph[id];
    for (std::size_t x = 0; x < interpreter_.get_entry_count(node); ++x) {
      const Real value = interpreter_.evaluate_entry(id, x);
      scale_ = std::max(scale_, get_scale(value));
      if (node.op != Op::binomial_cdf || value.is_exact() || less(value, 1).is_true()) continue;
      // 1 - binomial_cdf(n, v, k) is 0 or at least v^n.
      const double tail = -interpreter_.evaluate_entry(node.args[0], x).to_double() *
                          std::log2(interpreter_.evaluate_entry(node.args[1], x).to_double());
      scale_ = std::max(scale_, tail);
    }
    if (node.op == Op::round || node.op == Op::term) add_convergence(node);
  }

  /// A Bradley-Terry weight has terms as small as exp(min(reward) - max(reward)).
  void add_reward_range(NodeId reward) {
    double min_reward = HUGE_VAL;
    double max_reward = -HUGE_VAL;
    for (std::size_t x = 0; x < interpreter_.get_entry_count(reward); ++x) {
      const Real value = interpreter_.evaluate_entry(reward, x);
      if (!value.has_value()) continue;
      min_reward = std::min(min_reward, value.to_double());
      max_reward = std::max(max_reward, value.to_double());
    }
    scale_ = std::max(scale_, (max_reward - min_reward) * std::numbers::log2e);
  }

  /// A loop that converges to an interior point has no small mass, but small steps. The step at
  /// round t is extrapolated geometrically from a round at which it is resolved.
  void add_convergence(const Node& node) {
    const long round = interpreter_.evaluate_number(node.args[1]).to_long().value_or(0);
    const auto evaluate_round = [&](long t) -> const Function& {
      return node.op == Op::round
                 ? interpreter_.evaluate_round(node.args[0], t)
                 : interpreter_.evaluate_system(claim_.graph[node.args[0]].args[0], t);
    };
    for (long t = round; t > 0 && round <= limits::max_rounds; t /= 2) {
      const Function& current = evaluate_round(t);
      const Function& previous = evaluate_round(t - 1);
      Real step = 0;
      for (std::size_t x = 0; x < current.size(); ++x)
        step = step + abs(Real(current[x].get_enclosure() - previous[x].get_enclosure()));
      if (!step.get_enclosure().is_positive()) continue;
      scale_ =
          std::max(scale_, get_scale(step) * static_cast<double>(round) / static_cast<double>(t));
      return;
    }
  }

  Interpreter& interpreter_;
  const Claim& claim_;
  std::set<NodeId> visited_;
  std::vector<Slot> loop_slots_;
  double scale_ = 0;
};

/// Relatively, or absolutely if the sides may be 0.
bool agree_to_bits(const Real& x, const Real& y, long bit_count, Bits precision) {
  const Interval range = hull(x.with_precision(precision).get_enclosure(),
                              y.with_precision(precision).get_enclosure());
  if (!range.contains_zero()) return range.is_accurate_to({bit_count});
  const Interval size = abs(range);
  return mpfr_cmp_ui_2exp(size.hi(), 1, -bit_count) <= 0;
}

Agreement check_comparison(Interpreter& interpreter, const Claim& claim, const Node& node) {
  const long required_bits =
      2 * static_cast<long>(ScaleFinder(interpreter, claim).find_scale(node)) + 128;
  const Bits precision = interpreter.get_settings().bits;
  for (std::size_t x = 0; x < interpreter.get_entry_count(node.args[0]); ++x) {
    const Real left = interpreter.evaluate_entry(node.args[0], x).with_precision(precision);
    const Real right = interpreter.evaluate_entry(node.args[1], x);
    const Truth truth = node.op == Op::equal ? equal(left, right) : less_equal(left, right);
    if (!truth.is_true() && !agree_to_bits(left, right, required_bits, precision))
      return {true, required_bits};
  }
  return {true};
}

}  // namespace

Agreement combine_agreements(Agreement first, Agreement second) {
  return {first.has_tie || second.has_tie, std::max(first.required_bits, second.required_bits)};
}

Agreement check_agreement(Interpreter& interpreter, const Claim& claim, NodeId formula) {
  if (interpreter.evaluate_formula(formula).is_true()) return {};
  const Node& node = claim.graph[formula];
  if (is_comparison(node.op)) return check_comparison(interpreter, claim, node);
  if (node.op == Op::choose) {
    return check_agreement(interpreter, claim,
                           node.args[interpreter.evaluate_formula(node.args[0]).is_true() ? 1 : 2]);
  }
  const bool needs_one_part =
      node.op == Op::disjunction || node.op == Op::exists_state || node.op == Op::exists_range;
  std::optional<Agreement> result;
  const auto add_part = [&](NodeId part) {
    if (!interpreter.evaluate_formula(part).is_true_or_unrefuted()) return true;
    const Agreement agreement = check_agreement(interpreter, claim, part);
    result = result && !needs_one_part ? combine_agreements(*result, agreement) : agreement;
    return !needs_one_part || agreement.required_bits > 0;
  };
  if (node.op == Op::conjunction || node.op == Op::disjunction) {
    if (add_part(node.args[0])) add_part(node.args[1]);
  } else if (node.op == Op::eventually) {
    // The index is still bound to a germ.
    add_part(node.args[0]);
  } else if (is_quantifier(node.op)) {
    ReferenceCases(interpreter).for_each_case(node, [&](const batch::LaneMask& /*lanes*/) {
      return add_part(node.args.back());
    });
  } else {
    throw std::logic_error(
        "check_agreement does not support the operation of an undecided formula");
  }
  return result.value_or(Agreement{});
}

}  // namespace trilemma::search
