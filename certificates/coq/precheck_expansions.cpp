#include "certificates/coq/precheck_expansions.hpp"

#include <algorithm>

#include "certificates/coq/operations.hpp"
#include "certificates/coq/precheck_costs.hpp"
#include "core/exact/expansion.hpp"

namespace trilemma::coq {
namespace {

/// A number without an expansion is its own constant term.
std::pair<Monomial, Real> get_leading_term(const Real& x) {
  const Expansion* expansion = find_expansion(x);
  if (expansion == nullptr || expansion->empty()) return {Monomial{}, x};
  return *expansion->begin();
}

bool has_inexact_common_term(const Real& left, const Real& right) {
  if (find_expansion(left) == nullptr && find_expansion(right) == nullptr) return false;
  const auto [left_monomial, left_coefficient] = get_leading_term(left);
  const auto [right_monomial, right_coefficient] = get_leading_term(right);
  // Coq subtracts fractions and their logarithms exactly, but not exponentials.
  const bool is_exact = left_coefficient.get_mpq() != nullptr || exp(left_coefficient).is_exact();
  return left_monomial == right_monomial && !is_exact &&
         equal(left_coefficient, right_coefficient).is_true();
}

bool has_logarithmic_term(const Real& x) {
  const Expansion* expansion = find_expansion(x);
  return expansion != nullptr && std::ranges::any_of(*expansion, [](const auto& term) {
           return std::ranges::any_of(term.first.powers,
                                      [](const auto& power) { return power.first.log_count > 0; });
         });
}

}  // namespace

bool uses_expansions(const InstanceProof& proof, Bits bits) {
  return !proof.unbounded.empty() && bits >= min_symbolic_bits;
}

void reject_nonpolynomial_pool(const Claim& claim, const InstanceProof& proof, NodeId id) {
  const NodeId value = resolve_pinned(claim, id);
  const Node& node = claim.graph[value];
  const bool is_constant = std::ranges::none_of(claim.variables, [&](const Variable& variable) {
    return proof.is_unbounded(variable.name) && claim.depends_on(value, variable);
  });
  if (is_constant || node.op == Op::variable) return;
  const bool is_power = node.op == Op::power && claim.graph[node.args[1]].op == Op::literal;
  if (!is_power && !is_one_of(node.op, {Op::add, Op::subtract, Op::multiply, Op::negate}))
    throw NotExportable("a pool size is computed from a large pool, and is not a polynomial in it");
  for (const NodeId operand : node.args) reject_nonpolynomial_pool(claim, proof, operand);
}

void reject_inexact_leading_terms(Interpreter& interpreter, NodeId id) {
  const Node& node = interpreter.get_graph()[id];
  if ((node.op != Op::subtract && !is_comparison(node.op)) || !can_evaluate(interpreter, node))
    return;
  for (std::size_t x = 0; x < count_operand_entries(interpreter, node); ++x) {
    const Real left = interpreter.evaluate_entry(node.args[0], x);
    const Real right = interpreter.evaluate_entry(node.args[1], x);
    if (has_logarithmic_term(left) || has_logarithmic_term(right))
      throw NotExportable("the theory's expansions in 1 / K have no terms in log K");
    if (has_inexact_common_term(left, right)) {
      throw NotExportable(
          "the certificate depends on a tie between two inexact coefficients of an expansion in "
          "1 / K");
    }
  }
}

}  // namespace trilemma::coq
