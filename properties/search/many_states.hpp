#pragma once

#include <span>
#include <vector>

#include "properties/search/extended_search.hpp"
#include "properties/search/local_search.hpp"

/// Instances with many states that fall into a few classes of equal states. The search has one
/// coordinate for each class, so its dimension does not grow with the number of states.
namespace trilemma::search {

/// How the states of a small point, its classes, are replicated.
struct Replication {
  enum class Growth : std::uint8_t { single, square_root, linear };

  /// The multiplicity of each class as a function of the state count. At least one is `linear`.
  std::vector<Growth> growths;
  /// Whether a weight is that of the entire class, and not of each of its states.
  bool divides_weights = false;

  /// `classes` must have one state for each growth, and `states` must be at least that many.
  [[nodiscard]] Point expand_point(const Space& space, const Point& classes, int states) const;
  [[nodiscard]] std::vector<Point> expand_points(const Space& space, std::span<const Point> classes,
                                                 int states, Budget& budget) const;
};

/// The replications of two and three classes, the simplest first. The list is empty if the claim's
/// states cannot be replicated.
[[nodiscard]] std::vector<Replication> list_replications(const Space& space);

/// The largest state count at which a batch of the claim fits in memory.
[[nodiscard]] int get_max_batch_states(const Space& space);

/// Optimises replicated points at increasing state counts, while their margin decreases.
void search_many_states(ExtendedContext& context);

}  // namespace trilemma::search
