#pragma once

#include "certificates/terms/expr.hpp"

/// Binders and capture-avoiding substitution. The *value* of a variable is a number, a state, or a
/// lambda from states to numbers, formulas or functions.
namespace trilemma::general {

/// A variable that occurs in no expression that was built before it and is still in use.
class Temporary {
 public:
  explicit Temporary(Sort sort = Sort::state, Sign sign = Sign::unknown);
  ~Temporary();
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  operator Ref() const { return variable_; }

 private:
  Ref variable_;
};

/// The value of a variable or a table.
[[nodiscard]] Ref to_value(Ref variable);

/// The lambda of `body` in `variable`, whose bound name depends only on its free variables.
[[nodiscard]] Ref bind_variable(Ref variable, Ref body);

/// The lambda whose body is `get_body(v)`, for the value v of a fresh variable.
template <typename GetBody>
[[nodiscard]] Ref make_lambda(const GetBody& get_body, Sort sort = Sort::state,
                              Sign sign = Sign::unknown) {
  const Temporary variable(sort, sign);
  if constexpr (std::is_same_v<decltype(get_body(Ref())), Polynomial>) {
    return bind_variable(variable, make_number(get_body(to_value(variable))));
  } else {
    return bind_variable(variable, get_body(to_value(variable)));
  }
}

/// Replaces `variable` and normalises again. The result has the value of `item` at `value` if
/// `value` is in the range of `variable`. An atom gives a number.
[[nodiscard]] Ref substitute(Ref item, Ref variable, Ref value);
[[nodiscard]] Ref apply_lambda(Ref lambda, Ref value);
[[nodiscard]] inline const Polynomial& read_entry(Ref function, Ref state) {
  return apply_lambda(function, state)->value;
}

/// The normal form of `form` applied to `args`. An atom gives a number.
[[nodiscard]] Ref normalize_expr(Form form, const std::vector<Ref>& args);

/// The formula that `value` is in the range of `variable`. Throws UnsupportedClaim for a value of
/// another type, or one that is not an integer by its form where the sort requires it.
[[nodiscard]] Ref make_range_condition(Ref variable, Ref value);

}  // namespace trilemma::general
