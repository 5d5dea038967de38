#pragma once

#include "core/continuous/gaps.hpp"
#include "core/exact/truth.hpp"

namespace trilemma {

/// Evaluates the model `audit_ball` of the library alignment-game on a ball that has a gap.
[[nodiscard]] Truth is_buffer(const BallGaps& ball);

}  // namespace trilemma
