#include "certificates/arithmetic/polynomial.hpp"

#include "certificates/arithmetic/polynomial_data.hpp"

namespace trilemma::proof {
namespace {

/// A larger product is computed in slices, between which its size and the budget are checked.
constexpr double max_term_pairs = 3e6;

class FlintInteger {
 public:
  explicit FlintInteger(const Integer& value = 0) { fmpz_set_mpz(&raw_, value.backend().data()); }
  FlintInteger(const FlintInteger&) = delete;
  FlintInteger& operator=(const FlintInteger&) = delete;
  ~FlintInteger() { fmpz_clear(&raw_); }
  operator fmpz*() { return &raw_; }

 private:
  fmpz raw_ = 0;
};

Integer convert_to_integer(const fmpz* raw) {
  Integer value;
  fmpz_get_mpz(value.backend().data(), raw);
  return value;
}

}  // namespace

std::shared_ptr<Ring> make_ring(long generators, Budget& budget) {
  return std::make_shared<Ring>(generators, budget);
}

Polynomial Polynomial::make_one(const std::shared_ptr<Ring>& ring) {
  return Data::make_polynomial(ring, 1,
                               [](auto* out, auto* context) { fmpz_mpoly_one(out, context); });
}

Polynomial Polynomial::make_generator(const std::shared_ptr<Ring>& ring, long index) {
  return Data::make_polynomial(
      ring, ring->evaluation_point.at(index),
      [&](auto* out, auto* context) { fmpz_mpoly_gen(out, index, context); });
}

const std::shared_ptr<Ring>& Polynomial::get_ring() const { return data_->ring; }
long Polynomial::length() const { return data_->raw->length; }
long Polynomial::get_degree() const {
  return fmpz_mpoly_total_degree_si(data_->raw, get_ring()->context);
}
bool Polynomial::has_only_positive_terms() const { return data_->has_positive_terms; }

Polynomial::Term Polynomial::get_term(long index) const {
  Term result{convert_to_integer(data_->raw->coeffs + index),
              std::vector<unsigned long>(get_ring()->evaluation_point.size())};
  fmpz_mpoly_get_term_exp_ui(result.exponents.data(), data_->raw, index, get_ring()->context);
  return result;
}

bool Polynomial::operator==(const Polynomial& other) const {
  return data_ == other.data_ ||
         (data_->value == other.data_->value &&
          fmpz_mpoly_equal(data_->raw, other.data_->raw, get_ring()->context) != 0);
}

Polynomial Polynomial::slice_terms(long first, long last) const {
  return Data::make_polynomial(get_ring(), 0, [&](auto* out, auto* context) {
    for (long i = first; i < last; ++i)
      fmpz_mpoly_push_term_fmpz_ui(out, data_->raw->coeffs + i, get_term(i).exponents.data(),
                                   context);
  });
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  if (length() > other.length()) return other * *this;
  const Integer value = data_->value * other.data_->value;
  const double term_pairs = static_cast<double>(length()) * static_cast<double>(other.length());
  const double steps = 3 * term_pairs * (data_->words_per_term + other.data_->words_per_term);
  if (term_pairs <= max_term_pairs || length() <= 4) {
    get_ring()->budget.charge_steps(steps);
    return Data::make_polynomial(get_ring(), value, [&](auto* out, auto* context) {
      fmpz_mpoly_mul(out, data_->raw, other.data_->raw, context);
    });
  }
  // Throws before the first slice if the entire product would exceed the budget.
  Budget(get_ring()->budget).charge_steps(steps);
  const Polynomial head = slice_terms(0, length() / 2) * other;
  const Polynomial tail = slice_terms(length() / 2, length()) * other;
  return Data::make_polynomial(get_ring(), value, [&](auto* out, auto* context) {
    fmpz_mpoly_add(out, head.data_->raw, tail.data_->raw, context);
  });
}

Polynomial Polynomial::make_linear_combination(const Integer& a, const Polynomial& x,
                                               const Integer& b, const Polynomial& y) {
  return Data::make_polynomial(x.get_ring(), a * x.data_->value + b * y.data_->value,
                               [&](auto* out, auto* context) {
                                 fmpz_mpoly_scalar_fmma(out, x.data_->raw, FlintInteger(a),
                                                        y.data_->raw, FlintInteger(b), context);
                               });
}

std::optional<Polynomial> Polynomial::divide_exactly(const Polynomial& divisor) const {
  const Integer& divisor_value = divisor.data_->value;
  if (divisor_value == 0 || data_->value % divisor_value != 0) return std::nullopt;
  get_ring()->budget.charge_steps(data_->bytes * static_cast<double>(divisor.length()) / 2);
  bool exact = false;
  Polynomial quotient = Data::make_polynomial(
      get_ring(), data_->value / divisor_value, [&](auto* out, auto* context) {
        exact = fmpz_mpoly_divides(out, data_->raw, divisor.data_->raw, context) != 0;
      });
  return exact ? std::optional(std::move(quotient)) : std::nullopt;
}

std::pair<Polynomial::Term, Polynomial> Polynomial::extract_content() const {
  Data content(get_ring());
  fmpz_mpoly_term_content(content.raw, data_->raw, get_ring()->context);
  if (fmpz_sgn(data_->raw->coeffs) < 0)
    fmpz_mpoly_neg(content.raw, content.raw, get_ring()->context);
  Term common{convert_to_integer(content.raw->coeffs),
              std::vector<unsigned long>(get_ring()->evaluation_point.size())};
  fmpz_mpoly_get_term_exp_ui(common.exponents.data(), content.raw, 0, get_ring()->context);
  if (fmpz_mpoly_is_one(content.raw, get_ring()->context) != 0) return {std::move(common), *this};
  Integer value = data_->value / common.coefficient;
  for (std::size_t i = 0; i < common.exponents.size(); ++i) {
    if (common.exponents[i] > 0) value /= pow(get_ring()->evaluation_point[i], common.exponents[i]);
  }
  return {std::move(common),
          Data::make_polynomial(get_ring(), value, [&](auto* out, auto* context) {
            fmpz_mpoly_divides(out, data_->raw, content.raw, context);
          })};
}

}  // namespace trilemma::proof
