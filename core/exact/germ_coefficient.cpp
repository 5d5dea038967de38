#include "core/exact/germ_coefficient.hpp"

#include "core/exact/real_representation.hpp"

// An open end refers to the endpoint that plain interval arithmetic gives. So an operation with an
// open operand uses intervals, and only the others use Real, whose result may be narrower.
namespace trilemma {
namespace {

/// `value` is the result of an operation on x and y, which have no open end.
Coefficient make_closed_result(Real value, const Coefficient& x, const Coefficient& y) {
  const bool is_constant = (x.is_constant && y.is_constant) || value.is_exact();
  return {std::move(value), is_constant};
}

/// For a sequence that is known to be positive and to stay away from 0.
Coefficient exclude_zero(Coefficient x) {
  x.is_lower_open = x.is_lower_open || mpfr_zero_p(x.get_range().lo()) != 0;
  return x;
}

bool is_unit_coefficient(const Coefficient& x) { return x.value.to_long() == 1; }

}  // namespace

int Coefficient::get_strict_sign() const {
  if (get_range().is_positive() || (is_lower_open && has_weak_sign(1))) return 1;
  return get_range().is_negative() || (is_upper_open && has_weak_sign(-1)) ? -1 : 0;
}

Coefficient operator-(const Coefficient& x) {
  if (!x.has_open_end()) return {-x.value, x.is_constant};
  return {Real(-x.get_range()), x.is_constant, x.is_upper_open, x.is_lower_open};
}

Coefficient operator+(const Coefficient& x, const Coefficient& y) {
  if (x.is_zero() || y.is_zero()) return x.is_zero() ? y : x;
  if (!x.has_open_end() && !y.has_open_end()) return make_closed_result(x.value + y.value, x, y);
  return {Real(x.get_range() + y.get_range()), x.is_constant && y.is_constant,
          x.is_lower_open || y.is_lower_open, x.is_upper_open || y.is_upper_open};
}

Coefficient operator-(const Coefficient& x, const Coefficient& y) {
  return is_same_coefficient(x, y) ? Coefficient{} : x + -y;
}

Coefficient operator*(const Coefficient& x, const Coefficient& y) {
  if (x.is_zero() || y.is_zero()) return {};
  if (is_unit_coefficient(x) || is_unit_coefficient(y)) return is_unit_coefficient(x) ? y : x;
  if (!x.has_open_end() && !y.has_open_end()) return make_closed_result(x.value * y.value, x, y);
  if (x.has_weak_sign(-1)) return -(-x * y);
  if (y.has_weak_sign(-1)) return -(x * -y);
  Coefficient product{Real(x.get_range() * y.get_range()), x.is_constant && y.is_constant};
  if (!x.has_weak_sign(1) || !y.has_weak_sign(1)) return product;
  // For 0 <= a < x and 0 <= b <= y with y > 0, a b < x y. Both upper endpoints are positive, so
  // x < A and y <= B give x y < A B.
  product.is_lower_open =
      (x.is_lower_open && y.get_strict_sign() > 0) || (y.is_lower_open && x.get_strict_sign() > 0);
  product.is_upper_open = x.is_upper_open || y.is_upper_open;
  return product;
}

Coefficient operator/(const Coefficient& x, const Coefficient& y) {
  if (is_same_coefficient(x, y)) return {1};
  if (!x.has_open_end() && !y.has_open_end() && y.get_range().is_bounded())
    return make_closed_result(x.value / y.value, x, y);
  if (y.get_strict_sign() < 0) return -(x / -y);
  return x * exclude_zero({Real(Interval(1, {}) / y.get_range()), y.is_constant, y.is_upper_open,
                           y.is_lower_open});
}

Coefficient exp(const Coefficient& x, Bits bits) {
  const Real value = exp(x.value.with_precision(bits));
  if (!x.has_open_end() && value.get_enclosure().is_positive()) return {value, x.is_constant};
  return exclude_zero({Real(exp(x.get_range())), x.is_constant, x.is_lower_open, x.is_upper_open});
}

Coefficient log(const Coefficient& x, Bits bits) {
  if (!x.has_open_end()) return {log(x.value.with_precision(bits)), x.is_constant};
  return {Real(log(x.get_range())), x.is_constant, x.is_lower_open, x.is_upper_open};
}

Coefficient make_hull(const Coefficient& x, const Coefficient& y) {
  if (is_same_coefficient(x, y)) return x;
  return {Real(hull(x.get_range(), y.get_range())), false, x.is_lower_open && y.is_lower_open,
          x.is_upper_open && y.is_upper_open};
}

bool is_same_coefficient(const Coefficient& x, const Coefficient& y) {
  if (&x.value.get_representation() == &y.value.get_representation()) return true;
  if (x.value.get_mpq() != nullptr && y.value.get_mpq() != nullptr)
    return mpq_equal(x.value.get_mpq(), y.value.get_mpq()) != 0;
  if (!x.get_range().overlaps(y.get_range())) return false;
  return x.value.is_exact() && y.value.is_exact() ? equal(x.value, y.value).is_true()
                                                  : is_identical(x.value, y.value);
}

bool is_strictly_below(const Coefficient& x, const Coefficient& y) {
  const int order = mpfr_cmp(x.get_range().hi(), y.get_range().lo());
  return order < 0 || (order == 0 && (x.is_upper_open || y.is_lower_open));
}

bool is_at_most(const Coefficient& x, const Coefficient& y) {
  return mpfr_lessequal_p(x.get_range().hi(), y.get_range().lo()) != 0 || is_same_coefficient(x, y);
}

}  // namespace trilemma
