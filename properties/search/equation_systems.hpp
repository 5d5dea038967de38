#pragma once

#include <optional>
#include <string>
#include <vector>

#include "certificates/check/root_rule.hpp"
#include "properties/sampling/space.hpp"

/// The equations at whose solutions a claim can fail although it holds on a dense set.
namespace trilemma::search {

struct Equation {
  EquationSides sides;
  /// The source text by which a certificate refers to it. Empty if it has none.
  std::string term;
  /// If set, only this entry of a function is meant.
  std::optional<std::size_t> entry;
  /// It gives a variable its value, so every point meets it in doubles.
  bool is_definition = false;
};

struct EquationSystem {
  std::vector<Equation> equations;
  /// Whether all are hypotheses or premises. Otherwise the last one is a singularity of the
  /// conclusion: a divisor or a factor is 0, or the sides of a comparison are equal.
  bool is_premise = true;
};

/// The equations among the hypotheses; those and the equations among the premises of `goals`; and
/// the former with each singularity of `goals`. No system is empty.
[[nodiscard]] std::vector<EquationSystem> list_equation_systems(const Space& space,
                                                                const std::vector<NodeId>& goals);

/// The hypotheses that equate rounded numbers. If their sides are the same double, the exact values
/// can still differ.
[[nodiscard]] std::vector<NodeId> list_rounded_equations(const Space& space);

/// `goal` without the premises of its outermost implications.
[[nodiscard]] NodeId get_consequent(const Graph& graph, NodeId goal);

}  // namespace trilemma::search
