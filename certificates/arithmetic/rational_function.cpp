#include "certificates/arithmetic/rational_function.hpp"

#include <algorithm>

#include "certificates/arithmetic/unsupported_claim.hpp"

namespace trilemma::proof {
namespace {

constexpr long max_exponent = 10'000;
constexpr long max_constant_bits = 100'000;

Rational check_constant_size(Rational constant) {
  if (get_size_in_bits(constant) > max_constant_bits)
    throw UnsupportedClaim("a constant has more than " + std::to_string(max_constant_bits) +
                           " bits");
  return constant;
}

/// The product of factors with positive exponents.
Polynomial expand_product(const std::shared_ptr<Ring>& ring,
                          std::vector<RationalFunction::Factor> factors) {
  // Multiplying a long factor by each short one costs less than multiplying it by their product.
  std::stable_sort(factors.begin(), factors.end(),
                   [](const auto& a, const auto& b) { return a.base.length() > b.base.length(); });
  std::optional<Polynomial> product;
  for (const auto& [base, exponent] : factors) {
    for (long i = 0; i < exponent; ++i) product = product ? *product * base : base;
  }
  return product ? *product : Polynomial::make_one(ring);
}

}  // namespace

RationalFunction::RationalFunction(const Polynomial& polynomial) {
  if (polynomial.length() == 0) return;
  const auto [content, cofactor] = polynomial.extract_content();
  scale_ = content.coefficient;
  for (long i = 0; i < std::ssize(content.exponents); ++i) {
    const auto exponent = static_cast<long>(content.exponents[i]);
    if (exponent > 0) multiply_by(Polynomial::make_generator(cofactor.get_ring(), i), exponent);
  }
  if (cofactor.length() > 1) multiply_by(cofactor, 1);
}

long RationalFunction::get_exponent(const Polynomial& base) const {
  const auto match = std::ranges::find(factors_, base, &Factor::base);
  return match == factors_.end() ? 0 : match->exponent;
}

void RationalFunction::multiply_by(const Polynomial& base, long exponent) {
  auto found = std::ranges::find(factors_, base, &Factor::base);
  if (found == factors_.end()) found = factors_.insert(found, {base, 0});
  found->exponent += exponent;
  if (std::abs(found->exponent) > max_exponent)
    throw UnsupportedClaim("an exponent exceeds " + std::to_string(max_exponent));
  if (found->exponent == 0) factors_.erase(found);
}

bool RationalFunction::is_syntactically_positive() const {
  return scale_ > 0 && std::all_of(factors_.begin(), factors_.end(), [](const Factor& factor) {
           return factor.base.has_only_positive_terms();
         });
}

RationalFunction RationalFunction::pow(long exponent) const {
  // Only an infeasible path divides by 0.
  if (scale_ == 0 && exponent < 0) throw UnsupportedClaim("a divisor is 0");
  if (abs(scale_) != 1 && get_size_in_bits(scale_) * std::abs(exponent) > max_constant_bits)
    throw UnsupportedClaim("a constant has more than " + std::to_string(max_constant_bits) +
                           " bits");
  RationalFunction result(exponent == 0 ? Rational(1) : integer_power(scale_, exponent));
  for (const Factor& factor : factors_) result.multiply_by(factor.base, factor.exponent * exponent);
  return result;
}

RationalFunction RationalFunction::operator*(const RationalFunction& other) const {
  RationalFunction product(check_constant_size(scale_ * other.scale_));
  if (product.scale_ == 0) return product;
  product.factors_ = factors_;
  for (const Factor& factor : other.factors_) product.multiply_by(factor.base, factor.exponent);
  return product;
}

RationalFunction RationalFunction::operator+(const RationalFunction& other) const {
  if (scale_ == 0) return other;
  if (other.scale_ == 0) return *this;
  if (is_constant() && other.is_constant()) return check_constant_size(scale_ + other.scale_);

  // Factor out each polynomial to the minimum of its two exponents, which leaves no denominators.
  RationalFunction common(make_fraction(1, denominator(scale_) * denominator(other.scale_)));
  std::vector<Polynomial> bases;
  bases.reserve(factors_.size() + other.factors_.size());
  for (const Factor& factor : factors_) bases.push_back(factor.base);
  for (const Factor& factor : other.factors_) {
    if (get_exponent(factor.base) == 0) bases.push_back(factor.base);
  }
  std::vector<Factor> lhs_factors;
  std::vector<Factor> rhs_factors;
  for (const Polynomial& base : bases) {
    const long a = get_exponent(base);
    const long b = other.get_exponent(base);
    common.multiply_by(base, std::min(a, b));
    if (a != b) (a > b ? lhs_factors : rhs_factors).push_back({base, std::abs(a - b)});
  }
  const auto& ring = bases[0].get_ring();
  Polynomial sum = Polynomial::make_linear_combination(
      numerator(scale_) * denominator(other.scale_), expand_product(ring, lhs_factors),
      numerator(other.scale_) * denominator(scale_), expand_product(ring, rhs_factors));
  if (sum.length() == 0) return 0;
  for (const Polynomial& base : bases) {
    while (base.length() > 1 && sum.length() > 1) {
      auto quotient = sum.divide_exactly(base);
      if (!quotient) break;
      sum = std::move(*quotient);
      common.multiply_by(base, 1);
    }
  }
  return common * RationalFunction(sum);
}

RationalFunction RationalFunction::factorise() const {
  RationalFunction result(scale_);
  for (const auto& [base, exponent] : factors_) {
    // Each factor is verified by exact division, so soundness does not depend on the factorisation.
    Polynomial cofactor = base;
    if (!base.has_only_positive_terms()) {
      for (const auto& [factor, count] : base.compute_factors()) {
        for (long i = 0; i < count; ++i) {
          auto quotient = cofactor.divide_exactly(factor);
          if (!quotient) break;
          cofactor = std::move(*quotient);
          result = result * RationalFunction(factor).pow(exponent);
        }
      }
    }
    if (cofactor == base) {
      result.multiply_by(base, exponent);
    } else {
      result = result * RationalFunction(cofactor).pow(exponent);
    }
  }
  return result;
}

bool RationalFunction::is_structurally_equal(const RationalFunction& other) const {
  return scale_ == other.scale_ && factors_.size() == other.factors_.size() &&
         std::all_of(factors_.begin(), factors_.end(), [&](const Factor& factor) {
           return other.get_exponent(factor.base) == factor.exponent;
         });
}

}  // namespace trilemma::proof
