#pragma once

#include "core/exact/budget.hpp"

namespace trilemma::cli {

/// The first SIGINT or SIGTERM cancels the token below, so that the command reports its partial
/// results. A later one terminates the process.
void install_signal_handlers();

[[nodiscard]] const CancellationToken& get_signal_token();

}  // namespace trilemma::cli
