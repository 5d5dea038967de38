#include "certificates/rules/region/evaluator.hpp"

#include <stdexcept>
#include <utility>

namespace trilemma::proof {
namespace {

/// The limit for exponents, pool sizes, round indices and range endpoints.
constexpr long max_integer = 100'000;

}  // namespace

RegionEvaluator::RegionEvaluator(const Claim& claim, const Region& region, Method method,
                                 NumberDomain& number_domain, Budget& budget)
    : claim_(claim),
      graph_(claim.graph),
      region_(region),
      method_(method),
      domain_(number_domain),
      budget_(budget),
      states_(static_cast<std::size_t>(region.states)),
      versions_(graph_),
      slots_(graph_.slot_names.size()),
      numbers_(graph_.nodes.size() * states_),
      sets_(graph_.nodes.size()) {
  budget_.charge_steps(3000 + 10 * static_cast<double>(numbers_.size()));
}

void RegionEvaluator::bind_slot(Slot slot, Binding binding) {
  slots_[slot] = std::move(binding);
  versions_.invalidate_slot(slot);
}

std::optional<std::size_t> RegionEvaluator::find_variable_index(const Node& node) const {
  for (std::size_t i = 0; i < claim_.variables.size() && node.op == Op::variable; ++i) {
    if (claim_.variables[i].slot == node.slot) return i;
  }
  return std::nullopt;
}

NodeId RegionEvaluator::resolve_node(NodeId id) {
  const Node& node = graph_[id];
  if (node.op == Op::choose) return resolve_node(node.args[evaluate_formula(node.args[0]) ? 1 : 2]);
  const auto index = find_variable_index(node);
  if (!index || is_universal(claim_.variables[*index])) return id;
  const Variable& variable = claim_.variables[*index];
  return resolve_node(variable.pinned ? *variable.pinned : variable.hint.value());
}

const VariableCase& RegionEvaluator::get_case(std::size_t variable_index) const {
  const auto found = region_.cases.find(variable_index);
  if (found == region_.cases.end()) throw CaseSplitRequired{variable_index};
  return found->second;
}

void RegionEvaluator::require_sign(const Number& x, Signs required_signs) {
  if (!domain_.has_sign(x, required_signs)) throw UndefinedValue();
}

long RegionEvaluator::require_integer(const Number& x) {
  const auto value = domain_.try_get_constant(x);
  if (!value || abs(*value) > max_integer)
    throw UnsupportedClaim("a pool size, round or count is unbounded or too large");
  if (!is_integer(*value)) throw UndefinedValue();
  return compute_floor(*value).convert_to<long>();
}

Number RegionEvaluator::sum_terms(const Numbers& terms) {
  Number sum = domain_.make_constant(0);
  for (const Number& term : terms) sum = domain_.add(sum, term);
  return sum;
}

Number RegionEvaluator::evaluate_number(NodeId id, std::size_t x) {
  if (graph_[id].type != Type::function) x = 0;
  Versioned<Number>& cached = numbers_[id * states_ + x];
  if (!versions_.is_entry_valid(graph_[id], cached.version)) {
    budget_.charge_steps(100);
    const NodeId term = resolve_node(id);
    cached.content = term == id ? std::get<Number>(compute_node(id, x)) : evaluate_number(term, x);
    cached.version = versions_.get_current_version();
  }
  return cached.content;
}

Numbers RegionEvaluator::evaluate_function(NodeId id) {
  Numbers entries;
  entries.reserve(states_);
  for (std::size_t x = 0; x < states_; ++x) entries.push_back(evaluate_number(id, x));
  return entries;
}

std::size_t RegionEvaluator::evaluate_state(NodeId id) {
  return static_cast<std::size_t>(std::get<StateIndex>(compute_node(resolve_node(id), 0)));
}

RegionEvaluator::NodeValue RegionEvaluator::compute_variable(const Node& node, std::size_t x) {
  if (node.type == Type::set) return get_case(find_variable_index(node).value()).members;
  if (node.type == Type::state) {
    const auto index = find_variable_index(node);
    return index ? static_cast<StateIndex>(get_case(*index).value)
                 : StateIndex{slots_[node.slot].state};
  }
  Numbers& entries = slots_[node.slot].entries;
  if (entries.empty())
    entries = domain_.get_variable_entries(find_variable_index(node).value(),
                                           [this](NodeId end) { return evaluate_number(end); });
  return entries.at(x);
}

RegionEvaluator::StateIndex RegionEvaluator::compute_nth_state(const Node& node) {
  const long position = require_integer(evaluate_number(node.args[0]));
  if (position < 1 || position > region_.states) throw UndefinedValue();
  return static_cast<StateIndex>(position - 1);
}

Number RegionEvaluator::evaluate_power(const Number& base, const Number& exponent) {
  if (const auto value = domain_.try_get_constant(exponent); value && is_integer(*value)) {
    if (*value < 0) require_sign(base, sign::nonzero);
    return domain_.power(base, require_integer(exponent));
  }
  if (domain_.has_sign(base, sign::positive))
    return domain_.exp(domain_.multiply(exponent, domain_.log(base)));
  if (domain_.has_sign(base, sign::nonnegative) && domain_.has_sign(exponent, sign::positive))
    return domain_.make_constant(0);
  throw UnsupportedClaim("a base that may not be positive has a fractional or varying exponent");
}

Number RegionEvaluator::evaluate_binomial_cdf(const Number& n, const Number& v, const Number& k) {
  const long trials = require_integer(n);
  const Number failure_probability = domain_.subtract(domain_.make_constant(1), v);
  if (trials < 0) throw UndefinedValue();
  require_sign(v, sign::nonnegative);
  require_sign(failure_probability, sign::nonnegative);
  Numbers terms;
  Rational binomial_coefficient = 1;
  for (long i = 0; i <= trials; ++i) {
    budget_.charge_steps(20 * static_cast<double>(trials));
    if (!domain_.has_sign(domain_.subtract(k, domain_.make_constant(i)), sign::nonnegative)) break;
    terms.push_back(domain_.multiply(
        domain_.make_constant(binomial_coefficient),
        domain_.multiply(domain_.power(v, i), domain_.power(failure_probability, trials - i))));
    binomial_coefficient *= make_fraction(trials - i, i + 1);
  }
  return sum_terms(terms);
}

Number RegionEvaluator::compute_expectation(const Node& node) {
  const Numbers p = evaluate_function(node.args[0]);
  Numbers terms;
  for (std::size_t x = 0; x < states_; ++x) {
    if (domain_.has_sign(p[x], sign::positive))
      terms.push_back(domain_.multiply(p[x], evaluate_number(node.args[1], x)));
  }
  return sum_terms(terms);
}

Numbers RegionEvaluator::collect_terms(const Node& reduction) {
  const StateMask domain = evaluate_set(reduction.args[1]);
  Numbers terms;
  for (std::size_t x = 0; x < states_; ++x) {
    if (has_state(domain, x)) terms.push_back(evaluate_number(reduction.args[0], x));
  }
  return terms;
}

Number RegionEvaluator::compute_extremum(const Node& node,
                                         Number (NumberDomain::*select)(const Number&,
                                                                        const Number&)) {
  const Numbers terms = collect_terms(node);
  if (terms.empty()) throw UndefinedValue();
  Number extremum = terms[0];
  for (std::size_t i = 1; i < terms.size(); ++i) extremum = (domain_.*select)(extremum, terms[i]);
  return extremum;
}

Numbers RegionEvaluator::normalize_masses(const Numbers& masses) {
  for (const Number& mass : masses) require_sign(mass, sign::nonnegative);
  const Number sum = sum_terms(masses);
  require_sign(sum, sign::positive);
  Numbers probabilities;
  probabilities.reserve(masses.size());
  for (const Number& mass : masses) probabilities.push_back(domain_.divide(mass, sum));
  return probabilities;
}

Number RegionEvaluator::cache_entries(NodeId id, const Numbers& entries, std::size_t x) {
  for (std::size_t y = 0; y < states_; ++y)
    numbers_[id * states_ + y] = {entries[y], versions_.get_current_version()};
  return entries[x];
}

RegionEvaluator::NodeValue RegionEvaluator::compute_node(NodeId id, std::size_t x) {
  const Node& node = graph_[id];
  Numbers args;
  if (is_pointwise(node.op)) {
    args.reserve(node.args.size());
    for (const NodeId arg : node.args) args.push_back(evaluate_number(arg, x));
  }
  switch (node.op) {
    case Op::literal: return domain_.make_constant(parse_decimal(node.text));
    case Op::variable: return compute_variable(node, x);
    case Op::negate: return domain_.negate(args[0]);
    case Op::add: return domain_.add(args[0], args[1]);
    case Op::subtract: return domain_.subtract(args[0], args[1]);
    case Op::multiply:
      return args[0] == args[1] ? domain_.power(args[0], 2) : domain_.multiply(args[0], args[1]);
    case Op::divide: require_sign(args[1], sign::nonzero); return domain_.divide(args[0], args[1]);
    case Op::power: return evaluate_power(args[0], args[1]);
    case Op::exp: return domain_.exp(args[0]);
    case Op::log: require_sign(args[0], sign::positive); return domain_.log(args[0]);
    case Op::sqrt: return evaluate_power(args[0], domain_.make_constant(make_fraction(1, 2)));
    case Op::abs: return domain_.abs(args[0]);
    case Op::floor: return domain_.floor(args[0]);
    case Op::ceil: return domain_.negate(domain_.floor(domain_.negate(args[0])));
    case Op::min: return domain_.min(args[0], args[1]);
    case Op::max: return domain_.max(args[0], args[1]);
    case Op::binomial_cdf: return evaluate_binomial_cdf(args[0], args[1], args[2]);
    case Op::list: return evaluate_number(node.args.at(x));
    case Op::constant: return evaluate_number(node.args[0]);
    case Op::tabulate: bind_slot(node.slot, {.state = x}); return evaluate_number(node.args[0]);
    case Op::indicator:
      return domain_.make_constant(has_state(evaluate_set(node.args[0]), x) ? 1 : 0);
    case Op::at: return evaluate_number(node.args[0], evaluate_state(node.args[1]));
    case Op::sum_over: return sum_terms(collect_terms(node));
    case Op::min_over: return compute_extremum(node, &NumberDomain::min);
    case Op::max_over: return compute_extremum(node, &NumberDomain::max);
    case Op::argmax: return evaluate_argmax(node);
    case Op::nth_state: return compute_nth_state(node);
    case Op::all_states: return (1U << states_) - 1;
    case Op::no_states: return StateMask{0};
    case Op::singleton: return 1U << evaluate_state(node.args[0]);
    case Op::filter: return compute_filter(node);
    case Op::intersect: return combine_sets(node, [](auto a, auto b) { return a & b; });
    case Op::unite: return combine_sets(node, [](auto a, auto b) { return a | b; });
    case Op::set_subtract: return combine_sets(node, [](auto a, auto b) { return a & ~b; });
    case Op::support: return evaluate_support(node.args[0]);
    case Op::normalize:
      return cache_entries(id, normalize_masses(evaluate_function(node.args[0])), x);
    case Op::expectation: return compute_expectation(node);
    case Op::weight: return compute_weight(node, x);
    case Op::curate: return compute_curate(id, x);
    case Op::best_of: return scale_mass(node, x, compute_best_of_weight(node, x));
    case Op::round: return evaluate_round(node.args[0], evaluate_number(node.args[1]))[x];
    case Op::equal:
    case Op::less:
    case Op::less_equal: return evaluate_comparison(node);
    case Op::member: return compute_membership(node);
    case Op::negation: return !evaluate_formula(node.args[0]);
    case Op::conjunction: return evaluate_formula(node.args[0]) && evaluate_formula(node.args[1]);
    case Op::disjunction: return evaluate_formula(node.args[0]) || evaluate_formula(node.args[1]);
    case Op::forall_state:
    case Op::forall_range: return !has_case_with_outcome(node, false);
    case Op::exists_state:
    case Op::exists_range: return has_case_with_outcome(node, true);
    case Op::infinity:
    case Op::limit:
    case Op::rate:
      throw UnsupportedClaim("the rules do not cover limits, rates or arithmetic on inf");
    case Op::decays:
    case Op::forall_round:
      throw UnsupportedClaim("the rules do not cover 'decays', or 'forall t' in this position");
    case Op::pi:
    case Op::factorial:
    case Op::binomial:
    case Op::stack:
    case Op::family_member:
    case Op::fold_set:
    case Op::fold_range:
    case Op::recurrence:
    case Op::random_recurrence:
    case Op::system:
    case Op::component:
    case Op::term:
    case Op::absorption:
    case Op::mean:
    case Op::sequence_limit:
    case Op::limit_inferior:
    case Op::limit_superior:
    case Op::eventually:
    case Op::forall_value:
    case Op::exists_value:
      throw UnsupportedClaim("the rules do not cover an operation of the claim");
    case Op::choose:
    case Op::loop: break;
  }
  throw std::logic_error("an unresolved 'if' or a loop has no computed value");
}

}  // namespace trilemma::proof
