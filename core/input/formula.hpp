#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/exact/budget.hpp"
#include "core/input/column.hpp"

namespace trilemma {

/// A number that depends on named real variables, written in the claim language. Immutable, cheap
/// to copy and safe to share between threads.
class Formula {
 public:
  /// `label` names the formula in messages. Throws InputError.
  Formula(std::string_view text, const std::vector<std::string>& variables, std::string label);
  /// Throws InputError unless the name is a valid variable name.
  static void check_name(const std::string& name, const std::string& label);

  [[nodiscard]] const std::string& get_label() const;
  /// Whether it is built from functions that are continuous wherever they are defined.
  [[nodiscard]] bool is_continuous() const;

  [[nodiscard]] Real evaluate_at(const Function& arguments, Bits bits, Budget& budget) const;

  struct ValueWithSlopes {
    Real value;
    /// For a and b in the region, f(b) - f(a) is in the sum of slopes[k] * (b[k] - a[k]).
    std::vector<Interval> slopes;
  };
  [[nodiscard]] ValueWithSlopes evaluate_with_slopes(const Function& region, Budget& budget) const;

  /// Encloses the value to 46 bits in doubles, much faster than `evaluate_at`. Returns nullopt if
  /// that accuracy is not reached, or if an operation other than + - * / exp log min max is applied
  /// to the variables. `scratch` is a reusable buffer.
  [[nodiscard]] std::optional<DoubleBounds> evaluate_in_doubles(
      std::span<const DoubleBounds> arguments, std::vector<DoubleBounds>& scratch) const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

/// The value of a formula without variables. Throws InputError if it is undefined.
[[nodiscard]] Real evaluate_constant(std::string_view text, const std::string& label);

}  // namespace trilemma
