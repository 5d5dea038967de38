#include "reports/review/statement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/typesetting/names.hpp"

namespace trilemma::reports {
namespace {

using syntax::Expr;
using syntax::Line;

/// Consecutive variables with one quantifier.
struct QuantifierGroup {
  bool is_existential = false;
  NameSet names;
  std::vector<RichText> declarations;
  std::vector<RichText> hypotheses;
};

bool is_large_pool_assumption(const Expr& formula, const ClaimSyntax& syntax) {
  return get_callee(formula) == "large" && syntax.find_declaration("large") == nullptr;
}

/// The links of a chain such as 0 < x < c overlap, and stay together unless `splits_chains`.
void append_conjuncts(const Expr& formula, bool splits_chains,
                      std::vector<const Expr*>& conjuncts) {
  const bool is_split =
      is_binary(formula, "and") &&
      (splits_chains || formula.parts[0]->span.end <= formula.parts[1]->span.begin);
  if (!is_split) return conjuncts.push_back(&formula);
  for (const syntax::ExprPtr& part : formula.parts)
    append_conjuncts(*part, splits_chains, conjuncts);
}

class StatementWriter {
 public:
  StatementWriter(const Claim& claim, const ClaimSyntax& syntax, Typesetter& typesetter)
      : claim_(claim),
        syntax_(syntax),
        typesetter_(typesetter),
        relevant_names_(list_relevant_names(syntax)) {}

  std::vector<Block> write_statement() {
    for (const Line* line : syntax_.get_lines()) {
      if (declares_variables(*line)) add_declaration(*line);
      if (line->keyword == "let" && relevant_names_.contains(get_name(*line)))
        add_definition(*line);
      if (defines_recurrence(*line) && relevant_names_.contains(get_name(*line)))
        add_recurrence(*line);
    }
    add_hypotheses();
    std::vector<Block> blocks{
        {Block::Kind::paragraph,
         RichText("Statement.", Inline::Kind::strong) + describe_space() + describe_quantifiers()}};
    const std::vector<const Line*> conclusions = syntax_.find_lines("show");
    for (std::size_t i = 0; i < conclusions.size(); ++i) {
      const std::string label = get_conclusion_label(claim_, i);
      blocks.push_back(
          {Block::Kind::display,
           (label.empty() ? RichText() : RichText(label, Inline::Kind::emphasis) + ": ") +
               typesetter_.typeset_expression(*conclusions[i]->value)});
    }
    if (!definitions_.empty())
      blocks.push_back({Block::Kind::paragraph, "Here " + join_text(definitions_, "; ") + "."});
    return blocks;
  }

 private:
  void add_declaration(const Line& line) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < line.names.size(); ++i) {
      const std::string name = get_name(line, i);
      if (!relevant_names_.contains(name)) continue;
      if (const Line* fix = syntax_.find_fix(name)) {
        add_fixed_variable(line, *fix);
      } else {
        names.push_back(name);
      }
    }
    if (names.empty()) return;
    const bool is_existential = line.keyword == "exists";
    if (groups_.back().is_existential != is_existential) groups_.push_back({is_existential});
    groups_.back().names.insert(names.begin(), names.end());
    groups_.back().declarations.emplace_back(typesetter_.typeset_declaration(names, line));
  }

  void add_fixed_variable(const Line& declaration, const Line& fix) {
    const Math name = typesetter_.typeset_identifier(get_name(fix));
    definitions_.emplace_back(
        make_row({name, make_symbol(declaration.kind == Kind::dist ? "∝" : "="),
                  typesetter_.typeset_expression(*fix.value)}));
    if (declaration.range) {
      groups_.back().hypotheses.emplace_back(
          make_row({name, make_symbol("∈"), typesetter_.typeset_range(*declaration.range)}));
    }
  }

  void add_definition(const Line& line) {
    std::vector<Math> parameters;
    for (std::size_t i = 1; i < line.names.size(); ++i)
      parameters.push_back(typesetter_.typeset_identifier(get_name(line, i)));
    const Math subject =
        make_row({typesetter_.typeset_identifier(get_name(line)),
                  parameters.empty() ? Math() : make_brackets(join_math(parameters))});
    const Math body = typesetter_.typeset_body(line);
    definitions_.emplace_back(make_row(
        {subject, typesetter_.is_formula(*line.value) ? make_words(" means ") : make_symbol("="),
         body}));
  }

  void add_recurrence(const Line& line) {
    const Math name = typesetter_.typeset_identifier(get_name(line));
    const Line* start_declaration = syntax_.find_declaration(line.start->text);
    const bool starts_normalised = line.start->form == Expr::Form::name &&
                                   start_declaration != nullptr &&
                                   start_declaration->kind == Kind::dist;
    const bool is_loop = line.keyword == "loop";
    const Math first = add_subscript(name, typeset_number("0"));
    const Math start = typesetter_.typeset_expression(*line.start);
    if (render_latex_math(first, MathStyle::text) != render_latex_math(start, MathStyle::text))
      definitions_.emplace_back(
          make_row({first, make_symbol(is_loop && !starts_normalised ? "∝" : "="), start}));
    const bool is_curation =
        get_callee(*line.value) == "curate" && syntax_.find_declaration("curate") == nullptr;
    definitions_.emplace_back(make_row(
        {add_subscript(name, make_row({make_variable("t"), make_symbol("+"), typeset_number("1")})),
         make_symbol(is_loop && !is_curation ? "∝" : "="), typesetter_.typeset_step(*line.value)}));
  }

  /// A hypothesis belongs to the quantifier of the last variable that it depends on.
  void add_hypotheses() {
    std::vector<const Expr*> conjuncts;
    for (const Line* line : syntax_.find_lines("assume"))
      append_conjuncts(*line->value, groups_.size() > 1, conjuncts);
    for (const Expr* formula : conjuncts) {
      if (is_large_pool_assumption(*formula, syntax_)) continue;
      const NameSet dependencies = syntax_.collect_dependencies(*formula);
      const auto group =
          std::find_if(groups_.rbegin(), groups_.rend() - 1, [&](const QuantifierGroup& entry) {
            return std::ranges::any_of(
                entry.names, [&](const std::string& name) { return dependencies.contains(name); });
          });
      const Math math = typesetter_.typeset_expression(*formula);
      const bool extends_right = binds_name(*formula) || is_binary(*formula, "iff") ||
                                 is_binary(*formula, "or") || is_binary(*formula, "implies");
      group->hypotheses.emplace_back(extends_right && conjuncts.size() > 1 ? make_brackets(math)
                                                                           : math);
    }
  }

  [[nodiscard]] RichText describe_set(const std::string& name, const StateCountRange& sizes,
                                      const std::string& noun) const {
    const auto& [min_count, max_count] = sizes;
    std::string size = std::to_string(min_count);
    if (max_count != min_count)
      size = max_count ? fmt::format("{} to {}", size, *max_count) : "at least " + size;
    return " Let " + RichText(typesetter_.typeset_identifier(name)) +
           fmt::format(" be a finite set of {} {}{}.", size, noun,
                       max_count.value_or(min_count) == 1 ? "" : "s");
  }

  [[nodiscard]] RichText describe_space() const {
    RichText text = claim_.uses_states ? describe_set("X", claim_.states, "state") : RichText();
    for (const auto& [name, sizes] : claim_.index_sets)
      text += describe_set(name, sizes, "element");
    return text;
  }

  [[nodiscard]] RichText describe_large_pools() const {
    std::vector<Math> pools;
    for (const Variable& variable : claim_.variables) {
      if (variable.large) pools.push_back(typesetter_.typeset_identifier(variable.name));
    }
    if (pools.empty()) return {};
    return "once " + RichText(join_math(pools)) + (pools.size() == 1 ? " is" : " are") +
           " large enough for the other variables";
  }

  [[nodiscard]] RichText describe_quantifiers() const {
    std::vector<RichText> clauses;
    for (const QuantifierGroup& group : groups_) {
      const RichText hypotheses = join_text(group.hypotheses, " and ");
      if (group.declarations.empty() && group.hypotheses.empty()) continue;
      if (group.declarations.empty()) {
        clauses.push_back("if " + hypotheses);
      } else if (group.is_existential) {
        clauses.push_back((group.names.size() == 1 ? "there is " : "there are ") +
                          join_text(group.declarations, ", ") +
                          (group.hypotheses.empty() ? "" : " with " + hypotheses) + " such that");
      } else {
        clauses.push_back("for all " + join_text(group.declarations, ", ") +
                          (group.hypotheses.empty() ? "" : " with " + hypotheses));
      }
    }
    if (claim_.assumes_large_pools()) clauses.push_back(describe_large_pools());
    if (clauses.empty()) return {};
    clauses[0].parts[0].text[0] -= 'a' - 'A';
    RichText sentence;
    for (const RichText& clause : clauses) {
      const bool needs_comma =
          !sentence.parts.empty() && sentence.parts.back().text != " such that";
      sentence += (needs_comma ? ", " : " ") + clause;
    }
    return sentence + ":";
  }

  const Claim& claim_;
  const ClaimSyntax& syntax_;
  Typesetter& typesetter_;
  NameSet relevant_names_;
  /// The first group is universal, and may have no variable.
  std::vector<QuantifierGroup> groups_{1};
  std::vector<RichText> definitions_;
};

}  // namespace

NameSet list_relevant_names(const ClaimSyntax& syntax) {
  NameSet names;
  for (const Line* line : syntax.get_lines()) {
    if (line->keyword == "show" || line->keyword == "assume")
      names.merge(syntax.collect_dependencies(*line->value));
    // A range is a hypothesis, even on a variable that nothing else uses.
    for (std::size_t i = 0; declares_variables(*line) && line->range && i < line->names.size(); ++i)
      names.merge(syntax.collect_dependencies({Expr::Form::name, get_name(*line, i)}));
  }
  return names;
}

std::vector<Block> make_statement(const Claim& claim, const ClaimSyntax& syntax,
                                  Typesetter& typesetter) {
  return StatementWriter(claim, syntax, typesetter).write_statement();
}

std::string get_conclusion_label(const Claim& claim, std::size_t index) {
  const std::string& label = claim.conclusions.at(index).label;
  if (!label.empty() || claim.conclusions.size() == 1) return label;
  return fmt::format("part {}", index + 1);
}

}  // namespace trilemma::reports
