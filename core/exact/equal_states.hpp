#pragma once

#include <vector>

#include "core/exact/real.hpp"

namespace trilemma {

/// For each state, an earlier state that is certainly equal to it in both f and g, or else itself.
/// Such states share their results, which keeps them equal where there is no exact form.
[[nodiscard]] std::vector<std::size_t> find_equal_states(const Function& f, const Function& g);

}  // namespace trilemma
