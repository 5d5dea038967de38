#include "core/continuous/partition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <queue>

#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

/// The kernel's work grows with the range of the rewards.
constexpr double max_reward_range = 2000;
/// The cell limit before the first round, where refinement has no result to guide it.
constexpr std::size_t max_initial_cells = 5000;

std::vector<Box> make_uniform_grid(std::size_t axes, std::size_t size) {
  std::vector<Box> boxes(1);
  for (std::size_t axis = 0; axis < axes; ++axis) {
    for (std::size_t count = 1; count < size; count *= 2) {
      std::vector<Box> finer;
      for (const Box& box : boxes) {
        for (const Box& half : box.bisect_axis(axis)) finer.push_back(half);
      }
      boxes = std::move(finer);
    }
  }
  return boxes;
}

/// The relative uncertainty in a cell's mass, and in its strength as a competitor.
double estimate_uncertainty(const Cell& cell) {
  double uncertainty = std::min(1.0, get_relative_width(cell.mass));
  for (const CellReward& reward : cell.rewards) {
    uncertainty += std::min(1.0, get_width(reward.range) * get_width(reward.range) / 8);
  }
  return uncertainty;
}

}  // namespace

Partition::Partition(const Space& space, std::vector<Formula> rewards, Formula density, long rounds,
                     Budget& budget)
    : space_(space), rewards_(std::move(rewards)), density_(std::move(density)), rounds_(rounds) {
  std::vector<Box> boxes = make_uniform_grid(space.get_axes().size(), get_grid_size());
  const auto refine_cover = [&](const Formula& formula) {
    std::vector<Box> finer;
    for (const Box& box : boxes) space.build_cover(formula, box, finer, budget);
    boxes = std::move(finer);
  };
  std::for_each(rewards_.begin(), rewards_.end(), refine_cover);
  refine_cover(density_);
  for (const Box& box : boxes) cells_.push_back(make_cell_for_box(box, budget));
  check_reward_ranges(budget);
  refine_until_positive_mass(budget);
}

Cell Partition::make_cell_for_box(const Box& box, Budget& budget) const {
  return make_cell(space_, box, rewards_, density_, rounds_, budget);
}

std::vector<Interval> Partition::get_masses() const {
  std::vector<Interval> result;
  result.reserve(cells_.size());
  for (const Cell& cell : cells_) result.push_back(cell.mass);
  return result;
}

void Partition::check_reward_ranges(Budget& budget) {
  for (std::size_t curator = 0; curator < rewards_.size();) {
    Interval range = cells_.front().rewards[curator].range;
    std::vector<Importance> importance;
    for (const Cell& cell : cells_) {
      range = hull(range, cell.rewards[curator].range);
      importance.push_back({.mass = std::min(1e100, get_width(cell.rewards[curator].range))});
    }
    // Enclosures on coarse cells may overstate the range.
    if (get_width(range) <= max_reward_range) {
      ++curator;
    } else if (cells_.size() > max_initial_cells || !refine_cells(importance, nullptr, 2, budget)) {
      throw InputError(fmt::format("{}: on a continuous space a reward may vary by at most {}",
                                   rewards_[curator].get_label(), max_reward_range));
    }
  }
}

void Partition::refine_until_positive_mass(Budget& budget) {
  const auto has_mass = [](const Cell& cell) { return cell.mass.is_positive(); };
  while (std::none_of(cells_.begin(), cells_.end(), has_mass)) {
    std::vector<Importance> importance;
    importance.reserve(cells_.size());
    for (const Cell& cell : cells_)
      importance.push_back({cell.box.get_side_length(0) * cell.box.get_side_length(1)});
    if (cells_.size() > max_initial_cells || !refine_cells(importance, nullptr, 2, budget)) {
      throw InputError(fmt::format("{}: found no part of the space where the density is positive",
                                   density_.get_label()));
    }
  }
}

bool Partition::refine_cells(const std::vector<Importance>& importance, const EuclideanBall* ball,
                             double growth, Budget& budget) {
  std::vector<Importance> weights = importance;
  std::priority_queue<std::pair<double, std::size_t>> split_queue;
  const auto crosses_boundary = [&](const Box& box) {
    return ball != nullptr && ball->classify_region(space_.get_region(box)) == Side::undecided;
  };
  const auto enqueue = [&](std::size_t index) {
    const Cell& cell = cells_[index];
    const Importance& weight = weights[index];
    const double uncertainty =
        (weight.mass + weight.outside) * estimate_uncertainty(cell) +
        (weight.outside > 0 && crosses_boundary(cell.box) ? weight.outside : 0);
    if (uncertainty > 0 && !cell.mass.is_nonpositive()) split_queue.emplace(uncertainty, index);
  };
  const std::size_t initial_count = cells_.size();
  for (std::size_t index = 0; index < initial_count; ++index) enqueue(index);

  while (!split_queue.empty() &&
         static_cast<double>(cells_.size()) < growth * static_cast<double>(initial_count)) {
    const std::size_t index = split_queue.top().second;
    split_queue.pop();
    const Box box = cells_[index].box;
    const std::size_t steepest = cells_[index].steepest_axis;
    const auto axis = crosses_boundary(box) || !box.can_split(steepest)
                          ? space_.find_longest_axis(box)
                          : steepest;
    if (!axis) continue;
    const std::array<Box, 2> halves = box.bisect_axis(*axis);
    Cell second = make_cell_for_box(halves[1], budget);
    cells_[index] = make_cell_for_box(halves[0], budget);
    cells_.push_back(std::move(second));
    weights[index] = {weights[index].mass / 2, weights[index].outside / 2};
    weights.push_back(weights[index]);
    enqueue(index);
    enqueue(cells_.size() - 1);
  }
  return cells_.size() > initial_count;
}

}  // namespace trilemma
