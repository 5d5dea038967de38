#include "core/claim_files/statement_checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/claim_files/ambiguous_syntax.hpp"

namespace trilemma {
namespace {

/// An assumption is split at `and` before it is lowered, so these terms are not reported.
void check_conjunctions(const syntax::Expr& formula) {
  if (!syntax::is_binary(formula, "and")) return;
  syntax::check_spelling(formula);
  for (const auto& part : formula.parts) check_conjunctions(*part);
}

}  // namespace

StatementChecker::StatementChecker(const syntax::Block& block, CheckedStatements checked)
    : block_(block),
      checked_(checked),
      is_checking_expressions_(checked == CheckedStatements::all) {}

Claim StatementChecker::build_claim(const Models& models) {
  builder_.read_statements(models);
  is_checking_expressions_ = checked_ == CheckedStatements::all;
  if (checked_ == CheckedStatements::all) {
    check_hidden_round();
    check_list_length();
  }
  Claim claim = builder_.build_claim();
  check_infinite_pools();
  if (claim.conclusions.empty()) block_.name.throw_error("this claim has no 'show'");
  return claim;
}

void StatementChecker::on_block(const syntax::Block& block) {
  if (checked_ == CheckedStatements::all) syntax::check_statement_order(block);
}

void StatementChecker::on_statement(const syntax::Line& line) {
  if (checked_ == CheckedStatements::all) check_statement(line);
  if (&line == &block_.lines.back()) is_checking_expressions_ = true;
  round_name_uses_.clear();
  if (is_step_keyword(line.keyword)) step_lines_.push_back(&line);
  if (line.keyword == "states") states_line_ = &line;
  if (line.keyword == "fix") fix_spans_[std::string(line.names[0].get_raw_text())] = line.span;
  if (line.kind == Kind::pool && line.range && !line.range->upper && line.range->upper_open) {
    for (const Span& name : line.names)
      ranges_without_infinity_.emplace(name.get_raw_text(), line.range->span);
  }
}

void StatementChecker::on_expression(const syntax::Expr& expr, NodeId node) {
  if (!is_checking_expressions_) return;
  if (expr.form == syntax::Expr::Form::name && expr.text == "t" &&
      builder_.get_lowering().is_defined("t"))
    round_name_uses_.emplace_back(node, expr.span);
  expression_checker_.check_expression(expr, node);
}

void StatementChecker::on_binder(const syntax::Expr& binder, NodeId variable) {
  if (is_checking_expressions_) expression_checker_.check_binder(binder, variable);
}

void StatementChecker::on_loop(const syntax::Line& line, NodeId start, NodeId step,
                               NodeId current) {
  if (!is_checking_expressions_) return;
  on_recurrence(claim_.graph[current].slot + 1);
  expression_checker_.check_loop(line, start, step, current);
}

void StatementChecker::on_recurrence(Slot round_slot) {
  for (const auto& [id, span] : round_name_uses_) {
    const Node& node = claim_.graph[id];
    if (!hiding_round_ && node.op == Op::variable && node.slot == round_slot) hiding_round_ = span;
  }
}

void StatementChecker::on_distribution(NodeId value, const Span& location) {
  if (is_checking_expressions_) expression_checker_.check_distribution(value, location);
}

void StatementChecker::check_note(const syntax::Line& line) const {
  std::vector<std::string> known_names;
  known_names.reserve(claim_.definitions.size() + claim_.variables.size());
  for (const NamedNode& definition : claim_.definitions) known_names.push_back(definition.name);
  for (const Variable& variable : claim_.variables) known_names.push_back(variable.name);
  for (const Span& name : line.names) {
    if (std::find(known_names.begin(), known_names.end(), name.get_raw_text()) != known_names.end())
      continue;
    name.throw_error(fmt::format("'{}' is not a variable or a definition without parameters{}",
                                 name.get_normalized_text(40),
                                 suggest_name(name.get_raw_text(), known_names)));
  }
}

/// Runs after the last statement, since any statement may show that the global is a round index
/// too.
void StatementChecker::check_hidden_round() const {
  if (!hiding_round_) return;
  const Variable* declared = claim_.find_variable("t");
  if (declared != nullptr && declared->kind == Kind::integer &&
      expression_checker_.is_round_index(declared->node))
    return;
  hiding_round_->throw_error(
      "in a loop's step 't' is the round, which hides the 't' that is declared above; rename that "
      "one, then write the new name here for its value, or 't' for the round");
}

void StatementChecker::check_statement(const syntax::Line& line) const {
  const auto is_own = [this](const Span& span) {
    return span.source == block_.span.source && span.begin >= block_.span.begin &&
           span.end <= block_.span.end;
  };
  const auto check_override = [&](const Span& earlier) {
    if (!is_own(earlier) || is_own(line.span) ||
        earlier.get_normalized_text() == line.span.get_normalized_text())
      return;
    earlier.throw_error(fmt::format(
        "a model that is used below overrides this line with '{}'; move this line below the 'use' "
        "to override the model, or delete it",
        line.span.get_normalized_text(60)));
  };
  if (line.keyword == "states" && states_line_ != nullptr) check_override(states_line_->span);
  if (line.keyword == "fix") {
    const auto earlier = fix_spans_.find(line.names[0].get_raw_text());
    if (earlier != fix_spans_.end()) check_override(earlier->second);
  }
  if (line.keyword == "assume") check_conjunctions(*line.value);
  if (line.keyword == "note" && !syntax::has_claim_references(line)) check_note(line);
  if (line.keyword == "let") {
    std::set<std::string_view> parameters;
    for (std::size_t i = 1; i < line.names.size(); ++i) {
      if (parameters.insert(line.names[i].get_raw_text()).second) continue;
      line.names[i].throw_error(
          "this parameter hides an earlier one with the same name; rename one");
    }
  }
  if (line.kind == Kind::pool && line.range && line.range->lower && !line.range->lower_open &&
      line.range->lower->span.get_raw_text() == "1") {
    line.range->span.throw_error(
        "a pool is at least 2, so 1 would not be checked; start the range at 2, or declare an "
        "'int' to include 1");
  }
}

void StatementChecker::check_list_length() {
  const auto literal = builder_.get_lowering().get_literal_length();
  if (!literal || states_line_ == nullptr || claim_.states.max_count == claim_.states.min_count ||
      !claim_.states.contains_count(literal->first))
    return;
  const auto is_pinned_by_list = [this](const Variable& variable) {
    return variable.pinned &&
           reaches_node(
               claim_.graph, *variable.pinned, [](const Node& node) { return node.op == Op::list; },
               [](const Node&) { return true; });
  };
  if (std::ranges::any_of(claim_.variables, is_pinned_by_list)) return;
  literal->second.throw_error(fmt::format(
      "the list {0} narrows '{1}' to {2} states; write 'states {2}' for that size alone, or "
      "[x in X: ...] for a function on every size",
      literal->second.get_normalized_text(40), states_line_->span.get_normalized_text(),
      literal->first));
}

void StatementChecker::check_infinite_pools() const {
  std::set<Slot> infinite_slots;
  const auto is_infinite = [&](const Node& node) {
    return node.op == Op::infinity ||
           (node.op == Op::variable && infinite_slots.contains(node.slot));
  };
  const auto selects_argument = [](const Node& node) {
    return node.op == Op::choose || node.op == Op::max;
  };
  for (const std::size_t index : claim_.pinned_order) {
    const Variable& variable = claim_.variables[index];
    if (!reaches_node(claim_.graph, *variable.pinned, is_infinite, selects_argument)) continue;
    infinite_slots.insert(variable.slot);
    const auto range = ranges_without_infinity_.find(variable.name);
    if (range == ranges_without_infinity_.end()) continue;
    fix_spans_.at(variable.name)
        .throw_error(fmt::format(
            "the range {} of '{}' excludes inf; end it with 'inf]' to include inf, or give a "
            "finite value",
            range->second.get_normalized_text(40), variable.name));
  }
}

}  // namespace trilemma
