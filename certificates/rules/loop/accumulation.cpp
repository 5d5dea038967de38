#include "certificates/rules/loop/loop_rules.hpp"

#include <algorithm>

#include "certificates/rules/loop/late_rounds.hpp"
#include "certificates/rules/loop/mixture.hpp"
#include "core/exact/distribution.hpp"

namespace trilemma {
namespace {

/// Coefficients of 1, t, t^2, ..., without trailing zeros.
using Polynomial = std::vector<Real>;

/// Products of rational functions double the degree, so a polynomial with more coefficients than
/// this is replaced by an indeterminate one.
constexpr std::size_t max_coefficient_count = 32;

Polynomial trim_polynomial(Polynomial a) {
  while (!a.empty() && a.back().is_zero()) a.pop_back();
  return a.size() > max_coefficient_count ? Polynomial{Real::make_indeterminate()} : a;
}

Polynomial add_polynomials(Polynomial a, const Polynomial& b) {
  a.resize(std::max(a.size(), b.size()));
  for (std::size_t i = 0; i < b.size(); ++i) a[i] = a[i] + b[i];
  return trim_polynomial(std::move(a));
}

Polynomial multiply_polynomials(const Polynomial& a, const Polynomial& b) {
  Polynomial result(a.size() + b.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) result[i + j] = result[i + j] + a[i] * b[j];
  }
  return trim_polynomial(std::move(result));
}

bool is_nonnegative(const Polynomial& a) {
  return std::all_of(a.begin(), a.end(),
                     [](const Real& c) { return c.has_value() && less_equal(0, c).is_true(); });
}

/// Positive for all t >= 0, with a certainly nonzero leading coefficient.
bool is_positive(const Polynomial& a) {
  return !a.empty() && is_nonnegative(a) && less(0, a.front()).is_true() &&
         less(0, a.back()).is_true();
}

/// A quotient of polynomials in the round index t.
struct RationalFunction {
  Polynomial numerator;
  Polynomial denominator{1};

  [[nodiscard]] long get_degree() const {
    return static_cast<long>(numerator.size()) - static_cast<long>(denominator.size());
  }
  RationalFunction operator-() const {
    return {multiply_polynomials(numerator, {-1}), denominator};
  }
  RationalFunction operator*(const RationalFunction& b) const {
    return {multiply_polynomials(numerator, b.numerator),
            multiply_polynomials(denominator, b.denominator)};
  }
  RationalFunction operator+(const RationalFunction& b) const {
    return {add_polynomials(multiply_polynomials(numerator, b.denominator),
                            multiply_polynomials(b.numerator, denominator)),
            multiply_polynomials(denominator, b.denominator)};
  }
};

std::optional<RationalFunction> invert_rational_function(const RationalFunction& a) {
  return is_positive(a.numerator) ? std::optional(RationalFunction{a.denominator, a.numerator})
                                  : std::nullopt;
}

class AccumulationAnalysis {
 public:
  AccumulationAnalysis(Interpreter& interpreter, const Node& loop)
      : interpreter_(interpreter), graph_(interpreter.get_graph()), slot_(loop.slot) {}

  std::optional<RationalFunction> operator()(NodeId id) const {
    interpreter_.get_budget().charge_steps(100'000);
    const Node& node = graph_[id];
    if (is_loop_invariant(id))
      return RationalFunction{trim_polynomial({interpreter_.evaluate_number(id)})};
    if (node.op == Op::variable) return RationalFunction{{0, 1}};
    if (!is_one_of(node.op, {Op::negate, Op::add, Op::subtract, Op::multiply, Op::divide}))
      return std::nullopt;
    const auto a = (*this)(node.args[0]);
    if (!a || node.op == Op::negate) return a ? std::optional(-*a) : a;
    auto b = (*this)(node.args[1]);
    if (b && node.op == Op::divide) b = invert_rational_function(*b);
    if (!b) return b;
    if (node.op == Op::multiply || node.op == Op::divide) return *a * *b;
    return *a + (node.op == Op::add ? *b : -*b);
  }

  /// Whether the function has a value in every round, is never negative, and has a bounded sum.
  [[nodiscard]] bool is_bounded_batch(NodeId id) const {
    const Node& node = graph_[id];
    if (is_loop_invariant(id)) return is_nonnegative(interpreter_.evaluate_function(id));
    if (node.op == Op::variable) return true;
    return (node.op == Op::curate || node.op == Op::best_of) && is_loop_invariant(node.args[1]) &&
           is_loop_invariant(node.args[2]) && is_bounded_batch(node.args[0]);
  }

 private:
  [[nodiscard]] bool is_loop_invariant(NodeId id) const {
    return !graph_[id].depends_on(slot_) && !graph_[id].depends_on(slot_ + 1);
  }

  Interpreter& interpreter_;
  const Graph& graph_;
  Slot slot_;
};

}  // namespace

std::optional<LoopAsymptotics> apply_accumulation(Interpreter& interpreter, NodeId loop) {
  const Graph& graph = interpreter.get_graph();
  const Node& step = graph[graph[loop].args[1]];
  // A first round with a value shows that every curator is valid.
  if (step.op != Op::normalize || propagate_missing_value(interpreter.evaluate_round(loop, 1)))
    return std::nullopt;
  const AccumulationAnalysis analysis(interpreter, graph[loop]);
  std::map<NodeId, RationalFunction> terms;
  if (!collect_mixture(graph, step.args[0], RationalFunction{{1}}, analysis,
                       invert_rational_function, interpreter.get_budget(), terms)) {
    return std::nullopt;
  }
  const auto retained_term = std::find_if(terms.begin(), terms.end(), [&](const auto& term) {
    return graph[term.first].op == Op::variable && graph[term.first].slot == graph[loop].slot;
  });
  if (retained_term == terms.end() || !is_positive(retained_term->second.numerator))
    return std::nullopt;
  for (const auto& [term, coefficient] : terms) {
    const bool is_admissible_degree = term == retained_term->first ||
                                      coefficient.numerator.empty() ||
                                      coefficient.get_degree() < retained_term->second.get_degree();
    if (!is_admissible_degree || !is_nonnegative(coefficient.numerator) ||
        !is_positive(coefficient.denominator) || !analysis.is_bounded_batch(term)) {
      return std::nullopt;
    }
  }

  LoopAsymptotics fact{Function(interpreter.get_state_count(), Real::make_indeterminate()),
                       std::vector<StateAsymptotics>(interpreter.get_state_count())};
  for (std::size_t x = 0; x < interpreter.get_state_count(); ++x) {
    if (less(0, interpreter.evaluate_round(loop, 0)[x]).is_true())
      fact.asymptotics[x] = {1, Truth::from_bool(false)};
  }
  fact.compute_late_round = make_accumulation_rounds(interpreter.evaluate_round(loop, 0));
  return fact;
}

}  // namespace trilemma
