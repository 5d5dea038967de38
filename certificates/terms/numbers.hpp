#pragma once

#include "certificates/terms/expr.hpp"

/// Constructors of numbers in normal form. Each rewrite holds for all values of the variables.
namespace trilemma::general {

/// exp(c m) is written exp(m / 720)^(720 c), so that usual fractions c give integer exponents.
inline constexpr int exp_subdivision = 720;

/// Replaces each denominator atom that has a positive exponent by the polynomial that it names.
[[nodiscard]] Polynomial expand_denominators(const Polynomial& term);
/// `term` with at most one summand: a denominator atom names a factor that has several.
[[nodiscard]] Polynomial to_single_summand(const Polynomial& term);
[[nodiscard]] Polynomial raise_to_integer(const Polynomial& base, std::int64_t exponent);
[[nodiscard]] Polynomial divide(const Polynomial& numerator, const Polynomial& denominator);

/// Whether the form of `term` shows that it is an integer.
[[nodiscard]] bool is_integer(const Polynomial& term);
[[nodiscard]] bool is_natural(const Polynomial& term);
/// The sign of `term` after each pool variable is written as 2 plus a nonnegative number.
[[nodiscard]] Sign get_sign_with_pools(const Polynomial& term);

[[nodiscard]] Polynomial make_exp(const Polynomial& argument);
/// The logarithm of the absolute value, and 0 at 0.
[[nodiscard]] Polynomial make_log(const Polynomial& argument);
/// 1 unless `exponent` is a natural number.
[[nodiscard]] Polynomial make_power(const Polynomial& base, const Polynomial& exponent);
[[nodiscard]] Polynomial make_max(const Polynomial& left, const Polynomial& right);
[[nodiscard]] Polynomial make_ceil(const Polynomial& argument);
[[nodiscard]] Polynomial make_indicator(Ref formula);
/// The indicator atom of `atom != 0`.
[[nodiscard]] Ref make_nonzero_indicator(Ref atom);

// sums.cpp
[[nodiscard]] Polynomial make_sum(Ref function);
/// The entry of a table. Round 0 and successor rounds unfold if they are distributions by form.
[[nodiscard]] Polynomial make_entry(Ref table, Ref state);
[[nodiscard]] bool is_distribution_by_form(Ref function);
/// Round `round` of `loop`, as a function.
[[nodiscard]] Ref make_round(Ref loop, const Polynomial& round);
/// The step of `loop` applied to the function `masses` in round `round`, as a function.
[[nodiscard]] Ref apply_step(Ref loop, Ref masses, const Polynomial& round);
/// Term `index` of the sequence of numbers with `start` and `step`, or `start` if `index` is not a
/// natural number.
[[nodiscard]] Polynomial make_recurrence(Ref start, Ref step, const Polynomial& index);
/// `step` applied to term `index` of that sequence. This is the next term if `index` is natural.
[[nodiscard]] Polynomial make_successor(Ref start, Ref step, const Polynomial& index);

}  // namespace trilemma::general
