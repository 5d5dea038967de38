#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "certificates/rules/general/elaborator.hpp"
#include "properties/provers/general/search.hpp"

/// The arguments of the rules `cauchy`, `closed` and `contraction` that a claim's text suggests.
namespace trilemma::general {

/// constant * ratio^t if `is_geometric`, and otherwise constant / (t + 1).
struct VanishingBound {
  Ref constant = nullptr;
  Ref ratio = nullptr;
  bool is_geometric = true;
  friend bool operator==(const VanishingBound&, const VanishingBound&) = default;
};

/// The bounds on a difference of masses that the comparisons of `claim` suggest.
[[nodiscard]] std::vector<VanishingBound> list_vanishing_bounds(const Claim& claim,
                                                                Elaborator& elaborator);

/// Appends the bounds that the dependence of the step of `loop` on its round suggests.
void add_schedule_bounds(std::vector<VanishingBound>& bounds, Ref loop);

/// Proves that `loop` converges to the distribution `target`, by `cauchy` with the loop that is
/// constant at `target`. Returns null if `bound` does not bound their difference.
[[nodiscard]] Proof prove_approach(Search& search, Context& context, Ref loop, Ref target,
                                   const VanishingBound& bound, Slack slack);

/// The transforms F for which a fact of `context` states F(loop[t]) >= 0 or F(loop[t + 1]) >= 0.
[[nodiscard]] std::vector<Ref> list_round_bounds(const Context& context, Ref loop);

/// The indices of the two distribution `variables` whose total variation occurs in `conclusion`.
[[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> find_distribution_pair(
    const std::vector<Ref>& variables, Ref conclusion);

}  // namespace trilemma::general
