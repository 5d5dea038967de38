#pragma once

#include <string_view>
#include <vector>

#include "certificates/terms/expr.hpp"

/// The axioms of general proofs. docs/internals/general-rules.md states and proves each.
namespace trilemma::general {

/// An implication that is true for all values of its variables.
struct Clause {
  Ref premise = nullptr;
  Ref conclusion = nullptr;
};
using Clauses = std::vector<Clause>;
using Arguments = std::vector<Ref>;

struct Axiom {
  std::string_view name;
  std::vector<Shape> parameters;
  /// Throws UnsupportedClaim if the arguments do not meet a side condition.
  Clauses (*list_clauses)(const Arguments&);
  /// The only parameter occurs any number of times.
  bool is_variadic = false;
};

[[nodiscard]] std::vector<Axiom> list_algebra_axioms();
[[nodiscard]] std::vector<Axiom> list_function_axioms();
[[nodiscard]] std::vector<Axiom> list_weight_axioms();
[[nodiscard]] std::vector<Axiom> list_limit_axioms();
[[nodiscard]] const std::vector<Axiom>& get_axioms();

/// Throws UnsupportedClaim for an unknown name or invalid arguments.
[[nodiscard]] Clauses instantiate_axiom(std::string_view name, const Arguments& arguments);

inline void require_side_condition(bool condition, const char* failure) {
  if (!condition) throw UnsupportedClaim(failure);
}

/// `value` is the exponential of the argument wherever `condition` holds.
struct Exponential {
  Polynomial value;
  Ref condition = nullptr;
};
/// exp(n log(u)) is u^n for u > 0.
[[nodiscard]] Exponential expand_exponential(const Polynomial& argument);

/// Half the sum of the absolute differences of two functions.
[[nodiscard]] Polynomial make_total_variation(Ref left, Ref right);
/// That `formula` holds for all sufficiently large values of the natural variable `index`.
[[nodiscard]] Ref make_eventually(Ref index, Ref formula);
/// The sum of `function` over `set`.
[[nodiscard]] Polynomial make_sum_over(Ref function, Ref set);

}  // namespace trilemma::general
