#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "properties/provers/squares/polynomial_system.hpp"

namespace trilemma::squares {

/// An equivalent system without linear equations, in which as many linear constraints as possible
/// are the signs of variables.
class ReducedSystem {
 public:
  explicit ReducedSystem(const System& original);

  [[nodiscard]] const System& get_system() const { return system_; }
  /// Translates an identity of get_system() into one of `original`.
  [[nodiscard]] Identity restore_identity(const System& original, Identity identity) const;

 private:
  [[nodiscard]] bool is_linear(const Polynomial& term) const;
  [[nodiscard]] std::optional<std::size_t> find_linear_equation(bool requires_constant) const;
  void remove_equation(std::size_t index);
  void eliminate_radicands();
  void homogenize_system();
  void eliminate_variables();
  void remove_redundant_constraints();
  void change_coordinates();
  /// Writes the system in terms of `form`, which replaces the variable `index`, or is 0.
  void replace_variable(std::size_t index, const Polynomial& form, bool is_zero);

  System system_;
  /// For each constraint, its index in the original; empty for 1 > 0.
  std::vector<std::optional<std::size_t>> constraint_origins_;
  std::vector<std::size_t> equation_origins_;
  std::vector<std::size_t> removed_equation_origins_;
  /// The value of each variable, in the original variables.
  Polynomials coordinates_;
};

/// The indices of the variables that occur in the system.
[[nodiscard]] std::vector<std::size_t> list_used_variables(const System& system);

}  // namespace trilemma::squares
