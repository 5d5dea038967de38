#pragma once

#include <compare>
#include <limits>
#include <string>
#include <string_view>

#include "core/exact/real.hpp"

namespace trilemma {

/// How many candidates a curator compares: an integer of at least 2, or `inf`.
class PoolSize {
 public:
  static constexpr long min_count = 2;
  static constexpr long max_count = 1'000'000'000'000'000'000;

  /// Throws InputError unless min_count <= count <= max_count.
  explicit PoolSize(long count);
  static PoolSize infinite() { return {}; }
  /// Reads "8", "1e6" or "inf". Throws InputError.
  static PoolSize parse(std::string_view text);

  [[nodiscard]] bool is_infinite() const { return count_ > max_count; }
  /// Requires a finite size.
  [[nodiscard]] long get_count() const;
  [[nodiscard]] Real to_real() const {
    return is_infinite() ? Real::make_infinity() : Real(count_);
  }
  [[nodiscard]] std::string to_literal() const {
    return is_infinite() ? "inf" : std::to_string(count_);
  }

  auto operator<=>(const PoolSize&) const = default;

 private:
  PoolSize() = default;

  long count_ = std::numeric_limits<long>::max();
};

}  // namespace trilemma
