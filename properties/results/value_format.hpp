#pragma once

#include <string>
#include <vector>

#include "core/exact/value.hpp"
#include "core/language/graph.hpp"

/// Formats rounded values for display. `to_literals` formats them exactly.
namespace trilemma {

/// Formats `value` exactly if that is short, otherwise to `digits` significant digits or as a
/// range.
[[nodiscard]] std::string format_value(const Value& value, Type type, int digits = 4);

/// Returns a significant digit count that distinguishes `a` from `b`.
[[nodiscard]] int count_distinguishing_digits(const Value& a, const Value& b);

/// Formats one side of a comparison. A fraction is followed by its decimal value, which is easier
/// to compare.
[[nodiscard]] std::string format_comparison_side(const Value& value, Type type, int digits);

/// Formats at most `max_count` items, as in "[a, b (40 times), and 3 more]".
[[nodiscard]] std::string format_list(const std::vector<std::string>& entries,
                                      std::size_t max_count);

/// Names a state or an element of an index set, counted from 0.
[[nodiscard]] std::string format_element(const Graph& graph, Domain domain, std::size_t index);

}  // namespace trilemma
