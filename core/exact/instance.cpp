#include "core/exact/instance.hpp"

#include <fmt/format.h>

#include "core/exact/distribution.hpp"
#include "core/language/input_error.hpp"
#include "core/language/reader.hpp"

namespace trilemma {
namespace {

Value convert_to_precision(Value value, Bits bits) {
  if (auto* number = std::get_if<Real>(&value)) *number = number->with_precision(bits);
  if (auto* function = std::get_if<Function>(&value)) {
    for (Real& entry : *function) entry = entry.with_precision(bits);
  }
  return value;
}

Truth is_finite(const Real& x) { return x.is_infinity() ? Truth::from_bool(false) : equal(x, x); }
Truth is_integral(const Real& x) {
  return x.is_integer() ? Truth::from_bool(true) : equal(floor(x), x);
}

}  // namespace

void bind_free_variables(Interpreter& interpreter, const Claim& claim, const Instance& instance) {
  for (std::size_t i = 0; i < claim.variables.size(); ++i) {
    if (claim.variables[i].pinned) continue;
    interpreter.bind_slot(
        claim.variables[i].slot,
        convert_to_precision(instance.values.at(i), interpreter.get_settings().bits));
  }
}

void bind_pinned_variables(Interpreter& interpreter, const Claim& claim) {
  for (const std::size_t i : claim.pinned_order) {
    interpreter.bind_slot(claim.variables[i].slot,
                          interpreter.evaluate_node(*claim.variables[i].pinned));
  }
}

Truth is_valid_for_kind(Interpreter& interpreter, const Variable& variable) {
  if (variable.kind == Kind::subset) return interpreter.evaluate_set(variable.node).definedness;
  if (get_type(variable.kind) == Type::function) {
    const Function& f = interpreter.evaluate_function(variable.node);
    const Node& node = interpreter.get_graph()[variable.node];
    if (f.size() != interpreter.get_entry_count(node)) return Truth::from_bool(false);
    Truth valid = Truth::from_bool(true);
    for (const Real& entry : f) {
      valid = conjoin_unordered(
          valid, conjoin_unordered(is_finite(entry),
                                   variable.kind == Kind::dist ? less_equal(0, entry) : valid));
    }
    // Lowering has already normalised the value of a pinned distribution.
    if (variable.kind != Kind::dist || variable.pinned) return valid;
    const long member_size =
        node.type == Type::family ? interpreter.get_settings().states : std::ssize(f);
    for (auto member = f.begin(); member != f.end(); member += member_size)
      valid = conjoin_unordered(valid, equal(sum(Function(member, member + member_size)), 1));
    return valid;
  }
  const Real& x = interpreter.evaluate_number(variable.node);
  switch (variable.kind) {
    case Kind::pool:
      return x.is_infinity() ? Truth::from_bool(variable.pinned.has_value())
                             : conjoin_unordered(is_integral(x), less_equal(2, x));
    case Kind::integer: return is_integral(x);
    case Kind::state:
      return conjoin_unordered(
          is_integral(x), conjoin_unordered(less_equal(0, x),
                                            less(x, static_cast<long>(interpreter.get_domain_size(
                                                        interpreter.get_graph()[variable.node])))));
    case Kind::real:
    case Kind::reward:
    case Kind::dist:
    case Kind::subset: break;
  }
  return is_finite(x);
}

Value read_constant(const Source& expression, Type type, int states, Bits bits, Budget& budget) {
  const Term term = read_term(expression);
  if (term.claim.graph[term.node].type != type ||
      (type == Type::number && term.claim.uses_states) ||
      (term.claim.states.max_count && term.claim.uses_states &&
       term.claim.states.max_count != states)) {
    throw InputError(
        fmt::format("{}: '{:.60}' is not of the right type", expression.name, expression.text));
  }
  return Interpreter(term.claim.graph, {states, bits}, budget).evaluate_node(term.node);
}

}  // namespace trilemma
