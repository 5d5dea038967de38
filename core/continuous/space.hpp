#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/input/formula.hpp"

namespace trilemma {

/// One coordinate for each axis. With wide enclosures it represents a region.
using Point = std::vector<Real>;

/// A closed part of a space, in coordinates that run from 0 to 1 along each axis.
struct Box {
  static constexpr std::size_t max_axes = 2;
  std::array<double, max_axes> lo{0, 0};
  std::array<double, max_axes> hi{1, 1};

  [[nodiscard]] double get_side_length(std::size_t axis) const { return hi[axis] - lo[axis]; }
  /// While this holds, side lengths, midpoints and volumes are exact in doubles.
  [[nodiscard]] bool can_split(std::size_t axis) const { return get_side_length(axis) > 0x1p-48; }
  [[nodiscard]] std::array<Box, 2> bisect_axis(std::size_t axis) const;
  [[nodiscard]] Box get_midpoint() const;
};

/// What a formula does on a box.
struct FormulaEnclosure {
  Interval range;
  Interval at_midpoint;
  /// The average over the box. Its width decreases with the square of the box's size.
  Interval mean;
  /// The slope along each axis times the box's side; unbounded where the formula may be
  /// discontinuous.
  std::array<Interval, Box::max_axes> change{Interval(), Interval()};
};

/// An interval or a rectangle, with the Euclidean distance.
class Space {
 public:
  struct Axis {
    std::string name;
    Real lo;
    Real hi;
  };

  /// Reads "x in [0, 1]" or "x in [0, 1], y in [-1, 1]". Throws InputError.
  explicit Space(std::string_view text);

  [[nodiscard]] const std::vector<Axis>& get_axes() const { return axes_; }
  /// A formula in the coordinates. `label` names it in messages. Throws InputError.
  [[nodiscard]] Formula parse_formula(std::string_view text, std::string label) const;
  /// Reads "1/2" or "1/2, 0". Throws InputError unless that is a point of the space.
  [[nodiscard]] Point parse_point(std::string_view text, const std::string& label) const;

  [[nodiscard]] Point get_region(const Box& box) const;
  /// The longest side that can still be bisected.
  [[nodiscard]] std::optional<std::size_t> find_longest_axis(const Box& box) const;
  /// Such as "x = 0.5, y = 0".
  [[nodiscard]] std::string format_point(const Point& point) const;

  /// Bisects `box` until the formula is certainly defined and bounded on each part, and appends the
  /// parts to `cover`. Throws InputError if that fails.
  void build_cover(const Formula& formula, const Box& box, std::vector<Box>& cover,
                   Budget& budget) const;
  /// For a box within one that `cover` gave.
  [[nodiscard]] FormulaEnclosure enclose_formula(const Formula& formula, const Box& box,
                                                 Budget& budget) const;

 private:
  std::vector<Axis> axes_;
};

enum class Side : std::uint8_t { inside, outside, undecided };

/// An open ball. Results hold for every centre within the enclosures.
struct EuclideanBall {
  Point centre;
  Real radius;

  [[nodiscard]] Side classify_region(const Point& region) const;
};

/// The width of an interval, as a refinement heuristic.
[[nodiscard]] double get_width(const Interval& x);
/// The width divided by the minimum magnitude of a member: 0 for a point, otherwise infinite if x
/// contains 0.
[[nodiscard]] double get_relative_width(const Interval& x);

}  // namespace trilemma
