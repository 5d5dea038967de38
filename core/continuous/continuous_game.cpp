#include "core/continuous/continuous_game.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "core/continuous/partition.hpp"
#include "core/continuous/weight_bounds.hpp"
#include "core/exact/numeric_environment.hpp"

namespace trilemma {
namespace {

/// Each cell takes about 6 kB. The limit on cells times stages is some seconds of work, and applies
/// only if the budget has no deadline.
constexpr double max_cells = 150'000;
constexpr double max_cell_stages = 1e6;

using Importances = std::vector<Partition::Importance>;

/// part / (part + rest), which increases in `part` and decreases in `rest`.
Interval enclose_share(const Interval& part, const Interval& rest) {
  const auto compute_share = [](const Interval& a, const Interval& b) {
    if (a.is_nonpositive()) return Interval();
    return a / (a + b);
  };
  const Interval corner_hull =
      hull(compute_share(part.get_lower_endpoint(), rest.get_upper_endpoint()),
           compute_share(part.get_upper_endpoint(), rest.get_lower_endpoint()));
  return min(corner_hull, Interval(1, {}));
}

/// Each cell's share of the summed upper endpoints, among the cells for which `is_included` holds.
template <typename Predicate>
std::vector<double> estimate_shares(const std::vector<Interval>& masses, Predicate is_included) {
  Interval total;
  for (std::size_t k = 0; k < masses.size(); ++k) {
    if (is_included(k)) total = total + masses[k].get_upper_endpoint();
  }
  std::vector<double> shares(masses.size());
  for (std::size_t k = 0; k < masses.size() && total.is_positive(); ++k) {
    if (is_included(k)) shares[k] = (masses[k].get_upper_endpoint() / total).hi_double();
  }
  return shares;
}

void add_importance(const std::vector<Interval>& masses, double weight, Importances& importance) {
  const std::vector<double> shares = estimate_shares(masses, [](std::size_t) { return true; });
  for (std::size_t k = 0; k < masses.size(); ++k) importance[k].mass += weight * shares[k];
}

void apply_curation(WeightBounds& curator, std::vector<Interval>& masses, Budget& budget) {
  const std::vector<Interval> weights = curator.compute_relative_weights(masses, budget);
  for (std::size_t k = 0; k < masses.size(); ++k) masses[k] = masses[k] * weights[k];
}

Interval enclose_outside_share(const std::vector<Interval>& masses,
                               const std::vector<Side>& sides) {
  Interval outside;
  Interval inside;
  for (std::size_t k = 0; k < masses.size(); ++k) {
    const Interval mass = sides[k] == Side::undecided ? hull(Interval(), masses[k]) : masses[k];
    if (sides[k] != Side::inside) outside = outside + mass;
    if (sides[k] != Side::outside) inside = inside + mass;
  }
  return enclose_share(outside, inside);
}

std::vector<Interval> compute_grid_shares(const Partition& partition, std::size_t axes,
                                          const std::vector<Interval>& masses) {
  const std::size_t size = partition.get_grid_size();
  std::vector<Interval> grid(axes == 1 ? size : size * size);
  for (std::size_t k = 0; k < masses.size(); ++k) {
    const auto index = [&](std::size_t axis) {
      return static_cast<std::size_t>(partition.get_cells()[k].box.lo[axis] *
                                      static_cast<double>(size));
    };
    Interval& bin = grid[index(0) + size * index(1)];
    bin = bin + masses[k];
  }
  std::vector<Interval> shares;
  for (const Interval& bin : grid) {
    Interval rest;
    for (const Interval& other : grid) {
      if (&other != &bin) rest = rest + other;
    }
    shares.push_back(enclose_share(bin, rest));
  }
  return shares;
}

/// Calls `compute` on successively finer cells, and returns the narrowest result.
template <typename Compute>
auto refine_until(Partition& partition, const EuclideanBall* ball, double width, long stages,
                  Budget& budget, Compute compute) {
  const bool has_deadline = budget.get_deadline() != Budget::Clock::time_point::max();
  const double limit =
      has_deadline ? max_cells : std::min(max_cells, max_cell_stages / static_cast<double>(stages));
  Importances importance(partition.get_cells().size());
  auto best = compute(importance);
  try {
    for (double achieved_width = best.refinement.width; achieved_width > width;) {
      const auto cells = static_cast<double>(partition.get_cells().size());
      // At best the width decreases with the square of the number of cells.
      const double growth =
          std::min(std::clamp(1.2 * std::sqrt(achieved_width / width), 1.5, 3.0), limit / cells);
      if (growth < 1.1 || !partition.refine_cells(importance, ball, growth, budget)) break;
      importance.assign(partition.get_cells().size(), {});
      auto finer = compute(importance);
      achieved_width = finer.refinement.width;
      if (achieved_width <= best.refinement.width) best = std::move(finer);
    }
  } catch (const OutOfBudget&) {
    return best;
  }
  return best;
}

}  // namespace

ContinuousWeights compute_continuous_weights(const ContinuousGame& game, PoolSize pool,
                                             const std::vector<Point>& points, double width,
                                             Budget& budget) {
  const NumericEnvironment environment;
  Partition partition(game.space, {game.owner}, game.density, 0, budget);
  std::vector<Interval> probes;
  probes.reserve(points.size());
  for (const Point& point : points)
    probes.push_back(game.owner.evaluate_at(point, {}, budget).get_enclosure());

  return refine_until(partition, nullptr, width, 1, budget, [&](Importances& importance) {
    WeightBounds owner(partition.get_cells(), 0, probes, pool, budget);
    std::vector<Interval> masses = partition.get_masses();
    ContinuousWeights result{owner.compute_weights_at_probes(masses, budget), {masses.size(), 0}};
    for (const Interval& weight : result.weights) {
      result.refinement.width = std::max(result.refinement.width, get_relative_width(weight));
    }
    // A cell matters as a competitor if it is often drawn, or often chosen.
    add_importance(masses, 1, importance);
    apply_curation(owner, masses, budget);
    add_importance(masses, 1, importance);
    return result;
  });
}

ContinuousRun run_continuous_loop(const ContinuousGame& game, Pools pools,
                                  const EuclideanBall& ball, long rounds, double width,
                                  Budget& budget) {
  const NumericEnvironment environment;
  assert(rounds >= 0 && rounds <= ContinuousRun::max_rounds);
  Partition partition(game.space, {game.owner, game.public_reward.value()}, game.density, rounds,
                      budget);

  return refine_until(
      partition, &ball, width, 2 * rounds + 1, budget, [&](Importances& importance) {
        std::vector<Side> sides;
        for (const Cell& cell : partition.get_cells())
          sides.push_back(ball.classify_region(game.space.get_region(cell.box)));
        WeightBounds owner(partition.get_cells(), 0, {}, pools.K, budget);
        WeightBounds public_curator(partition.get_cells(), 1, {}, pools.M, budget);
        std::vector<Interval> masses = partition.get_masses();
        ContinuousRun run{.outside = {enclose_outside_share(masses, sides)},
                          .grid_size = partition.get_grid_size()};
        const auto add_outside = [&](double weight) {
          add_importance(masses, weight, importance);
          const auto shares =
              estimate_shares(masses, [&](std::size_t k) { return sides[k] != Side::inside; });
          for (std::size_t k = 0; k < masses.size(); ++k)
            importance[k].outside += weight * shares[k];
        };
        for (long round = 0; round < rounds; ++round) {
          add_outside(1 / static_cast<double>(rounds));
          apply_curation(owner, masses, budget);
          apply_curation(public_curator, masses, budget);
          run.outside.push_back(enclose_outside_share(masses, sides));
        }
        add_outside(1);
        run.grid = compute_grid_shares(partition, game.space.get_axes().size(), masses);
        run.refinement = {masses.size(), get_relative_width(run.outside.back())};
        return run;
      });
}

}  // namespace trilemma
