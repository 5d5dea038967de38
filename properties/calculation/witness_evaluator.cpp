#include "properties/calculation/witness_evaluator.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/extensions/evaluation.hpp"
#include "core/language/input_error.hpp"
#include "properties/results/value_format.hpp"
#include "properties/results/witness_value.hpp"

namespace trilemma {
namespace {

using Relation = ChainTerm::Relation;

/// Enough for a fraction of two five-digit integers.
constexpr std::size_t max_hand_literal_length = 11;

std::optional<std::string> format_short_literal(const Real& x) {
  if (!x.is_exact() && !x.is_infinity()) return std::nullopt;
  std::string literal = x.to_literal();
  return literal.size() <= max_hand_literal_length ? std::optional(literal) : std::nullopt;
}

std::optional<ChainTerm> make_number_term(const Real& x, int digits) {
  if (const auto literal = format_short_literal(x)) return ChainTerm{Relation::equal, *literal};
  return make_decimal_term(x, digits);
}

std::optional<ChainTerm> make_list_term(const Function& function, int digits) {
  Relation relation = Relation::equal;
  std::vector<std::string> entries;
  for (const Real& entry : function) {
    const auto term = make_number_term(entry, digits);
    if (!term || term->relation == Relation::within) return std::nullopt;
    if (term->relation != Relation::equal) relation = term->relation;
    entries.push_back(term->text);
  }
  return ChainTerm{relation, fmt::format("[{}]", fmt::join(entries, ", "))};
}

}  // namespace

const TypedValue* WitnessEvaluator::evaluate_text(const std::string& text) {
  const auto [entry, is_new] = values_.try_emplace(text);
  try {
    if (is_new) {
      auto [value, type] = evaluate_at_witness(verified_, {"calculation", text}, budget_);
      entry->second = {std::move(value), type};
    }
  } catch (const InputError&) {
    // The text is a loop, or a definition without its arguments.
  }
  return entry->second ? &*entry->second : nullptr;
}

bool WitnessEvaluator::has_truth_value(const std::string& formula, bool truth_value) {
  const auto* truth = evaluate_as<Truth>(formula);
  return truth != nullptr && (truth_value ? truth->is_true() : truth->is_false());
}

std::optional<std::string> WitnessEvaluator::find_short_literal(const std::string& text) {
  const auto* number = evaluate_as<Real>(text);
  return number == nullptr ? std::nullopt : format_short_literal(*number);
}

std::optional<ChainTerm> make_decimal_term(const Real& x, int digits) {
  if (!x.has_value()) return std::nullopt;
  // Without its exact form, a rational is formatted as a decimal too.
  const std::string text = format_value(Real(x.get_enclosure()), Type::number, digits);
  const std::size_t separator = text.find("..");
  if (separator == std::string::npos) return ChainTerm{Relation::approximate, text};
  return ChainTerm{Relation::within,
                   fmt::format("[{}, {}]", text.substr(0, separator), text.substr(separator + 2))};
}

std::optional<ChainTerm> make_value_term(const TypedValue& value, int digits) {
  if (value.type == Type::number) return make_number_term(std::get<Real>(value.value), digits);
  if (value.type == Type::function) return make_list_term(std::get<Function>(value.value), digits);
  if ((value.type != Type::set && value.type != Type::state) || !is_exact(value.value))
    return std::nullopt;
  return ChainTerm{Relation::equal, to_literals(value.value, value.type).at(0)};
}

std::string format_state_literal(std::size_t index) { return fmt::format("state({})", index + 1); }

}  // namespace trilemma
