#include "core/exact/rational.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>

#include "core/language/input_error.hpp"
#include "core/language/limits.hpp"

namespace trilemma {
namespace {

bool consume_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::optional<Integer> parse_digits(const std::string& digits) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  if (digits.empty() || !std::all_of(digits.begin(), digits.end(), is_digit)) return std::nullopt;
  Integer value;
  mpz_set_str(value.backend().data(), digits.c_str(), 10);
  return value;
}

}  // namespace

Rational make_fraction(const Integer& numerator, const Integer& denominator) {
  if (denominator == 0) throw std::domain_error("a fraction with denominator 0");
  Rational result;
  mpq_set_num(result.backend().data(), numerator.backend().data());
  mpq_set_den(result.backend().data(), denominator.backend().data());
  mpq_canonicalize(result.backend().data());
  return result;
}

Rational parse_decimal(std::string_view text) {
  const auto make_limit_error = [&] {
    return InputError(
        fmt::format("the number {:.30} is past the limit of {} digits", text, limits::max_digits));
  };
  if (text.size() > static_cast<std::size_t>(limits::max_digits)) throw make_limit_error();
  const std::size_t e = text.find_first_of("eE");
  std::string_view mantissa = text.substr(0, e);
  std::string_view exponent = e == std::string_view::npos ? "0" : text.substr(e + 1);
  const bool negative = consume_sign(mantissa);
  const bool negative_exponent = consume_sign(exponent);

  std::string digits(mantissa);
  long decimals = 0;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    decimals = static_cast<long>(digits.size() - point);
  }
  const auto significand = parse_digits(digits);
  const auto shift = parse_digits(std::string(exponent));
  if (!significand || !shift) throw InputError(fmt::format("'{:.30}' is not a number", text));
  if (*shift > limits::max_digits) throw make_limit_error();
  const long scale = (negative_exponent ? -1 : 1) * shift->convert_to<long>() - decimals;
  return Rational(negative ? -*significand : *significand) * integer_power(10, scale);
}

bool is_integer(const Rational& x) { return mpz_cmp_ui(mpq_denref(x.backend().data()), 1) == 0; }

Integer compute_floor(const Rational& x) {
  Integer result;
  mpz_fdiv_q(result.backend().data(), mpq_numref(x.backend().data()),
             mpq_denref(x.backend().data()));
  return result;
}

long get_size_in_bits(const Rational& x) {
  return static_cast<long>(mpz_sizeinbase(mpq_numref(x.backend().data()), 2) +
                           mpz_sizeinbase(mpq_denref(x.backend().data()), 2));
}

Rational integer_power(const Rational& x, long exponent) {
  Rational result;
  const auto size = static_cast<unsigned long>(std::abs(exponent));
  mpz_pow_ui(mpq_numref(result.backend().data()), mpq_numref(x.backend().data()), size);
  mpz_pow_ui(mpq_denref(result.backend().data()), mpq_denref(x.backend().data()), size);
  return exponent < 0 ? 1 / result : result;
}

}  // namespace trilemma
