#include "core/exact/log_sum.hpp"

namespace trilemma {

LogSum LogSum::from_logarithm(const Rational& x) {
  LogSum result;
  if (numerator(x) != 1) result.logs_.push_back({numerator(x), 1});
  if (denominator(x) != 1) result.logs_.push_back({denominator(x), -1});
  return result;
}

void LogSum::add_term(Term term) {
  std::vector<Term> pending{std::move(term)};
  while (!pending.empty()) {
    Term next = std::move(pending.back());
    pending.pop_back();
    if (next.base == 1 || next.coefficient == 0) continue;
    auto existing_term = logs_.begin();
    Integer common_factor = 1;
    while (existing_term != logs_.end() &&
           (common_factor = gcd(existing_term->base, next.base)) == 1)
      ++existing_term;
    if (existing_term == logs_.end()) {
      logs_.push_back(std::move(next));
      continue;
    }
    // Divide out every power of the common factor. The product of all bases decreases, so the loop
    // terminates.
    Term previous_term = std::move(*existing_term);
    logs_.erase(existing_term);
    Rational coefficient = 0;
    for (Term* part : {&previous_term, &next}) {
      mpz_ptr base = part->base.backend().data();
      coefficient += part->coefficient * mpz_remove(base, base, common_factor.backend().data());
      pending.push_back(std::move(*part));
    }
    pending.push_back({common_factor, coefficient});
  }
}

long LogSum::get_total_bits() const {
  long total = get_size_in_bits(constant_);
  for (const Term& term : logs_) {
    total += static_cast<long>(msb(term.base)) + get_size_in_bits(term.coefficient);
  }
  return total;
}

Interval LogSum::get_enclosure(Bits bits) const {
  Interval total(constant_.backend().data(), bits);
  for (const Term& term : logs_) {
    const Interval base(Rational(term.base).backend().data(), bits);
    total = total + Interval(term.coefficient.backend().data(), bits) * log(base);
  }
  return total;
}

LogSum LogSum::add_sum(const LogSum& other) const {
  LogSum result(constant_ + other.constant_);
  result.logs_ = logs_;
  for (const Term& term : other.logs_) result.add_term(term);
  return result;
}

LogSum LogSum::multiply_by(const Rational& factor) const {
  LogSum result(constant_ * factor);
  if (factor == 0) return result;
  for (const Term& term : logs_) result.logs_.push_back({term.base, term.coefficient * factor});
  return result;
}

std::optional<Rational> LogSum::divide_by(const LogSum& other) const {
  if (other.is_rational()) {
    if (!is_rational()) return std::nullopt;
    return constant_ / other.constant_;
  }
  auto quotient = guess_quotient(other);
  if (!quotient || !add_sum(other.multiply_by(-*quotient)).is_zero()) return std::nullopt;
  return quotient;
}

std::optional<Rational> LogSum::compute_rational_exp(long max_size) const {
  if (constant_ != 0) return std::nullopt;
  Rational result = 1;
  for (const Term& term : logs_) {
    const Integer power = numerator(term.coefficient);
    const Integer degree = denominator(term.coefficient);
    Integer root;
    if (degree > msb(term.base) || mpz_root(root.backend().data(), term.base.backend().data(),
                                            degree.convert_to<unsigned long>()) == 0) {
      return std::nullopt;
    }
    if (abs(power) * msb(root) + get_size_in_bits(result) > max_size) return std::nullopt;
    result *= integer_power(root, power.convert_to<long>());
  }
  return result;
}

}  // namespace trilemma
