#pragma once

#include <array>
#include <string_view>

namespace trilemma::general {

/// Indexed by Sort and by Sign.
inline constexpr std::array<std::string_view, 9> sort_names{
    "real", "integer", "pool", "state", "function", "distribution", "subset", "family", "kernel"};
inline constexpr std::array<std::string_view, 3> sign_names{"any", "nonnegative", "positive"};

}  // namespace trilemma::general
