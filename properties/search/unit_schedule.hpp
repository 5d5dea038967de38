#pragma once

#include <functional>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "core/runtime/shard.hpp"
#include "properties/search/work_unit.hpp"

namespace trilemma::search {

/// The work units of one shard, in order. Together, the shards of a campaign run every unit that a
/// single run with the same limit does, so more shards never search less.
class UnitSchedule {
 public:
  /// With `total_trials`, the shards partition the units of a single run. Without it, shard 0 runs
  /// those units, and each other shard has a sequence of its own.
  UnitSchedule(Random random, std::optional<long> total_trials, Shard shard);

  /// Returns nullopt after the shard's last unit.
  std::optional<WorkUnit> take_next_unit();

 private:
  /// The trials that have been assigned to a shard, and its index.
  using ShardLoad = std::pair<long, long>;

  Random random_;
  std::optional<long> remaining_trials_;
  Shard shard_;
  long next_index_ = 0;
  /// Of the shards that have a unit. The others have the highest indices.
  std::priority_queue<ShardLoad, std::vector<ShardLoad>, std::greater<>> loads_;
};

/// Runs `unit`. With `completes_trials`, a unit that ends early continues on new random streams,
/// with one result for each, so that the schedule does not depend on the results of other shards.
[[nodiscard]] std::vector<WorkUnitResult> run_scheduled_unit(const Space& space,
                                                             const std::vector<NodeId>& goals,
                                                             WorkUnit unit, bool completes_trials,
                                                             Budget::Clock::time_point deadline);

}  // namespace trilemma::search
