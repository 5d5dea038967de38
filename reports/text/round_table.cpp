#include "reports/text/round_table.hpp"

#include <csv.h>
#include <fmt/format.h>

#include "core/input/text_input.hpp"
#include "reports/text/columns.hpp"
#include "reports/text/numbers.hpp"

namespace trilemma::reports {
namespace {

/// A text table has room for few digits. CSV and JSON have them all.
constexpr int table_digits = 6;

std::string quote_csv_field(const std::string& text) {
  std::string field(2 * text.size() + 2, '\0');
  field.resize(csv_write(field.data(), field.size(), text.data(), text.size()));
  return field;
}

template <class Visitor>
void for_each_value(const commands::RoundRow& row, const Visitor& visit) {
  for (const ObservableColumn& column : observable_columns) visit(row.observables.*column.member);
  for (const Interval& mass : row.masses) visit(mass);
}

}  // namespace

std::string format_round_table(const commands::RoundTable& table) {
  Rows rows{{"round"}};
  for (const ObservableColumn& column : observable_columns) rows[0].emplace_back(column.heading);
  for (const std::string& name : table.state_names)
    rows[0].push_back("p(" + truncate_text(name) + ")");
  for (const commands::RoundRow& row : table.rows) {
    rows.push_back({std::to_string(row.round)});
    for_each_value(
        row, [&](const Interval& x) { rows.back().push_back(format_enclosure(x, table_digits)); });
  }
  return format_columns(rows);
}

std::string format_csv_header(const std::vector<std::string>& state_names) {
  // No field starts with a user's text, which a spreadsheet might interpret as a formula.
  std::string line = "round";
  for (const ObservableColumn& column : observable_columns)
    line += fmt::format(",{0}_lo,{0}_hi", column.key);
  for (const std::string& name : state_names)
    line += fmt::format(",{},{}", quote_csv_field("p(" + name + ")_lo"),
                        quote_csv_field("p(" + name + ")_hi"));
  return line + "\n";
}

std::string format_csv_row(const commands::RoundRow& row, Bits bits) {
  std::string line = std::to_string(row.round);
  for_each_value(row, [&](const Interval& x) {
    const auto [lo, hi] = format_decimal_bounds(x, bits);
    line += fmt::format(",{},{}", lo, hi);
  });
  return line + "\n";
}

}  // namespace trilemma::reports
