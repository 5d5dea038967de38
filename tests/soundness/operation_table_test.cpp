#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "certificates/coq/translator.hpp"
#include "certificates/rules/loop/loop_rules.hpp"
#include "certificates/rules/region/evaluator.hpp"
#include "core/batch/executor.hpp"
#include "core/exact/interpreter.hpp"
#include "core/language/graph_builder.hpp"
#include "core/language/operations.hpp"
#include "core/language/reader.hpp"

namespace trilemma {
namespace {

/// Expressions whose value depends on the operation. Formulas have a true and a false example.
const std::map<Op, std::vector<std::string>> examples{
    {Op::literal, {"12", "0.375"}},
    {Op::infinity, {"inf"}},
    {Op::variable, {"x", "r", "y", "A"}},
    {Op::negate, {"-r", "-x"}},
    {Op::add, {"r + s", "x + K"}},
    {Op::subtract, {"r - s", "x - r"}},
    {Op::multiply, {"r * s", "r * r"}},
    {Op::divide, {"r / s"}},
    {Op::power, {"s ^ r", "r ^ K"}},
    {Op::exp, {"exp(r)"}},
    {Op::log, {"log(s)"}},
    {Op::sqrt, {"sqrt(s)"}},
    {Op::abs, {"abs(r)"}},
    {Op::floor, {"floor(r)"}},
    {Op::ceil, {"ceil(r)"}},
    {Op::min, {"min(r, s)"}},
    {Op::max, {"max(r, s)"}},
    {Op::binomial_cdf, {"binomial_cdf(K, p, 1)"}},
    {Op::choose,
     {"if x > 2 then r else s", "if x < 2 then x else K", "if x > 2 then A else B",
      "if x < 2 then y else z", "if x > 2 then (y in A) else (y in B)"}},
    {Op::list, {"[4, x, 6]"}},
    {Op::constant, {"sum(x)"}},
    {Op::tabulate, {"[u in X: r(u) * x]", "[u in A: r(u)]"}},
    {Op::indicator, {"indicator(A)"}},
    {Op::at, {"r(z)"}},
    {Op::sum_over, {"sum(r on A)"}},
    {Op::min_over, {"min(r)", "min(s on B)"}},
    {Op::max_over, {"max(r)", "max(r on B)"}},
    {Op::argmax, {"argmax(r on B)", "argmin(s)"}},
    {Op::nth_state, {"state(2)"}},
    {Op::all_states, {"X"}},
    {Op::no_states, {"empty"}},
    {Op::singleton, {"{z}"}},
    {Op::filter, {"{u in B: r(u) > 0}"}},
    {Op::intersect, {"A & B"}},
    {Op::unite, {"A | B"}},
    {Op::set_subtract, {"A - B"}},
    {Op::support, {"support(r)"}},
    {Op::normalize, {"normalize(s)"}},
    {Op::expectation, {"E(p, r)"}},
    {Op::weight, {"H(p, r, K)", "H(p, r, inf)"}},
    {Op::curate, {"curate(p, r, K)"}},
    {Op::best_of, {"best_of(p, r, K)", "best_of(p, s, K)"}},
    {Op::loop, {"q[1]"}},
    {Op::round, {"q[K]"}},
    {Op::limit, {"limit(q)"}},
    {Op::decays, {"decays(q, B)", "decays(q, A)"}},
    {Op::rate, {"rate(q, B)"}},
    {Op::equal, {"K == 3", "r == s", "A == B", "A | B == X", "y == z"}},
    {Op::less, {"r < s + 2", "K < 3", "r < s"}},
    {Op::less_equal, {"K <= 3", "r <= s"}},
    {Op::member, {"y in A", "y in B"}},
    {Op::negation, {"not x > 2", "not x < 2"}},
    {Op::conjunction, {"x > 2 and K > 2", "x > 2 and K < 2", "x < 2 and K > 2"}},
    {Op::disjunction, {"x < 2 or K > 2", "x > 2 or K < 2", "x < 2 or K < 2"}},
    {Op::forall_state, {"forall u in A: r(u) > 0", "forall u in A: s(u) > 0"}},
    {Op::exists_state, {"exists u in B: r(u) > 0", "exists u in B: r(u) > 2"}},
    {Op::forall_range, {"forall i in 1..K: i < x", "forall i in 1..K: i < 2 * x"}},
    {Op::exists_range, {"exists i in 1..K: i > x", "exists i in 1..K: i > 2 * x"}},
    {Op::forall_round, {"forall t: q[t](y) < 1/2", "forall t: q[t](y) > 1/16"}},
    {Op::pi, {"pi"}},
    {Op::factorial, {"factorial(K + 2)", "factorial(K * indicator(A))"}},
    {Op::binomial,
     {"binomial(K + 4, K)", "binomial(K, K + 1)", "binomial(K + 1, 2 * indicator(A))"}},
    {Op::stack, {"[r, s, p]"}},
    {Op::family_member, {"T(z)", "sum(u in A: T(u)(y))"}},
    {Op::fold_set,
     {"sum(u in A: r(u) * s)", "product(u in B: r(u))", "min(u in X: r(u) * s)",
      "max(u in A: r(u) + r)"}},
    {Op::fold_range,
     {"sum(i in 1..K: r^i)", "product(i in 2..x: i + x)", "sum(i in K..1: i)",
      "max(i in 0..K: i * (x - i))"}},
    {Op::recurrence, {"a[K]"}},
    {Op::random_recurrence, {"mean(w[1])"}},
    {Op::system, {"b[2]"}},
    {Op::component, {"a[0]"}},
    {Op::term, {"a[2] + b[K]"}},
    {Op::absorption, {"mean(limit(w))"}},
    {Op::mean, {"mean(w[2]^2)", "prob(w[1](y) < w[2](z))"}},
    {Op::sequence_limit, {"lim(n -> inf: r + s / n^2)"}},
    {Op::limit_inferior, {"liminf(n -> inf: x + 1 / n^2)"}},
    {Op::limit_superior, {"limsup(n -> inf: x + 1 / n^2)"}},
    {Op::eventually, {"eventually n: n > x", "eventually n: n < x"}},
};

/// Operations that an evaluator must reject explicitly.
bool is_rejected_by_region_evaluator(Op op) {
  return is_one_of(op, {Op::infinity, Op::limit, Op::decays, Op::rate, Op::forall_round});
}
bool is_rejected_by_coq(Op op) { return op == Op::infinity; }

constexpr int state_count = 3;
constexpr long horizon = 6;
const std::string context =
    "claim c\n states 3\n dist p\n reward r, s\n pool K\n real x\n state y, z\n subset A, B\n"
    " loop q from p: curate(q, r, K)\n";
/// The further declarations for the operations from Op::pi on.
const std::string extended_context =
    context +
    " reward T per X\n sequence a from x: a / 2 + sum(b)\n sequence b from r: b * s - a\n"
    " loop w from p: sample(curate(w, r, 2), K)\n";

/// A value of any type: a state is its index, a set its indicator, and a formula 0 or 1.
using Entries = std::vector<double>;
using VariableValues = std::map<std::string, Entries>;
using Permutation = std::array<std::size_t, state_count>;

const VariableValues base_assignment{
    {"p", {0.125, 0.5, 0.375}},
    {"r", {2.25, -1.5, 0.75}},
    {"s", {1.25, 3, 1.25}},
    {"K", {3}},
    {"x", {2.5}},
    {"y", {0}},
    {"z", {2}},
    {"A", {1, 1, 0}},
    {"B", {0, 1, 1}},
    {"T", {1, 2, 3, 5, 8, 13, 21, 34, 55}},
};

std::size_t count_entries(Type type) {
  return trilemma::count_entries({.type = type}, state_count, {});
}

Entries permute_entries(const Entries& entries, Type type, const Permutation& permutation) {
  if (type == Type::state)
    return {static_cast<double>(permutation.at(static_cast<std::size_t>(entries[0])))};
  if (count_entries(type) == 1) return entries;
  Entries permuted(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::size_t member = type == Type::family ? permutation[i / state_count] : 0;
    permuted[member * state_count + permutation[i % state_count]] = entries[i];
  }
  return permuted;
}

::testing::AssertionResult are_close(const Entries& actual, const Entries& expected) {
  // The batch executor's estimate of a rate is the least accurate result.
  const auto is_close = [](double a, double b) { return a == b || std::abs(a - b) <= 1e-7; };
  if (std::ranges::equal(actual, expected, is_close)) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << ::testing::PrintToString(actual) << ", expected " << ::testing::PrintToString(expected);
}

Value make_exact_value(const Entries& entries, Type type) {
  if (type == Type::set) return StateSet{std::vector<bool>(entries.begin(), entries.end())};
  Function function;
  for (const double entry : entries) function.push_back(Real::from_double(entry, {96}));
  return type == Type::function ? Value(function) : Value(function[0]);
}

Entries run_interpreter(const Term& term, const VariableValues& assignment) {
  Budget budget;
  Interpreter interpreter(term.claim.graph, {state_count, {96}, horizon}, budget);
  for (const Variable& variable : term.claim.variables) {
    interpreter.bind_slot(variable.slot,
                          make_exact_value(assignment.at(variable.name), get_type(variable.kind)));
  }
  const NodeId loop = term.claim.loops.at(0).node;
  const Entries& reward = assignment.at("r");
  const auto leader = static_cast<std::size_t>(std::ranges::max_element(reward) - reward.begin());
  interpreter.add_loop_fact(
      loop, apply_trap(interpreter, loop, 0, Function(interpreter.evaluate_round(loop, 0)), leader)
                .value());

  const Type type = term.claim.graph[term.node].type;
  if (type == Type::formula) {
    const Truth truth = interpreter.evaluate_formula(term.node);
    return {truth.is_true_or_unrefuted() ? 1 : (truth.is_false() ? 0 : NAN)};
  }
  if (type == Type::set) {
    const StateSet& set = interpreter.evaluate_set(term.node);
    return set.definedness.is_true() ? Entries(set.members.begin(), set.members.end())
                                     : Entries{NAN};
  }
  Entries entries;
  for (std::size_t x = 0; x < count_entries(type); ++x) {
    const Real& entry = interpreter.evaluate_entry(term.node, x);
    entries.push_back(entry.is_infinity() ? HUGE_VAL
                                          : (entry.has_value() ? entry.to_double() : NAN));
  }
  return entries;
}

Entries run_batch_executor(const Term& term) {
  Budget budget;
  batch::Executor executor(term.claim.graph, budget);
  executor.start_batch({state_count, horizon});
  for (const Variable& variable : term.claim.variables) {
    const auto lanes = executor.assign_variable(variable.node);
    for (std::size_t x = 0; x < lanes.size(); ++x) {
      const double value = base_assignment.at(variable.name)[x];
      lanes[x].fill(value, value == std::floor(value) ? 0 : std::abs(value));
    }
  }
  if (term.claim.graph[term.node].type == Type::formula) {
    const batch::Margins& margins = executor.evaluate_formula(term.node);
    return {margins.uncertainty[0] > batch::uncertainty_level::tie
                ? NAN
                : (margins.margin[0] > 0 ? 1.0 : 0.0)};
  }
  Entries entries;
  for (const batch::Lanes& lanes : executor.evaluate_values(term.node))
    entries.push_back(lanes.value[0]);
  return entries;
}

/// The numbers of the one point `base_assignment`, in doubles.
class PointArithmetic : public proof::NumberDomain {
  using Number = proof::Number;

 public:
  PointArithmetic(const Claim& claim, proof::PathEnumerator& paths)
      : NumberDomain(paths), claim_(claim) {}

  static double get_double(const Number& x) { return static_cast<const Scalar&>(*x).value; }

  proof::Numbers get_variable_entries(std::size_t index,
                                      const std::function<Number(NodeId)>& /*evaluate*/) override {
    proof::Numbers entries;
    for (const double entry : base_assignment.at(claim_.variables[index].name))
      entries.push_back(make_number(entry));
    return entries;
  }
  Number make_arbitrary_positive() override {
    throw std::logic_error("a point has no arbitrary numbers");
  }
  Number make_constant(const Rational& value) override {
    return make_number(value.convert_to<double>());
  }
  std::optional<Rational> try_get_constant(const Number& x) override {
    return Rational(get_double(x));
  }
  Number negate(const Number& x) override { return make_number(-get_double(x)); }
  Number add(const Number& x, const Number& y) override {
    return make_number(get_double(x) + get_double(y));
  }
  Number multiply(const Number& x, const Number& y) override {
    return make_number(get_double(x) * get_double(y));
  }
  Number power(const Number& x, long exponent) override {
    return make_number(std::pow(get_double(x), exponent));
  }
  Number exp(const Number& x) override { return make_number(std::exp(get_double(x))); }
  Number log(const Number& x) override { return make_number(std::log(get_double(x))); }
  Number floor(const Number& x) override { return make_number(std::floor(get_double(x))); }
  Number abs(const Number& x) override { return make_number(std::abs(get_double(x))); }
  Number max(const Number& x, const Number& y) override {
    return make_number(std::max(get_double(x), get_double(y)));
  }

 protected:
  proof::Signs compute_signs(const Number& x, proof::Signs /*required_signs*/) override {
    const double value = get_double(x);
    return {(value < 0), value == 0, (value > 0)};
  }
  void assume_signs(const Number& /*x*/, proof::Signs /*signs*/) override {
    ADD_FAILURE() << "a sign at a point is undecided";
  }

 private:
  struct Scalar : proof::Quantity {
    explicit Scalar(double value) : value(value) {}
    double value;
  };
  static Number make_number(double value) { return std::make_shared<Scalar>(value); }

  const Claim& claim_;
};

Entries run_region_evaluator(const Term& term) {
  proof::Region region{state_count};
  for (std::size_t i = 0; i < term.claim.variables.size(); ++i) {
    const Variable& variable = term.claim.variables[i];
    const Entries& entries = base_assignment.at(variable.name);
    if (variable.kind == Kind::state) region.cases[i].value = std::lround(entries[0]);
    for (std::size_t x = 0; variable.kind == Kind::subset && x < state_count; ++x)
      region.cases[i].members |= entries[x] == 1 ? 1U << x : 0;
  }
  Budget budget;
  proof::PathEnumerator paths;
  PointArithmetic arithmetic(term.claim, paths);
  proof::RegionEvaluator evaluator(term.claim, region, {}, arithmetic, budget);
  const Type type = term.claim.graph[term.node].type;
  if (type == Type::formula) return {evaluator.evaluate_formula(term.node) ? 1.0 : 0.0};
  if (type == Type::state) return {static_cast<double>(evaluator.evaluate_state(term.node))};
  Entries entries;
  for (std::size_t x = 0; x < count_entries(type); ++x) {
    entries.push_back(type == Type::set
                          ? (proof::has_state(evaluator.evaluate_set(term.node), x) ? 1 : 0)
                          : PointArithmetic::get_double(evaluator.evaluate_number(term.node, x)));
  }
  return entries;
}

std::string translate_to_coq(const Term& term, coq::Dialect dialect) {
  coq::Translator translator(term.claim, dialect, {term.node});
  for (const Variable& variable : term.claim.variables)
    translator.declare_slot(variable.slot, {variable.name});
  return translator.write_term(term.node).text;
}

/// Whether each permutation of the states in the variables permutes the result in the same way.
bool commutes_with_permutations(const Term& term) {
  const Type type = term.claim.graph[term.node].type;
  const Entries base_result = run_interpreter(term, base_assignment);
  Permutation permutation;
  std::iota(permutation.begin(), permutation.end(), 0);
  while (std::ranges::next_permutation(permutation).found) {
    VariableValues permuted;
    for (const Variable& variable : term.claim.variables) {
      permuted[variable.name] = permute_entries(base_assignment.at(variable.name),
                                                term.claim.graph[variable.node].type, permutation);
    }
    if (!are_close(run_interpreter(term, permuted),
                   permute_entries(base_result, type, permutation)))
      return false;
  }
  return true;
}

bool contains_operation(const Term& term, Op op) {
  const std::vector<bool> is_reachable = find_reachable_nodes(term.claim.graph, {term.node});
  for (NodeId id = 0; id < is_reachable.size(); ++id) {
    if (is_reachable[id] && term.claim.graph[id].op == op) return true;
  }
  return false;
}

void expect_evaluators_agree(const Term& term, Op op) {
  const Entries expected = run_interpreter(term, base_assignment);
  EXPECT_TRUE(are_close(run_batch_executor(term), expected)) << "batch executor";
  // The finite rules do not cover these operations, and Coq calculates only some of their uses.
  if (op >= Op::pi) {
    if (op != Op::stack) {
      EXPECT_THROW(run_region_evaluator(term), proof::UnsupportedClaim);
    }
    EXPECT_NE(translate_to_coq(term, coq::Dialect::statement), "");
    return;
  }
  if (is_rejected_by_region_evaluator(op)) {
    EXPECT_THROW(run_region_evaluator(term), proof::UnsupportedClaim);
  } else {
    EXPECT_TRUE(are_close(run_region_evaluator(term), expected)) << "region evaluator";
  }
  for (const coq::Dialect dialect : {coq::Dialect::statement, coq::Dialect::proof}) {
    if (is_rejected_by_coq(op)) {
      EXPECT_THROW(translate_to_coq(term, dialect), coq::NotExportable);
    } else {
      EXPECT_NE(translate_to_coq(term, dialect), "");
    }
  }
}

Term read_example(const std::string& expression, Op op) {
  if (op != Op::stack)
    return read_term({"example", expression}, op < Op::pi ? context : extended_context);
  // A list of functions can only be the value of a family.
  Term term = read_term({"example", "0"}, extended_context + " fix T = " + expression);
  term.node = term.claim.find_variable("T")->pinned.value();
  return term;
}

TEST(OperationTable, EvaluatorsAndSymmetryColumnAgreeOnEveryRow) {
  for (const Operation& operation : operation_table) {
    SCOPED_TRACE(::testing::Message() << "row " << static_cast<int>(operation.op));
    // No claim has these operations once it is in prenex form.
    if (operation.category == OpCategory::value_quantifier) continue;
    ASSERT_TRUE(examples.contains(operation.op) && !examples.at(operation.op).empty())
        << "the operation has no example";
    for (const std::string& expression : examples.at(operation.op)) {
      SCOPED_TRACE(expression);
      const Term term = read_example(expression, operation.op);
      EXPECT_TRUE(contains_operation(term, operation.op));
      expect_evaluators_agree(term, operation.op);
      const bool is_equivariant = commutes_with_permutations(term);
      EXPECT_EQ(operation.symmetry == Symmetry::equivariant, is_equivariant);
      EXPECT_EQ(proof::is_symmetric(term.claim, {state_count}), is_equivariant);
    }
  }
}

TEST(OperationTable, GraphBuilderRejectsNodesThatDoNotMatchTheirRow) {
  Graph graph;
  GraphBuilder builder(graph);
  const Span span{};
  const NodeId x = builder.add_variable("x", Type::number, span);
  const NodeId f = builder.add_variable("f", Type::function, span);
  const NodeId set = builder.add_node(Op::all_states, Type::set, {}, span);
  const NodeId formula = builder.add_node(Op::less, Type::formula, {x, x}, span);
  const auto expect_rejection = [&](Op op, Type type, const std::vector<NodeId>& args) {
    EXPECT_THROW(builder.add_node(op, type, args, span), std::logic_error) << static_cast<int>(op);
  };
  expect_rejection(Op::sqrt, Type::number, {x, x});
  expect_rejection(Op::exp, Type::number, {set});
  expect_rejection(Op::add, Type::number, {x, f});
  expect_rejection(Op::log, Type::function, {x});
  expect_rejection(Op::list, Type::function, {});
  expect_rejection(Op::list, Type::function, {x, f});
  expect_rejection(Op::sum_over, Type::set, {f, set});
  expect_rejection(Op::less, Type::formula, {set, set});
  expect_rejection(Op::equal, Type::formula, {x, f});
  expect_rejection(Op::choose, Type::function, {formula, x, x});
  expect_rejection(Op::expectation, Type::number, {f, f});
  EXPECT_NO_THROW(builder.add_node(Op::expectation, Type::number,
                                   {builder.add_normalization(f, span), f}, span));
}

}  // namespace
}  // namespace trilemma
