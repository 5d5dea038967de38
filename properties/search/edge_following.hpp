#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "properties/search/threshold_search.hpp"

/// The best witness for a constant may not exist, because the thresholds keep rising towards an
/// edge of the instance space. These functions follow such a sequence and extrapolate it.
namespace trilemma::search {

enum class Edge : std::uint8_t { masses, pools, values, rounds, states };

struct EdgeTrend {
  Edge edge = Edge::values;
  /// The variables that move, separated by commas. Empty for rounds and states.
  std::string variables;
  /// The limit of the signed thresholds, or infinity.
  double limit = HUGE_VAL;
  /// The last instance of the sequence, and the horizon at which it has that threshold.
  ThresholdSearch::Witness last_witness;
  long horizon = 0;
};

/// The limit of an increasing sequence whose argument grows geometrically, or infinity. The last
/// term has the index `last_index`, where the argument is 1 at index 0. Returns nullopt if there
/// are too few terms, or if they reach their maximum abruptly.
[[nodiscard]] std::optional<double> extrapolate_limit(std::span<const double> terms,
                                                      double last_index);

/// Whether the claim is certainly false at a point and a signed value, by exact evaluation.
using ExactTest = std::function<bool(const Point&, double)>;

/// Each of these returns nullopt unless the thresholds rise towards its edge. They throw
/// OutOfBudget.
///
/// Doubles the logarithms of the extreme coordinates of `witness`.
[[nodiscard]] std::optional<EdgeTrend> follow_extreme_values(
    ThresholdSearch& search, const ThresholdSearch::Witness& witness,
    const ExactTest& fails_exactly);
/// Raises the horizon at the instance of `witness`.
[[nodiscard]] std::optional<EdgeTrend> follow_rounds(ThresholdSearch& search,
                                                     const ThresholdSearch::Witness& witness);
/// Optimises replicated points at increasing state counts, from thresholds near `reference`.
[[nodiscard]] std::optional<EdgeTrend> follow_states(ThresholdSearch& search, double reference,
                                                     Random random);

}  // namespace trilemma::search
