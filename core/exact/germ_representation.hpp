#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/exact/germ.hpp"
#include "core/exact/germ_coefficient.hpp"

/// The internal representation of a germ, for the implementation files of Real only.
namespace trilemma {

/// The positive sequence exp(e[0] n) n^e[1] log(n)^e[2] log(log(n))^e[3] with exponents e.
using GermScale = std::array<Coefficient, 4>;

/// An unknown positive constant, identified by its address. Unlike a coefficient, it cancels in a
/// quotient of products.
struct GermSymbol {};

/// coefficient * scale * the product of symbol^power.
struct GermTerm {
  using SymbolPowers = std::map<std::shared_ptr<const GermSymbol>, int>;

  explicit GermTerm(Coefficient coefficient, GermScale scale = {}, SymbolPowers powers = {})
      : coefficient(std::move(coefficient)), scale(std::move(scale)), powers(std::move(powers)) {}

  Coefficient coefficient;
  GermScale scale;
  /// No power is 0.
  SymbolPowers powers;
};

/// For all large n, a germ is exactly the sum of its terms. A term with a coefficient that is not
/// constant serves as a remainder. No coefficient is 0.
struct Germ {
  std::vector<GermTerm> terms;
};

/// Whether x = o(y), and whether x = O(y).
[[nodiscard]] bool is_negligible(const GermScale& x, const GermScale& y);
[[nodiscard]] bool is_bounded_by(const GermScale& x, const GermScale& y);
[[nodiscard]] bool is_same_scale(const GermScale& x, const GermScale& y);
/// The coefficient of `term` times its symbols.
[[nodiscard]] Coefficient get_full_coefficient(const GermTerm& term);
/// x y, or x / y if `sign` is -1, which requires a strict sign of y.
[[nodiscard]] GermTerm multiply_terms(GermTerm x, const GermTerm& y, int sign = 1);
/// The sum as one term, which loses precision.
[[nodiscard]] GermTerm merge_terms(const GermTerm& x, const GermTerm& y);

/// The terms of `x`, which has a value. Empty for an ordinary number with an unbounded enclosure,
/// since that may have been computed from the enclosure of a germ.
[[nodiscard]] std::optional<std::vector<GermTerm>> get_terms(const Real& x);
/// The sum of `terms`, truncated. It is an ordinary number if possible.
[[nodiscard]] Real sum_terms(std::vector<GermTerm> terms, Bits bits, bool is_integer = false);
/// The germ with exactly these terms, of which there is at least one.
[[nodiscard]] Real store_terms(std::vector<GermTerm> terms, Bits bits, bool is_integer = false);
[[nodiscard]] Real make_germ(GermTerm term, Bits bits);
[[nodiscard]] std::size_t get_max_term_count(Bits bits);
/// Whether `term` is an integer times a power of n with a nonnegative integer exponent.
[[nodiscard]] bool is_integer_monomial(const GermTerm& term);

/// A nonzero germ as `leading` plus the sum of `others`, where `leading` includes every term that
/// is not known to be negligible.
struct LeadingTermSplit {
  GermTerm leading;
  std::vector<GermTerm> others;
};
[[nodiscard]] LeadingTermSplit split_leading_term(const std::vector<GermTerm>& terms);

/// Whether `x` times `sign`, which is 1 or -1, is positive for all large n; or at least 0.
[[nodiscard]] bool has_strict_sign(const Real& x, int sign);
[[nodiscard]] bool has_weak_sign(const Real& x, int sign);

// The operations of Real. All operands have a value, and at least one is a germ.
Real add_germs(const Real& x, const Real& y, int sign);
Real multiply_germs(const Real& x, const Real& y);
Real divide_germs(const Real& x, const Real& y);
Real compute_germ_exp(const Real& x);
Real compute_germ_log(const Real& x);
Real compute_germ_power(const Real& base, const Real& exponent);
Real compute_germ_abs(const Real& x);
Real compute_germ_floor(const Real& x);

}  // namespace trilemma
