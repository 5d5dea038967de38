#include "core/exact/power_sums.hpp"

#include <algorithm>
#include <utility>

#include "core/exact/germ.hpp"

namespace trilemma {
namespace {

/// The terms before the first index are subtracted one by one.
constexpr long max_skipped_terms = 10'000;
/// The cost of the zeta function grows quickly with its precision.
constexpr Bits max_zeta_bits{384};

/// Matches a constant times a power of one affine function of `slot`, which it stores in `base`.
struct PowerMatcher {
  Interpreter& interpreter;
  std::size_t entry;
  Slot slot;
  std::optional<NodeId> base;

  bool match_node(NodeId id) {
    const Graph& graph = interpreter.get_graph();
    const Node& node = graph[id];
    interpreter.get_budget().charge_steps(1000 + static_cast<double>(graph.nodes.size()));
    if (!node.depends_on(slot)) return true;
    if (is_affine(graph, id, slot, 1)) return std::exchange(base, id).value_or(id) == id;
    const auto is_zero_constant = [&](NodeId arg) {
      return !graph[arg].depends_on(slot) && interpreter.evaluate_entry(arg, entry).is_zero();
    };
    const bool preserves_powers =
        is_one_of(node.op, {Op::negate, Op::multiply, Op::divide, Op::sqrt}) ||
        (node.op == Op::power && !graph[node.args[1]].depends_on(slot)) ||
        (is_one_of(node.op, {Op::add, Op::subtract}) &&
         std::ranges::any_of(node.args, is_zero_constant));
    return preserves_powers &&
           std::ranges::all_of(node.args, [this](NodeId arg) { return match_node(arg); });
  }
};

/// The constant term of the sum of i^-s for i from 1 to n: zeta(s), or Euler's constant for s = 1.
Real compute_zeta_constant(const Real& s, Bits bits, Budget& budget) {
  const bool is_harmonic = s.to_long() == 1;
  const Interval range = s.with_precision(bits).get_enclosure();
  if (!range.is_positive() || range.hi_double() > 1000 ||
      (!is_harmonic && range.overlaps(Interval(1, bits))))
    return Real::make_indeterminate();
  budget.charge_steps(20 * static_cast<double>(bits.count) * bits.get_multiplication_steps());
  mpfr_t lower;
  mpfr_t upper;
  mpfr_init2(lower, bits.count);
  mpfr_init2(upper, bits.count);
  // Zeta decreases on (0, 1) and on (1, inf).
  is_harmonic ? mpfr_const_euler(lower, MPFR_RNDD) : mpfr_zeta(lower, range.hi(), MPFR_RNDD);
  is_harmonic ? mpfr_const_euler(upper, MPFR_RNDU) : mpfr_zeta(upper, range.lo(), MPFR_RNDU);
  const Interval enclosure(lower, upper, bits);
  mpfr_clear(lower);
  mpfr_clear(upper);
  return Real(enclosure);
}

}  // namespace

IndexFunction match_power_sums(Interpreter& interpreter, NodeId body, std::size_t entry, Slot slot,
                               long first, const IndexFunction& get_term) {
  const Bits bits = interpreter.get_settings().bits;
  get_term(0);
  PowerMatcher matcher{interpreter, entry, slot};
  if (!matcher.match_node(body) || !matcher.base) return nullptr;
  const Real intercept = interpreter.evaluate_entry(*matcher.base, entry);
  get_term(1);
  const Real shift = intercept / (interpreter.evaluate_entry(*matcher.base, entry) - intercept);
  // The base is a constant times i + shift, which is at least 1 in every term.
  const auto first_base = (shift + first).to_long();
  if (!first_base || *first_base < 1 || *first_base > max_skipped_terms) return nullptr;
  const Real factor = get_term(1 - shift);
  const Real exponent = log(get_term(2 - shift) / factor) / log(Real(2).with_precision(bits));
  Real constant =
      compute_zeta_constant(-exponent, std::min(bits, max_zeta_bits), interpreter.get_budget());
  if (!constant.has_value()) return nullptr;
  for (long base = 1; base < *first_base; ++base) {
    interpreter.get_budget().charge_steps(50 * bits.get_multiplication_steps());
    constant = constant - pow(Real(base).with_precision(bits), exponent);
  }
  const Real summand = pow(make_limit_index(bits), exponent);
  return [=](const Real& last) { return factor * (constant + sum_germ(summand, last + shift)); };
}

}  // namespace trilemma
