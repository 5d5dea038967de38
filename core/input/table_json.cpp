#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "core/input/json_records.hpp"
#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

/// The header of the keys that label the rows.
constexpr std::string_view index_header = "index";

struct JsonMember {
  std::string key;
  /// The source text of the value.
  std::string_view text;

  [[nodiscard]] bool is_object() const { return text.starts_with('{'); }
  [[nodiscard]] bool is_array() const { return text.starts_with('['); }
  [[nodiscard]] bool is_array_of(char opening) const {
    return is_array() && JsonScanner(text.substr(1)).peek_character() == opening;
  }
};
using JsonMembers = std::vector<JsonMember>;

JsonMembers split_object(JsonScanner& scanner) {
  JsonMembers members;
  scanner.read_object([&](std::string_view key) {
    members.push_back({std::string(trim_whitespace(key))});
    members.back().text = scanner.skip_value();
  });
  return members;
}

JsonMembers split_object(std::string_view text) {
  JsonScanner scanner(text);
  return split_object(scanner);
}

std::vector<std::string_view> split_array(std::string_view text) {
  std::vector<std::string_view> elements;
  JsonScanner scanner(text);
  scanner.read_array([&] { elements.push_back(scanner.skip_value()); });
  return elements;
}

const JsonMember* find_array_member(const JsonMembers& members, std::string_view key) {
  const auto member = std::ranges::find(members, key, &JsonMember::key);
  return member != members.end() && member->is_array() ? &*member : nullptr;
}

/// Reads the layouts of JSON Lines, of pandas' `to_json`, and of a dictionary of rows or columns.
class JsonTableReader {
 public:
  JsonTableReader(Table& table, const ColumnFilter& column_filter, Budget& budget)
      : table_(table),
        column_filter_(column_filter),
        budget_(budget),
        builder_(table, column_filter) {}

  void read_text(std::string_view text) {
    JsonScanner scanner(text);
    if (scanner.peek_character() == '[') {
      read_record_array(scanner);
      if (!scanner.is_at_end()) scanner.throw_syntax_error("the end of the file");
      return;
    }
    const JsonMembers members = split_object(scanner);
    if (!scanner.is_at_end() || !read_document(members)) read_record_sequence(text);
  }

 private:
  template <class Callback>
  void add_record(std::size_t row, const Callback& read_cells) {
    budget_.charge_steps(500);
    builder_.start_record(row);
    read_cells();
    builder_.finish_record();
  }

  void read_cell(std::string_view key, std::string_view text) {
    JsonScanner scanner(text);
    builder_.read_cell(key, scanner);
  }

  /// A record's row is the line on which it starts.
  void read_record_sequence(std::string_view text) {
    JsonScanner scanner(text);
    std::size_t line = 1;
    for (const char* start = text.data(); !scanner.is_at_end();) {
      line += std::count(start, scanner.get_position(), '\n');
      start = scanner.get_position();
      try {
        add_record(line, [&] { builder_.read_cells(scanner); });
      } catch (const JsonSyntaxError& error) {
        table_.throw_row_error(line, error.what());
      }
    }
  }

  void read_record_array(JsonScanner& scanner) {
    scanner.read_array([&] {
      if (scanner.peek_character() == '[') {
        throw InputError(
            fmt::format("{} is a JSON list of lists, which has no column names; write it with "
                        "DataFrame.to_json(orient=\"records\")",
                        table_.source));
      }
      add_record(table_.size() + 1, [&] { builder_.read_cells(scanner); });
    });
  }

  /// For a file of one object. Returns false if that object is a single record.
  bool read_document(const JsonMembers& members) {
    const JsonMember* columns = find_array_member(members, "columns");
    const JsonMember* data = find_array_member(members, "data");
    if (columns != nullptr && data != nullptr && data->is_array_of('[')) {
      read_split_frame(*columns, *data, find_array_member(members, "index"));
      return true;
    }
    const auto is_requested_list = [&](const JsonMember& member) {
      return member.is_array() && column_filter_(member.key);
    };
    const auto is_record_list = [](const JsonMember& member) { return member.is_array_of('{'); };
    const auto requested_list = std::ranges::find_if(members, is_requested_list);
    if (requested_list != members.end()) {
      read_column_lists(members, *requested_list);
    } else if (count_requested_cells(members, "") > 0) {
      return false;
    } else if (!members.empty() && std::ranges::all_of(members, &JsonMember::is_object)) {
      has_rows_as_members(members) ? read_keyed_rows(members) : read_keyed_columns(members);
    } else if (std::ranges::count_if(members, is_record_list) == 1) {
      JsonScanner scanner(std::ranges::find_if(members, is_record_list)->text);
      read_record_array(scanner);
    } else {
      return false;
    }
    return true;
  }

  /// The cells that pass the filter, if `members` is a record whose keys have this prefix.
  [[nodiscard]] std::size_t count_requested_cells(const JsonMembers& members,
                                                  const std::string& prefix) const {
    // A record has few keys, whereas a dictionary of rows or a column may have millions.
    constexpr std::size_t max_inspected_members = 1000;
    std::size_t count = 0;
    for (std::size_t i = 0; i < std::min(members.size(), max_inspected_members); ++i) {
      const std::string key = prefix + members[i].key;
      budget_.charge_steps(10 * static_cast<double>(members[i].text.size()));
      count += members[i].is_object()
                   ? count_requested_cells(split_object(members[i].text), key + ".")
                   : static_cast<std::size_t>(column_filter_(key));
    }
    return count;
  }

  [[nodiscard]] bool has_rows_as_members(const JsonMembers& members) const {
    const JsonMembers inner_members = split_object(members.front().text);
    const std::size_t inner_count = count_requested_cells(inner_members, "");
    const auto outer_count = static_cast<std::size_t>(std::ranges::count_if(
        members, [&](const JsonMember& member) { return column_filter_(member.key); }));
    // Without evidence, the choice affects only the columns that an error message lists.
    return inner_count != outer_count ? inner_count > outer_count
                                      : members.size() >= inner_members.size() &&
                                            !inner_members.empty() && inner_members[0].key != "0";
  }

  /// {"terse": {"r_O": 3, ...}, ...}
  void read_keyed_rows(const JsonMembers& rows) {
    const JsonMembers first_row = split_object(rows.front().text);
    const bool has_index_column = std::ranges::count(first_row, index_header, &JsonMember::key) > 0;
    for (const JsonMember& row : rows) {
      add_record(table_.size() + 1, [&] {
        builder_.add_cell(has_index_column ? "" : index_header, row.key);
        JsonScanner scanner(row.text);
        builder_.read_cells(scanner);
      });
    }
  }

  /// {"r_O": {"terse": 3, ...}, ...}. Cells are matched by their keys, and not by their order.
  void read_keyed_columns(const JsonMembers& columns) {
    std::unordered_map<std::string, std::size_t> record_by_label;
    std::vector<std::string_view> labels;
    std::vector<std::vector<std::string_view>> cells;
    for (const JsonMember& column : columns) {
      std::vector<std::string_view>& column_cells = cells.emplace_back();
      for (const JsonMember& cell : split_object(column.text)) {
        const auto [entry, is_new] = record_by_label.try_emplace(cell.key, labels.size());
        if (is_new) labels.push_back(entry->first);
        if (column_cells.size() <= entry->second) column_cells.resize(entry->second + 1);
        if (!column_cells[entry->second].empty()) {
          table_.throw_row_error(entry->second + 1,
                                 fmt::format("{} has the key {} twice", truncate_text(column.key),
                                             truncate_text(cell.key)));
        }
        column_cells[entry->second] = cell.text;
      }
    }
    const bool has_index_column = std::ranges::count(columns, index_header, &JsonMember::key) > 0;
    for (std::size_t record = 0; record < labels.size(); ++record) {
      add_record(record + 1, [&] {
        builder_.add_cell(has_index_column ? "" : index_header, labels[record]);
        for (std::size_t column = 0; column < columns.size(); ++column) {
          if (record < cells[column].size() && !cells[column][record].empty())
            read_cell(columns[column].key, cells[column][record]);
        }
      });
    }
  }

  /// {"r_O": [3, ...], ...}. Members that are not requested may have another type or length.
  void read_column_lists(const JsonMembers& members, const JsonMember& reference) {
    const std::size_t record_count = split_array(reference.text).size();
    std::vector<std::pair<std::string_view, std::vector<std::string_view>>> columns;
    for (const JsonMember& member : members) {
      const bool is_requested = column_filter_(member.key);
      // As in pandas, a scalar applies to every row.
      auto cells = member.is_array() ? split_array(member.text)
                                     : std::vector(is_requested ? record_count : 0, member.text);
      if (cells.size() == record_count) {
        columns.emplace_back(member.key, std::move(cells));
      } else if (is_requested) {
        throw InputError(fmt::format("{}: the list {} has {} values, but {} has {}", table_.source,
                                     truncate_text(member.key), cells.size(),
                                     truncate_text(reference.key), record_count));
      }
    }
    for (std::size_t record = 0; record < record_count; ++record) {
      add_record(record + 1, [&] {
        for (const auto& column : columns) read_cell(column.first, column.second[record]);
      });
    }
  }

  /// {"columns": ["r_O", ...], "index": ["terse", ...], "data": [[3, ...], ...]}
  void read_split_frame(const JsonMember& columns, const JsonMember& data,
                        const JsonMember* index) {
    std::vector<std::string> header;
    for (const std::string_view name : split_array(columns.text))
      header.emplace_back(name.starts_with('"') ? JsonScanner(name).read_scalar() : name);
    const bool has_index_column = std::ranges::count(header, index_header) > 0;
    const auto labels =
        index != nullptr ? split_array(index->text) : std::vector<std::string_view>();
    for (const std::string_view row : split_array(data.text)) {
      const std::size_t record = table_.size();
      const auto cells = split_array(row);
      if (cells.size() != header.size()) {
        table_.throw_row_error(record + 1, fmt::format("it has {} cells, but there are {} columns",
                                                       cells.size(), header.size()));
      }
      add_record(record + 1, [&] {
        if (record < labels.size()) read_cell(has_index_column ? "" : index_header, labels[record]);
        for (std::size_t column = 0; column < cells.size(); ++column)
          read_cell(header[column], cells[column]);
      });
    }
  }

  Table& table_;
  const ColumnFilter& column_filter_;
  Budget& budget_;
  JsonRecordBuilder builder_;
};

}  // namespace

void read_json(std::string_view text, const ColumnFilter& column_filter, Table& table,
               Budget& budget) {
  try {
    JsonTableReader(table, column_filter, budget).read_text(text);
  } catch (const JsonSyntaxError& error) {
    const auto offset = static_cast<std::size_t>(error.get_position() - &text.front());
    throw InputError(fmt::format("{}: line {}: {}", table.source,
                                 std::ranges::count(text.substr(0, offset), '\n') + 1,
                                 error.what()));
  }
}

}  // namespace trilemma
