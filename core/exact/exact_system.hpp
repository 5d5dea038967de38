#pragma once

#include "core/exact/draw_enumeration.hpp"
#include "core/exact/interpreter.hpp"
#include "core/language/limits.hpp"
#include "core/language/system.hpp"

namespace trilemma {

/// The steps of a node of Op::system at the interpreter's instance, and the model for ChainSolver.
/// The values of a round are the entries of all recurrences, one after another.
class ExactSystem {
 public:
  using Scalar = Real;
  static constexpr std::size_t max_chain_states = limits::max_random_values;

  ExactSystem(Interpreter& interpreter, NodeId system)
      : interpreter_(interpreter), view_(interpreter.get_graph(), system) {}

  [[nodiscard]] Function evaluate_start() const;
  /// The round after `values`, for a system without a sample.
  [[nodiscard]] Function apply_step(const Function& values, const Real& round) const;
  /// The value of recurrence `index`, as a number or a function.
  [[nodiscard]] Value get_component(const Function& values, std::size_t index) const;
  [[nodiscard]] std::vector<Successor<Real>> list_successors(const Function& values,
                                                             long round) const;

  [[nodiscard]] bool is_autonomous() const { return is_autonomous_; }
  [[nodiscard]] Real make_constant(long value) const;
  void add_product(Real& total, const Real& weight, const Real& term) const;
  static void divide_in_place(Real& x, const Real& y) { x = x / y; }
  [[nodiscard]] static bool is_positive(const Real& x) { return less(0, x).is_true(); }
  /// Updates the limit of an entry that takes the values `first` and `second` infinitely often.
  static void exclude_limit(Real& limit, const Real& first, const Real& second);
  void reserve_entries(std::size_t count) const { interpreter_.reserve_round_entries(count); }

 private:
  void bind_round(const Function& values, const Real& round) const;
  [[nodiscard]] Function evaluate_parts(NodeId (SystemView::*get_part)(std::size_t) const) const;
  /// The round after `values`, which are bound, as the samples are.
  [[nodiscard]] Function evaluate_steps(const Function& values) const;
  [[nodiscard]] std::optional<Real> find_missing_sample(std::size_t index) const;
  [[nodiscard]] std::optional<std::string> make_key(const Function& values,
                                                    const std::string& sample_key) const;
  /// Enumerates the samples of the recurrences from `index` on, given those before it.
  void add_successors(const Function& values, std::size_t index, const Real& probability,
                      const std::string& sample_key,
                      std::vector<Successor<Real>>& successors) const;

  Interpreter& interpreter_;
  SystemView view_;
  bool is_autonomous_ = view_.is_autonomous();
};

}  // namespace trilemma
