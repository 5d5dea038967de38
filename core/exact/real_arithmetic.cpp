#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "core/exact/germ_representation.hpp"
#include "core/exact/real_representation.hpp"
#include "core/language/limits.hpp"

namespace trilemma {
namespace {

using Representation = Real::Representation;

/// Limits on the memory, the recursion depth and the integer range that symbolic forms use.
constexpr int max_origin_depth = 256;
constexpr std::size_t max_expansion_terms = 40;
constexpr int max_expansion_power = 1000;

Bits get_result_precision(const Real& x, const Real& y) {
  return std::max(x.get_bits(), y.get_bits());
}

bool has_germ_operand(const Real& x, const Real& y) {
  return x.get_representation().germ || y.get_representation().germ;
}

bool is_one(const Real& x) { return x.to_long() == 1; }

Real make_enclosed(Interval enclosure, bool integer) {
  auto result = std::make_shared<Representation>();
  result->enclosure = std::move(enclosure);
  result->integer = integer;
  return Real(std::move(result));
}

Real make_size_limited(Rational value, Bits bits) {
  if (get_size_in_bits(value) <= get_max_exact_size(bits))
    return make_exact_real(std::move(value), bits);
  return make_enclosed(Interval(value.backend().data(), bits), is_integer(value));
}

/// The number `form`, or exp(form), which is known to be in `enclosure`.
Real make_with_exact_form(LogSum form, bool exponential, Interval enclosure) {
  const Bits bits = enclosure.get_bits();
  if (!exponential && form.is_rational()) return make_size_limited(form.get_constant(), bits);
  if (exponential) {
    if (auto value = form.compute_rational_exp(get_max_exact_size(bits)))
      return make_size_limited(std::move(*value), bits);
  }
  if (form.get_total_bits() > get_max_exact_size(bits)) return Real(std::move(enclosure));
  auto result = std::make_shared<Representation>();
  result->enclosure = std::move(enclosure);
  result->exact_form = std::move(form);
  result->exponential = exponential;
  return Real(std::move(result));
}

Growth get_growth(const Real& x) {
  const auto& growth = x.get_representation().growth;
  return growth ? *growth : Growth{x.get_enclosure(), {}};
}

std::optional<Expansion> expand_operation(Op op, const Real& x, const Real& y) {
  const auto get_terms = [](const Real& z) {
    return find_expansion(z) != nullptr ? *find_expansion(z) : Expansion{{{}, z}};
  };
  if (op == Op::exp) return expand_exp(get_terms(x));
  if (op == Op::log) return expand_log(get_terms(x));
  if (op == Op::divide) return divide_expansions(get_terms(x), get_terms(y));
  if (op == Op::multiply) return multiply_expansions(get_terms(x), get_terms(y));
  return op == Op::add ? add_expansions(get_terms(x), get_terms(y))
                       : subtract_expansions(get_terms(x), get_terms(y));
}

bool is_within_limits(const Expansion& expansion) {
  for (const auto& term : expansion) {
    for (const auto& factor : term.first.powers) {
      if (std::abs(factor.second) > max_expansion_power) return false;
    }
  }
  return expansion.size() <= max_expansion_terms;
}

int get_origin_depth(const Real& x) {
  const auto& origin = x.get_representation().origin;
  return origin ? origin->depth : (x.is_exact() ? 0 : max_origin_depth);
}

/// Null above the memory limit. An origin retains every intermediate result behind it, so the
/// interpreter's limits on stored values do not bound this memory.
template <typename Form>
std::shared_ptr<const Form> allocate_within_limit(Form form) {
  const auto& total = get_symbolic_bytes();
  const long bytes = estimate_bytes(form);
  if (static_cast<double>(*total + bytes) > limits::max_memory_bytes) return nullptr;
  *total += bytes;
  return {new Form(std::move(form)), [total, bytes](const Form* released_form) {
            *total -= bytes;
            delete released_form;
          }};
}

/// Adds the expansion or the origin to `result`, which is `op` of x and y, or of x alone.
Real add_symbolic_form(std::shared_ptr<Representation> result, Op op, const Real& x,
                       const Real& y) {
  if (result->enclosure.get_bits() < min_symbolic_bits) return Real(std::move(result));
  const int depth = std::max(get_origin_depth(x), get_origin_depth(y)) + 1;
  if (depth <= max_origin_depth) result->origin = allocate_within_limit(Origin{op, x, y, depth});
  if (find_expansion(x) == nullptr && find_expansion(y) == nullptr) return Real(std::move(result));
  if (auto expansion = expand_operation(op, x, y); expansion && is_within_limits(*expansion)) {
    result->enclosure = intersect(result->enclosure, enclose_expansion(*expansion));
    result->expansion = allocate_within_limit(std::move(*expansion));
  }
  return Real(std::move(result));
}

Real make_function_value(Op op, const Real& x, Interval enclosure) {
  auto result = std::make_shared<Representation>();
  result->enclosure = std::move(enclosure);
  return add_symbolic_form(std::move(result), op, x, 0);
}

/// `operation` is `op`. It applies both to intervals and to growth forms, and each result bounds
/// the other.
template <typename Operation>
Real apply_inexact(Op op, const Real& x, const Real& y, bool integer, Operation operation) {
  const Bits bits = get_result_precision(x, y);
  auto result = std::make_shared<Representation>();
  result->enclosure =
      operation(x.with_precision(bits).get_enclosure(), y.with_precision(bits).get_enclosure());
  result->integer = integer;
  if (x.get_representation().growth || y.get_representation().growth) {
    result->growth = std::make_unique<Growth>(operation(get_growth(x), get_growth(y)));
    result->enclosure = intersect(result->enclosure, result->growth->get_enclosure());
  }
  return add_symbolic_form(std::move(result), op, x, y);
}

/// x y^sign, for a sign of 1 or -1, given that it equals `enclosure_result`.
Real compute_exact_product(const Real& x, const Real& y, int sign, const Real& enclosure_result) {
  if (!x.is_exact() || !y.is_exact()) return enclosure_result;
  const LogSum* a = get_log_sum(x);
  const LogSum* b = get_log_sum(y);
  if (a != nullptr && b != nullptr) {
    if (b->is_rational()) {
      return make_with_exact_form(a->multiply_by(integer_power(b->get_constant(), sign)), false,
                                  enclosure_result.get_enclosure());
    }
    if (sign == 1 && a->is_rational()) {
      return make_with_exact_form(b->multiply_by(a->get_constant()), false,
                                  enclosure_result.get_enclosure());
    }
    const auto quotient = sign == -1 ? a->divide_by(*b) : std::nullopt;
    return quotient ? make_size_limited(*quotient, enclosure_result.get_bits()) : enclosure_result;
  }
  const auto log_x = get_exact_logarithm(x);
  const auto log_y = get_exact_logarithm(y);
  if (!log_x || !log_y) return enclosure_result;
  return make_with_exact_form(log_x->add_sum(log_y->multiply_by(sign)), true,
                              enclosure_result.get_enclosure());
}

/// Squaring takes one product for each bit of the exponent, which is not charged to any budget.
Interval enclose_integer_power(const Interval& x, const Integer& exponent) {
  if (msb(exponent) < 256 || abs(x).is_nonpositive()) return pow(x, exponent.backend().data());
  const Interval factor(Rational(exponent).backend().data(), x.get_bits());
  Interval size = exp(factor * log(abs(x)));
  if (x.is_nonnegative() || !bit_test(exponent, 0)) return size;
  return x.is_nonpositive() ? -size : hull(-size, size);
}

Real compute_nonnegative_integer_power(const Real& base, const Integer& exponent, Bits bits) {
  if (exponent == 0) return 1;
  if (exponent == 1 || base.is_zero() || is_one(base)) return base;
  if (base.to_long() == -1) return bit_test(exponent, 0) ? -1 : 1;
  const Rational* value = get_rational(base);
  if (value != nullptr && exponent * get_size_in_bits(*value) <= get_max_exact_size(bits)) {
    return make_exact_real(integer_power(*value, exponent.convert_to<long>()), bits);
  }
  if (base.get_representation().growth && exponent <= 16 && base.get_enclosure().is_nonnegative()) {
    return base * compute_nonnegative_integer_power(base, exponent - 1, bits);
  }
  Interval enclosure = enclose_integer_power(base.with_precision(bits).get_enclosure(), exponent);
  if (const auto logarithm = get_exact_logarithm(base); logarithm && !base.is_integer()) {
    return make_with_exact_form(logarithm->multiply_by(exponent), true, std::move(enclosure));
  }
  const bool is_symbolic = find_expansion(base) != nullptr || base.get_representation().origin ||
                           (base.is_exact() && value == nullptr);
  if (is_symbolic && bits >= min_symbolic_bits && exponent <= 64 && !base.is_integer()) {
    return (base.with_precision(bits) * compute_nonnegative_integer_power(base, exponent - 1, bits))
        .intersect_with(enclosure);
  }
  return make_enclosed(std::move(enclosure), base.is_integer());
}

bool is_certainly_fractional(const Real& x) {
  if (x.get_mpq() != nullptr) return !x.is_integer();
  const Interval& range = x.get_enclosure();
  return mpfr_less_p(floor(range).hi(), range.lo()) != 0 && range.is_bounded() &&
         floor(range).is_point();
}

}  // namespace

Real operator-(const Real& x) { return Real(0) - x; }

Real operator+(const Real& x, const Real& y) {
  if (auto missing = propagate_missing_value(x, y)) return *missing;
  if (x.is_zero()) return y;
  if (y.is_zero()) return x;
  if (has_germ_operand(x, y)) return add_germs(x, y, 1);
  const LogSum* a = get_log_sum(x);
  const LogSum* b = get_log_sum(y);
  const bool exact = a != nullptr && b != nullptr;
  if (exact && a->is_rational() && b->is_rational()) {
    return make_size_limited(a->get_constant() + b->get_constant(), get_result_precision(x, y));
  }
  Real sum = apply_inexact(Op::add, x, y, x.is_integer() && y.is_integer(),
                           [](const auto& u, const auto& v) { return u + v; });
  return exact ? make_with_exact_form(a->add_sum(*b), false, sum.get_enclosure()) : sum;
}

Real operator-(const Real& x, const Real& y) {
  if (auto missing = propagate_missing_value(x, y)) return *missing;
  if (y.is_zero()) return x;
  if (is_identical(x, y)) return 0;
  if (has_germ_operand(x, y)) return add_germs(x, y, -1);
  const LogSum* a = get_log_sum(x);
  const LogSum* b = get_log_sum(y);
  const bool exact = a != nullptr && b != nullptr;
  if (exact && a->is_rational() && b->is_rational()) {
    return make_size_limited(a->get_constant() - b->get_constant(), get_result_precision(x, y));
  }
  Real difference = apply_inexact(Op::subtract, x, y, x.is_integer() && y.is_integer(),
                                  [](const auto& u, const auto& v) { return u + -v; });
  if (exact)
    return make_with_exact_form(a->add_sum(b->multiply_by(-1)), false, difference.get_enclosure());
  return x.is_exact() && y.is_exact() && equal(x, y).is_true() ? 0 : difference;
}

Real operator*(const Real& x, const Real& y) {
  if (auto missing = propagate_missing_value(x, y)) return *missing;
  if (x.is_zero() || y.is_zero()) return 0;
  if (is_one(x)) return y;
  if (is_one(y)) return x;
  if (has_germ_operand(x, y)) return multiply_germs(x, y);
  const Rational* a = get_rational(x);
  const Rational* b = get_rational(y);
  if (a != nullptr && b != nullptr) return make_size_limited(*a * *b, get_result_precision(x, y));
  const Real product = apply_inexact(Op::multiply, x, y, x.is_integer() && y.is_integer(),
                                     [](const auto& u, const auto& v) { return u * v; });
  return compute_exact_product(x, y, 1, product);
}

Real operator/(const Real& x, const Real& y) {
  if (y.is_zero()) return Real::make_undefined();
  if (auto missing = propagate_missing_value(x, y)) return *missing;
  if (has_germ_operand(x, y)) return is_one(y) ? x : divide_germs(x, y);
  const bool may_be_zero = y.get_enclosure().contains_zero() && equal(y, 0).may_be_true;
  if (may_be_zero) return Real::make_indeterminate();
  if (x.is_zero() || is_one(y)) return x;
  if (is_identical(x, y)) return 1;
  const Rational* a = get_rational(x);
  const Rational* b = get_rational(y);
  if (a != nullptr && b != nullptr) return make_size_limited(*a / *b, get_result_precision(x, y));
  return compute_exact_product(
      x, y, -1,
      apply_inexact(Op::divide, x, y, false, [](const auto& u, const auto& v) { return u / v; }));
}

Real exp(const Real& x) {
  if (auto missing = propagate_missing_value(x)) return *missing;
  if (is_germ(x)) return compute_germ_exp(x);
  const LogSum* form = get_log_sum(x);
  if (form == nullptr) return make_function_value(Op::exp, x, exp(x.get_enclosure()));
  if (auto value = form->compute_rational_exp(get_max_exact_size(x.get_bits())))
    return make_size_limited(*value, x.get_bits());
  return make_with_exact_form(*form, true, exp(x.get_enclosure()));
}

Real log(const Real& x) {
  if (auto missing = propagate_missing_value(x)) return *missing;
  if (is_germ(x)) return compute_germ_log(x);
  if (x.get_enclosure().is_nonpositive()) return Real::make_undefined();
  if (auto form = get_exact_logarithm(x))
    return make_with_exact_form(std::move(*form), false, log(x.get_enclosure()));
  return x.get_enclosure().is_positive() ? make_function_value(Op::log, x, log(x.get_enclosure()))
                                         : Real::make_indeterminate();
}

Real sqrt(const Real& x) { return pow(x, make_exact_real(make_fraction(1, 2), x.get_bits())); }

Real pow(const Real& base, const Real& exponent) {
  if (auto missing = propagate_missing_value(base, exponent)) return *missing;
  if (has_germ_operand(base, exponent)) return compute_germ_power(base, exponent);
  const Bits bits = get_result_precision(base, exponent);
  if (const Rational* power = get_rational(exponent); power != nullptr && exponent.is_integer()) {
    const Real size = compute_nonnegative_integer_power(base, abs(numerator(*power)), bits);
    return *power < 0 ? 1 / size : size;
  }
  const Interval& range = base.get_enclosure();
  const Interval& power = exponent.get_enclosure();
  if (range.is_positive()) return exp(exponent * log(base.with_precision(bits)));
  if (base.is_zero() && !power.contains_zero())
    return power.is_positive() ? 0 : Real::make_undefined();
  if (range.is_negative() && is_certainly_fractional(exponent)) return Real::make_undefined();
  if (range.is_nonnegative() && power.is_positive()) return Real(exp(power * log(range)));
  if (range.is_negative() && exponent.is_integer()) {
    const Real size = pow(-base, exponent);
    return make_hull(-size, size);
  }
  return Real::make_indeterminate();
}

Real abs(const Real& x) {
  if (auto missing = propagate_missing_value(x)) return *missing;
  if (is_germ(x)) return compute_germ_abs(x);
  if (x.get_enclosure().is_nonnegative()) return x;
  return x.get_enclosure().is_nonpositive() ? -x
                                            : make_enclosed(abs(x.get_enclosure()), x.is_integer());
}

Real floor(const Real& x) {
  if (auto missing = propagate_missing_value(x)) return *missing;
  if (x.is_integer()) return x;
  if (is_germ(x)) return compute_germ_floor(x);
  if (const Rational* value = get_rational(x))
    return make_exact_real(compute_floor(*value), x.get_bits());
  Interval range = floor(x.get_enclosure());
  const bool fits_size_limit =
      mpfr_zero_p(range.lo()) || mpfr_get_exp(range.lo()) < get_max_exact_size(x.get_bits());
  if (!range.is_point() || !fits_size_limit) return make_enclosed(std::move(range), true);
  Integer value;
  mpfr_get_z(value.backend().data(), range.lo(), MPFR_RNDD);
  return make_exact_real(value, x.get_bits());
}

Real ceil(const Real& x) { return -floor(-x); }

Real min(const Real& x, const Real& y) {
  if (auto missing = propagate_missing_value(x, y)) return *missing;
  if (less_equal(x, y).is_true()) return x;
  if (less_equal(y, x).is_true()) return y;
  if (has_germ_operand(x, y)) return (x + y - abs(x - y)) / 2;
  return make_enclosed(min(x.get_enclosure(), y.get_enclosure()), x.is_integer() && y.is_integer());
}

Real max(const Real& x, const Real& y) {
  if (auto missing = propagate_missing_value(x, y)) return *missing;
  if (less_equal(y, x).is_true()) return x;
  if (less_equal(x, y).is_true()) return y;
  if (has_germ_operand(x, y)) return (x + y + abs(x - y)) / 2;
  return make_enclosed(max(x.get_enclosure(), y.get_enclosure()), x.is_integer() && y.is_integer());
}

Real make_hull(const Real& x, const Real& y) {
  if (auto missing = propagate_missing_value(x, y)) return *missing;
  if (has_germ_operand(x, y))
    return x + make_bounded_sequence(Interval::from_bounds(0, 1)) * (y - x);
  return equal(x, y).is_true() ? x : Real(hull(x.get_enclosure(), y.get_enclosure()));
}

}  // namespace trilemma
