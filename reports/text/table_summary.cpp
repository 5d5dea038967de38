#include "reports/text/table_summary.hpp"

#include <fmt/format.h>

#include "core/diagnostics/display_text.hpp"
#include "core/input/text_input.hpp"

namespace trilemma::reports {

std::string format_table_summary(const TableSummary& table) {
  std::string source = replace_control_characters(table.source, "");
  for (std::size_t i = 0; i < table.row_conditions.size(); ++i)
    source += (i == 0 ? " where " : ", ") + truncate_text(table.row_conditions[i]);
  std::string text =
      fmt::format("Read {} state{} from {}: {}, Owner's reward from {}", table.state_count,
                  table.state_count == 1 ? "" : "s", source,
                  table.name ? "names from " + truncate_text(*table.name) : "no names",
                  truncate_text(table.owner, 200));
  if (table.public_reward)
    text += ", Public's reward from " + truncate_text(*table.public_reward, 200);
  const bool has_masses = table.initial && *table.initial != "1";
  return text +
         (has_masses ? ", masses from " + truncate_text(*table.initial, 200) : ", equal masses");
}

std::string format_table_heading(const std::optional<TableSummary>& table) {
  return table ? format_table_summary(*table) + "\n\n" : "";
}

}  // namespace trilemma::reports
