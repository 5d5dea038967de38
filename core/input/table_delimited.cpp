#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <map>
#include <new>
#include <utility>

#include "core/input/cell_number.hpp"
#include "core/input/table.hpp"
#include "core/input/text_input.hpp"

namespace trilemma {
namespace {

/// The header is searched for in this many rows, and bytes, at the start of a file.
constexpr std::size_t header_search_rows = 100;
constexpr std::size_t header_search_bytes = std::size_t{4} << 20;

using Row = std::span<const std::string>;

/// The quoted cells of a row that contain a line break, untrimmed, by column.
using MultilineCells = std::map<std::size_t, std::string>;

enum class Quoting : std::uint8_t { strict, lenient, none };

bool is_line_break(char c) { return c == '\n' || c == '\r'; }

/// Hands the rows of a text, blank ones included, to a function until that returns false.
class RowReader {
 public:
  using RowCallback = std::function<bool(Row, const MultilineCells&)>;

  RowReader(char separator, Quoting quoting, RowCallback callback)
      : callback_(std::move(callback)) {
    // A run of spaces is one separator, so `on_cell` drops the cells that are null.
    csv_init(&parser_, CSV_REPALL_NL | (separator == ' ' ? CSV_EMPTY_IS_NULL : 0) |
                           (quoting == Quoting::strict ? CSV_STRICT | CSV_STRICT_FINI : 0));
    csv_set_delim(&parser_, separator);
    // No UTF-8 text has this byte.
    if (quoting == Quoting::none) csv_set_quote(&parser_, 0xFF);
    csv_set_blk_size(&parser_, chunk_size);
  }
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  ~RowReader() { csv_free(&parser_); }

  /// Returns false at a misplaced quotation mark.
  bool read_rows(std::string_view text, Budget& budget) {
    bool well_formed = true;
    for (std::size_t offset = 0; offset < text.size() && well_formed && !stopped_;
         offset += chunk_size) {
      const std::size_t count = std::min(chunk_size, text.size() - offset);
      budget.charge_steps(10.0 * static_cast<double>(count));
      well_formed = csv_parse(&parser_, &text[offset], count, on_cell, on_row, this) == count;
    }
    well_formed = well_formed && csv_fini(&parser_, on_cell, on_row, this) == 0;
    if (csv_error(&parser_) == CSV_ENOMEM) throw std::bad_alloc();
    if (exception_) std::rethrow_exception(exception_);
    return well_formed;
  }

 private:
  static constexpr std::size_t chunk_size = 1 << 16;

  static void on_cell(void* text, std::size_t length, void* self) {
    auto& reader = *static_cast<RowReader*>(self);
    if (text == nullptr && csv_get_delim(&reader.parser_) == ' ') return;
    if (reader.width_ == reader.cells_.size()) reader.cells_.emplace_back();
    const std::string_view cell(static_cast<const char*>(text), length);
    if (reader.width_ == 0) reader.multiline_cells_.clear();
    if (std::ranges::any_of(cell, is_line_break)) reader.multiline_cells_[reader.width_] = cell;
    reader.cells_[reader.width_++] = trim_whitespace(cell);
  }

  static void on_row(int terminator, void* self) {
    auto& reader = *static_cast<RowReader*>(self);
    const Row row(reader.cells_.data(), std::exchange(reader.width_, 0));
    const bool after_return = std::exchange(reader.last_terminator_, terminator) == '\r';
    if (reader.stopped_ || (row.empty() && after_return && terminator == '\n')) return;
    // An exception must not propagate through the C library.
    try {
      reader.stopped_ = !reader.callback_(row, reader.multiline_cells_);
    } catch (...) {
      reader.exception_ = std::current_exception();
      reader.stopped_ = true;
    }
  }

  csv_parser parser_{};
  RowCallback callback_;
  std::vector<std::string> cells_;
  MultilineCells multiline_cells_;
  std::size_t width_ = 0;
  int last_terminator_ = 0;
  bool stopped_ = false;
  std::exception_ptr exception_;
};

/// The number of cells up to the last one that is not empty.
std::size_t get_used_width(Row row) {
  while (!row.empty() && row.back().empty()) row = row.first(row.size() - 1);
  return row.size();
}

/// The lines of a row as they would be split if the quotation marks round its multiline cells were
/// ordinary characters.
std::vector<std::vector<std::string>> split_lines(Row row, const MultilineCells& multiline_cells,
                                                  char separator) {
  std::vector<std::vector<std::string>> lines(1);
  for (std::size_t column = 0; column < row.size(); ++column) {
    const auto multiline = multiline_cells.find(column);
    if (multiline == multiline_cells.end()) {
      lines.back().push_back(row[column]);
      continue;
    }
    lines.back().emplace_back();
    for (const char c : multiline->second) {
      if (is_line_break(c)) {
        lines.emplace_back(1);
      } else if (c == separator) {
        lines.back().emplace_back();
      } else {
        lines.back().back() += c;
      }
    }
  }
  return lines;
}

struct Layout {
  char separator = ',';
  std::size_t header_row = 1;
};

/// NumPy writes the header as a comment. Returns it without the comment mark.
std::vector<std::string> uncomment_header(Row row, char separator,
                                          const ColumnFilter& column_filter) {
  std::vector<std::string> header(row.begin(), row.end());
  if (header.empty() || !header.front().starts_with('#') || column_filter(header.front()))
    return header;
  const std::string name(trim_whitespace(std::string_view(header.front()).substr(1)));
  if (name.empty() && separator == ' ') {
    header.erase(header.begin());
  } else if (column_filter(name)) {
    header.front() = name;
  }
  return header;
}

/// If no name passes `column_filter`, selects the first widest row as the header for error
/// messages.
Layout find_header(std::string_view text, const ColumnFilter& column_filter, Budget& budget) {
  Layout best;
  std::pair<long, std::size_t> best_score{-1, 0};
  for (const char separator : {',', '\t', ';', ' '}) {
    // Prose in a cell may contain the name of a column, so spaces are the last resort.
    if (separator == ' ' && (best_score.first > 0 || best_score.second > 1)) break;
    std::size_t number = 0;
    RowReader(separator, Quoting::lenient, [&](Row row, const MultilineCells& /*multiline_cells*/) {
      ++number;
      const long names =
          std::ranges::count_if(uncomment_header(row, separator, column_filter), column_filter);
      const bool has_number = std::any_of(row.begin(), row.end(), may_be_number);
      const std::pair score{
          names, has_number ? std::min<std::size_t>(1, get_used_width(row)) : get_used_width(row)};
      if (names > best_score.first || (names == 0 && score > best_score)) {
        best_score = score;
        best = {separator, number};
      }
      return number < header_search_rows;
    }).read_rows(text.substr(0, header_search_bytes), budget);
  }
  return best;
}

class RecordCollector {
 public:
  RecordCollector(Table& table, Layout layout, bool starts_with_quote,
                  const ColumnFilter& column_filter)
      : table_(table),
        header_row_(layout.header_row),
        separator_(layout.separator),
        starts_with_quote_(starts_with_quote),
        column_filter_(column_filter) {}

  [[nodiscard]] std::size_t get_next_row_number() const { return row_number_ + 1; }

  /// Whether the next row is several rows of the table that two stray quotation marks have joined.
  /// In a cell of prose, at most the one line that has the row's own numbers is like a record.
  [[nodiscard]] bool has_joined_records(Row row, const MultilineCells& multiline_cells) const {
    if (multiline_cells.empty() || row.empty() || get_next_row_number() < header_row_) return false;
    const auto lines = split_lines(row, multiline_cells, separator_);
    const bool is_header = get_next_row_number() == header_row_;
    const Row header = is_header ? lines.front() : table_.header;
    const auto is_record = [&](Row line) {
      if (line.size() < get_used_width(header) || get_used_width(line) > header.size())
        return false;
      for (std::size_t column = 0; column < get_used_width(header); ++column) {
        if (column_filter_(header[column]) && may_be_number(trim_whitespace(line[column])))
          return true;
      }
      return false;
    };
    return std::count_if(lines.begin() + (is_header ? 1 : 0), lines.end(), is_record) >=
           (is_header ? 1 : 2);
  }

  void add_row(Row row) {
    ++row_number_;
    if (get_used_width(row) == 0) return;
    if (row_number_ < header_row_) {
      preamble_rows_.emplace_back(row_number_, std::vector(row.begin(), row.end()));
    } else if (row_number_ == header_row_) {
      add_header(row);
    } else if (!has_commented_header_ || !row.front().starts_with('#')) {
      add_record(row);
    }
  }

 private:
  void add_header(Row row) {
    table_.header = uncomment_header(row, separator_, column_filter_);
    has_commented_header_ = !std::ranges::equal(table_.header, row);
    named_width_ = get_used_width(table_.header);
    if (preamble_rows_.empty()) return;
    for (const auto& [number, cells] : preamble_rows_) {
      if (is_data_row(cells)) {
        table_.throw_row_error(
            number, fmt::format("this looks like data, but the header is in row {}", header_row_));
      }
    }
    table_.notes.push_back(fmt::format("{}: the header is in row {}; the text above it is not read",
                                       table_.source, header_row_));
  }

  [[nodiscard]] bool is_data_row(Row row) const {
    if (get_used_width(row) != named_width_ || row.front().starts_with('#')) return false;
    for (std::size_t column = 0; column < named_width_; ++column) {
      if (column_filter_(table_.header[column]) && may_be_number(row[column])) return true;
    }
    return false;
  }

  /// R writes row names without a cell in the header. A decimal comma without quotation marks also
  /// adds a cell, and so does a last column without a header, so more evidence is needed.
  [[nodiscard]] bool has_row_names(Row first_row) const {
    if (get_used_width(first_row) != table_.header.size() + 1) return false;
    const std::string& first_header = table_.header.front();
    const bool is_index = first_row.front() == "0" || first_row.front() == "1";
    const bool is_text_below_score = !may_be_number(first_row.front()) &&
                                     column_filter_(first_header) &&
                                     normalise_column_name(first_header) != "state";
    const bool is_text_shifted = is_index && !may_be_number(first_row[1]);
    if (separator_ == ',') return starts_with_quote_ && (is_text_below_score || is_text_shifted);
    return starts_with_quote_ || is_text_below_score || is_text_shifted;
  }

  void add_record(Row row) {
    if (table_.size() == 0 && has_row_names(row)) {
      table_.header.insert(table_.header.begin(), "");
      ++named_width_;
      table_.notes.push_back(fmt::format(
          "{}: the header has one cell fewer than row {}, so the first column is read as row names",
          table_.source, row_number_));
    }
    if (table_.size() == 0) select_columns(table_, row, column_filter_);
    table_.rows.push_back(static_cast<std::uint32_t>(row_number_));
    if (row.size() < named_width_) table_.short_records.emplace(table_.size() - 1, row.size());
    if (get_used_width(row) > table_.header.size()) {
      table_.throw_row_error(row_number_,
                             fmt::format("it has {} cells but the header has {}; a cell that "
                                         "contains the separator needs quotation marks",
                                         get_used_width(row), table_.header.size()));
    }
    for (std::size_t column = 0; column < table_.cells.size(); ++column) {
      if (auto& column_cells = table_.cells[column]) {
        column_cells->push_back(column < row.size() ? row[column] : std::string_view());
      }
    }
  }

  Table& table_;
  std::size_t header_row_;
  char separator_;
  bool starts_with_quote_;
  const ColumnFilter& column_filter_;
  bool has_commented_header_ = false;
  std::size_t row_number_ = 0;
  std::size_t named_width_ = 0;
  std::vector<std::pair<std::size_t, std::vector<std::string>>> preamble_rows_;
};

}  // namespace

void read_delimited(std::string_view text, const ColumnFilter& column_filter, Table& table,
                    Budget& budget) {
  const Layout layout = find_header(text, column_filter, budget);
  // Lenient quoting would let a stray quotation mark consume the rows after it.
  for (const Quoting quoting : {Quoting::strict, Quoting::none}) {
    table = {.source = table.source, .uses_semicolons = layout.separator == ';'};
    RecordCollector collector(table, layout, text.starts_with('"'), column_filter);
    bool has_joined_records = false;
    RowReader reader(layout.separator, quoting,
                     [&](Row row, const MultilineCells& multiline_cells) {
                       has_joined_records = collector.has_joined_records(row, multiline_cells);
                       if (!has_joined_records) collector.add_row(row);
                       return !has_joined_records;
                     });
    if (reader.read_rows(text, budget) && !has_joined_records) return;
    // Tab-separated files come with CSV's quoting or with none.
    if (layout.separator == '\t') continue;
    if (has_joined_records) {
      table.throw_row_error(
          collector.get_next_row_number(),
          "a quotation mark opens a cell that runs over the next rows of the table; "
          "remove it, or put its cell in quotation marks and double the one inside");
    }
    table.throw_row_error(collector.get_next_row_number(),
                          "a quotation mark is misplaced or never closed; put the whole cell in "
                          "quotation marks, and double those inside it");
  }
}

}  // namespace trilemma
