#include "reports/typesetting/typesetter.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"
#include "reports/typesetting/names.hpp"

namespace trilemma::reports {
namespace {

using syntax::Expr;
using syntax::Line;

constexpr std::size_t max_typeset_entries = 12;
/// TeX allows 255 nested groups, and a level of an expression needs up to three.
constexpr int max_typeset_depth = 60;
/// A larger formula exceeds the maximum width of a TeX box.
constexpr std::size_t max_typeset_nodes = 600;

std::size_t count_typeset_nodes(const Expr& expr) {
  std::size_t count = 1;
  const bool is_truncated = expr.form == Expr::Form::list || expr.form == Expr::Form::set;
  for (std::size_t i = 0; i < expr.parts.size() && count <= max_typeset_nodes; ++i) {
    if (!is_truncated || i < max_typeset_entries) count += count_typeset_nodes(*expr.parts[i]);
  }
  return count;
}

/// The parser writes a < b < c as a conjunction whose comparisons share the node b.
bool is_comparison_chain(const Expr& expr) {
  if (!is_binary(expr, "and") || expr.parts[1]->form != Expr::Form::binary) return false;
  const Expr& previous =
      is_binary(*expr.parts[0], "and") ? *expr.parts[0]->parts[1] : *expr.parts[0];
  return previous.form == Expr::Form::binary && previous.parts[1] == expr.parts[1]->parts[0];
}

Math get_edge(const Math& math, bool is_left) {
  if (math.kind == Math::Kind::scripts) return get_edge(math.parts[0], is_left);
  if (math.kind != Math::Kind::row || math.parts.empty()) return math;
  return get_edge(is_left ? math.parts.front() : math.parts.back(), is_left);
}

/// Juxtaposition would read as one number, one name, a mixed fraction or an application.
bool needs_multiplication_dot(const Math& left_factor, const Math& right_factor) {
  const Math left = get_edge(left_factor, false);
  const Math right = get_edge(right_factor, true);
  const auto is_word = [](const Math& math) {
    return math.kind == Math::Kind::variable && math.text.size() > 1 && math.text[0] >= 'A' &&
           math.text[0] <= 'z';
  };
  const bool is_after_number = left.kind == Math::Kind::number || left.kind == Math::Kind::fraction;
  return right.kind == Math::Kind::number || right.kind == Math::Kind::fraction ||
         (right.kind == Math::Kind::brackets && !is_after_number) || is_word(left) ||
         is_word(right);
}

}  // namespace

Typesetter::Typesetter(const ClaimSyntax& claim, NameSet& used_builtins)
    : claim_(claim), used_builtins_(used_builtins) {
  std::map<std::string, std::string> names_by_notation;
  for (const std::string& name : claim.list_declared_names()) {
    const Line& line = *claim.find_declaration(name);
    if (line.keyword == "index" || (declares_variables(line) && line.kind == Kind::subset))
      set_names_.insert(name);
    const Math notation = typeset_name(name);
    const auto [other, is_new] =
        names_by_notation.emplace(render_latex_math(notation, MathStyle::text), name);
    if (!is_new) ambiguous_names_.insert({name, other->second});
    for (const Line* loop : claim.get_lines()) {
      if (!defines_recurrence(*loop) || notation.kind != Math::Kind::scripts ||
          notation.parts[0].text != typeset_name(get_name(*loop)).text)
        continue;
      const Math& index = notation.parts[1];
      const bool is_start = index.text == "0" && loop->start->text == name;
      if ((index.kind == Math::Kind::number && !is_start) || index.text == "t")
        ambiguous_names_.insert(name);
    }
  }
  for (const Line* line : claim.find_lines("let")) {
    if (is_set(*line->value)) set_names_.insert(get_name(*line));
  }
}

Math Typesetter::typeset_expression(const Expr& expr) {
  if (expr.depth > max_typeset_depth || count_typeset_nodes(expr) > max_typeset_nodes)
    return {Math::Kind::verbatim, truncate_text(get_text(expr))};
  return translate_operand(expr);
}

Math Typesetter::typeset_step(const Expr& step) {
  is_in_step_ = true;
  Math math = typeset_expression(step);
  is_in_step_ = false;
  return math;
}

Math Typesetter::typeset_body(const Line& definition) {
  for (std::size_t i = 1; i < definition.names.size(); ++i)
    bound_names_.push_back(get_name(definition, i));
  Math math = typeset_expression(*definition.value);
  bound_names_.clear();
  return math;
}

Math Typesetter::typeset_text(const std::string& text) {
  try {
    return typeset_expression(ParsedExpression(text).get_root());
  } catch (const InputError&) {
    return {Math::Kind::verbatim, truncate_text(text)};
  }
}

Math Typesetter::typeset_identifier(std::string_view name) const {
  if (ambiguous_names_.contains(name)) return {Math::Kind::verbatim, truncate_text(name)};
  return typeset_name(name);
}

Math Typesetter::typeset_range(const syntax::Range& range) {
  const Math infinity{Math::Kind::upright, "∞"};
  return make_brackets(join_math({range.lower ? typeset_expression(*range.lower)
                                              : make_row({make_symbol("−"), infinity}),
                                  range.upper ? typeset_expression(*range.upper) : infinity}),
                       range.lower_open || !range.lower ? "(" : "[",
                       range.upper_open || !range.upper ? ")" : "]");
}

Math Typesetter::typeset_declaration(const std::vector<std::string>& names,
                                     const Line& declaration) {
  std::vector<Math> variables;
  variables.reserve(names.size());
  for (const std::string& name : names) variables.push_back(typeset_identifier(name));
  const auto& range = declaration.range;
  const Math named_set =
      typeset_identifier(declaration.domain ? declaration.domain->get_raw_text() : "X");
  const Math domain = declaration.is_family ? make_variable("X") : named_set;
  const Math arrow = make_symbol("→");
  const Math subject =
      make_row({join_math(variables),
                declaration.is_family ? make_row({make_symbol(":"), named_set, arrow}) : Math()});
  const Math member = declaration.is_family ? Math() : make_symbol("∈");
  const Math values = range ? typeset_range(*range) : Math{Math::Kind::upright, "ℝ"};
  const Math integers{Math::Kind::upright, "ℤ"};
  if (declaration.kind == Kind::reward || declaration.kind == Kind::dist)
    used_builtins_.insert("function");
  switch (declaration.kind) {
    case Kind::reward: {
      const Math functions = make_row({domain, arrow, values});
      return make_row({subject, declaration.is_family ? make_brackets(functions)
                                                      : make_row({make_symbol(":"), functions})});
    }
    case Kind::dist:
      used_builtins_.insert("dist");
      return make_row({subject,
                       member,
                       {Math::Kind::upright, "𝒫"},
                       make_brackets(domain),
                       range ? make_row({make_words(" with masses in "), values}) : Math()});
    case Kind::pool:
    case Kind::integer: {
      const Math all =
          declaration.kind == Kind::integer
              ? integers
              : add_subscript(integers, make_row({make_symbol("≥"), typeset_number("2")}));
      return make_row({subject, member, range ? make_row({values, make_symbol("∩"), all}) : all});
    }
    case Kind::state: return make_row({subject, member, domain});
    case Kind::subset: return make_row({subject, make_symbol("⊆"), domain});
    case Kind::real: break;
  }
  return make_row({subject, member, values});
}

bool Typesetter::is_formula(const Expr& expr) {
  return translate_expression(expr).level <= Level::comparison;
}

bool Typesetter::is_bound(std::string_view name) const {
  return std::ranges::count(bound_names_, name) > 0;
}

bool Typesetter::is_builtin(std::string_view name) const {
  return !is_bound(name) && claim_.find_declaration(name) == nullptr;
}

bool Typesetter::is_set(const Expr& expr) const {
  if (expr.form == Expr::Form::set || expr.form == Expr::Form::filter || is_binary(expr, "&") ||
      is_binary(expr, "|"))
    return true;
  if (is_binary(expr, "-") || expr.form == Expr::Form::conditional)
    return is_set(*expr.parts.back()) || is_set(*expr.parts[expr.parts.size() - 2]);
  const std::string_view name = expr.form == Expr::Form::name ? expr.text : get_callee(expr);
  if (!is_builtin(name)) return !is_bound(name) && set_names_.contains(name);
  return name == "X" || name == "empty" || name == "argmax" || name == "argmin" ||
         name == "support";
}

Math Typesetter::translate_operand(const Expr& expr, Level level) {
  Notation notation = translate_expression(expr);
  return notation.level >= level ? std::move(notation.math)
                                 : make_brackets(std::move(notation.math));
}

Math Typesetter::translate_script(const Expr& expr) {
  const bool was_in_script = std::exchange(is_in_script_, true);
  Math math = translate_operand(expr);
  is_in_script_ = was_in_script;
  return math;
}

Math Typesetter::translate_list(const Arguments& entries) {
  std::vector<Math> parts;
  parts.reserve(entries.size());
  for (const syntax::ExprPtr& entry : entries) {
    parts.push_back(parts.size() < max_typeset_entries
                        ? translate_operand(*entry, Level::implication)
                        : make_symbol("…"));
    if (parts.size() > max_typeset_entries) break;
  }
  return join_math(parts);
}

Math Typesetter::translate_bound_body(const Expr& binder, Level level) {
  bound_names_.push_back(binder.text);
  Math body = translate_operand(*binder.parts.back(), level);
  bound_names_.pop_back();
  return body;
}

Math Typesetter::translate_domain(const Expr& binder, std::vector<std::string> bound_names) {
  if (bound_names.empty()) bound_names = {binder.text};
  std::vector<Math> variables;
  variables.reserve(bound_names.size());
  for (const std::string& name : bound_names) variables.push_back(typeset_identifier(name));
  const Math names = join_math(variables);
  if (binder.parts.size() == 1) return make_row({names, make_symbol("≥"), typeset_number("0")});
  if (binder.parts.size() == 2)
    return make_row(
        {names, make_symbol("∈"), translate_operand(*binder.parts[0], Level::set_operation)});
  return make_row({names,
                   make_symbol("∈"),
                   make_brackets(translate_list({binder.parts[0], binder.parts[1]}), "[", "]"),
                   make_symbol("∩"),
                   {Math::Kind::upright, "ℤ"}});
}

Typesetter::Notation Typesetter::translate_name(const std::string& name) {
  if (is_builtin(name) && name == "inf") return {{Math::Kind::upright, "∞"}};
  if (is_builtin(name) && name == "empty") return {{Math::Kind::upright, "∅"}};
  const Line* line = is_bound(name) ? nullptr : claim_.find_declaration(name);
  const bool is_current_round = is_in_step_ && line != nullptr && defines_recurrence(*line);
  return {is_current_round ? add_subscript(typeset_identifier(name), make_variable("t"))
                           : typeset_identifier(name)};
}

Typesetter::Notation Typesetter::translate_unary(const Expr& expr) {
  const Expr& operand = *expr.parts[0];
  if (expr.text == "-")
    return {make_row({make_symbol("−"), translate_operand(operand, Level::prefix_operator)}),
            Level::sum};
  if (is_binary(operand, "in")) {
    return {make_row({translate_operand(*operand.parts[0], Level::set_operation), make_symbol("∉"),
                      translate_operand(*operand.parts[1], Level::set_operation)}),
            Level::comparison};
  }
  return {make_row({make_words("not "), translate_operand(operand, Level::atom)}),
          Level::comparison};
}

std::string Typesetter::get_relation_symbol(const Expr& comparison) const {
  static const std::map<std::string_view, std::pair<const char*, const char*>> symbols{
      {"==", {"=", "="}}, {"!=", {"≠", "≠"}}, {"<", {"<", "⊊"}}, {"<=", {"≤", "⊆"}},
      {">", {">", "⊋"}},  {">=", {"≥", "⊇"}}, {"in", {"∈", "∈"}}};
  const auto match = symbols.find(comparison.text);
  if (match == symbols.end()) return "";
  const bool has_sets = is_set(*comparison.parts[0]) || is_set(*comparison.parts[1]);
  return has_sets ? match->second.second : match->second.first;
}

Typesetter::Notation Typesetter::translate_connective(const Expr& expr) {
  const Expr& left = *expr.parts[0];
  const Expr& right = *expr.parts[1];
  if (is_comparison_chain(expr)) {
    return {make_row({translate_operand(left), make_symbol(get_relation_symbol(right)),
                      translate_operand(*right.parts[1], Level::set_operation)}),
            Level::comparison};
  }
  if (expr.text == "implies" || expr.text == "iff") {
    return {make_row({translate_operand(left, Level::disjunction),
                      make_symbol(expr.text == "iff" ? "⟺" : "⟹"),
                      translate_operand(right, Level::disjunction)}),
            Level::implication};
  }
  // A reader need not know that `and` binds tighter than `or`.
  const auto translate_side = [&](const Expr& side) {
    return translate_operand(side,
                             is_binary(side, expr.text) ? Level::disjunction : Level::comparison);
  };
  return {
      make_row({translate_side(left), make_words(" " + expr.text + " "), translate_side(right)}),
      expr.text == "or" ? Level::disjunction : Level::conjunction};
}

Typesetter::Notation Typesetter::translate_product(const Expr& expr) {
  const Math left = translate_operand(*expr.parts[0], Level::product);
  Notation right = translate_expression(*expr.parts[1]);
  if (right.level < Level::prefix_operator) right = {make_brackets(right.math)};
  const char* sign = needs_multiplication_dot(left, right.math) ? "⋅" : invisible_times;
  return {make_row({left, make_symbol(sign), right.math}), std::min(right.level, Level::product)};
}

Math Typesetter::translate_fraction_part(const Expr& expr) {
  const bool is_literal_fraction = is_binary(expr, "/") && expr.depth == 2;
  return is_literal_fraction ? translate_script(expr) : translate_operand(expr);
}

Typesetter::Notation Typesetter::translate_quotient(const Expr& expr) {
  if (!is_in_script_) {
    return {{Math::Kind::fraction,
             "",
             {translate_fraction_part(*expr.parts[0]), translate_fraction_part(*expr.parts[1])}},
            Level::fraction};
  }
  // As a factor, a / b needs parentheses: a / b c could be read as a / (b c).
  return {make_row({translate_operand(*expr.parts[0], Level::product), make_symbol("/"),
                    translate_operand(*expr.parts[1], Level::power)}),
          Level::prefix_operator};
}

Typesetter::Notation Typesetter::translate_binary(const Expr& expr) {
  const Expr& left = *expr.parts[0];
  const Expr& right = *expr.parts[1];
  const auto join_operands = [&](Level left_level, const std::string& symbol, Level right_level) {
    return make_row({translate_operand(left, left_level), make_symbol(symbol),
                     translate_operand(right, right_level)});
  };
  if (const std::string relation = get_relation_symbol(expr); !relation.empty())
    return {join_operands(Level::set_operation, relation, Level::set_operation), Level::comparison};
  if (is_set(expr)) {
    const char* symbol = expr.text == "&" ? "∩" : (expr.text == "|" ? "∪" : "∖");
    const bool is_repeated = expr.text != "-" && is_binary(left, expr.text);
    return {join_operands(is_repeated ? Level::set_operation : Level::prefix_operator, symbol,
                          Level::prefix_operator),
            Level::set_operation};
  }
  if (expr.text == "+" || expr.text == "-")
    return {join_operands(Level::sum, expr.text == "+" ? "+" : "−", Level::prefix_operator),
            Level::sum};
  if (expr.text == "*") return translate_product(expr);
  if (expr.text == "/") return translate_quotient(expr);
  if (expr.text != "^") return translate_connective(expr);
  Math base = translate_operand(left, Level::atom);
  if (base.kind != Math::Kind::row)
    return {add_superscript(base, translate_script(right)), Level::power};
  base.parts.back() = add_superscript(base.parts.back(), translate_script(right));
  return {base, Level::power};
}

Typesetter::Notation Typesetter::translate_quantifier(const Expr& expr) {
  std::vector<std::string> names;
  const Expr* binder = &expr;
  // The quantifiers of `forall x, y in S` start at the same offset.
  for (; binder->parts.back()->span.begin == expr.span.begin; binder = binder->parts.back().get())
    names.push_back(binder->text);
  names.push_back(binder->text);
  const bool is_universal =
      expr.form == Expr::Form::forall || expr.form == Expr::Form::forall_value;
  const Math prefix =
      expr.form == Expr::Form::eventually
          ? make_row({make_words("for all large "), typeset_identifier(expr.text)})
          : make_row({make_symbol(is_universal ? "∀" : "∃"),
                      expr.declaration ? typeset_declaration(names, *expr.declaration)
                                       : translate_domain(*binder, names)});
  bound_names_.insert(bound_names_.end(), names.begin(), names.end());
  const Math body = translate_operand(*binder->parts.back());
  bound_names_.resize(bound_names_.size() - names.size());
  return {make_row({prefix, make_symbol(":"), body}), Level::quantifier};
}

Typesetter::Notation Typesetter::translate_expression(const Expr& expr) {
  switch (expr.form) {
    case Expr::Form::number: {
      const bool has_exponent = expr.text.find_first_of("eE") != std::string::npos;
      return {typeset_number(expr.text), has_exponent ? Level::product : Level::atom};
    }
    case Expr::Form::name: return translate_name(expr.text);
    case Expr::Form::unary: return translate_unary(expr);
    case Expr::Form::binary: return translate_binary(expr);
    case Expr::Form::call: return translate_call(expr);
    case Expr::Form::index:
      return {
          add_subscript(typeset_identifier(expr.parts[0]->text), translate_script(*expr.parts[1]))};
    case Expr::Form::list: return {make_brackets(translate_list(expr.parts))};
    case Expr::Form::set: return {make_brackets(translate_list(expr.parts), "{", "}")};
    case Expr::Form::conditional:
      return {make_brackets(
          make_row({translate_operand(*expr.parts[1], Level::comparison), make_words(" if "),
                    translate_operand(*expr.parts[0], Level::implication), make_words(", else "),
                    translate_operand(*expr.parts[2], Level::comparison)}))};
    case Expr::Form::tabulate:
      used_builtins_.insert("tabulate");
      return {make_brackets(
          make_row({translate_domain(expr), make_symbol("↦"), translate_bound_body(expr)}))};
    case Expr::Form::filter:
      return {make_brackets(
          make_row({translate_domain(expr), make_symbol(":"), translate_bound_body(expr)}), "{",
          "}")};
    case Expr::Form::fold:
    case Expr::Form::limit: return translate_binder_call("", expr);
    case Expr::Form::forall:
    case Expr::Form::exists:
    case Expr::Form::eventually:
    case Expr::Form::forall_value:
    case Expr::Form::exists_value: break;
  }
  return translate_quantifier(expr);
}

}  // namespace trilemma::reports
