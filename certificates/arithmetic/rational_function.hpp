#pragma once

#include <vector>

#include "certificates/arithmetic/polynomial.hpp"

namespace trilemma::proof {

/// A rational function, stored as a constant times powers of distinct polynomials so that common
/// factors are never expanded. Each polynomial is a generator or has no content.
class RationalFunction {
 public:
  struct Factor {
    Polynomial base;
    long exponent = 1;
  };

  RationalFunction(Rational constant = 0) : scale_(std::move(constant)) {}
  RationalFunction(long constant) : scale_(constant) {}
  RationalFunction(int constant) : scale_(constant) {}
  explicit RationalFunction(const Polynomial& polynomial);

  [[nodiscard]] const Rational& get_scale() const { return scale_; }
  [[nodiscard]] const std::vector<Factor>& get_factors() const { return factors_; }
  [[nodiscard]] bool is_constant() const { return factors_.empty(); }
  /// Whether it has no negative coefficient and is not 0.
  [[nodiscard]] bool is_syntactically_positive() const;
  /// A negative exponent needs a value other than 0.
  [[nodiscard]] RationalFunction pow(long exponent) const;
  /// The same function, with its small polynomials of mixed signs factorised.
  [[nodiscard]] RationalFunction factorise() const;
  /// Whether both have the same scale and factors. Equal functions may differ in those.
  [[nodiscard]] bool is_structurally_equal(const RationalFunction& other) const;

  RationalFunction operator-() const { return *this * -1; }
  RationalFunction operator*(const RationalFunction& other) const;
  RationalFunction operator/(const RationalFunction& other) const { return *this * other.pow(-1); }
  RationalFunction operator+(const RationalFunction& other) const;
  RationalFunction operator-(const RationalFunction& other) const { return *this + -other; }

 private:
  [[nodiscard]] long get_exponent(const Polynomial& base) const;
  void multiply_by(const Polynomial& base, long exponent);

  Rational scale_;
  std::vector<Factor> factors_;
};

}  // namespace trilemma::proof
