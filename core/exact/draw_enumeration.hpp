#pragma once

#include <algorithm>
#include <exception>
#include <optional>

#include "core/exact/random_chain.hpp"

/// Exact expectations over the draws of random systems, for both evaluators.
/// docs/internals/finite-samples.md gives the method.
namespace trilemma {

/// The round of an event that concerns one round that tends to infinity. Its probability is
/// computed in the limit, and the error decays geometrically.
inline constexpr long late_round = limit_round - 1;

/// Thrown where the enumeration would exceed a limit, or cannot determine a limit.
struct UnknownDraws : std::exception {};

template <typename Scalar>
struct Successor {
  std::vector<Scalar> values;
  Scalar probability;
  /// Successors with the same key have equal values. One without a key is never merged.
  std::optional<std::string> key;
};

/// Calls `visit` with each way to distribute `total` draws over the states where `is_possible` is
/// set. Throws UnknownDraws if there are more than `max_count`.
template <typename Visit>
void visit_count_vectors(long total, const std::vector<bool>& is_possible, std::size_t max_count,
                         const Visit& visit) {
  std::vector<std::size_t> support;
  double vector_count = 1;
  for (std::size_t x = 0; x < is_possible.size(); ++x) {
    if (!is_possible[x]) continue;
    if (!support.empty())
      vector_count *= 1 + static_cast<double>(total) / static_cast<double>(support.size());
    support.push_back(x);
  }
  if (support.empty() || vector_count > static_cast<double>(max_count) + 0.5) throw UnknownDraws();
  std::vector<long> counts(is_possible.size());
  counts[support[0]] = total;
  while (true) {
    visit(counts);
    // Moves one draw of the first occupied state to the next state, and its others to the front.
    std::size_t first = 0;
    while (counts[support[first]] == 0) ++first;
    if (first + 1 == support.size()) return;
    ++counts[support[first + 1]];
    const long remainder = std::exchange(counts[support[first]], 0) - 1;
    counts[support[0]] = remainder;
  }
}

/// Computes with the chain of one system. `Model` gives the system's steps and the arithmetic.
template <typename Model>
class ChainSolver {
 public:
  using Scalar = typename Model::Scalar;
  using Chain = RandomChain<Scalar>;
  using Distribution = typename Chain::Distribution;

  ChainSolver(Model model, Chain& chain) : model_(std::move(model)), chain_(chain) {
    if (chain_.states.empty()) chain_.states.push_back(model_.evaluate_start());
  }

  /// The values in `round` on `path`. If the path does not determine them, this extends it.
  const std::vector<Scalar>& get_values(DrawPath& path, NodeId system, long round) {
    ChainEvent previous{system, 0, {0}};
    for (const ChainEvent& event : path) {
      if (event.system == system && event.round <= round && event.round > previous.round)
        previous = event;
    }
    const std::size_t state = previous.states[previous.index];
    if (previous.round == round) return chain_.states[state];
    ChainEvent event{system, round};
    for (const auto& entry : get_distribution(state, previous.round, round))
      event.states.push_back(entry.first);
    path.push_back(event);
    return chain_.states[event.states.at(0)];
  }

  /// The probability of the events of `path` that concern `system`, by the Markov property.
  Scalar compute_probability(const DrawPath& path, NodeId system) {
    std::map<long, std::size_t> states_by_round;
    for (const ChainEvent& event : path) {
      if (event.system == system) states_by_round[event.round] = event.states[event.index];
    }
    Scalar probability = model_.make_constant(1);
    std::pair<long, std::size_t> previous{0, 0};
    for (const auto& current : states_by_round) {
      const Distribution& next = get_distribution(previous.second, previous.first, current.first);
      const auto entry = next.find(current.second);
      Scalar product = model_.make_constant(0);
      if (entry != next.end()) model_.add_product(product, probability, entry->second);
      probability = product;
      previous = current;
    }
    return probability;
  }

 private:
  /// total += weight * term
  void add_scaled(Distribution& total, const Scalar& weight, const Distribution& term) {
    for (const auto& [state, probability] : term) {
      model_.add_product(total.try_emplace(state, model_.make_constant(0)).first->second, weight,
                         probability);
    }
  }

  std::vector<Distribution>& get_successors(std::size_t state, long round) {
    const typename Chain::Position position{state, model_.is_autonomous() ? 0 : round};
    if (const auto match = chain_.successors.find(position); match != chain_.successors.end())
      return match->second;
    if (chain_.exceeds_limit) throw UnknownDraws();
    Distribution next;
    for (Successor<Scalar>& successor : model_.list_successors(chain_.states[state], round)) {
      std::size_t index = chain_.states.size();
      if (successor.key)
        index = chain_.states_by_key.try_emplace(*successor.key, index).first->second;
      if (index == chain_.states.size()) chain_.states.push_back(std::move(successor.values));
      add_scaled(next, model_.make_constant(1), {{index, successor.probability}});
    }
    chain_.exceeds_limit = chain_.states.size() > Model::max_chain_states;
    return chain_.successors[position] = {std::move(next)};
  }

  /// Requires first_round < last_round.
  const Distribution& get_distribution(std::size_t state, long first_round, long last_round) {
    if (last_round == limit_round) {
      if (chain_.limits.empty()) solve_limits();
      return chain_.limits.at(state);
    }
    if (last_round == late_round) {
      const typename Chain::Position position{state, late_round};
      if (!chain_.successors.contains(position))
        chain_.successors[position] = {compute_late_distribution(state)};
      return chain_.successors[position][0];
    }
    std::vector<Distribution>& rounds = get_successors(state, first_round);
    while (std::ssize(rounds) < last_round - first_round) {
      Distribution next;
      for (const auto& [current, probability] : rounds.back())
        add_scaled(next, probability, get_successors(current, first_round + std::ssize(rounds))[0]);
      model_.reserve_entries(next.size());
      rounds.push_back(std::move(next));
    }
    return rounds[static_cast<std::size_t>(last_round - first_round - 1)];
  }

  /// The chain after each state k has been eliminated from those before it.
  struct Elimination {
    /// Where the chain leaves k for. It is empty for the first state of a closed class.
    std::vector<Distribution> rows;
    /// For each earlier state, the expected visits to k for one visit to that state.
    std::vector<Distribution> columns;
  };

  /// The method of Grassmann, Taksar and Heyman, which needs no subtraction.
  Elimination eliminate_states() {
    if (!model_.is_autonomous()) throw UnknownDraws();
    std::vector<Distribution> rows;
    // Once the limits are known, their values follow the chain states.
    while (rows.size() < (chain_.limits.empty() ? chain_.states.size() : chain_.limits.size())) {
      rows.push_back(get_successors(rows.size(), 0)[0]);
      for (const auto& entry : rows.back()) {
        if (!model_.is_positive(entry.second)) throw UnknownDraws();
      }
    }
    std::vector<Distribution> columns(rows.size());
    for (std::size_t k = rows.size(); k-- > 0;) {
      rows[k].erase(k);
      if (rows[k].empty()) continue;
      const Scalar total = normalize_weights(rows[k]);
      for (std::size_t i = 0; i < k; ++i) {
        auto entry = rows[i].extract(k);
        if (!entry) continue;
        add_scaled(rows[i], entry.mapped(), rows[k]);
        model_.divide_in_place(columns[k].emplace(i, entry.mapped()).first->second, total);
      }
    }
    return {std::move(rows), std::move(columns)};
  }

  /// Returns the total before the division.
  Scalar normalize_weights(Distribution& weights) {
    Scalar total = model_.make_constant(0);
    for (const auto& entry : weights)
      model_.add_product(total, model_.make_constant(1), entry.second);
    for (auto& entry : weights) model_.divide_in_place(entry.second, total);
    return total;
  }

  /// The stationary distribution of the closed class whose first state is `first`.
  Distribution compute_stationary_distribution(const Elimination& elimination, std::size_t first) {
    Distribution weights{{first, model_.make_constant(1)}};
    for (std::size_t k = first + 1; k < elimination.columns.size(); ++k) {
      for (const auto& [state, visits] : elimination.columns[k]) {
        if (weights.contains(state)) add_scaled(weights, weights.at(state), {{k, visits}});
      }
    }
    // One state that can follow itself makes the class aperiodic.
    if (std::ranges::none_of(weights, [this](const auto& entry) {
          return get_successors(entry.first, 0)[0].contains(entry.first);
        }))
      throw UnknownDraws();
    normalize_weights(weights);
    return weights;
  }

  /// The limit of the distribution in round t as t -> inf. It has an entry for every chain state.
  Distribution compute_late_distribution(std::size_t state) {
    const Distribution& class_probabilities = get_distribution(state, 0, limit_round);
    const Elimination elimination = eliminate_states();
    Distribution result;
    for (std::size_t k = 0, limit_state = elimination.rows.size(); k < elimination.rows.size();
         ++k) {
      result.try_emplace(k, model_.make_constant(0));
      if (!elimination.rows[k].empty()) continue;
      const auto entry = class_probabilities.find(limit_state++);
      if (entry != class_probabilities.end())
        add_scaled(result, entry->second, compute_stationary_distribution(elimination, k));
    }
    return result;
  }

  void solve_limits() {
    const std::vector<Distribution> rows = eliminate_states().rows;
    std::vector<Distribution> limits(rows.size());
    std::vector<std::vector<Scalar>> limit_values;
    for (std::size_t k = 0; k < rows.size(); ++k) {
      if (!rows[k].empty()) continue;
      limits[k].emplace(rows.size() + limit_values.size(), model_.make_constant(1));
      limit_values.push_back(compute_class_limit(k));
    }
    // Row k now has only earlier states and closed classes.
    for (std::size_t k = 0; k < rows.size(); ++k) {
      for (const auto& [state, probability] : rows[k])
        add_scaled(limits[k], probability, limits[state]);
    }
    chain_.states.insert(chain_.states.end(), limit_values.begin(), limit_values.end());
    chain_.limits = std::move(limits);
  }

  /// In a closed class, `state` and each of its successors recur with probability 1.
  std::vector<Scalar> compute_class_limit(std::size_t state) {
    std::vector<Scalar> limit = chain_.states[state];
    for (const auto& entry : get_successors(state, 0)[0]) {
      for (std::size_t x = 0; x < limit.size() && entry.first != state; ++x)
        model_.exclude_limit(limit[x], chain_.states[state][x], chain_.states[entry.first][x]);
    }
    return limit;
  }

  Model model_;
  Chain& chain_;
};

/// Moves to the next leaf. Returns false after the last one.
inline bool advance_path(DrawPath& path) {
  while (!path.empty() && ++path.back().index == path.back().states.size()) path.pop_back();
  return !path.empty();
}

/// The systems that `path` concerns. Their draws are independent.
inline std::vector<NodeId> list_systems(const DrawPath& path) {
  std::vector<NodeId> systems;
  for (const ChainEvent& event : path) {
    if (std::ranges::count(systems, event.system) == 0) systems.push_back(event.system);
  }
  return systems;
}

}  // namespace trilemma
