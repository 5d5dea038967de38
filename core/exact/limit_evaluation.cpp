#include "core/exact/limit_evaluation.hpp"

#include <algorithm>

#include "core/exact/germ.hpp"
#include "core/exact/limit_index.hpp"

namespace trilemma {
namespace {

/// Whether a finer split of the index could tell no more.
bool is_resolved(const GermLimit& limit) { return limit.converges || limit.value.is_undefined(); }

/// The limit of a sequence, given its behaviour on each residue class.
Real combine_limits(const std::vector<GermLimit>& classes) {
  Truth are_equal = Truth::from_bool(true);
  for (const GermLimit& limit : classes) {
    if (limit.value.is_undefined()) return limit.value;
    are_equal = conjoin_unordered(are_equal, equal(limit.value, classes[0].value));
  }
  if (are_equal.is_false()) return Real::make_undefined();
  return are_equal.is_true() && std::ranges::all_of(classes, &GermLimit::converges)
             ? classes[0].value
             : Real::make_indeterminate();
}

/// The upper limit if `sign` is 1, and the lower limit if it is -1.
Real combine_extreme_limits(const std::vector<GermLimit>& classes, int sign) {
  std::optional<Real> extreme;
  for (const GermLimit& limit : classes) {
    if (limit.infinity_sign == -sign) continue;
    const Real previous = extreme.value_or(limit.value);
    extreme = sign > 0 ? max(previous, limit.value) : min(previous, limit.value);
  }
  return extreme.value_or(Real::make_undefined());
}

/// By entry of `node`, the behaviour of its body on each residue class of `modulus`. Empty if there
/// are several classes and one is not resolved.
std::vector<std::vector<GermLimit>> compute_class_limits(Interpreter& interpreter, const Node& node,
                                                         long modulus) {
  std::vector<std::vector<GermLimit>> limits(interpreter.get_entry_count(node));
  for (long residue = 0; residue < modulus; ++residue) {
    bind_residue_class(interpreter, node.slot, modulus, residue);
    for (std::size_t x = 0; x < limits.size(); ++x) {
      limits[x].push_back(compute_germ_limit(interpreter.evaluate_entry(node.args[0], x)));
      if (modulus > 1 && !is_resolved(limits[x].back())) return {};
    }
  }
  return limits;
}

}  // namespace

Value evaluate_asymptotic_node(Interpreter& interpreter, const Node& node) {
  if (node.op == Op::eventually) return evaluate_eventually(interpreter, node);
  Function result(interpreter.get_entry_count(node), Real::make_indeterminate());
  // Germs have one index, so they cannot take one limit after another.
  const bool is_nested = reads_value_with(interpreter, node, depends_on_index);
  for (const long modulus : is_nested ? std::vector<long>() : get_index_moduli(interpreter)) {
    const auto limits = compute_class_limits(interpreter, node, modulus);
    bool is_complete = !limits.empty();
    for (std::size_t x = 0; x < limits.size(); ++x) {
      result[x] = node.op == Op::sequence_limit
                      ? combine_limits(limits[x])
                      : combine_extreme_limits(limits[x], node.op == Op::limit_superior ? 1 : -1);
      is_complete = is_complete && is_resolved(limits[x][0]);
    }
    if (is_complete) break;
  }
  return node.type == Type::number ? Value(result[0]) : Value(std::move(result));
}

}  // namespace trilemma
