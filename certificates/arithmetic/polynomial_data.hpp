#pragma once

#include <cmath>
#include <random>

#include "certificates/arithmetic/polynomial.hpp"
#include "certificates/arithmetic/unsupported_claim.hpp"

// FLINT defines macros that conflict with the standard headers, so it is included last.
#include <flint/fmpz.h>
#include <flint/fmpz_mpoly.h>
#include <flint/mpoly.h>

namespace trilemma::proof {

struct Ring {
  Ring(long count, Budget& budget) : budget(budget) {
    fmpz_mpoly_ctx_init(context, count, ORD_LEX);
    std::minstd_rand random;
    for (long i = 0; i < count; ++i) evaluation_point.emplace_back(1000 + random() % 100'000);
  }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() { fmpz_mpoly_ctx_clear(context); }

  fmpz_mpoly_ctx_t context;
  Budget& budget;
  /// Evaluation at this point quickly detects most unequal polynomials and most inexact divisions.
  std::vector<Integer> evaluation_point;
  double bytes = 0;
};

struct Polynomial::Data {
  /// The limit on all live polynomials of a ring, so that a few threads use less than 2 GB in
  /// total.
  static constexpr double max_bytes = 500e6;

  explicit Data(std::shared_ptr<Ring> owner) : ring(std::move(owner)) {
    fmpz_mpoly_init(raw, ring->context);
  }
  Data(const Data&) = delete;
  Data& operator=(const Data&) = delete;
  ~Data() {
    fmpz_mpoly_clear(raw, ring->context);
    ring->bytes -= bytes;
  }

  /// `write_terms` sets the terms, and `value` is their sum at the ring's evaluation point.
  template <typename Write>
  static Polynomial make_polynomial(const std::shared_ptr<Ring>& ring, Integer value,
                                    const Write& write_terms) {
    auto data = std::make_shared<Data>(ring);
    write_terms(data->raw, ring->context);
    data->value = std::move(value);
    const long bits = fmpz_mpoly_max_bits(data->raw);
    data->has_positive_terms = bits >= 0;
    data->words_per_term =
        1 + (std::abs(bits) > 62 ? 5 + static_cast<double>(std::abs(bits)) / 64 : 0) +
        static_cast<double>(mpoly_words_per_exp(data->raw->bits, ring->context->minfo));
    data->bytes = 8 * data->words_per_term * static_cast<double>(data->raw->length);
    ring->bytes += data->bytes;
    if (ring->bytes > max_bytes) throw UnsupportedClaim("the polynomials are too large");
    ring->budget.charge_steps(700 + data->bytes);
    return Polynomial(std::move(data));
  }

  std::shared_ptr<Ring> ring;
  fmpz_mpoly_t raw;
  /// Used only to skip work: an incorrect value cannot make a result incorrect.
  Integer value;
  bool has_positive_terms = false;
  double words_per_term = 0;
  double bytes = 0;
};

}  // namespace trilemma::proof
