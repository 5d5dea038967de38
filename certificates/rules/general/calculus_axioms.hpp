#pragma once

#include <cstdint>

#include "certificates/rules/general/axioms.hpp"

namespace trilemma::general {

/// A term is continuous wherever `is_continuous` holds. If `is_differentiable` also holds, its
/// derivative is `value`.
struct Derivative {
  Polynomial value;
  Ref is_continuous = nullptr;
  Ref is_differentiable = nullptr;
};

/// Throws UnsupportedClaim if an atom that depends on `variable` has no rule.
[[nodiscard]] Derivative differentiate(const Polynomial& term, Ref variable);

/// The side condition of the axiom `boxes`, which is in term_boxes.cpp. Returns false once the
/// current budget has been charged `step_limit` steps in all.
[[nodiscard]] bool holds_on_boxes(const Arguments& args, std::int64_t step_limit);

[[nodiscard]] std::vector<Axiom> list_calculus_axioms();

}  // namespace trilemma::general
