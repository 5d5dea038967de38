#include "core/game/read_game.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/exact/numeric_environment.hpp"
#include "core/input/column_formula.hpp"
#include "core/input/mass_column.hpp"
#include "core/input/row_selection.hpp"
#include "core/input/state_names.hpp"
#include "core/input/summary_rows.hpp"
#include "core/input/table_numbers.hpp"
#include "core/input/text_input.hpp"
#include "core/input/unsupported_files.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

std::string get_column_label(const Table& table, std::size_t column) {
  return table.header[column].empty() ? fmt::format("column {}", column + 1) : table.header[column];
}

/// One of the three numeric parts of a game, and where the table has it.
class GameComponent {
 public:
  GameComponent(std::string option, std::optional<std::string> option_value,
                std::vector<std::string> defaults)
      : option_(std::move(option)),
        option_value_(std::move(option_value)),
        defaults_(std::move(defaults)) {
    if (option_value_ && trim_whitespace(*option_value_).empty())
      throw InputError(option_ + " is empty");
  }

  [[nodiscard]] bool uses_column(std::string_view name) const {
    if (option_value_)
      return normalise_column_name(name) == normalise_column_name(*option_value_) ||
             references_column(*option_value_, name);
    return std::any_of(defaults_.begin(), defaults_.end(),
                       [&name](const std::string& default_name) {
                         return normalise_column_name(default_name) == normalise_column_name(name);
                       });
  }

  /// Whether the table has one of its columns, with a number in the first record.
  [[nodiscard]] bool has_numeric_column(const Table& table) const {
    for (std::size_t column = 0; column < table.first_record.size(); ++column) {
      if (column < table.header.size() && !table.header[column].empty() &&
          uses_column(table.header[column]) && may_be_number(table.first_record[column])) {
        return true;
      }
    }
    return false;
  }

  /// Adds the columns that this component reads to `used_columns`.
  void resolve_columns(const Table& table, bool required, std::set<std::size_t>& used_columns) {
    for (const std::string& name : option_value_ ? std::vector{*option_value_} : defaults_) {
      const std::optional<std::size_t> match = find_column(table, name);
      if (match && column_) {
        throw InputError(fmt::format("{} has both {} and {}; pick one with {}", table.source,
                                     defaults_.front(), name, option_));
      }
      if (match) column_ = match;
    }
    if (column_) {
      used_columns.insert(*column_);
    } else if (option_value_) {
      formula_.emplace(*option_value_, option_, table);
      used_columns.insert(formula_->get_columns().begin(), formula_->get_columns().end());
    } else if (required) {
      table.throw_missing_column(option_,
                                 fmt::format("{} or {}", defaults_.front(), defaults_.back()));
    }
  }

  /// The header or the formula that `locate` found, if any.
  [[nodiscard]] std::optional<std::string> get_label(const Table& table) const {
    return column_ ? get_column_label(table, *column_) : option_value_;
  }

  [[nodiscard]] Reward read_reward(const Table& table, const std::map<std::size_t, Column>& numbers,
                                   Budget& budget) const {
    Column values = read_values(table, numbers, budget);
    const std::string name = column_ ? normalise_column_name(table.header[*column_]) : "";
    if (name != normalise_column_name("w_O") && name != normalise_column_name("w_P"))
      return Reward::from_r(std::move(values));
    for (std::size_t x = 0; x < values.size(); ++x) {
      if (values.get_bounds()[x].lo < 0 || values.is_zero(x)) {
        throw_value_error(
            table, x, "w = exp(r) must be positive, but is " + truncate_text(values.to_literal(x)));
      }
    }
    return Reward::from_w(std::move(values));
  }

  [[nodiscard]] std::optional<Column> read_masses(const Table& table,
                                                  const std::map<std::size_t, Column>& numbers,
                                                  Budget& budget) const {
    if (!column_ && !formula_) return std::nullopt;
    Column values = read_values(table, numbers, budget);
    bool has_positive_mass = false;
    for (std::size_t x = 0; x < values.size(); ++x) {
      if (values.get_bounds()[x].lo < 0) {
        throw_value_error(
            table, x, fmt::format("the mass {} is negative", truncate_text(values.to_literal(x))));
      }
      has_positive_mass = has_positive_mass || !values.is_zero(x);
    }
    if (!has_positive_mass)
      throw_value_error(table, 0, "the mass is 0, here and in every other row");
    return values;
  }

 private:
  [[nodiscard]] Column read_values(const Table& table, const std::map<std::size_t, Column>& numbers,
                                   Budget& budget) const {
    return column_ ? numbers.at(*column_) : formula_->evaluate_column(table, numbers, budget);
  }

  [[noreturn]] void throw_value_error(const Table& table, std::size_t record,
                                      const std::string& cause) const {
    if (column_) table.throw_cell_error(record, *column_, cause);
    formula_->throw_row_error(table, record, cause);
  }

  std::string option_;
  std::optional<std::string> option_value_;
  std::vector<std::string> defaults_;
  std::optional<std::size_t> column_;
  std::optional<ColumnFormula> formula_;
};

/// Finds the columns of a game in a table, and converts the table or a part of it.
class GameReader {
 public:
  GameReader(const TableOptions& options, Budget& budget)
      : options_(options),
        budget_(budget),
        owner_("--owner", options.owner, {"r_O", "w_O"}),
        public_reward_("--public", options.public_reward, {"r_P", "w_P"}),
        initial_("--initial", options.initial, {"p0"}) {}

  /// The rows that meet the conditions. It also stores `group_column`.
  Table read_selected_rows(std::string bytes, const std::string& source,
                           const std::optional<std::string>& group_column) {
    std::vector<RowCondition> conditions;
    if (group_column) selector_names_.push_back(*group_column);
    for (const std::string& text : options_.row_conditions)
      selector_names_.push_back(conditions.emplace_back(RowCondition::parse(text)).column);
    std::set<std::string> requested_names{normalise_column_name(options_.name.value_or("state"))};
    for (const std::string& name : selector_names_)
      requested_names.insert(normalise_column_name(name));
    const auto column_filter = [&](std::string_view name) {
      return !name.empty() &&
             (requested_names.contains(normalise_column_name(name)) || owner_.uses_column(name) ||
              public_reward_.uses_column(name) || initial_.uses_column(name));
    };
    reject_binary_file(bytes, source);
    Table table = read_table(decode_text(std::move(bytes), options_.encoding, source), source,
                             column_filter, budget_);
    apply_row_conditions(table, conditions);
    return table;
  }

  /// Call once, before `read_game`.
  void resolve_columns(const Table& table) {
    if (!owner_.has_numeric_column(table)) reject_vote_table(table);
    owner_.resolve_columns(table, true, used_columns_);
    if (options_.reads_public) public_reward_.resolve_columns(table, true, used_columns_);
    initial_.resolve_columns(table, false, mass_columns_);
    used_columns_.insert(mass_columns_.begin(), mass_columns_.end());
    decimal_marks_ = infer_decimal_marks(table, used_columns_, options_.decimal);
  }

  GameFromTable read_game(Table table) const {
    table.require_complete_records();
    const std::map<std::size_t, Column> numbers = read_numbers(table, decimal_marks_, budget_);
    reject_summary_rows(table, numbers, mass_columns_);
    TableSummary summary{
        .source = table.source,
        .state_count = table.size(),
        .owner = owner_.get_label(table).value_or(""),
        .public_reward = options_.reads_public ? public_reward_.get_label(table) : std::nullopt,
        .initial = initial_.get_label(table),
        .row_conditions = options_.row_conditions};
    if (!summary.initial) reject_unread_mass_column(table, list_assigned_columns(table));
    std::set<std::size_t> columns = used_columns_;
    TextList names;
    if (const auto column = find_name_column(table, options_.name)) {
      names = extract_state_names(table, *column);
      summary.name = get_column_label(table, *column);
      columns.insert(*column);
    }
    for (const std::size_t column : columns)
      summary.columns.push_back(get_column_label(table, column));
    table.cells.clear();
    Game game{owner_.read_reward(table, numbers, budget_),
              options_.reads_public
                  ? std::optional(public_reward_.read_reward(table, numbers, budget_))
                  : std::nullopt,
              initial_.read_masses(table, numbers, budget_), std::move(names)};
    return {std::move(game), std::move(table.notes), std::move(summary)};
  }

 private:
  /// A column that an option names has a role, even if this command does not read it.
  [[nodiscard]] std::set<std::size_t> list_assigned_columns(const Table& table) const {
    std::set<std::size_t> columns = used_columns_;
    std::vector<std::optional<std::string>> headers{options_.name, options_.public_reward};
    headers.insert(headers.end(), selector_names_.begin(), selector_names_.end());
    for (const std::optional<std::string>& header : headers) {
      if (const auto column = header ? find_column(table, *header) : std::nullopt)
        columns.insert(*column);
    }
    return columns;
  }

  const TableOptions& options_;
  Budget& budget_;
  GameComponent owner_;
  GameComponent public_reward_;
  GameComponent initial_;
  /// The columns of --where and --group-by.
  std::vector<std::string> selector_names_;
  std::set<std::size_t> used_columns_;
  std::set<std::size_t> mass_columns_;
  DecimalMarks decimal_marks_;
};

}  // namespace

GameFromTable read_game(std::string bytes, const std::string& source, const TableOptions& options,
                        Budget& budget) {
  const NumericEnvironment environment;
  GameReader reader(options, budget);
  Table table = reader.read_selected_rows(std::move(bytes), source, std::nullopt);
  table.require_complete_records();
  reader.resolve_columns(table);
  return reader.read_game(std::move(table));
}

GamesFromTable read_game_groups(std::string bytes, const std::string& source,
                                const TableOptions& options, const std::string& group_column,
                                Budget& budget) {
  const NumericEnvironment environment;
  if (trim_whitespace(group_column).empty()) throw InputError("--group-by is empty");
  GameReader reader(options, budget);
  const Table table = reader.read_selected_rows(std::move(bytes), source, group_column);
  const std::optional<std::size_t> column = find_column(table, group_column);
  if (!column) table.throw_missing_column("--group-by", group_column);
  reader.resolve_columns(table);
  GamesFromTable result{.notes = table.notes};
  std::size_t state_count = 0;
  for (const RecordGroup& records : group_records(table, *column)) {
    GameGroup& group = result.groups.emplace_back(GameGroup{records.value});
    try {
      if (group.value.empty()) {
        table.throw_cell_error(records.records.front(), *column,
                               "the cell is empty, but the row needs a group");
      }
      GameFromTable input = reader.read_game(extract_records(table, records.records));
      if (state_count == 0) result.summary = std::move(input.summary);
      state_count += input.game.size();
      group.game = std::move(input.game);
      // One group's notes stand for those of thousands.
      if (result.notes.size() == table.notes.size())
        result.notes.insert(result.notes.end(), input.notes.begin(), input.notes.end());
    } catch (const InputError& error) {
      group.error_message = error.what();
    }
  }
  if (state_count == 0) throw InputError(result.groups.front().error_message);
  result.summary.state_count = state_count;
  return result;
}

}  // namespace trilemma
