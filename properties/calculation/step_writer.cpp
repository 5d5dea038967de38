#include "properties/calculation/step_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace trilemma {
namespace {

using syntax::Expr;
using syntax::Line;

/// Past these limits a calculation is no longer short, and intermediate terms are omitted.
constexpr std::size_t max_visited_texts = 60;
constexpr std::size_t max_step_text_length = 600;
/// A later round is stated without the rounds before it.
constexpr long max_derived_loop_round = 1;
constexpr long max_derived_sequence_round = 4;

CurationTexts get_curation_texts(const Expr& call) {
  return {get_text(*call.parts[1]), get_text(*call.parts[2]), get_text(*call.parts[3])};
}

std::string format_weight_call(const CurationTexts& arguments) {
  return fmt::format("H({}, {}, {})", arguments.distribution, arguments.reward, arguments.pool);
}

/// Substitution adds parentheses, which must not make one term look like two.
std::string make_term_key(const Expr& expr) {
  std::string key = fmt::format("{}:{}(", static_cast<int>(expr.form), expr.text);
  for (const syntax::ExprPtr& part : expr.parts) key += make_term_key(*part);
  return key + ")";
}

std::string make_term_key(const std::string& text) {
  return make_term_key(ParsedExpression(text).get_root());
}

}  // namespace

bool StepWriter::is_builtin_call(const Expr& expr, std::string_view name) const {
  return get_callee(expr) == name && claim_.find_declaration(name) == nullptr;
}

bool StepWriter::is_arithmetic(const Expr& expr) const {
  constexpr std::array functions{"exp",  "log", "sqrt", "abs",     "floor",
                                 "ceil", "ln",  "tanh", "sigmoid", "binomial_cdf"};
  if (expr.form == Expr::Form::unary || expr.form == Expr::Form::binary)
    return expr.text.find_first_not_of("+-*/^") == std::string::npos;
  const bool is_extremum = is_builtin_call(expr, "min") || is_builtin_call(expr, "max");
  return (is_extremum && expr.parts.size() > 2) ||
         std::ranges::any_of(functions,
                             [&](const char* name) { return is_builtin_call(expr, name); });
}

bool StepWriter::mark_visited(const std::string& text) {
  return visited_texts_.size() < max_visited_texts && text.size() <= max_step_text_length &&
         visited_texts_.insert(make_term_key(text)).second;
}

std::optional<std::string> StepWriter::expand_definition(const Expr& expr) const {
  const bool is_name = expr.form == Expr::Form::name;
  const Line* line = claim_.find_declaration(is_name ? expr.text : get_callee(expr), "let");
  if (line == nullptr || line->names.size() != (is_name ? 1 : expr.parts.size()))
    return std::nullopt;
  Substitution arguments;
  NameSet argument_names;
  for (std::size_t i = 1; i < line->names.size(); ++i) {
    arguments[get_name(*line, i)] = get_text(*expr.parts[i]);
    argument_names.merge(collect_free_names(*expr.parts[i]));
  }
  // A binder of the body must not capture a name in an argument.
  for (const std::string& name : collect_bound_names(*line->value)) {
    if (argument_names.contains(name)) return std::nullopt;
  }
  return substitute_names(*line->value, arguments);
}

void StepWriter::append_dependencies(const Expr& expr, const NameSet& bound_names) {
  const bool is_closed =
      std::ranges::none_of(collect_free_names(expr),
                           [&](const std::string& name) { return bound_names.contains(name); });
  const bool is_weight_entry = expr.form == Expr::Form::call && expr.parts.size() == 2 &&
                               is_builtin_call(*expr.parts[0], "H") &&
                               is_builtin_call(*expr.parts[1], "state");
  if (is_closed && is_weight_entry) {
    for (const syntax::ExprPtr& part : expr.parts[0]->parts) append_dependencies(*part);
    return append_weight(get_curation_texts(*expr.parts[0]), get_text(*expr.parts[1]));
  }
  NameSet inner_names = bound_names;
  if (binds_name(expr)) inner_names.insert(expr.text);
  for (const syntax::ExprPtr& part : expr.parts)
    append_dependencies(*part, &part == &expr.parts.back() ? inner_names : bound_names);
  if (!is_closed) return;
  if (const auto body = expand_definition(expr)) return append_definition(get_text(expr), *body);
  if (expr.form == Expr::Form::index) return append_round(expr);
  if (is_builtin_call(expr, "H")) return append_weight(get_curation_texts(expr));
  if (is_builtin_call(expr, "curate")) return append_curation(expr);
  if (is_builtin_call(expr, "limit") || is_builtin_call(expr, "decays") ||
      is_builtin_call(expr, "rate"))
    append_long_run(expr.parts[1]->text);
}

void StepWriter::append_definition(const std::string& text, const std::string& body) {
  if (body.size() > max_step_text_length || !mark_visited(text)) return;
  const ParsedExpression parsed(body);
  append_dependencies(parsed.get_root());
  append_equation(text, body);
}

void StepWriter::append_equation(const std::string& text, const std::string& body) {
  std::vector<ChainTerm> chain{{{}, text}, {{}, body}};
  if (const auto term =
          substitute_values(ParsedExpression(body).get_root(), default_calculation_digits))
    chain.push_back(*term);
  append_chain(std::move(chain));
}

void StepWriter::append_round(const Expr& round) {
  const std::string name = round.parts[0]->text;
  const Line* loop = claim_.find_declaration(name);
  const auto* index = evaluator_.evaluate_as<Real>(get_text(*round.parts[1]));
  const long t = index == nullptr ? -1 : index->to_long().value_or(-1);
  const std::string text = fmt::format("{}[{}]", name, t);
  if (loop == nullptr || !defines_recurrence(*loop) || t < 0 || !mark_visited(text)) return;
  // The witness already has a start that is a variable.
  if (t == 0 && claim_.find_declaration(loop->start->text, "dist") != nullptr &&
      loop->start->text == name + "0")
    return;
  if (t > (loop->keyword == "loop" ? max_derived_loop_round : max_derived_sequence_round))
    return append_chain({{{}, text}});
  Substitution previous_round{{"t", std::to_string(t - 1)}};
  for (const Line* line : claim_.get_lines()) {
    if (defines_recurrence(*line))
      previous_round[get_name(*line)] = fmt::format("{}[{}]", get_name(*line), t - 1);
  }
  std::string body =
      t == 0 ? get_text(*loop->start) : substitute_names(*loop->value, previous_round);
  if (evaluator_.evaluate_text(body) == nullptr) return append_chain({{{}, text}});
  const bool is_normalised = loop->keyword != "loop" ||
                             (t > 0 && is_builtin_call(*loop->value, "curate")) ||
                             evaluator_.has_truth_value("sum(" + body + ") == 1", true);
  if (!is_normalised) body = "normalize(" + body + ")";
  const ParsedExpression parsed(body);
  const std::size_t step_count = steps_.size();
  append_dependencies(parsed.get_root());
  // The last step already has the value of a curation, and only needs the name of the round.
  if (steps_.size() > step_count && !steps_.back().chain.empty() &&
      make_term_key(steps_.back().chain[0].text) == make_term_key(body)) {
    steps_.back().chain.insert(steps_.back().chain.begin(), {{}, text});
  } else {
    append_equation(text, body);
  }
}

void StepWriter::append_weight(const CurationTexts& arguments, const std::string& state) {
  const std::string call = format_weight_call(arguments);
  const auto* weights = evaluator_.evaluate_as<Function>(call);
  if (weights == nullptr) return;
  const bool is_expanded = expand_weight(evaluator_, arguments, 0).has_value();
  if (!is_expanded && state.empty()) {
    if (mark_visited(call)) append_chain({{{}, call}});
    return;
  }
  for (std::size_t x = 0; x < weights->size(); ++x) {
    const std::string text = fmt::format("{}({})", call, format_state_literal(x));
    if ((!state.empty() && state != format_state_literal(x)) || !mark_visited(text)) continue;
    std::vector<ChainTerm> chain{{{}, text}};
    if (const auto sum = expand_weight(evaluator_, arguments, x)) chain.push_back({{}, *sum});
    append_chain(std::move(chain));
  }
}

void StepWriter::append_curation(const Expr& call) {
  if (!mark_visited(get_text(call))) return;
  const CurationTexts arguments = get_curation_texts(call);
  std::vector<ChainTerm> chain{{{}, get_text(call)}};
  append_weight(arguments);
  if (evaluator_.has_truth_value("sum(" + arguments.distribution + ") == 1", true)) {
    chain.push_back(
        {{}, fmt::format("({}) * {}", arguments.distribution, format_weight_call(arguments))});
  }
  append_chain(std::move(chain));
}

void StepWriter::append_long_run(const std::string& loop_name) {
  const Line* loop = claim_.find_declaration(loop_name);
  const std::string limit = fmt::format("limit({})", loop_name);
  if (loop == nullptr || !mark_visited(limit)) return;
  Calculation argument = derive_ratio_bounds(evaluator_, claim_, *loop);
  if (argument.empty()) {
    append_round(ParsedExpression(loop_name + "[1]").get_root());
    argument = describe_loop_rule(evaluator_, loop_name);
  }
  steps_.insert(steps_.end(), argument.begin(), argument.end());
  append_chain({{{}, limit}});
}

void StepWriter::append_values_of_operands(const Expr& expr) {
  for (std::size_t i = expr.form == Expr::Form::call ? 1 : 0; i < expr.parts.size(); ++i) {
    const Expr& operand = *expr.parts[i];
    if (is_arithmetic(operand)) {
      append_values_of_operands(operand);
    } else if (operand.form == Expr::Form::call && !is_builtin_call(operand, "state") &&
               mark_visited(get_text(operand))) {
      append_chain({{{}, get_text(operand)}});
    }
  }
}

std::optional<ChainTerm> StepWriter::substitute_values(const Expr& expr, int digits) {
  if (!is_arithmetic(expr)) return std::nullopt;
  ChainTerm result;
  bool is_numeric = true;
  std::vector<const Expr*> callees;
  result.text = replace_subexpressions(expr, [&](const Expr& part) -> std::optional<std::string> {
    if (is_arithmetic(part) && part.form == Expr::Form::call)
      callees.push_back(part.parts[0].get());
    if (is_arithmetic(part) || part.form == Expr::Form::number ||
        std::ranges::count(callees, &part) > 0)
      return std::nullopt;
    const TypedValue* value = evaluator_.evaluate_text(get_text(part));
    const auto term = value == nullptr ? std::nullopt : make_value_term(*value, digits);
    if (!term || value->type != Type::number || term->relation == ChainTerm::Relation::within) {
      is_numeric = false;
      return "0";
    }
    if (term->relation != ChainTerm::Relation::equal) result.relation = term->relation;
    return term->text;
  });
  return is_numeric ? std::optional(result) : std::nullopt;
}

void StepWriter::append_chain(std::vector<ChainTerm> chain, int digits) {
  const TypedValue* value = evaluator_.evaluate_text(chain[0].text);
  auto term = value == nullptr ? std::nullopt : make_value_term(*value, digits);
  if (!term) return;
  const auto decimal = value->type == Type::number
                           ? make_decimal_term(std::get<Real>(value->value), digits)
                           : std::nullopt;
  // A fraction is easier to compare as a decimal, and so is an exact term with exp or log.
  const bool is_exact_number = decimal && term->relation == ChainTerm::Relation::equal;
  const bool adds_decimal = is_exact_number && !std::get<Real>(value->value).is_integer() &&
                            (term->text.size() > 3 || digits > default_calculation_digits);
  chain.push_back(*term);
  if (adds_decimal) chain.push_back(*decimal);
  const auto duplicates = std::ranges::unique(
      chain, {}, [](const ChainTerm& entry) { return make_term_key(entry.text); });
  chain.erase(duplicates.begin(), duplicates.end());
  if (chain.size() > 1) steps_.push_back({.chain = std::move(chain)});
}

void StepWriter::append_binding(const Assignment& binding) {
  const std::string equation = fmt::format("${} == {}$.", binding.name, binding.value);
  if (steps_.empty() || !steps_.back().sentence.starts_with("Take "))
    return append_sentence("Take " + equation);
  steps_.back().sentence.pop_back();
  steps_.back().sentence += " and " + equation;
}

void StepWriter::append_result(const Expr& expr, int digits) {
  const std::string text = get_text(expr);
  const TypedValue* value = evaluator_.evaluate_text(text);
  if (value == nullptr || collect_free_names(expr).empty()) return;
  const bool is_shown = visited_texts_.contains(make_term_key(expr));
  if (const auto* function = std::get_if<Function>(&value->value);
      value->type == Type::function && !make_value_term(*value, digits)) {
    for (std::size_t x = 0; x < function->size(); ++x)
      append_chain({{{}, fmt::format("({})({})", text, format_state_literal(x))}}, digits);
    return;
  }
  if (is_shown && digits == default_calculation_digits) return;
  std::vector<ChainTerm> chain{{{}, text}};
  if (const auto term = substitute_values(expr, digits)) {
    chain.push_back(*term);
  } else if (is_arithmetic(expr)) {
    append_values_of_operands(expr);
  }
  append_chain(std::move(chain), digits);
}

}  // namespace trilemma
