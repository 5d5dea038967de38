#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace trilemma::squares {

using Row = std::vector<double>;

inline constexpr double pivot_tolerance = 1e-9;

enum class PivotRule : std::uint8_t {
  first_column,  // prefers early columns, and suits programs of a few dozen entries
  greatest_cost,
};

/// A vertex of {x >= 0: A x = b}, where each row holds its part of A and then b. This is the first
/// phase of the dense simplex method.
[[nodiscard]] std::optional<Row> find_feasible_point(std::vector<Row> rows, PivotRule rule);

}  // namespace trilemma::squares
