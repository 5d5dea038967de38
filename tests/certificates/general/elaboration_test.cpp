// Compares each elaborated node of a claim with the reference interpreter.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include "certificates/rules/general/claim_goals.hpp"
#include "certificates/terms/formulas.hpp"
#include "core/extensions/evaluation.hpp"
#include "core/language/reader.hpp"
#include "tests/certificates/general/term_generator.hpp"
#include "tests/soundness/case_runner.hpp"
#include "tests/soundness/random_claim.hpp"

namespace trilemma::general {
namespace {

constexpr long interpreter_horizon = 3;
/// No range in the claims goes beyond the samples of the evaluator.
constexpr long max_pool_size = 4;

/// Whether `value` certainly has a value (true) or certainly has none (false), at some state for a
/// function.
std::optional<bool> decide_has_value(const Value& value) {
  if (const auto* number = std::get_if<Real>(&value)) return decide_has_value(Function{*number});
  if (const auto* function = std::get_if<Function>(&value)) {
    if (std::ranges::any_of(*function, &Real::is_undefined)) return false;
    return std::ranges::all_of(*function, &Real::has_value) ? std::optional(true) : std::nullopt;
  }
  const auto* set = std::get_if<StateSet>(&value);
  const Truth truth = set != nullptr ? set->definedness : std::get<Truth>(value);
  return truth.is_decided() ? std::optional(!truth.is_undefined()) : std::nullopt;
}

class ElaborationCheck {
 public:
  explicit ElaborationCheck(const testing::RandomClaim& source)
      : claim_(read_claim({"claim", source.format_source()})),
        store_(claim_.states.min_count),
        has_unbounded_rounds_(source.conclusion.find("t:") != std::string::npos) {
    constexpr std::array sorts{Sort::function, Sort::distribution, Sort::pool,  Sort::real,
                               Sort::integer,  Sort::state,        Sort::subset};
    for (const Variable& variable : claim_.variables) {
      symbols_.push_back(make_variable(variable.name, sorts.at(static_cast<int>(variable.kind))));
      bindings_[variable.slot] = to_value(symbols_.back());
    }
    for (const Polarity polarity : {Polarity::goal, Polarity::hypothesis}) {
      Elaborator elaborator(claim_, bindings_, polarity);
      for (NodeId id = 0; id < claim_.graph.nodes.size(); ++id) {
        const Node& node = claim_.graph[id];
        const auto is_declared = [&](Slot slot) { return bindings_.contains(slot); };
        if (node.type == Type::loop || node.op == Op::variable || node.op == Op::literal ||
            !std::ranges::all_of(node.free_slots, is_declared))
          continue;
        try {
          nodes_.push_back({id, polarity, elaborator.elaborate_value(id)});
        } catch (const UnsupportedClaim&) {
          continue;
        }
      }
    }
  }

  void check_instance(RandomSource& draws) {
    Instance instance = testing::draw_instance(claim_, draws);
    const int state_count = instance.states;
    TermEvaluator sampling_evaluator({.state_count = state_count});
    TermEvaluator exact_evaluator(
        {.state_count = state_count, .trusts_samples = !has_unbounded_rounds_});
    std::string description;
    for (std::size_t i = 0; i < symbols_.size(); ++i) {
      const Variable& variable = claim_.variables[i];
      Value& value = instance.values[i];
      if (variable.kind == Kind::pool) value = min(std::get<Real>(value), max_pool_size);
      if (variable.kind == Kind::integer) value = Real(draws.draw_integer(-2, 3));
      sampling_evaluator.assign_variable(symbols_[i], value);
      exact_evaluator.assign_variable(symbols_[i], value);
      description += fmt::format(" {} = {};", variable.name,
                                 fmt::join(to_literals(value, get_type(variable.kind)), ", "));
    }
    SCOPED_TRACE(description);
    Budget budget;
    Interpreter interpreter(claim_.graph, {state_count, Bits{64}, interpreter_horizon}, budget);
    bind_instance(interpreter, claim_, instance);
    // A condition on all distributions must cover those that the loop reaches.
    for (long round = 0; round <= 1; ++round)
      sampling_evaluator.add_sample(interpreter.evaluate_round(claim_.loops[0].node, round));
    for (const ElaboratedNode& node : nodes_) {
      const Value& expected = interpreter.evaluate_node(node.id);
      check_defined(node, expected, sampling_evaluator);
      check_item(node, expected, exact_evaluator);
    }
  }

  /// Whether the conclusion is elaborated as a goal.
  [[nodiscard]] bool is_supported() const {
    return std::ranges::count(nodes_, claim_.conclusions[0].formula, &ElaboratedNode::id) > 0;
  }

  long value_count = 0;
  long missing_value_count = 0;

 private:
  struct ElaboratedNode {
    NodeId id;
    Polarity polarity;
    Elaborated result;
  };

  [[nodiscard]] std::string describe_node(const ElaboratedNode& node) const {
    return fmt::format("node {} ({}) as a {}\n  item {:.2000}\n  defined {:.2000}", node.id,
                       claim_.source_text.contains(node.id) ? claim_.source_text.at(node.id) : "",
                       node.polarity == Polarity::goal ? "goal" : "hypothesis",
                       describe_term(node.result.item), describe_term(node.result.defined));
  }

  void check_defined(const ElaboratedNode& node, const Value& expected, TermEvaluator& evaluator) {
    // A goal without a value must not be `defined`, and a hypothesis with a value must be.
    const bool is_hypothesis = node.polarity == Polarity::hypothesis;
    if (decide_has_value(expected) != is_hypothesis) return;
    const std::optional<bool> is_defined = evaluator.evaluate_formula(node.result.defined);
    EXPECT_NE(is_defined, !is_hypothesis) << describe_node(node);
    if (is_defined == false) ++missing_value_count;
  }

  void check_item(const ElaboratedNode& node, const Value& expected, TermEvaluator& evaluator) {
    const bool has_value = decide_has_value(expected) == true;
    bool is_equal = true;
    if (const auto* truth = std::get_if<Truth>(&expected)) {
      const auto actual = has_value ? evaluator.evaluate_formula(node.result.item) : std::nullopt;
      if (!actual) return;
      is_equal = *actual == truth->is_true();
    } else {
      try {
        is_equal = may_be_equal(expected, evaluator.evaluate_term(node.result.item));
      } catch (const Undecided&) {
        return;
      }
    }
    if (is_equal && has_value) ++value_count;
    // A goal may have another value where it is not `defined`.
    EXPECT_TRUE(is_equal || (node.polarity == Polarity::goal &&
                             evaluator.evaluate_formula(node.result.defined) == false))
        << describe_node(node);
  }

  Claim claim_;
  TestStore store_;
  bool has_unbounded_rounds_;
  std::vector<Ref> symbols_;
  Bindings bindings_;
  std::vector<ElaboratedNode> nodes_;
};

TEST(Elaboration, RandomClaimsAgreeWithTheInterpreter) {
  long value_count = 0;
  long missing_value_count = 0;
  const long case_count = testing::for_each_case(80, [&](RandomSource& draws) {
    const testing::RandomClaim source = testing::draw_claim(draws);
    SCOPED_TRACE(source.format_source());
    ElaborationCheck check(source);
    for (int i = 0; i < 2; ++i) check.check_instance(draws);
    value_count += check.value_count;
    missing_value_count += check.missing_value_count;
  });
  fmt::print("{} cases: {} values agree, {} terms without a value are not defined\n", case_count,
             value_count, missing_value_count);
  EXPECT_GT(value_count, 10 * case_count);
  EXPECT_GT(missing_value_count, case_count / 4);
}

testing::RandomClaim make_operation_claim(const std::string& conclusion, int state_count) {
  return {state_count,
          fmt::format("claim operation\n states {}\n reward f, r\n dist p, q\n pool K\n"
                      " real a in [0, 1]\n real b\n int m\n state x, y\n subset A, B\n"
                      " loop v from f: v * indicator(A) / (1 - t)^2\n"
                      " loop constant from p: constant\n loop inverse from p: 1 / inverse\n"
                      " loop reset from f: p\n",
                      state_count),
          conclusion};
}

/// Each operation, with an operand at the boundary of its domain or without a value.
TEST(Elaboration, EachOperationAgreesWithTheInterpreter) {
  const std::vector<std::string> conclusions{
      "b / m > 0",
      "log(m) > sqrt(m + 1)",
      "m^(-2) > m^2",
      "m^m > b^K",
      "m^b > exp(b)^a",
      "b^m > b^(-K) + p(x)^(1 - K)",
      "p^(1 - a) > q^b + p^(1/3)",
      "(-2)^(m / 2) > m^(-1/2) + f(x)^f(y)",
      "(1 / m)^2 > 2^(1 / m)",
      "floor(b) + ceil(b) > abs(b) + min(a, b) + max(a, b)",
      "binomial_cdf(m, a, b) > binomial_cdf(K, b, 1)",
      "(if 1 / m > 0 then log(b) else log(-b)) > 0",
      "(if m > 0 then A else {z in X: 1 / f(z) > 0}) == B",
      "[1 / m, log(b)](x) > 0",
      "(1 / p)(x) > (1 / p)(A)",
      "x in {z in A: 1 / p(z) > 2}",
      "sum(f on {z in X: 1 / p(z) > 2}) > 0",
      "min(1 / p on A) < max(f on A)",
      "argmax(f on A) == argmin(f on B)",
      "A & B <= (A | {x}) - B",
      "x == y or state(1) == x",
      "support(log(p) + 1) == A",
      "normalize(f) == normalize(p * indicator(A))",
      "normalize(1 / p)(x) > 0",
      "E(p, 1 / q) > E(f, 1 / m)",
      "KL(p, q) > entropy(p) + TV(p, q)",
      "H(p, r, m)(x) > H(f, r, K)(x)",
      "H(p, log(q), K)(x) > H(p, r, ceil(1 / m) + 2)(x)",
      "H(p, r, inf) > curate(p, f, inf)",
      "curate(p, r, K) > best_of(p, r, m)",
      "v[m](x) > v[2](x)",
      "constant[m](x) > inverse[1](x) + reset[0](x)",
      "m > 0 and 1 / m > b",
      "m == 0 or 1 / m > b",
      "m > 0 or 1 / m > b",
      "1 / m > 0 and b > 0",
      "1 / m > 0 or b > 0",
      "not 1 / p > 2",
      "forall z in A: 1 / p(z) > 2",
      "exists z in support(log(q) + 1): 1 / p(z) > 2",
      "forall i in m..2: 1 / i < b",
      "exists i in 1..1 / m: i > b",
      "exists i in m..1: i < b",
      "forall t: 1 / (2 - t) > b",
      "size(A) == 1 or size(B) >= 2",
      "size(A) > 1 or size(B) == 2",
      "size(A) >= 1 and size(B) > 2",
      "sum(indicator(A) on B) == 1 or sum(p) == 1",
      "size({z in X: 1 / p(z) > 2}) == 1",
  };
  long missing_value_count = 0;
  for (const std::string& conclusion : conclusions) {
    SCOPED_TRACE(conclusion);
    for (const int state_count : {1, 2, 3}) {
      if (conclusion.starts_with('[') && state_count != 2) continue;
      ElaborationCheck check(make_operation_claim(conclusion, state_count));
      EXPECT_TRUE(check.is_supported());
      RandomSource draws(state_count);
      for (int i = 0; i < (state_count == 2 ? 30 : 8) && !HasFailure(); ++i)
        check.check_instance(draws);
      EXPECT_GT(check.value_count, 0);
      missing_value_count += check.missing_value_count;
    }
  }
  EXPECT_GT(missing_value_count, 1000);
}

TEST(Elaboration, RefusesWhatHasNoTerm) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"H(p, r, b)(x) > 0", "not an integer"},
      {"v[b](x) > 0", "not an integer"},
      {"binomial_cdf(b, a, 1) > 0", "not an integer"},
      {"best_of(p, r, inf) > 0", "'inf' occurs"},
      {"f(if b > 0 then x else y) > 0", "chooses between states"},
      {"b < 1e19", "63 bits"},
      {"b > 1e-19", "63 bits"},
      {"b^65 > 0", "exceeds 64"},
      {"f(state(3)) > 0", "not in every space"},
      {"f(state(m)) > 0", "not in every space"},
      {"f(state(1/2)) > 0", "not in every space"},
  };
  for (const auto& [conclusion, reason] : cases) {
    const Claim claim =
        read_claim({"claim",
                    "claim refused\n states 2..3\n reward f, r\n dist p\n real a, b\n int m\n"
                    " state x, y\n loop v from p: v\n show " +
                        conclusion});
    const TestStore store;
    EXPECT_THAT([&] { (void)derive_claim_goals(claim, {}, {}); },
                ::testing::ThrowsMessage<UnsupportedClaim>(::testing::HasSubstr(reason)))
        << conclusion;
  }
}

TEST(Elaboration, ALimitHasAValueOnlyIfTheLoopConverges) {
  const Claim claim =
      read_claim({"claim", "claim cycle\n dist p\n loop v from p: v\n show limit(v) >= 0"});
  const TestStore store;
  const Ref goal = derive_claim_goals(claim, {}, {}).items.back().formula;
  EXPECT_EQ(goal, make_expr(Form::converges, {parse_loop("p", "d")})) << describe_term(goal);
}

}  // namespace
}  // namespace trilemma::general
