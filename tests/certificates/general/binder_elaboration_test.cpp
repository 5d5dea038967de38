// Compares the terms of index sets, families, sequences and means with the reference interpreter.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "certificates/rules/general/claim_goals.hpp"
#include "certificates/rules/general/product_space.hpp"
#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "core/exact/distribution.hpp"
#include "core/exact/instance.hpp"
#include "core/language/reader.hpp"
#include "tests/certificates/general/term_generator.hpp"

namespace trilemma::general {
namespace {

const std::string state_declarations =
    " states 1..3\n dist p\n reward r\n dist T per X\n real a\n int m, n\n state x, y\n";
const std::string index_declarations =
    state_declarations + " index I\n dist w on I\n reward c on I\n reward u per I\n dist Q per I\n";

Claim read_formula_claim(const std::string& declarations, const std::string& formula) {
  return read_claim({"claim", "claim test\n" + declarations + " show " + formula});
}

ClaimGoals derive_goals(const Claim& claim) {
  return derive_claim_goals(claim, std::vector(claim.hypotheses.size(), true),
                            [](const Variable&, Elaborator&) { return make_number(0); });
}

/// A random instance of a claim with at most one index set, and its values on the product X * I.
class ProductInstance {
 public:
  ProductInstance(const Claim& claim, RandomSource& draws) : claim_(claim) {
    instance.states = static_cast<int>(draws.draw_integer(1, 3));
    if (!claim.index_sets.empty())
      instance.index_sizes = {static_cast<int>(draws.draw_integer(1, 2))};
    for (const Variable& variable : claim.variables)
      instance.values.push_back(draw_value(variable, draws));
  }

  [[nodiscard]] TermEvaluator make_evaluator(const ClaimGoals& goals) const {
    TermEvaluator evaluator({.state_count = get_product_size()});
    VariableSet constants;
    for (const Domain domain : std::array<Domain, 2>{0, 1}) {
      const Ref multiplicity = make_multiplicity_constant(domain);
      constants |= multiplicity->free_variables;
      evaluator.assign_variable(multiplicity, Real(get_product_size() / get_size(domain)));
    }
    for (std::size_t i = 0; i < claim_.variables.size(); ++i) {
      const Variable& variable = claim_.variables[i];
      const Ref symbol =
          TermStore::get_current()
              .list_variables(goals.bindings.at(variable.slot)->free_variables & ~constants)
              .at(0);
      evaluator.assign_variable(symbol, lift_value(variable, instance.values[i]));
    }
    return evaluator;
  }

  Instance instance;

 private:
  [[nodiscard]] int get_size(Domain domain) const {
    if (domain == 0) return instance.states;
    return instance.index_sizes.empty() ? 1 : instance.index_sizes[0];
  }
  [[nodiscard]] int get_product_size() const { return get_size(0) * get_size(1); }
  [[nodiscard]] int get_coordinate(int state, Domain domain) const {
    return domain == 0 ? state % get_size(0) : state / get_size(0);
  }

  Value draw_value(const Variable& variable, RandomSource& draws) const {
    const Node& node = claim_.graph[variable.node];
    if (variable.kind == Kind::state) return Real(draws.draw_integer(0, instance.states - 1));
    if (variable.kind == Kind::integer) return Real(draws.draw_integer(-1, 3));
    if (variable.kind == Kind::real) return Real(draws.draw_integer(-3, 5)) / 2;
    const bool is_family = node.type == Type::family;
    Function entries;
    for (int member = 0; member < (is_family ? get_size(node.domain) : 1); ++member) {
      Function row;
      while (std::ssize(row) < get_size(is_family ? Domain{0} : node.domain))
        row.emplace_back(draws.draw_integer(0, 2));
      if (variable.kind == Kind::dist && sum(row).is_zero()) row[0] = 1;
      if (variable.kind == Kind::dist) row = normalize(row);
      entries.insert(entries.end(), row.begin(), row.end());
    }
    return entries;
  }

  [[nodiscard]] Value lift_value(const Variable& variable, const Value& value) const {
    const auto* entries = std::get_if<Function>(&value);
    if (entries == nullptr) return value;
    const Node& node = claim_.graph[variable.node];
    const bool is_family = node.type == Type::family;
    const Domain domain = is_family ? Domain{0} : node.domain;
    const long divisor = variable.kind == Kind::dist ? get_product_size() / get_size(domain) : 1;
    Function lifted;
    for (int member = 0; member < (is_family ? get_product_size() : 1); ++member) {
      const int first = get_coordinate(member, node.domain) * instance.states;
      for (int state = 0; state < get_product_size(); ++state)
        lifted.push_back(entries->at(first + get_coordinate(state, domain)) / divisor);
    }
    return lifted;
  }

  const Claim& claim_;
};

/// Expects, on random instances, that each assumption is true, and that the number `expression`
/// has the value of its term wherever the condition of a goal holds, which it sometimes does.
void expect_interpreter_value(const std::string& declarations, const std::string& expression) {
  SCOPED_TRACE(expression);
  const Claim claim = read_formula_claim(declarations, "0 < " + expression);
  const TestStore store(1);
  const ClaimGoals goals = derive_goals(claim);
  const NodeId node = claim.graph[claim.conclusions[0].formula].args[1];
  const Elaborated term = Elaborator(claim, goals.bindings, Polarity::goal).elaborate_value(node);
  RandomSource draws(1);
  int value_count = 0;
  for (int i = 0; i < 30; ++i) {
    const ProductInstance product(claim, draws);
    TermEvaluator evaluator = product.make_evaluator(goals);
    for (const ClaimItem& item : goals.items)
      EXPECT_TRUE(item.role == ClaimItem::Role::goal ||
                  evaluator.evaluate_formula(item.formula) == true);
    if (evaluator.evaluate_formula(term.defined) != true) continue;
    Budget budget;
    Interpreter interpreter(claim.graph,
                            {.states = product.instance.states,
                             .bits = Bits{64},
                             .index_sizes = product.instance.index_sizes},
                            budget);
    bind_free_variables(interpreter, claim, product.instance);
    const Real expected = interpreter.evaluate_number(node);
    ASSERT_TRUE(expected.has_value()) << "instance " << i;
    try {
      ASSERT_TRUE(may_be_equal(expected, evaluator.evaluate_number(term.item))) << "instance " << i;
      ++value_count;
    } catch (const Undecided&) {
      continue;
    }
  }
  EXPECT_GT(value_count, 0);
}

void expect_unsupported(const std::string& declarations, const std::string& formula,
                        const std::string& reason) {
  const Claim claim = read_formula_claim(declarations, formula);
  const TestStore store(1);
  EXPECT_THAT([&] { (void)derive_goals(claim); },
              ::testing::ThrowsMessage<UnsupportedClaim>(::testing::HasSubstr(reason)))
      << declarations << formula;
}

TEST(BinderElaboration, IndexSetsAgreeWithTheInterpreter) {
  for (const char* expression :
       {"size(I) + 10 * size(X)", "E(w, c) + 10 * E(p, r) + sum(w^2) + p(x)",
        "normalize(r)(x) + max(normalize(c))", "sum(i in I: w(i) * u(i))(x)",
        "sum(i in support(w): 1 / u(i))(x)", "max(i in support(c): u(i))(x) + min(i in I: Q(i))(y)",
        "sum(sum(i in I: w(i) * curate(Q(i), u(i), 2)) * r)", "sum(sum(i in I: c(i) * Q(i)))",
        "H(p, r, inf)(x) + E(best_of(w, c, 2), c)", "(if size(support(c)) == 1 then 1 else 0)"})
    expect_interpreter_value(index_declarations, expression);
  expect_interpreter_value(
      index_declarations + " loop q from p: (q + q^2)\n loop v from w: v * (1 + c^2)\n",
      "q[1](x) + E(v[1], c)");
}

TEST(BinderElaboration, KernelsAgreeWithTheInterpreter) {
  for (const char* expression :
       {"T(x)(y) + sum(z in X: T(z)(y))", "sum(sum(z in X: r(z) * T(z)))",
        "E(p, sum(z in X: r(z) * T(z)))", "sum(sum(z in X: p(z) * T(z))^2)",
        "sum(z in X: sum(v in X: T(v)(z) * T(z)(v)))"})
    expect_interpreter_value(state_declarations, expression);
}

TEST(BinderElaboration, RangesAgreeWithTheInterpreter) {
  for (const char* expression :
       {"sum(i in m..n: i^2 + a)", "product(i in m..n: i + a)", "sum(i in m..n: 1 / (i - 2))",
        "min(i in m..n: (i - a)^2)", "max(i in m..n: a * i)", "sum(i in a..n + a: i)",
        "sum(i in 1..3: a^i)", "sum(i in 1..n: sum(j in i..n + 1: i * j))",
        "sum(i in 0..n: p^i / r)(x)", "factorial(n)"})
    expect_interpreter_value(state_declarations, expression);
}

TEST(BinderElaboration, SequencesAgreeWithTheInterpreter) {
  for (const auto& [sequence, expression] : std::vector<std::pair<std::string, std::string>>{
           {"s from a: s^2 - t", "s[n] + s[2]"},
           {"s from 1 / a: 1 / (s - 1)", "s[n + 1]"},
           {"s from a^2: s - 1", "abs(s[n])"},
           {"s from r: s * p + t", "s[n](x)"},
           {"s from p: 1 / s", "s[n](x)"},
           {"s from p: a * E(s, indicator(X)) * s", "s[n](x)"}})
    expect_interpreter_value(fmt::format("{} sequence {}\n", state_declarations, sequence),
                             expression);
}

TEST(BinderElaboration, MeansAgreeWithTheInterpreter) {
  for (const auto& [loop, expression] : std::vector<std::pair<std::string, std::string>>{
           {"loop q from p: sample(q, m)", "mean(q[n](x) * q[n](y))"},
           {"loop q from p: sample(q, m)", "mean(Var(q[2], r))"},
           {"loop q from p: sample(q, 2)", "mean(q[n]^2 / r)(x)"},
           {"loop q from p: (sample(q, t + 1) + p) / 2", "mean(sum(q[n]^2))"},
           {"loop q from p: sample(q^2 + p, 2)", "mean(E(q[1], r)^2)"},
           {"sequence s from p: sample(p, 2) / 2 + a * s", "mean(sum(s[n]))"},
           {"sequence s from a: s / 2 + E(sample(p, 2), r)", "mean(s[n]^2)"}})
    expect_interpreter_value(fmt::format("{} {}\n", state_declarations, loop), expression);
}

TEST(BinderElaboration, RefusesToDistinguishElementsOfSeveralDomains) {
  for (const char* formula : {"x == y", "p({x}) > 0", "p(state(1)) > 0"})
    expect_unsupported(index_declarations, formula, "numbers or compares");
  expect_unsupported(index_declarations + " exists reward f\n", "f > r", "several domains");
  expect_unsupported(index_declarations + " loop q from p: sample(q, 2)\n", "mean(sum(q[1]^2)) > 0",
                     "numbers or compares");
}

TEST(BinderElaboration, RefusesAMeanThatIsNotQuadratic) {
  const std::string declarations = state_declarations + " loop q from p: sample(q, 3)\n";
  for (const char* formula : {"mean(q[1]^3) > 0", "mean(q[1](x)^2 * q[1](y)) > 0",
                              "mean(exp(q[1])) > 0", "mean(max(q[1])) > 0", "mean(q[1] * q[2]) > 0",
                              "mean(sum(i in 0..n: q[i])) > 0", "mean(limit(q)) > 0"})
    expect_unsupported(declarations, formula, "not of a quadratic");
  expect_unsupported(declarations + " assume mean(q[1](x)) > 0\n", "a > 0", "in a hypothesis");
}

TEST(BinderElaboration, RefusesALimitThatIsNotContinuous) {
  const std::string declarations = state_declarations + " loop q from p: curate(q, r, 2)\n";
  for (const char* formula :
       {"lim(t -> inf: ceil(q[t](x))) > 0", "lim(t -> inf: size(support(q[t]))) > 0",
        "lim(t -> inf: t * q[t](x)) > 0", "lim(t -> inf: q[t](x)^a) > 0",
        "lim(t -> inf: q[2 * t](x)) > 0", "lim(t -> inf: E(q[t], 1 / q[t])) > 0"})
    expect_unsupported(declarations, formula, "not of a continuous");
  expect_unsupported(declarations + " assume lim(t -> inf: q[t](x)) > 0\n", "a > 0",
                     "in a hypothesis");
}

TEST(BinderElaboration, TheAssumedBoundsContainPi) {
  const Claim claim = read_formula_claim("", "pi > 0");
  const TestStore store(1);
  TermEvaluator evaluator({.state_count = 1});
  evaluator.assign_variable(make_pi_constant(), Real(Interval::pi(Bits{64})));
  EXPECT_EQ(evaluator.evaluate_formula(derive_goals(claim).items.at(0).formula), true);
}

}  // namespace
}  // namespace trilemma::general
