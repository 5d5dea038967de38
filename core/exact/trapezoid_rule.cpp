#include "core/exact/trapezoid_rule.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "core/exact/kernel.hpp"
#include "core/language/limits.hpp"

namespace trilemma {
namespace {

/// The rule's shape is estimated in doubles; its error is then bounded in intervals.
double compute_log_inverse_error(Bits bits) {
  return (static_cast<double>(bits.count) + 3) * std::numbers::ln2;
}

double compute_step_size(Bits bits) {
  const double log_accuracy = compute_log_inverse_error(bits);
  return std::numbers::pi * std::numbers::pi / (log_accuracy + 3 + std::log(log_accuracy) / 2);
}

/// Poisson summation: the full sum over all integers has a relative error of at most (4 pi / sqrt
/// h) x / ((1 - x)^2 sqrt(1 - x^4)), where x = exp(-pi^2 / h).
Interval bound_step_error(const Interval& h) {
  const Interval one(1, {});
  const Interval pi = Interval::pi({});
  const Interval x = exp(-(pi * pi) / h);
  return Interval(4, {}) * pi / sqrt(h) * x / (pow(one - x, 2UL) * sqrt(one - pow(x, 4UL)));
}

Interval enclose_dot_product(const std::vector<Interval>& masses,
                             const std::vector<Interval>& values) {
  Interval total;
  for (std::size_t j = 0; j < masses.size(); ++j) total = total + masses[j] * values[j];
  return total;
}

class TrapezoidWeights final : public PreparedWeights {
 public:
  TrapezoidWeights(std::vector<Interval> strengths, unsigned long pool, Bits bits, Budget& budget)
      : strengths_(std::move(strengths)),
        rule_(strengths_, strengths_, pool, pool - 1, bits, budget) {}

  std::vector<Interval> operator()(const std::vector<Interval>& masses, Budget& budget) override {
    std::vector<Interval> weights = rule_(masses, budget);
    for (std::size_t x = 0; x < weights.size(); ++x) weights[x] = weights[x] * strengths_[x];
    return weights;
  }

 private:
  std::vector<Interval> strengths_;
  TrapezoidRule rule_;
};

}  // namespace

double TrapezoidRule::estimate_node_count(double range, Bits bits) {
  const double log_accuracy = compute_log_inverse_error(bits);
  return (log_accuracy + range + std::log(log_accuracy)) / compute_step_size(bits) + 2;
}

TrapezoidRule::TrapezoidRule(const std::vector<Interval>& strengths,
                             const std::vector<Interval>& offsets, unsigned long pool,
                             unsigned long draws, Bits bits, Budget& budget)
    : draws_(draws), working_bits_(bits + 24 + static_cast<long>(std::bit_width(pool))) {
  Interval min_strength = strengths.front();
  for (const Interval& strength : strengths) min_strength = min(min_strength, strength);
  const double range = min_strength.is_positive() ? -log(min_strength).lo_double() : INFINITY;
  const auto columns = static_cast<double>(strengths.size() + offsets.size());
  const double entries =
      estimate_node_count(range, bits) * (columns + static_cast<double>(strengths.size()));
  if (!(entries * working_bits_.get_enclosure_bytes() <= limits::max_memory_bytes))
    throw OutOfBudget();

  const Interval one(1, working_bits_);
  const double step_size = compute_step_size(bits);
  const double log_accuracy = compute_log_inverse_error(bits);
  const Interval h = Interval::from_bounds(step_size, step_size, working_bits_);
  const Interval growth = exp(h);
  const Interval first = exp(Interval::from_bounds(-log_accuracy, -log_accuracy, working_bits_));
  const Interval cutoff = Interval::from_bounds(log_accuracy, log_accuracy);
  const bool same_columns = &strengths == &offsets;
  Interval t = first;
  for (;; t = t * growth) {
    budget.charge_steps(30 * columns * working_bits_.get_multiplication_steps());
    const Interval minus_s = -t / Interval(static_cast<long>(pool), working_bits_);
    Node node;
    for (const Interval& strength : strengths) {
      node.exponentials.push_back(exp(minus_s * strength));
      node.complements.push_back(one - node.exponentials.back());
    }
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      node.terms.push_back(h * t *
                           (same_columns ? node.exponentials[i] : exp(minus_s * offsets[i])));
    }
    nodes_.push_back(std::move(node));
    if ((t * min_strength - cutoff).is_positive()) break;
  }
  // For z in [min_strength, 1], the omitted nodes below the first add at most `first` / z, and
  // those above the last at most exp(-min_strength t) / z, because min_strength * t >= cutoff >= 1
  // there.
  const Interval error = bound_step_error(h) + first + exp(-(min_strength * t));
  error_factor_ = hull(one - error, one + error);
}

std::vector<Interval> TrapezoidRule::operator()(const std::vector<Interval>& masses,
                                                Budget& budget) const {
  const Interval one(1, working_bits_);
  const Interval unit = Interval::from_bounds(0, 1);
  std::vector<Interval> totals(nodes_.front().terms.size());
  const auto operations =
      static_cast<double>(2 * (masses.size() + totals.size()) + std::bit_width(draws_) + 4);
  for (const Node& node : nodes_) {
    budget.charge_steps(operations * working_bits_.get_multiplication_steps());
    // The masses sum to 1, so phi has two forms. The first keeps their width from being raised
    // to the power K, and the second is accurate where phi is small.
    Interval phi = intersect(one - enclose_dot_product(masses, node.complements), unit);
    if (phi.lo_double() < 0.5) phi = intersect(phi, enclose_dot_product(masses, node.exponentials));
    const Interval power = pow(phi, draws_);
    for (std::size_t i = 0; i < totals.size(); ++i) totals[i] = totals[i] + power * node.terms[i];
  }
  for (Interval& total : totals) total = total / error_factor_;
  return totals;
}

std::unique_ptr<PreparedWeights> prepare_trapezoid_rule(const std::vector<Interval>& rewards,
                                                        unsigned long pool, Bits bits,
                                                        Budget& budget) {
  std::vector<Interval> strengths;
  strengths.reserve(rewards.size());
  for (const Interval& reward : rewards) strengths.push_back(exp(reward));
  return std::make_unique<TrapezoidWeights>(std::move(strengths), pool, bits, budget);
}

}  // namespace trilemma
