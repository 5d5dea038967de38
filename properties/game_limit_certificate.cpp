#include <fmt/format.h>

#include "core/exact/numeric_environment.hpp"
#include "properties/game_limit.hpp"
#include "properties/provers/loop/limit_claim.hpp"

namespace trilemma {
namespace {

std::string format_limit_claim(const Game& game, Pools pools, const GameLimit& limit) {
  std::string support_indicator = "0";
  for (std::size_t x = 1; x < game.size(); ++x) support_indicator += ", 0";
  for (const std::size_t x : limit.support) support_indicator[3 * x] = '1';
  // The stated range of the rate is wider than the enclosure, so that it contains the checker's
  // enclosure.
  const Interval rate = limit.rate * Interval::from_bounds(1 - 1e-12, 1 + 1e-12);
  std::string min_rate = rate.lo_decimal(14);
  std::string max_rate = rate.hi_decimal(14);
  if (rate.is_positive() && (rate - get_power_of_ten(-max_claim_exponent)).is_negative()) {
    const Interval log_rate = log(rate.with_precision({128}));
    min_rate = fmt::format("exp({})", log_rate.lo_decimal(24));
    max_rate = fmt::format("exp({})", log_rate.hi_decimal(24));
  }
  return fmt::format(
      "claim game_limit \"Where the loop of one game ends, and how fast\"\n"
      "  states {}\n{}"
      "  fix    r_O = {}\n  fix    r_P = {}\n  fix    p0 = {}\n  fix    K = {}\n  fix    M = {}\n"
      "  let    S = support([{}])\n"
      "  show   \"limit\" support(limit(p)) == S\n"
      "  show   \"rate\" {} <= rate(p, X - S) <= {}\n"
      "  show   \"bound\" forall t: p[t](X - S) <= {}\n"
      "  expect proved\n",
      game.size(), game_loop_model, game.owner().to_list_literal(),
      game.public_reward().to_list_literal(), game.format_initial_literal(), pools.K.to_literal(),
      pools.M.to_literal(), support_indicator, min_rate, max_rate,
      limit.C == "0" ? "0" : fmt::format("{} * {}^t", limit.C, limit.rho));
}

}  // namespace

std::optional<Verified> certify_limit(const Game& game, Pools pools, const GameLimit& limit,
                                      Budget& budget) {
  const NumericEnvironment environment;
  if (game.size() > limits::max_claim_states) return std::nullopt;
  if ((enclose_decimal(limit.C) - get_power_of_ten(limits::max_digits)).is_nonnegative())
    return std::nullopt;
  const bool is_grid = limit.fact.rule == LoopFact::Rule::grid_trap;
  Certificate certificate{
      "game_limit",
      format_limit_claim(game, pools, limit),
      Finding::proved,
      0,
      {static_cast<int>(game.size()), {}, {}, {}, is_grid ? 0 : limit.fact.round, {limit.fact}}};
  // The grid trap computes in doubles, and only its rate depends on the precision.
  const long max_bits = is_grid ? 128 : limits::max_bits;
  for (Bits& bits = certificate.instance.bits; bits.count <= max_bits; bits.count *= 2) {
    try {
      return verify(certificate, budget);
    } catch (const Rejected&) {
      // Interval iteration loses bits in every round, so retry at a higher precision.
    } catch (const OutOfBudget&) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace trilemma
