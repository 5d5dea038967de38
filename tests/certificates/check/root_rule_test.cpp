#include "certificates/check/root_rule.hpp"

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "certificates/check/checker.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

WitnessValue make_scalar(const std::string& name, const std::string& value) {
  return {name, {value}};
}

Certificate make_root_certificate(const std::string& body, std::vector<WitnessValue> centre,
                                  std::vector<RootEquation> equations, int states = 1) {
  Certificate certificate{"c", "claim c\n" + body + "\n"};
  certificate.instance = {.states = states, .witness = std::move(centre), .bits = {128}};
  certificate.instance.root = RootProof{std::move(equations)};
  return certificate;
}

/// A claim on one real x, with the box `centre` +/- `radius`.
Certificate make_scalar_certificate(const std::string& body, const std::string& term,
                                    const std::string& centre, const std::string& radius) {
  return make_root_certificate("real x\n" + body, {make_scalar("x", centre)},
                               {{term, 0, {make_scalar("x", radius)}}});
}

/// The finding after a round trip through JSON, or the reason for the rejection.
std::string verify_root(const Certificate& certificate) {
  try {
    Budget budget(1'000'000'000);
    return std::string(
        name_of(verify(parse_certificate({"c.json", to_json(certificate)}), budget).finding()));
  } catch (const Rejected& error) {
    return error.what();
  }
}

void expect_root_rejected(const Certificate& certificate, const std::string& reason) {
  const std::string result = verify_root(certificate);
  EXPECT_NE(result.find(reason), std::string::npos) << certificate.source << result;
}

TEST(RootRule, EstablishesAHypothesisAnInequationAndAPole) {
  // The root is 0.567143...
  const std::string equation = "x * exp(x) == 1";
  EXPECT_EQ(verify_root(make_scalar_certificate("assume " + equation + "\nshow x < 1/2", equation,
                                                "0.567", "0.001")),
            "refuted");
  EXPECT_EQ(verify_root(make_scalar_certificate("show x * exp(x) != 1", "x * exp(x) != 1", "0.567",
                                                "0.001")),
            "refuted");
  Certificate pole = make_scalar_certificate("let d = x - exp(-x)\nshow 1 / d < 1e9", "x - exp(-x)",
                                             "0.567", "0.001");
  expect_root_rejected(pole, "not certainly false");
  pole.finding = Finding::undefined;
  EXPECT_EQ(verify_root(pole), "undefined");
}

TEST(RootRule, NeedsFormatThree) {
  std::string json =
      to_json(make_scalar_certificate("show x * x != 2", "x * x != 2", "1.4", "0.1"));
  const std::string version = R"("version": 3)";
  ASSERT_NE(json.find(version), std::string::npos);
  json.replace(json.find(version), version.size(), R"("version": 2)");
  EXPECT_THROW((void)parse_certificate({"c.json", json}), InputError);
}

TEST(RootRule, NeedsBothSigns) {
  for (const char* centre : {"1.2", "1.6"})
    expect_root_rejected(make_scalar_certificate("show x * x != 2", "x * x != 2", centre, "0.1"),
                         "sign change");
}

TEST(RootRule, TheConclusionMustFailInTheEntireBox) {
  // The claim is true: sqrt(2) < 1.42, although the centre is not.
  expect_root_rejected(
      make_scalar_certificate("assume x * x == 2\nshow x < 1.42", "x * x == 2", "1.45", "0.1"),
      "not certainly false");
}

TEST(RootRule, RejectsASignChangeAtAJumpOrAPole) {
  for (const std::string term :
       {"floor(x) == 1/2", "(if x < 1 then 0 else 1) == 1/2", "y == 1/2"}) {
    expect_root_rejected(
        make_scalar_certificate("real y\nfix y = floor(x)\nassume " + term + "\nshow x < 0", term,
                                "1", "1/4"),
        "continuous");
  }
  expect_root_rejected(
      make_scalar_certificate("assume 1 / x == 0\nshow x > 5", "1 / x == 0", "0", "1"),
      "lack a value");
}

TEST(RootRule, RejectsAJumpInTheStepOfALoop) {
  const std::string term = "q[1](state(1)) == 0.4";
  expect_root_rejected(
      make_root_certificate(
          "real x\nloop q from [x, 2 - x]: [1 + floor(2 * q(state(1))), 2]\nassume " + term +
              "\nshow x < 0",
          {make_scalar("x", "1")}, {{term, 0, {make_scalar("x", "1/8")}}}, 2),
      "continuous");
}

TEST(RootRule, MovesOnlyFreeContinuousVariables) {
  expect_root_rejected(make_root_certificate("int n\nshow n * n != 2", {make_scalar("n", "1")},
                                             {{"n * n != 2", 0, {make_scalar("n", "1")}}}),
                       "not a free real");
}

TEST(RootRule, RejectsTermsThatAreAbsentBoundOrOutOfRange) {
  expect_root_rejected(make_scalar_certificate("show x * x != 2", "x - 1", "1", "1"),
                       "no such numeric term");
  expect_root_rejected(make_scalar_certificate("show forall t: x - t != 1/2", "x - t", "0", "1"),
                       "no such numeric term");
  Certificate certificate = make_scalar_certificate("show x * x != 2", "x * x != 2", "1.4", "0.1");
  certificate.instance.root->equations[0].entry = 1;
  expect_root_rejected(certificate, "no such entry");
}

TEST(RootRule, ADistributionStaysADistribution) {
  const auto make_certificate = [](const std::string& term, std::vector<std::string> direction) {
    return make_root_certificate("dist p\nassume " + term + "\nshow max(p) < 0",
                                 {{"p", {"1/4", "3/4"}, true}},
                                 {{term, 0, {{"p", std::move(direction), true}}}}, 2);
  };
  EXPECT_EQ(verify_root(make_certificate("p(state(1))^2 == 1/15", {"0.1", "-0.1"})), "refuted");
  expect_root_rejected(make_certificate("sum(p) == 1.01", {"0.1", "0"}), "total mass");
  expect_root_rejected(make_certificate("p(state(1)) == -1/8", {"1/2", "-1/2"}), "negative");
  expect_root_rejected(make_certificate("p(state(1)) == 1/4", {"0"}), "one number for each entry");
}

TEST(RootRule, EachMemberOfAFamilyKeepsItsTotal) {
  const std::string term = "sum(i in I: sum(d(i))^2) == 2.08";
  Certificate certificate =
      make_root_certificate("index I\ndist d per I\nassume " + term + "\nshow 1 < 0",
                            {{"d", {"1/2", "1/2", "1/2", "1/2"}, true, 2}},
                            {{term, 0, {{"d", {"0.1", "0", "-0.1", "0"}, true, 2}}}}, 2);
  certificate.instance.index_sizes = {2};
  expect_root_rejected(certificate, "total mass");
}

TEST(RootRule, InfersTheLastEntryOnlyForDistributions) {
  const auto make_certificate = [](const std::string& term) {
    return make_root_certificate("real x\nassume " + term + "\nshow x < 0",
                                 {make_scalar("x", "1.4")}, {{term, 0, {make_scalar("x", "0.1")}}},
                                 term.ends_with("1])") ? 3 : 2);
  };
  EXPECT_EQ(verify_root(make_certificate("normalize([x * x, 3]) == normalize([2, 3])")), "refuted");
  expect_root_rejected(make_certificate("[x * x, x] == [2, 1.4]"), "does not certainly meet");
  // The first entries agree at x = 1.41..., where the others do not.
  expect_root_rejected(
      make_certificate("normalize([x * x, x, 2.41 - x]) == normalize([2, 1.41, 1])"),
      "does not certainly meet");
}

TEST(RootRule, ASystemNeedsItsSignsOnEntireFaces) {
  // The equations have no common solution, although each changes sign along its own direction.
  expect_root_rejected(
      make_root_certificate("real x, y\nassume x + y == 0\nassume y + x == 1/2\nshow x > 9",
                            {make_scalar("x", "0"), make_scalar("y", "0")},
                            {{"x + y == 0", 0, {make_scalar("x", "1")}},
                             {"y + x == 1/2", 0, {make_scalar("y", "1")}}}),
      "sign change");
  Certificate solvable =
      make_root_certificate("real x, y\nassume x + y == 0\nassume x - y == 1/2\nshow x > 9",
                            {make_scalar("x", "0"), make_scalar("y", "0")},
                            {{"x + y == 0", 0, {make_scalar("x", "1"), make_scalar("y", "1")}},
                             {"x - y == 1/2", 0, {make_scalar("x", "1"), make_scalar("y", "-1")}}});
  expect_root_rejected(solvable, "sign change");
  solvable.instance.root->subdivisions = 4;
  EXPECT_EQ(verify_root(solvable), "refuted");
}

TEST(RootRule, RejectsUnboundedPools) {
  // For each K there is a root x, but no x is a root for all large K.
  Certificate certificate =
      make_root_certificate("real x\npool K\nassume large(K)\nshow x - 1 / K != 0",
                            {make_scalar("x", "0"), make_scalar("K", "10")},
                            {{"x - 1 / K != 0", 0, {make_scalar("x", "1")}}});
  certificate.instance.unbounded = {"K"};
  expect_root_rejected(certificate, "unbounded");
}

}  // namespace
}  // namespace trilemma
