// Random terms with index sets, folds, sequences and samples, against independent routes.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "core/batch/executor.hpp"
#include "core/exact/instance.hpp"
#include "core/language/reader.hpp"
#include "properties/check/check_claim.hpp"
#include "tests/soundness/case_runner.hpp"
#include "tests/soundness/grammar.hpp"

namespace trilemma::testing {
namespace {

const Grammar& get_extended_grammar() {
  static const Grammar symbols{
      {'N',
       {{"1", "2", "(1/3)", "pi", "a", "n", "$T", "w($J)", "u($J)($Y)", "c[$T]"},
        {"($N + $N)",
         "($N - $N)",
         "($N * $N)",
         "($N / $N)",
         "sigmoid($N)",
         "tanh($N)",
         "ln($N)",
         "binomial(n, $T)",
         "factorial($T)",
         "$O(i in $S: @i$N)",
         "$O(t in $T..n: @t$N)",
         "$O(x in X: @x$N)",
         "$F($Y)",
         "$G($J)",
         "E(w, $G)",
         "entropy($G)",
         "size($S)",
         "(if $B then $N else $N)",
         "mean($R($Y) * $R($Y) + $N)",
         "prob($R($Y) <= $R($Y))",
         "lim(m -> inf: $N + $N / m)",
         "limsup(m -> inf: $N * m / (m + 1))"}}},
      {'B',
       {{"($N <= $N)", "($J in $S)"},
        {"($N < $N)", "($F <= $F)", "($G < $G)", "($B iff $B)", "(forall i in $S: @i$B)",
         "(exists i in $S: @i$B)", "(eventually m: $N < $N * m)"}}},
      // Functions on X and on I, subsets of I, and the rounds of the random loop.
      {'F',
       {{"p", "u($J)", "P($Y)", "s[$T]"},
        {"($F * $N + $F)", "$O(i in $S: @i$F)", "$O(t in 0..$T: @t$F)", "curate(p, $F, 2)",
         "mean($R * $F)"}}},
      {'G',
       {{"w", "v", "indicator($S)"}, {"($G * $G + $N)", "[i in $S: @i$N]", "curate(w, $G, 2)"}}},
      {'S', {{"I", "I", "argmax(v)", "support(w)"}, {"{i in $S: @i$B}", "($S - {$J})"}}},
      {'R', {{"q[$T]", "q[1]", "q[2]", "limit(q)"}}},
      {'L',
       {{"sample(q, n)", "sample(curate(q, u(j), 2), 2)", "q + sample(q, n)",
         "sample(q + a * p, t + 1)"}}},
      {'O', {{"sum", "sum", "product", "min", "max"}}},
      {'J', {{"j"}}},
      {'Y', {{"y"}}},
      {'T', {{"0", "1", "2", "3"}}},
  };
  return symbols;
}

std::string draw_list(long length, long min_entry, RandomSource& draws) {
  std::string text = fmt::format("[{}", draws.draw_integer(1, 3));
  for (long i = 1; i < length; ++i) text += fmt::format(", {}", draws.draw_integer(min_entry, 3));
  return text + "]";
}

std::string draw_declarations(RandomSource& draws) {
  return "claim random\n index I\n dist p\n dist w on I\n reward v on I\n reward u per I\n dist P "
         "per X\n"
         " state y\n state j on I\n real a in [0, 1]\n int n in 1..3\n sequence c from a: c / 2 + "
         "E(p, s)\n"
         " sequence s from p: s * c - u(j)\n loop q from p: " +
         expand_pattern(get_extended_grammar(), "$L", 0, draws) + "\n";
}

/// A `fix` for each variable but `a`.
std::string draw_fixed_values(RandomSource& draws) {
  const long states = draws.draw_integer(1, 3);
  const long size = draws.draw_integer(1, 4);
  std::string text;
  for (const auto& [name, length] : {std::pair{"p", states}, {"w", size}, {"v", size}})
    text += fmt::format(" fix {} = {}\n", name, draw_list(length, 0, draws));
  for (const auto& [name, length] : {std::pair{"u", size}, {"P", states}}) {
    text += fmt::format(" fix {} = [", name);
    for (long i = 0; i < length; ++i)
      text += draw_list(states, 0, draws) + (i + 1 < length ? ", " : "]\n");
  }
  for (const auto& [name, count] : {std::pair{"y", states}, {"j", size}})
    text += fmt::format(" fix {} = state({})\n", name, draws.draw_integer(1, count));
  return text + fmt::format(" fix n = {}\n", draws.draw_integer(1, 3));
}

Real evaluate_pinned_term(const Term& term, Bits bits) {
  Budget budget(200'000'000);
  Interpreter interpreter(term.claim.graph,
                          {.states = term.claim.states.min_count,
                           .bits = bits,
                           .index_sizes = term.claim.get_min_index_sizes()},
                          budget);
  bind_pinned_variables(interpreter, term.claim);
  try {
    return interpreter.evaluate_number(term.node);
  } catch (const OutOfBudget&) {
    return Real::make_indeterminate();
  }
}

batch::Lanes evaluate_in_lanes(const Term& term) {
  Budget budget;
  batch::Executor executor(term.claim.graph, budget);
  executor.start_batch(
      {.states = term.claim.states.min_count, .index_sizes = term.claim.get_min_index_sizes()});
  for (const std::size_t index : term.claim.pinned_order) {
    const Variable& variable = term.claim.variables[index];
    const auto value = executor.evaluate_values(*variable.pinned);
    std::ranges::copy(value, executor.assign_variable(variable.node).begin());
  }
  return executor.evaluate_number(term.node);
}

TEST(Soundness, ExtendedFormsAgreeAcrossPrecisionsAndEvaluators) {
  long compared_count = 0;
  const long case_count = for_each_case(300, [&](RandomSource& draws) {
    std::string context = draw_declarations(draws);
    context += draw_fixed_values(draws);
    context += fmt::format(" fix a = {} / 4\n", draws.draw_integer(0, 4));
    const std::string expression = expand_pattern(get_extended_grammar(), "$N", 3, draws);
    SCOPED_TRACE(context + expression);
    const Term term = read_term({"random", expression}, context);
    const Real reference = evaluate_pinned_term(term, {96});
    const Real coarse = evaluate_pinned_term(term, draws.draw_precision(40));
    EXPECT_FALSE(reference.is_undefined() ? coarse.has_value()
                                          : reference.has_value() && coarse.is_undefined());
    EXPECT_TRUE(reference.get_enclosure().overlaps(coarse.get_enclosure()));
    const batch::Lanes lanes = evaluate_in_lanes(term);
    if (!reference.has_value() || std::isnan(lanes.value[0])) return;
    ++compared_count;
    const double radius =
        batch::tolerance * lanes.error_scale[0] + 1e-9 * (1 + std::abs(lanes.value[0]));
    EXPECT_TRUE(reference.get_enclosure().overlaps(
        Interval::from_bounds(lanes.value[0] - radius, lanes.value[0] + radius)))
        << reference.to_double() << " against " << lanes.value[0];
  });
  EXPECT_GE(compared_count, case_count / 2);
}

/// The expectation of f(q[1], q[2], q[3]) for two states, as nested sums over the counts.
TEST(Soundness, AMeanEqualsItsSumOverAllCounts) {
  long estimated_count = 0;
  const long case_count = for_each_case(40, [&](RandomSource& draws) {
    // Each gives the mass of the first state from its mass m and its frequency z, in round t.
    const std::string step = draws.draw_element(
        std::array{"z", "(m + z) / 2", "(t * m + z) / (t + 1)", "z^2 / (z^2 + (1 - z)^2)"});
    const std::string source = draws.draw_element(
        std::array{"m", "(m + 1/3) / 2", "2 * m / (1 + m)", "(m + t) / (1 + 2 * t)"});
    const std::string observable =
        draws.draw_element(std::array{"c", "c * a^2", "abs(b - a) * c", "if c > b then a else b^3",
                                      "if b == 0 then 1 else a / b"});
    const std::string context = fmt::format(
        "claim c\n let N = {}\n let start = {} / 5\n let advance(m, z, t) = {}\n let source(m, t) "
        "= {}\n"
        " let f(a, b, c) = {}\n let pair(m) = [m, 1 - m]\n let y = state(1)\n"
        " loop q from pair(start): pair(advance(q(y), sample(pair(source(q(y), t)), N)(y), t))\n"
        " let chance(k, m, t) = binomial(N, k) * source(m, t)^k * (1 - source(m, t))^(N - k)\n"
        " let third(a, b) = sum(k in 0..N: chance(k, b, 2) * f(a, b, advance(b, k / N, 2)))\n"
        " let second(a) = sum(k in 0..N: chance(k, a, 1) * third(a, advance(a, k / N, 1)))\n",
        draws.draw_integer(1, 3), draws.draw_integer(0, 5), step, source, observable);
    SCOPED_TRACE(context);
    const Term difference = read_term({"difference",
                                       "mean(f(q[1](y), q[2](y), q[3](y))) - sum(k in 0..N: "
                                       "chance(k, start, 0) * second(advance(start, k / N, 0)))"},
                                      context);
    EXPECT_TRUE(evaluate_pinned_term(difference, {64}).is_zero());
    // Doubles cannot tell whether a mass such as 1 - 5/5 is 0, and then give no estimate.
    const double estimate = evaluate_in_lanes(difference).value[0];
    EXPECT_FALSE(std::abs(estimate) > 1e-12) << estimate;
    estimated_count += std::isnan(estimate) ? 0 : 1;
  });
  EXPECT_GE(estimated_count, case_count / 3);
}

TEST(Soundness, VerdictsOnExtendedFormsAreConsistent) {
  for_each_case(8, [](RandomSource& draws) {
    const std::string declarations = draw_declarations(draws);
    const std::string instance = draw_fixed_values(draws) + " fix a = 1/2\n";
    const std::string formula = expand_pattern(get_extended_grammar(), "$B", 2, draws);
    SCOPED_TRACE(declarations + instance + formula);
    const auto check = [&](const std::string& statements) {
      const ClaimResult result = check_claim(read_claim({"random", declarations + statements}),
                                             {.trials = 300, .general_proof_steps = 20'000'000});
      if (const auto& evidence = result.deciding().evidence) {
        Budget budget;
        const Certificate certificate =
            parse_certificate({"json", to_json(evidence->verified.certificate())});
        EXPECT_EQ(verify(certificate, budget).finding(), evidence->verified.finding());
      }
      return result.verdict();
    };
    const Verdict instance_verdict = check(instance + " show " + formula);
    EXPECT_FALSE(instance_verdict == Verdict::proved &&
                 check(instance + " show not " + formula) != Verdict::refuted);
    EXPECT_FALSE(check(" states 1..3\n show " + formula) == Verdict::proved &&
                 (instance_verdict == Verdict::refuted || instance_verdict == Verdict::undefined));
  });
}

}  // namespace
}  // namespace trilemma::testing
