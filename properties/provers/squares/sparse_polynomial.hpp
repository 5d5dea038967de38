#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "certificates/terms/fraction.hpp"

/// Polynomials in a few numbered variables. Unlike terms they are not interned, so the many
/// intermediate results of a search leave nothing in the term store.
namespace trilemma::squares {

using general::Fraction;
using general::UnsupportedClaim;

inline constexpr std::size_t max_variable_count = 14;
/// The weighted degree of an ordinary variable. Its k-th root has a k-th of it.
inline constexpr int unit_weight = 12;

/// Charges the budget of the current term store.
void charge_work(double steps);
[[nodiscard]] std::int64_t get_charged_work();

[[nodiscard]] inline double to_double(Fraction value) {
  return static_cast<double>(value.get_numerator()) / static_cast<double>(value.get_denominator());
}

/// One byte for each exponent, and the two most significant bytes for the weighted degree. So the
/// order is graded, and then lexicographic with later variables first.
class Monomial {
 public:
  Monomial() = default;
  [[nodiscard]] static Monomial from_variable(std::size_t index, int weight);

  [[nodiscard]] int get_exponent(std::size_t index) const {
    return static_cast<int>((index < 8 ? low_ : high_) >> (8 * (index % 8)) & 0xff);
  }
  [[nodiscard]] int get_degree() const { return static_cast<int>(high_ >> degree_shift); }
  [[nodiscard]] bool is_divisible_by(Monomial divisor) const {
    return (((high_ | high_guards) - divisor.high_) & high_guards) == high_guards &&
           (((low_ | low_guards) - divisor.low_) & low_guards) == low_guards;
  }

  friend auto operator<=>(const Monomial&, const Monomial&) = default;
  /// Throws UnsupportedClaim if an exponent exceeds 127.
  friend Monomial operator*(Monomial a, Monomial b) {
    const Monomial product(a.high_ + b.high_, a.low_ + b.low_);
    if (((product.high_ & high_guards) | (product.low_ & low_guards)) != 0)
      throw UnsupportedClaim("an exponent of a monomial exceeds 127");
    return product;
  }
  /// `a` must be divisible by `b`.
  friend Monomial operator/(Monomial a, Monomial b) { return {a.high_ - b.high_, a.low_ - b.low_}; }

 private:
  /// The top bit of each field, which detects a carry or a borrow.
  static constexpr std::uint64_t high_guards = 0x8000808080808080;
  static constexpr std::uint64_t low_guards = 0x8080808080808080;
  static constexpr int degree_shift = 48;
  Monomial(std::uint64_t high, std::uint64_t low) : high_(high), low_(low) {}

  std::uint64_t high_ = 0;
  std::uint64_t low_ = 0;
};

struct Summand {
  Monomial monomial;
  Fraction coefficient;
  friend bool operator==(const Summand&, const Summand&) = default;
};

class Polynomial {
 public:
  Polynomial() = default;
  explicit Polynomial(Fraction coefficient, Monomial monomial = {});
  explicit Polynomial(std::vector<Summand> summands);

  [[nodiscard]] auto begin() const { return summands_.begin(); }
  [[nodiscard]] auto end() const { return summands_.end(); }
  [[nodiscard]] std::size_t size() const { return summands_.size(); }
  [[nodiscard]] bool is_zero() const { return summands_.empty(); }
  [[nodiscard]] bool is_constant() const { return is_zero() || get_lead().monomial == Monomial(); }
  [[nodiscard]] const Summand& get_lead() const { return summands_.back(); }
  [[nodiscard]] int get_degree() const { return is_zero() ? 0 : get_lead().monomial.get_degree(); }
  [[nodiscard]] bool is_homogeneous() const {
    return is_zero() || begin()->monomial.get_degree() == get_degree();
  }
  [[nodiscard]] Fraction get_coefficient(Monomial monomial) const;
  /// The positive number by which division leaves coprime integer coefficients.
  [[nodiscard]] Fraction compute_scale() const;

  friend bool operator==(const Polynomial&, const Polynomial&) = default;
  friend Polynomial operator+(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator*(Fraction scale, const Polynomial& a) { return Polynomial(scale) * a; }
  friend Polynomial operator-(const Polynomial& a) { return Fraction(-1) * a; }
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + -b; }

 private:
  /// In ascending order, with nonzero coefficients.
  std::vector<Summand> summands_;
};
using Polynomials = std::vector<Polynomial>;

/// Replaces variable i by values[i], for all i at once.
[[nodiscard]] Polynomial substitute_variables(const Polynomial& term, const Polynomials& values);

}  // namespace trilemma::squares
