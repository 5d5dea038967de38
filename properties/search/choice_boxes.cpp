#include "properties/search/choice_boxes.hpp"

#include <algorithm>
#include <cmath>

#include "certificates/check/witness_formula.hpp"
#include "certificates/rules/region/region.hpp"
#include "core/extensions/evaluation.hpp"
#include "properties/sampling/exact_point.hpp"

namespace trilemma::search {
namespace {

/// A probe is this far towards an infinite end, or its reciprocal of the width from an open one.
constexpr long real_probe_distance = 1L << 20;
/// An integer may be a round or a pool, which is expensive to evaluate if it is large.
constexpr long integer_probe_distance = 64;
/// With more coordinates, those whose positions agree modulo this go to the same end.
constexpr std::size_t max_corner_bits = 3;

/// A number of few digits near the middle of `range`, or well inside it if it is unbounded.
Real select_inner_point(const ChoiceRange& range, bool is_integer) {
  const double lower = range.lower ? range.lower->value.to_double() : -HUGE_VAL;
  const double upper = range.upper ? range.upper->value.to_double() : HUGE_VAL;
  double point = 0;
  if (std::isfinite(lower) && std::isfinite(upper)) {
    if (!(lower < upper)) return range.lower->value;
    const double spacing = std::exp2(std::floor(std::log2(upper - lower)) - 1);
    point = std::round((lower + upper) / 2 / spacing) * spacing;
    if (is_integer) point = std::floor((lower + upper) / 2);
  } else if (lower >= 0 || upper <= 0) {
    const double end = std::floor(lower >= 0 ? lower : -upper);
    point = (lower >= 0 ? 1 : -1) * std::max(end + 1, is_integer ? 2 * end : end * end);
  }
  return std::isfinite(point) ? Real::from_double(point) : Real(0);
}

Real select_end_point(const ChoiceRange& range, bool is_upper, bool is_integer) {
  const std::optional<RangeEnd>& end = is_upper ? range.upper : range.lower;
  if (end && !end->is_open) return end->value;
  const Real inner_point = select_inner_point(range, is_integer);
  if (end) return end->value + (inner_point - end->value) / real_probe_distance;
  const long distance = is_integer ? integer_probe_distance : real_probe_distance;
  return inner_point + (is_upper ? distance : -distance);
}

bool is_nonempty(const ChoiceRange& range) {
  const auto& [lower, upper] = range;
  return !lower || !upper ||
         (lower->is_open || upper->is_open ? less : less_equal)(lower->value, upper->value)
             .is_true();
}

}  // namespace

ChoiceSpace::ChoiceSpace(const StrategyTask& task, LeafEvaluator& outer)
    : task_(task), outer_(outer) {
  const std::vector<Variable>& variables = task.claim.variables;
  for (std::size_t i = find_first_existential(task.claim);
       i < variables.size() && !proof::is_universal(variables[i]); ++i) {
    if (variables[i].pinned || !task.is_relevant(i)) continue;
    const std::size_t member_size = count_member_entries(task.claim, variables[i], task.instance);
    std::vector<ChoiceBox::key_type> coordinates;
    for (std::size_t entry = 0;
         entry < count_variable_entries(task.claim, variables[i], task.instance); ++entry) {
      // The evaluator computes the last mass of a distribution from the others.
      if (variables[i].kind != Kind::dist || (entry + 1) % member_size != 0)
        coordinates.emplace_back(i, entry);
    }
    coordinates_.insert(coordinates_.end(), coordinates.begin(), coordinates.end());
    for (const auto& [node, is_strict] : list_thresholds(task, variables[i])) {
      if (!outer.is_outer_node(node)) continue;
      const Real& threshold = outer.get_interpreter().evaluate_number(node);
      if (!threshold.is_exact()) continue;
      for (const auto& coordinate : coordinates)
        guard_splits_.push_back({coordinate, threshold, is_strict});
    }
  }
}

ChoiceRange ChoiceSpace::get_range(const ChoiceBox& box, ChoiceBox::key_type coordinate) const {
  return outer_.complete_range(task_.claim.variables[coordinate.first],
                               box.contains(coordinate) ? box.at(coordinate) : ChoiceRange{});
}

bool ChoiceSpace::is_integer(ChoiceBox::key_type coordinate) const {
  return has_integer_entries(task_.claim.variables[coordinate.first].kind);
}

bool ChoiceSpace::has_two_sides(const ChoiceBox& box, const ChoiceSplit& split) const {
  const auto [below, above] = split_box(box, split);
  return is_nonempty(get_range(below, split.coordinate)) &&
         is_nonempty(get_range(above, split.coordinate));
}

std::vector<ChoiceBox> ChoiceSpace::list_probes(const ChoiceBox& box) const {
  std::vector<ChoiceBox::key_type> varying;
  for (const auto& coordinate : coordinates_) {
    const ChoiceRange range = get_range(box, coordinate);
    if (!range.lower || !range.upper || less(range.lower->value, range.upper->value).is_true())
      varying.push_back(coordinate);
  }
  if (varying.empty()) return {box};
  const std::size_t corner_count = std::size_t{1} << std::min(varying.size(), max_corner_bits);
  std::vector<ChoiceBox> probes(corner_count + 1, box);
  for (std::size_t k = 0; k < varying.size(); ++k) {
    const ChoiceRange range = get_range(box, varying[k]);
    for (std::size_t corner = 0; corner < probes.size(); ++corner) {
      const bool is_upper = ((corner >> (k % max_corner_bits)) & 1U) == 0;
      const RangeEnd point{corner == corner_count
                               ? select_inner_point(range, is_integer(varying[k]))
                               : select_end_point(range, is_upper, is_integer(varying[k]))};
      probes[corner][varying[k]] = {point, point};
    }
  }
  return probes;
}

std::optional<Witness> ChoiceSpace::describe_probe(const ChoiceBox& probe) const {
  Witness choice;
  for (std::size_t i = 0; i < task_.claim.variables.size(); ++i) {
    const Variable& variable = task_.claim.variables[i];
    if (!variable.existential) continue;
    if (task_.is_relevant(i) && std::ranges::count(coordinates_, std::pair(i, std::size_t{0})) == 0)
      return std::nullopt;
    Function entries(count_variable_entries(task_.claim, variable, task_.instance));
    for (std::size_t entry = 0; entry < entries.size(); ++entry)
      entries[entry] = select_inner_point(get_range(probe, {i, entry}), is_integer({i, entry}));
    if (variable.kind == Kind::dist)
      compute_last_masses(entries, count_member_entries(task_.claim, variable, task_.instance));
    const Value value = make_choice_value(variable.kind, std::move(entries));
    if (!is_exact(value)) return std::nullopt;
    choice.push_back(make_witness_value(task_.claim, variable, value, task_.instance.states));
  }
  return choice;
}

std::optional<ChoiceSplit> ChoiceSpace::find_guard_split(const ChoiceBox& box) const {
  const auto split = std::ranges::find_if(
      guard_splits_, [&](const ChoiceSplit& guard) { return has_two_sides(box, guard); });
  return split == guard_splits_.end() ? std::nullopt : std::optional(*split);
}

std::optional<ChoiceSplit> ChoiceSpace::find_bisection(const ChoiceBox& box, int depth) const {
  std::vector<ChoiceSplit> splits;
  for (const auto& coordinate : coordinates_) {
    ChoiceSplit split{coordinate,
                      select_inner_point(get_range(box, coordinate), is_integer(coordinate))};
    if (!split.threshold.is_exact() || !has_two_sides(box, split)) continue;
    // A state or a subset has no enclosure, so it is unknown until it has one value.
    const Kind kind = task_.claim.variables[coordinate.first].kind;
    if (kind == Kind::state || kind == Kind::subset) return split;
    splits.push_back(split);
  }
  if (splits.empty()) return std::nullopt;
  return splits[static_cast<std::size_t>(depth) % splits.size()];
}

}  // namespace trilemma::search
