// Proposes factors. RationalFunction::factorise verifies each one by exact division.

#include "certificates/arithmetic/polynomial_data.hpp"

// FLINT defines macros that conflict with the standard headers, so it is included last.
#include <flint/fmpz_mpoly_factor.h>

namespace trilemma::proof {
namespace {

constexpr long max_terms_to_factor = 400;
constexpr long max_degree_to_factor = 24;

}  // namespace

std::vector<std::pair<Polynomial, long>> Polynomial::compute_factors() const {
  if (length() > max_terms_to_factor || get_degree() > max_degree_to_factor || get_degree() < 2)
    return {};
  get_ring()->budget.charge_steps(20'000 * static_cast<double>(length()));
  auto* context = get_ring()->context;
  const auto clear_factors = [context](fmpz_mpoly_factor_struct* f) {
    fmpz_mpoly_factor_clear(f, context);
  };
  fmpz_mpoly_factor_t raw;
  fmpz_mpoly_factor_init(raw, context);
  const std::unique_ptr<fmpz_mpoly_factor_struct, decltype(clear_factors)> guard(raw,
                                                                                 clear_factors);
  if (fmpz_mpoly_factor(raw, data_->raw, context) == 0) return {};

  std::vector<std::pair<Polynomial, long>> factor_list;
  for (long i = 0; i < raw->num; ++i) {
    const auto copy_factor = [&](auto* out, auto* /*context*/) {
      fmpz_mpoly_set(out, raw->poly + i, context);
    };
    const Polynomial factor = Data::make_polynomial(get_ring(), 0, copy_factor);
    Integer value = 0;
    for (long j = 0; j < factor.length(); ++j) {
      auto [product, exponents] = factor.get_term(j);
      for (std::size_t k = 0; k < exponents.size(); ++k) {
        if (exponents[k] > 0) product *= pow(get_ring()->evaluation_point[k], exponents[k]);
      }
      value += product;
    }
    factor_list.emplace_back(Data::make_polynomial(get_ring(), value, copy_factor),
                             fmpz_get_si(raw->exp + i));
  }
  return factor_list;
}

}  // namespace trilemma::proof
