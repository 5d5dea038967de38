#include "properties/search/unit_batch.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "core/runtime/parallel.hpp"
#include "properties/search/unit_schedule.hpp"

namespace trilemma::search {
namespace {

constexpr std::size_t unit_group_size = 64;

/// The optimiser's units are the longest, so they start first within each group. A deadline keeps
/// only a prefix of the units, which then start in order.
std::vector<std::size_t> compute_start_order(std::span<const WorkUnit> units, bool has_deadline) {
  std::vector<std::size_t> order(units.size());
  std::iota(order.begin(), order.end(), 0);
  if (has_deadline) return order;
  std::ranges::stable_sort(
      order, {}, [&](std::size_t i) { return std::pair(i / unit_group_size, -units[i].trials); });
  return order;
}

std::optional<Failure> find_unit_refutation(const std::vector<WorkUnitResult>& parts,
                                            const UnitBatchSettings& settings) {
  if (!settings.try_refutation) return std::nullopt;
  for (const WorkUnitResult& part : parts) {
    for (const Candidate& candidate :
         part.candidates[static_cast<std::size_t>(TrialResult::Kind::fails)]) {
      if (auto refutation = settings.try_refutation(candidate)) return refutation;
    }
  }
  return std::nullopt;
}

}  // namespace

UnitBatchResult run_unit_batch(const Space& space, const std::vector<NodeId>& goals,
                               std::span<const WorkUnit> units, const UnitBatchSettings& settings) {
  const std::vector<std::size_t> order =
      compute_start_order(units, settings.deadline != Budget::Clock::time_point::max());
  std::vector<std::vector<WorkUnitResult>> parts_by_unit(units.size());
  std::vector<std::optional<Failure>> refutations(units.size());
  const std::size_t last_position = find_first_index(units.size(), [&](std::size_t position) {
    const std::size_t i = order[position];
    parts_by_unit[i] =
        run_scheduled_unit(space, goals, units[i], settings.completes_trials, settings.deadline);
    refutations[position] = find_unit_refutation(parts_by_unit[i], settings);
    return refutations[position].has_value();
  });
  UnitBatchResult result;
  if (last_position < units.size()) result.refutation = std::move(refutations[last_position]);
  for (std::size_t position = last_position + 1; position < units.size(); ++position)
    parts_by_unit[order[position]].clear();
  for (std::vector<WorkUnitResult>& parts : parts_by_unit) {
    result.is_interrupted = !parts.empty() && !parts.back().is_complete;
    if (result.is_interrupted) parts.pop_back();
    std::ranges::move(parts, std::back_inserter(result.unit_results));
    if (result.is_interrupted) break;
  }
  return result;
}

}  // namespace trilemma::search
