#pragma once

#include <optional>
#include <vector>

#include "properties/provers/general/samples.hpp"

/// Proposes bodies whose sum over one or two states is a given term. A *unit* is a function whose
/// sum is 1; it multiplies the summands that have no sum to open.
namespace trilemma::general {

/// The sums among the atoms of `term`, in falling order of rank.
[[nodiscard]] std::vector<Ref> list_sums(const Polynomial& term);
[[nodiscard]] std::vector<Ref> collect_units(const Polynomial& term);
/// Opens one of the sums `opened` in each summand at `state`. `unit` may be null if each has one.
[[nodiscard]] Polynomial open_sums(const Polynomial& term, const std::vector<Ref>& opened, Ref unit,
                                   Ref state);

/// The body in two states of a sum that has another sum as a factor of its body.
[[nodiscard]] std::optional<Polynomial> open_nested_sum(Ref sum, Ref x, Ref y);
/// The body in two states of those summands of `term` whose highest sum is nested.
[[nodiscard]] Polynomial open_nested_sums(const Polynomial& term, Ref x, Ref y);
/// The nested sum of `body` over `states`, of which the first is the outermost.
[[nodiscard]] Polynomial sum_over_states(const Polynomial& body, const std::vector<Ref>& states);

[[nodiscard]] std::vector<Polynomial> propose_single_bodies(const Polynomial& term, Ref state);
/// Adds a multiple of a body whose sum is 0, so that the result is nonnegative in `samples`.
[[nodiscard]] std::vector<Polynomial> propose_shifted_bodies(const Polynomial& term, Ref state,
                                                             Samples& samples);

struct DoubleBody {
  Polynomial body;
  /// `body` with its two states exchanged.
  Polynomial mirror;
};
[[nodiscard]] std::vector<DoubleBody> propose_double_bodies(const Polynomial& term, Ref x, Ref y);

/// A body `value` that is mass * exponent where no guard is 0. `exponent` has logarithms, and is at
/// least 1 - exp(-exponent).
struct LogarithmicBody {
  Polynomial value;
  Polynomial mass;
  Polynomial exponent;
  Polynomial minorant;
};
/// The ways to write `body` as such a product, for its logarithms that depend on `state`.
[[nodiscard]] std::vector<LogarithmicBody> list_logarithmic_forms(const Polynomial& body,
                                                                  Ref state);
[[nodiscard]] std::vector<LogarithmicBody> propose_logarithmic_bodies(const Polynomial& term,
                                                                      Ref state);

}  // namespace trilemma::general
