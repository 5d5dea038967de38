// Compares the prover with the reference interpreter on random claims.

#include <fmt/format.h>

#include "certificates/check/tree_checker.hpp"
#include "core/extensions/evaluation.hpp"
#include "properties/provers/sharded_proof.hpp"
#include "tests/properties/proof_claims.hpp"
#include "tests/soundness/case_runner.hpp"
#include "tests/soundness/grammar.hpp"

namespace trilemma::testing {
namespace {

/// Numbers, functions, sets, formulas and whole conclusions that the rules may cover.
const Grammar grammar{
    {'N',
     {{"a", "a", "0", "1", "1/2", "2", "-1", "max(p)", "min(r)", "entropy(p)", "E(p, r)"},
      {"($N) + ($N)",
       "($N) - ($N)",
       "($N) * ($N)",
       "($N) / ($N)",
       "($N)^2",
       "($N)^3",
       "($N)^(-1)",
       "($N)^($N)",
       "exp(($N))",
       "log(($N))",
       "sqrt(($N))",
       "abs(($N))",
       "floor(($N))",
       "ceil(($N))",
       "min(($N), ($N))",
       "max(($N), ($N))",
       "E(($F), ($F))",
       "sum(($F) on ($S))",
       "max(($F) on ($S))",
       "size(($S))",
       "KL(($F), p)",
       "TV(($F), ($F))",
       "if ($B) then ($N) else ($N)",
       "binomial_cdf(2, ($N), ($N))",
       "($F)(state(1))"}}},
    {'F',
     {{"p", "p", "r", "exp(r)", "q[1]"},
      {"($F) * ($F)", "($F) + ($N)", "log(($F))", "1 / ($F)", "H(($F), ($F), 2)",
       "curate(($F), r, 3)", "H(p, ($F), inf)", "best_of(($F), ($F), 2)", "normalize(($F))",
       "indicator(($S))", "[x in ($S): ($F)(x) - a]"}}},
    {'S',
     {{"X", "argmax(r)", "support(p)"},
      {"argmax(($F) on ($S))", "support(($F))", "($S) - ($S)", "($S) | ($S)",
       "{x in ($S): ($F)(x) < ($N)}"}}},
    {'B',
     {{"($N) < ($N)", "($N) <= ($N)"},
      {"($N) < ($N)", "($N) <= ($N)", "($N) <= ($N)", "($N) == ($N)", "($N) != ($N)",
       "($F) <= ($F)", "($S) == ($S)", "not ($B)", "($B) and ($B)", "($B) or ($B)",
       "($B) implies ($B)", "forall x in ($S): ($F)(x) >= ($N)", "exists x in ($S): ($F)(x) > ($N)",
       "exists k in 0..2: ($N) <= k"}}},
    {'W',
     {{"($B)"},
      {"($B)", "($B)", "($B)", "forall t: E(q[t], ($F)) <= ($N) + t", "forall t: q[t] <= ($F)"}}}};

/// Often draws a range endpoint or a tie.
Instance draw_grammar_instance(RandomSource& draws) {
  const auto draw_between = [&](long min_value, long max_value) {
    const long grid_size = draws.draw_one_in(3) ? 1 : 6;
    return Real(draws.draw_integer(min_value * grid_size, max_value * grid_size)) / grid_size;
  };
  const Real first = draw_between(0, 1);
  return {2,
          {draw_between(-1, 2), Function{first, 1 - first},
           Function{draw_between(-1, 1), draw_between(-1, 1)}}};
}

/// Whether the checker accepts the merged proof trees of `shard_count` shards.
bool is_proved_by_shards(long shard_count, const Claim& claim) {
  const proof::BudgetLimits budget_limits{150'000'000};
  std::optional<proof::Tree> merged_tree;
  for (long index = 0; index < shard_count; ++index) {
    const proof::ProverResult prover_result =
        proof::find_shard_proof(claim, {index, shard_count}, budget_limits);
    if (!prover_result.is_complete) return false;
    if (merged_tree)
      proof::merge_proof_trees(*merged_tree, *prover_result.tree);
    else
      merged_tree = prover_result.tree;
  }
  // If every shard is complete, the merged tree has no open box and the checker accepts it.
  Budget budget;
  EXPECT_EQ(proof::check_tree(claim, {}, *merged_tree, budget).open_boxes, 0);
  return true;
}

/// Whether `instance` certainly satisfies the hypotheses and not the conclusion.
bool is_counterexample(const Claim& claim, const Instance& instance) {
  Budget budget;
  Interpreter interpreter(claim.graph, {instance.states, Bits{64}, 3}, budget);
  bind_instance(interpreter, claim, instance);
  return check_hypotheses(interpreter, claim).truth.is_true() &&
         !interpreter.evaluate_formula(claim.conclusions[0].formula).may_be_true;
}

TEST(Soundness, NoInstanceContradictsAProof) {
  long proved_count = 0;
  const long case_count = for_each_case(400, [&](RandomSource& draws) {
    const std::string hypothesis =
        draws.draw_one_in(2) ? expand_pattern(grammar, "assume $B", 2, draws) : "";
    const int depth = draws.draw_one_in(3) ? 4 : 3;
    const std::string body = fmt::format(
        "states 2\nreal a in [-1, 2]\ndist p\nreward r in [-1, 1]\n"
        "loop q from p: curate(q, r, 2)\n{}\nshow {}",
        hypothesis, expand_pattern(grammar, "$W", depth, draws));
    SCOPED_TRACE(body);
    const Claim claim = make_claim(body);
    if (!is_proved_by_shards(draws.draw_one_in(4) ? draws.draw_integer(2, 5) : 1, claim)) return;
    ++proved_count;
    for (int trial = 0; trial < 200; ++trial)
      ASSERT_FALSE(is_counterexample(claim, draw_grammar_instance(draws)));
  });
  fmt::print("{} cases: {} proved\n", case_count, proved_count);
  EXPECT_GT(proved_count, case_count / 10);
}

}  // namespace
}  // namespace trilemma::testing
