#include "properties/search/cases.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace trilemma::search {
namespace {

using batch::lane_count;
using batch::LaneMask;

bool binds_rounds(const Node& binder) {
  return binder.op == Op::forall_round || binder.op == Op::loop;
}

bool binds_range(const Node& binder) {
  return is_one_of(binder.op, {Op::forall_range, Op::exists_range, Op::fold_range});
}

bool has_state_domain(const Node& binder) {
  return is_one_of(binder.op, {Op::filter, Op::forall_state, Op::exists_state, Op::fold_set});
}

/// The node whose domain has the cases of a binder over a set.
const Node* get_case_domain(const Graph& graph, const Node& binder) {
  return has_state_domain(binder) ? &graph[binder.args[0]] : &binder;
}

}  // namespace

LaneMask BatchCases::select_lanes(NodeId formula, bool expected, const LaneMask& lanes) {
  const batch::Margins& margins = executor_.evaluate_formula(formula);
  LaneMask selected;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const bool has_sign = margins.uncertainty[lane] != batch::uncertainty_level::total;
    if (!lanes[lane] || (has_sign && (margins.margin[lane] > 0) != expected)) continue;
    selected.set(lane);
    if (margins.uncertainty[lane] != batch::uncertainty_level::none) uncertain_lanes_.set(lane);
  }
  return selected;
}

void BatchCases::for_each_case(const Node& binder, const CaseVisitor& visit) {
  batch::Doubles first{};
  batch::Doubles last{};
  last.fill(static_cast<double>(
      binds_rounds(binder)
          ? horizon_
          : static_cast<long>(executor_.get_domain_size(*get_case_domain(graph_, binder))) - 1));
  if (binds_range(binder)) {
    first = executor_.evaluate_number(binder.args[0]).value;
    last = executor_.evaluate_number(binder.args[1]).value;
    for (double& value : first) value = std::ceil(value);
  }
  const auto variable = std::ranges::find_if(graph_.nodes, [&](const Node& node) {
    return node.op == Op::variable && node.slot == get_case_slot(binder);
  });
  // The executor leaves a lane with a far longer range than the others to the reference.
  constexpr std::size_t max_case_count = 100'000;
  double min_span = max_case_count;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if (executor_.get_active_lanes()[lane] && last[lane] >= first[lane])
      min_span = std::min(min_span, last[lane] - first[lane]);
  }
  const double max_span = std::max({64.0, 2 * static_cast<double>(horizon_), min_span});
  for (std::size_t index = 0; static_cast<double>(index) <= max_span; ++index) {
    executor_.get_budget().charge_steps(2 * lane_count);
    batch::Lanes value{};
    LaneMask inside;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      value.value[lane] = first[lane] + static_cast<double>(index);
      inside[lane] = value.value[lane] <= last[lane];
    }
    inside &= executor_.get_active_lanes();
    if (inside.none()) return;
    if (has_state_domain(binder)) {
      const batch::Doubles& member = executor_.evaluate_values(binder.args[0])[index].value;
      for (std::size_t lane = 0; lane < lane_count; ++lane) {
        if (member[lane] == 0) inside.reset(lane);
        if (std::isnan(member[lane])) uncertain_lanes_.set(lane);
      }
    }
    executor_.assign_variable(static_cast<NodeId>(variable - graph_.nodes.begin()))[0] = value;
    if (inside.any() && !visit(inside)) return;
  }
}

LaneMask ReferenceCases::select_lanes(NodeId formula, bool expected, const LaneMask& lanes) {
  const Node& node = interpreter_.get_graph()[formula];
  if (node.op == Op::negation) return select_lanes(node.args[0], !expected, lanes);
  const Truth truth = interpreter_.evaluate_formula(formula);
  return (expected ? truth.is_true_or_unrefuted() : truth.is_false()) ? lanes : LaneMask();
}

void ReferenceCases::for_each_case(const Node& binder, const CaseVisitor& visit) {
  const Interpreter::Settings& settings = interpreter_.get_settings();
  std::optional<long> first = 0;
  std::optional<long> last = binds_rounds(binder)
                                 ? settings.horizon
                                 : static_cast<long>(interpreter_.get_domain_size(
                                       *get_case_domain(interpreter_.get_graph(), binder))) -
                                       1;
  if (binds_range(binder)) {
    first = ceil(interpreter_.evaluate_number(binder.args[0])).to_long();
    last = floor(interpreter_.evaluate_number(binder.args[1])).to_long();
  }
  std::optional<StateSet> domain;
  if (has_state_domain(binder)) domain = interpreter_.evaluate_set(binder.args[0]);
  if (!first || !last || (domain && !domain->definedness.is_true())) return;
  for (long value = *first; value <= *last; ++value) {
    if (domain && !domain->members[static_cast<std::size_t>(value)]) continue;
    interpreter_.get_budget().charge_steps(settings.bits.get_multiplication_steps());
    interpreter_.bind_slot(get_case_slot(binder), Real(value).with_precision(settings.bits));
    if (!visit(LaneMask(1)) || value == *last) return;
  }
}

}  // namespace trilemma::search
