#pragma once

#include <cstddef>
#include <string>
#include <vector>

/// Shorter spellings of exact values, for display.
namespace trilemma {

/// An expression with the same value as `literal`, such as 1e-70, 1 - 1e-50 or sqrt(2). A short
/// literal is returned unchanged.
[[nodiscard]] std::string abbreviate_literal(const std::string& literal);

/// Formats the abbreviated entries of a function as format_list() does. A distribution is written
/// as normalize([1, 1e-70]) if that is much shorter.
[[nodiscard]] std::string format_function_literal(const std::vector<std::string>& literals,
                                                  std::size_t max_count);

}  // namespace trilemma
