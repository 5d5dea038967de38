#include "core/exact/limit_index.hpp"

#include <algorithm>
#include <numeric>

#include "core/exact/germ.hpp"
#include "core/language/system.hpp"

namespace trilemma {
namespace {

/// Each residue class costs one evaluation.
constexpr long max_index_modulus = 120;

}  // namespace

bool reads_value_with(const Interpreter& interpreter, const Node& node,
                      bool (*predicate)(const Real&)) {
  return std::ranges::any_of(node.free_slots, [&](Slot slot) {
    const Value* value = interpreter.find_slot_value(slot);
    if (const auto* number = std::get_if<Real>(value)) return predicate(*number);
    const auto* function = std::get_if<Function>(value);
    return function != nullptr && std::ranges::any_of(*function, predicate);
  });
}

Real make_late_index(Slot slot, long first, Bits bits) {
  // Pools use their slots as symbols, which are not negative.
  return Real::make_unbounded_integer(-1 - static_cast<int>(slot),
                                      Real(first).with_precision(bits));
}

long get_last_fact_round(const Interpreter& interpreter) {
  long round = 0;
  for (NodeId id = 0; id < interpreter.get_graph().nodes.size(); ++id) {
    if (const LoopAsymptotics* fact = interpreter.find_loop_fact(id))
      round = std::max(round, fact->first_round);
  }
  return round;
}

std::vector<long> get_index_moduli(const Interpreter& interpreter) {
  long period = 2;
  for (NodeId id = 0; id < interpreter.get_graph().nodes.size(); ++id) {
    const LoopAsymptotics* fact = interpreter.find_loop_fact(id);
    if (fact != nullptr && std::lcm(period, fact->period) <= max_index_modulus)
      period = std::lcm(period, fact->period);
  }
  return {1, period, 60};
}

void bind_residue_class(Interpreter& interpreter, Slot slot, long modulus, long residue) {
  interpreter.bind_slot(slot,
                        modulus * make_limit_index(interpreter.get_settings().bits) + residue);
}

Truth evaluate_eventually(Interpreter& interpreter, const Node& binder) {
  // Germs have one index, so they cannot take one limit after another.
  if (reads_value_with(interpreter, binder, depends_on_index)) return Truth::make_unknown();
  Truth result;
  for (const long modulus : get_index_moduli(interpreter)) {
    result = Truth::from_bool(true);
    for (long residue = 0; residue < modulus; ++residue) {
      bind_residue_class(interpreter, binder.slot, modulus, residue);
      const Truth truth = interpreter.evaluate_formula(binder.args.back());
      result = conjoin_unordered(result, truth);
      if (result.is_false()) return result;
      if (truth.is_decided() || truth.unrefuted) continue;
      if (residue + 1 < modulus) result = conjoin_unordered(result, Truth::make_unknown());
      break;
    }
    if (!result.may_be_true || result.is_true_or_unrefuted()) break;
  }
  return result;
}

Function evaluate_late_round(Interpreter& interpreter, NodeId loop, const Real& t,
                             std::size_t entry_count) {
  if (less(t, 0).is_true() || !equal(floor(t), t).may_be_true)
    return Function(entry_count, Real::make_undefined());
  const LoopAsymptotics* fact = interpreter.find_loop_fact(loop);
  if (fact == nullptr || !fact->compute_late_round || !t.is_integer() ||
      compute_germ_limit(t).infinity_sign <= 0 ||
      reads_value_with(interpreter, interpreter.get_graph()[loop], depends_on_index)) {
    return Function(entry_count, Real::make_indeterminate());
  }
  return fact->compute_late_round(interpreter, t);
}

Function evaluate_late_term(Interpreter& interpreter, NodeId system, const Real& t) {
  const SystemView view(interpreter.get_graph(), system);
  std::size_t entry_count = 0;
  for (std::size_t i = 0; i < view.get_size(); ++i)
    entry_count += interpreter.get_entry_count(view.get_start(i));
  const LoopAsymptotics* fact = interpreter.find_loop_fact(system);
  if (is_germ(t) || fact == nullptr || !t.is_integer() ||
      !less_equal(fact->first_round, t).is_true())
    return evaluate_late_round(interpreter, system, t, entry_count);
  // The facts about systems bound each entry by one interval.
  Function entries;
  for (const StateAsymptotics& entry : fact->asymptotics)
    entries.emplace_back(hull(entry.lower_scale, entry.upper_scale));
  return entries;
}

}  // namespace trilemma
