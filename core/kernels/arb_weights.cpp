#include "core/kernels/arb_weights.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels/ball_kernel.hpp"

namespace trilemma {
namespace {

class ArbWeights final : public PreparedWeights {
 public:
  ArbWeights(const std::vector<Interval>& rewards, unsigned long pool, Bits bits, Budget& budget)
      : bits_(bits), precision_(get_working_precision(bits, pool)) {
    budget.charge_steps(20 * static_cast<double>(rewards.size()) *
                        get_ball_product_steps(precision_));
    Balls strengths;
    strengths.reserve(rewards.size());
    for (const Interval& reward : rewards) {
      Ball& strength = strengths.emplace_back(reward, precision_);
      arb_exp(strength, strength, precision_);
    }
    kernel_ = prepare_ball_kernel(std::move(strengths), pool, bits, budget);
  }

  std::vector<Interval> operator()(const std::vector<Interval>& masses, Budget& budget) override {
    budget.charge_steps(4 * static_cast<double>(masses.size()) * bits_.get_multiplication_steps());
    Balls balls;
    balls.reserve(masses.size());
    for (const Interval& mass : masses) balls.emplace_back(mass, precision_);
    std::vector<Interval> weights;
    weights.reserve(masses.size());
    const Interval nonnegative = Interval::from_bounds(0, INFINITY, bits_);
    for (const Ball& weight : (*kernel_)(balls, budget)) {
      weights.push_back(intersect(weight.to_interval(bits_ + 8), nonnegative));
    }
    return weights;
  }

 private:
  Bits bits_;
  slong precision_;
  std::unique_ptr<BallKernel> kernel_;
};

}  // namespace

std::unique_ptr<PreparedWeights> prepare_arb_weights(const std::vector<Interval>& rewards,
                                                     unsigned long pool, Bits bits,
                                                     Budget& budget) {
  // Midpoint-radius arithmetic overestimates on wide reward intervals.
  const auto is_narrow = [](const Interval& r) { return r.hi_double() - r.lo_double() < 1e-3; };
  if (!std::ranges::all_of(rewards, is_narrow))
    return prepare_trapezoid_rule(rewards, pool, bits, budget);
  return std::make_unique<ArbWeights>(rewards, pool, bits, budget);
}

}  // namespace trilemma
