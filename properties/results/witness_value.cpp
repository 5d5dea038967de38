#include "properties/results/witness_value.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "certificates/rules/loop/recurrence.hpp"
#include "core/language/input_error.hpp"
#include "core/language/reader.hpp"
#include "properties/provers/loop/loop_facts.hpp"

namespace trilemma {
namespace {

bool is_resolved(const Value& value) {
  const auto is_accurate = [](const Real& x) {
    return x.is_exact() || x.is_undefined() || x.is_infinity() ||
           x.get_enclosure().is_accurate_to({70});
  };
  if (const auto* truth = std::get_if<Truth>(&value)) return truth->is_decided();
  if (const auto* set = std::get_if<StateSet>(&value)) return set->definedness.is_decided();
  if (const auto* number = std::get_if<Real>(&value)) return is_accurate(*number);
  return std::ranges::all_of(std::get<Function>(value), is_accurate);
}

}  // namespace

std::pair<Value, Type> evaluate_at_witness(const Verified& verified, const Source& expression,
                                           Budget& budget) {
  if (verified.certificate().strategy) {
    throw InputError(
        "this certificate covers every choice of the 'exists' variables, so it has no single "
        "instance; 'trilemma explain' prints its cases");
  }
  const Term term = read_term(expression, verified.certificate().source);
  const Type type = term.claim.graph[term.node].type;
  if (type == Type::loop) throw InputError("a loop has no single value; ask for p[t] or limit(p)");
  InstanceProof proof = verified.certificate().instance;
  if (!term.claim.states.contains_count(proof.states))
    throw InputError(
        fmt::format("the expression does not allow the witness's state count of {}", proof.states));
  proof.horizon = std::max(proof.horizon, 16L);
  const std::vector<bool> is_reachable = find_reachable_nodes(term.claim.graph, {term.node});
  for (proof.bits = std::max(proof.bits, Bits{128});; proof.bits.count *= 2) {
    Interpreter interpreter = load_instance(term.claim, proof, budget);
    for (const NamedNode& loop : list_recurrences(term.claim)) {
      if (is_reachable[loop.node] && interpreter.find_loop_fact(loop.node) == nullptr &&
          !is_resolved(interpreter.evaluate_node(term.node))) {
        search::find_loop_fact(interpreter, loop, 100);
      }
    }
    if (is_resolved(interpreter.evaluate_node(term.node)) || proof.bits.count >= 512)
      return {interpreter.evaluate_node(term.node), type};
  }
}

}  // namespace trilemma
