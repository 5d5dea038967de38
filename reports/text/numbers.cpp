#include "reports/text/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/continuous/space.hpp"
#include "core/exact/numeric_environment.hpp"

namespace trilemma::reports {

std::string format_enclosure(const Interval& x, int digits) {
  const NumericEnvironment environment;
  if (x.contains_zero()) return x.is_point() ? "0" : "0±" + abs(x).hi_decimal(1);
  // The midpoint is then within half a unit of every member, and so is its rounding.
  const auto digits_to_bits = [](int count) { return Bits{count * 3322L / 1000 + 1}; };
  while (digits > 0 && !x.is_accurate_to(digits_to_bits(digits))) --digits;
  if (digits == 0) return fmt::format("[{}, {}]", x.lo_decimal(2), x.hi_decimal(2));
  const Interval midpoint =
      (x.get_lower_endpoint().with_precision(x.get_bits() + 8) + x.get_upper_endpoint()) /
      Interval(2, {});
  std::string text(static_cast<std::size_t>(digits) + 40, '\0');
  text.resize(mpfr_snprintf(text.data(), text.size(), "%#.*Rg", digits, midpoint.lo()));
  return x.is_point() && x.lo_decimal(digits) == x.hi_decimal(digits) ? x.lo_decimal(digits) : text;
}

std::pair<std::string, std::string> format_decimal_bounds(const Interval& x, Bits bits) {
  const NumericEnvironment environment;
  const double lo = x.lo_double();
  const double hi = x.hi_double();
  if (bits.count <= 44 && !x.is_point() && lo > 1e-300 && hi < 1e300) {
    // The shortest decimal of a double is within half a unit of it. This is ten times faster.
    return {fmt::format("{}", std::nextafter(lo, 0)),
            fmt::format("{}", std::nextafter(hi, 2 * hi))};
  }
  const int digits = static_cast<int>(bits.count * 30103 / 100'000) + 5;
  return {x.lo_decimal(digits), x.hi_decimal(digits)};
}

std::string format_bounds(const Interval& x) {
  const NumericEnvironment environment;
  const int digits = static_cast<int>(std::clamp(3 - std::log10(get_relative_width(x)), 3.0, 8.0));
  return fmt::format("[{}, {}]", x.lo_decimal(digits), x.hi_decimal(digits));
}

}  // namespace trilemma::reports
