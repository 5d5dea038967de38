// The term of mean(...), for a body of degree at most 2 in one round of one random loop.

#include <algorithm>
#include <utility>

#include "certificates/rules/general/elaborator.hpp"
#include "certificates/rules/general/elaborator_helpers.hpp"
#include "core/language/system.hpp"

namespace trilemma::general {
namespace {

/// A constant round up to this is expanded one round at a time.
constexpr std::int64_t max_expanded_rounds = 4;
/// The recurrence of a moment may read those of other moments, nested to this depth.
constexpr int max_moment_depth = 3;

void require_moment(bool condition) {
  if (!condition)
    throw UnsupportedClaim("a mean is not of a quadratic in one round of one random loop");
}

/// `summand` as the product of its factors without `variable`, and that of the others.
std::pair<Polynomial, Polynomial> split_summand(const Summand& summand, Ref variable) {
  std::vector<Factor> fixed;
  std::vector<Factor> varying;
  for (const Factor& factor : summand.monomial->factors)
    (factor.atom->depends_on(variable) ? varying : fixed).push_back(factor);
  return {Polynomial::from_factors(fixed, summand.coefficient), Polynomial::from_factors(varying)};
}

/// A random loop. `step`, `source` and `size` are terms in the variables `current` and `round`, and
/// `step` also in `sample`, which is the empirical distribution of `size` draws from `source`.
struct RandomLoop {
  Ref current, round, sample;
  Ref start, step, source, size;

  /// The mean of `term` over `sample`.
  [[nodiscard]] Polynomial average_over_sample(const Polynomial& term) const {
    Polynomial total;
    for (const Summand& summand : term) {
      const auto [fixed, product] = split_summand(summand, sample);
      total = total + fixed * average_product(product);
    }
    return total;
  }

  [[nodiscard]] Polynomial average_product(const Polynomial& product) const {
    std::vector<Ref> states;
    for (const Factor& factor : product.begin()->monomial->factors) {
      const Ref atom = factor.atom;
      require_moment(factor.exponent == 1 || factor.exponent == 2);
      if (atom->form == Form::sum) {
        const Polynomial rest = product.shift_exponents({{atom, 1}});
        return make_sum(make_lambda([&](Ref state) {
          return average_over_sample(rest * read_entry(atom->args[0], state));
        }));
      }
      require_moment(atom->form == Form::apply && !atom->args[1]->depends_on(sample) &&
                     atom->args[0] == sample);
      states.insert(states.end(), factor.exponent, atom->args[1]);
    }
    require_moment(states.size() <= 2);
    if (states.empty()) return 1;
    const Polynomial& first = read_entry(source, states[0]);
    if (states.size() == 1) return first;
    // The covariance of two frequencies is d(x) ([x = y] - d(y)) / N.
    const Polynomial& second = read_entry(source, states[1]);
    const Polynomial is_same = make_indicator(make_same(states[0], states[1]));
    return first * second + first * (is_same - second) * divide(1, size->value);
  }

  /// The mean of `term` in the next round, given `current`.
  [[nodiscard]] Polynomial average_next_round(const Polynomial& term) const {
    return average_over_sample(substitute(make_number(term), current, step)->value);
  }

  [[nodiscard]] Polynomial evaluate_at_start(const Polynomial& term) const {
    return substitute(make_number(term), current, start)->value;
  }

  /// The mean of `term` in round `index`. If the mean of a monomial m in the next round is a m + b,
  /// then its means are the recurrence with the step a m + mean(b).
  [[nodiscard]] Polynomial average_by_recurrence(const Polynomial& term, const Polynomial& index,
                                                 int depth) const {
    Polynomial total;
    for (const Summand& summand : term) {
      const auto [fixed, moment] = split_summand(summand, current);
      total = total + (moment == 1 ? fixed : fixed * solve_moment(moment, index, depth));
    }
    return total;
  }

  [[nodiscard]] Polynomial solve_moment(const Polynomial& moment, const Polynomial& index,
                                        int depth) const {
    require_moment(depth < max_moment_depth && !make_number(moment)->depends_on(round));
    const Polynomial next = average_next_round(moment);
    Polynomial slope;
    for (const Summand& summand : next) {
      const auto [fixed, other] = split_summand(summand, current);
      if (other == moment) slope = slope + fixed;
    }
    const Polynomial offset =
        average_by_recurrence(next - slope * moment, Polynomial::from_atom(round), depth + 1);
    if (slope == 1 && offset.is_zero()) return evaluate_at_start(moment);
    const Ref recursion = make_lambda(
        [&](Ref previous) {
          return bind_variable(round, make_number(slope * previous->value + offset));
        },
        Sort::real);
    return make_recurrence(make_number(evaluate_at_start(moment)), recursion, index);
  }

  /// The mean of `term` in the natural round `index`.
  [[nodiscard]] Polynomial average_in_round(Polynomial term, const Polynomial& index) const {
    const auto constant = index.get_constant();
    if (!constant || constant->get_numerator() > max_expanded_rounds)
      return average_by_recurrence(term, index, 0);
    for (std::int64_t earlier = constant->get_numerator() - 1; earlier >= 0; --earlier)
      term = substitute(make_number(average_next_round(term)), round, make_number(earlier))->value;
    return evaluate_at_start(term);
  }
};

}  // namespace

Elaborated Elaborator::compute_mean(const Node& node) {
  require_goal("a mean over samples");
  require_single_domain();
  const Graph& graph = claim_.graph;
  std::vector<NodeId> reads = list_dependent_nodes(node.args[0], node.slot);
  std::erase_if(reads,
                [&](NodeId id) { return !is_one_of(graph[id].op, {Op::term, Op::absorption}); });
  require_moment(reads.size() == 1 && graph[reads[0]].op == Op::term);
  const Node& read = graph[reads[0]];
  // The loop and its round must not depend on a variable that the body binds.
  require_moment(std::ranges::all_of(
      read.free_slots, [&](Slot slot) { return slot == node.slot || node.depends_on(slot); }));
  const SystemView system(graph, graph[read.args[0]].args[0]);
  require_moment(system.get_size() == 1 && system.find_sample_space() == node.slot);

  const Ref current = bind_slot(system.get_value_slot(0),
                                read.type == Type::number ? Sort::real : Sort::distribution);
  const Ref round = bind_slot(system.get_round_slot(), Sort::integer, Sign::nonnegative);
  const Ref sample = bind_slot(system.get_sample_slot(0), Sort::distribution);
  bound_values_[node.slot] = to_value(current);
  const Elaborated start = elaborate_value(system.get_start(0));
  const Elaborated step = elaborate_value(system.get_step(0));
  const Elaborated source = elaborate_value(system.get_sample_source(0));
  const Elaborated size = elaborate_value(system.get_sample_size(0));
  const Elaborated index = elaborate_value(read.args[1]);
  const Elaborated body = elaborate_node(node.args[0]);
  require_integer(index.item->value, "a round");
  const Ref step_defined =
      conjoin({source.defined, size.defined, make_pool_condition(size.item->value, 1), step.defined,
               make_range_condition(current, step.item)});
  const RandomLoop loop{current, round, sample, start.item, step.item, source.item, size.item};
  return {make_number(loop.average_in_round(body.item->value, index.item->value)),
          conjoin({start.defined, make_range_condition(current, start.item),
                   require_for_all(step_defined, {sample, round, current}), index.defined,
                   make_at_least(index.item->value), require_for_all(body.defined, {current})})};
}

}  // namespace trilemma::general
