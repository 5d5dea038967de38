#include "properties/provers/squares/test_points.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "core/runtime/random.hpp"

namespace trilemma::squares {
namespace {

/// With more variables, only the supports of all and of none are tested.
constexpr std::size_t max_enumerated_variable_count = 6;
constexpr int random_point_count = 48;

using Point = std::array<double, max_variable_count>;

/// A polynomial with floating-point coefficients, in which each summand lists its variables.
class FloatPolynomial {
 public:
  FloatPolynomial(const Polynomial& term, std::size_t variable_count) {
    for (const auto& [monomial, coefficient] : term) {
      for (std::size_t i = 0; i < variable_count; ++i)
        indices_.insert(indices_.end(), monomial.get_exponent(i), static_cast<std::uint8_t>(i));
      summands_.push_back({to_double(coefficient), indices_.size()});
    }
    charge_work(100 + 60 * static_cast<double>(term.size()));
  }

  /// 0 for a value within rounding error of 0.
  [[nodiscard]] int evaluate_sign(const Point& point) const {
    charge_work(static_cast<double>(10 + indices_.size() + 2 * summands_.size()));
    double total = 0;
    double scale = 0;
    std::size_t next = 0;
    for (auto [product, end] : summands_) {
      while (next < end) product *= point[indices_[next++]];
      total += product;
      scale += std::abs(product);
    }
    if (std::abs(total) <= 1e-13 * scale) return 0;
    return total > 0 ? 1 : -1;
  }

 private:
  struct FloatSummand {
    double coefficient;
    /// The end of this summand's range in `indices_`.
    std::size_t end;
  };
  std::vector<FloatSummand> summands_;
  std::vector<std::uint8_t> indices_;
};

enum class Location : std::uint8_t { outside, boundary, inside };

class FloatSystem {
 public:
  explicit FloatSystem(const System& system) : system_(system) {
    for (const Constraint& constraint : system.constraints)
      constraints_.emplace_back(constraint.term, system.variables.size());
    for (const Polynomial& equation : system.equations)
      equations_.emplace_back(equation, system.variables.size());
  }

  [[nodiscard]] Location locate_point(const Point& point) const {
    for (const FloatPolynomial& equation : equations_) {
      if (equation.evaluate_sign(point) != 0) return Location::outside;
    }
    Location location = Location::inside;
    for (std::size_t i = 0; i < constraints_.size(); ++i) {
      const int sign = constraints_[i].evaluate_sign(point);
      if (sign < 0) return Location::outside;
      if (sign == 0 && system_.constraints[i].is_strict) location = Location::boundary;
    }
    return location;
  }

 private:
  const System& system_;
  std::vector<FloatPolynomial> constraints_;
  std::vector<FloatPolynomial> equations_;
};

}  // namespace

Fraction evaluate_exactly(const Polynomial& term, const SymmetricPoint& point) {
  charge_work(30 * static_cast<double>(term.size()));
  Fraction total;
  for (auto [monomial, product] : term) {
    for (std::size_t i = 0; i < max_variable_count; ++i) {
      for (int k = 0; k < monomial.get_exponent(i); ++k)
        product = (point.support >> i & 1) != 0 ? product * point.value : 0;
    }
    total = total + product;
  }
  return total;
}

PointSearchResult test_symmetric_points(const System& system) {
  const FloatSystem float_system(system);
  const std::size_t count = system.variables.size();
  const std::uint32_t full_support = (std::uint32_t{1} << count) - 1;
  std::vector<Fraction> values{1};
  if (!system.is_homogeneous()) values = {1, 2, 3, 4, {1, 2}, {1, 3}, {1, 4}, -1};
  PointSearchResult result;
  for (std::uint32_t support = 0; support <= full_support;
       support += count <= max_enumerated_variable_count ? 1 : full_support) {
    for (const Fraction value : values) {
      Point point{};
      for (std::size_t i = 0; i < count; ++i) point[i] = (support >> i & 1) * to_double(value);
      const Location location = float_system.locate_point(point);
      if (location == Location::inside) return {{}, true};
      if (location == Location::boundary) result.zeros.push_back({support, value});
      if (support == 0) break;
    }
  }
  return result;
}

bool has_random_solution(const System& system) {
  if (!system.equations.empty()) return false;
  const FloatSystem float_system(system);
  std::vector<bool> has_sign;
  has_sign.reserve(system.variables.size());
  for (std::size_t i = 0; i < system.variables.size(); ++i)
    has_sign.push_back(system.find_sign_constraint(i) != nullptr);
  search::Random random(0);
  for (int trial = 0; trial < random_point_count; ++trial) {
    Point point{};
    for (std::size_t i = 0; i < has_sign.size(); ++i) {
      const double share = random.draw_uniform();
      point[i] = (trial % 3 == 0 ? share : share / (1 - share)) *
                 (has_sign[i] || random.draw_bernoulli(0.6) ? 1 : -1);
    }
    charge_work(8 * static_cast<double>(has_sign.size()));
    if (float_system.locate_point(point) == Location::inside) return true;
  }
  return false;
}

}  // namespace trilemma::squares
