#pragma once

#include <optional>
#include <string>

#include "properties/audit/model_values.hpp"

namespace trilemma {

/// Returns the minimum K >= 2 such that the number `excess_name` is at most 1 at every pool size
/// from K on, or nullopt if some size is undecided. The excess must be at most 1 from
/// `sufficient_pool_size` on, and excess / K must not increase with K, which holds for a
/// Bradley-Terry weight. Overwrites K in `values`.
[[nodiscard]] std::optional<long> find_min_pool_size(ModelValues& values,
                                                     const std::string& excess_name,
                                                     long sufficient_pool_size);

}  // namespace trilemma
