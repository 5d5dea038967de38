#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "certificates/format/certificate.hpp"
#include "core/exact/instance.hpp"

/// The rule `root`: a witness that is a solution of equations, known only within a box.
/// docs/internals/root-rule.md has the derivation.
namespace trilemma {

inline constexpr long max_root_equations = 8;
inline constexpr long max_root_subdivisions = 64;

/// The equation `left` = `right`, or `left` = 0 if `right` is absent.
struct EquationSides {
  NodeId left = 0;
  std::optional<NodeId> right;
};

[[nodiscard]] inline bool is_continuous_kind(Kind kind) {
  return kind == Kind::real || kind == Kind::reward || kind == Kind::dist;
}

/// The entries of a function, or a number as one entry.
[[nodiscard]] std::span<Real> get_numeric_entries(Value& value);

/// Whether `term` is a distribution by its form, so that it sums to 1 wherever it has a value.
[[nodiscard]] bool is_distribution_term(const Claim& claim, NodeId term);

/// The equation that a term stands for: of a comparison, its two sides, and of a number or a
/// function, itself. Returns nullopt for any other term, and for one that has a bound variable.
[[nodiscard]] std::optional<EquationSides> get_equation_sides(const Claim& claim, NodeId term);

/// The difference of the sides at the bound instance. `entry` is 0 for numbers. Throws Rejected if
/// it is out of range.
[[nodiscard]] Real evaluate_residual(Interpreter& interpreter, const EquationSides& sides,
                                     std::size_t entry);

/// Whether both sides are continuous functions of the variables in `moving_slots`, on every box on
/// which the interpreter gives them a value.
[[nodiscard]] bool is_continuous_equation(const Claim& claim, const EquationSides& sides,
                                          std::set<Slot> moving_slots);

/// Verifies that the box of `proof` around `centre` contains a root of its equations, and binds all
/// variables to that root. `centre` must be valid for the kinds of the variables. Throws Rejected.
void bind_root(Interpreter& interpreter, const Claim& claim, const Instance& centre,
               const RootProof& proof);

}  // namespace trilemma
