#include "properties/audit/model_values.hpp"

#include <algorithm>

#include "core/exact/instance.hpp"
#include "core/extensions/evaluation.hpp"
#include "core/kernels/arb_weights.hpp"

namespace trilemma {
namespace {

/// Each precision level has four times the bits of the previous level.
constexpr std::size_t precision_level_count = 3;
constexpr long guard_bits = 24;

void bind_variable(Interpreter& interpreter, const Variable& variable, const Value& value) {
  const auto* number = std::get_if<Real>(&value);
  interpreter.bind_slot(variable.slot, number != nullptr
                                           ? number->with_precision(interpreter.get_settings().bits)
                                           : value);
}

}  // namespace

ModelValues::ModelValues(const Claim& claim, const Game& game, Pools pools, Bits bits,
                         Budget& budget)
    : claim_(claim), game_(game), pools_(pools), bits_(bits), budget_(budget) {}

NodeId ModelValues::find_node(const std::string& name) const {
  if (const Variable* variable = claim_.find_variable(name)) return variable->node;
  return std::ranges::find(claim_.definitions, name, &NamedNode::name)->node;
}

Interpreter& ModelValues::get_interpreter(std::size_t level) {
  if (level < interpreters_.size()) return interpreters_[level];
  const Bits bits{(std::max(bits_.count, 40L) + guard_bits) << (2 * level)};
  const auto states = static_cast<int>(game_.size());
  budget_.charge_steps(30 * states * bits.get_multiplication_steps());
  std::map<std::string, Value> values{{"r_O", game_.owner().r(bits)},
                                      {"r_P", game_.public_reward().r(bits)},
                                      {"p0", game_.compute_initial_distribution(bits)},
                                      {"K", pools_.K.to_real()},
                                      {"M", pools_.M.to_real()}};
  Instance instance{states};
  for (const Variable& variable : claim_.variables) {
    const Value unknown =
        variable.kind == Kind::subset
            ? Value(StateSet{std::vector<bool>(game_.size()), Truth::make_unknown()})
            : Value(Real::make_indeterminate());
    instance.values.push_back(values.try_emplace(variable.name, unknown).first->second);
  }
  Interpreter interpreter(claim_.graph, {states, bits, 0, prepare_arb_weights}, budget_);
  bind_instance(interpreter, claim_, instance);
  for (const auto& [name, value] : assigned_values_)
    bind_variable(interpreter, *claim_.find_variable(name), value);
  return interpreters_.emplace_back(std::move(interpreter));
}

void ModelValues::set_variable(const std::string& variable, const Value& value) {
  assigned_values_.insert_or_assign(variable, value);
  for (Interpreter& interpreter : interpreters_)
    bind_variable(interpreter, *claim_.find_variable(variable), value);
}

bool ModelValues::depends_on(const std::string& name, const std::string& variable) const {
  return claim_.depends_on(find_node(name), *claim_.find_variable(variable));
}

Real ModelValues::evaluate_number(const std::string& name) {
  Real value;
  evaluate_until_decided([&](Interpreter& interpreter) {
    value = interpreter.evaluate_number(find_node(name));
    const bool is_resolved =
        value.is_undefined() || value.get_enclosure().is_accurate_to(bits_ + 1);
    return is_resolved ? Truth::from_bool(true) : Truth::make_unknown();
  });
  return value;
}

Truth ModelValues::evaluate_truth(const std::string& name) {
  return evaluate_until_decided(
      [&](Interpreter& interpreter) { return interpreter.evaluate_formula(find_node(name)); });
}

Truth ModelValues::decide_predicate(const std::function<Truth(const NumberLookup&)>& predicate) {
  return evaluate_until_decided([&](Interpreter& interpreter) {
    return predicate(
        [&](const std::string& name) { return interpreter.evaluate_number(find_node(name)); });
  });
}

Truth ModelValues::evaluate_until_decided(const std::function<Truth(Interpreter&)>& predicate) {
  Truth result;
  for (std::size_t level = 0; level < precision_level_count && !result.is_decided(); ++level)
    result = predicate(get_interpreter(level));
  return result;
}

}  // namespace trilemma
