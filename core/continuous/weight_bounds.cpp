#include "core/continuous/weight_bounds.hpp"

#include <algorithm>
#include <utility>

#include "core/continuous/low_precision_weights.hpp"

namespace trilemma {
namespace {

constexpr Bits kernel_bits{32};

/// Of all distributions with these masses up to a factor, the first k together have at most the
/// share A / (A + B), where A sums their upper endpoints and B the lower endpoints of the rest.
/// Gives the distribution that has these shares for every k, in a form without subtraction.
std::vector<Interval> maximise_prefix_shares(const std::vector<Interval>& masses) {
  std::vector<Interval> suffix_sums(masses.size() + 1);
  for (std::size_t k = masses.size(); k-- > 0;)
    suffix_sums[k] = suffix_sums[k + 1] + masses[k].get_lower_endpoint();
  std::vector<Interval> shares;
  shares.reserve(masses.size());
  Interval first;
  Interval total = suffix_sums.front();
  for (std::size_t k = 0; k < masses.size(); ++k) {
    const Interval upper_mass = masses[k].get_upper_endpoint();
    const Interval numerator = first * masses[k].get_lower_endpoint() + upper_mass * suffix_sums[k];
    first = first + upper_mass;
    const Interval total_before = std::exchange(total, first + suffix_sums[k + 1]);
    shares.push_back(numerator / (total_before * total));
  }
  return shares;
}

/// The cell at which half of the mass is reached, in order of reward.
template <typename Atoms>
std::size_t find_median_cell(const Atoms& atoms, const std::vector<Interval>& masses) {
  Interval excess;
  for (const Interval& mass : masses) excess = excess + mass.get_lower_endpoint();
  for (const auto& atom : atoms) {
    excess =
        excess - masses[atom.cell].get_lower_endpoint() - masses[atom.cell].get_lower_endpoint();
    if (!excess.is_positive()) return atom.cell;
  }
  return atoms.back().cell;
}

}  // namespace

WeightBounds::WeightBounds(const std::vector<Cell>& cells, std::size_t curator,
                           std::vector<Interval> probes, PoolSize pool, Budget& budget)
    : pool_(pool), max_reward_(cells.front().rewards[curator].range) {
  const Interval one(1, {});
  std::vector<Atom> endpoint_atoms;
  std::vector<Atom> mean_atoms;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const CellReward& reward = cells[cell].rewards[curator];
    endpoint_atoms.push_back({cell, one - reward.upper_share, reward.range.get_lower_endpoint()});
    endpoint_atoms.push_back({cell, reward.upper_share, reward.range.get_upper_endpoint()});
    mean_atoms.push_back({cell, one, reward.log_mean_exp_bound});
    queries_.push_back(reward.centre);
    max_reward_ = max(max_reward_, reward.range);
  }
  for (Interval& probe : probes) {
    max_reward_ = max(max_reward_, probe);
    queries_.push_back(std::move(probe));
  }
  max_reward_ = max_reward_.get_upper_endpoint();
  for (Interval& query : queries_) {
    query = query - max_reward_;
    strengths_.push_back(exp(query));
  }
  lower_distribution_ = prepare_distribution(std::move(endpoint_atoms), true, budget);
  upper_distribution_ = prepare_distribution(std::move(mean_atoms), false, budget);
}

WeightBounds::ExtremeDistribution WeightBounds::prepare_distribution(std::vector<Atom> atoms,
                                                                     bool is_lower,
                                                                     Budget& budget) const {
  std::stable_sort(atoms.begin(), atoms.end(), [is_lower](const Atom& a, const Atom& b) {
    return (is_lower ? mpfr_less_p : mpfr_greater_p)(a.reward.lo(), b.reward.lo()) != 0;
  });
  ExtremeDistribution extreme{.atoms = std::move(atoms)};
  std::vector<Interval> rewards;
  rewards.reserve(extreme.atoms.size() + queries_.size());
  for (const Atom& atom : extreme.atoms) rewards.push_back(atom.reward - max_reward_);
  if (pool_.is_infinite()) {
    for (const Interval& reward : rewards) extreme.strengths.push_back(exp(reward));
    return extreme;
  }
  rewards.insert(rewards.end(), queries_.begin(), queries_.end());
  extreme.kernel = prepare_low_precision_weights(rewards, pool_.get_count(), kernel_bits, budget);
  return extreme;
}

std::vector<Interval> WeightBounds::compute_weight_factors(ExtremeDistribution& extreme,
                                                           const std::vector<Interval>& masses,
                                                           Budget& budget) const {
  budget.charge_steps(20 * Bits().get_multiplication_steps() *
                      static_cast<double>(extreme.atoms.size()));
  std::vector<Interval> shares;
  shares.reserve(extreme.atoms.size());
  for (const Atom& atom : extreme.atoms) shares.push_back(masses[atom.cell] * atom.share);
  shares = maximise_prefix_shares(shares);
  if (pool_.is_infinite()) {
    Interval mean;
    for (std::size_t k = 0; k < shares.size(); ++k) mean = mean + shares[k] * extreme.strengths[k];
    return {queries_.size(), Interval(1, {}) / mean};
  }
  shares.resize(shares.size() + queries_.size());
  std::vector<Interval> weights = (*extreme.kernel)(shares, budget);
  weights.erase(weights.begin(), weights.end() - static_cast<long>(queries_.size()));
  for (std::size_t k = 0; k < weights.size(); ++k) weights[k] = weights[k] / strengths_[k];
  return weights;
}

std::vector<Interval> WeightBounds::compute_weights_at_probes(const std::vector<Interval>& masses,
                                                              Budget& budget) {
  const std::vector<Interval> high = compute_weight_factors(lower_distribution_, masses, budget);
  const std::vector<Interval> low = compute_weight_factors(upper_distribution_, masses, budget);
  std::vector<Interval> weights;
  for (std::size_t k = masses.size(); k < queries_.size(); ++k) {
    weights.push_back(strengths_[k] * hull(low[k], high[k]));
  }
  return weights;
}

std::vector<Interval> WeightBounds::compute_relative_weights(const std::vector<Interval>& masses,
                                                             Budget& budget) {
  if (pool_.is_infinite()) return {strengths_.begin(), strengths_.begin() + std::ssize(masses)};
  const std::vector<Interval> high = compute_weight_factors(lower_distribution_, masses, budget);
  const std::vector<Interval> low = compute_weight_factors(upper_distribution_, masses, budget);
  const std::size_t middle = find_median_cell(upper_distribution_.atoms, masses);
  const Interval unit = hull(low[middle], high[middle]);
  const Interval one(1, {});
  std::vector<Interval> weights;
  weights.reserve(masses.size());
  for (std::size_t k = 0; k < masses.size(); ++k) {
    // With F = H / w, F(w) - F(v) is K (v - w) E 1 / ((w + S)(v + S)). Like F itself, that mean
    // decreases as the competitors' strengths increase, so the two extreme distributions bound the
    // difference too.
    const Interval difference = hull(low[k] - low[middle], high[k] - high[middle]);
    weights.push_back(strengths_[k] *
                      intersect(one + difference / unit, hull(low[k], high[k]) / unit));
  }
  return weights;
}

}  // namespace trilemma
