#pragma once

#include <functional>

#include "core/exact/interpreter.hpp"

/// Sums and products whose last index is a germ.
namespace trilemma {

/// A number as a function of an integer index.
using IndexFunction = std::function<Real(const Real& index)>;

/// Whether `node` is an affine function of the `slot_count` slots from `first_slot` on, by its
/// form.
[[nodiscard]] bool is_affine(const Graph& graph, NodeId node, Slot first_slot, Slot slot_count);

/// 1 + ratio + ... + ratio^(count - 1), for an integer `count` >= 1.
[[nodiscard]] Real sum_geometric_series(const Real& ratio, const Real& count);

/// The sum of `get_term` from `first` to a germ that tends to infinity, as a function of that germ.
/// `get_term` binds `slot`, and does not otherwise depend on the index of germs.
[[nodiscard]] IndexFunction make_partial_sums(Interpreter& interpreter, Slot slot, long first,
                                              const IndexFunction& get_term);

/// The entries of a node of Op::fold_range with the integer bounds `first` and `last`, of which one
/// is a germ.
[[nodiscard]] Function evaluate_growing_fold(Interpreter& interpreter, const Node& fold,
                                             const Real& first, const Real& last);

}  // namespace trilemma
