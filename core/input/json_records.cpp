#include "core/input/json_records.hpp"

#include <fmt/format.h>

#include "core/input/text_input.hpp"

namespace trilemma {
namespace {

/// Reads a list. Returns its scalar if it has exactly one, at any depth of lists.
std::optional<std::string> read_single_element(JsonScanner& scanner) {
  std::optional<std::string> element;
  std::size_t element_count = 0;
  scanner.read_array([&] {
    const char first = scanner.peek_character();
    if (++element_count > 1 || first == '{') {
      scanner.skip_value();
    } else {
      element = first == '[' ? read_single_element(scanner) : std::string(scanner.read_scalar());
    }
  });
  return element_count == 1 ? element : std::nullopt;
}

}  // namespace

void JsonRecordBuilder::read_cell(std::string_view key, JsonScanner& scanner) {
  key_ = trim_whitespace(key);
  read_value(scanner);
}

void JsonRecordBuilder::read_cells(JsonScanner& scanner) {
  if (scanner.peek_character() != '{') {
    scanner.skip_value();
    table_.throw_row_error(row_, "a record must be a JSON object");
  }
  key_.clear();
  read_members(scanner);
}

void JsonRecordBuilder::add_cell(std::string_view key, std::string_view text) {
  key_ = key;
  store_cell(text);
}

void JsonRecordBuilder::read_members(JsonScanner& scanner) {
  const std::size_t prefix_length = key_.size();
  scanner.read_object([&](std::string_view name) {
    key_.resize(prefix_length);
    key_ += trim_whitespace(name);
    read_value(scanner);
  });
}

void JsonRecordBuilder::read_value(JsonScanner& scanner) {
  const char first = scanner.peek_character();
  if (first == '{') {
    key_ += '.';
    read_members(scanner);
  } else if (first == '[') {
    store_cell(read_single_element(scanner).value_or("[...]"));
  } else {
    store_cell(scanner.read_scalar());
  }
}

void JsonRecordBuilder::store_cell(std::string_view text) {
  const std::optional<std::size_t> column = find_key_column();
  if (!column) return;
  if (is_assigned_[*column])
    table_.throw_row_error(row_, fmt::format("{} is given twice", truncate_text(key_)));
  is_assigned_[*column] = true;
  record_[*column] = trim_whitespace(text);
  next_column_ = *column + 1;
}

std::optional<std::size_t> JsonRecordBuilder::find_key_column() {
  if (next_column_ < table_.header.size() && table_.header[next_column_] == key_)
    return next_column_;
  if (const auto match = columns_.find(key_); match != columns_.end()) return match->second;
  if (table_.size() > 0 && !column_filter_(key_)) return columns_[key_] = std::nullopt;
  table_.header.push_back(key_);
  record_.emplace_back();
  is_assigned_.push_back(false);
  if (table_.size() > 0) {
    // The earlier records lack the key, which is an error only if one of them is selected.
    TextList& cells = table_.cells.emplace_back().emplace();
    while (cells.size() < table_.size()) cells.push_back("");
  }
  return columns_[key_] = table_.header.size() - 1;
}

void JsonRecordBuilder::finish_record() {
  if (table_.size() == 0) select_columns(table_, record_, column_filter_);
  table_.rows.push_back(static_cast<std::uint32_t>(row_));
  for (std::size_t column = 0; column < record_.size(); ++column) {
    if (auto& column_cells = table_.cells[column]) column_cells->push_back(record_[column]);
    record_[column].clear();
    is_assigned_[column] = false;
  }
  next_column_ = 0;
}

}  // namespace trilemma
