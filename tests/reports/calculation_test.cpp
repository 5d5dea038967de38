#include "properties/calculation/calculation.hpp"

#include <gmock/gmock.h>

#include "properties/calculation/claim_syntax.hpp"
#include "properties/calculation/witness_evaluator.hpp"
#include "properties/check/check_claims.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

class HandCalculation : public ::testing::Test {
 protected:
  /// The sentences, and the terms of the chains, of the calculation that refutes `statements`.
  /// Expects each relation that the calculation states to hold at the witness.
  static std::vector<std::string> derive_checked_texts(const std::string& statements) {
    const std::vector<CheckedClaim> checked =
        check_claims(load_claims(Source{"test.claims", "claim test\n" + statements}),
                     {{.trials = 2000, .no_prove = true}});
    const Evidence& evidence = checked.at(0).result.deciding().evidence.value();
    Budget budget(Budget::unlimited);
    WitnessEvaluator evaluator(evidence.verified, budget);
    const Calculation calculation = derive_calculation(evidence.verified, evidence.explanation,
                                                       Budget::Clock::time_point::max())
                                        .value();
    std::vector<std::string> texts;
    for (const auto& [sentence, chain] : calculation) {
      texts.push_back(sentence);
      for (const ChainTerm& term : chain) {
        texts.push_back(term.text);
        expect_relation(evaluator, chain[0].text, term);
      }
    }
    return texts;
  }

 private:
  static void expect_relation(WitnessEvaluator& evaluator, const std::string& subject,
                              const ChainTerm& term) {
    const InstanceProof& instance = evaluator.get_verified().certificate().instance;
    const std::string difference = "((" + subject + ") - (" + term.text + "))";
    std::string formula = "(" + subject + ") == (" + term.text + ")";
    if (collect_free_names(ParsedExpression(subject).get_root()).contains("t")) {
      // The bounds of a loop rule start at its round.
      const std::string first = std::to_string(instance.facts.at(0).round);
      formula = "forall t in " + first + ".." + first + " + 3: " + difference + " <= 1e-30";
    } else if (evaluator.evaluate_as<StateSet>(subject) == nullptr) {
      formula = "abs" + difference + " <= abs(" + subject + ") * " +
                (term.relation == ChainTerm::Relation::equal ? "1e-20" : "2e-3");
    }
    if (!instance.unbounded.empty()) {
      // Enclosures over all pool sizes are too wide to confirm a bound.
      EXPECT_FALSE(evaluator.has_truth_value(formula, false)) << formula;
    } else {
      EXPECT_TRUE(evaluator.has_truth_value(formula, true)) << formula;
    }
  }
};

TEST_F(HandCalculation, AWeightIsASumOverTheCompetitors) {
  const auto texts = derive_checked_texts(R"(
    dist p
    fix  p = [1/4, 3/4]
    let  w = H(p, [log(2), 0], 3)
    show forall x in X: w(x) <= 1)");
  // 3 * (1/16 * 2/6 + 6/16 * 2/5 + 9/16 * 2/4) = 217/160.
  EXPECT_THAT(texts, Contains("217/160"));
  EXPECT_THAT(texts, Contains(HasSubstr("2 * (1/4) * (3/4) * (3 * (2) / (2 + 2 + 1))")));
  EXPECT_THAT(texts, Contains("Take $x == state(1)$."));
}

TEST_F(HandCalculation, DefinitionsAndRoundsPrecedeTheFailingComparison) {
  const auto texts = derive_checked_texts(R"(
    loop q from [1/2, 1/2]: curate(q, [log(2), 0], 2)
    let  m(t) = q[t](state(2))
    show forall t: m(t) > 0 and m(t + 1) <= m(t) / 2)");
  EXPECT_THAT(texts, Contains("[7/12, 5/12]"));
  EXPECT_THAT(texts, Contains("5/12"));
  EXPECT_EQ(texts.back(), "So “$m(1) <= m(0) / 2$” is false.");
}

TEST_F(HandCalculation, TheRatioBoundGivesALimit) {
  const auto texts = derive_checked_texts(R"(
    loop q from [1/2, 1/2]: curate(curate(q, [log(3), log(2)], 2), [0, log(4)], 2)
    show limit(q) == [1, 0])");
  // (3/2) (2 + 3) / (3 + 3) * (1/4) (4 + 1) / (1 + 1) = 25/32.
  EXPECT_THAT(texts, Contains(::testing::StartsWith("(25/32) * ")));
}

TEST_F(HandCalculation, TheRatioBoundCoversAllPoolsFromTheThreshold) {
  const auto texts = derive_checked_texts(R"(
    pool K
    loop q from [1/2, 1/2]: curate(curate(q, [log(3), log(2)], K), [0, log(4)], K)
    assume large(K)
    show limit(q) == [1, 0])");
  EXPECT_THAT(texts, Contains(::testing::StartsWith("((3) / (2)) * ((1) / (4)) * ")));
}

TEST_F(HandCalculation, ABistableLoopCitesTheRuleOfItsCertificate) {
  const auto texts = derive_checked_texts(R"(
    loop q from [1/5, 4/5]: curate(curate(q, [log(3), 0], 2), [0, log(3)], 2)
    show limit(q) == [1, 0])");
  EXPECT_THAT(texts, Contains(HasSubstr("rule “trap”")));
  EXPECT_THAT(texts, ::testing::Not(Contains(HasSubstr(ratio_bound_name))));
}

TEST_F(HandCalculation, AFalseExistentialQuantifierIsTracedAtEachState) {
  const auto texts = derive_checked_texts(R"(
    let  f = [1, 2]
    show exists x in X: forall y in X: f(x) == f(y))");
  EXPECT_THAT(texts, Contains("Take $x == state(1)$ and $y == state(2)$."));
  EXPECT_THAT(texts, Contains("Take $x == state(2)$ and $y == state(1)$."));
}

TEST_F(HandCalculation, ASequenceIsDerivedRoundByRound) {
  EXPECT_THAT(derive_checked_texts("sequence s from 1/2: 1 + s / 2\n show s[2] <= 3/2"),
              ::testing::IsSupersetOf({"5/4", "13/8"}));
}

TEST_F(HandCalculation, AnUndefinedConclusionEndsAtTheSmallestTermWithoutAValue) {
  EXPECT_EQ(
      derive_checked_texts("real a\n fix a = 1\n let g = 1 / (a - 1)\n show g + 1 > 0").back(),
      "So $1 / (a - 1)$ has no value.");
}

TEST(ClaimSyntax, SubstitutionRespectsBindersAndSharedOperands) {
  const ParsedExpression formula("0 < t + 1 < x and (forall x in f(x): x > t)");
  EXPECT_EQ(substitute_names(formula.get_root(), {{"t", "2"}, {"x", "a + b"}}),
            "0 < 3 < (a + b) and (forall x in f((a + b)): x > 2)");
}

}  // namespace
}  // namespace trilemma
