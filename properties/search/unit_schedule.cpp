#include "properties/search/unit_schedule.hpp"

#include <algorithm>

namespace trilemma::search {

UnitSchedule::UnitSchedule(Random random, std::optional<long> total_trials, Shard shard)
    : random_(total_trials || shard.index == 0 ? random
                                               : random.fork_stream("shard").fork_stream(
                                                     static_cast<std::uint64_t>(shard.index))),
      remaining_trials_(total_trials),
      shard_(shard) {}

std::optional<WorkUnit> UnitSchedule::take_next_unit() {
  while (remaining_trials_ != 0) {
    const long index = next_index_++;
    WorkUnit unit{random_.fork_stream(static_cast<std::uint64_t>(index)), index,
                  WorkUnit::get_planned_trials(index)};
    if (!remaining_trials_) return unit;
    unit.trials = std::min(unit.trials, *remaining_trials_);
    *remaining_trials_ -= unit.trials;
    // Units differ in size, so each goes to the shard with the fewest trials so far.
    ShardLoad least{0, index};
    if (index >= shard_.count) {
      least = loads_.top();
      loads_.pop();
    }
    loads_.emplace(least.first + unit.trials, least.second);
    if (least.second == shard_.index) return unit;
  }
  return std::nullopt;
}

std::vector<WorkUnitResult> run_scheduled_unit(const Space& space, const std::vector<NodeId>& goals,
                                               WorkUnit unit, bool completes_trials,
                                               Budget::Clock::time_point deadline) {
  std::vector<WorkUnitResult> results;
  do {
    results.push_back(run_work_unit(space, goals, unit, deadline));
    unit.trials -= results.back().trials;
    unit.random = unit.random.fork_stream("continuation");
  } while (completes_trials && unit.trials > 0 && results.back().trials > 0 &&
           results.back().is_complete);
  return results;
}

}  // namespace trilemma::search
