#pragma once

#include <exception>

namespace trilemma::cli {

/// Makes the process print a message and exit with ExitStatus::undecided when an allocation fails
/// or a thread cannot start, and turns SIGPIPE and SIGXFSZ into write errors. These handlers are
/// process-wide, so only the program installs them. Call it first, on the main thread.
void install_resource_failure_handlers();

/// Exits likewise if `error` reports such a failure, and otherwise returns.
void exit_if_resource_failure(const std::exception& error);

}  // namespace trilemma::cli
