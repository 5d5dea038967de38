#pragma once

namespace trilemma {

/// The set of possible values of a formula among true, false and undefined. It is decided if
/// exactly one is possible, and unknown otherwise.
struct Truth {
  bool may_be_true = true;
  bool may_be_false = true;
  bool may_be_undefined = true;
  /// Marks an unknown result with no observed violation: its sides agree to 200 bits, or it held up
  /// to the horizon. The search counts it as a pass. No verdict depends on it, and negation clears
  /// it.
  bool unrefuted = false;

  static constexpr Truth from_bool(bool value) { return {value, !value, false}; }
  static constexpr Truth make_undefined() { return {false, false, true}; }
  static constexpr Truth make_true_or_false() { return {true, true, false}; }
  static constexpr Truth make_unknown() { return {}; }

  // If a bug ever leaves no possible value, all three predicates return false.
  [[nodiscard]] constexpr bool is_true() const {
    return may_be_true && !may_be_false && !may_be_undefined;
  }
  [[nodiscard]] constexpr bool is_false() const {
    return may_be_false && !may_be_true && !may_be_undefined;
  }
  [[nodiscard]] constexpr bool is_undefined() const {
    return may_be_undefined && !may_be_true && !may_be_false;
  }
  [[nodiscard]] constexpr bool is_decided() const {
    return is_true() || is_false() || is_undefined();
  }
  [[nodiscard]] constexpr bool is_true_or_unrefuted() const { return is_true() || unrefuted; }
};

constexpr Truth operator!(Truth a) { return {a.may_be_false, a.may_be_true, a.may_be_undefined}; }

/// `a and b`, where b is evaluated only if a is true.
constexpr Truth conjoin_ordered(Truth a, Truth b) {
  return {a.may_be_true && b.may_be_true, a.may_be_false || (a.may_be_true && b.may_be_false),
          a.may_be_undefined || (a.may_be_true && b.may_be_undefined),
          a.is_true_or_unrefuted() && b.is_true_or_unrefuted()};
}

/// `a or b`, where b is evaluated only if a is false.
constexpr Truth disjoin_ordered(Truth a, Truth b) {
  Truth result = !conjoin_ordered(!a, !b);
  result.unrefuted = a.is_true_or_unrefuted() || (!a.is_undefined() && b.is_true_or_unrefuted());
  return result;
}

/// Combines two cases of a `forall`. Commutative: false takes precedence, then undefined.
constexpr Truth conjoin_unordered(Truth a, Truth b) {
  return {a.may_be_true && b.may_be_true, a.may_be_false || b.may_be_false,
          (a.may_be_undefined && !b.is_false()) || (b.may_be_undefined && !a.is_false()),
          a.is_true_or_unrefuted() && b.is_true_or_unrefuted()};
}

/// Combines two cases of an `exists`.
constexpr Truth disjoin_unordered(Truth a, Truth b) {
  Truth result = !conjoin_unordered(!a, !b);
  result.unrefuted = a.is_true_or_unrefuted() || b.is_true_or_unrefuted();
  return result;
}

}  // namespace trilemma
