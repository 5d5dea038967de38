#pragma once

#include <cstdint>
#include <string>

namespace trilemma {

/// One partition of a campaign. `index` is modulo `count`, so 0/4 and 4/4 are the same shard.
struct Shard {
  static constexpr long max_count = 1'000'000;

  long index = 0;
  long count = 1;

  /// Whether case `case_index` belongs to this shard. Case costs repeat with short periods, and
  /// multiples of the golden ratio modulo 1 are evenly distributed along every period.
  [[nodiscard]] bool owns_case(std::size_t case_index) const {
    const auto hash = static_cast<std::uint32_t>(case_index * 0x9E3779B9U);
    return (hash * count) >> 32 == index;
  }

  [[nodiscard]] std::string format_name() const {
    return std::to_string(index == 0 ? count : index) + "/" + std::to_string(count);
  }
};

}  // namespace trilemma
