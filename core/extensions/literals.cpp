// The conversions of the values of core/exact that the checker never calls.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/exact/numeric_environment.hpp"
#include "core/exact/real_representation.hpp"
#include "core/extensions/evaluation.hpp"

namespace trilemma {
namespace {

std::string format_decimal(mpfr_srcptr x, int digits, mpfr_rnd_t rounding) {
  const NumericEnvironment environment;
  if (mpfr_zero_p(x)) return "0";
  std::string text(static_cast<std::size_t>(digits) + 40, '\0');
  const int length = mpfr_snprintf(text.data(), text.size(), "%.*R*g", digits, rounding, x);
  text.resize(static_cast<std::size_t>(length));
  return text;
}

std::string format_state_literal(long index) { return fmt::format("state({})", index + 1); }

}  // namespace

std::string Interval::lo_decimal(int digits) const {
  return format_decimal(lo_, digits, MPFR_RNDD);
}

std::string Interval::hi_decimal(int digits) const {
  return format_decimal(hi_, digits, MPFR_RNDU);
}

Real Real::from_double(double value, Bits bits) {
  const NumericEnvironment environment;
  if (!std::isfinite(value)) throw std::domain_error("a double that is not finite");
  return make_exact_real(Rational(value), bits);
}

bool is_exact(const Value& value) {
  if (const auto* number = std::get_if<Real>(&value))
    return number->is_exact() || number->is_infinity();
  if (const auto* set = std::get_if<StateSet>(&value)) return set->definedness.is_true();
  const auto& function = std::get<Function>(value);
  return std::all_of(function.begin(), function.end(),
                     [](const Real& entry) { return entry.is_exact(); });
}

std::vector<std::string> to_literals(const Value& value, Type type) {
  std::vector<std::string> literals;
  if (type == Type::number) return {std::get<Real>(value).to_literal()};
  if (type == Type::state) return {format_state_literal(std::get<Real>(value).to_long().value())};
  if (type == Type::function) {
    for (const Real& entry : std::get<Function>(value)) literals.push_back(entry.to_literal());
    return literals;
  }
  const std::vector<bool>& members = std::get<StateSet>(value).members;
  for (std::size_t x = 0; x < members.size(); ++x) {
    if (members[x]) literals.push_back(format_state_literal(static_cast<long>(x)));
  }
  return {literals.empty() ? "empty" : fmt::format("{{{}}}", fmt::join(literals, ", "))};
}

}  // namespace trilemma
