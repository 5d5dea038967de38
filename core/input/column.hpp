#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/exact/real.hpp"

namespace trilemma {

/// Two doubles that enclose a number: 2 ulps apart for a cell, and accurate to 46 bits for a
/// formula. Outside the range of doubles an endpoint is infinite, or 0 on underflow. Both are 0
/// only for zero.
struct DoubleBounds {
  double lo = 0;
  double hi = 0;

  [[nodiscard]] double get_midpoint() const { return lo / 2 + hi / 2; }
};

/// The number mantissa * 10^exponent.
struct ShortDecimal {
  std::uint64_t mantissa = 0;
  int exponent = 0;
  bool is_negative = false;
};

/// One finite number for each state. Immutable, cheap to copy and safe to share between threads.
class Column {
 public:
  /// Stores the numbers in a compact form, and converts one to a Real on demand.
  class Source {
   public:
    virtual ~Source() = default;
    [[nodiscard]] virtual Real get_value(std::size_t state, Bits bits) const = 0;
    [[nodiscard]] virtual std::string to_literal(std::size_t state) const = 0;
    /// A fast, incomplete equality test: true only if the two numbers are equal, and always if x ==
    /// y.
    [[nodiscard]] virtual bool has_same_representation(std::size_t x, std::size_t y) const = 0;
    /// An optional shortcut, which is many times faster than `get_value`.
    [[nodiscard]] virtual std::optional<ShortDecimal> find_decimal(std::size_t /*state*/) const {
      return std::nullopt;
    }
  };

  Column(std::shared_ptr<const Source> source, std::vector<DoubleBounds> bounds);
  /// Throws InputError unless every value is exact and finite.
  explicit Column(Function values);
  static Column make_constant(const Real& value, std::size_t size);

  [[nodiscard]] std::size_t size() const { return bounds_->size(); }
  /// Computed at construction.
  [[nodiscard]] std::span<const DoubleBounds> get_bounds() const { return *bounds_; }
  /// Exact, unless the column is a formula such as sqrt(score) that has no exact form.
  [[nodiscard]] Real get_value(std::size_t state, Bits bits) const {
    return source_->get_value(state, bits);
  }
  [[nodiscard]] Interval get_enclosure(std::size_t state, Bits bits) const {
    return get_value(state, bits).get_enclosure();
  }
  [[nodiscard]] std::optional<ShortDecimal> find_decimal(std::size_t state) const {
    return source_->find_decimal(state);
  }
  [[nodiscard]] Function get_values(Bits bits) const;
  [[nodiscard]] Real sum(Bits bits) const;
  [[nodiscard]] bool is_zero(std::size_t state) const {
    return get_bounds()[state].lo == 0 && get_bounds()[state].hi == 0;
  }

  /// One number, and the entire column as a list literal, in the claim language.
  [[nodiscard]] std::string to_literal(std::size_t state) const {
    return source_->to_literal(state);
  }
  [[nodiscard]] std::string to_list_literal() const;

  /// Exact. Throws InputError if two values without exact form agree to thousands of bits.
  [[nodiscard]] std::strong_ordering compare_values(std::size_t x, std::size_t y) const;
  /// For each state, the number of distinct smaller values: equal exactly where values tie.
  [[nodiscard]] std::vector<std::uint32_t> compute_levels() const;
  /// The states of largest value, in order.
  [[nodiscard]] std::vector<std::size_t> argmax() const;

 private:
  std::shared_ptr<const Source> source_;
  std::shared_ptr<const std::vector<DoubleBounds>> bounds_;
};

[[nodiscard]] DoubleBounds compute_double_bounds(const Real& value);

}  // namespace trilemma
