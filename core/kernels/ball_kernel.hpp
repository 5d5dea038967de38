#pragma once

#include <memory>

#include "core/exact/budget.hpp"
#include "core/game/pool_size.hpp"
#include "core/kernels/ball.hpp"

namespace trilemma {

/// Thrown when a kernel's table would take gigabytes.
class TableTooLarge : public OutOfBudget {
 public:
  [[nodiscard]] const char* what() const noexcept override {
    return "the rewards span too wide a range for this many states and bits: the table of "
           "exponentials would exceed 2 GB";
  }
};

/// Encloses Bradley-Terry weights in balls, for fixed strengths w = exp(r) <= 1 and one finite pool
/// size. It caches its tables between calls, and is not thread-safe.
class BallKernel {
 public:
  virtual ~BallKernel() = default;
  /// H at each state, for every distribution with masses in the given balls.
  virtual Balls operator()(const Balls& masses, Budget& budget) = 0;
};

/// The precision that strengths should have, and that kernels work in, for a result of `bits`.
[[nodiscard]] slong get_working_precision(Bits bits, unsigned long pool);

/// Enumeration or an exponential sum, whichever is cheapest. Results are accurate to about `bits`.
[[nodiscard]] std::unique_ptr<BallKernel> prepare_ball_kernel(Balls strengths, unsigned long pool,
                                                              Bits bits, Budget& budget);

[[nodiscard]] std::unique_ptr<BallKernel> prepare_ball_enumeration(const Balls& strengths,
                                                                   unsigned long pool, Bits bits,
                                                                   Budget& budget);
[[nodiscard]] std::unique_ptr<BallKernel> prepare_ball_sum(Balls strengths, unsigned long pool,
                                                           Bits bits, Budget& budget);
/// For a wide range. The strengths must be positive, with relative radii below 2^-16.
[[nodiscard]] std::unique_ptr<BallKernel> prepare_slab_sum(Balls strengths, unsigned long pool,
                                                           Bits bits, Budget& budget);
/// Whether that kernel can merge states of similar strength.
[[nodiscard]] bool can_expand_cells(unsigned long pool, Bits bits);

/// The same for a game's pool size, which may be `inf`.
[[nodiscard]] slong get_working_precision(Bits bits, PoolSize pool);
[[nodiscard]] std::unique_ptr<BallKernel> prepare_ball_kernel(Balls strengths, PoolSize pool,
                                                              Bits bits, Budget& budget);

/// The ball with the smallest lower bound. `strengths` must not be empty.
[[nodiscard]] const Ball& find_min_strength(const Balls& strengths);

}  // namespace trilemma
