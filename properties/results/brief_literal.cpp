#include "properties/results/brief_literal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "core/exact/rational.hpp"
#include "properties/results/value_format.hpp"

namespace trilemma {
namespace {

/// A fraction of up to this length is easier to use than a decimal.
constexpr std::size_t max_unabbreviated_length = 11;
constexpr std::string_view decimal_digits = "0123456789";

/// `literal` is as Real::to_literal() writes it.
std::optional<Rational> parse_fraction_literal(const std::string& literal) {
  const std::size_t slash = literal.find('/');
  const auto is_natural = [](std::string_view text) {
    return !text.empty() && text.find_first_not_of(decimal_digits) == std::string::npos;
  };
  const std::string top = literal.substr(0, slash);
  const std::string bottom = slash == std::string::npos ? "1" : literal.substr(slash + 1);
  if (!is_natural(top.substr(top.starts_with('-') ? 1 : 0)) || !is_natural(bottom) ||
      bottom[0] == '0')
    return std::nullopt;
  return parse_decimal(top) / parse_decimal(bottom);
}

/// Writes `digits` times 10^exponent.
std::string format_scaled_digits(std::string digits, long exponent) {
  const std::size_t length = digits.find_last_not_of('0') + 1;
  const long magnitude = exponent + std::ssize(digits) - 1;
  digits.resize(length);
  if (magnitude < 0 && magnitude >= -4) return "0." + std::string(-magnitude - 1, '0') + digits;
  if (magnitude >= 0 && magnitude + 1 < std::ssize(digits))
    return digits.insert(magnitude + 1, ".");
  if (magnitude >= 0 && magnitude < std::ssize(digits) + 4)
    return digits.append(magnitude + 1 - length, '0');
  return fmt::format("{}e{}", length > 1 ? digits.insert(1, ".") : digits, magnitude);
}

/// Rewrites each integer in `text` that ends in many zeros.
std::string abbreviate_integers(const std::string& text) {
  std::string result;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = std::max(start + 1, std::min(text.size(), text.find_first_not_of(decimal_digits, start)));
    const std::string token = text.substr(start, end - start);
    result += token.size() > 1 && token[0] != '0' ? format_scaled_digits(token, 0) : token;
  }
  return result;
}

/// The decimal if it terminates and is about as short as the fraction. `value` must not be 0.
std::string format_rational(const Rational& value) {
  std::string fraction = abbreviate_integers(value.str());
  // A denominator 2^a 5^b divides 10^k if k is its bit length.
  const auto digit_count = static_cast<long>(msb(denominator(value))) + 1;
  const Rational scaled = abs(value) * integer_power(Rational(10), digit_count);
  if (!is_integer(scaled)) return fraction;
  const std::string decimal =
      (value < 0 ? "-" : "") + format_scaled_digits(scaled.str(), -digit_count);
  return decimal.size() <= fraction.size() + 2 ? decimal : fraction;
}

std::string format_abbreviated_list(std::vector<std::string> literals, std::size_t max_count) {
  std::ranges::transform(literals, literals.begin(), abbreviate_literal);
  return format_list(literals, max_count);
}

}  // namespace

std::string abbreviate_literal(const std::string& literal) {
  constexpr std::string_view root_prefix = "exp(1/2 * log(";
  if (literal.starts_with(root_prefix) &&
      literal.find_first_not_of(decimal_digits, root_prefix.size()) == literal.size() - 2)
    return "sqrt(" + literal.substr(root_prefix.size(), literal.size() - root_prefix.size() - 1);
  if (literal.size() <= max_unabbreviated_length) return literal;
  const std::optional<Rational> value = parse_fraction_literal(literal);
  // A certificate that was written by hand may have decimals, whose digits are not integers.
  if (!value)
    return literal.find_first_of(".e") == std::string::npos ? abbreviate_integers(literal)
                                                            : literal;
  if (*value == 0) return "0";
  std::string text = format_rational(*value);
  const Integer nearest = compute_floor(*value + make_fraction(1, 2));
  if (nearest == 0 || *value == nearest) return text;
  const std::string sum = fmt::format("{} {} {}", nearest.str(), *value < nearest ? '-' : '+',
                                      format_rational(abs(*value - nearest)));
  return sum.size() < text.size() ? sum : text;
}

std::string format_function_literal(const std::vector<std::string>& literals,
                                    std::size_t max_count) {
  std::string text = format_abbreviated_list(literals, max_count);
  const auto is_short = [](const std::string& literal) {
    return literal.size() <= 2 * max_unabbreviated_length;
  };
  if (std::ranges::all_of(literals, is_short)) return text;
  std::vector<Rational> masses;
  Rational total = 0;
  for (const std::string& literal : literals) {
    const std::optional<Rational> mass = parse_fraction_literal(literal);
    if (!mass || *mass < 0) return text;
    total += masses.emplace_back(*mass);
  }
  if (total != 1) return text;
  const Rational largest = std::ranges::max(masses);
  const Rational smallest = std::ranges::min(
      masses, {}, [](const Rational& mass) { return mass > 0 ? mass : Rational(1); });
  for (const Rational& unit : {largest, smallest}) {
    std::vector<std::string> weights;
    weights.reserve(masses.size());
    for (const Rational& mass : masses) weights.push_back(Rational(mass / unit).str());
    const std::string normalised =
        fmt::format("normalize({})", format_abbreviated_list(weights, max_count));
    if (normalised.size() + 4 < text.size()) text = normalised;
  }
  return text;
}

}  // namespace trilemma
