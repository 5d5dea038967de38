#pragma once

#include <memory>
#include <span>

#include "core/batch/lanes.hpp"
#include "core/runtime/random.hpp"

namespace trilemma::search {

/// The covariance matrix adaptation evolution strategy (CMA-ES), with one member in each lane.
/// Optimiser libraries evaluate one point at a time, which would leave all other lanes idle.
class CmaEs {
 public:
  /// Starts at the origin with step size `step`.
  CmaEs(std::size_t dimension, double step);
  ~CmaEs();

  /// The cost of sampling, decoding and ranking one generation.
  [[nodiscard]] double estimate_generation_steps() const;
  /// Draws a generation.
  void sample_generation(Random& random);
  /// For each coordinate, its value in each member.
  [[nodiscard]] std::span<const batch::Doubles> get_positions() const;
  /// Moves the distribution towards the members of minimum objective. Returns false on convergence,
  /// which is not tested while `is_objective_changing` is true.
  bool update_distribution(std::span<const double> objectives, bool is_objective_changing = false);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace trilemma::search
