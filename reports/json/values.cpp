#include "reports/json/values.hpp"

#include <nlohmann/json.hpp>
#include <ostream>

#include "reports/text/numbers.hpp"

namespace trilemma::reports {

Json serialise_enclosure(const Interval& x, Bits bits) {
  const auto [lo, hi] = format_decimal_bounds(x, bits);
  return {{"lo", lo}, {"hi", hi}};
}

Json serialise_optional(const std::optional<std::string>& text) {
  return text ? Json(*text) : Json();
}

Json serialise_table(const TableSummary& table) {
  Json json{{"source", table.source},
            {"state_count", table.state_count},
            {"columns", table.columns},
            {"name", serialise_optional(table.name)},
            {"owner", table.owner},
            {"public", serialise_optional(table.public_reward)},
            {"initial", serialise_optional(table.initial)}};
  if (!table.row_conditions.empty()) json["where"] = table.row_conditions;
  return json;
}

std::string format_compact_json(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string format_indented_json(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

void write_with_list(std::ostream& out, const Json& object, std::string_view key,
                     std::size_t element_count,
                     const std::function<std::string(std::size_t)>& format_element) {
  out << "{\n";
  for (const auto& entry : object.items())
    out << "  " + format_compact_json(entry.key()) + ": " + format_compact_json(entry.value()) +
               ",\n";
  out << "  " + format_compact_json(key) + ": [";
  for (std::size_t index = 0; out && index < element_count; ++index)
    out << (index > 0 ? ",\n    " : "\n    ") + format_element(index);
  out << "\n  ]\n}\n";
}

std::string format_field_json(std::string_view key, const std::string& value) {
  return format_indented_json({{key, value}});
}

std::string replace_invalid_utf8(const std::string& text) {
  return Json::parse(format_compact_json(text)).get<std::string>();
}

}  // namespace trilemma::reports
