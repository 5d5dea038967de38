#include <gtest/gtest.h>

#include <filesystem>
#include <set>

#include "certificates/check/checker.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

const std::filesystem::path fixture_directory =
    TRILEMMA_SOURCE_DIR "/tests/certificates/check/version1";

std::string read_fixture(const std::string& name) {
  return read_source(fixture_directory / (name + ".json")).text;
}

/// The finding, or the reason for the rejection.
std::string verify_json(const std::string& json) {
  try {
    Budget budget(1'000'000'000);
    return std::string(name_of(verify(parse_certificate({"c.json", json}), budget).finding()));
  } catch (const Rejected& error) {
    return std::string("rejected: ") + error.what();
  } catch (const InputError& error) {
    return std::string("rejected: ") + error.what();
  }
}

struct TextReplacement {
  std::string from;
  std::string to;
  std::string reason;
};

void expect_rejected(const std::string& name, std::initializer_list<TextReplacement> changes) {
  for (const TextReplacement& change : changes) {
    std::string json = read_fixture(name);
    ASSERT_NE(json.find(change.from), std::string::npos) << change.from;
    const std::string result =
        verify_json(json.replace(json.find(change.from), change.from.size(), change.to));
    EXPECT_TRUE(result.starts_with("rejected") && result.find(change.reason) != std::string::npos)
        << change.to.substr(0, 100) << " gave " << result;
  }
}

TEST(Certificate, AcceptsAndRoundTripsEveryVersionOneFixture) {
  std::set<std::string> covered_kinds;
  for (const auto& file : std::filesystem::directory_iterator(fixture_directory)) {
    const Source json = read_source(file.path());
    const Certificate certificate = parse_certificate(json);
    EXPECT_EQ(verify_json(json.text), name_of(certificate.finding)) << json.name;
    EXPECT_EQ(verify_json(to_json(certificate)), name_of(certificate.finding)) << json.name;
    covered_kinds.emplace(name_of(certificate.finding));
    for (const LoopFact& fact : certificate.instance.facts)
      covered_kinds.emplace(name_of(fact.rule));
  }
  EXPECT_EQ(covered_kinds, (std::set<std::string>{"accumulation", "contraction", "cycle", "proved",
                                                  "refuted", "trap", "undefined"}));
}

TEST(Certificate, RejectsProofMadeVacuousByItsHint) {
  const std::string json = R"j({"format": "trilemma-certificate", "version": 1, "claim": "c",
    "verdict": "proved",
    "source": "claim c\n exists real c = -1\n real x in [0, 1]\n assume x < c\n show 1 < 0\n",
    "proof": {"rule": "instance", "states": 1, "witness": {"c": "1", "x": "1/2"}, "unbounded": [],
              "bits": 64, "horizon": 0, "facts": []},
    "tree": {"rule": "states", "children": [{"rule": "boxes", "boxes": "."}]}})j";
  EXPECT_EQ(verify_json(json), "rejected: the hypotheses exclude every case of the proof");
}

TEST(Certificate, EveryTruncationIsRejected) {
  const std::string json = read_fixture("refuted");
  for (std::size_t length = 0; length <= json.rfind('}'); ++length)
    ASSERT_TRUE(verify_json(json.substr(0, length)).starts_with("rejected")) << length;
}

TEST(Certificate, RejectsFormatViolations) {
  std::string fields;
  for (int i = 0; i < 1000; ++i) fields += "\"f" + std::to_string(i) + "\": 1, ";
  std::string objects;
  for (int i = 0; i < 20'000; ++i) objects += "{}, ";
  expect_rejected(
      "refuted",
      {{"trilemma-certificate", "other", "not a certificate"},
       {R"("version": 1)", R"("version": 4)", "needs a later trilemma"},
       {R"("version": 1)", R"("version": 1.0)", "wrong type"},
       {R"("version": 1,)", "", "'version' is missing"},
       {R"("version": 1)", R"("version": 1, "trusted": true)", "unknown field"},
       {R"("bits": 64)", R"("bits": 64, "margin": 1)", "unknown field"},
       {R"("verdict")", R"("verdict": "proved", "verdict")", "given twice"},
       {R"("refuted")", R"("passed")", "not a known verdict"},
       {R"("instance")", R"("axiom")", "expected the rule"},
       {R"("bits": 64)", R"("bits": 1)", "must be from 2"},
       {R"("bits": 64)", R"("bits": 18446744073709551615)", "limit of 65536"},
       {R"("horizon": 0)", R"("horizon": -1)", "wrong type"},
       {R"("K": "2")", R"("K": 2)", "string"},
       {R"("facts": [)", R"("facts": )" + std::string(200'000, '['), "limit of 200 levels"},
       {R"("facts": [)", R"("facts": [)" + objects, "limit of 10000 entries"},
       {R"("K": "2")", fields + R"("K": "2")", "limit of 500 fields"}});
}

TEST(Certificate, RejectsWitnessViolatingKindOrHypothesis) {
  expect_rejected(
      "refuted", {{R"(["1/2", "1/2"])", R"(["1/2", "1/3"])", "not certainly a dist"},
                  {R"(["1/2", "1/2"])", R"(["3/2", "-1/2"])", "not certainly a dist"},
                  {R"(["1/2", "1/2"])", R"(["1/2", "1/2", "0"])", "wrong number of entries"},
                  {R"(["1/2", "1/2"])", R"(["1", "0"])", "meet: support(p) == X"},
                  {R"x("log(2)")x", R"("1/0")", "not certainly a reward"},
                  {R"x("log(2)")x", R"("inf")", "not certainly a reward"},
                  {R"x("log(2)")x", R"x("size(X)")x", "not of the right type"},
                  {R"("K": "2")", R"("K": "1")", "not certainly a pool"},
                  {R"("K": "2")", R"("K": "5/2")", "not certainly a pool"},
                  {R"("K": "2")", R"("K": "inf")", "not certainly a pool"},
                  {"K in 2..9", "K in 3..9", "meet: K in 3..9"},
                  {R"("K": "2")", R"("K": "10")", "meet: K in 2..9"},
                  {R"("K": "2")", R"("K": ["2"])", "wrong number of entries"},
                  {R"("K": "2")", R"("M": "2")", "no value for K"},
                  {R"("K": "2")", R"("K": "2", "M": "2")", "not a free variable"},
                  {R"("K": "2")", R"("K": "n")", "unknown name"},
                  {R"("n": "1")", R"("n": "1/2")", "not certainly a int"},
                  {R"("c": "1/10")", R"("c": "0")", "meet: c in (0, 1)"},
                  {R"("c": "1/10")", R"x("c": "(sqrt(2) + 1) * (sqrt(2) - 1) - 1")x", "meet: c in"},
                  {R"x("y": "state(1)")x", R"x("y": "state(3)")x", "not certainly a state"},
                  {R"x("B": "{state(1)}")x", R"("B": "empty")", "meet: y in B"},
                  {R"x("B": "{state(1)}")x", R"x("B": "{state(3)}")x", "not certainly a subset"},
                  {R"("states": 2)", R"("states": 4)", "does not allow this number"},
                  {R"("unbounded": [])", R"("unbounded": ["K"])", "meet: K in 2..9"},
                  {R"("unbounded": [])", R"("unbounded": ["n"])", "not a pool"},
                  {R"("unbounded": [])", R"("unbounded": ["p"])", "not a pool"},
                  {R"("unbounded": [])", R"("unbounded": ["M"])", "not a free variable"}});
}

TEST(Certificate, ChecksKindsBeforeEvaluatingPinnedVariables) {
  const auto verify_with_masses = [](const std::string& first, const std::string& second) {
    return verify_json(
        to_json({"c",
                 "claim c\n dist p, q\n fix q = curate(p, [0, 1], 3)\n show q(state(1)) > 2\n",
                 Finding::refuted,
                 0,
                 {2, {{"p", {first, second}, true}}}}));
  };
  EXPECT_EQ(verify_with_masses("1/2", "1/2"), "refuted");
  EXPECT_EQ(verify_with_masses("0", "0"), "rejected: the value of p is not certainly a dist");
  EXPECT_EQ(verify_with_masses("-sqrt(2)", "1 + sqrt(2)"),
            "rejected: the value of p is not certainly a dist");
}

TEST(Certificate, RequiresConclusionToMatchVerdictWithCertainty) {
  expect_rejected(
      "refuted",
      {{R"("c": "1/10")", R"("c": "1/6")", "not certainly false"},
       {R"("c": "1/10")", R"x("c": "1/6 + (sqrt(2) + 1) * (sqrt(2) - 1) - 1")x", "false"},
       {R"("n": "1")", R"("n": "0")", "not certainly false"},
       {R"("show": 2)", R"("show": 1)", "not certainly false"},
       {R"("show": 2)", R"("show": 3)", "no such conclusion"},
       {R"("refuted")", R"("undefined")", "does not certainly lack a value"},
       {R"("claim": "gain")", R"("claim": "lemma1")", "states another claim"},
       {"real c", "exists real c", "no suitable c"},
       {"claim gain", "import base\\nclaim gain", "nothing can be imported"}});
  expect_rejected("undefined", {{R"("x": "0")", R"("x": "1")", "does not certainly lack"},
                                {R"("x": "0")", R"x("x": "(sqrt(2) + 1) * (sqrt(2) - 1) - 1")x",
                                 "not certainly lack"},
                                {R"("undefined")", R"("refuted")", "not certainly false"}});
}

TEST(Certificate, InstanceProofRequiresNoUniversalVariables) {
  expect_rejected("proved", {{"exists real c", "real c", "every value of c"},
                             {"assume large(K)", "assume K > 1", "every value of K"},
                             {"states 2", "states 2..3", "every number of states"},
                             {R"("c": "1/2")", R"("c": "1/100")", "not certainly true"},
                             {R"("c": "1/2")", R"("c": "2")", "meet: c in"},
                             {"show 1 < 2", "show forall t: t < 9", "not certainly true"},
                             {R"(["K"])", "[]", "listed as unbounded"}});
}

TEST(Certificate, ReverifiesLoopFacts) {
  expect_rejected("trap", {{R"("leader": 2)", R"("leader": 1)", "trap rule does not apply"},
                           {R"("loop": "p")", R"("loop": "q")", "does not apply"},
                           {R"("K": "3")", R"("K": "3/2")", "integer threshold"},
                           {R"(["K"])", "[]", "listed as unbounded"},
                           {R"({"rule": "trap", "loop": "p", "round": 0, "leader": 2})", "",
                            "not certainly false"}});
  expect_rejected("cycle", {{R"("period": 2)", R"("period": 1)", "cycle rule does not apply"}});
  expect_rejected("contraction", {{R"("round": 8)", R"("round": 0)", "does not apply"}});
  expect_rejected("accumulation", {{"(t + 1) * p", "2 * p", "does not apply"}});
}

}  // namespace
}  // namespace trilemma
