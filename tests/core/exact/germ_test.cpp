#include "core/exact/germ.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "core/exact/distribution.hpp"
#include "core/exact/germ_representation.hpp"
#include "core/exact/interpreter.hpp"
#include "core/exact/limit_curation.hpp"
#include "core/language/reader.hpp"
#include "tests/core/exact/random_source.hpp"

namespace trilemma {
namespace {

Real make_open_unit_constant() {
  return make_unknown_constant(RangeEnd{0, true}, RangeEnd{1, true});
}

TEST(Germ, DecidesComparisonsWithUnknownConstants) {
  const Real n = make_limit_index({});
  const Real rho = make_open_unit_constant();
  const Real c = make_unknown_constant(std::nullopt, std::nullopt);
  EXPECT_TRUE(less(0, 1 - rho).is_true());
  EXPECT_TRUE(less(log(rho), 0).is_true());
  EXPECT_TRUE(less(rho * rho, 1).is_true());
  EXPECT_TRUE(less(1, 1 / rho).is_true());
  EXPECT_TRUE(less(c * pow(rho, n), 1 / n).is_true());
  EXPECT_TRUE(less(rho, 1 - c / n).is_true());
  EXPECT_TRUE(less(c, log(log(n))).is_true());
  EXPECT_TRUE((rho - rho).is_zero());
  EXPECT_FALSE(depends_on_index(c * rho + 1));
  EXPECT_TRUE(depends_on_index(c / n));
}

TEST(Germ, LeavesComparisonsThatDependOnAConstantUndecided) {
  const Real n = make_limit_index({});
  const Real rho = make_open_unit_constant();
  const Real closed = make_unknown_constant(RangeEnd{0, true}, RangeEnd{1, false});
  const Real positive = make_unknown_constant(RangeEnd{0, true}, std::nullopt);
  const Real c = make_unknown_constant(std::nullopt, std::nullopt);
  for (const Truth truth :
       {less(closed, 1), less(pow(closed, n), 1 / n), less(pow(rho, n), pow(2, -n)), less(0, c * n),
        less(positive * n, n), less(rho, make_open_unit_constant()), less(0, c * rho),
        less(0, rho * make_unknown_constant(RangeEnd{0, false}, RangeEnd{1, false})),
        less(floor(rho * n) - rho * n, 0), less(0, 1 + make_bounded_sequence())}) {
    EXPECT_TRUE(truth.may_be_true && truth.may_be_false);
  }
}

TEST(Germ, TheFractionalPartMayApproachOne) {
  const Real x = sqrt(make_limit_index({}));
  EXPECT_TRUE(less(x - floor(x), 1 - 1 / x).may_be_false);
}

TEST(Germ, ABoundedSequenceNeedNotConverge) {
  const Real n = make_limit_index({});
  const Real sign = pow(-1, n);
  EXPECT_FALSE(compute_germ_limit(sign).converges);
  EXPECT_FALSE(equal(compute_germ_limit(sign).value, compute_germ_limit(sign).value).is_true());
  EXPECT_TRUE(compute_germ_limit(sign / n).converges);
  EXPECT_EQ(compute_germ_limit(sign * n).infinity_sign, 0);
  EXPECT_EQ(compute_germ_limit(sign * n - n * n).infinity_sign, -1);
  EXPECT_EQ(pow(-1, 2 * n + 1).to_long(), -1);
}

TEST(Germ, AnUnboundedEnclosureIsNotAConstant) {
  const Real n = make_limit_index({});
  EXPECT_FALSE((Real(n.get_enclosure()) / n).has_value());
  EXPECT_FALSE(compute_germ_limit(Real(n.get_enclosure())).converges);
  EXPECT_FALSE(compute_germ_limit(make_hull(0, n) / n).converges);
}

Truth evaluate_with_constant(const std::string& formula, const Real& constant) {
  const Term term = read_term({"formula", formula}, "claim c\n  real C\n");
  Budget budget;
  Interpreter interpreter(term.claim.graph, {1, {}, 3}, budget);
  interpreter.bind_slot(term.claim.variables[0].slot, constant);
  return interpreter.evaluate_formula(term.node);
}

TEST(Germ, ForallRoundsIsNotTrueIfItFailsInfinitelyOften) {
  for (const Real& constant : {make_unknown_constant(std::nullopt, std::nullopt),
                               make_unknown_constant(RangeEnd{1000}, RangeEnd{2000})}) {
    for (const char* formula : {"forall t: t <= C", "forall t: (-1)^t * t < C",
                                "forall t: 1 / (t - 100) + log(t + 1) < C"}) {
      const Truth truth = evaluate_with_constant(formula, constant);
      EXPECT_FALSE(truth.may_be_true || truth.unrefuted) << formula;
      EXPECT_TRUE(truth.may_be_undefined) << formula;
    }
    EXPECT_TRUE(evaluate_with_constant("forall t: C - t <= C", constant).may_be_true);
  }
}

TEST(Germ, ForallRoundsDoesNotCommuteWithTheIndex) {
  const Real n = make_limit_index({});
  EXPECT_FALSE(evaluate_with_constant("forall t: t / 2 < C", n).is_true_or_unrefuted());
  EXPECT_TRUE(evaluate_with_constant("forall t: t != C + 1/2", n).may_be_true);
}

/// One expression as a germ, and at one large index.
struct GermSample {
  Real germ;
  Real concrete;
  std::string text;
};

class GermSampler {
 public:
  GermSampler(std::uint64_t seed, Real index, bool has_exponentials)
      : random_(seed), index_(std::move(index)), has_exponentials_(has_exponentials) {}

  GermSample draw_expression(int depth) {
    if (depth == 0) return draw_leaf();
    const GermSample x = draw_expression(depth - 1);
    const GermSample y = draw_expression(static_cast<int>(random_.draw_integer(0, depth - 1)));
    const auto apply = [&](const char* name, auto operation) {
      return GermSample{operation(x.germ, y.germ), operation(x.concrete, y.concrete),
                        fmt::format("{}({}, {})", name, x.text, y.text)};
    };
    switch (random_.draw_integer(0, 11)) {
      case 0:
      case 1: return apply("add", [](auto& a, auto& b) { return a + b; });
      case 2:
      case 3: return apply("subtract", [](auto& a, auto& b) { return a - b; });
      case 4: return apply("multiply", [](auto& a, auto& b) { return a * b; });
      case 5: return apply("divide", [](auto& a, auto& b) { return a / b; });
      case 6: return apply("log", [](auto& a, auto&) { return log(a); });
      case 7: return apply("exp_of_ratio", [](auto& a, auto& b) { return exp(a / (a + b)); });
      case 8: return apply("sqrt_of_abs", [](auto& a, auto&) { return sqrt(abs(a)); });
      case 9: return apply("max", [](auto& a, auto& b) { return max(a, b); });
      case 10: return apply("floor", [](auto& a, auto&) { return floor(a); });
      default: return apply("cube", [](auto& a, auto&) { return pow(a, 3); });
    }
  }

  /// Encloses the sum of the terms of `germ` at the concrete index.
  [[nodiscard]] Interval enclose_at_index(const Real& germ) const {
    Interval total;
    for (const GermTerm& term : get_terms(germ).value_or(std::vector<GermTerm>{})) {
      Interval level = index_.get_enclosure();
      Interval exponent;
      for (const Coefficient& factor : term.scale) {
        exponent = exponent + factor.get_range() * level;
        level = log(level);
      }
      total = total + term.coefficient.get_range() * exp(exponent);
    }
    return total;
  }

 private:
  GermSample draw_leaf() {
    const Bits bits{random_.draw_one_in(2) ? 64 : 256};
    const long numerator = random_.draw_integer(-3, 3);
    const long denominator = random_.draw_integer(1, 3);
    const long kind = random_.draw_integer(0, has_exponentials_ ? 6 : 4);
    const auto compute_at = [&](const Real& n) {
      const Real c = (Real(numerator) / denominator).with_precision(n.get_bits());
      const std::array leaves{c, n + c, 1 + c / n, pow(n, c), pow(-1, n) + c};
      if (kind < std::ssize(leaves)) return leaves.at(static_cast<std::size_t>(kind));
      return kind == 5 ? exp(c * n / 1000) : pow(1 + c / n, n);
    };
    return {compute_at(make_limit_index(bits)), compute_at(index_),
            fmt::format("leaf{}({}/{})", kind, numerator, denominator)};
  }

  testing::RandomSource random_;
  Real index_;
  bool has_exponentials_;
};

/// Returns how many of the expressions have a decided sign.
int check_random_germs(GermSampler sampler) {
  int decided_count = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const auto [germ, concrete, text] = sampler.draw_expression(1 + trial % 3);
    EXPECT_FALSE(germ.is_undefined() && concrete.has_value()) << text;
    EXPECT_FALSE(germ.has_value() && concrete.is_undefined()) << text;
    if (!germ.has_value() || !concrete.has_value()) continue;
    EXPECT_TRUE(sampler.enclose_at_index(germ).overlaps(concrete.get_enclosure())) << text;
    const Truth is_positive = less(0, germ);
    if (!is_positive.is_decided()) continue;
    ++decided_count;
    const Truth expected = less(0, concrete);
    EXPECT_TRUE(is_positive.is_true() ? expected.may_be_true : expected.may_be_false) << text;
  }
  return decided_count;
}

TEST(Germ, ContainsTheValueOfRandomExpressionsAtAHugeIndex) {
  const Real index = (pow(10, 100) + 1).with_precision({1200});
  EXPECT_GT(check_random_germs({1, index, false}), 180);
}

TEST(Germ, ContainsTheValueOfRandomExponentialsAtALargeIndex) {
  EXPECT_GT(check_random_germs({2, Real(100'000'000).with_precision({256}), true}), 180);
}

TEST(Germ, CurationAgreesWithTheKernelAtALargeIndex) {
  const Bits bits{256};
  const auto evaluate = [&](Op op, const Real& n, const Real& pool) {
    Budget budget;
    const Function p = normalize({1 + 1 / n, 2, 1 / n, 0});
    const Function r{log(Real(3).with_precision(bits)), 0, Real(1) / 2, 0};
    if (is_germ(n))
      return compute_germ_curation(op, {p, r, pool}, bits, prepare_trapezoid_rule, budget);
    Curator curator(r, pool, bits);
    if (op == Op::best_of) return reweight(p, curator.compute_best_of_weights(p, budget));
    return op == Op::weight ? curator.compute_weights(p, budget)
                            : reweight(p, curator.compute_weights(p, budget));
  };
  const Real n = make_limit_index(bits);
  const Real index = Real(1'000'000).with_precision(bits);
  const GermSampler sampler(0, index, false);
  for (const Op op : {Op::weight, Op::curate, Op::best_of}) {
    for (const auto& [germ_pool, pool] : std::vector<std::pair<Real, Real>>{
             {1, 1}, {3, 3}, {n, index}, {Real::make_infinity(), Real::make_infinity()}}) {
      const Function germs = evaluate(op, n, germ_pool);
      const Function expected = evaluate(op, index, pool);
      for (std::size_t x = 0; x < germs.size(); ++x) {
        // The remainder for a growing pool is O(1 / n^2) with an unknown constant.
        std::vector<GermTerm> terms = get_terms(germs[x]).value();
        std::erase_if(terms, [](auto& term) { return !term.coefficient.get_range().is_bounded(); });
        const Interval error =
            sampler.enclose_at_index(sum_terms(terms, bits)) - expected[x].get_enclosure();
        EXPECT_TRUE(error.overlaps(Interval::from_bounds(-1e-11, 1e-11))) << pool.to_double();
        EXPECT_TRUE(Interval::from_bounds(-1e-9, 1e-9).contains(error)) << pool.to_double();
      }
    }
  }
}

}  // namespace
}  // namespace trilemma
