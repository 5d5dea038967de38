#pragma once

#include <climits>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/language/graph.hpp"

namespace trilemma {

/// What is known of the Markov chain of a random system at one instance. A chain state is one list
/// of values of all its recurrences; state 0 is the start. See core/exact/draw_enumeration.hpp.
template <typename Scalar>
struct RandomChain {
  /// The probability of each chain state. An absent state has probability 0.
  using Distribution = std::map<std::size_t, Scalar>;
  /// A chain state in a round. The round is 0 if the system is autonomous.
  using Position = std::pair<std::size_t, long>;

  std::vector<std::vector<Scalar>> states;
  std::map<std::string, std::size_t> states_by_key;
  /// Entry k is the distribution k + 1 rounds after the position.
  std::map<Position, std::vector<Distribution>> successors;
  /// For each chain state, the distribution of the limit. Empty until it is needed.
  std::vector<Distribution> limits;
  bool exceeds_limit = false;
};

/// The round of an event that concerns the limit.
inline constexpr long limit_round = LONG_MAX;

/// The event that a system is in `states[index]` in `round`.
struct ChainEvent {
  NodeId system = 0;
  long round = 0;
  std::vector<std::size_t> states;
  std::size_t index = 0;
};
/// A conjunction of events, which is one leaf of a tree that partitions the sample space.
using DrawPath = std::vector<ChainEvent>;

}  // namespace trilemma
