#include "core/batch/executor.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "core/exact/interpreter.hpp"
#include "core/kernels/instruction_set.hpp"
#include "core/language/reader.hpp"

namespace trilemma::batch {
namespace {

constexpr int states = 4;
const std::string context =
    "claim c\n states 4\n dist p\n reward r, s\n pool K\n real x\n"
    " loop q from p: curate(curate(q, r, K), s, 3)\n";

/// Runs an expression in both executors, on the same random instances.
class ExecutorComparison {
 public:
  ExecutorComparison(const std::string& expression, double range, double max_pool)
      : term_(read_term({"test", expression}, context)), executor_(term_.claim.graph, budget_) {
    std::mt19937_64 random(7);
    const auto uniform = [&] { return static_cast<double>(random() % 1024) / 1024; };
    executor_.start_batch({states, 6});
    for (const Variable& variable : term_.claim.variables) {
      const auto entries = executor_.assign_variable(variable.node);
      for (std::size_t lane = 0; lane < lane_count; ++lane) {
        double remaining_mass = 1;
        for (Lanes& entry : entries) {
          double value = std::round(8 * uniform()) / 8 * range;
          if (variable.kind == Kind::pool) value = 1 + std::ceil(std::pow(max_pool - 1, uniform()));
          if (variable.kind == Kind::dist)
            value = &entry == &entries.back() ? remaining_mass
                                              : remaining_mass * std::floor(8 * uniform()) / 8;
          remaining_mass -= value;
          entry.value[lane] = value;
          entry.error_scale[lane] = variable.kind == Kind::pool ? 0 : value;
        }
      }
    }
  }

  /// Returns how many values were compared.
  int expect_agreement(std::size_t lanes) {
    int compared = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      Interpreter reference(term_.claim.graph, {states, {96}, 6}, budget_);
      for (const Variable& variable : term_.claim.variables) {
        Function exact;
        for (const Lanes& entry : executor_.evaluate_values(variable.node))
          exact.push_back(Real::from_double(entry.value[lane], {96}));
        reference.bind_slot(variable.slot, exact.size() == 1 ? Value(exact[0]) : Value(exact));
      }
      compared += term_.claim.graph[term_.node].type == Type::formula
                      ? compare_truth(reference, lane)
                      : compare_values(reference, lane);
    }
    return compared;
  }

 private:
  int compare_truth(Interpreter& reference, std::size_t lane) {
    const Margins& estimate = executor_.evaluate_formula(term_.node);
    if (estimate.uncertainty[lane] != uncertainty_level::none) return 0;
    const Truth truth = reference.evaluate_formula(term_.node);
    EXPECT_TRUE(estimate.margin[lane] > 0 ? truth.is_true_or_unrefuted() : truth.is_false())
        << "lane " << lane;
    return 1;
  }

  int compare_values(Interpreter& reference, std::size_t lane) {
    int compared = 0;
    const auto estimates = executor_.evaluate_values(term_.node);
    for (std::size_t x = 0; x < estimates.size(); ++x) {
      const Real& exact = reference.evaluate_entry(term_.node, x);
      const double estimate = estimates[x].value[lane];
      if (std::isnan(estimate)) continue;
      EXPECT_FALSE(exact.is_undefined()) << "lane " << lane;
      EXPECT_NEAR(estimate, exact.to_double(),
                  tolerance * estimates[x].error_scale[lane] + min_mass)
          << "lane " << lane;
      ++compared;
    }
    return compared;
  }

  Budget budget_;
  Term term_;
  Executor executor_;
};

TEST(BatchedExecutor, ShortRulesApproximateTheReciprocal) {
  for (const ShortRule& rule : short_rules) {
    for (int i = 0; i <= 2000; ++i) {
      const long double z = std::exp(-rule.max_range * i / 2000.0L);
      long double sum = 0;
      for (std::size_t q = 0; q < rule.node_count; ++q)
        sum += rule.weights[q] * std::exp(-rule.nodes[q] * z);
      ASSERT_LE(std::abs(sum * z - 1), ShortRule::error) << rule.node_count << " nodes, z = " << z;
    }
  }
}

TEST(BatchedExecutor, WeightsMatchReferenceAcrossRangesAndPoolSizes) {
  for (const double range : {1e-3, 0.9, 3.1, 5.3, 7.0, 60.0}) {
    for (const double pool : {9.0, 200.0, 1e9}) {
      SCOPED_TRACE(std::to_string(range) + " " + std::to_string(pool));
      EXPECT_EQ(ExecutorComparison("H(p, r, K)", range, pool).expect_agreement(8), 8 * states);
    }
  }
  EXPECT_EQ(ExecutorComparison("H(p, r, K)", 500, 9).expect_agreement(8), 8 * states);
  EXPECT_EQ(ExecutorComparison("H(p, r, inf)", 40, 9).expect_agreement(8), 8 * states);
  for (const char* pool : {"1", "2", "K - 1"}) {
    SCOPED_TRACE(pool);
    EXPECT_EQ(ExecutorComparison(std::string("H(p, r, ") + pool + ")", 5, 4).expect_agreement(64),
              64 * states);
  }
}

// Concentrated masses and large pools take the closed forms, and wide ranges the short series.
TEST(BatchedExecutor, ClosedFormsMatchReferenceOnEachInstructionSet) {
  for (const InstructionSet widest :
       {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
    limit_instruction_set(widest);
    for (const char* masses : {"p", "normalize((p^4)^4)", "normalize(((p^4)^4)^3)"}) {
      for (const auto& [range, pool] :
           {std::pair{0.01, 1e4}, {3.0, 3.0}, {3.0, 300.0}, {3.0, 1e8}, {40.0, 1e12}}) {
        const std::string expression = std::string("H(") + masses + ", r, K)";
        SCOPED_TRACE(expression + " " + std::to_string(range) + " " + std::to_string(pool));
        EXPECT_EQ(ExecutorComparison(expression, range, pool).expect_agreement(24), 24 * states);
      }
    }
  }
}

TEST(BatchedExecutor, PrimitivesMatchReferenceWithinErrorBound) {
  for (const char* expression :
       {"q[3]", "q[K - 2]", "best_of(p, r, K)", "exp(r) / (s - x) + sqrt(s) * log(r)",
        "abs(r - s)^x + (r - s)^3 + (x - 2)^(-K)",
        "floor(r + 1/3) - ceil(s - 1/3) + min(r, s) * max(x, r)", "binomial_cdf(K, x / 4, 2)",
        "entropy(p) + KL(p, q[1]) + TV(p, q[1])", "Var(p, r) + Cov(p, r, s) + win_rate(p, q[1], r)",
        "max(r on X - argmax(r)) + min(s on support(p))",
        "indicator((argmax(r) | argmin(s)) & {y in X: r(y) > x}) + p({state(2)})",
        "[y in X: if r(y) < s(y) then p(y) else x] + [1, 2, 3, 4]", "condition(p, argmax(s))",
        "partial(r, s) or nested(r, s) or x > 2", "forall t: q[t](argmax(r)) > 1/10",
        "exists t in 1..K: t * x > 7",
        "forall y in support(p): exists z in X: r(z) > r(y) implies z in argmax(s)"}) {
    SCOPED_TRACE(expression);
    EXPECT_GE(ExecutorComparison(expression, 3, 7).expect_agreement(24), 8);
  }
}

}  // namespace
}  // namespace trilemma::batch
