#include "core/input/column_formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/exact/numeric_environment.hpp"
#include "core/input/cell_number.hpp"
#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"
#include "core/language/source.hpp"

namespace trilemma {
namespace {

/// A value without exact form whose enclosure contains 0 at this precision is most likely 0.
constexpr long max_sign_bits = 4096;

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' ||
         (c & 0x80) != 0;
}

std::string_view get_first_word(std::string_view text) {
  return {text.begin(), std::find_if_not(text.begin(), text.end(), is_word_character)};
}

/// The length of the prefix of `text` that references the column `name`; 0 if none.
std::size_t get_reference_length(std::string_view text, std::string_view name) {
  if (name.empty()) return 0;
  if (text.starts_with('`') || text.starts_with('"')) {
    const std::size_t end = text.find(text.front(), 1);
    return end != std::string_view::npos &&
                   normalise_column_name(text.substr(1, end - 1)) == normalise_column_name(name)
               ? end + 1
               : 0;
  }
  const auto to_lower = [](unsigned char byte) { return std::tolower(byte); };
  const bool is_exact_prefix =
      std::ranges::equal(text.substr(0, name.size()), name, {}, to_lower, to_lower) &&
      get_first_word(text.substr(name.size())).empty();
  const std::string_view reference =
      is_exact_prefix ? text.substr(0, name.size()) : get_first_word(text);
  const bool is_function_call = trim_whitespace(text.substr(reference.size())).starts_with('(');
  const bool has_word = std::any_of(name.begin(), name.end(), is_word_character);
  return has_word && !is_function_call &&
                 normalise_column_name(reference) == normalise_column_name(name) &&
                 !may_be_number(name)
             ? reference.size()
             : 0;
}

/// Splits `text` into `segments` and the column `references` between them.
void find_column_references(std::string_view text, std::span<const std::string> header,
                            std::vector<std::string>& segments,
                            std::vector<std::string_view>& references) {
  segments.emplace_back();
  while (!text.empty()) {
    std::size_t length = 0;
    for (const std::string& name : header)
      length = std::max(length, get_reference_length(text, name));
    if (length > 0) {
      const bool quoted = text.starts_with('`') || text.starts_with('"');
      references.push_back(quoted ? text.substr(1, length - 2) : text.substr(0, length));
      segments.emplace_back();
    } else {
      length = std::max<std::size_t>(1, get_first_word(text).size());
      segments.back() += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
}

std::string substitute_references(const std::vector<std::string>& segments,
                                  const std::vector<std::size_t>& reference_indices,
                                  const std::vector<std::string>& substitutions) {
  std::string text = segments.front();
  for (std::size_t k = 0; k < reference_indices.size(); ++k)
    text += "(" + substitutions[reference_indices[k]] + ")" + segments[k + 1];
  return text;
}

class ComputedNumbers : public Column::Source {
 public:
  ComputedNumbers(Formula formula, std::vector<Column> inputs, std::vector<std::string> segments,
                  std::vector<std::size_t> reference_indices)
      : formula_(std::move(formula)),
        inputs_(std::move(inputs)),
        segments_(std::move(segments)),
        reference_indices_(std::move(reference_indices)) {}

  [[nodiscard]] Real get_value(std::size_t state, Bits bits) const override {
    const NumericEnvironment environment;
    Budget budget;
    // Without an exact form, cancellation can cost any number of bits.
    for (Bits working_bits = bits + 16;; working_bits.count *= 2) {
      Real result = evaluate_at_precision(state, working_bits, budget);
      if (result.is_exact() || result.is_undefined() ||
          result.get_enclosure().is_accurate_to(bits + -2) || working_bits > bits + max_sign_bits) {
        return result;
      }
    }
  }

  [[nodiscard]] std::string to_literal(std::size_t state) const override {
    if (const Real result = get_value(state, {}); result.is_exact()) return result.to_literal();
    std::vector<std::string> cells;
    cells.reserve(inputs_.size());
    for (const Column& input : inputs_) cells.push_back(input.to_literal(state));
    return substitute_references(segments_, reference_indices_, cells);
  }

  [[nodiscard]] bool has_same_representation(std::size_t x, std::size_t y) const override {
    return std::all_of(inputs_.begin(), inputs_.end(), [x, y](const Column& input) {
      return std::is_eq(input.compare_values(x, y));
    });
  }

 private:
  [[nodiscard]] Real evaluate_at_precision(std::size_t state, Bits bits, Budget& budget) const {
    Function cells;
    for (const Column& input : inputs_) cells.push_back(input.get_value(state, bits));
    return formula_.evaluate_at(cells, bits, budget);
  }

  Formula formula_;
  std::vector<Column> inputs_;
  std::vector<std::string> segments_;
  std::vector<std::size_t> reference_indices_;
};

}  // namespace

ColumnFormula::ColumnFormula(std::string text, std::string option, const Table& table)
    : text_(std::move(text)), option_(std::move(option)), formula_(parse_formula(table)) {}

Formula ColumnFormula::parse_formula(const Table& table) {
  std::vector<std::string_view> references;
  find_column_references(text_, table.header, segments_, references);
  std::vector<std::string> variables;
  for (const std::string_view reference : references) {
    const std::size_t column = find_column(table, reference).value();
    reference_indices_.push_back(std::find(columns_.begin(), columns_.end(), column) -
                                 columns_.begin());
    if (reference_indices_.back() < columns_.size()) continue;
    columns_.push_back(column);
    variables.push_back(fmt::format("column{}", column + 1));
  }
  try {
    return {substitute_references(segments_, reference_indices_, variables), variables, "formula"};
  } catch (const InputError& error) {
    // The location and the caret refer to the rewritten text, so only the cause is kept.
    std::string_view cause = error.what();
    cause = cause.substr(0, cause.find('\n')).substr(cause.find(": ") + 2);
    std::string detail = suggest_name(text_, table.header);
    if (get_first_word(text_).size() < text_.size())
      detail += fmt::format("\nAs a formula: {}", cause);
    table.throw_missing_column(option_, text_, detail);
  }
}

Column ColumnFormula::evaluate_column(const Table& table,
                                      const std::map<std::size_t, Column>& numbers,
                                      Budget& budget) const {
  std::vector<Column> inputs;
  inputs.reserve(columns_.size());
  for (const std::size_t column : columns_) inputs.push_back(numbers.at(column));
  const auto source =
      std::make_shared<ComputedNumbers>(formula_, inputs, segments_, reference_indices_);
  std::vector<DoubleBounds> bounds(table.size());
  std::vector<DoubleBounds> cells(inputs.size());
  std::vector<DoubleBounds> scratch;
  for (std::size_t record = 0; record < table.size(); ++record) {
    for (std::size_t k = 0; k < inputs.size(); ++k) cells[k] = inputs[k].get_bounds()[record];
    const auto double_result = formula_.evaluate_in_doubles(cells, scratch);
    budget.charge_steps(double_result ? 50 : 10'000);
    if (double_result) {
      bounds[record] = *double_result;
      continue;
    }
    const Real value = source->get_value(record, {});
    if (!value.has_value()) throw_row_error(table, record, "the formula has no value");
    bounds[record] = compute_double_bounds(value);
    if (!value.is_zero() && bounds[record].lo < 0 && bounds[record].hi > 0) {
      throw_row_error(table, record, "cannot decide whether the value is 0");
    }
  }
  return {source, std::move(bounds)};
}

void ColumnFormula::throw_row_error(const Table& table, std::size_t record,
                                    std::string_view cause) const {
  table.throw_row_error(table.rows[record],
                        fmt::format("{} {}: {}", option_, truncate_text(text_, 200), cause));
}

bool references_column(std::string_view formula, std::string_view name) {
  std::vector<std::string> segments;
  std::vector<std::string_view> references;
  find_column_references(formula, std::array{std::string(name)}, segments, references);
  return !references.empty();
}

}  // namespace trilemma
