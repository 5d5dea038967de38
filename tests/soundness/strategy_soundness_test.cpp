// A claim that a known choice satisfies must have no counter-strategy.

#include <fmt/format.h>

#include <array>

#include "certificates/check/checker.hpp"
#include "core/language/reader.hpp"
#include "properties/check/check_claim.hpp"
#include "tests/soundness/case_runner.hpp"
#include "tests/soundness/grammar.hpp"

namespace trilemma::testing {
namespace {

/// N has a value everywhere, and `{0}` stands for the choice in it. W is a formula for x.
const Grammar strategy_grammar{
    {'N',
     {{"{0}", "{0}", "x", "x", "a", "1", "1/2"},
      {"($N) + ($N)", "($N) - ($N)", "($N) * ($N)", "($N) / (1 + ($N)^2)", "abs($N)",
       "exp(-abs($N))", "log(1 + abs($N))", "sqrt(abs($N))", "min($N, $N)", "max($N, $N)",
       "floor($N)", "(if ($N) < ($N) then ($N) else ($N))"}}},
    {'W',
     {{"n", "-n", "1/n", "-1/n", "exp(-n)", "c", "c", "0", "1", "2"},
      {"($W) + ($W)", "($W) * ($W)", "($W) - ($W)"}}},
};

/// A range, and a choice in it that is often at or near an end.
constexpr std::array<std::pair<const char*, const char*>, 10> choice_ranges{{
    {"real c", "-3"},
    {"real c in [0, 1]", "0"},
    {"real c in [0, 1]", "1"},
    {"real c in [0, 1]", "1/2"},
    {"real c in (0, 1)", "1e-30"},
    {"real c in (0, 1)", "1 - 1e-30"},
    {"real c in (0, inf)", "1e30"},
    {"real c in [a, a + 1]", "a"},
    {"int c in (0, 4)", "3"},
    {"pool c", "2"},
}};

struct ChoiceClaim {
  /// The choice satisfies this one, with equality.
  std::string true_source;
  /// The same with a margin that no choice needs to meet.
  std::string other_source;
};

ChoiceClaim draw_choice_claim(RandomSource& draws) {
  const auto [declaration, choice] = draws.draw_element(choice_ranges);
  const std::string pattern = expand_pattern(strategy_grammar, "$N", 2, draws);
  const auto substitute_choice = [&](const std::string& value) {
    return fmt::format(fmt::runtime(pattern), "(" + value + ")");
  };
  const std::string head =
      fmt::format("claim c\n real a in [0, 2]\n exists {}\n {}", declaration,
                  draws.draw_one_in(4) ? "show forall x in 0..3:" : "real x\n show");
  const char* relation = draws.draw_element(std::array{"<=", ">=", "=="});
  const std::string text =
      fmt::format("{} {} {} {}", head, substitute_choice("c"), relation, substitute_choice(choice));
  return {text + "\n", text + (relation[0] == '<' ? " - 1\n" : " + 1\n")};
}

StrategyCase draw_strategy_case(RandomSource& draws, bool has_later_variable, int depth) {
  if (depth == 0 || draws.draw_one_in(3)) {
    if (!has_later_variable) return {};
    return {{{"x", {expand_pattern(strategy_grammar, "$W", 1, draws)}}}};
  }
  return {.variable = "c",
          .threshold = draws.draw_element(std::array{"-3", "0", "1/2", "1", "2", "5/2", "3"}),
          .is_strict = draws.draw_one_in(2),
          .children = {draw_strategy_case(draws, has_later_variable, depth - 1),
                       draw_strategy_case(draws, has_later_variable, depth - 1)}};
}

bool is_strategy_accepted(Certificate certificate, const std::string& source) {
  certificate.source = source;
  try {
    Budget budget(100'000'000);
    return verify(certificate, budget).finding() == Finding::refuted;
  } catch (const Rejected&) {
    return false;
  } catch (const OutOfBudget&) {
    return false;
  }
}

TEST(StrategySoundness, NoRandomStrategyRefutesATrueClaim) {
  long accepted_count = 0;
  const long case_count = for_each_case(400, [&](RandomSource& draws) {
    const ChoiceClaim claim = draw_choice_claim(draws);
    const bool has_later_variable = claim.true_source.find("real x") != std::string::npos;
    const Certificate certificate{
        .claim = "c",
        .instance = {1, {{"a", {draws.draw_element(std::array{"0", "1/2", "2"})}}}},
        .strategy = CounterStrategy{{0}, "n", draw_strategy_case(draws, has_later_variable, 2)}};
    EXPECT_FALSE(is_strategy_accepted(certificate, claim.true_source))
        << claim.true_source << to_json(certificate);
    accepted_count += is_strategy_accepted(certificate, claim.other_source) ? 1 : 0;
  });
  // Otherwise the strategies would be too weak to expose a fault.
  EXPECT_GT(accepted_count, case_count / 10);
}

TEST(StrategySoundness, TheSearchRefutesNoTrueClaim) {
  for_each_case(3, [&](RandomSource& draws) {
    const std::string source = draw_choice_claim(draws).true_source;
    const ClaimResult result =
        check_claim(read_claim({"test", source}), {.trials = 64, .no_prove = true});
    EXPECT_NE(result.verdict(), Verdict::refuted) << source;
  });
}

}  // namespace
}  // namespace trilemma::testing
