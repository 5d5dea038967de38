#pragma once

#include <functional>
#include <vector>

#include "core/continuous/cell.hpp"

namespace trilemma {

/// Cells that cover a space, for a given number of rounds.
class Partition {
 public:
  /// The weights with which a cell's uncertainty contributes to that of the result.
  struct Importance {
    /// Its share of the masses that the result depends on.
    double mass = 0;
    /// Its share of the mass outside the ball, all of which is uncertain if the cell crosses the
    /// boundary.
    double outside = 0;
  };

  /// Starts from a uniform grid, refined until some cell certainly has mass. Throws InputError.
  Partition(const Space& space, std::vector<Formula> rewards, Formula density, long rounds,
            Budget& budget);

  [[nodiscard]] const std::vector<Cell>& get_cells() const { return cells_; }
  [[nodiscard]] std::vector<Interval> get_masses() const;
  /// The uniform grid has this many cells along each axis.
  [[nodiscard]] std::size_t get_grid_size() const {
    return space_.get_axes().size() == 1 ? 64 : 16;
  }

  /// Halves the cells that cause most doubt, until there are `growth` times as many. `ball` may be
  /// null. False if no cell could be halved.
  bool refine_cells(const std::vector<Importance>& importance, const EuclideanBall* ball,
                    double growth, Budget& budget);

 private:
  [[nodiscard]] Cell make_cell_for_box(const Box& box, Budget& budget) const;
  void refine_until_positive_mass(Budget& budget);
  void check_reward_ranges(Budget& budget);

  const Space& space_;
  std::vector<Formula> rewards_;
  Formula density_;
  long rounds_;
  std::vector<Cell> cells_;
};

}  // namespace trilemma
