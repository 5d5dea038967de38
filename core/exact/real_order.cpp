#include <algorithm>
#include <set>

#include "core/exact/germ_representation.hpp"
#include "core/exact/real_representation.hpp"
#include "core/resources/symbolic_work.hpp"

namespace trilemma {
namespace {

/// Which of x < y, x == y and x > y remain possible.
struct PossibleOrders {
  bool may_be_less = false;
  bool may_be_equal = false;
  bool may_be_greater = false;
};

PossibleOrders get_order_from_sign(int sign) { return {sign < 0, sign == 0, sign > 0}; }

PossibleOrders compute_order(const Interval& x, const Interval& y) {
  return {mpfr_less_p(x.lo(), y.hi()) != 0, x.overlaps(y), mpfr_greater_p(x.hi(), y.lo()) != 0};
}

/// An exact number with the sign of x - y.
std::optional<LogSum> compute_exact_difference(const Real& x, const Real& y) {
  const LogSum* a = get_log_sum(x);
  const LogSum* b = get_log_sum(y);
  if (a != nullptr && b != nullptr) return a->add_sum(b->multiply_by(-1));
  if (!x.is_exact() || !y.is_exact()) return std::nullopt;
  const auto log_x = get_exact_logarithm(x);
  const auto log_y = get_exact_logarithm(y);
  if (!log_x || !log_y) return std::nullopt;
  return log_x->add_sum(log_y->multiply_by(-1));
}

/// A pair in `visited` is not compared again, since one mismatch ends the entire comparison.
bool have_same_origin(const Real& x, const Real& y,
                      std::set<std::pair<const Origin*, const Origin*>>& visited) {
  if (x.is_exact() && y.is_exact()) return equal(x, y).is_true();
  const Origin* a = x.get_representation().origin.get();
  const Origin* b = y.get_representation().origin.get();
  if (a == nullptr || b == nullptr || a->op != b->op || a->depth != b->depth) return false;
  SymbolicWorkScope::throw_if_expired();
  return a == b || !visited.emplace(a, b).second ||
         (have_same_origin(a->x, b->x, visited) && have_same_origin(a->y, b->y, visited));
}

/// The orders that may occur at arbitrarily large n.
PossibleOrders compute_germ_order(const Real& x, const Real& y) {
  const Real difference = x - y;
  return {!has_weak_sign(difference, 1),
          !has_strict_sign(difference, 1) && !has_strict_sign(difference, -1),
          !has_weak_sign(difference, -1)};
}

PossibleOrders compute_order(const Real& x, const Real& y) {
  if (x.is_infinity() || y.is_infinity()) {
    return get_order_from_sign(static_cast<int>(x.is_infinity()) -
                               static_cast<int>(y.is_infinity()));
  }
  if (is_identical(x, y)) return get_order_from_sign(0);
  if (is_germ(x) || is_germ(y)) return compute_germ_order(x, y);
  const PossibleOrders enclosure_order = compute_order(x.get_enclosure(), y.get_enclosure());
  if (!enclosure_order.may_be_equal) return enclosure_order;
  const Bits bits = std::max(x.get_bits(), y.get_bits());
  if (const auto difference = compute_exact_difference(x, y)) {
    if (difference->is_rational()) return get_order_from_sign(difference->get_constant().sign());
    const PossibleOrders sign = compute_order(difference->get_enclosure(bits), Interval());
    return {sign.may_be_less, false, sign.may_be_greater};
  }
  if (find_expansion(x) != nullptr || find_expansion(y) != nullptr) {
    const Real difference = x - y;
    if (const Expansion* expansion = find_expansion(difference)) {
      const Interval sign = enclose_sign(*expansion);
      if (!sign.contains_zero()) return compute_order(sign, Interval());
    }
  }
  if (x.get_representation().growth || y.get_representation().growth) {
    // The powers of unbounded integers are positive, so the coefficient has the sign.
    const Real difference = x - y;
    const auto& growth = difference.get_representation().growth;
    const PossibleOrders sign =
        compute_order(growth ? growth->coefficient : difference.get_enclosure(), Interval());
    return {enclosure_order.may_be_less && sign.may_be_less, sign.may_be_equal,
            enclosure_order.may_be_greater && sign.may_be_greater};
  }
  return compute_order(x.with_precision(bits).get_enclosure(),
                       y.with_precision(bits).get_enclosure());
}

Truth compare_reals(const Real& x, const Real& y, PossibleOrders accepted) {
  if (x.is_undefined() || y.is_undefined()) return Truth::make_undefined();
  const auto is_indeterminate = [](const Real& z) { return !z.has_value() && !z.is_infinity(); };
  if (is_indeterminate(x) || is_indeterminate(y)) return Truth::make_unknown();
  const PossibleOrders order = compute_order(x, y);
  Truth truth{
      (order.may_be_less && accepted.may_be_less) || (order.may_be_equal && accepted.may_be_equal),
      (order.may_be_less && !accepted.may_be_less) ||
          (order.may_be_equal && !accepted.may_be_equal) || order.may_be_greater,
      false};
  truth.unrefuted =
      !truth.is_decided() && accepted.may_be_equal && order.may_be_equal && agree_to_200_bits(x, y);
  return truth;
}

}  // namespace

bool is_identical(const Real& x, const Real& y) {
  if (&x.get_representation() == &y.get_representation()) return true;
  std::set<std::pair<const Origin*, const Origin*>> visited;
  return x.get_representation().origin && have_same_origin(x, y, visited);
}

Truth equal(const Real& x, const Real& y) { return compare_reals(x, y, {false, true}); }
Truth less(const Real& x, const Real& y) { return compare_reals(x, y, {true, false}); }
Truth less_equal(const Real& x, const Real& y) { return compare_reals(x, y, {true, true}); }

}  // namespace trilemma
