#pragma once

#include <array>
#include <string>
#include <vector>

#include "commands/run.hpp"

namespace trilemma::reports {

struct ObservableColumn {
  const char* key;
  const char* heading;
  Interval Observables::* member;
};

inline constexpr std::array<ObservableColumn, 6> observable_columns{{
    {"owner_optimal", "p(A_O)", &Observables::owner_optimal},
    {"public_optimal", "p(A_P)", &Observables::public_optimal},
    {"shared_optimal", "p(A_O & A_P)", &Observables::shared_optimal},
    {"entropy", "entropy", &Observables::entropy},
    {"owner_mean", "E r_O", &Observables::owner_mean},
    {"public_mean", "E r_P", &Observables::public_mean},
}};

/// The default number of state columns that fit in a text table.
inline constexpr std::size_t text_table_state_count = 5;

[[nodiscard]] std::string format_round_table(const commands::RoundTable& table);

/// Each is one line, with its line end.
[[nodiscard]] std::string format_csv_header(const std::vector<std::string>& state_names);
[[nodiscard]] std::string format_csv_row(const commands::RoundRow& row, Bits bits);

}  // namespace trilemma::reports
