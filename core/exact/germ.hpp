#pragma once

#include <optional>

#include "core/exact/real.hpp"

/// A germ is a Real that stands for a sequence in one index n, of which only the behaviour as
/// n -> inf is known. An operation on germs gives the result for all sufficiently large n, and so
/// does a comparison. docs/internals/limits.md derives the rules.
///
/// All germs in one computation share the index. An ordinary Real is a constant sequence. The
/// enclosure of a germ is (-inf, inf), so code that computes with enclosures must reject germs.
namespace trilemma {

/// The germ n, which is an integer. A higher precision also keeps more terms.
[[nodiscard]] Real make_limit_index(Bits bits);

/// One end of a range. `value` is an ordinary number.
struct RangeEnd {
  Real value;
  bool is_open = false;
};

/// An unknown number in a nonempty range, independent of n. A missing end is infinite. Copies are
/// the same number. The result is a germ, unless the range is one point.
[[nodiscard]] Real make_unknown_constant(const std::optional<RangeEnd>& lower,
                                         const std::optional<RangeEnd>& upper);

/// An unknown bounded sequence with values in `range`, whose ends may be infinite. The default is
/// O(1).
[[nodiscard]] Real make_bounded_sequence(const Interval& range);
[[nodiscard]] Real make_bounded_sequence();

[[nodiscard]] bool is_germ(const Real& x);
[[nodiscard]] bool contains_germ(const Function& f);
/// False for an ordinary number, and for a germ that is an unknown constant.
[[nodiscard]] bool depends_on_index(const Real& x);
/// The number of terms of a germ, or 0 for an ordinary number.
[[nodiscard]] std::size_t count_germ_terms(const Real& x);

/// The behaviour of a sequence as n -> inf.
struct GermLimit {
  /// An arbitrary limit point of a bounded sequence. It is undefined if the sequence is undefined
  /// or tends to an infinity, and indeterminate if nothing is known.
  Real value = Real::make_indeterminate();
  /// Whether `value` is certainly the only limit point.
  bool converges = false;
  /// 1 or -1 if the sequence tends to that infinity, otherwise 0.
  int infinity_sign = 0;
};

[[nodiscard]] GermLimit compute_germ_limit(const Real& x);

/// The sum of `summand` over the indices up to `last`, minus some constant. `last` is an integer
/// germ that tends to infinity, and the constant is the same for every `last`.
[[nodiscard]] Real sum_germ(const Real& summand, const Real& last);

/// The remainder of the integer `x` modulo `modulus` >= 1, if it is the same for all large n.
[[nodiscard]] std::optional<long> find_residue(const Real& x, long modulus);

}  // namespace trilemma
