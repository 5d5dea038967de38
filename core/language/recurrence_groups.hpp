#pragma once

#include <vector>

#include "core/language/syntax.hpp"

namespace trilemma {

[[nodiscard]] bool calls_sample(const syntax::Expr& expr);

/// Partitions the `loop` and `sequence` statements of a claim, given in source order, into those
/// that must advance together. A step joins its statement to each later one that it names, and to
/// each random one. Returns, for each statement, the index of the last statement of its group.
[[nodiscard]] std::vector<std::size_t> group_recurrences(
    const std::vector<const syntax::Line*>& lines, bool is_sample_builtin);

}  // namespace trilemma
