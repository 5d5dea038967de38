#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/batch/lanes.hpp"
#include "core/runtime/random.hpp"
#include "properties/sampling/point.hpp"
#include "properties/sampling/space.hpp"

namespace trilemma::search {

/// The optimiser's coordinates around one point: the origin is that point, and a step of 1 is a
/// large but usable displacement. Ties, zero masses, states and subsets are preserved. Each
/// variable gets a linear or a logarithmic scale at random, since neither suits every claim.
class CoordinateMap {
 public:
  CoordinateMap(const Space& space, const Point& origin, Random& random);

  [[nodiscard]] std::size_t get_dimension() const { return dimension_; }
  /// `positions` has a row for each coordinate, and `points` one point of the origin's shape for
  /// each lane.
  void decode_positions(std::span<const batch::Doubles> positions, std::span<Point> points) const;

 private:
  enum class Transform : std::uint8_t {
    /// c = start + step u, clamped to [min_value, max_value].
    linear,
    /// c = exp(start + step u), minus 1 and rounded if the variable is an integer.
    logarithmic,
    /// c = 1 / (1 + exp(-start - step u)), which approaches both bounds on a logarithmic scale.
    logistic,
    /// c = unit sinh(start + step u), which crosses 0 and reaches every magnitude.
    hyperbolic,
    /// The levels of a reward keep their order, and the gaps between them are logarithmic.
    gaps,
  };
  struct VariableMap {
    std::size_t variable = 0;
    Transform map = Transform::linear;
    /// For each entry the index of its coordinate, or -1 if the entry is constant.
    std::vector<int> coordinate_indices;
    std::vector<double> start;
    double step = 1;
    double unit = 1;
    double min_value = -HUGE_VAL;
    double max_value = HUGE_VAL;
    bool is_integer = false;
    Placement placement = Placement::value;
  };

  static void choose_transform(const Axis& axis, Random& random, VariableMap& variable_map);
  static void convert_to_gaps(VariableMap& variable_map);
  static void decode_gaps(const VariableMap& variable_map, std::span<batch::Doubles> values);
  static void apply_transform(const VariableMap& variable_map, batch::Doubles& values);

  std::vector<VariableMap> variable_maps_;
  std::size_t dimension_ = 0;
  mutable std::vector<batch::Doubles> values_;
};

}  // namespace trilemma::search
