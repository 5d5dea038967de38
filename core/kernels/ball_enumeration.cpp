#include "core/kernels/ball_kernel.hpp"

namespace trilemma {
namespace {

/// H(x) / w_x as a polynomial in the masses, with one term for each multiset of competitors.
class BallEnumeration final : public BallKernel {
 public:
  BallEnumeration(const Balls& strengths, unsigned long pool, Bits bits, Budget& budget)
      : strengths_(strengths), draws_(pool - 1), precision_(get_working_precision(bits, pool)) {
    add_terms(0, draws_, Ball(static_cast<double>(pool)), Ball(), budget);
  }

  Balls operator()(const Balls& masses, Budget& budget) override {
    const std::size_t n = masses.size();
    budget.charge_steps(static_cast<double>(table_.size() + 3 * monomials_.size()) *
                        get_ball_product_steps(precision_));
    last_powers_.resize(draws_ + 1);
    _arb_vec_set_powers(last_powers_[0], masses.back(), static_cast<slong>(draws_) + 1, precision_);
    Ball* next = monomials_.data();
    fill_monomials(masses, 0, draws_, Ball(1), next);
    Balls weights(n);
    for (std::size_t x = 0; x < n; ++x) {
      arb_dot(weights[x], nullptr, 0, monomials_[0], 1, table_[x], static_cast<slong>(n),
              static_cast<slong>(monomials_.size()), precision_);
      arb_mul(weights[x], weights[x], strengths_[x], precision_);
    }
    return weights;
  }

 private:
  /// Distributes `remaining_draws` among the states with index >= `state`. `coefficient` is K times
  /// the number of orderings of the draws so far, and `total` is their summed strength.
  void add_terms(std::size_t state, unsigned long remaining_draws, Ball coefficient, Ball total,
                 Budget& budget) {
    if (remaining_draws == 0 || state + 1 == strengths_.size()) {
      budget.charge_steps(4 * static_cast<double>(strengths_.size()) *
                          get_ball_product_steps(precision_));
      arb_addmul_ui(total, strengths_[state], remaining_draws, precision_);
      monomials_.emplace_back();
      for (const Ball& strength : strengths_) {
        Ball& entry = table_.emplace_back();
        arb_add(entry, total, strength, precision_);
        arb_div(entry, coefficient, entry, precision_);
      }
      return;
    }
    for (unsigned long draw_count = 0; draw_count <= remaining_draws; ++draw_count) {
      add_terms(state + 1, remaining_draws - draw_count, coefficient, total, budget);
      arb_mul_ui(coefficient, coefficient, remaining_draws - draw_count, precision_);
      arb_div_ui(coefficient, coefficient, draw_count + 1, precision_);
      arb_add(total, total, strengths_[state], precision_);
    }
  }

  /// Visits the multisets in the order of add_terms.
  void fill_monomials(const Balls& masses, std::size_t state, unsigned long remaining_draws,
                      Ball product, Ball*& next) const {
    if (remaining_draws == 0 || state + 1 == masses.size()) {
      arb_mul(*next++, product, last_powers_[remaining_draws], precision_);
      return;
    }
    for (unsigned long draw_count = 0; draw_count <= remaining_draws; ++draw_count) {
      if (draw_count > 0) arb_mul(product, product, masses[state], precision_);
      fill_monomials(masses, state + 1, remaining_draws - draw_count, product, next);
    }
  }

  Balls strengths_;
  unsigned long draws_;
  slong precision_;
  /// By multiset, then by state.
  Balls table_;
  Balls monomials_;
  Balls last_powers_;
};

}  // namespace

std::unique_ptr<BallKernel> prepare_ball_enumeration(const Balls& strengths, unsigned long pool,
                                                     Bits bits, Budget& budget) {
  return std::make_unique<BallEnumeration>(strengths, pool, bits, budget);
}

}  // namespace trilemma
