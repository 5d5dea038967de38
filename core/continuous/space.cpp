#include "core/continuous/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/exact/numeric_environment.hpp"
#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

/// If a formula is undefined along a curve, bisection reaches full depth at one point long before
/// this limit, which is for formulas that are only hard to bound.
constexpr std::size_t max_cover_boxes = 50'000;

/// The parts between the commas that are outside all brackets.
std::vector<std::string_view> split_at_commas(std::string_view text) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t index = 0; index <= text.size(); ++index) {
    if (index == text.size() || (text[index] == ',' && depth == 0)) {
      parts.push_back(trim_whitespace(text.substr(start, index - start)));
      start = index + 1;
    } else if (text[index] == '(' || text[index] == '[') {
      ++depth;
    } else if (text[index] == ')' || text[index] == ']') {
      --depth;
    }
  }
  return parts;
}

Space::Axis read_axis(std::string_view text) {
  const std::size_t open = std::min(text.find('['), text.size());
  const std::string_view head = trim_whitespace(text.substr(0, open));
  const auto ends = open < text.size() && text.ends_with(']')
                        ? split_at_commas(text.substr(open + 1, text.size() - open - 2))
                        : std::vector<std::string_view>();
  if (ends.size() != 2 || !head.ends_with(" in")) {
    throw InputError(fmt::format("--space: expected an axis such as x in [0, 1], not \"{}\"",
                                 truncate_text(text)));
  }
  Space::Axis axis{std::string(trim_whitespace(head.substr(0, head.size() - 2))),
                   evaluate_constant(ends[0], "--space"), evaluate_constant(ends[1], "--space")};
  if (!less(axis.lo, axis.hi).is_true()) {
    throw InputError(
        fmt::format("--space: in {} the lower end must be below the upper", truncate_text(text)));
  }
  return axis;
}

Interval get_coordinate(const Space::Axis& axis, double fraction) {
  if (fraction == 1) return axis.hi.get_enclosure();
  return axis.lo.get_enclosure() + Interval::from_bounds(fraction, fraction) *
                                       (axis.hi.get_enclosure() - axis.lo.get_enclosure());
}

}  // namespace

std::array<Box, 2> Box::bisect_axis(std::size_t axis) const {
  std::array<Box, 2> half_boxes{*this, *this};
  half_boxes[0].hi[axis] = half_boxes[1].lo[axis] = (lo[axis] + hi[axis]) / 2;
  return half_boxes;
}

Box Box::get_midpoint() const {
  const std::array midpoint{(lo[0] + hi[0]) / 2, (lo[1] + hi[1]) / 2};
  return {midpoint, midpoint};
}

Space::Space(std::string_view text) {
  const NumericEnvironment environment;
  for (const std::string_view part : split_at_commas(text)) axes_.push_back(read_axis(part));
  if (axes_.size() > Box::max_axes) {
    throw InputError(fmt::format("--space: expected 1 or 2 axes, but found {}", axes_.size()));
  }
  if (axes_.size() == 2 && axes_[0].name == axes_[1].name) {
    throw InputError("--space: the axes need different names");
  }
  for (const Axis& axis : axes_) Formula::check_name(axis.name, "--space");
}

Formula Space::parse_formula(std::string_view text, std::string label) const {
  const NumericEnvironment environment;
  std::vector<std::string> names;
  names.reserve(axes_.size());
  for (const Axis& axis : axes_) names.push_back(axis.name);
  return {text, names, std::move(label)};
}

Point Space::parse_point(std::string_view text, const std::string& label) const {
  const NumericEnvironment environment;
  Point point;
  for (const std::string_view part : split_at_commas(text)) {
    point.push_back(evaluate_constant(part, label));
  }
  if (point.size() != axes_.size()) {
    throw InputError(fmt::format(
        "{}: a point needs one comma-separated coordinate for each axis: expected {}, but found {}",
        label, axes_.size(), point.size()));
  }
  for (std::size_t k = 0; k < axes_.size(); ++k) {
    if (!conjoin_unordered(less_equal(axes_[k].lo, point[k]), less_equal(point[k], axes_[k].hi))
             .is_true()) {
      throw InputError(fmt::format("{}: {} is outside the space", label, format_point(point)));
    }
  }
  return point;
}

Point Space::get_region(const Box& box) const {
  Point point;
  for (std::size_t k = 0; k < axes_.size(); ++k) {
    point.emplace_back(
        hull(get_coordinate(axes_[k], box.lo[k]), get_coordinate(axes_[k], box.hi[k])));
  }
  return point;
}

std::optional<std::size_t> Space::find_longest_axis(const Box& box) const {
  const auto length = [&](std::size_t k) {
    return box.get_side_length(k) * (axes_[k].hi.to_double() - axes_[k].lo.to_double());
  };
  std::optional<std::size_t> longest;
  for (std::size_t k = 0; k < axes_.size(); ++k) {
    if (box.can_split(k) && (!longest || length(k) > length(*longest))) longest = k;
  }
  return longest;
}

std::string Space::format_point(const Point& point) const {
  const NumericEnvironment environment;
  std::string text;
  for (std::size_t k = 0; k < axes_.size(); ++k) {
    const bool near_zero = point[k].get_enclosure().contains_zero();
    text += fmt::format("{}{} = {:.6g}", k > 0 ? ", " : "", axes_[k].name,
                        near_zero ? 0 : point[k].to_double());
  }
  return text;
}

void Space::build_cover(const Formula& formula, const Box& box, std::vector<Box>& cover,
                        Budget& budget) const {
  const Real value = formula.evaluate_at(get_region(box), {}, budget);
  if (value.has_value() && value.get_enclosure().is_bounded()) return cover.push_back(box);
  const Point middle = get_region(box.get_midpoint());
  if (formula.evaluate_at(middle, {}, budget).is_undefined()) {
    throw InputError(
        fmt::format("{} has no value at {}", formula.get_label(), format_point(middle)));
  }
  const auto axis = find_longest_axis(box);
  if (!axis || cover.size() > max_cover_boxes) {
    throw InputError(fmt::format("{} may have no value, or no bound, near {}", formula.get_label(),
                                 format_point(middle)));
  }
  for (const Box& half : box.bisect_axis(*axis)) this->build_cover(formula, half, cover, budget);
}

FormulaEnclosure Space::enclose_formula(const Formula& formula, const Box& box,
                                        Budget& budget) const {
  const Formula::ValueWithSlopes box_enclosure =
      formula.evaluate_with_slopes(get_region(box), budget);
  const Real middle = formula.evaluate_at(get_region(box.get_midpoint()), {}, budget);
  if (!box_enclosure.value.has_value() || !middle.has_value()) {
    throw InputError(fmt::format("{} may have no value near {}", formula.get_label(),
                                 format_point(get_region(box.get_midpoint()))));
  }
  FormulaEnclosure result{middle.get_enclosure(), middle.get_enclosure(), middle.get_enclosure()};
  // By the mean value theorem f = f(middle) + the sum of change * v, with each v from -1/2 to 1/2.
  // The positive and the negative part of v each have the mean 1/8.
  for (std::size_t k = 0; k < axes_.size(); ++k) {
    if (box.get_side_length(k) == 0) continue;
    result.change[k] = box_enclosure.slopes[k] *
                       Interval::from_bounds(box.get_side_length(k), box.get_side_length(k)) *
                       (axes_[k].hi.get_enclosure() - axes_[k].lo.get_enclosure());
    const Interval eighth = result.change[k] * Interval::from_bounds(0.125, 0.125);
    result.range = result.range + result.change[k] * Interval::from_bounds(-0.5, 0.5);
    result.mean = result.mean + eighth - eighth;
  }
  result.range = intersect(result.range, box_enclosure.value.get_enclosure());
  result.mean = intersect(result.mean, result.range);
  return result;
}

Side EuclideanBall::classify_region(const Point& region) const {
  Interval excess = -pow(radius.get_enclosure(), 2UL);
  for (std::size_t k = 0; k < region.size(); ++k) {
    excess = excess + pow(region[k].get_enclosure() - centre[k].get_enclosure(), 2UL);
  }
  if (excess.is_negative()) return Side::inside;
  return excess.is_nonnegative() ? Side::outside : Side::undecided;
}

double get_width(const Interval& x) {
  return (x.get_upper_endpoint() - x.get_lower_endpoint()).hi_double();
}

double get_relative_width(const Interval& x) {
  if (x.is_point()) return 0;
  if (!x.is_bounded() || x.contains_zero()) return HUGE_VAL;
  return ((x.get_upper_endpoint() - x.get_lower_endpoint()) / abs(x).get_lower_endpoint())
      .hi_double();
}

}  // namespace trilemma
