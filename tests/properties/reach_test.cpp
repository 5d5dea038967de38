#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "core/exact/instance.hpp"
#include "properties/check/check_claim.hpp"
#include "properties/check/merge.hpp"
#include "properties/check/tighten.hpp"
#include "properties/libraries/loader.hpp"
#include "properties/results/brief_literal.hpp"
#include "properties/search/gap_extrapolation.hpp"
#include "properties/search/unit_schedule.hpp"

namespace trilemma {
namespace {

Claim parse_reach_claim(const std::string& body) {
  return load_claims(Source{"test", "claim c\n" + body}).at(0);
}

ShowResult search_reach_claim(const std::string& body) {
  return check_claim(parse_reach_claim(body), {.steps = 200'000'000, .no_prove = true}).deciding();
}

std::string get_first_witness_value(const ShowResult& show) {
  return show.evidence ? show.evidence->explanation.witness.at(0).value : show.get_reason();
}

TEST(PoolOfOne, LeavesEveryWeightAtOne) {
  const ShowResult show = search_reach_claim(R"(dist p
    reward r
    show min(H(p, r, 1)) <= exp(min(r) - max(r)) + 1/1000)");
  EXPECT_EQ(show.verdict(), Verdict::refuted);
  // Nearly every trial fails, so the first work unit finds it.
  EXPECT_EQ(show.trial_statistics.unit_count, 1);
  EXPECT_LT(show.trial_statistics.passed, show.trial_statistics.trials / 2);
}

// The guard and the failing round are reached only by the extended search, which a short time limit
// interrupts.
TEST(TimeLimit, DoesNotMakeAnUntestedClaimPassOrVacuous) {
  const std::vector<Claim> claims =
      load_claims(TRILEMMA_SOURCE_DIR "/tests/claims/false_passes.claims");
  for (const char* name : {"from_round", "wrong_rate"}) {
    const Claim& claim = *std::ranges::find(claims, name, &Claim::name);
    for (const double seconds : {0.02, 0.05, 0.2}) {
      const Verdict verdict = check_claim(claim, {.seconds = seconds, .no_prove = true}).verdict();
      EXPECT_TRUE(verdict == Verdict::undecided || verdict == Verdict::refuted)
          << name << ", " << seconds;
    }
  }
}

TEST(Sampling, AShortCampaignTriesAnIndexSetOfOneElement) {
  const Claim claim =
      parse_reach_claim("index I\ndist s on I\nassume support(s) == I\nshow max(s) < 1");
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    EXPECT_EQ(check_claim(claim, {.seed = seed, .trials = 300, .no_prove = true}).verdict(),
              Verdict::refuted)
        << seed;
  }
}

TEST(Sampling, FindsAFailureAtAHugePoolAndAWideRange) {
  for (const std::string pool : {"inf", "1e100"}) {
    const std::string body = "real c in [0, 1]\nshow H([0, 1], [0, -550], " + pool +
                             ")(state(2)) + 1000 * abs(c - 0.37) > 1.5";
    EXPECT_EQ(search_reach_claim(body).verdict(), Verdict::refuted) << pool;
  }
}

TEST(ManyStates, RoundingErrorsDoNotMakeATightBoundUndecided) {
  const Claim claim =
      parse_reach_claim("dist p, q\nassume support(q) == X\nshow 2 * TV(p, q)^2 <= KL(p, q)");
  EXPECT_EQ(check_claim(claim, {.no_prove = true}).verdict(), Verdict::passed);
}

// The only admissible choice is 0, where the conclusion has no value.
TEST(ExistentialRefutation, NeedsAFalseCaseWithAnAdmissibleChoice) {
  const Claim claim = parse_reach_claim(
      "exists real c in [0, 1]\nassume c == 0 or c * (1 - c) >= 0.26\nshow 1 / c < 0");
  EXPECT_NE(check_claim(claim, {.steps = 50'000'000}).verdict(), Verdict::refuted);
}

using FileAndClaim = std::pair<std::string, std::string>;
class FarCounterexample : public ::testing::TestWithParam<FileAndClaim> {};

TEST_P(FarCounterexample, IsCertifiedAtDefaultSettings) {
  const auto& [stem, name] = GetParam();
  const std::vector<Claim> claims =
      load_claims(TRILEMMA_SOURCE_DIR "/tests/claims/" + stem + ".claims");
  Claim claim = *std::ranges::find(claims, name, &Claim::name);
  const Verdict expected =
      claim.expect == Expectation::undefined ? Verdict::undefined : Verdict::refuted;
  claim.expect = Expectation::holds;
  EXPECT_EQ(check_claim(claim, {.no_prove = true}).verdict(), expected);
}

std::vector<FileAndClaim> list_far_counterexamples() {
  std::vector<FileAndClaim> cases;
  for (const char* name :
       {"late_round", "learning_01", "accumulate_cap", "kl_200", "entropy_6", "loglog",
        "fixed_entropy", "irrational", "pole_at_a_logarithm", "borda_free"})
    cases.emplace_back("hard_counterexamples", name);
  for (const char* name :
       {"implies_level", "trivial_only", "fixed_point", "fixed_point_by_two_inequalities",
        "from_round", "guard_after_or", "guard_in_if", "guard_in_loop", "nested_guards",
        "trivial_root", "irrational_ratio"})
    cases.emplace_back("false_passes", name);
  return cases;
}

INSTANTIATE_TEST_SUITE_P(Reach, FarCounterexample, ::testing::ValuesIn(list_far_counterexamples()),
                         [](const auto& test) { return test.param.second; });

TEST(Reach, ARootIsExactIfItIsRecognised) {
  EXPECT_EQ(get_first_witness_value(search_reach_claim("real x in [0, 9]\n show x * x != 7")),
            "sqrt(7)");
  EXPECT_EQ(get_first_witness_value(search_reach_claim("real x\n show exp(x) != 5")), "log(5)");
}

TEST(Reach, AnyOtherRootIsEnclosed) {
  // The omega constant is 0.56714329040978...
  EXPECT_EQ(
      get_first_witness_value(search_reach_claim("real x\n assume x * exp(x) == 1\n show x < 1/2")),
      "0.5671432904098 +/- 1e-10");
  const ShowResult show =
      search_reach_claim("real x, y\n assume x^2 + y^2 == 3 and exp(x) == y + 2\n show x <= 0");
  ASSERT_EQ(show.verdict(), Verdict::refuted);
  EXPECT_EQ(show.evidence->verified.certificate().instance.root.value().equations.size(), 2U);
}

TEST(Reach, OnlySolutionsCountAsInstancesOfAnEquation) {
  // The sides are the same double at most values of x, and never the same number.
  EXPECT_EQ(search_reach_claim("real x in [1, 2]\n assume x * x + 1e-30 == x^2\n show x >= 0")
                .trial_statistics.passed,
            0);
  EXPECT_EQ(search_reach_claim("states 3\n dist p\n assume entropy(p) == 1/2\n show max(p) <= 0.9")
                .verdict(),
            Verdict::passed);
}

TEST(Reach, AProofMayHaveARootAsItsInstance) {
  const Claim claim = parse_reach_claim("real x\n assume x * exp(x) == 1\n show x^2 >= 0");
  EXPECT_EQ(check_claim(claim, {.trials = 0}).verdict(), Verdict::proved);
}

TEST(Reach, FindsExtremeValuesThatDoublesCannotEvaluate) {
  const std::string value =
      get_first_witness_value(search_reach_claim("real x in (0, 1)\n show -log(1 - x) <= 150"));
  EXPECT_TRUE(value.starts_with("1 - ") && value.size() < 12) << value;
}

TEST(Reach, EnclosesThousandsOfRoundsOnThreeStates) {
  // The independent route is the recurrence for K = inf, q(x) exp(r(x)) / E(q, exp(r)), in doubles.
  for (const double share : {1.0, 0.5}) {
    const Claim claim = parse_reach_claim(
        share == 1
            ? "loop q from [1, 1, 1]: curate(q, [0, 1e-4, 2e-4], inf)\n show q[3000](state(1)) > 0"
            : "loop q from [1, 1, 1]: 2 * q + 4 * curate(q, [0, 1e-4, 2e-4], inf) / 2\n show "
              "q[3000](state(1)) > 0");
    std::array<double, 3> masses{1.0 / 3, 1.0 / 3, 1.0 / 3};
    for (int round = 0; round < 3000; ++round) {
      const double mean = masses[0] + masses[1] * std::exp(1e-4) + masses[2] * std::exp(2e-4);
      for (int x = 0; x < 3; ++x) masses.at(x) *= 1 - share + share * std::exp(1e-4 * x) / mean;
    }
    Budget budget;
    Interpreter interpreter(claim.graph, {.states = 3, .bits = {128}}, budget);
    const Interval mass =
        interpreter.evaluate_round(claim.loops.at(0).node, 3000)[0].get_enclosure();
    EXPECT_TRUE(mass.overlaps(Interval::from_bounds(masses[0] - 1e-11, masses[0] + 1e-11)));
    EXPECT_LT(mass.hi_double() - mass.lo_double(), 1e-3);
  }
}

TEST(Reach, FindsTheLeastStateCount) {
  // log(1096) < 7 < log(1097)
  EXPECT_EQ(get_first_witness_value(search_reach_claim("dist p\n show entropy(p) <= 7")),
            "[1/1097 (1097 times)]");
  // One state keeps 0.9, and about 2,000 share the rest.
  EXPECT_EQ(search_reach_claim("dist p\n assume max(p) >= 0.9\n show sum(sqrt(p)) <= 15").verdict(),
            Verdict::refuted);
}

TEST(Reach, AnOpenClaimKeepsItsBudgetAfterAPilotSearch) {
  const Claim claim = parse_reach_claim("dist p\n show max(p) <= 2");
  CheckOptions options{.steps = 40'000'000, .general_proof_steps = 0};
  const ClaimResult single_search = check_claim(claim, options);
  options.pilot_steps = 2'000'000;
  ASSERT_EQ(single_search.verdict(), Verdict::passed);
  EXPECT_EQ(check_claim(claim, options).get_trial_count(), single_search.get_trial_count());
}

TEST(GapExtrapolation, PredictsLinearExponentialAndPowerLawGaps) {
  const auto extrapolate = [](const auto& gap) {
    return 1000 * search::extrapolate_gap(gap(250), gap(500), gap(1000));
  };
  EXPECT_NEAR(extrapolate([](double t) { return 1 - t / 50'000; }), 50'000, 5000);
  EXPECT_NEAR(extrapolate([](double t) { return 1 - 1e-9 * std::exp(t / 500); }),
              500 * std::log(1e9), 1);
  EXPECT_NEAR(std::log10(extrapolate([](double t) { return 1 / std::sqrt(t) - 0.005; })),
              std::log10(40'000), 0.5);
  EXPECT_EQ(extrapolate([](double t) { return 0.1 + 1 / t; }), HUGE_VAL);
}

TEST(Shards, PartitionTheUnitsOfASingleRun) {
  const auto list_units = [](long shard_count) {
    std::multiset<std::tuple<long, long, std::uint64_t>> units;
    for (long index = 0; index < shard_count; ++index) {
      search::UnitSchedule schedule(search::Random(1), 300'000, {index, shard_count});
      while (auto unit = schedule.take_next_unit())
        units.emplace(unit->index, unit->trials, unit->random.next_uint64());
    }
    return units;
  };
  ASSERT_GT(list_units(1).size(), 100U);
  for (const long shard_count : {2, 16, 64, 1000})
    EXPECT_EQ(list_units(shard_count), list_units(1));
}

TEST(Shards, AShardWithoutAUnitDoesNotChangeTheMergedVerdict) {
  const Claim claim = parse_reach_claim("real x in [0, 1]\n show x^2 <= 2");
  const auto run_shard = [&](long index) {
    return check_claim(claim,
                       {.trials = 300, .no_prove = true, .shard_index = index, .shard_count = 3});
  };
  ClaimResult total = run_shard(1);
  EXPECT_EQ(total.verdict(), Verdict::undecided);
  for (const long index : {0, 2}) merge_shard_result(total, run_shard(index));
  EXPECT_EQ(total.verdict(), Verdict::passed);
  EXPECT_EQ(total.get_trial_count(), 300);
}

ConstantBracket tighten_reach_claim(const std::string& body) {
  return tighten_constant(parse_reach_claim("real c\n" + body), "c",
                          {.trials = 5000, .no_prove = true});
}

TEST(Tighten, ReportsAnUnboundedConstant) {
  for (const auto& [body, edge] :
       {std::pair{"dist p, q\n assume support(q) == X\n show KL(p, q) <= c * TV(p, q)", "masses"},
        {"dist p\n show entropy(p) <= c", "states"},
        {"pool K\n show log(K) <= c", "pools"},
        {"show forall t: log(t + 1) <= c", "rounds"}}) {
    const ConstantBracket bracket = tighten_reach_claim(body);
    ASSERT_TRUE(bracket.is_unbounded()) << body;
    EXPECT_EQ(bracket.edge->name, edge);
    EXPECT_TRUE(bracket.refuted && !bracket.holds) << body;
  }
}

TEST(Tighten, ReportsALimitThatNoInstanceAttains) {
  for (const auto& [body, limit] : {std::pair{"dist p\n show 1 - sum(p^2) <= c", 1.0},
                                    {"real x in [3, inf)\n show 2 - 1 / log(x) <= c", 2.0},
                                    {"show forall t: 3 + 1 / sqrt(t + 1) >= c", 3.0}}) {
    const ConstantBracket bracket = tighten_reach_claim(body);
    ASSERT_TRUE(bracket.edge && bracket.holds) << body;
    EXPECT_NEAR(bracket.edge->value, limit, 1e-3 * limit) << body;
  }
}

TEST(Tighten, AnInteriorMaximumAtASmallValueIsNoEdge) {
  const ConstantBracket bracket =
      tighten_reach_claim("real x in (0, inf)\n show x * exp(-1e5 * x) <= c");
  EXPECT_FALSE(bracket.edge);
  ASSERT_TRUE(bracket.is_tight);
  EXPECT_NEAR(std::stod(bracket.holds->value), 1e-5 / std::exp(1), 4e-9);
}

TEST(BriefLiterals, KeepTheValue) {
  const std::string power = "1" + std::string(70, '0');
  for (const auto& [literal, expected] : std::vector<std::pair<std::string, std::string>>{
           {"1/" + power, "1e-70"},
           {"-3" + power.substr(1), "-3e70"},
           {"1/3" + power.substr(1), "1/3e70"},
           {std::string(70, '9') + "/" + power, "1 - 1e-70"},
           {"log(" + power + ")", "log(1e70)"},
           {"1234567890123/100000000000", "12.34567890123"},
           {"exp(1/2 * log(2))", "sqrt(2)"},
           {"0.50000000000000", "0.50000000000000"},
           {"1/1000", "1/1000"}}) {
    EXPECT_EQ(abbreviate_literal(literal), expected);
    Budget budget;
    const auto evaluate = [&](const std::string& text) {
      return std::get<Real>(read_constant({"x", text}, Type::number, 1, {}, budget));
    };
    EXPECT_TRUE(equal(evaluate(literal), evaluate(expected)).is_true()) << expected;
  }
  const std::string total = power.substr(0, 70) + "1";
  EXPECT_EQ(format_function_literal({power + "/" + total, "1/" + total}, 9),
            "normalize([1, 1e-70])");
}

}  // namespace
}  // namespace trilemma
