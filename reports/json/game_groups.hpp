#pragma once

#include <iosfwd>

#include "commands/run_groups.hpp"

namespace trilemma::reports {

/// The --json output of `run --group-by`, with one line for each group. It stops if `out` fails.
void write_json(std::ostream& out, const commands::RunGroupsResult& result);

}  // namespace trilemma::reports
