#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace trilemma {

/// A function, a state and a set belong to X or to an index set (see Node::domain). A family has
/// one function on X for each element of its domain.
enum class Type : std::uint8_t { number, function, state, set, formula, loop, family };

/// The primitives of the claim language. The rest of it is defined from them in the prelude.
/// `operation_table` gives their types. A switch over them has no `default:`, so that each
/// evaluator fails to compile until it handles a new one.
enum class Op : std::uint8_t {
  literal,   // Node::text is a decimal such as 12, 0.5 or 1e-9
  infinity,  // the pool size `inf`
  variable,  // the value in Node::slot: a declared variable, or one that an enclosing node binds

  negate,
  add,
  subtract,
  multiply,
  divide,
  power,
  exp,
  log,
  sqrt,
  abs,
  floor,
  ceil,
  min,
  max,
  binomial_cdf,  // (n, v, k)

  choose,  // (condition, then, else)

  list,
  constant,  // the function with one value everywhere
  tabulate,
  indicator,
  at,
  sum_over,
  min_over,
  max_over,
  argmax,
  nth_state,  // counted from 1

  all_states,
  no_states,
  singleton,
  filter,
  intersect,
  unite,
  set_subtract,
  support,  // the states where a function is positive

  normalize,
  expectation,  // skips states of zero mass
  weight,       // (p, reward, pool)
  curate,       // (p, reward, pool)
  best_of,      // (p, reward, pool)

  loop,  // (p at round 0, p after a step)
  round,
  limit,
  decays,
  rate,

  equal,  // like the next two, compares functions at every state
  less,
  less_equal,
  member,
  negation,
  conjunction,
  disjunction,  // `a implies b` is `not a or b`
  forall_state,
  exists_state,
  forall_range,  // (first, last, body)
  exists_range,  // (first, last, body)
  forall_round,  // over 0, 1, 2, ...

  pi,
  factorial,
  binomial,

  stack,          // (members...), as a family
  family_member,  // (family, element)

  // Node::text is the name of the combination: see get_fold_operation().
  fold_set,    // (set, body)
  fold_range,  // (first, last, body)

  recurrence,         // (start, step)
  random_recurrence,  // (start, step, distribution of a draw, number of draws, sample space)
  system,             // (recurrences...), which advance together: see core/language/system.hpp
  component,          // (system); Node::text is the index of the recurrence
  term,               // (component, round)
  absorption,         // (component): the limit of a random recurrence
  mean,               // binds the sample space

  // These bind an integer that tends to infinity.
  sequence_limit,
  limit_inferior,
  limit_superior,
  eventually,

  // (bounds..., body). No statement of a Claim has them: see core/language/prenex.hpp.
  forall_value,
  exists_value,
};

/// The types that a parameter or a result may have.
enum class TypePattern : std::uint8_t {
  number,
  function,
  distribution,  // a function that is normalised; lowering normalises such an argument
  state,
  set,
  formula,
  loop,
  family,
  // One or more of a type, as the only parameter.
  number_list,
  function_list,
  formula_list,
  loop_list,
  numeric,      // a number or a function; the result is a function if any argument is one
  generic,      // any type but a loop, the same wherever it occurs in the row
  ordered,      // as `generic`, but a number, a function or a family
  any_numeric,  // a number or a function, whatever the other arguments are
};

/// The type of a node that matches `pattern`, unless that depends on the arguments.
[[nodiscard]] constexpr std::optional<Type> get_fixed_type(TypePattern pattern) {
  switch (pattern) {
    case TypePattern::number:
    case TypePattern::number_list: return Type::number;
    case TypePattern::function:
    case TypePattern::function_list:
    case TypePattern::distribution: return Type::function;
    case TypePattern::state: return Type::state;
    case TypePattern::set: return Type::set;
    case TypePattern::formula:
    case TypePattern::formula_list: return Type::formula;
    case TypePattern::loop:
    case TypePattern::loop_list: return Type::loop;
    case TypePattern::family: return Type::family;
    case TypePattern::any_numeric:
    case TypePattern::numeric:
    case TypePattern::generic:
    case TypePattern::ordered: break;
  }
  return std::nullopt;
}

enum class OpCategory : std::uint8_t {
  leaf,
  pointwise,  // on numbers, and state by state where an argument is a function
  conditional,
  tabulation,
  indexing,
  reduction,  // called as name(f) or name(f on S)
  set_algebra,
  probability,
  curation,  // (p, reward, pool)
  iteration,
  long_run,  // a property of the loop in the first argument as the round tends to infinity
  comparison,
  connective,
  quantifier,
  fold,
  recursion,   // a sequence, or a loop that is coupled, random or on an index set
  sampling,    // an expectation over the draws of random loops
  asymptotic,  // a property of the last argument as the bound integer tends to infinity
  value_quantifier,
};

/// What an operation binds in its last argument, starting at Node::slot.
enum class BoundSlots : std::uint8_t {
  none,
  one_state,
  one_integer,
  loop_variables,    // the distribution and, in slot + 1, the round
  system_variables,  // see SystemView
  one_value,
};

/// An operation is `equivariant` if permuting the states of its arguments permutes those of its
/// result in the same way. The proof rule `sorted` is sound only for such operations.
enum class Symmetry : std::uint8_t { order_dependent, equivariant };

/// A row of `operation_table`. No column has a default, so each property is stated explicitly.
struct Operation {
  constexpr Operation(Op op, std::string_view name, std::initializer_list<TypePattern> parameters,
                      TypePattern result, OpCategory category, BoundSlots bound_slots,
                      Symmetry symmetry)
      : op(op),
        name(name),
        arity(parameters.size()),
        result(result),
        category(category),
        bound_slots(bound_slots),
        symmetry(symmetry) {
    std::copy(parameters.begin(), parameters.end(), parameter_types.begin());
  }

  Op op;
  /// The name by which a claim calls it; empty if it has its own syntax.
  std::string_view name;
  std::size_t arity;
  std::array<TypePattern, 5> parameter_types{};
  TypePattern result;
  OpCategory category;
  BoundSlots bound_slots;
  Symmetry symmetry;
};

inline constexpr auto operation_table = [] {
  using enum TypePattern;
  using enum OpCategory;
  using enum BoundSlots;
  using enum Symmetry;
  // clang-format off
  return std::to_array<Operation>({
    {Op::literal, "", {}, number, leaf, none, equivariant},
    {Op::infinity, "", {}, number, leaf, none, equivariant},
    {Op::variable, "", {}, generic, leaf, none, equivariant},
    {Op::negate, "", {numeric}, numeric, pointwise, none, equivariant},
    {Op::add, "", {numeric, numeric}, numeric, pointwise, none, equivariant},
    {Op::subtract, "", {numeric, numeric}, numeric, pointwise, none, equivariant},
    {Op::multiply, "", {numeric, numeric}, numeric, pointwise, none, equivariant},
    {Op::divide, "", {numeric, numeric}, numeric, pointwise, none, equivariant},
    {Op::power, "", {numeric, numeric}, numeric, pointwise, none, equivariant},
    {Op::exp, "exp", {numeric}, numeric, pointwise, none, equivariant},
    {Op::log, "log", {numeric}, numeric, pointwise, none, equivariant},
    {Op::sqrt, "sqrt", {numeric}, numeric, pointwise, none, equivariant},
    {Op::abs, "abs", {numeric}, numeric, pointwise, none, equivariant},
    {Op::floor, "floor", {numeric}, numeric, pointwise, none, equivariant},
    {Op::ceil, "ceil", {numeric}, numeric, pointwise, none, equivariant},
    {Op::min, "min", {numeric, numeric}, numeric, pointwise, none, equivariant},
    {Op::max, "max", {numeric, numeric}, numeric, pointwise, none, equivariant},
    {Op::binomial_cdf, "binomial_cdf", {numeric, numeric, numeric}, numeric, pointwise, none, equivariant},
    {Op::choose, "", {formula, generic, generic}, generic, conditional, none, equivariant},
    {Op::list, "", {number_list}, function, tabulation, none, order_dependent},
    {Op::constant, "", {number}, ordered, tabulation, none, equivariant},
    {Op::tabulate, "", {number}, function, tabulation, one_state, equivariant},
    {Op::indicator, "indicator", {set}, function, tabulation, none, equivariant},
    {Op::at, "", {function, state}, number, indexing, none, equivariant},
    {Op::sum_over, "sum", {function, set}, number, reduction, none, equivariant},
    {Op::min_over, "min", {function, set}, number, reduction, none, equivariant},
    {Op::max_over, "max", {function, set}, number, reduction, none, equivariant},
    {Op::argmax, "argmax", {function, set}, set, reduction, none, equivariant},
    {Op::nth_state, "state", {number}, state, indexing, none, order_dependent},
    {Op::all_states, "", {}, set, set_algebra, none, equivariant},
    {Op::no_states, "", {}, set, set_algebra, none, equivariant},
    {Op::singleton, "", {state}, set, set_algebra, none, equivariant},
    {Op::filter, "", {set, formula}, set, set_algebra, one_state, equivariant},
    {Op::intersect, "", {set, set}, set, set_algebra, none, equivariant},
    {Op::unite, "", {set, set}, set, set_algebra, none, equivariant},
    {Op::set_subtract, "", {set, set}, set, set_algebra, none, equivariant},
    {Op::support, "support", {function}, set, set_algebra, none, equivariant},
    {Op::normalize, "normalize", {function}, distribution, probability, none, equivariant},
    {Op::expectation, "E", {distribution, function}, number, probability, none, equivariant},
    {Op::weight, "H", {distribution, function, number}, function, curation, none, equivariant},
    {Op::curate, "curate", {distribution, function, number}, distribution, curation, none, equivariant},
    {Op::best_of, "best_of", {distribution, function, number}, distribution, curation, none, equivariant},
    {Op::loop, "", {distribution, distribution}, loop, iteration, loop_variables, equivariant},
    {Op::round, "", {loop, number}, distribution, iteration, none, equivariant},
    {Op::limit, "limit", {loop}, distribution, long_run, none, equivariant},
    {Op::decays, "decays", {loop, set}, formula, long_run, none, equivariant},
    {Op::rate, "rate", {loop, set}, number, long_run, none, equivariant},
    {Op::equal, "", {generic, generic}, formula, comparison, none, equivariant},
    {Op::less, "", {ordered, ordered}, formula, comparison, none, equivariant},
    {Op::less_equal, "", {ordered, ordered}, formula, comparison, none, equivariant},
    {Op::member, "", {state, set}, formula, set_algebra, none, equivariant},
    {Op::negation, "", {formula}, formula, connective, none, equivariant},
    {Op::conjunction, "", {formula, formula}, formula, connective, none, equivariant},
    {Op::disjunction, "", {formula, formula}, formula, connective, none, equivariant},
    {Op::forall_state, "", {set, formula}, formula, quantifier, one_state, equivariant},
    {Op::exists_state, "", {set, formula}, formula, quantifier, one_state, equivariant},
    {Op::forall_range, "", {number, number, formula}, formula, quantifier, one_integer, equivariant},
    {Op::exists_range, "", {number, number, formula}, formula, quantifier, one_integer, equivariant},
    {Op::forall_round, "", {formula}, formula, quantifier, one_integer, equivariant},
    {Op::pi, "", {}, number, leaf, none, equivariant},
    {Op::factorial, "factorial", {numeric}, numeric, pointwise, none, equivariant},
    {Op::binomial, "binomial", {numeric, numeric}, numeric, pointwise, none, equivariant},
    {Op::stack, "", {function_list}, family, tabulation, none, order_dependent},
    {Op::family_member, "", {family, state}, function, indexing, none, equivariant},
    {Op::fold_set, "", {set, numeric}, numeric, fold, one_state, equivariant},
    {Op::fold_range, "", {number, number, numeric}, numeric, fold, one_integer, equivariant},
    {Op::recurrence, "", {ordered, ordered}, loop, recursion, none, equivariant},
    {Op::random_recurrence, "", {ordered, ordered, distribution, number, number}, loop, recursion, none, equivariant},
    {Op::system, "", {loop_list}, loop, recursion, system_variables, equivariant},
    {Op::component, "", {loop}, loop, recursion, none, equivariant},
    {Op::term, "", {loop, number}, any_numeric, recursion, none, equivariant},
    {Op::absorption, "", {loop}, any_numeric, recursion, none, equivariant},
    {Op::mean, "", {numeric}, numeric, sampling, one_value, equivariant},
    {Op::sequence_limit, "", {numeric}, numeric, asymptotic, one_integer, equivariant},
    {Op::limit_inferior, "", {numeric}, numeric, asymptotic, one_integer, equivariant},
    {Op::limit_superior, "", {numeric}, numeric, asymptotic, one_integer, equivariant},
    {Op::eventually, "", {formula}, formula, asymptotic, one_integer, equivariant},
    {Op::forall_value, "", {formula_list}, formula, value_quantifier, one_value, equivariant},
    {Op::exists_value, "", {formula_list}, formula, value_quantifier, one_value, equivariant},
  });
  // clang-format on
}();

/// Throws std::out_of_range if `op` has no row.
[[nodiscard]] constexpr const Operation& get_operation(Op op) {
  return operation_table.at(static_cast<std::size_t>(op));
}

[[nodiscard]] constexpr bool has_category(Op op, OpCategory category) {
  return get_operation(op).category == category;
}
[[nodiscard]] constexpr bool is_pointwise(Op op) { return has_category(op, OpCategory::pointwise); }
[[nodiscard]] constexpr bool is_comparison(Op op) {
  return has_category(op, OpCategory::comparison);
}
[[nodiscard]] constexpr bool is_quantifier(Op op) {
  return has_category(op, OpCategory::quantifier);
}
/// Whether the arguments have no single value, and no list of cases gives all their values. An
/// analysis that evaluates subterms must stop at such a node.
[[nodiscard]] constexpr bool is_opaque(Op op) {
  return has_category(op, OpCategory::sampling) || has_category(op, OpCategory::asymptotic) ||
         op == Op::component;
}
[[nodiscard]] constexpr bool is_one_of(Op op, std::initializer_list<Op> candidates) {
  return std::find(candidates.begin(), candidates.end(), op) != candidates.end();
}

}  // namespace trilemma
