#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/exact/budget.hpp"
#include "core/exact/rational.hpp"

namespace trilemma::proof {

/// A generator count, and the budget to which arithmetic is charged. Not thread-safe.
struct Ring;
[[nodiscard]] std::shared_ptr<Ring> make_ring(long generators, Budget& budget);

/// An immutable polynomial with integer coefficients, implemented with FLINT. An operation whose
/// result would be too large throws UnsupportedClaim before it exhausts memory.
class Polynomial {
 public:
  struct Term {
    Integer coefficient;
    /// One for each generator of the ring.
    std::vector<unsigned long> exponents;
  };

  static Polynomial make_one(const std::shared_ptr<Ring>& ring);
  static Polynomial make_generator(const std::shared_ptr<Ring>& ring, long index);

  [[nodiscard]] const std::shared_ptr<Ring>& get_ring() const;
  [[nodiscard]] long length() const;
  [[nodiscard]] long get_degree() const;
  [[nodiscard]] Term get_term(long index) const;
  /// If true, the polynomial is 0 or is positive for all positive generators.
  [[nodiscard]] bool has_only_positive_terms() const;

  bool operator==(const Polynomial& other) const;
  Polynomial operator*(const Polynomial& other) const;
  /// a x + b y.
  static Polynomial make_linear_combination(const Integer& a, const Polynomial& x, const Integer& b,
                                            const Polynomial& y);
  /// The quotient, if the division is exact.
  [[nodiscard]] std::optional<Polynomial> divide_exactly(const Polynomial& divisor) const;
  /// A term that divides all terms, and the quotient, whose first coefficient is positive. The
  /// polynomial must be nonzero.
  [[nodiscard]] std::pair<Term, Polynomial> extract_content() const;
  /// Factors with their exponents, up to a constant. Empty if it is too large to factor quickly.
  [[nodiscard]] std::vector<std::pair<Polynomial, long>> compute_factors() const;

 private:
  struct Data;
  explicit Polynomial(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  [[nodiscard]] Polynomial slice_terms(long first, long last) const;

  std::shared_ptr<const Data> data_;
};

}  // namespace trilemma::proof
