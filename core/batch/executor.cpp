#include "core/batch/executor.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <stdexcept>
#include <string>

namespace trilemma::batch {
namespace {

/// The cost in steps of one pass over the lanes (see Budget).
constexpr double steps_per_pass = 40;

double binomial_cdf(double n, double v, double k, Budget& budget) {
  if (!(n >= 0 && n == std::floor(n) && v >= 0 && v <= 1 && k == k) || n > 1e7) return NAN;
  k = std::floor(k);
  if (k < 0 || k >= n || v == 0 || v == 1) return k >= n || (k >= 0 && v == 0) ? 1 : 0;
  // Sum the tail that does not contain the mode; its terms decrease with distance from k.
  const bool upper = k > n * v;
  const double probability = upper ? 1 - v : v;
  double i = upper ? n - k - 1 : k;
  int sign = 0;
  double term =
      std::exp(::lgamma_r(n + 1, &sign) - ::lgamma_r(i + 1, &sign) - ::lgamma_r(n - i + 1, &sign) +
               i * std::log(probability) + (n - i) * (upper ? std::log(v) : std::log1p(-v)));
  double total = 0;
  while (i >= 0 && term > 1e-17 * total) {
    total += term;
    term *= i / (n - i + 1) * (upper ? v : 1 - v) / probability;
    --i;
  }
  budget.charge_steps(200 + 30 * std::sqrt(n));
  return upper ? 1 - total : total;
}

/// 1 where the formula is true, 0 where it is false, and NaN where that is uncertain.
void compute_indicator(const Margins& formula, Lanes& out) {
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    out.value[lane] = formula.uncertainty[lane] > uncertainty_level::tie
                          ? NAN
                          : (formula.margin[lane] > 0 ? 1.0 : 0.0);
  }
  out.error_scale.fill(0);
}

/// Intersects `out` with `member`. Outside `member` the result is NaN where `pivot` is NaN.
void intersect_membership(const Lanes& member, const Doubles& pivot, Lanes& out) {
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    out.value[lane] =
        member.value[lane] == 0 ? 0 * pivot[lane] : member.value[lane] * out.value[lane];
  }
}

void fill_literal(const std::string& text, Lanes& out) {
  const double value = std::strtod(text.c_str(), nullptr);
  const bool is_exact_integer =
      text.size() < 16 && text.find_first_not_of("0123456789") == std::string::npos;
  out.fill(value < 1e300 ? value : NAN, is_exact_integer ? 0 : value + 1e-285);
}

void fill_membership(double membership, std::span<Lanes> out) {
  for (Lanes& evaluate_entry : out) evaluate_entry.fill(membership, 0);
}

}  // namespace

Executor::Executor(const Graph& graph, Budget& budget)
    : graph_(graph),
      budget_(budget),
      versions_(graph),
      slots_(graph.slot_names.size()),
      slot_storage_(graph.slot_names.size()),
      results_(graph.nodes.size()) {}

void Executor::start_batch(Settings settings) {
  settings_ = std::move(settings);
  active_.set();
  versions_.invalidate_all_entries();
  first_failure_.fill(0);
}

std::span<Lanes> Executor::assign_slot(Slot slot, std::size_t entries) {
  slot_storage_[slot].resize(entries);
  slots_[slot] = slot_storage_[slot];
  versions_.invalidate_slot(slot);
  return slot_storage_[slot];
}

std::span<Lanes> Executor::assign_variable(NodeId variable) {
  return assign_slot(graph_[variable].slot, get_entry_count(graph_[variable]));
}

std::span<const Lanes> Executor::evaluate_values(NodeId id) {
  const Node& node = graph_[id];
  if (node.op == Op::variable) return slots_[node.slot];
  Result& result = results_[id];
  // A pinned table can have thousands of literals, which no batch changes.
  if (node.op == Op::literal && result.time > 0) return result.entries;
  if (!versions_.is_entry_valid(node, result.time)) update_result(node, result);
  return result.entries;
}

void Executor::update_result(const Node& node, Result& result) {
  budget_.charge_steps(steps_per_pass * static_cast<double>(is_pointwise(node.op)
                                                                ? get_entry_count(node)
                                                                : get_domain_size(node)));
  if (node.type == Type::formula) throw std::logic_error("not a number or a function");
  result.entries = select_entries(node);
  if (result.entries.empty()) {
    result.values.resize(get_entry_count(node));
    compute_node(node, result);
    result.entries = result.values;
  }
  result.time = versions_.get_current_version();
}

std::span<const Lanes> Executor::select_entries(const Node& node) {
  if (node.op == Op::round) return select_round(node);
  if (node.op != Op::at) return {};
  const auto f = evaluate_values(node.args[0]);
  const Doubles& state = evaluate_number(node.args[1]).value;
  if (!(state[0] >= 0) || !is_uniform(state)) return {};
  return f.subspan(static_cast<std::size_t>(state[0]), 1);
}

const Margins& Executor::evaluate_formula(NodeId id) {
  Result& result = results_[id];
  if (!versions_.is_entry_valid(graph_[id], result.time)) {
    budget_.charge_steps(2 * steps_per_pass);
    if (graph_[id].type != Type::formula) throw std::logic_error("not a formula");
    result.formula.resize(1);
    compute_node(graph_[id], result);
    result.time = versions_.get_current_version();
  }
  return result.formula[0];
}

std::span<const Lanes> Executor::evaluate_operand(NodeId id) {
  return evaluate_values(graph_[id].op == Op::constant ? graph_[id].args[0] : id);
}

const Lanes& Executor::evaluate_entry(NodeId id, std::size_t state) {
  return get_operand_entry(evaluate_operand(id), state);
}

void Executor::compute_pointwise(const Node& node, PointwiseOp op, std::span<Lanes> out) {
  if (is_one_of(node.op, {Op::divide, Op::power, Op::exp, Op::log, Op::sqrt}))
    budget_.charge_steps(2 * steps_per_pass * static_cast<double>(out.size()));
  const auto a = evaluate_operand(node.args.front());
  const auto b = evaluate_operand(node.args.back());
  for (std::size_t x = 0; x < out.size(); ++x)
    apply_pointwise(op, get_operand_entry(a, x), get_operand_entry(b, x), out[x]);
}

void Executor::compute_binomial_cdf(const Node& node, std::span<Lanes> out) {
  for (std::size_t x = 0; x < out.size(); ++x) {
    const Lanes& a = evaluate_entry(node.args[0], x);
    const Lanes& b = evaluate_entry(node.args[2], x);
    const Lanes& v = evaluate_entry(node.args[1], x);
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const double n = a.value[lane];
      const double k = b.value[lane];
      const bool near_step =
          b.error_scale[lane] > 0 && std::abs(k - std::round(k)) <= tolerance * b.error_scale[lane];
      out[x].value[lane] =
          active_[lane] && !near_step ? binomial_cdf(n, v.value[lane], k, budget_) : NAN;
      out[x].error_scale[lane] = (out[x].value[lane] + min_mass) * (8 + n * std::log1p(n));
    }
  }
}

void Executor::compute_choice(const Node& node, std::span<Lanes> out) {
  Lanes condition;
  compute_indicator(evaluate_formula(node.args[0]), condition);
  for (std::size_t x = 0; x < out.size(); ++x) {
    const Lanes& a = evaluate_entry(node.args[1], x);
    const Lanes& b = evaluate_entry(node.args[2], x);
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const Lanes& branch = condition.value[lane] == 1 ? a : b;
      out[x].value[lane] = branch.value[lane] + 0 * condition.value[lane];
      out[x].error_scale[lane] = branch.error_scale[lane];
    }
  }
}

void Executor::compute_extremum(const Node& node, PointwiseOp op, Lanes& out) {
  const auto f = evaluate_values(node.args[0]);
  if (graph_[node.args[1]].op == Op::all_states) {
    out = f[0];
    for (const Lanes& term : f.subspan(1)) apply_pointwise(op, out, term, out);
    return;
  }
  const auto domain = evaluate_values(node.args[1]);
  // A sentinel value that no member can have marks the lanes with no member so far.
  const double sentinel = op == PointwiseOp::min ? 0.9e300 : -0.9e300;
  out.fill(sentinel, 0);
  Lanes term;
  for (std::size_t x = 0; x < f.size(); ++x) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const double inside = domain[x].value[lane];
      term.value[lane] = inside == 0 ? sentinel : f[x].value[lane] * inside;
      term.error_scale[lane] = inside == 0 ? 0 : f[x].error_scale[lane];
    }
    apply_pointwise(op, out, term, out);
  }
  for (double& value : out.value) value = value == sentinel ? NAN : value;
}

void Executor::compute_list(const Node& node, std::span<Lanes> out) {
  for (std::size_t x = 0; x < out.size(); ++x) out[x] = evaluate_number(node.args[x]);
}

void Executor::copy_entries(NodeId id, std::span<Lanes> out) {
  for (std::size_t x = 0; x < out.size(); ++x) out[x] = evaluate_entry(id, x);
}

void Executor::compute_tabulation(const Node& node, std::span<Lanes> out) {
  for (std::size_t x = 0; x < out.size(); ++x) {
    assign_slot(node.slot, 1)[0].fill(static_cast<double>(x), 0);
    out[x] = evaluate_number(node.args[0]);
  }
}

void Executor::compute_entry(const Node& node, Lanes& out) {
  const auto f = evaluate_values(node.args[0]);
  const Doubles& state = evaluate_number(node.args[1]).value;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const Lanes& selected = f[state[lane] >= 0 ? static_cast<std::size_t>(state[lane]) : 0];
    out.value[lane] = selected.value[lane] + 0 * state[lane];
    out.error_scale[lane] = selected.error_scale[lane];
  }
}

void Executor::compute_nth_state(const Node& node, Lanes& out) {
  out = evaluate_number(node.args[0]);
  for (double& k : out.value)
    k = k >= 1 && k <= static_cast<double>(get_domain_size(node)) && k == std::floor(k) ? k - 1
                                                                                        : NAN;
}

void Executor::compute_weighted_sum(NodeId weights_id, NodeId function_id, Lanes& out) {
  const auto weights = evaluate_values(weights_id);
  const auto f = evaluate_values(function_id);
  out.fill(0, 0);
  for (std::size_t x = 0; x < f.size(); ++x) accumulate_product(weights[x], f[x], out);
}

LaneCurator& Executor::prepare_curator(const Node& node) {
  PreparedCurator& prepared = curators_[{node.args[1], node.args[2]}];
  if (!versions_.is_entry_valid(graph_[node.args[1]], prepared.time) ||
      !versions_.is_entry_valid(graph_[node.args[2]], prepared.time)) {
    prepared.curator.prepare_tables(evaluate_values(node.args[1]), evaluate_number(node.args[2]),
                                    active_, budget_);
    prepared.time = versions_.get_current_version();
  }
  weights_.resize(get_domain_size(node));
  return prepared.curator;
}

void Executor::compute_weight(const Node& node, std::span<Lanes> out) {
  const auto p = evaluate_values(node.args[0]);
  prepare_curator(node).compute_weights(p, out, active_, budget_);
}

void Executor::compute_curate(const Node& node, std::span<Lanes> out) {
  const auto p = evaluate_values(node.args[0]);
  LaneCurator& curator = prepare_curator(node);
  curator.compute_weights(p, weights_, active_, budget_);
  reweight(p, weights_, out);
}

void Executor::compute_best_of(const Node& node, std::span<Lanes> out) {
  const auto p = evaluate_values(node.args[0]);
  LaneCurator& curator = prepare_curator(node);
  curator.compute_best_of_weights(p, evaluate_values(node.args[1]), weights_, budget_);
  reweight(p, weights_, out);
}

void Executor::compute_singleton(const Node& node, std::span<Lanes> out) {
  Lanes state;
  Margins inside;
  for (std::size_t x = 0; x < out.size(); ++x) {
    state.fill(static_cast<double>(x), 0);
    compare_lanes(Relation::equal, state, evaluate_number(node.args[0]), nullptr, inside);
    compute_indicator(inside, out[x]);
  }
}

void Executor::compute_support(const Node& node, std::span<Lanes> out) {
  Lanes zero;
  zero.fill(0, 0);
  Margins inside;
  for (std::size_t x = 0; x < out.size(); ++x) {
    compare_lanes(Relation::less, zero, evaluate_values(node.args[0])[x], nullptr, inside);
    compute_indicator(inside, out[x]);
  }
}

void Executor::compute_argmax(const Node& node, std::span<Lanes> out) {
  Lanes maximum;
  compute_extremum(node, PointwiseOp::max, maximum);
  Margins inside;
  for (std::size_t x = 0; x < out.size(); ++x) {
    compare_lanes(Relation::less_equal, maximum, evaluate_values(node.args[0])[x], nullptr, inside);
    compute_indicator(inside, out[x]);
    intersect_membership(evaluate_values(node.args[1])[x], maximum.value, out[x]);
  }
}

void Executor::compute_filter(const Node& node, std::span<Lanes> out) {
  static constexpr Doubles zeros{};
  for (std::size_t x = 0; x < out.size(); ++x) {
    assign_slot(node.slot, 1)[0].fill(static_cast<double>(x), 0);
    compute_indicator(evaluate_formula(node.args[1]), out[x]);
    intersect_membership(evaluate_values(node.args[0])[x], zeros, out[x]);
  }
}

template <typename Combine>
void Executor::combine_sets(const Node& node, std::span<Lanes> out, Combine combine) {
  for (std::size_t x = 0; x < out.size(); ++x) {
    const Doubles& a = evaluate_values(node.args[0])[x].value;
    const Doubles& b = evaluate_values(node.args[1])[x].value;
    for (std::size_t lane = 0; lane < lane_count; ++lane)
      out[x].value[lane] = combine(a[lane], b[lane]);
    out[x].error_scale.fill(0);
  }
}

void Executor::compute_node(const Node& node, Result& result) {
  const std::span<Lanes> out = result.values;
  const std::span<Margins> margins = result.formula;
  switch (node.op) {
    case Op::literal: return fill_literal(node.text, out[0]);
    case Op::infinity: return out[0].fill(INFINITY, 0);
    case Op::negate: return compute_pointwise(node, PointwiseOp::negate_margins, out);
    case Op::add: return compute_pointwise(node, PointwiseOp::add, out);
    case Op::subtract: return compute_pointwise(node, PointwiseOp::subtract, out);
    case Op::multiply: return compute_pointwise(node, PointwiseOp::multiply, out);
    case Op::divide: return compute_pointwise(node, PointwiseOp::divide, out);
    case Op::power: return compute_pointwise(node, PointwiseOp::power, out);
    case Op::exp: return compute_pointwise(node, PointwiseOp::exp, out);
    case Op::log: return compute_pointwise(node, PointwiseOp::log, out);
    case Op::sqrt: return compute_pointwise(node, PointwiseOp::sqrt, out);
    case Op::abs: return compute_pointwise(node, PointwiseOp::abs, out);
    case Op::floor: return compute_pointwise(node, PointwiseOp::floor, out);
    case Op::ceil: return compute_pointwise(node, PointwiseOp::ceil, out);
    case Op::min: return compute_pointwise(node, PointwiseOp::min, out);
    case Op::max: return compute_pointwise(node, PointwiseOp::max, out);
    case Op::binomial_cdf: return compute_binomial_cdf(node, out);
    case Op::choose:
      return node.type == Type::formula ? compute_formula_choice(node, margins[0])
                                        : compute_choice(node, out);
    case Op::list: return compute_list(node, out);
    case Op::constant:
    case Op::indicator: return copy_entries(node.args[0], out);
    case Op::tabulate: return compute_tabulation(node, out);
    case Op::at: return compute_entry(node, out[0]);
    case Op::sum_over: return compute_weighted_sum(node.args[1], node.args[0], out[0]);
    case Op::min_over: return compute_extremum(node, PointwiseOp::min, out[0]);
    case Op::max_over: return compute_extremum(node, PointwiseOp::max, out[0]);
    case Op::argmax: return compute_argmax(node, out);
    case Op::nth_state: return compute_nth_state(node, out[0]);
    case Op::all_states: return fill_membership(1, out);
    case Op::no_states: return fill_membership(0, out);
    case Op::singleton: return compute_singleton(node, out);
    case Op::filter: return compute_filter(node, out);
    case Op::intersect: return combine_sets(node, out, [](auto a, auto b) { return a * b; });
    case Op::unite: return combine_sets(node, out, [](auto a, auto b) { return a - a * b + b; });
    case Op::set_subtract: return combine_sets(node, out, [](auto a, auto b) { return a - a * b; });
    case Op::support: return compute_support(node, out);
    case Op::normalize: return normalize(evaluate_values(node.args[0]), out);
    case Op::expectation: return compute_weighted_sum(node.args[0], node.args[1], out[0]);
    case Op::weight: return compute_weight(node, out);
    case Op::curate: return compute_curate(node, out);
    case Op::best_of: return compute_best_of(node, out);
    case Op::round:
    case Op::term: return compute_round(node, out);
    case Op::limit: return compute_limit(node, out);
    case Op::decays: return compute_decays(node, margins[0]);
    case Op::rate: return compute_rate(node, out[0]);
    case Op::equal:
      return graph_[node.args[0]].type == Type::set
                 ? compare_sets(node, margins[0])
                 : compare_numbers(node, Relation::equal, margins[0]);
    case Op::less: return compare_numbers(node, Relation::less, margins[0]);
    case Op::less_equal: return compare_numbers(node, Relation::less_equal, margins[0]);
    case Op::member: return compute_membership(node, margins[0]);
    case Op::negation: return compute_negation(node, margins[0]);
    case Op::conjunction: return compute_conjunction(node, margins[0]);
    case Op::disjunction: return compute_disjunction(node, margins[0]);
    case Op::forall_state: return quantify_states(node, /*universal=*/true, margins[0]);
    case Op::exists_state: return quantify_states(node, /*universal=*/false, margins[0]);
    case Op::forall_range:
    case Op::forall_round: return quantify_integers(node, /*universal=*/true, margins[0]);
    case Op::exists_range: return quantify_integers(node, /*universal=*/false, margins[0]);
    case Op::pi: return out[0].fill(std::numbers::pi, std::numbers::pi);
    case Op::factorial:
    case Op::binomial: return compute_combinatorial(node, out);
    case Op::stack: return compute_stack(node, out);
    case Op::family_member: return compute_family_member(node, out);
    case Op::fold_set:
    case Op::fold_range: return compute_fold(node, out);
    case Op::absorption:
      return void(std::ranges::copy(evaluate_component(node.args[0], limit_round), out.begin()));
    case Op::mean: return compute_mean(node, out);
    case Op::sequence_limit:
    case Op::limit_inferior:
    case Op::limit_superior:
    case Op::eventually: return compute_asymptotic(node, result);
    case Op::forall_value:
    case Op::exists_value:
      margins[0].fill(true);
      return margins[0].uncertainty.fill(uncertainty_level::total);
    case Op::variable:
    case Op::loop:
    case Op::recurrence:
    case Op::random_recurrence:
    case Op::system:
    case Op::component: break;
  }
  throw std::logic_error("a variable or a loop has no computed value");
}

}  // namespace trilemma::batch
