#include "core/exact/real_representation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace trilemma {
namespace {

/// Repeated squaring would overflow a degree, so above this degree the factors are replaced by
/// their enclosure.
constexpr int max_degree = 1000;

Interval enclose_power(double min_value, int degree) {
  const Interval size =
      pow(Interval::from_bounds(min_value, INFINITY), static_cast<unsigned long>(std::abs(degree)));
  return degree < 0 ? Interval(1, {}) / size : size;
}

int get_degree(const Growth& x, int symbol) {
  const auto match = x.factors.find(symbol);
  return match == x.factors.end() ? 0 : match->second.degree;
}

template <typename Combine>
Growth combine_degrees(Interval coefficient, const Growth& x, const Growth& y, Combine combine) {
  Growth result{std::move(coefficient), x.factors};
  result.factors.insert(y.factors.begin(), y.factors.end());
  bool exceeds_max_degree = false;
  for (auto& [symbol, factor] : result.factors) {
    factor.degree = combine(get_degree(x, symbol), get_degree(y, symbol));
    exceeds_max_degree = exceeds_max_degree || std::abs(factor.degree) > max_degree;
  }
  return exceeds_max_degree ? Growth{result.get_enclosure(), {}} : result;
}

}  // namespace

Interval Growth::get_enclosure() const {
  Interval result = coefficient;
  for (const auto& entry : factors) {
    result = result * enclose_power(entry.second.min_value, entry.second.degree);
  }
  return result;
}

Growth operator+(const Growth& x, const Growth& y) {
  Growth sum = combine_degrees(Interval(), x, y, [](int a, int b) { return std::max(a, b); });
  // c K^a = (c K^(a - d)) K^d, and K^(a - d) is in [0, min_value^(a - d)] for a < d.
  for (const Growth* term : {&x, &y}) {
    Interval part = term->coefficient;
    for (const auto& [symbol, factor] : sum.factors) {
      part = part * enclose_power(factor.min_value, get_degree(*term, symbol) - factor.degree);
    }
    sum.coefficient = sum.coefficient + part;
  }
  return sum;
}

Growth operator*(const Growth& x, const Growth& y) {
  return combine_degrees(x.coefficient * y.coefficient, x, y, [](int a, int b) { return a + b; });
}

Growth operator/(const Growth& x, const Growth& y) {
  return combine_degrees(x.coefficient / y.coefficient, x, y, [](int a, int b) { return a - b; });
}

Growth operator-(const Growth& x) { return {-x.coefficient, x.factors}; }

}  // namespace trilemma
