#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/exact/interval.hpp"
#include "reports/html/html.hpp"

namespace trilemma::reports {

/// Values on a logarithmic scale are given as their logarithms to base 10, since masses fall far
/// below the range of doubles. Points that are not finite are left out.
struct Series {
  enum class Line : std::uint8_t { solid, dashed, none };
  struct Point {
    double x;
    double y;
  };
  struct Span {
    double x;
    double lo;
    double hi;
  };

  /// A series with an empty label is omitted from the legend.
  std::string label;
  /// Selects a colour and a marker shape.
  std::size_t style = 0;
  Line line = Line::solid;
  bool has_markers = true;
  std::vector<Point> points;
  std::vector<Span> band;
};

struct Plot {
  static constexpr std::size_t style_count = 6;

  std::string title;
  std::string caption;
  std::string x_label = "round";
  std::string y_label;
  bool has_integer_x = true;
  bool is_logarithmic = false;
  bool includes_zero = true;
  /// The position of a vertical line.
  std::optional<double> marked_x;
  std::vector<Series> series;
};

[[nodiscard]] Html render_plot(const Plot& plot);
[[nodiscard]] Html render_figure(std::string_view title, const Html& content,
                                 std::string_view caption);

/// For drawing only. The logarithm is NaN unless the interval is positive.
[[nodiscard]] double compute_midpoint(const Interval& x);
[[nodiscard]] double compute_log10(const Interval& x);

}  // namespace trilemma::reports
