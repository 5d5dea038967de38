#include "core/exact/exact_system.hpp"

#include "core/exact/combinatorics.hpp"
#include "core/exact/distribution.hpp"

namespace trilemma {
namespace {

std::string describe_missing_value(const Real& missing) {
  return missing.is_undefined() ? "undefined" : "unknown";
}

}  // namespace

Function ExactSystem::evaluate_parts(NodeId (SystemView::*get_part)(std::size_t) const) const {
  Function values;
  for (std::size_t i = 0; i < view_.get_size(); ++i) {
    const NodeId part = (view_.*get_part)(i);
    for (std::size_t x = 0; x < interpreter_.get_entry_count(part); ++x)
      values.push_back(interpreter_.evaluate_entry(part, x));
  }
  return values;
}

Function ExactSystem::evaluate_start() const { return evaluate_parts(&SystemView::get_start); }

Value ExactSystem::get_component(const Function& values, std::size_t index) const {
  auto first = values.begin();
  for (std::size_t i = 0; i < index; ++i)
    first += static_cast<long>(interpreter_.get_entry_count(view_.get_start(i)));
  const NodeId start = view_.get_start(index);
  if (interpreter_.get_graph()[start].type == Type::number) return *first;
  return Function(first, first + static_cast<long>(interpreter_.get_entry_count(start)));
}

void ExactSystem::bind_round(const Function& values, const Real& round) const {
  for (std::size_t i = 0; i < view_.get_size(); ++i)
    interpreter_.bind_slot(view_.get_value_slot(i), get_component(values, i));
  interpreter_.bind_slot(view_.get_round_slot(), round);
}

Function ExactSystem::evaluate_steps(const Function& values) const {
  Function next = evaluate_parts(&SystemView::get_step);
  // As in a loop, all rounds of a recurrence after an undefined one are undefined.
  for (long i = 0, first = 0; i < static_cast<long>(view_.get_size()); ++i) {
    const auto count = static_cast<long>(interpreter_.get_entry_count(view_.get_start(i)));
    const Function previous(values.begin() + first, values.begin() + first + count);
    if (const auto missing = propagate_missing_value(previous))
      std::fill_n(next.begin() + first, count, *missing);
    first += count;
  }
  return next;
}

Function ExactSystem::apply_step(const Function& values, const Real& round) const {
  bind_round(values, round);
  return evaluate_steps(values);
}

Real ExactSystem::make_constant(long value) const {
  return Real(value).with_precision(interpreter_.get_settings().bits);
}

void ExactSystem::add_product(Real& total, const Real& weight, const Real& term) const {
  interpreter_.get_budget().charge_steps(
      16 * interpreter_.get_settings().bits.get_multiplication_steps());
  total = total + weight * term;
}

void ExactSystem::exclude_limit(Real& limit, const Real& first, const Real& second) {
  if (limit.is_undefined()) return;
  limit = equal(first, second).is_false() ? Real::make_undefined() : Real::make_indeterminate();
}

std::optional<Real> ExactSystem::find_missing_sample(std::size_t index) const {
  const Real size = interpreter_.evaluate_number(view_.get_sample_size(index));
  Function operands = interpreter_.evaluate_function(view_.get_sample_source(index));
  operands.push_back(size);
  if (auto missing = propagate_missing_value(operands)) return missing;
  if (less(size, 1).is_true() || equal(floor(size), size).is_false()) return Real::make_undefined();
  if (!size.to_long()) throw UnknownDraws();
  return std::nullopt;
}

std::optional<std::string> ExactSystem::make_key(const Function& values,
                                                 const std::string& sample_key) const {
  std::string key;
  bool is_exact = true;
  for (const Real& value : values) {
    if (value.is_infinity()) {
      key += "inf,";
      continue;
    }
    const auto missing = propagate_missing_value(value);
    is_exact = is_exact && (missing || value.is_exact());
    key += (missing ? describe_missing_value(*missing)
                    : (value.is_exact() ? value.to_literal() : "")) +
           ",";
  }
  if (is_exact) return key;
  // Inexact values are equal if they are the same function of the same samples.
  for (std::size_t i = 0; i < view_.get_size(); ++i) {
    const Node& step = interpreter_.get_graph()[view_.get_step(i)];
    for (Slot slot = view_.get_value_slot(0); slot <= view_.get_round_slot(); ++slot) {
      if (step.depends_on(slot)) return std::nullopt;
    }
  }
  return key + sample_key;
}

void ExactSystem::add_successors(const Function& values, std::size_t index, const Real& probability,
                                 const std::string& sample_key,
                                 std::vector<Successor<Real>>& successors) const {
  if (index == view_.get_size()) {
    if (successors.size() >= max_chain_states) throw UnknownDraws();
    const Function next = evaluate_steps(values);
    successors.push_back({next, probability, make_key(next, sample_key)});
    return;
  }
  if (!view_.has_sample(index))
    return add_successors(values, index + 1, probability, sample_key, successors);
  const Function source = interpreter_.evaluate_function(view_.get_sample_source(index));
  // The step may not read a sample that has no value.
  if (const auto missing = find_missing_sample(index)) {
    interpreter_.bind_slot(view_.get_sample_slot(index), Function(source.size(), *missing));
    return add_successors(values, index + 1, probability,
                          sample_key + describe_missing_value(*missing), successors);
  }
  const long size = interpreter_.evaluate_number(view_.get_sample_size(index)).to_long().value();
  std::vector<bool> is_possible;
  for (const Real& mass : source) is_possible.push_back(!mass.is_zero());
  visit_count_vectors(size, is_possible, max_chain_states, [&](const std::vector<long>& counts) {
    Function sample;
    Real product = probability;
    std::string key = sample_key;
    long drawn_count = 0;
    for (std::size_t x = 0; x < counts.size(); ++x) {
      sample.push_back(make_constant(counts[x]) / size);
      key += std::to_string(counts[x]) + ",";
      drawn_count += counts[x];
      if (counts[x] == 0) continue;
      product = product * pow(source[x], counts[x]) *
                compute_binomial(make_constant(drawn_count), counts[x], interpreter_.get_budget());
    }
    interpreter_.bind_slot(view_.get_sample_slot(index), sample);
    add_successors(values, index + 1, product, key, successors);
  });
}

std::vector<Successor<Real>> ExactSystem::list_successors(const Function& values,
                                                          long round) const {
  bind_round(values, make_constant(round));
  std::vector<Successor<Real>> successors;
  add_successors(values, 0, make_constant(1), "", successors);
  reserve_entries(successors.size() * values.size());
  return successors;
}

}  // namespace trilemma
