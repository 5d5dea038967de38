#pragma once

#include <memory>

#include "core/fast/enclosures.hpp"
#include "core/fast/kernel_inputs.hpp"
#include "core/game/pools.hpp"

namespace trilemma {

/// The first 20 of a trajectory's guard bits may be spent on cheap error bounds.
inline constexpr double spare_error_growth = 0x1p20;

/// A trajectory at one working precision, on the states that start with mass. After an exception it
/// must not be used again.
class Orbit {
 public:
  virtual ~Orbit() = default;
  /// One round: the Owner's stage, then the Public's.
  virtual void advance_round(Budget& budget) = 0;
  /// Whether get_masses() has a relative width of at most 2^-bits. Once false, it stays so.
  [[nodiscard]] virtual bool is_accurate_to(Bits bits) const = 0;
  /// Requires is_accurate_to(Bits{8}).
  [[nodiscard]] virtual Enclosures get_masses() const = 0;
};

/// How an orbit in doubles propagates its error.
enum class ErrorPropagationMode : std::uint8_t {
  /// As one bound for all states. That costs nothing, but loses a few bits in each round.
  uniform_bound,
  mean_value,
};

/// Null if the game is outside the range of doubles.
[[nodiscard]] std::unique_ptr<Orbit> make_float_orbit(const Game& game, Pools pools,
                                                      const StateList& support,
                                                      ErrorPropagationMode propagation_mode);
/// Null unless GridKernel suits both stages. The error box has the unit 2^-bits.
[[nodiscard]] std::unique_ptr<Orbit> make_grid_orbit(const Game& game, Pools pools,
                                                     const StateList& support, Bits bits,
                                                     Budget& budget);
/// Each stage adds an error of about 2^-bits.
[[nodiscard]] std::unique_ptr<Orbit> make_ball_orbit(const Game& game, Pools pools,
                                                     const StateList& support, Bits bits,
                                                     Budget& budget);

}  // namespace trilemma
