#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "properties/check/tighten.hpp"
#include "properties/search/edge_following.hpp"
#include "properties/search/work_unit.hpp"

namespace trilemma {

/// `claim` with its variable `constant` fixed to the shortest decimal of `value`.
[[nodiscard]] Claim pin_constant(const Claim& claim, const std::string& constant, double value);

/// The furthest value of a constant at which an instance fails in doubles.
struct FurthestFailure {
  search::Candidate candidate;
  /// Infinite if the instance fails at every value on that side.
  double threshold = 0;
  std::optional<EdgeLimit> edge;
};

struct ExtrapolationTask {
  /// The claim, with the constant fixed to `value`, at which `start` fails conclusion `show`.
  Claim claim;
  std::string constant;
  double value = 0;
  std::size_t show = 0;
  search::Candidate start;
  /// 1 if the claim holds for higher values, -1 if for lower ones, and 0 if that is not known.
  double direction = 0;
};

/// Optimises the threshold from `task.start`, and follows it to any edge that it approaches. It
/// ignores the declared range of the constant. Returns nullopt if doubles cannot decide the
/// failure.
[[nodiscard]] std::optional<FurthestFailure> extrapolate_constant(
    ExtrapolationTask task, search::Random random, Budget::Clock::time_point deadline);

}  // namespace trilemma
