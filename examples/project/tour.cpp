#include <iostream>

#include "properties/api.hpp"

int main() {
  using namespace trilemma;
  Budget budget(Budget::unlimited, Budget::after(60));

  // Two states. The Owner's strengths exp(r) are 8 and 1, the Public's 1 and 4, and p0 is 1 to 3.
  const Game game(Reward::from_w(Column({8, 1})), Reward::from_w(Column({1, 4})), Column({1, 3}));
  const Pools pools{PoolSize(2), PoolSize(2)};

  const Interval weight =
      certified_weights(game.owner(), game.masses(), pools.K, Bits{40}, budget)[0];
  std::cout << "weight in [" << weight.lo_decimal(6) << ", " << weight.hi_decimal(6) << "]\n";

  Trajectory trajectory(game, pools, Bits{40});
  std::cout << "mass after 10 rounds >= " << trajectory.at(10, budget)[0].lo_decimal(6) << '\n';

  const LimitSearch search = find_limit(game, pools, Bits{40}, budget);
  if (search.limit) std::cout << "the loop ends at state " << game.name(search.limit->support[0]);

  const Claim claim = load_claims(Source{"tour", R"(
    claim entropy_falls
      dist   p
      reward r
      show   entropy(curate(p, r, 2)) <= entropy(p))"})[0];
  const ClaimResult result = check_claim(claim, {.trials = 10'000});
  std::cout << '\n' << claim.name << " is " << name_of(result.verdict()) << '\n';

  if (const auto& evidence = result.deciding().evidence) {
    const Source saved{"saved", to_json(evidence->verified.certificate())};
    const Verified verified = verify(parse_certificate(saved), budget);
    std::cout << "the checker finds it " << name_of(verified.finding()) << '\n';
  }
}
