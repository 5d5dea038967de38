#include "properties/audit/pool_threshold.hpp"

#include <cmath>
#include <map>
#include <vector>

namespace trilemma {

std::optional<long> find_min_pool_size(ModelValues& values, const std::string& excess_name,
                                       long sufficient_pool_size) {
  std::map<long, Real> excess_cache;
  const auto compute_excess = [&](long pool) {
    if (!excess_cache.contains(pool)) {
      values.set_variable("K", Real(pool));
      excess_cache[pool] = values.evaluate_number(excess_name);
    }
    return excess_cache[pool];
  };
  // The highest range is on top of the stack, so the first failing size found is the maximum one.
  std::vector<std::pair<long, long>> ranges{{PoolSize::min_count, sufficient_pool_size - 1}};
  while (!ranges.empty()) {
    const auto [first, last] = ranges.back();
    ranges.pop_back();
    // excess(K) <= excess(first) K / first for K >= first.
    if (first > last || less_equal(compute_excess(first) * last, first).is_true()) continue;
    if (first < last) {
      const double mean = std::sqrt(static_cast<double>(first) * static_cast<double>(last));
      const long middle = last < 2 * first ? first + (last - first) / 2 : static_cast<long>(mean);
      ranges.insert(ranges.end(), {{first, middle}, {middle + 1, last}});
      continue;
    }
    values.set_variable("K", Real(first));
    const Truth fails = values.decide_predicate(
        [&](const ModelValues::NumberLookup& number) { return less(1, number(excess_name)); });
    if (!fails.is_false()) return fails.is_true() ? std::optional(first + 1) : std::nullopt;
  }
  return PoolSize::min_count;
}

}  // namespace trilemma
