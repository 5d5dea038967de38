#include "reports/html/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace trilemma::reports {
namespace {

// Narrow enough that the text is still legible when scaled to a phone.
constexpr double width = 440;
constexpr double height = 280;
constexpr double left = 66;
constexpr double right = width - 16;
constexpr double top = 12;
constexpr double bottom = height - 42;
constexpr std::size_t max_markers = 13;

/// Maps data values to SVG coordinates.
class Scale {
 public:
  Scale(double from, double to) : from_(from), to_(to) {}

  void include(double value) {
    if (!std::isfinite(value) || std::abs(value) > 1e300) return;
    lo_ = std::min(lo_, value);
    hi_ = std::max(hi_, value);
  }

  /// Chooses ticks at 1, 2 or 5 times a power of ten, and with `extends_to_ticks` extends the range
  /// to them.
  void choose_ticks(bool is_integer, bool extends_to_ticks) {
    if (lo_ > hi_) lo_ = hi_ = 0;
    if (hi_ - lo_ <= 1e-4 * std::abs(hi_)) hi_ = lo_ + std::max(1.0, std::abs(lo_) / 2);
    const double min_step = std::max((hi_ - lo_) / 6, is_integer ? 1 : 1e-300);
    const double power = std::pow(10, std::floor(std::log10(min_step)));
    for (const double factor : {10, 5, 2, 1})
      step_ = factor * power >= min_step ? factor * power : step_;
    if (!extends_to_ticks) return;
    lo_ = std::floor(lo_ / step_ + 1e-6) * step_;
    hi_ = std::ceil(hi_ / step_ - 1e-6) * step_;
  }

  [[nodiscard]] std::vector<double> compute_ticks() const {
    std::vector<double> ticks;
    for (auto k = std::lround(std::ceil(lo_ / step_ - 1e-6));
         static_cast<double>(k) <= hi_ / step_ + 1e-6; ++k) {
      ticks.push_back(static_cast<double>(k) * step_);
    }
    return ticks;
  }

  [[nodiscard]] double operator()(double value) const {
    return std::lerp(from_, to_, std::clamp((value - lo_) / (hi_ - lo_), 0.0, 1.0));
  }

 private:
  double from_;
  double to_;
  double lo_ = HUGE_VAL;
  double hi_ = -HUGE_VAL;
  double step_ = 1;
};

Html render_marker(std::size_t style, double x, double y) {
  static constexpr std::array<const char*, Plot::style_count> shapes{
      "m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0",
      "m-3.3-3.3h6.6v6.6h-6.6z",
      "m0-4.6l4.4 7.8h-8.8z",
      "m0-4.8l4.4 4.8l-4.4 4.8l-4.4-4.8z",
      "m0 4.6l4.4-7.8h-8.8z",
      "m-1.4-4.4h2.8v3h3v2.8h-3v3h-2.8v-3h-3v-2.8h3z"};
  return Html("<path class='marker' d='M{:.1f} {:.1f}{}'/>", x, y,
              shapes.at(style % Plot::style_count));
}

Html render_line(const Series& series, const std::string& path) {
  if (series.line == Series::Line::none) return {};
  return Html("<path class='line{}' d='{}'/>", series.line == Series::Line::dashed ? " dashed" : "",
              path);
}

Html render_series(const Series& series, const Scale& x_scale, const Scale& y_scale) {
  std::string upper;
  std::string lower;
  for (const Series::Span& span : series.band) {
    if (std::isnan(span.lo) || std::isnan(span.hi)) continue;
    upper += fmt::format("{:.1f},{:.1f} ", x_scale(span.x), y_scale(span.hi));
    lower.insert(0, fmt::format("{:.1f},{:.1f} ", x_scale(span.x), y_scale(span.lo)));
  }
  Html markup =
      upper.empty() ? Html() : Html("<polygon class='band' points='{}{}'/>", upper, lower);

  std::string path;
  Html markers;
  bool is_connected = false;
  double last_marker = -HUGE_VAL;
  for (const Series::Point& point : series.points) {
    const bool is_finite = std::isfinite(point.y);
    const double x = x_scale(point.x);
    if (is_finite)
      path += fmt::format("{}{:.1f} {:.1f}", is_connected ? 'L' : 'M', x, y_scale(point.y));
    is_connected = is_finite;
    const bool has_room =
        x - last_marker >= (right - left) / max_markers || series.points.size() == 2;
    if (is_finite && series.has_markers && has_room) {
      markers += render_marker(series.style, x, y_scale(point.y));
      last_marker = x;
    }
  }
  return Html("<g class='series s{}'>{}{}{}</g>\n", series.style % Plot::style_count, markup,
              render_line(series, path), markers);
}

std::vector<std::pair<double, Html>> label_ticks(const Scale& scale, bool is_logarithmic) {
  const std::vector<double> ticks = scale.compute_ticks();
  const bool has_few_decades = ticks.back() - ticks.front() <= 2 && std::abs(ticks.front()) <= 3;
  std::vector<std::pair<double, Html>> labels;
  for (const double tick : ticks) {
    if (!is_logarithmic) {
      labels.emplace_back(tick, Html("{:g}", tick));
    } else if (!has_few_decades) {
      labels.emplace_back(
          tick, tick == 0 ? Html("1") : Html("10<tspan class='power' dy='-5'>{:g}</tspan>", tick));
    } else {
      for (const double factor : {1, 2, 5}) {
        if (factor > 1 && tick == ticks.back()) break;
        labels.emplace_back(tick + std::log10(factor), Html("{:g}", factor * std::pow(10, tick)));
      }
    }
  }
  return labels;
}

Html render_axes(const Plot& plot, const Scale& x_scale, const Scale& y_scale) {
  Html markup;
  for (const auto& [tick, label] : label_ticks(y_scale, plot.is_logarithmic)) {
    markup += Html(
        "<path class='grid' d='M{0} {1:.1f}H{2}'/><text x='{3}' y='{4:.1f}' "
        "text-anchor='end'>{5}</text>",
        left, y_scale(tick), right, left - 6, y_scale(tick) + 4, label);
  }
  for (const double tick : x_scale.compute_ticks()) {
    markup += Html(
        "<path class='axis' d='M{0:.1f} {1}v4'/><text x='{0:.1f}' y='{2}' "
        "text-anchor='middle'>{3:g}</text>",
        x_scale(tick), bottom, bottom + 18, tick);
  }
  markup += Html("<path class='axis' d='M{} {}H{}'/>", left, bottom, right);
  markup += Html("<text x='{}' y='{}' text-anchor='middle'>{}</text>", (left + right) / 2,
                 height - 5, plot.x_label);
  markup += Html("<text transform='translate(12 {}) rotate(-90)' text-anchor='middle'>{}</text>\n",
                 (top + bottom) / 2, plot.y_label);
  return markup;
}

Html render_legend(const Plot& plot) {
  Html entries;
  for (const Series& series : plot.series) {
    if (series.label.empty()) continue;
    entries += Html(
        "<li><svg class='s{}' viewBox='0 0 30 12' "
        "aria-hidden='true'>{}{}</svg><span>{}</span></li>",
        series.style % Plot::style_count, render_line(series, "M0 6H30"),
        series.has_markers ? render_marker(series.style, 15, 6) : Html(), series.label);
  }
  return Html("<ul class='legend'>{}</ul>", entries);
}

}  // namespace

Html render_plot(const Plot& plot) {
  Scale x_scale(left, right);
  Scale y_scale(bottom, top);
  if (plot.includes_zero && !plot.is_logarithmic) y_scale.include(0);
  for (const Series& series : plot.series) {
    for (const Series::Point& point : series.points) {
      x_scale.include(point.x);
      y_scale.include(point.y);
    }
    for (const Series::Span& span : series.band) {
      x_scale.include(span.x);
      y_scale.include(span.lo);
      y_scale.include(span.hi);
    }
  }
  x_scale.choose_ticks(plot.has_integer_x, false);
  y_scale.choose_ticks(plot.is_logarithmic, true);
  Html markup = render_axes(plot, x_scale, y_scale);
  if (plot.marked_x) {
    markup +=
        Html("<path class='marked' d='M{:.1f} {}V{}'/>", x_scale(*plot.marked_x), top, bottom);
  }
  for (const Series& series : plot.series) markup += render_series(series, x_scale, y_scale);
  return render_figure(
      plot.title,
      Html("<svg class='plot' viewBox='0 0 {} {}' role='img' aria-label='{}'>\n{}</svg>{}", width,
           height, plot.title, markup, render_legend(plot)),
      plot.caption);
}

Html render_figure(std::string_view title, const Html& content, std::string_view caption) {
  return Html("<figure><h3>{}</h3>{}<figcaption>{}</figcaption></figure>\n", title, content,
              caption);
}

double compute_midpoint(const Interval& x) { return x.lo_double() / 2 + x.hi_double() / 2; }

double compute_log10(const Interval& x) {
  return x.is_positive() ? compute_midpoint(log(x.with_precision({}))) / std::numbers::ln10 : NAN;
}

}  // namespace trilemma::reports
