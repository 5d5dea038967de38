#include "properties/proof_text/proof_text.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <regex>

#include "certificates/rules/general/axioms.hpp"
#include "core/claim_files/file_reader.hpp"
#include "core/language/reader.hpp"
#include "properties/libraries/loader.hpp"
#include "properties/proof_text/axiom_descriptions.hpp"
#include "properties/provers/general/general_prover.hpp"

namespace trilemma {
namespace {

constexpr const char* growth_claim = R"(claim growth
  dist   p
  reward r
  pool   K
  loop   q from p: curate(q, r, K)
  assume max(r) > 1
  show   forall t: q[t] <= K^t * p
)";

constexpr const char* stepped_claims = R"(claim square
  dist   p
  reward f, g
  show   E(p, f * g)^2 <= E(p, f^2) * E(p, g^2)

claim covariance
  dist   p
  reward u, v
  using  square with f = u - E(p, u), g = v - E(p, v)
  show   Cov(p, u, v)^2 <= Var(p, u) * Var(p, v)

claim range
  dist   p
  reward f
  have   "both extremes" Var(p, f) <= (max(f) - E(p, f)) * (E(p, f) - min(f))
  show   Var(p, f) <= (max(f) - min(f))^2 / 4
)";

/// Explains `proof` for the claim as the checker reads it.
ProofText explain_found_proof(const Claim& claim, const GeneralProof& proof) {
  Budget budget;
  return explain_general_proof(read_claim({claim.file, claim.source}), proof, budget);
}

ProofText prove_and_explain(const Claim& claim) {
  return explain_found_proof(claim, general::find_general_proof(claim).proof.value());
}

std::string join_proof_lines(const ProofText& text) {
  std::string result;
  for (const auto& [depth, number, line] : text.lines) {
    result += fmt::format("{}{}{}\n", std::string(2 * static_cast<std::size_t>(depth), ' '),
                          number > 0 ? fmt::format("({}) ", number) : "", line);
  }
  return result;
}

#define EXPECT_PROOF_CONTAINS(text, part) \
  EXPECT_NE(join_proof_lines(text).find(part), std::string::npos) << join_proof_lines(text)

TEST(ProofText, DescribesEveryAxiomOnce) {
  EXPECT_EQ(get_axiom_descriptions().size(), general::get_axioms().size());
  for (const general::Axiom& axiom : general::get_axioms()) {
    const AxiomDescription* description = find_axiom_description(axiom.name);
    ASSERT_NE(description, nullptr) << "add " << axiom.name << " to axiom_descriptions.cpp";
    if (!description->parameters.empty()) {
      EXPECT_EQ(description->parameters.size(), axiom.parameters.size()) << axiom.name;
    }
  }
}

TEST(ProofText, ShowsTheInvariantAndTheAxioms) {
  const ProofText text = prove_and_explain(read_claim({"optimum", R"(claim optimum
  dist   p
  reward r
  pool   K
  loop   q from p: curate(q, r, K)
  show   forall t: forall x in argmax(r): q[t](x) >= p(x)
)"}));
  EXPECT_PROOF_CONTAINS(text, "Fix a state x with x in argmax(r).");
  EXPECT_PROOF_CONTAINS(text, "Induction on t with the invariant p(x) <= q[t](x).");
  EXPECT_PROOF_CONTAINS(text, "By weight_level at c = r(x), using (1): H(q[t], r, K)(x) >= 1.");
  EXPECT_PROOF_CONTAINS(text, "Multiply the induction hypothesis by H(q[t], r, K)(x)");
  EXPECT_LE(text.lines.size(), 10U);
  EXPECT_EQ(std::ranges::count(text.axioms, "weight_level", &ProofText::Entry::name), 1);
  EXPECT_EQ(std::ranges::count(text.axioms, "instance", &ProofText::Entry::name), 0);
  EXPECT_TRUE(text.hypotheses.empty());
}

TEST(ProofText, NamesASquareAndTheVariableOfARange) {
  const auto explain = [](const std::string& body) {
    return prove_and_explain(read_claim({"scalar", "claim scalar\n" + body}));
  };
  EXPECT_PROOF_CONTAINS(explain("real a, b, c\n show a * b + b * c + c * a <= a^2 + b^2 + c^2"),
                        "The square of ");
  EXPECT_PROOF_CONTAINS(explain("real x in (0, inf)\n show x * log(x) >= -0.368"),
                        "Fix a positive real u with ");
}

TEST(ProofText, ShowsCasesAndThePointwiseInequality) {
  const ProofText text = prove_and_explain(read_claim({"markov", R"(claim markov
  dist   p
  reward f in [0, inf)
  real   a in (0, inf)
  let    upper = {x in X: f(x) >= a}
  show   p(upper) <= E(p, f) / a
)"}));
  EXPECT_PROOF_CONTAINS(text, "(1) Fix a state x. We show a * p(x) * [x in upper] <= p(x) * f(x).");
  EXPECT_PROOF_CONTAINS(text, "Case x in upper.");
  EXPECT_PROOF_CONTAINS(text, "Case x in X - upper.");
  EXPECT_PROOF_CONTAINS(text, "Sum the pointwise inequality (1) over x: a * p(upper) <= E(p, f).");
  ASSERT_EQ(text.hypotheses.size(), 2U);
  EXPECT_EQ(text.hypotheses[1].text, "a in (0, inf)");
  EXPECT_EQ(text.notes, std::vector<std::string>{"[F] is 1 if F is true, and 0 otherwise."});
}

TEST(ProofText, ShowsLemmasStepsAndChosenValues) {
  const std::vector<Claim> claims = read_claims({"steps", stepped_claims});
  EXPECT_PROOF_CONTAINS(prove_and_explain(claims[1]), "(1) Lemma \"square\": E(p', f' * g')^2 <=");
  EXPECT_PROOF_CONTAINS(
      prove_and_explain(claims[2]),
      "Step \"both extremes\": Var(p, f) <= (max(f) - E(p, f)) * (E(p, f) - min(f)).");
  EXPECT_PROOF_CONTAINS(prove_and_explain(read_claim({"bound", R"(claim bound
  reward f
  exists real C = max(f)
  dist   p
  show   E(p, f) <= C
)"})),
                        "Choose C = max(f).");
}

TEST(ProofText, TakesNoFormulaFromALabel) {
  const Claim claim = read_claim({"growth", growth_claim});
  GeneralProof proof = general::find_general_proof(claim).proof.value();
  for (GeneralProof::Node& node : proof.nodes) node.label = "so K < 0\n\x01 7\x01";
  const std::string text = join_proof_lines(explain_found_proof(claim, proof));
  EXPECT_NE(text.find("Step \"so K ...\""), std::string::npos) << text;
  EXPECT_EQ(text.find("K < 0"), std::string::npos) << text;
}

TEST(ProofText, RefusesAnInvalidProof) {
  const Claim claim = read_claim({"growth", growth_claim});
  GeneralProof proof = general::find_general_proof(claim).proof.value();
  proof.nodes.back().children.clear();
  EXPECT_THROW((void)explain_found_proof(claim, proof), proof::UnsupportedClaim);
}

TEST(ProofText, CutsOffALongChainOfNodes) {
  const Claim claim = read_claim({"growth", growth_claim});
  GeneralProof proof = general::find_general_proof(claim).proof.value();
  for (int i = 0; i < 5000; ++i) {
    proof.nodes.push_back({"logic", proof.nodes[proof.roots[0]].conclusion, {}, {proof.roots[0]}});
    proof.roots[0] = proof.nodes.size() - 1;
  }
  EXPECT_PROOF_CONTAINS(explain_found_proof(claim, proof), "past the limits of this text");
}

TEST(ProofText, CitesOnlyEarlierLinesInThePaper) {
  const std::regex citation(R"((^|[ {])\((\d+)\))");
  int proof_count = 0;
  for (const Claim& claim : load_claims("alignment-game")) {
    if (claim.expect != Expectation::holds && claim.expect != Expectation::proved) continue;
    const auto proof = general::find_general_proof(claim, {.max_steps = 20'000'000}).proof;
    if (!proof) continue;
    ++proof_count;
    int line_count = 0;
    for (const ProofText::Line& line : explain_found_proof(claim, *proof).lines) {
      SCOPED_TRACE(claim.name + ": " + line.text);
      EXPECT_EQ(line.text.find_first_of("#%\x01"), std::string::npos);
      EXPECT_EQ(line.text.find("..."), std::string::npos);
      for (std::sregex_iterator match(line.text.begin(), line.text.end(), citation), end;
           match != end; ++match)
        EXPECT_LE(std::stoi((*match)[2]), line_count);
      if (line.number > 0) {
        EXPECT_EQ(line.number, ++line_count);
      }
    }
  }
  EXPECT_GE(proof_count, 30);
}

}  // namespace
}  // namespace trilemma
