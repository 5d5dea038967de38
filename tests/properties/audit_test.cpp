#include "properties/audit/audit.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "core/fast/trajectory.hpp"
#include "core/language/input_error.hpp"
#include "properties/audit/ball_buffer.hpp"

namespace trilemma {
namespace {

using Outcome = ConstantAssessment::Outcome;
using StateSet = std::vector<std::size_t>;

Game make_game(Function owner, Function public_strengths, Function masses) {
  return Game(Reward::from_w(Column(std::move(owner))),
              Reward::from_w(Column(std::move(public_strengths))), Column(std::move(masses)));
}

Pools make_pools(long K, long M) { return {PoolSize(K), PoolSize(M)}; }

Audit run_audit(const Game& game, Pools pools, const std::optional<std::string>& delta = {}) {
  Budget budget;
  return audit_game(game, {{pools, delta}}, {40}, budget, 200'000'000).at(0);
}

double get_value(const Audit& audit, const std::string& name) {
  const Interval value = audit.get_constant(name).value.value();
  EXPECT_TRUE(value.is_accurate_to({40})) << name;
  return value.lo_double();
}

Outcome get_outcome(const Audit& audit, const std::string& name) {
  return audit.get_constant(name).assessments.at(0).outcome;
}

/// The weight of the lower-reward state of two, summed over the number of higher-reward
/// competitors.
double compute_lower_state_weight(double strength, double better_mass, int pool) {
  double total = 0;
  double probability = std::pow(1 - better_mass, pool - 1);
  for (int better = 0; better < pool; ++better) {
    total += probability * pool / (pool - better + better * strength);
    probability *= (pool - 1.0 - better) / (better + 1) * better_mass / (1 - better_mass);
  }
  return total;
}

TEST(Audit, SmallGameConstantsMatchClosedForms) {
  const Audit audit = run_audit(make_game({2, 1}, {2, 1}, {1, 1}), make_pools(2, 2), "1/50");
  const double gap = std::log(2) - 0.02;
  EXPECT_EQ(audit.regime, Regime::perfect);
  EXPECT_EQ(get_value(audit, "K0"), std::ceil(16 / gap) + 1);
  EXPECT_EQ(get_value(audit, "K0_chernoff"), std::ceil(16 * gap) + 1);
  EXPECT_EQ(get_value(audit, "C_O"), 9);
  EXPECT_NEAR(get_value(audit, "rho_eq38"), 36 * std::exp(-gap), 1e-10);
  EXPECT_NEAR(get_value(audit, "rho_eq45"), 36 * std::exp(0.02 - gap), 1e-10);
  EXPECT_NEAR(get_value(audit, "rho_lemma5"), 16.0 / 9, 1e-11);
  EXPECT_NEAR(get_value(audit, "rate"), 4.0 / 9, 1e-11);
  EXPECT_NEAR(get_value(audit, "contraction"), 9.0 / 16, 1e-11);
  EXPECT_NEAR(get_value(audit, "m_factor_least"), 145.0 / 216, 1e-11);
  EXPECT_EQ(get_outcome(audit, "K0"), Outcome::valid);
  EXPECT_EQ(get_outcome(audit, "rho_eq38"), Outcome::useless);
}

TEST(Audit, MinPoolSizeIsOneAboveMaxFailingSize) {
  for (const auto& [strength, remaining_mass] :
       {std::pair{1024, 1}, {1 << 20, 1}, {300, 9}, {3, 4}, {60, 19}}) {
    const double mass = 1.0 / (1 + remaining_mass);
    const double bound = (4 / mass + 1) * std::exp(0.03) / strength;
    int min_value = 2;
    for (int pool = 2; pool < 500; ++pool) {
      if (compute_lower_state_weight(strength, mass, pool) > bound) min_value = pool + 1;
    }
    const Audit audit =
        run_audit(make_game({strength, 1}, {2, 1}, {1, remaining_mass}), make_pools(4, 2), "1/50");
    EXPECT_EQ(get_value(audit, "K0_least"), min_value) << strength;
    EXPECT_EQ(get_outcome(audit, "K0") == Outcome::too_small, get_value(audit, "K0") < min_value);
    EXPECT_NEAR(get_value(audit, "C_least"),
                compute_lower_state_weight(strength, mass, 4) * strength / std::exp(0.03), 1e-5);
  }
}

TEST(Audit, AssessesFactorBelowOneAgainstTrajectory) {
  const Game game = make_game({1 << 20, 1}, {2, 1}, {1, 1});
  EXPECT_EQ(get_outcome(run_audit(game, make_pools(3, 2), "1/50"), "rho_eq38"), Outcome::too_small);
  EXPECT_EQ(get_outcome(run_audit(game, make_pools(1000, 2), "1/50"), "rho_eq38"), Outcome::valid);
}

TEST(Audit, ReportsFactorJustAboveOneAsUseless) {
  const Real nearly_one = 1 + pow(Real(10), -30);
  const Audit audit =
      run_audit(make_game({nearly_one, 1}, {nearly_one, 1}, {1, 1}), make_pools(2, 2));
  EXPECT_EQ(get_outcome(audit, "rho_lemma5"), Outcome::useless);
}

TEST(Audit, TheTrueFactorsBoundEveryRoundOfRandomGames) {
  std::mt19937 random(1);
  const auto draw_function = [&](int max_value) {
    Function f;
    for (int x = 0; x < 4; ++x) f.emplace_back(static_cast<long>(1 + random() % max_value));
    return f;
  };
  int contracting_count = 0;
  for (int trial = 0; trial < 25; ++trial) {
    const Function owner = draw_function(6);
    const Function public_strengths = trial % 4 == 0 ? owner : draw_function(6);
    const Game game = make_game(owner, public_strengths, draw_function(9));
    const Pools pools = make_pools(2 + trial % 5, 2 + trial % 7);
    const Audit audit = run_audit(game, pools);
    if (!audit.get_constant("contraction").value || !audit.get_constant("m_factor_most").value)
      continue;
    ++contracting_count;
    Budget budget;
    Trajectory trajectory(game, pools, {60});
    const auto compute_outside_mass = [&](long t, const StateSet& states) {
      return 1 - trajectory.at(t, budget).sum_over_states(states).lo_double();
    };
    const StateSet& winners = audit.limit.limit.value().support;
    double outside = compute_outside_mass(0, audit.owner_optima);
    double non_support_mass = compute_outside_mass(0, winners);
    for (long t = 1; t <= 6; ++t) {
      const double odds = non_support_mass / (1 - non_support_mass);
      const double previous_outside =
          std::exchange(outside, compute_outside_mass(t, audit.owner_optima));
      non_support_mass = compute_outside_mass(t, winners);
      EXPECT_LE(outside, get_value(audit, "m_factor_most") * previous_outside + 1e-10) << trial;
      EXPECT_LE(non_support_mass / (1 - non_support_mass),
                get_value(audit, "contraction") * odds + 1e-10)
          << trial;
    }
    EXPECT_LE(get_value(audit, "rate"), get_value(audit, "contraction") + 1e-10);
    EXPECT_LE(get_value(audit, "m_factor_least"), get_value(audit, "m_factor_most") + 1e-10);
  }
  EXPECT_GE(contracting_count, 15);
}

TEST(Audit, UndefinedConstantReportsReason) {
  const auto get_reason = [](const Audit& audit, const std::string& name) {
    EXPECT_TRUE(audit.get_constant(name).undefined) << name;
    return audit.get_constant(name).reason;
  };
  const Audit constant_reward_audit =
      run_audit(make_game({1, 1}, {2, 1}, {1, 1}), make_pools(2, 2), "1");
  EXPECT_EQ(constant_reward_audit.regime, Regime::nested);
  EXPECT_EQ(get_reason(constant_reward_audit, "K0_least"), "the Owner's reward is constant");
  const Audit zero_mass_audit =
      run_audit(make_game({3, 2, 1}, {1, 2, 1}, {0, 1, 1}), make_pools(2, 2));
  EXPECT_EQ(get_reason(zero_mass_audit, "K0"), "the Owner's optima have no starting mass");
  const Audit infinite_pool_audit =
      run_audit(make_game({2, 1}, {2, 1}, {1, 1}), {PoolSize::infinite(), PoolSize(2)});
  EXPECT_EQ(get_reason(infinite_pool_audit, "rho_eq38"), "its formula needs a finite K");
  EXPECT_NEAR(get_value(infinite_pool_audit, "rate"), 1.0 / 3, 1e-11);
}

TEST(Audit, RejectsDeltaOutsideRange) {
  const Game game = make_game({2, 1}, {2, 1}, {1, 1});
  for (const char* delta : {"0", "Delta_O / 2", "1/0", "rate", "r_O", "max([1, 2, 3]) / 100", ""})
    EXPECT_THROW(run_audit(game, make_pools(2, 2), delta), InputError) << delta;
}

TEST(Audit, ZeroBudgetLeavesConstantsUndecided) {
  Budget budget(0);
  const Audit audit =
      audit_game(make_game({2, 1}, {2, 1}, {1, 1}), {{make_pools(2, 2)}}, {40}, budget, 0).at(0);
  for (const AuditedConstant& constant : audit.constants)
    EXPECT_FALSE(constant.value || constant.undefined) << constant.name;
  EXPECT_FALSE(audit.attractors);
}

TEST(Attractors, AreTheStatesWithoutInvader) {
  Budget budget;
  const auto compute_attractors = [&](const Game& game, Pools pools) {
    return find_attractors(game, pools, budget);
  };
  const Game conflicting_game = make_game({5, 1}, {1, 4}, {1, 1});
  EXPECT_EQ(compute_attractors(conflicting_game, make_pools(2, 2)).attracting, (StateSet{0, 1}));
  EXPECT_EQ(compute_attractors(conflicting_game, make_pools(2, 10)).attracting, (StateSet{1}));
  // The fourth state has no mass, the fifth is dominated, and the sixth is a copy of the first.
  const Game mirrored = make_game({4, 2, 1, 9, 2, 4}, {1, 2, 4, 9, 1, 1}, {1, 1, 1, 0, 1, 1});
  EXPECT_EQ(compute_attractors(mirrored, make_pools(7, 7)).attracting, (StateSet{0, 1, 2, 5}));
  const Attractors tied =
      compute_attractors(mirrored, {PoolSize::infinite(), PoolSize::infinite()});
  EXPECT_EQ(tied.attracting, StateSet{});
  EXPECT_EQ(tied.borderline, (StateSet{0, 1, 2, 5}));
  const Real huge = pow(Real(10), 400);
  EXPECT_EQ(
      compute_attractors(make_game({huge, 1}, {1, huge}, {1, 1}), make_pools(2, 2)).attracting,
      (StateSet{0, 1}));
}

TEST(Audit, ABallIsABufferIfItsGapIsAboveTwiceItsDrop) {
  const auto check_buffer = [](double min_value, double max_value) {
    return is_buffer(
        {Real(1), Interval::from_bounds(min_value, max_value), Interval::from_bounds(0.9, 1)});
  };
  EXPECT_TRUE(check_buffer(2.1, 2.2).is_true());
  EXPECT_TRUE(check_buffer(1.7, 1.8).is_false());
  EXPECT_FALSE(check_buffer(2, 2.2).is_decided());
}

TEST(Audit, EvaluatesTheSameFactorsWithoutTheTrueConstants) {
  const Game game = make_game({4, 2, 1}, {3, 1, 2}, {1, 1, 1});
  const Pools pools = make_pools(3, 4);
  Budget budget;
  const auto audits =
      audit_game(game, {{pools}, {.pools = pools, .has_only_factors = true}}, {40}, budget);
  EXPECT_GT(std::ranges::count(audits[1].constants, true, &AuditedConstant::is_factor), 0);
  for (const AuditedConstant& expected : audits[0].constants) {
    const AuditedConstant& actual = audits[1].get_constant(expected.name);
    ASSERT_EQ(actual.value.has_value(), expected.is_factor) << expected.name;
    if (!expected.is_factor) continue;
    EXPECT_TRUE(actual.value.value().overlaps(expected.value.value()));
    EXPECT_EQ(actual.assessments[0].outside_scope, expected.assessments[0].outside_scope);
  }
}

}  // namespace
}  // namespace trilemma
