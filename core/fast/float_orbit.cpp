#include <bit>

#include "core/fast/error_propagation.hpp"
#include "core/fast/orbit.hpp"
#include "core/kernels/float_sum.hpp"

namespace trilemma {
namespace {

constexpr std::int64_t exponent_bias = 1023;
constexpr int fraction_bits = 52;

/// For an exponent from -1022 to 1023.
double power_of_two(std::int64_t exponent) {
  return std::bit_cast<double>((exponent + exponent_bias) << fraction_bits);
}

/// The true p H sums to 1, so the masses need no normalising, and one bound covers them all.
class UniformBoundOrbit final : public Orbit {
 public:
  UniformBoundOrbit(std::vector<DoubleWeightKernel> kernels, FloatMasses start)
      : kernels_(std::move(kernels)), point_(std::move(start)), weights_(point_.values.size()) {}

  void advance_round(Budget& budget) override {
    for (DoubleWeightKernel& kernel : kernels_) {
      if (!is_accurate_to({8})) return;
      budget.charge_steps(kernel.estimate_steps());
      const double added_error = kernel(point_.values, point_.error, weights_) + 1.01 * roundoff;
      bool underflows = false;
      for (std::size_t x = 0; x < weights_.size(); ++x) {
        point_.values[x] *= weights_[x];
        underflows |= point_.values[x] < 1e-290;
      }
      point_.error = underflows ? INFINITY : (point_.error + added_error) * (1 + 0x1p-40);
    }
  }

  [[nodiscard]] bool is_accurate_to(Bits bits) const override {
    return point_.error <= get_max_error(bits);
  }
  [[nodiscard]] Enclosures get_masses() const override {
    return make_enclosures({point_.values, {}}, point_.error);
  }

 private:
  std::vector<DoubleWeightKernel> kernels_;
  FloatMasses point_;
  LargeVector<double> weights_;
};

/// A point whose masses have exponents of their own, and an error box in units of `roundoff`.
class BoxedOrbit final : public Orbit {
 public:
  BoxedOrbit(std::vector<DoubleWeightKernel> kernels, std::vector<ErrorPropagator> propagators,
             FloatMasses start)
      : kernels_(std::move(kernels)),
        propagators_(std::move(propagators)),
        flushed_(start.values.size()),
        weights_(flushed_.size(), 1),
        point_{std::move(start.values), LargeVector<std::int64_t>(flushed_.size(), 0)},
        box_(flushed_.size(), start.error / roundoff, std::ilogb(roundoff)) {
    apply_weights(kernels_.front());
  }

  void advance_round(Budget& budget) override {
    for (std::size_t i = 0; i < kernels_.size() && is_accurate_to({8}); ++i) {
      budget.charge_steps(kernels_[i].estimate_steps());
      const double added_error = kernels_[i](flushed_, 0, weights_) + 1.01 * roundoff;
      propagators_[i].propagate_error(point_, box_, budget);
      box_.add_to_radii(added_error);
      apply_weights(kernels_[(i + 1) % kernels_.size()]);
    }
  }

  [[nodiscard]] bool is_accurate_to(Bits bits) const override {
    return get_error_bound() <= get_max_error(bits);
  }

  [[nodiscard]] Enclosures get_masses() const override {
    ScaledDoubles masses = point_;
    const double total =
        compute_compensated_sum(flushed_.size(), [&](std::size_t x) { return flushed_[x]; });
    for (double& mantissa : masses.mantissas) mantissa /= total;
    return make_enclosures(std::move(masses), get_error_bound());
  }

 private:
  /// A mass and the total each have the box's error.
  [[nodiscard]] double get_error_bound() const {
    return 2 * box_.remove_scaling(box_.get_max_radius()) +
           (compensated_sum_roundings + 3) * roundoff;
  }

  /// Multiplies the point by the weights, and brings each mantissa back to [1, 2).
  void apply_weights(const DoubleWeightKernel& next) {
    const std::int64_t min_exponent = std::ilogb(next.get_negligible_mass());
    for (std::size_t x = 0; x < flushed_.size(); ++x) {
      const double product = point_.mantissas[x] * weights_[x];
      const std::int64_t shift =
          (std::bit_cast<std::int64_t>(product) >> fraction_bits) - exponent_bias;
      const double mantissa = point_.mantissas[x] = product * power_of_two(-shift);
      const std::int64_t exponent = point_.exponents[x] += shift;
      flushed_[x] = exponent < min_exponent ? 0 : mantissa * power_of_two(exponent);
    }
  }

  std::vector<DoubleWeightKernel> kernels_;
  std::vector<ErrorPropagator> propagators_;
  /// The point as unscaled doubles, with 0 for what the next stage can neglect.
  LargeVector<double> flushed_;
  LargeVector<double> weights_;
  ScaledDoubles point_;
  ErrorBox box_;
};

}  // namespace

std::unique_ptr<Orbit> make_float_orbit(const Game& game, Pools pools, const StateList& support,
                                        ErrorPropagationMode propagation_mode) {
  auto start = to_float_masses(game.masses(), support);
  if (!start) return nullptr;
  std::vector<DoubleWeightKernel> kernels;
  std::vector<ErrorPropagator> propagators;
  for (const auto& [reward, pool] :
       {std::pair{&game.owner(), pools.K}, std::pair{&game.public_reward(), pools.M}}) {
    FloatRewards rewards = to_float_rewards(*reward, support);
    if (propagation_mode == ErrorPropagationMode::mean_value)
      propagators.emplace_back(rewards, pool);
    auto kernel = DoubleWeightKernel::prepare_kernel(std::move(rewards), pool);
    if (!kernel) return nullptr;
    kernels.push_back(std::move(*kernel));
  }
  if (propagators.empty())
    return std::make_unique<UniformBoundOrbit>(std::move(kernels), std::move(*start));
  return std::make_unique<BoxedOrbit>(std::move(kernels), std::move(propagators),
                                      std::move(*start));
}

}  // namespace trilemma
