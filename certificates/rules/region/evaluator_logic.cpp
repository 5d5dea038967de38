#include <algorithm>
#include <bit>
#include <stdexcept>

#include "certificates/rules/region/evaluator.hpp"

namespace trilemma::proof {
namespace {

/// The signs of rhs - lhs for which `comparison` is true.
Signs get_satisfying_signs(Op comparison) {
  if (comparison == Op::equal) return sign::zero;
  if (comparison == Op::less) return sign::positive;
  if (comparison == Op::less_equal) return sign::nonnegative;
  throw std::logic_error("the comparison has no satisfying signs");
}

/// Whether some case evaluates to `deciding_value`. That takes precedence over an undefined case.
template <typename Case>
bool has_deciding_case(bool deciding_value, std::size_t count, const Case& evaluate_case) {
  bool has_undefined_case = false;
  for (std::size_t i = 0; i < count; ++i) {
    try {
      if (evaluate_case(i) == deciding_value) return true;
    } catch (const UndefinedValue&) {
      has_undefined_case = true;
    }
  }
  if (has_undefined_case) throw UndefinedValue();
  return false;
}

bool is_numeric(Type type) { return type == Type::number || type == Type::function; }

}  // namespace

StateMask RegionEvaluator::evaluate_set(NodeId id) {
  Versioned<StateMask>& cached = sets_[id];
  if (!versions_.is_entry_valid(graph_[id], cached.version)) {
    budget_.charge_steps(100);
    cached.content = std::get<StateMask>(compute_node(resolve_node(id), 0));
    cached.version = versions_.get_current_version();
  }
  return cached.content;
}

StateMask RegionEvaluator::evaluate_argmax(const Node& node) {
  const StateMask domain = evaluate_set(node.args[1]);
  if (domain == 0) throw UndefinedValue();
  StateMask maximisers = 0;
  Number max_value;
  for (std::size_t x = 0; x < states_; ++x) {
    if (!has_state(domain, x)) continue;
    const Number current_value = evaluate_number(node.args[0], x);
    const Number difference_to_max =
        max_value ? domain_.subtract(current_value, max_value) : domain_.make_constant(1);
    if (domain_.has_sign(difference_to_max, sign::positive)) {
      maximisers = 1U << x;
      max_value = current_value;
    } else if (domain_.has_sign(difference_to_max, sign::nonnegative)) {
      maximisers |= 1U << x;
    }
  }
  return maximisers;
}

StateMask RegionEvaluator::evaluate_support(NodeId id) {
  const Node& node = graph_[id];
  // Weights are positive on the support, so they only need to be defined.
  if (node.op == Op::curate || (node.op == Op::best_of && evaluate_pool_size(node))) {
    const auto is_universal_of_kind = [this](NodeId arg, Kind kind) {
      const auto index = find_variable_index(graph_[resolve_node(arg)]);
      return index && claim_.variables[*index].kind == kind;
    };
    // A universal reward or pool is always defined, which avoids a case split on it.
    if (!is_universal_of_kind(node.args[1], Kind::reward)) evaluate_function(node.args[1]);
    if (!is_universal_of_kind(node.args[2], Kind::pool)) evaluate_pool_size(node);
    return evaluate_support(node.args[0]);
  }
  StateMask members = 0;
  for (std::size_t x = 0; x < states_; ++x) {
    if (domain_.has_sign(evaluate_number(id, x), sign::positive)) members |= 1U << x;
  }
  return members;
}

StateMask RegionEvaluator::compute_filter(const Node& node) {
  StateMask members = 0;
  const Bindings cases = enumerate_bindings(node);
  for (std::size_t i = 0; i < cases.count; ++i) {
    const Binding binding = cases.at(i);
    bind_slot(node.slot, binding);
    if (evaluate_formula(node.args[1])) members |= 1U << binding.state;
  }
  return members;
}

StateMask RegionEvaluator::combine_sets(const Node& node,
                                        StateMask (*combine)(StateMask, StateMask)) {
  const StateMask a = evaluate_set(node.args[0]);
  return combine(a, evaluate_set(node.args[1]));
}

RegionEvaluator::Bindings RegionEvaluator::enumerate_bindings(const Node& quantifier) {
  if (is_one_of(quantifier.op, {Op::forall_range, Op::exists_range})) {
    const long first =
        -require_integer(domain_.floor(domain_.negate(evaluate_number(quantifier.args[0]))));
    const long last = require_integer(domain_.floor(evaluate_number(quantifier.args[1])));
    return {static_cast<std::size_t>(std::max(last - first + 1, 0L)), [this, first](std::size_t i) {
              return Binding{{domain_.make_constant(first + static_cast<long>(i))}};
            }};
  }
  const StateMask domain = evaluate_set(quantifier.args[0]);
  return {static_cast<std::size_t>(std::popcount(domain)), [domain](std::size_t i) {
            StateMask remaining_states = domain;
            for (; i > 0; --i) remaining_states &= remaining_states - 1;
            return Binding{.state = static_cast<std::size_t>(std::countr_zero(remaining_states))};
          }};
}

Number RegionEvaluator::compute_difference(const Node& comparison, std::size_t x) {
  const Number left = evaluate_number(comparison.args[0], x);
  return domain_.subtract(evaluate_number(comparison.args[1], x), left);
}

std::size_t RegionEvaluator::count_compared_entries(const Node& comparison) const {
  return graph_[comparison.args[0]].type == Type::function ? states_ : 1;
}

bool RegionEvaluator::evaluate_comparison(const Node& node) {
  const Type type = graph_[node.args[0]].type;
  if (is_numeric(type)) {
    return !has_deciding_case(false, count_compared_entries(node), [&](std::size_t x) {
      return domain_.has_sign(compute_difference(node, x), get_satisfying_signs(node.op));
    });
  }
  const auto evaluate_operand = [&](NodeId id) {
    return type == Type::set ? evaluate_set(id) : evaluate_state(id);
  };
  const auto left = evaluate_operand(node.args[0]);
  return left == evaluate_operand(node.args[1]);
}

bool RegionEvaluator::compute_membership(const Node& node) {
  const std::size_t x = evaluate_state(node.args[0]);
  return has_state(evaluate_set(node.args[1]), x);
}

bool RegionEvaluator::has_case_with_outcome(const Node& quantifier, bool outcome) {
  const Bindings cases = enumerate_bindings(quantifier);
  return has_deciding_case(outcome, cases.count, [&](std::size_t i) {
    bind_slot(quantifier.slot, cases.at(i));
    return evaluate_formula(quantifier.args.back());
  });
}

bool RegionEvaluator::evaluate_formula(NodeId id) {
  budget_.charge_steps(100);
  return std::get<bool>(compute_node(resolve_node(id), 0));
}

bool RegionEvaluator::prove_formula(NodeId id) {
  budget_.charge_steps(100);
  const NodeId formula = resolve_node(id);
  const Node& node = graph_[formula];
  if (is_comparison(node.op) && is_numeric(graph_[node.args[0]].type)) {
    for (std::size_t x = 0; x < count_compared_entries(node); ++x) {
      if (!domain_.is_sign_certain(compute_difference(node, x), get_satisfying_signs(node.op)))
        return false;
    }
    return true;
  }
  if (node.op == Op::conjunction) return prove_formula(node.args[0]) && prove_formula(node.args[1]);
  if (node.op == Op::disjunction)
    return evaluate_formula(node.args[0]) || prove_formula(node.args[1]);
  if (is_one_of(node.op, {Op::forall_state, Op::forall_range})) {
    const Bindings cases = enumerate_bindings(node);
    for (std::size_t i = 0; i < cases.count; ++i) {
      bind_slot(node.slot, cases.at(i));
      if (!prove_formula(node.args.back())) return false;
    }
    return true;
  }
  if (node.op == Op::forall_round) return prove_all_rounds(node);
  return evaluate_formula(formula);
}

}  // namespace trilemma::proof
