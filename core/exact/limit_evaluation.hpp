#pragma once

#include "core/exact/interpreter.hpp"

namespace trilemma {

/// The value of a node of the category `asymptotic`.
[[nodiscard]] Value evaluate_asymptotic_node(Interpreter& interpreter, const Node& node);

}  // namespace trilemma
