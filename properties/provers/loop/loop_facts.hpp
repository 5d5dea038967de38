#pragma once

#include <optional>

#include "certificates/format/certificate.hpp"
#include "core/exact/interpreter.hpp"
#include "core/language/claim.hpp"

namespace trilemma::search {

/// Searches for a rule that decides the asymptotics of the loop or sequence `loop` at the bound
/// instance, no later than `last_round`. The fact found is added to `interpreter`.
std::optional<LoopFact> find_loop_fact(Interpreter& interpreter, const NamedNode& loop,
                                       long last_round);

}  // namespace trilemma::search
