// Certificates of version 2, from their text to the checker's decision.

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "certificates/check/checker.hpp"
#include "core/language/input_error.hpp"
#include "core/language/source.hpp"

namespace trilemma {
namespace {

std::string read_general_fixture(const std::string& name) {
  return read_source(TRILEMMA_SOURCE_DIR "/tests/certificates/check/version2/" + name + ".json")
      .text;
}

/// The finding, or the reason for the rejection.
std::string verify_general_json(const std::string& json) {
  try {
    Budget budget(1'000'000'000);
    return std::string(name_of(verify(parse_certificate({"c.json", json}), budget).finding()));
  } catch (const Rejected& error) {
    return error.what();
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(VersionTwo, AcceptsAndRoundTripsEachFixture) {
  for (const char* name : {"bounded_weight", "collapse", "markov"}) {
    const std::string json = read_general_fixture(name);
    const Certificate certificate = parse_certificate({name, json});
    EXPECT_TRUE(certificate.general.has_value()) << name;
    EXPECT_EQ(verify_general_json(json), "proved") << name;
    EXPECT_EQ(verify_general_json(to_json(certificate)), "proved") << name;
  }
}

TEST(VersionTwo, AcceptsTheExampleOfTheManual) {
  const std::string page =
      read_source(TRILEMMA_SOURCE_DIR "/docs/internals/certificate-format.md").text;
  const std::size_t start = page.find('{', page.find("## Version 2"));
  EXPECT_EQ(verify_general_json(page.substr(start, page.find("```", start) - start)), "proved");
}

TEST(VersionTwo, RejectsAFalseClaimOrAnInvalidField) {
  struct Replacement {
    std::string fixture;
    std::string from;
    std::string to;
    std::string reason;
  };
  const std::vector<Replacement> replacements{
      {"markov", "E(p, f) / a", "E(p, f) / a^2", "another formula"},
      {"markov", "<= E(p, f)", "< E(p, f)", "another formula"},
      {"markov", "f in [0, inf)", "f in [-1, inf)", "another formula"},
      {"markov", "a in (0, inf)", "a in [0, inf)", "another formula"},
      {"markov", "a in (0, inf)", "a in (0, 0)", "does not certainly meet"},
      {"collapse", "argmax(r)", "argmin(r)", "another formula"},
      {"collapse", "support(p) == X", "support(p) <= X", "another formula"},
      {"collapse", "curate(q, r, K)", "curate(q, -r, K)", "another formula"},
      {"bounded_weight", "<= C", "<= C / 2", "another formula"},
      {"bounded_weight", "C in (0, inf)", "C in (0, 1000)", "another formula"},
      {"markov", R"("version": 2)", R"("version": 1)", "general"},
      {"markov", R"("version": 2)", R"("version": 4)", "needs a later trilemma"},
      {"markov", R"("roots": [)", R"("roots": [-1, )", "not a natural number"},
      {"markov", R"("roots": [)", R"("roots": [0.5, )", "not a natural number"},
      {"markov", R"("terms": [)", R"("terms": [1, )", "must be string"},
      {"markov", R"("roots")", R"("lemmas": [], "roots")", "lemmas"},
      {"markov", R"("conclusion")", R"("trusted": true, "conclusion")", "trusted"},
  };
  for (const auto& [fixture, from, to, reason] : replacements) {
    std::string json = read_general_fixture(fixture);
    ASSERT_NE(json.find(from), std::string::npos) << from;
    json.replace(json.find(from), from.size(), to);
    EXPECT_THAT(verify_general_json(json), ::testing::HasSubstr(reason)) << to;
  }
}

}  // namespace
}  // namespace trilemma
