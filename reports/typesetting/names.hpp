#pragma once

#include <string_view>

#include "reports/typesetting/math.hpp"

namespace trilemma::reports {

/// A name as a paper writes it: `delta` and `δ` are δ; `p0`, `p_0` and `p₀` have the subscript 0;
/// and the suffixes `_hat`, `_tilde`, `_bar` and `_star` are an accent or a star.
[[nodiscard]] Math typeset_name(std::string_view name);

/// A decimal literal, in which an exponent becomes a power of 10.
[[nodiscard]] Math typeset_number(std::string_view literal);

}  // namespace trilemma::reports
