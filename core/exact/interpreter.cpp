#include "core/exact/interpreter.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/exact/combinatorics.hpp"
#include "core/exact/distribution.hpp"
#include "core/exact/germ.hpp"
#include "core/exact/limit_curation.hpp"
#include "core/exact/limit_evaluation.hpp"
#include "core/exact/limit_index.hpp"
#include "core/exact/share_enclosure.hpp"
#include "core/language/limits.hpp"
#include "core/resources/symbolic_work.hpp"

namespace trilemma {
namespace {

void reserve_bytes(double& total, double bytes) {
  if (total + bytes > limits::max_memory_bytes) throw OutOfBudget();
  total += bytes;
}

/// A value of type `type` that is undefined if `reason` is undefined, and indeterminate otherwise.
Value make_missing_value(Type type, std::size_t entry_count, Truth reason) {
  StateSet missing_set{std::vector<bool>(entry_count),
                       reason.is_undefined() ? reason : Truth::make_unknown()};
  switch (type) {
    case Type::function:
    case Type::family: return Function(entry_count, *missing_set.get_missing_value());
    case Type::set: return missing_set;
    case Type::formula: return missing_set.definedness;
    case Type::number:
    case Type::state:
    case Type::loop: break;
  }
  return *missing_set.get_missing_value();
}

/// The result for an invalid index x: undefined if x is certainly not an integer, otherwise
/// indeterminate.
Real make_invalid_index(const Real& x) {
  return equal(floor(x), x).may_be_true ? Real::make_indeterminate() : Real::make_undefined();
}

/// The arguments of a pointwise node at one state, each evaluated when it is requested.
struct PointwiseArguments {
  Interpreter& interpreter;
  const Node& node;
  std::size_t state;

  Real operator()(std::size_t index) const {
    return interpreter.evaluate_entry(node.args[index], state)
        .with_precision(interpreter.get_settings().bits);
  }
};

Value map_states(Interpreter& interpreter, const Node& node, Real (*apply)(PointwiseArguments)) {
  const bool is_expensive = is_one_of(node.op, {Op::power, Op::exp, Op::log, Op::sqrt});
  const auto compute_at = [&](std::size_t x) {
    if (is_expensive)
      interpreter.get_budget().charge_steps(
          40 * interpreter.get_settings().bits.get_multiplication_steps());
    return apply({interpreter, node, x});
  };
  if (node.type == Type::number) return compute_at(0);
  Function result;
  for (std::size_t x = 0; x < interpreter.get_domain_size(node); ++x)
    result.push_back(compute_at(x));
  return result;
}

}  // namespace

Interpreter::Interpreter(const Graph& graph, Settings settings, Budget& budget)
    : graph_(graph),
      settings_(std::move(settings)),
      budget_(budget),
      versions_(graph),
      slots_(graph.slot_names.size()),
      values_(graph.nodes.size()) {
  for (const Node& node : graph.nodes) {
    const bool direct = has_category(node.op, OpCategory::long_run) ||
                        has_category(node.op, OpCategory::asymptotic) ||
                        is_one_of(node.op, {Op::forall_round, Op::round, Op::term});
    reads_facts_.push_back(direct || std::any_of(node.args.begin(), node.args.end(),
                                                 [this](NodeId arg) { return reads_facts_[arg]; }));
  }
}

void Interpreter::bind_slot(Slot slot, Value value) {
  slots_.at(slot) = std::move(value);
  versions_.invalidate_slot(slot);
}

void Interpreter::add_loop_fact(NodeId loop, LoopAsymptotics fact) {
  facts_.insert_or_assign(loop, std::move(fact));
  revision_time_ = versions_.increment_version();
}

const LoopAsymptotics* Interpreter::find_loop_fact(NodeId loop) const {
  const auto match = facts_.find(loop);
  return match == facts_.end() ? nullptr : &match->second;
}

bool Interpreter::is_cache_valid(NodeId id, Timestamp time) const {
  return (!reads_facts_[id] || time >= revision_time_) &&
         versions_.is_entry_valid(graph_[id], time);
}

const Value& Interpreter::evaluate_node(NodeId id) {
  const Node& node = graph_[id];
  if (node.op == Op::variable) return slots_[node.slot].value();
  Cached<Value>& cached = values_[id];
  if (!is_cache_valid(id, cached.time)) {
    charge_node(node);
    const SymbolicWorkScope symbolic_work(budget_);
    Value result = compute_node(id);
    charge_result(node, result);
    // An `if` returns the value of a branch unchanged.
    if (Real* scalar = std::get_if<Real>(&result); scalar != nullptr && node.op != Op::choose)
      *scalar = scalar->with_precision(settings_.bits);
    if (!cached.content) reserve_bytes(value_bytes_, estimate_value_bytes(node));
    cached.content = std::move(result);
    cached.time = versions_.get_current_version();
  }
  return *cached.content;
}

const Real& Interpreter::evaluate_entry(NodeId id, std::size_t state) {
  const Value& value = evaluate_node(id);
  const Function* entries = std::get_if<Function>(&value);
  return entries != nullptr ? entries->at(state) : std::get<Real>(value);
}

Value Interpreter::compute_node(NodeId id) {
  const Node& node = graph_[id];
  const auto pointwise = [&](Real (*apply)(PointwiseArguments)) {
    return map_states(*this, node, apply);
  };
  switch (node.op) {
    case Op::literal: return Real::from_decimal(node.text, settings_.bits);
    case Op::infinity: return Real::make_infinity();
    case Op::negate: return pointwise([](auto arg) { return -arg(0); });
    case Op::add: return pointwise([](auto arg) { return arg(0) + arg(1); });
    case Op::subtract: return pointwise([](auto arg) { return arg(0) - arg(1); });
    case Op::multiply: return pointwise([](auto arg) { return arg(0) * arg(1); });
    case Op::divide: return pointwise([](auto arg) { return arg(0) / arg(1); });
    case Op::power: return pointwise([](auto arg) { return pow(arg(0), arg(1)); });
    case Op::exp: return pointwise([](auto arg) { return exp(arg(0)); });
    case Op::log: return pointwise([](auto arg) { return log(arg(0)); });
    case Op::sqrt: return pointwise([](auto arg) { return sqrt(arg(0)); });
    case Op::abs: return pointwise([](auto arg) { return abs(arg(0)); });
    case Op::floor: return pointwise([](auto arg) { return floor(arg(0)); });
    case Op::ceil: return pointwise([](auto arg) { return ceil(arg(0)); });
    case Op::min: return pointwise([](auto arg) { return min(arg(0), arg(1)); });
    case Op::max: return pointwise([](auto arg) { return max(arg(0), arg(1)); });
    case Op::binomial_cdf:
      return pointwise([](auto arg) {
        return compute_germ_binomial_cdf(arg(0), arg(1), arg(2), arg.interpreter.get_budget());
      });
    case Op::choose: return compute_choice(node);
    case Op::list: return compute_list(node);
    case Op::constant: return Function(get_entry_count(node), evaluate_number(node.args[0]));
    case Op::tabulate: return compute_tabulation(node);
    case Op::indicator: return compute_indicator(node);
    case Op::at: return compute_entry(node);
    case Op::sum_over: return compute_reduction(node, operator+, 0);
    case Op::min_over: return compute_reduction(node, min, std::nullopt);
    case Op::max_over: return compute_reduction(node, max, std::nullopt);
    case Op::argmax: return compute_argmax(node);
    case Op::nth_state: return compute_nth_state(node);
    case Op::all_states: return StateSet{std::vector<bool>(get_domain_size(node), true)};
    case Op::no_states: return StateSet{std::vector<bool>(get_domain_size(node), false)};
    case Op::singleton: return compute_singleton(node);
    case Op::filter: return compute_filter(node);
    case Op::intersect: return combine_sets(node, [](bool a, bool b) { return a && b; });
    case Op::unite: return combine_sets(node, [](bool a, bool b) { return a || b; });
    case Op::set_subtract: return combine_sets(node, [](bool a, bool b) { return a && !b; });
    case Op::support: return compute_support(node);
    case Op::normalize: return normalize(evaluate_function(node.args[0]));
    case Op::expectation: return compute_expectation(node);
    case Op::weight:
    case Op::curate:
    case Op::best_of: return compute_curation(id);
    case Op::round: return compute_round(node);
    case Op::limit: return compute_limit(node);
    case Op::decays: return compute_decays(node);
    case Op::rate: return compute_rate(node);
    case Op::equal:
      return graph_[node.args[0]].type == Type::set ? compare_sets(node)
                                                    : compute_comparison(node, equal);
    case Op::less: return compute_comparison(node, less);
    case Op::less_equal: return compute_comparison(node, less_equal);
    case Op::member: return compute_membership(node);
    case Op::negation: return !evaluate_formula(node.args[0]);
    case Op::conjunction: return compute_conjunction(node);
    case Op::disjunction: return compute_disjunction(node);
    case Op::forall_state: return quantify_states(node, /*universal=*/true);
    case Op::exists_state: return quantify_states(node, /*universal=*/false);
    case Op::forall_range: return quantify_range(node, /*universal=*/true);
    case Op::exists_range: return quantify_range(node, /*universal=*/false);
    case Op::forall_round: return quantify_rounds(id);
    case Op::pi: return Real(Interval::pi(settings_.bits));
    case Op::factorial:
      return pointwise(
          [](auto arg) { return compute_factorial(arg(0), arg.interpreter.get_budget()); });
    case Op::binomial:
      return pointwise(
          [](auto arg) { return compute_binomial(arg(0), arg(1), arg.interpreter.get_budget()); });
    case Op::stack: return compute_stack(node);
    case Op::family_member: return compute_family_member(node);
    case Op::fold_set:
    case Op::fold_range: return compute_fold(node);
    case Op::term:
    case Op::absorption: return compute_term(node);
    case Op::mean: return compute_mean(node);
    case Op::sequence_limit:
    case Op::limit_inferior:
    case Op::limit_superior:
    case Op::eventually: return evaluate_asymptotic_node(*this, node);
    case Op::forall_value:
    case Op::exists_value: return Truth::make_unknown();
    case Op::variable:
    case Op::loop:
    case Op::recurrence:
    case Op::random_recurrence:
    case Op::system:
    case Op::component: break;
  }
  throw std::logic_error("a variable or a loop has no computed value");
}

Value Interpreter::compute_choice(const Node& node) {
  const Truth condition = evaluate_formula(node.args[0]);
  if (condition.is_true() || condition.is_false())
    return evaluate_node(node.args[condition.is_true() ? 1 : 2]);
  return make_missing_value(node.type, get_entry_count(node), condition);
}

Function Interpreter::compute_list(const Node& node) {
  Function result;
  for (std::size_t x = 0; x < get_domain_size(node); ++x)
    result.push_back(evaluate_number(node.args.at(x)));
  return result;
}

Function Interpreter::compute_tabulation(const Node& node) {
  Function result;
  for (std::size_t x = 0; x < get_domain_size(node); ++x) {
    bind_slot(node.slot, Real(static_cast<long>(x)));
    result.push_back(evaluate_number(node.args[0]));
  }
  return result;
}

Function Interpreter::compute_indicator(const Node& node) {
  const StateSet& domain = evaluate_set(node.args[0]);
  Function result;
  for (std::size_t x = 0; x < get_domain_size(node); ++x)
    result.push_back(domain.get_missing_value().value_or(domain.members[x] ? 1 : 0));
  return result;
}

Real Interpreter::compute_reduction(const Node& node, Real (*combine)(const Real&, const Real&),
                                    std::optional<long> identity) {
  const StateSet& domain = evaluate_set(node.args[1]);
  if (auto missing = domain.get_missing_value()) return *missing;
  std::optional<Real> result;
  if (identity) result = *identity;
  for (std::size_t x = 0; x < get_domain_size(node); ++x) {
    if (!domain.members[x]) continue;
    const Real& term = evaluate_function(node.args[0])[x];
    result = combine(result.value_or(term), term);
  }
  return result.value_or(Real::make_undefined());
}

Real Interpreter::compute_rate(const Node& node) {
  const StateSet& domain = evaluate_set(node.args[1]);
  const LoopAsymptotics* fact = find_loop_fact(node.args[0]);
  if (auto missing = domain.get_missing_value()) return *missing;
  if (fact == nullptr) return Real::make_indeterminate();
  // The rate of a finite sum is the largest of its terms' rates, and none is above 1.
  Real max_rate = 0;
  for (std::size_t x = 0; x < get_state_count(); ++x) {
    if (!domain.members[x]) continue;
    if (fact->asymptotics[x].rate.to_long() == 1) return 1;
    max_rate = max(max_rate, fact->asymptotics[x].rate);
  }
  return max_rate;
}

Real Interpreter::compute_entry(const Node& node) {
  const Real& state = evaluate_number(node.args[1]);
  return state.has_value() ? evaluate_function(node.args[0]).at(state.to_long().value()) : state;
}

Real Interpreter::compute_nth_state(const Node& node) {
  const Real& position = evaluate_number(node.args[0]);
  const auto exact = position.to_long();
  if (!exact) return make_invalid_index(position);
  return *exact >= 1 && std::cmp_less_equal(*exact, get_domain_size(node)) ? *exact - 1
                                                                           : Real::make_undefined();
}

Real Interpreter::compute_expectation(const Node& node) {
  const Function& p = evaluate_function(node.args[0]);
  if (auto missing = propagate_missing_value(p)) return *missing;
  Real total = 0;
  for (std::size_t x = 0; x < get_domain_size(node); ++x) {
    if (!p[x].is_zero()) total = total + weigh_term(p[x], evaluate_function(node.args[1])[x]);
  }
  return total;
}

Curator& Interpreter::get_curator(NodeId id) {
  const NodeId reward = graph_[id].args[1];
  const NodeId pool = graph_[id].args[2];
  Cached<Curator>& cached = curators_[{reward, pool}];
  if (!is_cache_valid(reward, cached.time) || !is_cache_valid(pool, cached.time)) {
    budget_.charge_steps(50 * settings_.bits.get_multiplication_steps() * settings_.states);
    cached.content = Curator(evaluate_function(reward), evaluate_number(pool), settings_.bits,
                             settings_.weight_method);
    cached.time = versions_.get_current_version();
  }
  return *cached.content;
}

void Interpreter::reserve_round_entries(std::size_t count) {
  reserve_bytes(round_bytes_, static_cast<double>(count) * settings_.bits.get_enclosure_bytes());
}

const Function& Interpreter::evaluate_round(NodeId loop, long t) {
  const double bytes = settings_.bits.get_enclosure_bytes() * settings_.states;
  if (t > limits::max_rounds || static_cast<double>(t) * bytes > limits::max_memory_bytes)
    throw OutOfBudget();
  const Node& node = graph_[loop];
  Cached<std::deque<Function>>& cached = trajectories_[loop];
  if (!is_cache_valid(loop, cached.time)) {
    std::deque<Function> start{evaluate_function(node.args[0])};
    if (cached.content) round_bytes_ -= static_cast<double>(cached.content->size() - 1) * bytes;
    cached.content = std::move(start);
    cached.time = versions_.get_current_version();
  }
  std::deque<Function>& rounds = *cached.content;
  while (static_cast<long>(rounds.size()) <= t) {
    budget_.charge_steps(settings_.bits.get_multiplication_steps() * settings_.states);
    // All rounds after an undefined round are undefined, even if the step does not depend on it.
    if (propagate_missing_value(rounds.back())) return rounds.back();
    bind_slot(node.slot, rounds.back());
    bind_slot(node.slot + 1, Real(static_cast<long>(rounds.size()) - 1));
    Function next = evaluate_loop_step(*this, node);
    reserve_bytes(round_bytes_, bytes);
    rounds.push_back(std::move(next));
  }
  return rounds[static_cast<std::size_t>(t)];
}

Function Interpreter::compute_round(const Node& node) {
  const Real t = evaluate_number(node.args[1]);
  if (is_germ(t)) return evaluate_late_round(*this, node.args[0], t, get_state_count());
  if (less(t, 0).is_true()) return Function(get_state_count(), Real::make_undefined());
  const LoopAsymptotics* fact = find_loop_fact(node.args[0]);
  if (const auto exact = t.to_long(); exact && (*exact <= limits::max_rounds || fact == nullptr))
    return evaluate_round(node.args[0], *exact);
  if (fact == nullptr || !t.is_integer() || !less_equal(fact->first_round, t).is_true()) {
    return Function(get_state_count(), make_invalid_index(t));
  }
  // The round is at least `first_round`, so only the loop fact's bounds are known.
  const Interval elapsed = max((t - fact->first_round).get_enclosure(), Interval());
  const auto apply_decay = [&](const Interval& size, const Interval& ratio) {
    return size * (ratio.is_positive() ? exp(elapsed * log(ratio)) : Interval::from_bounds(0, 1));
  };
  Function masses;
  for (const StateAsymptotics& state_asymptotics : fact->asymptotics) {
    masses.emplace_back(
        hull(apply_decay(state_asymptotics.lower_scale, state_asymptotics.lower_ratio),
             apply_decay(state_asymptotics.upper_scale, state_asymptotics.upper_ratio)));
  }
  return masses;
}

Function Interpreter::compute_limit(const Node& node) {
  const LoopAsymptotics* fact = find_loop_fact(node.args[0]);
  if (fact != nullptr) return fact->limit;
  const bool is_next_round_undefined = evaluate_round(node.args[0], 1).front().is_undefined();
  return Function(get_state_count(),
                  is_next_round_undefined ? Real::make_undefined() : Real::make_indeterminate());
}

Function Interpreter::compute_curation(NodeId id) {
  const Node& node = graph_[id];
  const Function& p = evaluate_function(node.args[0]);
  const CurationArguments arguments{p, evaluate_function(node.args[1]),
                                    evaluate_number(node.args[2])};
  if (arguments.has_germ())
    return compute_germ_curation(node.op, arguments, settings_.bits, settings_.weight_method,
                                 budget_);
  if (node.op == Op::weight) return get_curator(id).compute_weights(p, budget_);
  budget_.charge_steps(20 * settings_.bits.get_multiplication_steps() * settings_.states);
  Curator& curator = get_curator(id);
  if (node.op == Op::best_of) return reweight(p, curator.compute_best_of_weights(p, budget_));
  Function weights = curator.compute_weights(p, budget_);
  Function shares = reweight(p, weights);
  // E(p, H) = 1. A pool that is not one number keeps the growth forms of the shares.
  const bool is_narrowed =
      p.size() >= 3 && has_wide_entry(shares) &&
      (evaluate_number(node.args[2]).is_exact() || evaluate_number(node.args[2]).is_infinity());
  if (!is_narrowed) return shares;
  for (std::size_t x = 0; x < p.size(); ++x) weights[x] = p[x] * weights[x];
  return narrow_shares(std::move(shares), weights, 1);
}

}  // namespace trilemma
