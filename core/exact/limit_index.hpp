#pragma once

#include <vector>

#include "core/exact/interpreter.hpp"

/// Evaluation with a slot bound to the germ n.
namespace trilemma {

/// Whether a free slot of `node` holds a value for which `predicate` is true, such as is_germ or
/// depends_on_index.
[[nodiscard]] bool reads_value_with(const Interpreter& interpreter, const Node& node,
                                    bool (*predicate)(const Real&));

/// An arbitrary integer from `first` >= 1 on, for `slot`. It is not a germ: what holds for it holds
/// at every such integer.
[[nodiscard]] Real make_late_index(Slot slot, long first, Bits bits);

/// The round from which all loop facts of `interpreter` apply.
[[nodiscard]] long get_last_fact_round(const Interpreter& interpreter);

/// The moduli by whose residue classes the index is split, in the order in which they are tried.
[[nodiscard]] std::vector<long> get_index_moduli(const Interpreter& interpreter);

/// Binds `slot` to the germ modulus * n + residue.
void bind_residue_class(Interpreter& interpreter, Slot slot, long modulus, long residue);

/// Whether the last argument of `binder` is true for all large values of its slot. False means that
/// it is false infinitely often.
[[nodiscard]] Truth evaluate_eventually(Interpreter& interpreter, const Node& binder);

/// The `entry_count` entries of the loop or system `loop` in round `t`, which is a germ.
[[nodiscard]] Function evaluate_late_round(Interpreter& interpreter, NodeId loop, const Real& t,
                                           std::size_t entry_count);

/// All entries of `system` in a round `t` that is not evaluated step by step.
[[nodiscard]] Function evaluate_late_term(Interpreter& interpreter, NodeId system, const Real& t);

}  // namespace trilemma
