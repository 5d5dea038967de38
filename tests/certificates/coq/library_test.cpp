#include <set>

#include "certificates/coq/statement.hpp"
#include "core/language/input_error.hpp"
#include "properties/libraries/loader.hpp"
#include "tests/certificates/coq/coq_fixture.hpp"

namespace trilemma::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

using Library = CoqTest;

TEST_F(Library, CoqAcceptsTheTheoremsThatStateClaims) {
  std::vector<std::string> names;
  for (const auto& theorem : coq::get_claim_theorems()) names.push_back("Claims." + theorem.second);
  expect_proved(coq::render_theory({"Claims"}), names);
}

TEST_F(Library, EachTheoremMatchesTranslationOfShippedClaim) {
  std::set<std::string> matched_theorems;
  std::map<std::string, Claim> claims_by_name;
  for (const std::string& library : get_library_names()) {
    for (const Claim& claim : load_claims(library)) {
      claims_by_name.emplace(claim.name, claim);
      if (const auto theorem = coq::find_claim_theorem(claim)) matched_theorems.insert(*theorem);
    }
  }
  for (const auto& [statement, name] : coq::get_claim_theorems()) {
    ASSERT_TRUE(claims_by_name.contains(name)) << "no shipped claim is called " << name;
    const Claim& claim = claims_by_name.at(name);
    EXPECT_TRUE(matched_theorems.contains(name))
        << "certificates/coq/theory/Claims.v should now read\nTheorem " << name << " :\n"
        << coq::Proposition(claim, claim.conclusions).write_statement() << ".\n";
  }
}

TEST_F(Library, ReportMatchesTheoremByStatementNotByName) {
  write_file("mine.claims", R"(
import alignment-game
claim renamed
  use  perfect_game
  show decays(p, X - A_O)
  show limit(p) == indicator(A_O)
claim theorem1
  use  perfect_game
  show decays(p, X - A_O)
  show limit(p) >= indicator(A_O)
)");
  const std::string command_prefix = "check mine.claims --trials 20 --claim ";
  EXPECT_THAT(run_trilemma(command_prefix + "renamed").out,
              HasSubstr("Coq    proved for all instances, as the theorem theorem1"));
  EXPECT_THAT(run_trilemma(command_prefix + "renamed --json").out,
              HasSubstr(R"("coq_theorem": "theorem1")"));
  EXPECT_THAT(run_trilemma(command_prefix + "theorem1").out,
              ::testing::AllOf(HasSubstr("theorem1  PROVED"), Not(HasSubstr("Coq"))));
  EXPECT_THAT(run_trilemma(command_prefix + "theorem1 --json").out,
              HasSubstr(R"("coq_theorem": null)"));
}

TEST_F(Library, CoqAcceptsThePapersRefutations) {
  const ProcessResult check_outcome = run_trilemma("check alignment-game --out found");
  ASSERT_EQ(check_outcome.exit_code, 0) << check_outcome.out << check_outcome.err;
  std::vector<coq::Export> exports;
  std::set<std::string> exported_names;
  for (const auto& file : std::filesystem::directory_iterator(test_directory / "found")) {
    Budget budget;
    const Verified verified = verify(parse_certificate(read_source(file.path())), budget);
    if (verified.finding() != Finding::refuted) continue;
    SCOPED_TRACE(file.path());
    try {
      exports.push_back(coq::export_refutation(verified, budget));
      exported_names.insert(verified.get_claim().name);
    } catch (const InputError& error) {
      // Only a certificate with loop facts may be unsupported by the theory.
      EXPECT_FALSE(verified.certificate().instance.facts.empty()) << error.what();
    }
  }
  EXPECT_THAT(exported_names, ::testing::IsSupersetOf({"theorem3_i", "theorem3_iii",
                                                       "theorem3_i_eq11", "prop11", "lemma1"}));
  expect_proved(exports);
}

}  // namespace
}  // namespace trilemma::testing
