#include "certificates/coq/precheck_costs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "certificates/coq/precheck_expansions.hpp"
#include "certificates/coq/syntax.hpp"
#include "core/exact/distribution.hpp"
#include "core/exact/expansion.hpp"

namespace trilemma::coq {
namespace {

/// As in theory/Curation.v.
constexpr double max_multisets = 20'000;
constexpr unsigned long max_enumerated_pool = 2000;
constexpr double multinomial_discount = 0.35;

/// As in theory/Scalars.v.
constexpr long max_range_cases = 100'000;

constexpr Bits max_precision{2048};
/// The steps of the interpreter at 64 bits that take Coq up to about a minute.
constexpr double max_steps = 48e6;
/// Coq is faster in the rounds of a small loop, so each round up to the horizon adds to the limit.
constexpr double steps_per_round = 14e3;
constexpr long max_round_count = 50'000;
constexpr double max_binomial_terms = 1e6;

/// The terms that theory/BinomialTails.v adds.
double count_binomial_terms(const Real& trials, const Real& probability, const Real& bound,
                            Bits bits) {
  if (!less(0, bound).is_true() || !less(bound, trials).is_true() || !probability.has_value())
    return 0;
  const double last = bound.get_enclosure().lo_double();
  // Without a finite number of trials and a probability in (0, 1), it adds each term's factors.
  if (!trials.to_long() || !less(0, probability).is_true() || !less(probability, 1).is_true())
    return last * last / 2;
  if (last <= 100) return 0;
  const double count = trials.get_enclosure().lo_double();
  const double mean = count * probability.get_enclosure().lo_double();
  const auto precision = static_cast<double>(bits.count);
  const double width = std::sqrt(1.5 * precision * mean * (1 - mean / count)) + precision;
  return std::min(count, std::abs(last - mean) + 2 * width);
}

void reject_long_binomial_sum(Interpreter& interpreter, const Node& node) {
  double term_count = 0;
  for (std::size_t x = 0; x < count_operand_entries(interpreter, node); ++x) {
    const Real trials = interpreter.evaluate_entry(node.args[0], x);
    const Real probability = interpreter.evaluate_entry(node.args[1], x);
    term_count +=
        count_binomial_terms(trials, probability, interpreter.evaluate_entry(node.args[2], x),
                             interpreter.get_settings().bits);
  }
  if (term_count > max_binomial_terms) {
    throw NotExportable(
        fmt::format("a binomial_cdf(...) needs more than {} terms", max_binomial_terms));
  }
}

/// The quantifier has left its variable bound to the last case that it evaluated.
void reject_long_range(Interpreter& interpreter, const Node& node) {
  const Value* last_case = interpreter.find_slot_value(node.slot);
  const Real* last = last_case == nullptr ? nullptr : std::get_if<Real>(last_case);
  if (last != nullptr &&
      less_equal(max_range_cases, *last - interpreter.evaluate_number(node.args[0])).is_true()) {
    throw NotExportable(
        fmt::format("a range of more than {} cases is too long for Coq", max_range_cases));
  }
}

/// Coq normalises twice in each round. On n states, that can widen an interval by the factor
/// 2 (n - 1) / n each time. Its last attempt has 16 times the precision of `interpreter`.
void reject_late_round(Interpreter& interpreter, const Node& node) {
  const auto state_count = static_cast<double>(interpreter.get_entry_count(node));
  const long round = interpreter.evaluate_number(node.args[1]).to_long().value_or(0);
  const double lost_bits = 2 * static_cast<double>(round) * std::log2(2 - 2 / state_count);
  if (lost_bits > 15 * static_cast<double>(interpreter.get_settings().bits.count)) {
    throw NotExportable(fmt::format(
        "round {} of a loop on more than 2 states needs too much precision in Coq", round));
  }
}

/// Weights as Coq computes them: tightly from a short multinomial sum, and otherwise from moments.
class CoqWeights : public PreparedWeights {
 public:
  /// A pool size that is only enclosed makes a curator use moments.
  CoqWeights(const Function& rewards, long pool, Bits bits)
      : draws_(pool - 1),
        by_multisets_(rewards, pool, bits),
        by_moments_(rewards, Real(Interval(pool, bits)), bits) {}

  std::vector<Interval> operator()(const std::vector<Interval>& masses, Budget& budget) override {
    const Function p(masses.begin(), masses.end());
    const bool is_enumerable =
        draws_ < max_enumerated_pool && count_multisets(p, draws_) <= max_multisets;
    Budget local_budget(Budget::unlimited, budget.get_deadline());
    std::vector<Interval> weights;
    for (const Real& weight : is_enumerable
                                  ? by_multisets_.compute_weights_by_enumeration(p, local_budget)
                                  : by_moments_.compute_weights(p, local_budget)) {
      weights.push_back(weight.get_enclosure());
    }
    budget.charge_steps(multinomial_discount *
                        static_cast<double>(local_budget.get_charged_steps()));
    return weights;
  }

 private:
  unsigned long draws_;
  Curator by_multisets_;
  Curator by_moments_;
};

}  // namespace

std::vector<Bits> list_precisions(const InstanceProof& proof, bool requires_expansions) {
  if (requires_expansions) return {min_symbolic_bits};
  std::vector<Bits> precisions{Bits{64}, Bits{256}, Bits{1024}};
  if (!proof.unbounded.empty()) {
    precisions.push_back(min_symbolic_bits);
  } else if (proof.bits > precisions.back()) {
    precisions.push_back(std::min(proof.bits, max_precision));
  }
  return precisions;
}

long get_step_limit(const InstanceProof& proof, Bits bits) {
  const auto round_count = static_cast<double>(std::min(proof.horizon, max_round_count));
  // Coq slows more than the interpreter as the precision rises.
  const double slowdown = std::pow(static_cast<double>(bits.count) / 64, 0.125);
  return std::lround((max_steps + steps_per_round * round_count) / slowdown);
}

bool can_evaluate(const Interpreter& interpreter, const Node& node) {
  return std::ranges::all_of(
      node.free_slots, [&](Slot slot) { return interpreter.find_slot_value(slot) != nullptr; });
}

std::size_t count_operand_entries(const Interpreter& interpreter, const Node& node) {
  std::size_t count = 0;
  for (const NodeId id : node.args) {
    const Node& operand = interpreter.get_graph()[id];
    if (operand.type == Type::function) return interpreter.get_entry_count(operand);
    if (operand.type == Type::number) count = 1;
  }
  return count;
}

void reject_long_iteration(Interpreter& interpreter, NodeId id) {
  const Node& node = interpreter.get_graph()[id];
  if (!can_evaluate(interpreter, node)) return;
  if (node.op == Op::binomial_cdf) reject_long_binomial_sum(interpreter, node);
  if (is_one_of(node.op, {Op::forall_range, Op::exists_range}))
    reject_long_range(interpreter, node);
  if (node.op == Op::round) reject_late_round(interpreter, node);
}

long get_initial_precision(const InstanceProof& proof, Bits bits) {
  // The interpreter needs a high precision to compute expansions, and Coq does not.
  if (uses_expansions(proof, bits)) return 64;
  // A mantissa of 60 bits fits one of Coq's machine words, which halves the time.
  return bits == Bits{64} && proof.horizon > 1000 ? 60 : bits.count;
}

std::unique_ptr<PreparedWeights> prepare_coq_weights(const std::vector<Interval>& rewards,
                                                     unsigned long pool, Bits bits,
                                                     Budget& /*budget*/) {
  return std::make_unique<CoqWeights>(Function(rewards.begin(), rewards.end()),
                                      static_cast<long>(pool), bits);
}

}  // namespace trilemma::coq
