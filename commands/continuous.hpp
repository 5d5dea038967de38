#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/context.hpp"
#include "commands/option_values.hpp"
#include "core/continuous/continuous_game.hpp"
#include "core/continuous/gaps.hpp"
#include "core/exact/truth.hpp"

namespace trilemma::commands {

// `weights`, `run` and `audit` on a continuous space. Each throws InputError and OutOfBudget.

inline constexpr IntegerOption continuous_rounds_option{"--rounds", 0, ContinuousRun::max_rounds};

/// The values of --space, --owner, --public, --initial and --width.
struct SpaceOptions {
  std::string axes;
  std::string owner_reward;
  std::optional<std::string> public_reward;
  std::optional<std::string> initial_density;
  std::optional<std::string> relative_width;
};

/// The values of --centre and --radius.
struct BallOptions {
  std::optional<std::string> centre;
  std::optional<std::string> radius;
};

/// The relative width of a result's enclosures. They are valid even if `reached` is larger.
struct EnclosureWidth {
  double requested = 0;
  double reached = 0;

  [[nodiscard]] ExitStatus get_status() const {
    return reached <= requested ? ExitStatus::success : ExitStatus::undecided;
  }
};

struct ContinuousWeightsOptions {
  SpaceOptions space;
  PoolSize pool;
  /// A uniform grid if empty.
  std::vector<std::string> points;
  ResourceLimits limits;
};

struct ContinuousWeightsResult {
  Space space;
  PoolSize pool;
  std::vector<Point> points;
  ContinuousWeights values;
  EnclosureWidth width;
  double seconds = 0;
};

[[nodiscard]] ContinuousWeightsResult run_continuous_weights(
    const ContinuousWeightsOptions& options, const Context& context = {});

struct ContinuousRunOptions {
  SpaceOptions space;
  Pools pools;
  std::optional<long> rounds;
  BallOptions ball;
  ResourceLimits limits;
};

struct ContinuousRunResult {
  Space space;
  long last_round = 0;
  EuclideanBall ball;
  /// The Owner's gap outside `ball`; absent if `ball` covers the space.
  std::optional<Interval> gap;
  ContinuousRun trajectory;
  EnclosureWidth width;
  double seconds = 0;
};

[[nodiscard]] ContinuousRunResult run_continuous_game(const ContinuousRunOptions& options,
                                                      const Context& context = {});

struct ContinuousAuditOptions {
  SpaceOptions space;
  BallOptions ball;
  ResourceLimits limits;
};

struct AuditedBall {
  BallGaps gaps;
  /// Whether it meets Eq. 12 and Eq. 13; absent if the ball covers the space.
  std::optional<Truth> is_buffer;
};

struct ContinuousAuditResult {
  Space space;
  /// Of the Owner's reward.
  Interval maximum;
  Point centre;
  /// By decreasing radius.
  std::vector<AuditedBall> balls;
  /// Whether Definition 5's gap is proved to be 0.
  bool has_zero_gap = false;
  double seconds = 0;
  ExitStatus status = ExitStatus::success;
};

[[nodiscard]] ContinuousAuditResult run_continuous_audit(const ContinuousAuditOptions& options,
                                                         const Context& context = {});

}  // namespace trilemma::commands
