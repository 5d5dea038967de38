#include "core/fast/error_propagation.hpp"
#include "core/fast/grid_inputs.hpp"
#include "core/fast/orbit.hpp"

namespace trilemma {
namespace {

struct GridStage {
  GridKernel kernel;
  ErrorPropagator propagator;
};

/// A point in double-double arithmetic, and an error box.
class GridOrbit final : public Orbit {
 public:
  GridOrbit(std::vector<GridStage> stages, ScaledValues start, Bits bits)
      : stages_(std::move(stages)),
        point_(std::move(start.values)),
        weights_(point_.size()),
        box_(point_.size(), 0, -bits.count) {
    box_.add_to_radii(start.error);
  }

  void advance_round(Budget& budget) override {
    for (GridStage& stage : stages_) {
      if (!is_accurate_to({8})) return;
      budget.charge_steps(stage.kernel.estimate_steps());
      stage.propagator.propagate_error(round_to_doubles(point_), box_, budget);
      // The point is exact, but its sum is not quite 1, which changes H by a common factor.
      const double added_error =
          stage.kernel.compute_weights(point_, 0, weights_) + 3 * double_double_roundoff;
      for (std::size_t x = 0; x < point_.size(); ++x) point_[x] = point_[x] * weights_[x];
      normalise_values(point_);
      box_.add_to_radii(added_error);
    }
  }

  [[nodiscard]] bool is_accurate_to(Bits bits) const override {
    return get_error_bound() <= get_max_error(bits);
  }

  [[nodiscard]] Enclosures get_masses() const override {
    return make_enclosures(round_to_doubles(point_), get_error_bound());
  }

 private:
  /// A mass and the total each have the box's error. The rest covers the rounding to doubles and
  /// the normalisation.
  [[nodiscard]] double get_error_bound() const {
    return 2 * box_.remove_scaling(box_.get_max_radius()) + 1.1 * roundoff;
  }

  std::vector<GridStage> stages_;
  LargeVector<ScaledDoubleDouble> point_;
  LargeVector<ScaledDoubleDouble> weights_;
  ErrorBox box_;
};

}  // namespace

std::unique_ptr<Orbit> make_grid_orbit(const Game& game, Pools pools, const StateList& support,
                                       Bits bits, Budget& budget) {
  std::vector<GridStage> stages;
  for (const auto& [reward, pool] :
       {std::pair{&game.owner(), pools.K}, std::pair{&game.public_reward(), pools.M}}) {
    auto kernel = prepare_grid_kernel(*reward, support, pool, budget);
    if (!kernel) return nullptr;
    stages.push_back(
        {std::move(*kernel), {to_float_rewards(*reward, support), pool, spare_error_growth}});
  }
  return std::make_unique<GridOrbit>(std::move(stages),
                                     to_scaled_masses(game.masses(), support, budget), bits);
}

}  // namespace trilemma
