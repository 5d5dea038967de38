#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "certificates/terms/laurent_polynomial.hpp"

/// The expressions of general proofs. Each has a value for all values of its variables;
/// docs/internals/general-rules.md defines it.
namespace trilemma::general {

// clang-format off
enum class Form : std::uint8_t {
  variable, nth_state, polynomial, lambda, choice, loop, iterate, limit,
  apply, weight, best_weight, sum, indicator, exp, log, root, ceil, max, power, denominator, cdf, rate,
  nonnegative, positive, same, member, decays, converges, negation, conjunction, disjunction, all, any,
  row, recurrence,
};
// clang-format on

/// The range of a variable, which its sign may restrict further. A `family` has a function for each
/// state, and a `kernel` has a distribution.
enum class Sort : std::uint8_t {
  real,
  integer,
  pool,
  state,
  function,
  distribution,
  subset,
  family,
  kernel
};

/// The types of expressions. An expression may have several.
enum class Shape : std::uint8_t {
  anything,
  variable,
  number,  // a polynomial
  atom,    // a factor of a monomial
  state,
  table,  // a function variable, a row of a family, a round of a loop, or its limit
  subset_variable,
  formula,
  loop,
  function,       // state -> number
  set,            // state -> formula
  predicate,      // any sort -> formula
  pair_function,  // state -> function
  sequence,       // natural number -> function
  progression,    // natural number -> number
  step,           // distribution -> sequence
  transform,      // distribution -> function
  family_variable,
  recursion,  // real number -> progression
};

struct Expr {
  Form form = Form::variable;
  /// A lambda has its variable, then its body.
  std::vector<Ref> args;
  Polynomial value;
  /// Of a variable, or the index of a state in decimal.
  std::string name;
  Sort sort = Sort::real;
  /// Of a number, or of each entry of a function, table or loop.
  Sign sign = Sign::unknown;
  std::uint32_t id = 0;
  std::uint64_t hash = 0;
  int depth = 1;
  VariableSet free_variables;
  /// Caches.
  mutable Ref negation = nullptr;
  mutable Ref nonzero_indicator = nullptr;

  [[nodiscard]] bool depends_on(Ref variable) const {
    return (free_variables & variable->free_variables).any();
  }
  [[nodiscard]] Ref get_body() const { return args.at(1); }
  /// The polynomial in argument `index`.
  [[nodiscard]] const Polynomial& get_operand(std::size_t index = 0) const {
    return args.at(index)->value;
  }
};

struct FormSignature {
  std::string_view name;
  Shape result;
  std::vector<Shape> parameters;
  /// The only parameter occurs any number of times.
  bool is_variadic = false;
};
/// Indexed by Form.
[[nodiscard]] const std::vector<FormSignature>& get_form_signatures();

[[nodiscard]] bool has_shape(Ref expr, Shape shape);
/// Throws UnsupportedClaim, naming `user`, unless `args` have the shapes `parameters`.
void require_shapes(std::string_view user, std::span<const Ref> args,
                    std::span<const Shape> parameters, bool is_variadic);

/// Interns an expression as given, without normalisation. Checks the shapes and derives the sign.
[[nodiscard]] Ref make_expr(Form form, std::vector<Ref> args);
[[nodiscard]] Ref make_number(const Polynomial& value);
[[nodiscard]] Ref make_variable(const std::string& name, Sort sort, Sign sign = Sign::unknown);
/// `index` is from 1 to the least number of states.
[[nodiscard]] Ref make_nth_state(std::int64_t index);

/// The first character of a name gives the role of a variable. Any other variable is a constant.
inline constexpr char bound_prefix = '#';
inline constexpr char temporary_prefix = '%';
inline constexpr char eigenvariable_prefix = '\'';
[[nodiscard]] bool is_constant(Ref variable);

/// Whether a free variable of `expr` is a family or a kernel.
[[nodiscard]] bool has_family(Ref expr);

/// Whether `atom` is the mass at `state` of a distribution that does not depend on `state`.
[[nodiscard]] bool is_mass(Ref atom, Ref state);

}  // namespace trilemma::general
