// The search and the checker on claims with index sets, sequences, samples and limits.

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "properties/check/check_claim.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma {
namespace {

const std::vector<Claim>& get_form_claims() {
  static const auto claims =
      load_claims(read_source(TRILEMMA_SOURCE_DIR "/tests/claims/language.claims"));
  return claims;
}

ShowResult check_form_body(const std::string& body) {
  return check_claim(load_claims(Source{"test", "claim c\n" + body}).at(0),
                     {.trials = 3000, .no_prove = true})
      .deciding();
}

class LanguageForm : public ::testing::TestWithParam<std::size_t> {};

TEST_P(LanguageForm, MeetsItsExpectation) {
  const Claim& claim = get_form_claims().at(GetParam());
  const Verdict verdict = check_claim(claim, {.trials = 3000}).verdict();
  if (claim.expect == Expectation::holds) {
    EXPECT_TRUE(verdict == Verdict::passed || verdict == Verdict::proved) << name_of(verdict);
  } else {
    EXPECT_EQ(name_of(verdict), name_of(claim.expect));
  }
}

INSTANTIATE_TEST_SUITE_P(Claims, LanguageForm,
                         ::testing::Range<std::size_t>(0, get_form_claims().size()),
                         [](const auto& info) { return get_form_claims()[info.param].name; });

TEST(IndexSets, ShrinkToTheFewestElements) {
  const ShowResult show = check_form_body(
      "index I, J\ndist w on I\nreward u per J\nshow entropy(w) <= 1.5 or max(j in J: max(u(j))) "
      "<= 0");
  ASSERT_EQ(show.verdict(), Verdict::refuted);
  const InstanceProof& instance = show.evidence->verified.certificate().instance;
  // log(4) < 1.5 < log(5)
  EXPECT_EQ(instance.index_sizes, (IndexSizes{5, 1}));
  EXPECT_EQ(instance.states, 2);
}

TEST(IndexSets, AreCheckedInACertificate) {
  const Certificate original =
      check_form_body("index I in 2..3\ndist T per I\nshow sum(i in I: max(T(i))) < 2")
          .evidence->verified.certificate();
  EXPECT_NE(to_json(original).find("\"version\": 3"), std::string::npos);
  const auto verify_edited = [&](const auto& edit) {
    Certificate certificate = parse_certificate({"json", to_json(original)});
    edit(certificate.instance);
    Budget budget;
    return verify(certificate, budget).finding();
  };
  const auto replace_family = [&](int size, const std::vector<std::string>& entries) {
    return verify_edited([&](InstanceProof& instance) {
      instance.states = 2;
      instance.index_sizes = {size};
      instance.witness = {{"T", entries, true, static_cast<std::size_t>(size)}};
    });
  };
  EXPECT_EQ(verify_edited([](InstanceProof&) {}), Finding::refuted);
  EXPECT_EQ(replace_family(2, {"1", "0", "0", "1"}), Finding::refuted);
  EXPECT_THROW(replace_family(2, {"1", "0", "1", "1"}), Rejected);
  EXPECT_THROW(replace_family(3, {"1", "0", "0", "1"}), Rejected);
  EXPECT_THROW(replace_family(4, {"1", "0", "0", "1", "1", "0", "0", "1"}), Rejected);
  EXPECT_THROW(verify_edited([](InstanceProof& instance) { instance.index_sizes.clear(); }),
               Rejected);
}

TEST(IndexSets, OneSizeProvesNothingAboutTheOthers) {
  const Claim claim = load_claims(Source{"test", "claim c\nindex I\nshow size(I) == 1"}).at(0);
  Certificate certificate{claim.name, claim.source, Finding::proved};
  certificate.instance.index_sizes = {1};
  Budget budget;
  EXPECT_THROW(verify(certificate, budget), Rejected);
  EXPECT_EQ(check_claim(claim, {.trials = 1000}).verdict(), Verdict::refuted);
}

TEST(IndexSets, ALoopOfManyCuratorsHasACertifiedLimit) {
  const std::string population =
      "index I\ndist share on I\nreward u per I\ndist p\nfix p = [1, 1]\nfix share = [1, 3]\n"
      "fix u = [[log(8), 0], [0, log(2)]]\nloop q from p: ";
  const auto check_limit = [&](const std::string& step, const std::string& formula) {
    return check_claim(
               load_claims(Source{"test", "claim c\n" + population + step + "\nshow " + formula})
                   .at(0),
               {})
        .verdict();
  };
  // The odds of the first state change by 1/4 * 7/9 - 3/4 * 1/3 < 0, times a positive factor.
  EXPECT_EQ(check_limit("sum(i in I: share(i) * curate(q, u(i), 2))", "limit(q) == [0, 1]"),
            Verdict::proved);
  // The maximum and the unweighted sum favour the first state.
  EXPECT_NE(check_limit("max(i in I: share(i)^0 * curate(q, u(i), 2))", "limit(q) == [0, 1]"),
            Verdict::proved);
  EXPECT_EQ(check_limit("sum(i in I: curate(q, u(i), 2))", "limit(q) == [1, 0]"), Verdict::proved);
}

TEST(Samples, ALargeSampleIsUndecided) {
  EXPECT_EQ(check_form_body("states 6\ndist p\nassume support(p) == X\nloop q from p: sample(q, "
                            "1000)\nshow mean(q[1]) == p")
                .verdict(),
            Verdict::undecided);
}

}  // namespace
}  // namespace trilemma
