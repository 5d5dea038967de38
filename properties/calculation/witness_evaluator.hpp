#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/exact/value.hpp"
#include "properties/calculation/calculation.hpp"

namespace trilemma {

struct TypedValue {
  Value value;
  Type type = Type::number;
};

/// Evaluates expressions of the claim language at the witness of a certificate, each text once.
class WitnessEvaluator {
 public:
  /// Both references must outlive it.
  WitnessEvaluator(const Verified& verified, Budget& budget)
      : verified_(verified), budget_(budget) {}

  /// Null if `text` is not a term with a value of its own, such as a loop. Throws OutOfBudget.
  const TypedValue* evaluate_text(const std::string& text);
  /// Null unless the value has the type `T`.
  template <typename T>
  const T* evaluate_as(const std::string& text) {
    const TypedValue* result = evaluate_text(text);
    return result == nullptr ? nullptr : std::get_if<T>(&result->value);
  }
  [[nodiscard]] bool has_truth_value(const std::string& formula, bool truth_value);
  /// The value of the number `text`, if it is exact and has a short literal.
  [[nodiscard]] std::optional<std::string> find_short_literal(const std::string& text);

  [[nodiscard]] const Verified& get_verified() const { return verified_; }
  [[nodiscard]] Budget& get_budget() const { return budget_; }

 private:
  const Verified& verified_;
  Budget& budget_;
  std::map<std::string, std::optional<TypedValue>> values_;
};

inline constexpr int default_calculation_digits = 4;

/// `x` to `digits` significant digits, or its enclosure if that is wider. Nullopt without a value.
[[nodiscard]] std::optional<ChainTerm> make_decimal_term(const Real& x, int digits);
/// A short exact literal if there is one, and otherwise decimals. Nullopt for a formula, for a term
/// without a value, and for a function with an entry that only has a wide enclosure.
[[nodiscard]] std::optional<ChainTerm> make_value_term(const TypedValue& value, int digits);

/// The claim text of the state with the 0-based `index`.
[[nodiscard]] std::string format_state_literal(std::size_t index);

}  // namespace trilemma
