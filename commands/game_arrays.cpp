#include "commands/game_arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "core/exact/numeric_environment.hpp"
#include "core/input/formula.hpp"
#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/large_vector.hpp"

namespace trilemma::commands {
namespace {

class ExactDoubles final : public Column::Source {
 public:
  explicit ExactDoubles(std::span<const double> values) : values_(values.size()) {
    std::ranges::copy(values, values_.begin());
  }

  [[nodiscard]] Real get_value(std::size_t state, Bits bits) const override {
    return Real::from_double(values_[state], bits);
  }
  [[nodiscard]] std::string to_literal(std::size_t state) const override {
    return get_value(state, {}).to_literal();
  }
  [[nodiscard]] bool has_same_representation(std::size_t x, std::size_t y) const override {
    const NumericEnvironment environment;
    return values_[x] == values_[y];
  }

 private:
  LargeVector<double> values_;
};

/// A number in the claim language, which is evaluated at the precision that each use needs.
struct ArrayConstant {
  std::string text;
  /// Absent if `text` is a CellNumber::literal, which is much faster to evaluate.
  std::optional<Formula> formula;
};

class ArrayConstants final : public Column::Source {
 public:
  explicit ArrayConstants(std::vector<ArrayConstant> constants)
      : constants_(std::move(constants)) {}

  [[nodiscard]] Real get_value(std::size_t state, Bits bits) const override {
    const NumericEnvironment environment;
    const auto& [text, formula] = constants_[state];
    Budget budget;
    return formula ? formula->evaluate_at({}, bits, budget) : evaluate_literal(text, bits);
  }
  [[nodiscard]] std::string to_literal(std::size_t state) const override {
    return constants_[state].text;
  }
  [[nodiscard]] bool has_same_representation(std::size_t x, std::size_t y) const override {
    return constants_[x].text == constants_[y].text;
  }

 private:
  std::vector<ArrayConstant> constants_;
};

[[noreturn]] void throw_entry_error(const std::string& label, std::size_t index,
                                    const std::string& text) {
  throw InputError(
      fmt::format("{}[{}]: \"{}\" is not a number", label, index, truncate_text(text)));
}

Column convert_doubles(std::span<const double> values, const std::string& label) {
  std::vector<DoubleBounds> bounds(values.size());
  for (std::size_t x = 0; x < values.size(); ++x) {
    if (!std::isfinite(values[x])) throw_entry_error(label, x, fmt::format("{}", values[x]));
    // The sum turns -0 into 0.
    bounds[x].lo = bounds[x].hi = values[x] + 0.0;
  }
  return {std::make_shared<ExactDoubles>(values), std::move(bounds)};
}

Column convert_constants(const std::vector<std::string>& texts, const std::string& label,
                         Budget& budget) {
  std::vector<ArrayConstant> constants;
  std::vector<DoubleBounds> bounds;
  CellNumber number;
  for (const std::string& text : texts) {
    budget.charge_steps(1000);
    try {
      // A comma could be a decimal mark or a thousands separator.
      if (text.find(',') == std::string::npos && parse_cell(text, DecimalMark::point, number)) {
        bounds.push_back(get_literal_bounds(number.literal));
        constants.push_back({number.literal});
      } else {
        bounds.push_back(compute_double_bounds(evaluate_constant(text, label)));
        constants.push_back({text, Formula(text, {}, label)});
      }
    } catch (const InputError&) {
      throw_entry_error(label, constants.size(), text);
    }
  }
  return {std::make_shared<ArrayConstants>(std::move(constants)), std::move(bounds)};
}

Column convert_array(const ArrayColumn& array, Budget& budget) {
  if (const auto* doubles = std::get_if<std::span<const double>>(&array.values))
    return convert_doubles(*doubles, array.label);
  return convert_constants(std::get<std::vector<std::string>>(array.values), array.label, budget);
}

TextList make_index_names(std::size_t state_count) {
  TextList names;
  for (std::size_t x = 0; x < state_count; ++x) {
    const fmt::format_int digits(x);
    names.push_back({digits.data(), digits.size()});
  }
  return names;
}

}  // namespace

GameFromTable make_game(const GameArrays& arrays, Budget& budget) {
  const NumericEnvironment environment;
  Reward owner = Reward::from_r(convert_array(arrays.owner, budget));
  TableSummary summary{.source = "arrays",
                       .state_count = owner.size(),
                       .columns = {arrays.owner.label},
                       .owner = arrays.owner.label};
  if (!arrays.names.empty()) summary.name = "the index";
  const auto convert_other_array = [&](const ArrayColumn& array) {
    Column column = convert_array(array, budget);
    if (column.size() != summary.state_count) {
      throw InputError(fmt::format("{} has {} values, but {} has {}", array.label, column.size(),
                                   summary.owner, summary.state_count));
    }
    summary.columns.push_back(array.label);
    return column;
  };
  std::optional<Reward> public_reward;
  if (arrays.public_reward) {
    public_reward = Reward::from_r(convert_other_array(*arrays.public_reward));
    summary.public_reward = arrays.public_reward->label;
  }
  std::optional<Column> masses;
  if (arrays.initial) {
    masses = convert_other_array(*arrays.initial);
    summary.initial = arrays.initial->label;
  }
  Game game(std::move(owner), std::move(public_reward), std::move(masses),
            arrays.names.empty() ? make_index_names(summary.state_count) : arrays.names);
  return {.game = std::move(game), .summary = std::move(summary)};
}

}  // namespace trilemma::commands
