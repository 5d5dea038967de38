// Estimates of time and memory. An incorrect one throws OutOfBudget at a different step, or drops a
// symbolic form, which leaves a valid enclosure.

#include <algorithm>
#include <atomic>
#include <iterator>
#include <memory>

#include "core/exact/germ.hpp"
#include "core/exact/interpreter.hpp"
#include "core/exact/real_representation.hpp"
#include "core/exact/value.hpp"
#include "core/language/limits.hpp"

namespace trilemma {
namespace {

/// Approximate memory that a small exact form adds to an enclosure.
constexpr double exact_form_bytes = 400;

/// The approximate number of multiplications in one product of expansions or germs of the size of
/// `value`.
double count_expansion_multiplications(const Value& value) {
  const auto count_for = [](const Real& x) {
    const std::size_t term_count =
        find_expansion(x) != nullptr ? find_expansion(x)->size() : count_germ_terms(x);
    return 6 * static_cast<double>(term_count * term_count);
  };
  double count = std::holds_alternative<Real>(value) ? count_for(std::get<Real>(value)) : 0;
  if (const auto* function = std::get_if<Function>(&value)) {
    for (const Real& entry : *function) count += count_for(entry);
  }
  return count;
}

/// The approximate memory of x, without its expansion and its origin.
long estimate_real_bytes(const Real& x) {
  const auto& form = x.get_representation().exact_form;
  return 400 + static_cast<long>(x.get_bits().get_enclosure_bytes()) +
         (form ? form->get_total_bits() / 8 : 0);
}

}  // namespace

long estimate_bytes(const Origin& origin) {
  return estimate_real_bytes(origin.x) + estimate_real_bytes(origin.y);
}

long estimate_bytes(const Expansion& expansion) {
  long bytes = 0;
  for (const auto& [monomial, coefficient] : expansion)
    bytes += estimate_real_bytes(coefficient) + 64 * std::ssize(monomial.powers);
  return bytes;
}

const std::shared_ptr<std::atomic<long>>& get_symbolic_bytes() {
  thread_local const auto bytes = std::make_shared<std::atomic<long>>(0);
  return bytes;
}

void Interpreter::charge_node(const Node& node) const {
  const bool visits_all_states =
      node.type != Type::number || (!node.args.empty() && !is_pointwise(node.op));
  budget_.charge_steps(4 * settings_.bits.get_multiplication_steps() *
                       static_cast<double>(visits_all_states ? get_domain_size(node) : 1));
}

void Interpreter::charge_result(const Node& node, const Value& result) const {
  budget_.charge_steps(count_expansion_multiplications(result) *
                       settings_.bits.get_multiplication_steps() *
                       (has_category(node.op, OpCategory::curation) ? 30 : 1));
}

double Interpreter::estimate_value_bytes(const Node& node) const {
  // A table may have more states than a claim, and its memory may grow with them.
  const double entries =
      node.type == Type::set
          ? 1
          : std::min<double>(static_cast<double>(get_entry_count(node)), limits::max_claim_states);
  return (settings_.bits.get_enclosure_bytes() + exact_form_bytes) * entries;
}

}  // namespace trilemma
