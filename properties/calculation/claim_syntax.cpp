#include "properties/calculation/claim_syntax.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace trilemma {
namespace {

using syntax::Expr;
using syntax::Line;

std::optional<long> parse_small_integer(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional<long>(value) : std::nullopt;
}

/// The parts of `expr`, after the ends of the range of a quantifier such as `forall real c in [0,
/// a]`.
std::vector<const Expr*> list_operands(const Expr& expr) {
  std::vector<const Expr*> operands;
  if (expr.declaration && expr.declaration->range)
    operands = {expr.declaration->range->lower.get(), expr.declaration->range->upper.get()};
  std::erase(operands, nullptr);
  for (const syntax::ExprPtr& part : expr.parts) operands.push_back(part.get());
  return operands;
}

std::optional<long> fold_integer_sum(const Expr& expr, const Substitution& substitution) {
  if (expr.form == Expr::Form::number) return parse_small_integer(expr.text);
  if (expr.form == Expr::Form::name) {
    const auto match = substitution.find(expr.text);
    return match == substitution.end() ? std::nullopt : parse_small_integer(match->second);
  }
  if (!is_binary(expr, "+") && !is_binary(expr, "-")) return std::nullopt;
  const auto left = fold_integer_sum(*expr.parts[0], substitution);
  const auto right = fold_integer_sum(*expr.parts[1], substitution);
  if (!left || !right) return std::nullopt;
  return expr.text == "+" ? *left + *right : *left - *right;
}

/// Replacement texts by the offset at which they start. The links of a chain of comparisons, and
/// the quantifiers of `forall x, y in S`, share subexpressions, which must be replaced once.
using TextEdits = std::map<std::size_t, std::pair<std::size_t, std::string>>;

void add_edit(const Expr& expr, const std::string& text, TextEdits& edits) {
  const bool is_atom = parse_small_integer(text) && !text.starts_with('-');
  edits[expr.span.begin] = {expr.span.end, is_atom ? text : "(" + text + ")"};
}

std::string apply_edits(const Span& span, const TextEdits& edits) {
  Source edited{"calculation", ""};
  std::size_t offset = span.begin;
  for (const auto& [begin, edit] : edits) {
    edited.text += span.source->text.substr(offset, begin - offset) + edit.second;
    offset = edit.first;
  }
  edited.text += span.source->text.substr(offset, span.end - offset);
  return Span{&edited, 0, edited.text.size()}.get_normalized_text();
}

void collect_name_edits(const Expr& expr, const Substitution& substitution, TextEdits& edits) {
  if (expr.form == Expr::Form::name) {
    if (const auto match = substitution.find(expr.text); match != substitution.end())
      add_edit(expr, match->second, edits);
    return;
  }
  if (const auto sum = fold_integer_sum(expr, substitution);
      sum && !collect_free_names(expr).empty())
    return add_edit(expr, std::to_string(*sum), edits);
  Substitution inner = substitution;
  if (binds_name(expr)) inner.erase(expr.text);
  const std::vector<const Expr*> operands = list_operands(expr);
  for (const Expr* const& operand : operands)
    collect_name_edits(*operand, &operand == &operands.back() ? inner : substitution, edits);
}

}  // namespace

ClaimSyntax::ClaimSyntax(std::string source)
    : source_(std::make_unique<const Source>(Source{"claim", std::move(source)})),
      file_(syntax::parse_single_claim(*source_)) {
  NameSet used_models;
  append_block(file_.claims.at(0), used_models);
}

void ClaimSyntax::append_block(const syntax::Block& block, NameSet& used_models) {
  for (const Line& line : block.lines) {
    lines_.push_back(&line);
    if (line.keyword == "let" || defines_recurrence(line)) declarations_[get_name(line)] = &line;
    for (std::size_t i = 0; i < line.names.size(); ++i) {
      const std::string name = get_name(line, i);
      if (declares_variables(line) || line.keyword == "index") declarations_[name] = &line;
      if (line.keyword != "use" || !used_models.insert(name).second) continue;
      for (const syntax::Block& model : file_.models) {
        if (model.name.get_raw_text() == name) append_block(model, used_models);
      }
    }
  }
}

std::vector<const Line*> ClaimSyntax::find_lines(std::string_view keyword) const {
  std::vector<const Line*> lines = lines_;
  std::erase_if(lines, [&](const Line* line) { return line->keyword != keyword; });
  return lines;
}

const Line* ClaimSyntax::find_declaration(std::string_view name) const {
  const auto match = declarations_.find(name);
  return match == declarations_.end() ? nullptr : match->second;
}

const Line* ClaimSyntax::find_declaration(std::string_view name, std::string_view keyword) const {
  const Line* line = find_declaration(name);
  return line != nullptr && line->keyword == keyword ? line : nullptr;
}

const Line* ClaimSyntax::find_fix(std::string_view name) const {
  const auto match = std::find_if(lines_.rbegin(), lines_.rend(), [&](const Line* line) {
    return line->keyword == "fix" && get_name(*line) == name;
  });
  return match == lines_.rend() ? nullptr : *match;
}

NameSet ClaimSyntax::list_declared_names() const {
  NameSet names;
  for (const auto& entry : declarations_) names.insert(entry.first);
  return names;
}

NameSet ClaimSyntax::collect_dependencies(const Expr& expr) const {
  NameSet dependencies;
  for (NameSet pending = collect_free_names(expr); !pending.empty();) {
    const std::string name = pending.extract(pending.begin()).value();
    const Line* line = find_declaration(name);
    if (line == nullptr || !dependencies.insert(name).second) continue;
    std::vector<syntax::ExprPtr> terms{line->start};
    if (line->keyword != "exists") terms.push_back(line->value);
    if (line->range) terms.insert(terms.end(), {line->range->lower, line->range->upper});
    if (const Line* fix = find_fix(name)) terms.push_back(fix->value);
    for (const syntax::ExprPtr& term : terms) {
      NameSet names = term ? collect_free_names(*term) : NameSet();
      for (std::size_t i = 1; line->keyword == "let" && i < line->names.size(); ++i)
        names.erase(get_name(*line, i));
      pending.merge(names);
    }
  }
  return dependencies;
}

bool declares_variables(const Line& line) {
  return line.keyword == "exists" || line.keyword == name_of(line.kind);
}

bool defines_recurrence(const Line& line) { return line.start != nullptr; }

std::string get_name(const Line& line, std::size_t index) {
  return std::string(line.names.at(index).get_raw_text());
}

std::string get_text(const Expr& expr) { return expr.span.get_normalized_text(); }

bool binds_name(const Expr& expr) { return expr.form >= Expr::Form::tabulate; }

std::string_view get_callee(const Expr& expr) {
  const bool calls_name = expr.form == Expr::Form::call && expr.parts[0]->form == Expr::Form::name;
  return calls_name ? std::string_view(expr.parts[0]->text) : std::string_view();
}

NameSet collect_free_names(const Expr& expr) {
  if (expr.form == Expr::Form::name) return {expr.text};
  NameSet names;
  for (const Expr* operand : list_operands(expr)) {
    NameSet part_names = collect_free_names(*operand);
    if (binds_name(expr) && operand == expr.parts.back().get()) part_names.erase(expr.text);
    names.merge(part_names);
  }
  return names;
}

std::multiset<std::string> collect_bound_names(const Expr& expr) {
  std::multiset<std::string> names;
  if (binds_name(expr)) names.insert(expr.text);
  for (const syntax::ExprPtr& part : expr.parts) names.merge(collect_bound_names(*part));
  return names;
}

ParsedExpression::ParsedExpression(std::string text)
    : source_(std::make_unique<const Source>(Source{"calculation", std::move(text)})),
      root_(syntax::parse_standalone_expression(*source_)) {}

std::string substitute_names(const Expr& expr, const Substitution& substitution) {
  TextEdits edits;
  collect_name_edits(expr, substitution, edits);
  return apply_edits(expr.span, edits);
}

std::string replace_subexpressions(
    const Expr& expr, const std::function<std::optional<std::string>(const Expr&)>& replace) {
  TextEdits edits;
  for (std::vector<const Expr*> pending{&expr}; !pending.empty();) {
    const Expr& next = *pending.back();
    pending.pop_back();
    if (const auto text = replace(next)) {
      add_edit(next, *text, edits);
    } else {
      for (const syntax::ExprPtr& part : next.parts) pending.push_back(part.get());
    }
  }
  return apply_edits(expr.span, edits);
}

}  // namespace trilemma
