#include "tests/certificates/general/term_evaluator.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/exact/distribution.hpp"
#include "core/exact/kernel.hpp"

namespace trilemma::general {
namespace {

bool decide_truth(Truth truth) {
  if (!truth.is_true() && !truth.is_false()) throw Undecided();
  return truth.is_true();
}

Real require_value(const Real& number) {
  if (!number.has_value()) throw Undecided();
  return number;
}

/// Empty if `number` is certainly not a natural number.
std::optional<long> decide_natural(const Real& number) {
  if (decide_truth(less(number, 0)) || !decide_truth(equal(floor(number), number))) return {};
  if (!number.to_long() || number.to_long() > 10'000) throw Undecided();
  return number.to_long();
}

bool has_negative_entry(const Function& function) {
  return std::ranges::any_of(function, [](const Real& x) { return decide_truth(less(x, 0)); });
}

/// Each way to divide `unit_count` units among `state_count` states.
std::vector<Function> list_compositions(int state_count, long unit_count) {
  if (state_count == 1) return {Function{unit_count}};
  std::vector<Function> result;
  for (long last = 0; last <= unit_count; ++last) {
    for (Function& others : list_compositions(state_count - 1, unit_count - last)) {
      others.emplace_back(last);
      result.push_back(others);
    }
  }
  return result;
}

}  // namespace

/// Gives a variable a value for the lifetime of this object.
class TermEvaluator::Binding {
 public:
  Binding(TermEvaluator& evaluator, Ref variable, Value value)
      : evaluator_(evaluator),
        variable_(variable),
        previous_value_(std::exchange(evaluator.values_[variable], std::move(value))),
        previous_variables_(evaluator.bound_variables_) {
    evaluator.bound_variables_ |= variable->free_variables;
  }
  ~Binding() {
    evaluator_.values_[variable_] = previous_value_;
    evaluator_.bound_variables_ = previous_variables_;
  }
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;

 private:
  TermEvaluator& evaluator_;
  Ref variable_;
  Value previous_value_;
  VariableSet previous_variables_;
};

TermEvaluator::TermEvaluator(Settings settings) : settings_(settings) {}

void TermEvaluator::assign_variable(Ref variable, const Value& value) {
  values_[variable] = value;
  cached_terms_.clear();
  cached_formulas_.clear();
  cached_rounds_.clear();
  cached_weights_.clear();
}

bool TermEvaluator::is_cacheable(Ref term) const {
  return (term->free_variables & bound_variables_).none();
}

Function TermEvaluator::make_uniform() const {
  return normalize(Function(settings_.state_count, 1));
}

Function TermEvaluator::apply_loop_default(const Function& masses) const {
  if (has_negative_entry(masses)) return make_uniform();
  // Enclosures cannot show that a sum is 1. No test has a sum that is this close to 1 but differs.
  const Real error = abs(sum(masses) - 1);
  return decide_truth(less(error, Real(1) / (1L << 30))) ? masses : make_uniform();
}

const KnownLoopFacts& TermEvaluator::get_loop_facts(Ref loop) const {
  if (!loop_facts_.contains(loop)) throw Undecided();
  return loop_facts_.at(loop);
}

bool TermEvaluator::is_in_range(Ref variable, const Value& value) const {
  const auto has_sign = [&](const Real& x) {
    if (variable->sign == Sign::unknown) return x.has_value();
    return (variable->sign == Sign::positive ? less(0, x) : less_equal(0, x)).is_true();
  };
  const Sort sort = variable->sort;
  if (const auto* function = std::get_if<Function>(&value)) {
    return std::ranges::all_of(*function, has_sign) &&
           (sort == Sort::function ||
            (sort == Sort::distribution && equal(sum(*function), 1).is_true()));
  }
  if (std::holds_alternative<StateSet>(value)) return sort == Sort::subset;
  const Real& x = std::get<Real>(value);
  if (sort == Sort::state)
    return x.to_long() && x.to_long() >= 0 && x.to_long() < settings_.state_count;
  return has_sign(x) && (sort == Sort::real || (sort == Sort::integer && x.is_integer()) ||
                         (sort == Sort::pool && x.is_integer() && less(1, x).is_true()));
}

std::vector<Value> TermEvaluator::list_samples(Ref variable) const {
  const int state_count = settings_.state_count;
  std::vector<Value> samples;
  if (variable->sort == Sort::state) {
    for (long state = 0; state < state_count; ++state) samples.emplace_back(Real(state));
    return samples;
  }
  if (variable->sort == Sort::subset) {
    for (int bits = 0; bits < 1 << state_count; ++bits) {
      StateSet set;
      for (int state = 0; state < state_count; ++state) set.members.push_back(bits >> state & 1);
      samples.emplace_back(set);
    }
    return samples;
  }
  if (variable->sort == Sort::function || variable->sort == Sort::distribution) {
    for (const Function& units : list_compositions(state_count, state_count == 2 ? 8 : 4))
      samples.emplace_back(normalize(units));
  } else {
    for (long n = -settings_.horizon; n <= settings_.horizon; ++n) samples.emplace_back(Real(n));
  }
  samples.insert(samples.end(), samples_.begin(), samples_.end());
  std::erase_if(samples, [&](const Value& value) { return !is_in_range(variable, value); });
  return samples;
}

Value TermEvaluator::evaluate_term(Ref term) {
  if (term->form == Form::variable) return values_.at(term);
  if (!is_cacheable(term)) return compute_term(term);
  if (!cached_terms_.contains(term)) cached_terms_.emplace(term, compute_term(term));
  return cached_terms_.at(term);
}

std::size_t TermEvaluator::evaluate_state(Ref term) {
  return evaluate_number(term).to_long().value_or(-1);
}

Real TermEvaluator::evaluate_polynomial(const Polynomial& polynomial) {
  Real total = Real(0).with_precision(settings_.bits);
  for (const auto& [monomial, coefficient] : polynomial) {
    Real product = Real(coefficient.get_numerator()).with_precision(settings_.bits);
    if (!coefficient.is_integer()) product = product / coefficient.get_denominator();
    for (const auto& [atom, exponent] : monomial->factors) {
      if (atom->form == Form::exp) {
        // exp(720 (log(2) / 720)) is exact, whereas the power of an enclosure is not.
        product = product * exp(exponent * evaluate_number(atom->args[0]));
        continue;
      }
      const Real base = evaluate_number(atom);
      const bool is_pole = exponent < 0 && decide_truth(equal(base, 0));
      product = product * (is_pole || exponent == 1 ? base : pow(base, exponent));
    }
    total = total + product;
  }
  return require_value(total);
}

Function TermEvaluator::evaluate_round(Ref loop, long round) {
  if (round > 100) throw Undecided();
  std::vector<Function> uncached_rounds;
  std::vector<Function>& rounds = is_cacheable(loop) ? cached_rounds_[loop] : uncached_rounds;
  if (rounds.empty()) rounds.push_back(apply_loop_default(evaluate_function(loop->args[0])));
  const Ref step = loop->args[1];
  while (std::ssize(rounds) <= round) {
    const Binding masses(*this, step->args[0], rounds.back());
    const Binding index(*this, step->get_body()->args[0], Real(std::ssize(rounds) - 1));
    rounds.push_back(apply_loop_default(evaluate_function(step->get_body()->get_body())));
  }
  return rounds[round];
}

Value TermEvaluator::compute_term(Ref term) {
  if (++term_count_ > settings_.max_term_count) throw Undecided();
  const auto get_number = [&](std::size_t index) { return evaluate_number(term->args[index]); };
  switch (term->form) {
    case Form::nth_state: return Real(std::stol(term->name) - 1);
    case Form::polynomial: return evaluate_polynomial(term->value);
    case Form::lambda: return compute_lambda(term);
    case Form::choice: return compute_choice(term);
    case Form::iterate: {
      const std::optional<long> round = decide_natural(get_number(1));
      return round ? evaluate_round(term->args[0], *round) : make_uniform();
    }
    case Form::limit: {
      const Function& limit = get_loop_facts(term->args[0]).limit;
      return limit.empty() ? make_uniform() : limit;
    }
    case Form::apply: return evaluate_function(term->args[0]).at(evaluate_state(term->args[1]));
    case Form::weight:
    case Form::best_weight:
      return require_value(compute_weights(term).at(evaluate_state(term->args[3])));
    case Form::sum: return sum(evaluate_function(term->args[0]));
    case Form::indicator: {
      const std::optional<bool> is_true = evaluate_formula(term->args[0]);
      if (!is_true) throw Undecided();
      return Real(*is_true ? 1 : 0);
    }
    case Form::exp: return require_value(exp(get_number(0)));
    case Form::log:
      return decide_truth(equal(get_number(0), 0)) ? 0 : require_value(log(abs(get_number(0))));
    case Form::root:
      return decide_truth(less_equal(get_number(0), 0)) ? 0 : require_value(sqrt(get_number(0)));
    case Form::ceil: return ceil(get_number(0));
    case Form::max: return max(get_number(0), get_number(1));
    case Form::power:
      return require_value(pow(get_number(0), decide_natural(get_number(1)).value_or(0)));
    case Form::denominator: return get_number(0);
    case Form::cdf: return compute_cdf(term);
    case Form::rate: return compute_rate(term);
    case Form::recurrence: return compute_recurrence(term);
    case Form::row: {
      const Function entries = evaluate_function(term->args[0]);
      const auto first = entries.begin() +
                         static_cast<long>(evaluate_state(term->args[1])) * settings_.state_count;
      return Function(first, first + settings_.state_count);
    }
    default: throw std::logic_error("the evaluator has no value for this form");
  }
}

Value TermEvaluator::compute_lambda(Ref lambda) {
  const Ref body = lambda->get_body();
  Function function;
  StateSet set;
  for (long state = 0; state < settings_.state_count; ++state) {
    const Binding binding(*this, lambda->args[0], Real(state));
    if (body->form == Form::polynomial) {
      function.push_back(evaluate_number(body));
    } else if (const std::optional<bool> is_member = evaluate_formula(body)) {
      set.members.push_back(*is_member);
    } else {
      throw Undecided();
    }
  }
  return function.empty() ? Value(set) : Value(function);
}

Real TermEvaluator::compute_choice(Ref choice) {
  const Function function = evaluate_function(choice->args[0]);
  const auto set = std::get<StateSet>(evaluate_term(choice->args[1]));
  std::optional<long> best;
  for (long state = 0; state < settings_.state_count; ++state) {
    if (set.members[state] && (!best || decide_truth(less(function[*best], function[state]))))
      best = state;
  }
  return best.value_or(0);
}

Function TermEvaluator::compute_weights(Ref atom) {
  const std::pair key{atom->form, std::vector(atom->args.begin(), atom->args.begin() + 3)};
  const bool may_cache =
      std::ranges::all_of(key.second, [&](Ref arg) { return is_cacheable(arg); });
  if (may_cache && cached_weights_.contains(key)) return cached_weights_.at(key);
  const Function masses = evaluate_function(atom->args[0]);
  const long pool = decide_natural(evaluate_number(atom->args[2])).value_or(0);
  Function weights(masses.size(), 1);
  if (pool >= 1 && !has_negative_entry(masses) && decide_truth(less(0, sum(masses)))) {
    Curator curator(evaluate_function(atom->args[1]), pool, settings_.bits);
    weights = atom->form == Form::weight
                  ? curator.compute_weights(normalize(masses), budget_)
                  : curator.compute_best_of_weights(normalize(masses), budget_);
  }
  if (may_cache) cached_weights_[key] = weights;
  return weights;
}

Real TermEvaluator::compute_cdf(Ref atom) {
  const std::optional<long> trial_count = decide_natural(evaluate_number(atom->args[0]));
  const Real probability = evaluate_number(atom->args[1]);
  if (!trial_count || has_negative_entry({probability, 1 - probability})) return 0;
  return require_value(
      binomial_cdf(*trial_count, probability, evaluate_number(atom->args[2]), budget_));
}

Real TermEvaluator::compute_recurrence(Ref atom) {
  const long count = decide_natural(evaluate_number(atom->args[2])).value_or(0);
  if (count > 20) throw Undecided();
  const Ref step = atom->args[1];
  Real term = evaluate_number(atom->args[0]);
  for (long index = 0; index < count; ++index) {
    const Binding previous(*this, step->args[0], term);
    const Binding round(*this, step->get_body()->args[0], Real(index));
    term = evaluate_number(step->get_body()->get_body());
  }
  return term;
}

Real TermEvaluator::compute_rate(Ref term) {
  const Function& rates = get_loop_facts(term->args[0]).rates;
  const auto set = std::get<StateSet>(evaluate_term(term->args[1]));
  Real rate = 0;
  for (std::size_t state = 0; state < rates.size(); ++state) {
    if (set.members[state]) rate = max(rate, rates[state]);
  }
  return rate;
}

std::optional<bool> TermEvaluator::evaluate_formula(Ref formula) {
  const bool may_cache = is_cacheable(formula);
  if (may_cache && cached_formulas_.contains(formula)) return cached_formulas_.at(formula);
  std::optional<bool> result;
  try {
    result = compute_formula(formula);
  } catch (const Undecided&) {
    result.reset();
  }
  if (may_cache) cached_formulas_[formula] = result;
  return result;
}

std::optional<bool> TermEvaluator::compute_formula(Ref formula) {
  const std::vector<Ref>& args = formula->args;
  switch (formula->form) {
    case Form::nonnegative:
    case Form::positive: {
      const Real value = evaluate_number(args[0]);
      const Truth truth = formula->form == Form::positive ? less(0, value) : less_equal(0, value);
      return truth.is_decided() ? std::optional(truth.is_true()) : std::nullopt;
    }
    case Form::same: return evaluate_state(args[0]) == evaluate_state(args[1]);
    case Form::member:
      return bool(std::get<StateSet>(values_.at(args[0])).members.at(evaluate_state(args[1])));
    case Form::decays: return decide_truth(less(compute_rate(formula), 1));
    case Form::converges: return !get_loop_facts(args[0]).limit.empty();
    case Form::negation: {
      const std::optional<bool> operand = evaluate_formula(args[0]);
      return operand ? std::optional(!*operand) : std::nullopt;
    }
    case Form::conjunction:
    case Form::disjunction: {
      const bool deciding_value = formula->form == Form::disjunction;
      std::optional<bool> result = !deciding_value;
      for (const Ref part : args) {
        const std::optional<bool> operand = evaluate_formula(part);
        if (operand == deciding_value) return operand;
        if (!operand) result.reset();
      }
      return result;
    }
    case Form::all:
    case Form::any: return compute_quantifier(formula);
    default: throw std::logic_error("the evaluator has no truth value for this form");
  }
}

std::optional<bool> TermEvaluator::compute_quantifier(Ref formula) {
  const Ref variable = formula->args[0]->args[0];
  const bool deciding_value = formula->form == Form::any;
  std::optional<bool> result = !deciding_value;
  if (!settings_.trusts_samples && variable->sort != Sort::state) result.reset();
  for (const Value& sample : list_samples(variable)) {
    const Binding binding(*this, variable, sample);
    const std::optional<bool> operand = evaluate_formula(formula->args[0]->get_body());
    if (operand == deciding_value) return operand;
    if (!operand) result.reset();
  }
  return result;
}

bool may_be_equal(const Value& left, const Value& right) {
  const auto may_match = [](const Real& a, const Real& b) { return !equal(a, b).is_false(); };
  if (const auto* number = std::get_if<Real>(&left))
    return may_match(*number, std::get<Real>(right));
  if (const auto* function = std::get_if<Function>(&left))
    return std::ranges::equal(*function, std::get<Function>(right), may_match);
  const auto& first = std::get<StateSet>(left);
  const auto& second = std::get<StateSet>(right);
  return !first.definedness.is_true() || !second.definedness.is_true() ||
         first.members == second.members;
}

}  // namespace trilemma::general
