#include "properties/search/coordinate_map.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>

namespace trilemma::search {
namespace {

using batch::Doubles;

/// The initial distance from a bound on a logarithmic scale, if the point is at that bound.
constexpr double log_scale_offset = 1e-3;
/// The minimum distance from an open bound on a linear scale.
constexpr double open_bound_offset = 1e-13;

/// Coordinates drift without bound in flat directions, so logarithms are clamped here (about 1e35).
constexpr double max_logarithm = 80;

/// A view for vectorised arithmetic on all lanes.
auto to_lane_array(Doubles& values) {
  return Eigen::Array<double, batch::lane_count, 1>::Map(values.data());
}

}  // namespace

CoordinateMap::CoordinateMap(const Space& space, const Point& origin, Random& random) {
  for (std::size_t i = 0; i < origin.variables.size(); ++i) {
    const Axis& axis = space.get_axes()[i];
    const Coordinates& coordinates = origin.variables[i];
    if (coordinates.placement == Placement::defined || axis.kind == Kind::state ||
        axis.kind == Kind::subset)
      continue;
    VariableMap variable_map{i};
    variable_map.placement = coordinates.placement;
    variable_map.start = coordinates.entries;
    // Tied rewards share a coordinate, and so do equal masses where there are too many to vary.
    const bool shares_coordinates = axis.kind == Kind::reward || axis.get_member_size(origin) > 8;
    if (axis.kind == Kind::dist) std::erase(variable_map.start, 0.0);
    if (shares_coordinates) {
      std::sort(variable_map.start.begin(), variable_map.start.end());
      variable_map.start.erase(std::unique(variable_map.start.begin(), variable_map.start.end()),
                               variable_map.start.end());
    }
    int next_index = 0;
    for (const double entry : coordinates.entries) {
      const auto level = static_cast<int>(
          std::lower_bound(variable_map.start.begin(), variable_map.start.end(), entry) -
          variable_map.start.begin());
      variable_map.coordinate_indices.push_back(
          axis.kind == Kind::dist && entry == 0 ? -1 : (shares_coordinates ? level : next_index++));
    }
    choose_transform(axis, random, variable_map);
    dimension_ += variable_map.start.size();
    variable_maps_.push_back(std::move(variable_map));
  }
}

void CoordinateMap::convert_to_gaps(VariableMap& variable_map) {
  // The first coordinate determines the lowest level. Between two bounds there is also a final gap.
  variable_map.map = Transform::gaps;
  const bool is_bound_relative = variable_map.placement != Placement::value;
  if (variable_map.placement == Placement::fraction) variable_map.start.push_back(1);
  for (std::size_t j = variable_map.start.size(); j-- > 0;) {
    const double gap = variable_map.start[j] - (j > 0 ? variable_map.start[j - 1] : 0);
    variable_map.start[j] =
        j > 0 || is_bound_relative ? std::log(gap > 0 ? gap : log_scale_offset) : gap;
  }
}

void CoordinateMap::choose_transform(const Axis& axis, Random& random, VariableMap& variable_map) {
  const bool is_fraction = variable_map.placement == Placement::fraction;
  const bool is_signed = variable_map.placement == Placement::value && axis.kind != Kind::dist;
  const bool linear = random.draw_bernoulli(0.5);
  variable_map.is_integer = axis.is_integer();
  const auto set_transform = [&variable_map](Transform map, double step, auto inverse) {
    variable_map.map = map;
    variable_map.step = step;
    for (double& start : variable_map.start) start = inverse(start);
  };
  if (axis.kind == Kind::reward && variable_map.placement != Placement::logarithm && !linear) {
    variable_map.step = 1.5;
    convert_to_gaps(variable_map);
  } else if (is_fraction && linear) {
    variable_map.step = 0.25;
    variable_map.min_value = is_open(axis.lower) ? open_bound_offset : 0;
    variable_map.max_value = is_open(axis.upper) ? 1 - open_bound_offset : 1;
  } else if (is_fraction) {
    set_transform(Transform::logistic, 2, [](double c) {
      return std::log((c > 0 ? c : log_scale_offset) / (c < 1 ? 1 - c : log_scale_offset));
    });
  } else if (is_signed) {
    variable_map.unit =
        std::max(std::abs(variable_map.start.front()), std::abs(variable_map.start.back())) *
        (linear ? 1 : 0.01);
    if (variable_map.unit == 0 || variable_map.is_integer) variable_map.unit = 1;
    if (variable_map.is_integer) variable_map.max_value = 1e15;
    set_transform(Transform::hyperbolic, linear ? 0.7 : 1.5,
                  [&variable_map](double c) { return std::asinh(c / variable_map.unit); });
  } else {
    const double shift = variable_map.is_integer ? 1 : 0;
    if (variable_map.is_integer)
      variable_map.max_value = std::min(1e15, axis.max_value - axis.min_value);
    set_transform(Transform::logarithmic, variable_map.is_integer ? 1 : 1.5, [shift](double c) {
      return std::log(c + shift > 0 ? c + shift : log_scale_offset);
    });
  }
}

void CoordinateMap::decode_gaps(const VariableMap& variable_map, std::span<Doubles> values) {
  Doubles total{};
  for (std::size_t j = 0; j < values.size(); ++j) {
    if (j > 0 || variable_map.placement != Placement::value)
      batch::exponentiate_lanes(values[j], max_logarithm);
    to_lane_array(values[j]) = to_lane_array(total) += to_lane_array(values[j]);
  }
  if (variable_map.placement != Placement::fraction) return;
  for (Doubles& level : values) to_lane_array(level) /= to_lane_array(total);
}

void CoordinateMap::apply_transform(const VariableMap& variable_map, Doubles& values) {
  Doubles exponentials = values;
  if (variable_map.map != Transform::linear) batch::exponentiate_lanes(exponentials, max_logarithm);
  auto c = to_lane_array(values);
  const auto exponential = to_lane_array(exponentials);
  if (variable_map.map == Transform::logarithmic)
    c = (exponential - (variable_map.is_integer ? 1 : 0)).max(0);
  if (variable_map.map == Transform::logistic) c = exponential / (1 + exponential);
  if (variable_map.map == Transform::hyperbolic) {
    // The difference of the exponentials cancels near 0.
    c = variable_map.unit * (c.abs() < 1e-5).select(c, (exponential - 1 / exponential) / 2);
  }
  if (variable_map.is_integer) c = c.round();
  c = c.min(variable_map.max_value).max(variable_map.min_value);
}

void CoordinateMap::decode_positions(std::span<const Doubles> positions,
                                     std::span<Point> points) const {
  for (const VariableMap& variable_map : variable_maps_) {
    const auto rows = positions.first(variable_map.start.size());
    values_.assign(rows.begin(), rows.end());
    for (std::size_t j = 0; j < values_.size(); ++j) {
      to_lane_array(values_[j]) =
          variable_map.start[j] + variable_map.step * to_lane_array(values_[j]);
      if (variable_map.map != Transform::gaps) apply_transform(variable_map, values_[j]);
    }
    if (variable_map.map == Transform::gaps) decode_gaps(variable_map, values_);
    const std::vector<int>& indices = variable_map.coordinate_indices;
    std::array<double*, batch::lane_count> entries;
    for (std::size_t lane = 0; lane < entries.size(); ++lane)
      entries[lane] = points[lane].variables[variable_map.variable].entries.data();
    for (std::size_t x = 0; x < indices.size(); ++x) {
      if (indices[x] < 0) continue;
      const Doubles& row = values_[static_cast<std::size_t>(indices[x])];
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < entries.size(); ++lane) entries[lane][x] = row[lane];
    }
    positions = positions.subspan(rows.size());
  }
}

}  // namespace trilemma::search
