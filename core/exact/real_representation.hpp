#pragma once

#include <atomic>
#include <cstdint>
#include <map>

#include "core/exact/expansion.hpp"
#include "core/exact/log_sum.hpp"
#include "core/exact/real.hpp"
#include "core/language/operations.hpp"

namespace trilemma {

/// A member of `coefficient` times a product of powers of unbounded integers. It keeps K / (K + 1)
/// near 1 for all K >= K1, where interval arithmetic gives inf / inf.
struct Growth {
  struct Factor {
    int degree = 0;
    /// A lower bound on the integer; min_value >= 1.
    double min_value = 1;
  };

  Interval coefficient;
  /// By symbol.
  std::map<int, Factor> factors;

  [[nodiscard]] Interval get_enclosure() const;
};

Growth operator+(const Growth& x, const Growth& y);
Growth operator*(const Growth& x, const Growth& y);
Growth operator/(const Growth& x, const Growth& y);
Growth operator-(const Growth& x);

/// The operation that gave an inexact number. Each operand is exact or has an origin itself.
struct Origin {
  Op op = Op::add;
  Real x;
  Real y;
  int depth = 1;
};

struct Germ;

/// The internal representation of a Real, for its implementation files only.
struct Real::Representation {
  enum class Status : std::uint8_t { number, infinity, undefined, indeterminate };

  Interval enclosure;
  /// The value, or its logarithm if `exponential`.
  std::optional<LogSum> exact_form;
  bool exponential = false;
  bool integer = false;
  Status status = Status::number;
  std::unique_ptr<const Growth> growth;
  std::shared_ptr<const Expansion> expansion;
  std::shared_ptr<const Origin> origin;
  /// If set, the enclosure is (-inf, inf) and no other form is set.
  std::shared_ptr<const Germ> germ;
};

/// Exact forms are dropped above this many bits, so more precision also means more exactness.
constexpr long get_max_exact_size(Bits bits) { return 32 * bits.count; }

Real make_exact_real(Rational value, Bits bits);
/// Null unless the value is known to be rational.
const Rational* get_rational(const Real& x);
/// Null unless the value is known as a sum of logarithms.
const LogSum* get_log_sum(const Real& x);
/// The exact logarithm of a positive rational or of an exponential.
std::optional<LogSum> get_exact_logarithm(const Real& x);
/// Copies of one Real denote the same number, however wide the enclosure is. So do the results of
/// the same operations on equal exact numbers.
bool is_identical(const Real& x, const Real& y);
/// For Truth::unrefuted.
bool agree_to_200_bits(const Real& x, const Real& y);
/// Approximate memory, for limits::max_memory_bytes.
long estimate_bytes(const Origin& origin);
long estimate_bytes(const Expansion& expansion);
/// The memory of the live symbolic forms that the calling thread created. Any thread may free one.
const std::shared_ptr<std::atomic<long>>& get_symbolic_bytes();

}  // namespace trilemma
