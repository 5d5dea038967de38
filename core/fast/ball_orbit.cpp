#include "core/fast/error_propagation.hpp"
#include "core/fast/orbit.hpp"
#include "core/kernels/ball_kernel.hpp"

namespace trilemma {
namespace {

/// One curator. Once the masses have converged, it widens its last weights and reuses them.
class BallStage {
 public:
  BallStage(const Reward& reward, PoolSize pool, const StateList& support, Bits bits,
            slong precision, Budget& budget)
      : propagator(to_float_rewards(reward, support), pool, spare_error_growth), bits_(bits) {
    Balls strengths = to_ball_strengths(reward, support, precision, budget);
    mag_inv(amplification_, Magnitude::from_lower_bound(find_min_strength(strengths)));
    mag_mul(amplification_, amplification_, amplification_);
    kernel_ = prepare_ball_kernel(std::move(strengths), pool, bits, budget);
  }

  /// Multiplies a distribution by its weights.
  void apply_curation(Balls& masses, std::size_t dominant_state, slong precision, Budget& budget) {
    Magnitude drift = bound_weight_drift(masses, dominant_state);
    if (mag_cmp_2exp_si(drift, -bits_.count) > 0) {
      weights_ = (*kernel_)(masses, budget);
      cached_masses_ = masses;
      mag_zero(drift);
    }
    for (std::size_t x = 0; x < masses.size(); ++x) {
      arb_mul(masses[x], masses[x], weights_[x], precision);
      add_relative_error(masses[x], drift);
    }
  }

  ErrorPropagator propagator;

 private:
  /// H / w is at least 1, and moves by at most 1 / w_min^2 times the mass that has moved to or from
  /// the states other than any one.
  [[nodiscard]] Magnitude bound_weight_drift(const Balls& masses,
                                             std::size_t dominant_state) const {
    Magnitude drift;
    if (cached_masses_.empty()) mag_inf(drift);
    Ball mass_change;
    for (std::size_t x = 0; x < masses.size() && mag_cmp_2exp_si(drift, -bits_.count) <= 0; ++x) {
      if (x == dominant_state) continue;
      arb_sub(mass_change, masses[x], cached_masses_[x], MAG_BITS);
      mag_addmul(drift, Magnitude::from_upper_bound(mass_change), amplification_);
    }
    return drift;
  }

  Bits bits_;
  Magnitude amplification_;
  std::unique_ptr<BallKernel> kernel_;
  Balls cached_masses_;
  Balls weights_;
};

class BallOrbit final : public Orbit {
 public:
  BallOrbit(const Game& game, Pools pools, const StateList& support, Bits bits, Budget& budget)
      : precision_(
            std::max(get_working_precision(bits, pools.K), get_working_precision(bits, pools.M))),
        point_(to_ball_masses(game.masses(), support, precision_, budget)),
        rounded_{LargeVector<double>(support.size()), LargeVector<std::int64_t>(support.size())},
        box_(support.size(), 0, -bits.count) {
    stages_.emplace_back(game.owner(), pools.K, support, bits, precision_, budget);
    stages_.emplace_back(game.public_reward(), pools.M, support, bits, precision_, budget);
    move_radii_to_box();
  }

  void advance_round(Budget& budget) override {
    for (BallStage& stage : stages_) {
      if (!is_accurate_to({8})) return;
      budget.charge_steps(6 * static_cast<double>(point_.size()) *
                          get_ball_product_steps(precision_));
      stage.propagator.propagate_error(rounded_, box_, budget);
      const auto dominant_state =
          std::ranges::max_element(rounded_.exponents) - rounded_.exponents.begin();
      normalise_masses(point_, precision_);
      stage.apply_curation(point_, dominant_state, precision_, budget);
      move_radii_to_box();
    }
  }

  [[nodiscard]] bool is_accurate_to(Bits bits) const override {
    // A mass and the total each have the box's error, and there are two sides.
    return box_.remove_scaling(box_.get_max_radius(), std::max(bits.count, 8L)) <= 0.2;
  }

  [[nodiscard]] Enclosures get_masses() const override {
    // exp(2 e) - 1 <= 2 * 1.01 e, and `add_relative_error` doubles its argument.
    Magnitude error;
    mag_set_d(error, 1.01 * box_.get_max_radius());
    mag_mul_2exp_si(error, error, box_.get_exponent());
    Balls masses = point_;
    normalise_masses(masses, precision_);
    for (Ball& mass : masses) add_relative_error(mass, error);
    return make_enclosures(std::move(masses), {precision_});
  }

 private:
  void move_radii_to_box() {
    Magnitude relative;
    Ball mantissa;
    for (std::size_t x = 0; x < point_.size(); ++x) {
      Ball& mass = point_[x];
      // |log(true / midpoint)| <= radius / lower endpoint.
      mag_div(relative, mass.rad(), Magnitude::from_lower_bound(mass));
      mag_mul_2exp_si(relative, relative, -box_.get_exponent());
      box_.radii[x] += mag_get_d(relative);
      mag_zero(mass.rad());
      rounded_.exponents[x] = fmpz_get_si(ARF_EXPREF(mass.mid()));
      arb_mul_2exp_si(mantissa, mass, -rounded_.exponents[x]);
      rounded_.mantissas[x] = mantissa.to_double();
    }
    box_.finalise_radii();
  }

  slong precision_;
  /// Balls of radius 0, and the same rounded to doubles.
  Balls point_;
  ScaledDoubles rounded_;
  ErrorBox box_;
  std::vector<BallStage> stages_;
};

}  // namespace

std::unique_ptr<Orbit> make_ball_orbit(const Game& game, Pools pools, const StateList& support,
                                       Bits bits, Budget& budget) {
  return std::make_unique<BallOrbit>(game, pools, support, bits, budget);
}

}  // namespace trilemma
