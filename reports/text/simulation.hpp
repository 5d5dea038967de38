#pragma once

#include <string>

#include "commands/simulate.hpp"
#include "reports/text/columns.hpp"

namespace trilemma::reports {

[[nodiscard]] std::string format_simulation(const commands::SimulateResult& result);

/// One sentence with the sampling parameters.
[[nodiscard]] std::string format_sampling(const commands::SimulateResult& result);
/// A header, then one row for each tracked state in the round `certified.rounds[round_index]`.
[[nodiscard]] Rows make_simulation_rows(const commands::SimulateResult& result,
                                        std::size_t round_index);
/// The most frequent state in the last round, counted over the replicates.
[[nodiscard]] std::string format_leaders(const commands::SimulateResult& result);

}  // namespace trilemma::reports
