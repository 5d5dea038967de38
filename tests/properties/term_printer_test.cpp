#include "properties/provers/general/term_printer.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "certificates/rules/general/claim_goals.hpp"
#include "core/claim_files/file_reader.hpp"
#include "core/claim_files/proof_script.hpp"
#include "core/language/reader.hpp"
#include "properties/libraries/loader.hpp"
#include "properties/provers/general/general_prover.hpp"
#include "properties/provers/general/sample_drawing.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

constexpr const char* printer_model = R"(claim printed
  dist   p, d0
  reward r, f
  pool   K
  real   a
  state  y
  subset B
  let    A = argmax(r)
  let    theta = (1 + (K - 1) * exp(max(r on X - A) - max(r))) / K
  loop   q from p: curate(q, r, K)
  show   KL(p, d0) >= Var(p, f)
)";

/// A claim's variables as terms, in a store of their own.
struct ClaimSymbols {
  explicit ClaimSymbols(const Claim& claim)
      : workspace(claim.states.min_count, budget),
        bindings(
            derive_claim_goals(claim, std::vector<bool>(claim.hypotheses.size()), {}).bindings) {}

  /// The translation of `text` in the names of `claim`.
  Ref elaborate_text(const Claim& claim, const std::string& text) const {
    const Term term = read_term({"term", text}, claim.source);
    return Elaborator(term.claim, bindings, Polarity::goal).elaborate_value(term.node).item;
  }

  Budget budget;
  Workspace workspace;
  Bindings bindings;
};

/// The printed translation of `text`, which the claim itself does not contain.
std::string reprint_text(const std::string& text) {
  const Claim claim = read_claim({"printed", printer_model});
  const ClaimSymbols symbols(claim);
  return TermPrinter(claim, symbols.bindings).format_term(symbols.elaborate_text(claim, text));
}

TEST(TermPrinter, RestoresTheNotationOfTheLanguage) {
  for (const char* text : {
           "p(X - A)",
           "E(p, f)",
           "E(curate(p, r, K), f^2)",
           "max(f on B)",
           "min(f)",
           "y in A",
           "y in argmin(f)",
           "y in X - A",
           "H(curate(p, r, K), f, K)(y)",
           "best_of(p, r, K)(B)",
           "abs(a - f(y))",
           "exp(r(y) - max(r))",
           "KL(p, d0)",
           "Var(p, f)",
           "TV(p, d0)",
           "a * theta",
           "p(B) / (a + 1)",
           "size(B)",
           "p(y) <= a * f(y)",
           "a == f(y)",
           "f(y) != 0",
           "a > 0 implies p(y) == 0",
           "forall x in A: f(x) <= a",
           "forall x in support(p): f(x) > 0",
           "exists x in B: r(x) < f(x)",
           "B != empty",
           "forall t: q[t + 1](X - A) <= theta^t * q[t](A)",
           "decays(q, X - A)",
           "limit(q)(A)",
           "{x in B: f(x) > 0}",
           "sum([x in X: p({z in X: f(x) <= f(z)})])",
       }) {
    SCOPED_TRACE(text);
    EXPECT_EQ(reprint_text(text), text);
  }
}

TEST(TermPrinter, MovesNegativeSummandsAndCancelsPositiveFactors) {
  EXPECT_EQ(reprint_text("p(y) - a * f(y) <= 0"), "p(y) <= a * f(y)");
  EXPECT_EQ(reprint_text("2 * K * a < 4 * K * theta"), "a < 2 * theta");
}

TEST(TermPrinter, NamesAStateThatTheLanguageCannotExpress) {
  const Claim claim = read_claim({"printed", printer_model});
  const ClaimSymbols symbols(claim);
  TermPrinter printer(claim, symbols.bindings);
  const Ref best = make_extreme_state(symbols.elaborate_text(claim, "r"), 1);
  EXPECT_EQ(printer.format_term(apply_lambda(symbols.elaborate_text(claim, "r"), best)), "max(r)");
  EXPECT_TRUE(printer.is_claim_text());
  EXPECT_EQ(printer.format_term(apply_lambda(symbols.elaborate_text(claim, "p"), best)), "p(x*)");
  EXPECT_FALSE(printer.is_claim_text());
  const std::vector<TermPrinter::Definition> definitions = printer.take_definitions();
  ASSERT_EQ(definitions.size(), 1U);
  EXPECT_EQ(definitions[0].description, "a maximiser of r");
}

TEST(TermPrinter, BoundsTheTextOfASharedTerm) {
  Budget budget;
  const TermStore store(2, budget);
  Polynomial term = to_term(make_variable("a", Sort::real));
  for (int level = 0; level < 60; ++level)
    term = make_ceil(term * Fraction(1, 2)) + make_max(term, 1);
  const std::string text = format_expr(make_number(term));
  EXPECT_LE(text.size(), 1504U);
  EXPECT_NE(text.find("..."), std::string::npos);
}

class PrintedLibrary : public ::testing::TestWithParam<std::string> {};

TEST_P(PrintedLibrary, EachConclusionReadsBackWithItsMeaning) {
  int compared_count = 0;
  for (const Claim& claim : load_claims(GetParam())) {
    if (std::ranges::any_of(claim.variables, &Variable::existential) || claim.states.min_count > 4)
      continue;
    std::optional<ClaimSymbols> symbols;
    try {
      symbols.emplace(claim);
    } catch (const UnsupportedClaim&) {
      continue;
    }
    TermPrinter printer(claim, symbols->bindings);
    Elaborator elaborator(claim, symbols->bindings, Polarity::goal);
    for (const Statement& conclusion : claim.conclusions) {
      const Ref formula = elaborator.elaborate_node(conclusion.formula).item;
      const std::string text = printer.format_term(formula);
      if (!printer.is_claim_text()) continue;
      SCOPED_TRACE(claim.name + ": " + text);
      const Ref read_back = symbols->elaborate_text(claim, text);
      ++compared_count;
      if (read_back == formula) continue;
      std::vector<Declaration> declarations;
      for (const auto& [slot, value] : symbols->bindings)
        declarations.push_back({list_free_variables(value).at(0)});
      const int state_count = std::max(claim.states.min_count, 3);
      EXPECT_TRUE(draw_samples(declarations, {}, {state_count, 20})
                      ->check_formula(make_equal_values(formula, read_back)));
    }
  }
  EXPECT_GE(compared_count, 10);
}

INSTANTIATE_TEST_SUITE_P(TermPrinter, PrintedLibrary,
                         ::testing::Values("alignment-game", "corrected", "curation", "remedies"));

/// The goal that stays open without the claim's steps.
OpenGoal find_open_goal(const Claim& claim) {
  return find_general_proof(claim, {.max_steps = 100'000'000, .uses_steps = false})
      .open_goal.value();
}

TEST(OpenGoalText, IsTheOpenConjunctInTheNamesOfTheClaim) {
  const Claim claim = read_claim({"open", R"(claim open
  dist   p
  reward f
  let    mean = E(p, f)
  show   mean <= max(f) and log(E(p, exp(f))) <= mean + (max(f) - min(f))^2 / 9
)"});
  EXPECT_EQ(find_open_goal(claim).detail, "log(E(p, exp(f))) <= mean + (max(f) - min(f))^2 / 9");
}

TEST(OpenGoalText, SuggestedStepsParseAfterHave) {
  const std::string source = R"(claim open
  dist   p
  subset B
  pool   K
  real   epsilon in (0, 1)
  assume p(B) > 0 and large(K)
  let    u = K * p(B) / 4
  show   K^3 * p(X - B)^K <= epsilon
)";
  const OpenGoal goal = find_open_goal(read_claim({"open", source}));
  EXPECT_GE(goal.suggested_steps.size(), 1U);
  EXPECT_LE(goal.suggested_steps.size(), 3U);
  for (const std::string& step : goal.suggested_steps) {
    EXPECT_NE(step, goal.detail);
    const Claim extended =
        read_claims({"extended", fmt::format("{}  have {}", source, step)}).at(0);
    EXPECT_EQ(extended.script->steps.at(0).statement.text, step);
  }
}

TEST(OpenGoalText, SuggestsNoBoundThatHoldsOnlyInEarlyRounds) {
  const std::vector<Claim> claims = load_claims("alignment-game");
  const OpenGoal goal = find_open_goal(*std::ranges::find(claims, "eq66", &Claim::name));
  EXPECT_EQ(goal.detail, "forall t: p[t](X - A_shared) <= gamma^t");
  EXPECT_FALSE(contains(goal.suggested_steps, "forall t: p0(X - A_shared) <= gamma^t"));
  EXPECT_FALSE(contains(goal.suggested_steps, "forall t: t <= p0(A_shared) + gamma * t"));
}

}  // namespace
}  // namespace trilemma::general
