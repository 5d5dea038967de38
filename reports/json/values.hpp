#pragma once

#include <functional>
#include <iosfwd>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "core/exact/interval.hpp"
#include "core/input/table_summary.hpp"

namespace trilemma::reports {

using Json = nlohmann::ordered_json;

/// {"lo": "...", "hi": "..."}, from `format_decimal_bounds`.
[[nodiscard]] Json serialise_enclosure(const Interval& x, Bits bits);
/// Null if `text` is absent.
[[nodiscard]] Json serialise_optional(const std::optional<std::string>& text);
/// The field "table" of every result on a table.
[[nodiscard]] Json serialise_table(const TableSummary& table);

/// Without white space. These functions replace bytes that are not valid UTF-8 with U+FFFD.
[[nodiscard]] std::string format_compact_json(const Json& json);
/// Indented, with a final line end.
[[nodiscard]] std::string format_indented_json(const Json& json);
/// Writes `object` with one more field, a list whose elements `format_element` returns as JSON, one
/// on each line. It stops if `out` fails.
void write_with_list(std::ostream& out, const Json& object, std::string_view key,
                     std::size_t element_count,
                     const std::function<std::string(std::size_t)>& format_element);
/// An object with one string field, indented.
[[nodiscard]] std::string format_field_json(std::string_view key, const std::string& value);
[[nodiscard]] std::string replace_invalid_utf8(const std::string& text);

}  // namespace trilemma::reports
