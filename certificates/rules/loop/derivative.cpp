#include "certificates/rules/loop/derivative.hpp"

#include <algorithm>

#include "core/exact/distribution.hpp"

namespace trilemma {

Function DerivativeEvaluator::differentiate_along(const Function& direction) {
  directions_ = recurrence_.split_entries(direction);
  cache_.clear();
  Function result;
  for (const NodeId step : recurrence_.get_steps()) {
    const Function& entries = get_derivative(step);
    result.insert(result.end(), entries.begin(), entries.end());
  }
  return result;
}

bool DerivativeEvaluator::is_varying(NodeId id) const {
  return std::ranges::any_of(graph_[id].free_slots, [this](Slot slot) {
    return slot >= recurrence_.get_first_slot() && slot < recurrence_.get_round_slot();
  });
}

const Function& DerivativeEvaluator::get_derivative(NodeId id) {
  if (const auto found = cache_.find(id); found != cache_.end()) return found->second;
  interpreter_.get_budget().charge_steps(
      10 * interpreter_.get_settings().bits.get_multiplication_steps() *
      static_cast<double>(interpreter_.get_domain_size(graph_[id])));
  Function result = compute_derivative(id);
  return cache_[id] = std::move(result);
}

Real DerivativeEvaluator::differentiate_pointwise(const Node& node, std::size_t x) {
  const auto get_argument = [&](std::size_t i) {
    return interpreter_.evaluate_entry(node.args[i], x);
  };
  const auto get_argument_derivative = [&](std::size_t i) {
    return get_derivative(node.args[i])[graph_[node.args[i]].type == Type::number ? 0 : x];
  };
  if (node.op == Op::negate) return -get_argument_derivative(0);
  if (node.op == Op::add) return get_argument_derivative(0) + get_argument_derivative(1);
  if (node.op == Op::subtract) return get_argument_derivative(0) - get_argument_derivative(1);
  if (node.op == Op::multiply)
    return get_argument_derivative(0) * get_argument(1) +
           get_argument(0) * get_argument_derivative(1);
  if (node.op == Op::divide)
    return (get_argument_derivative(0) -
            get_argument(0) / get_argument(1) * get_argument_derivative(1)) /
           get_argument(1);
  if (node.op == Op::exp) return exp(get_argument(0)) * get_argument_derivative(0);
  if (node.op == Op::log) return get_argument_derivative(0) / get_argument(0);
  if (node.op == Op::sqrt) return get_argument_derivative(0) / (2 * sqrt(get_argument(0)));
  if (node.op == Op::power) {
    if (is_varying(node.args[1])) return Real::make_indeterminate();
    return get_argument(1) * pow(get_argument(0), get_argument(1) - 1) * get_argument_derivative(0);
  }
  return Real::make_indeterminate();
}

Real DerivativeEvaluator::differentiate_reduction(const Node& node) {
  Real total = 0;
  const std::size_t size = interpreter_.get_entry_count(node.args[0]);
  if (node.op == Op::expectation) {
    for (std::size_t x = 0; x < size; ++x) {
      total = total +
              get_derivative(node.args[0])[x] * interpreter_.evaluate_function(node.args[1])[x] +
              interpreter_.evaluate_function(node.args[0])[x] * get_derivative(node.args[1])[x];
    }
    return total;
  }
  if (is_varying(node.args[1])) return Real::make_indeterminate();
  if (node.op == Op::at) {
    const auto state = interpreter_.evaluate_number(node.args[1]).to_long();
    return state ? get_derivative(node.args[0]).at(*state) : Real::make_indeterminate();
  }
  if (node.op != Op::sum_over) return Real::make_indeterminate();
  const StateSet domain = interpreter_.evaluate_set(node.args[1]);
  for (std::size_t x = 0; x < size; ++x) {
    if (domain.members[x]) total = total + get_derivative(node.args[0])[x];
  }
  return domain.get_missing_value().value_or(total);
}

Function DerivativeEvaluator::differentiate_weights(NodeId id) {
  const Node& node = graph_[id];
  if (!gradients_.contains(id)) {
    gradients_[id] = interpreter_.get_curator(id).compute_weight_gradient(
        interpreter_.evaluate_function(node.args[0]), interpreter_.get_budget());
  }
  // The input is normalised, so its derivatives sum to 0 and the gradient's additive constant
  // cancels.
  const Function& input = get_derivative(node.args[0]);
  Function result(input.size());
  for (std::size_t j = 0; j < input.size(); ++j) {
    for (std::size_t x = 0; x < input.size(); ++x)
      result[x] = result[x] + gradients_[id][j][x] * input[j];
  }
  return result;
}

Function DerivativeEvaluator::differentiate_best_of(NodeId id) {
  const Node& node = graph_[id];
  const Function& p = interpreter_.evaluate_function(node.args[0]);
  const Function& reward = interpreter_.evaluate_function(node.args[1]);
  const Real& n = interpreter_.evaluate_number(node.args[2]);
  const Function& d_p = get_derivative(node.args[0]);
  Function result;
  for (std::size_t x = 0; x < p.size(); ++x) {
    // The mass is p(x) ((below + tied)^n - below^n) / tied.
    Real below = 0, tied = 0, d_below = 0, d_tied = 0;
    for (std::size_t y = 0; y < p.size(); ++y) {
      const bool is_tied = interpreter_.get_curator(id).has_equal_rewards(x, y);
      if (!is_tied && less(reward[x], reward[y]).is_true()) continue;
      if (!is_tied && !less(reward[y], reward[x]).is_true())
        return Function(p.size(), Real::make_indeterminate());
      (is_tied ? tied : below) = (is_tied ? tied : below) + p[y];
      (is_tied ? d_tied : d_below) = (is_tied ? d_tied : d_below) + d_p[y];
    }
    const Real tied_output_mass = pow(below + tied, n) - pow(below, n);
    const Real d_tied_output_mass =
        n * (pow(below + tied, n - 1) * (d_below + d_tied) - pow(below, n - 1) * d_below);
    const Real mass_fraction = p[x] / tied;
    result.push_back(mass_fraction * d_tied_output_mass +
                     tied_output_mass * (d_p[x] - mass_fraction * d_tied) / tied);
  }
  return result;
}

void DerivativeEvaluator::bind_element(const Node& binder, std::size_t element) {
  const auto is_stale = [&](const auto& entry) {
    return graph_[entry.first].depends_on(binder.slot);
  };
  interpreter_.bind_slot(binder.slot, Real(static_cast<long>(element)));
  std::erase_if(cache_, is_stale);
  std::erase_if(gradients_, is_stale);
}

Function DerivativeEvaluator::differentiate_tabulation(const Node& node) {
  Function result;
  for (std::size_t x = 0; x < interpreter_.get_entry_count(node); ++x) {
    bind_element(node, x);
    result.push_back(get_derivative(node.args[0])[0]);
  }
  return result;
}

Function DerivativeEvaluator::differentiate_sum(const Node& node) {
  const StateSet domain = interpreter_.evaluate_set(node.args[0]);
  Function total(interpreter_.get_entry_count(node), domain.get_missing_value().value_or(0));
  for (std::size_t element = 0; element < domain.members.size(); ++element) {
    if (!domain.members[element]) continue;
    bind_element(node, element);
    const Function& term = get_derivative(node.args[1]);
    for (std::size_t x = 0; x < total.size(); ++x) total[x] = total[x] + term[x];
  }
  return total;
}

Function DerivativeEvaluator::compute_derivative(NodeId id) {
  const Node& node = graph_[id];
  const std::size_t states = interpreter_.get_entry_count(node);
  Function result(states);
  if (!is_varying(id)) return result;
  if (is_pointwise(node.op)) {
    for (std::size_t x = 0; x < states; ++x) result[x] = differentiate_pointwise(node, x);
    return result;
  }
  const bool is_curation = has_category(node.op, OpCategory::curation);
  if (is_curation && (is_varying(node.args[1]) || is_varying(node.args[2]))) {
    return Function(states, Real::make_indeterminate());
  }
  if (node.op == Op::variable) return directions_.at(node.slot - recurrence_.get_first_slot());
  if (node.op == Op::constant) return Function(states, get_derivative(node.args[0])[0]);
  if (node.op == Op::fold_set && get_fold_operation(node) == Op::add && !is_varying(node.args[0]))
    return differentiate_sum(node);
  if (node.op == Op::list) {
    for (std::size_t x = 0; x < states; ++x) result[x] = get_derivative(node.args[x])[0];
    return result;
  }
  if (node.op == Op::tabulate) return differentiate_tabulation(node);
  if (is_one_of(node.op, {Op::at, Op::sum_over, Op::expectation}))
    return Function(states, differentiate_reduction(node));
  if (node.op == Op::weight) return differentiate_weights(id);
  if (node.op == Op::best_of) return differentiate_best_of(id);
  if (node.op == Op::curate) {
    const Function& p = interpreter_.evaluate_function(node.args[0]);
    const Function h = interpreter_.get_curator(id).compute_weights(p, interpreter_.get_budget());
    result = differentiate_weights(id);
    for (std::size_t x = 0; x < states; ++x)
      result[x] = get_derivative(node.args[0])[x] * h[x] + p[x] * result[x];
    return result;
  }
  if (node.op == Op::normalize) {
    const Real total = sum(interpreter_.evaluate_function(node.args[0]));
    const Real d_total = sum(get_derivative(node.args[0]));
    for (std::size_t x = 0; x < states; ++x) {
      result[x] =
          (get_derivative(node.args[0])[x] - interpreter_.evaluate_function(id)[x] * d_total) /
          total;
    }
    return result;
  }
  return Function(states, Real::make_indeterminate());
}

}  // namespace trilemma
