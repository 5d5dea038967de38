#pragma once

#include <array>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "properties/provers/general/context.hpp"

namespace trilemma::general {

/// A range of reals with rational ends.
struct ScalarRange {
  struct End {
    /// Empty if the range is unbounded on this side.
    std::optional<Fraction> value;
    bool is_open = false;
  };
  /// The lower end, then the upper one.
  std::array<End, 2> ends;

  [[nodiscard]] bool is_bounded() const { return ends[0].value && ends[1].value; }
  /// The strongest sign that the closure of the range has.
  [[nodiscard]] Sign get_sign() const;
  /// The formula that `term` is in the range.
  [[nodiscard]] Ref make_condition(const Polynomial& term) const;
  /// Increasing points of the range, which are denser near its ends.
  [[nodiscard]] Column make_grid() const;
};

/// 1 at the lower end and -1 at the upper one: the direction into the range.
[[nodiscard]] inline int get_direction(std::size_t end_index) { return end_index == 0 ? 1 : -1; }

[[nodiscard]] double to_double(Fraction value);
/// The number between `a` and `b` whose denominator is the least power of 2.
[[nodiscard]] Fraction find_short_fraction(double a, double b);
/// The square root of `value`, if it is rational.
[[nodiscard]] std::optional<Fraction> find_exact_root(Fraction value);

/// Samples in which `variable` takes the values `points`.
[[nodiscard]] std::unique_ptr<Samples> make_point_samples(Ref variable, Column points);

/// The ranges that the linear facts of a context give to its atoms. They are not proved yet.
class AtomRanges {
 public:
  explicit AtomRanges(const Context& context);
  [[nodiscard]] ScalarRange get_range(Ref atom) const;

 private:
  /// Returns whether a range became smaller.
  bool apply_fact(Ref inequality);

  std::unordered_map<Ref, ScalarRange> ranges_;
};

}  // namespace trilemma::general
