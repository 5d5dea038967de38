#include "core/simulation/accumulating_trajectory.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/exact/distribution.hpp"
#include "core/fast/trajectory.hpp"
#include "core/kernels/arb_weights.hpp"
#include "core/language/limits.hpp"

namespace trilemma {
namespace {

class StoredShares : public Enclosures::Source {
 public:
  explicit StoredShares(Function shares) : shares_(std::move(shares)) {}

  [[nodiscard]] std::size_t size() const override { return shares_.size(); }
  [[nodiscard]] Interval at(std::size_t state) const override {
    return shares_[state].get_enclosure();
  }
  [[nodiscard]] double get_approximate_log(std::size_t state) const override {
    return shares_[state].is_zero() ? -HUGE_VAL : log(at(state).with_precision({})).hi_double();
  }

 private:
  Function shares_;
};

}  // namespace

AccumulatingTrajectory::AccumulatingTrajectory(Game game, Pools pools, long initial_size,
                                               long batch_size, Bits bits)
    : game_(std::move(game)),
      pools_(pools),
      initial_size_(initial_size),
      batch_size_(batch_size),
      bits_(bits),
      working_bits_(bits + 32) {
  // Computing one round in doubles throws for rewards that no kernel supports.
  Budget budget;
  std::ignore = Trajectory(game_, pools, {1}).at(1, budget);
  reset_state();
}

void AccumulatingTrajectory::reset_state() {
  owner_.emplace(game_.owner().r(working_bits_), pools_.K.to_real(), working_bits_,
                 prepare_arb_weights);
  public_.emplace(game_.public_reward().r(working_bits_), pools_.M.to_real(), working_bits_,
                  prepare_arb_weights);
  shares_ = game_.compute_initial_distribution(working_bits_);
  round_ = 0;
}

void AccumulatingTrajectory::advance_round(Budget& budget) {
  budget.charge_steps(100 * working_bits_.get_multiplication_steps() *
                      static_cast<double>(shares_.size()));
  const Function model = reweight(shares_, owner_->compute_weights(shares_, budget));
  const Function batch = reweight(model, public_->compute_weights(model, budget));
  const Real batch_fraction = Real(batch_size_).with_precision(working_bits_) /
                              (initial_size_ + Real(batch_size_) * (round_ + 1));
  for (std::size_t x = 0; x < shares_.size(); ++x) {
    shares_[x] = (1 - batch_fraction) * shares_[x] + batch_fraction * batch[x];
  }
  ++round_;
}

Enclosures AccumulatingTrajectory::at(long round, Budget& budget) {
  const auto is_accurate = [this](const Real& share) {
    return share.is_zero() || share.get_enclosure().is_accurate_to(bits_);
  };
  if (round < round_) reset_state();
  // Direct interval arithmetic suffices: a round's share of the dataset, and so of its error, is
  // 1/t.
  while (round_ < round) {
    advance_round(budget);
    if (std::all_of(shares_.begin(), shares_.end(), is_accurate)) continue;
    working_bits_.count *= 2;
    if (working_bits_.count > limits::max_bits) throw OutOfBudget();
    reset_state();
  }
  return Enclosures(std::make_shared<StoredShares>(shares_));
}

}  // namespace trilemma
