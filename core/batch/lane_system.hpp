#pragma once

#include "core/batch/executor.hpp"
#include "core/exact/draw_enumeration.hpp"
#include "core/language/system.hpp"

namespace trilemma::batch {

/// The steps of a node of Op::system in each lane, and the model for ChainSolver. The lanes share
/// one chain, in which a state has probability 0 in the lanes that cannot reach it.
class LaneSystem {
 public:
  using Scalar = Lanes;
  using Values = std::vector<Lanes>;
  /// A larger chain is left to the reference interpreter. Each transition takes a kilobyte.
  static constexpr std::size_t max_chain_states = 300;

  LaneSystem(Executor& executor, NodeId system)
      : executor_(executor), view_(executor.graph_, system) {}

  [[nodiscard]] Values evaluate_start() const;
  /// Writes the round after `values` to `next`, for a system without a sample.
  void apply_step(std::span<const Lanes> values, long round, Values& next) const;
  [[nodiscard]] std::span<const Lanes> get_component(std::span<const Lanes> values,
                                                     std::size_t index) const;
  [[nodiscard]] std::vector<Successor<Lanes>> list_successors(const Values& values,
                                                              long round) const;

  [[nodiscard]] bool is_autonomous() const { return view_.is_autonomous(); }
  [[nodiscard]] static Lanes make_constant(long value);
  void add_product(Lanes& total, const Lanes& weight, const Lanes& term) const;
  /// g++ 12 does not align a Lanes that is returned and then assigned.
  static void divide_in_place(Lanes& x, const Lanes& y);
  [[nodiscard]] static bool is_positive(const Lanes& /*probability*/) { return true; }
  static void exclude_limit(Lanes& limit, const Lanes& first, const Lanes& second);
  void reserve_entries(std::size_t count) const;

 private:
  void bind_round(std::span<const Lanes> values, long round) const;
  void evaluate_parts(NodeId (SystemView::*get_part)(std::size_t) const, Values& values) const;
  [[nodiscard]] std::string make_key(const Values& values) const;
  [[nodiscard]] bool is_zero(const Lanes& probability) const;
  /// Enumerates the samples of the recurrences from `index` on, given those before it.
  void add_successors(std::size_t index, const Lanes& probability, std::size_t entry_count,
                      std::vector<Successor<Lanes>>& successors) const;

  Executor& executor_;
  SystemView view_;
};

}  // namespace trilemma::batch
