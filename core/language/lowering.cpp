#include "core/language/lowering.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/language/limits.hpp"
#include "core/messages/claim_messages.hpp"

namespace trilemma {
namespace {

using syntax::Expr;
using Form = Expr::Form;

bool is_numeric(Type type) { return type == Type::number || type == Type::function; }

}  // namespace

void Lowering::add_global(const Span& name, Global global) {
  global.position = globals_.size();
  if (name.get_raw_text() == "X" || name.get_raw_text() == "empty" ||
      !globals_.try_emplace(std::string(name.get_raw_text()), global).second) {
    name.throw_error(fmt::format("'{}' is already defined", name.get_raw_text()));
  }
}

void Lowering::define_name(const Span& name, NodeId node) { add_global(name, {0, node, nullptr}); }
void Lowering::define_name(const syntax::Line& function) {
  add_global(function.names[0], {0, 0, &function});
}

const Span& Lowering::get_error_span(const Expr& expr) const {
  return scope_.caller != nullptr ? *scope_.caller : expr.span;
}

const Lowering::Global* Lowering::find_global(const std::string& name) const {
  const auto match = globals_.find(name);
  return match != globals_.end() && match->second.position < scope_.visible_global_count
             ? &match->second
             : nullptr;
}

std::optional<NodeId> Lowering::find_value(const std::string& name) const {
  for (auto local = scope_.locals.rbegin(); local != scope_.locals.rend(); ++local) {
    if (local->name == name) return local->node;
  }
  const Global* global = find_global(name);
  if (global == nullptr || global->function != nullptr) return std::nullopt;
  return global->node;
}

NodeId Lowering::convert_node(NodeId node, Type expected_type, const Span& location) {
  if (get_node_type(node) == expected_type) return node;
  if (get_node_type(node) != Type::number ||
      (expected_type != Type::function && expected_type != Type::family))
    location.throw_error(describe_type_mismatch(expected_type, get_node_type(node)));
  return builder_.add_node(Op::constant, expected_type, {node}, location);
}

NodeId Lowering::lower_expression(const Expr& expr, Type expected_type) {
  return convert_node(lower_expression(expr), expected_type, get_error_span(expr));
}

NodeId Lowering::lower_expression(const Expr& expr) {
  // The middle of a chained comparison is visited twice, so without this cache the work would
  // double with each level.
  if (const auto match = lowered_.find(&expr); match != lowered_.end()) return match->second;
  if (++depth_ > 2 * limits::max_graph_depth)
    get_error_span(expr).throw_error(describe_limit(InputLimit::definition_depth));
  if (++terms_read_ > limits::max_expanded_terms)
    get_error_span(expr).throw_error(describe_limit(InputLimit::expanded_terms));
  const NodeId node = lower_form(expr);
  if (scope_.caller == nullptr) claim_.source_text.try_emplace(node, quote_term(expr));
  if (observer_ != nullptr && scope_.caller == nullptr) observer_->on_expression(expr, node);
  lowered_[&expr] = node;
  if (--depth_ == 0) lowered_.clear();
  return node;
}

NodeId Lowering::add_literal(const std::string& text, const Span& location) {
  if (exceeds_digit_limit(text)) location.throw_error(describe_limit(InputLimit::digits));
  return builder_.add_node(Op::literal, Type::number, {}, location, 0, text);
}

NodeId Lowering::add_negation(NodeId formula, const Span& location) {
  return builder_.add_node(Op::negation, Type::formula, {formula}, location);
}

NodeId Lowering::lower_form(const Expr& expr) {
  const Span& location = get_error_span(expr);
  switch (expr.form) {
    case Form::number: return add_literal(expr.text, location);
    case Form::name: return lower_name(expr);
    case Form::unary:
      if (expr.text == "-") return lower_pointwise(Op::negate, expr.parts, location);
      return add_negation(lower_expression(*expr.parts[0], Type::formula), location);
    case Form::binary: return lower_binary(expr);
    case Form::call: return lower_call(expr);
    case Form::index: return lower_index(expr);
    case Form::list: return lower_list(expr);
    case Form::set: {
      std::optional<NodeId> set;
      for (const auto& member : expr.parts) {
        const NodeId singleton_node = builder_.add_node(
            Op::singleton, Type::set, {lower_expression(*member, Type::state)}, location);
        set = set ? builder_.add_node(Op::unite, Type::set, {*set, singleton_node}, location)
                  : singleton_node;
      }
      return set ? *set : builder_.add_node(Op::no_states, Type::set, {}, location);
    }
    case Form::conditional: return lower_conditional(expr);
    case Form::tabulate:
    case Form::filter:
    case Form::forall:
    case Form::exists:
    case Form::eventually: break;
    case Form::forall_value:
    case Form::exists_value: return lower_value_quantifier(expr);
    case Form::fold: location.throw_error("'i in S: ...' belongs inside sum, product, min or max");
    case Form::limit: location.throw_error("'n -> inf: ...' belongs inside lim, liminf or limsup");
  }
  return lower_binder(expr);
}

NodeId Lowering::lower_name(const Expr& expr) {
  const Span& location = get_error_span(expr);
  if (const auto node = find_value(expr.text)) {
    // In a step, the name of another loop is its value in the same round.
    const bool is_in_step = step_ && scope_.visible_global_count == SIZE_MAX;
    return is_in_step && get_node_type(*node) == Type::loop
               ? add_round(*node, step_->round, location)
               : *node;
  }
  if (expr.text == "X") {
    return builder_.add_node(Op::all_states, Type::set, {}, location, 0, "",
                             scope_.caller != nullptr ? scope_.domain : 0);
  }
  if (expr.text == "pi" || expr.text == "π") {
    if (!is_defined(expr.text)) return builder_.add_node(Op::pi, Type::number, {}, location);
  }
  if (expr.text == "empty") return builder_.add_node(Op::no_states, Type::set, {}, location);
  if (expr.text == "inf") return builder_.add_node(Op::infinity, Type::number, {}, location);
  throw_unknown_name(expr);
}

NodeId Lowering::lower_numeric(const Expr& expr) {
  const NodeId node = lower_expression(expr);
  return is_numeric(get_node_type(node)) ? node
                                         : convert_node(node, Type::number, get_error_span(expr));
}

NodeId Lowering::lower_pointwise(Op op, const std::vector<syntax::ExprPtr>& operands,
                                 const Span& location) {
  std::vector<NodeId> args;
  Type result = Type::number;
  for (const auto& operand : operands) {
    args.push_back(lower_numeric(*operand));
    if (get_node_type(args.back()) == Type::function) result = Type::function;
  }
  return builder_.add_node(op, result, args, location);
}

NodeId Lowering::lower_comparison(const std::string& relation, NodeId left, NodeId right,
                                  const Span& location) {
  const Type left_type = get_node_type(left);
  const Type right_type = get_node_type(right);
  const Type common = left_type == Type::number ? right_type : left_type;
  const bool are_compatible =
      left_type == right_type || ((left_type == Type::number || right_type == Type::number) &&
                                  (common == Type::function || common == Type::family));
  if (!are_compatible || common == Type::formula || common == Type::loop ||
      (common == Type::state && relation != "==" && relation != "!=")) {
    location.throw_error(describe_invalid_comparison(relation, left_type, right_type));
  }
  if (relation == "!=")
    return add_negation(lower_comparison("==", left, right, location), location);
  if (relation == ">") return lower_comparison("<", right, left, location);
  if (relation == ">=") return lower_comparison("<=", right, left, location);
  if (common == Type::set && relation != "==") {
    const NodeId difference =
        builder_.add_node(Op::set_subtract, Type::set, {left, right}, location);
    const NodeId is_subset = lower_comparison(
        "==", difference, builder_.add_node(Op::no_states, Type::set, {}, location), location);
    if (relation == "<=") return is_subset;
    return builder_.add_node(Op::conjunction, Type::formula,
                             {is_subset, lower_comparison("!=", left, right, location)}, location);
  }
  const Op op = relation == "==" ? Op::equal : (relation == "<" ? Op::less : Op::less_equal);
  return builder_.add_node(
      op, Type::formula,
      {convert_node(left, common, location), convert_node(right, common, location)}, location);
}

NodeId Lowering::lower_binary(const Expr& expr) {
  static const std::map<std::string, Op> arithmetic{{"+", Op::add},
                                                    {"-", Op::subtract},
                                                    {"*", Op::multiply},
                                                    {"/", Op::divide},
                                                    {"^", Op::power}};
  static const std::map<std::string, Op> set_operators{
      {"&", Op::intersect}, {"|", Op::unite}, {"-", Op::set_subtract}};
  const std::string& word = expr.text;
  const Expr& left = *expr.parts[0];
  const Expr& right = *expr.parts[1];
  const Span& location = get_error_span(expr);
  if (word == "on") location.throw_error("'f on S' belongs inside sum, min, max, argmin or argmax");
  if (word == "in") {
    return builder_.add_node(
        Op::member, Type::formula,
        {lower_expression(left, Type::state), lower_expression(right, Type::set)}, location);
  }
  if (word == "iff") {
    const NodeId a = lower_expression(left, Type::formula);
    const NodeId b = lower_expression(right, Type::formula);
    const auto add_implication = [&](NodeId premise, NodeId conclusion) {
      return builder_.add_node(Op::disjunction, Type::formula,
                               {add_negation(premise, location), conclusion}, location);
    };
    return builder_.add_node(Op::conjunction, Type::formula,
                             {add_implication(a, b), add_implication(b, a)}, location);
  }
  if (word == "and" || word == "or" || word == "implies") {
    const NodeId first = lower_expression(left, Type::formula);
    return builder_.add_node(word == "and" ? Op::conjunction : Op::disjunction, Type::formula,
                             {word == "implies" ? add_negation(first, location) : first,
                              lower_expression(right, Type::formula)},
                             location);
  }
  const NodeId first = lower_expression(left);
  if (set_operators.contains(word) && (word != "-" || get_node_type(first) == Type::set)) {
    return builder_.add_node(
        set_operators.at(word), Type::set,
        {lower_expression(left, Type::set), lower_expression(right, Type::set)}, location);
  }
  if (arithmetic.contains(word)) return lower_pointwise(arithmetic.at(word), expr.parts, location);
  const NodeId comparison = lower_comparison(word, first, lower_expression(right), location);
  if (scope_.caller == nullptr) {
    claim_.comparison_side_texts.try_emplace(
        word == "!=" ? claim_.graph[comparison].args[0] : comparison, quote_sides(expr));
  }
  return comparison;
}

NodeId Lowering::lower_conditional(const Expr& expr) {
  const NodeId condition = lower_expression(*expr.parts[0], Type::formula);
  Type result = get_node_type(lower_expression(*expr.parts[1]));
  const Type other = get_node_type(lower_expression(*expr.parts[2]));
  if (result == Type::number && other == Type::function) result = other;
  if (result == Type::loop)
    get_error_span(expr).throw_error("'if' cannot choose between loops, only between their rounds");
  if (other == Type::formula && result != other) {
    get_error_span(expr).throw_error(
        "'else' reaches as far right as it can, so this 'if' needs enclosing brackets");
  }
  return builder_.add_node(Op::choose, result,
                           {condition, lower_expression(*expr.parts[1], result),
                            lower_expression(*expr.parts[2], result)},
                           get_error_span(expr));
}

std::optional<std::pair<int, Span>> Lowering::get_literal_length(Domain domain) const {
  const auto match = literal_lengths_.find(domain);
  return match == literal_lengths_.end() ? std::nullopt : std::optional(match->second);
}

void Lowering::record_list_length(const Expr& list, Domain domain) {
  const auto length = static_cast<int>(list.parts.size());
  if (length < 1 || length > (domain == 0 ? limits::max_claim_states : limits::max_index_size))
    list.span.throw_error(describe_limit(InputLimit::list_length));
  const int first_length =
      literal_lengths_.try_emplace(domain, length, list.span).first->second.first;
  if (first_length != length) list.span.throw_error(describe_length_mismatch(length, first_length));
}

NodeId Lowering::lower_list(const Expr& expr) {
  const Domain domain = scope_.domain;
  record_list_length(expr, domain);
  std::vector<NodeId> entries;
  entries.reserve(expr.parts.size());
  for (const auto& entry : expr.parts) entries.push_back(lower_expression(*entry, Type::number));
  return builder_.add_node(Op::list, Type::function, entries, expr.span, 0, "", domain);
}

NodeId Lowering::lower_distribution(const Expr& expr, const Span& location) {
  const NodeId value = lower_expression(expr);
  if (observer_ != nullptr) observer_->on_distribution(value, expr.span);
  return builder_.add_normalization(convert_node(value, Type::function, expr.span), location);
}

NodeId Lowering::lower_value(const Expr& expr, NodeId variable, const Span& location) {
  const Node declared = claim_.graph[variable];
  const auto lower_member = [&](const Expr& member, Type type, Domain domain) {
    scope_.domain = domain;
    const NodeId value = builder_.is_distribution(variable) ? lower_distribution(member, location)
                                                            : lower_expression(member, type);
    scope_.domain = 0;
    require_deterministic(value, member.span);
    return builder_.convert_domain(value, domain, member.span);
  };
  if (declared.type != Type::family) return lower_member(expr, declared.type, declared.domain);
  if (expr.form != Form::list)
    expr.span.throw_error("the value of a family is a list of its members, as in [[1, 2], [3, 4]]");
  record_list_length(expr, declared.domain);
  std::vector<NodeId> members;
  members.reserve(expr.parts.size());
  for (const auto& member : expr.parts) members.push_back(lower_member(*member, Type::function, 0));
  return builder_.add_node(Op::stack, Type::family, members, location, 0, "", declared.domain);
}

NodeId Lowering::add_declared_variable(const syntax::Line& declaration, const std::string& name,
                                       const Span& location) {
  const Type type = get_type(declaration.kind);
  Domain domain = 0;
  if (const std::optional<Span>& set = declaration.domain) {
    const std::vector<std::string>& names = claim_.graph.domain_names;
    const auto match = std::ranges::find(names, set->get_raw_text());
    if (match == names.end()) set->throw_error(describe_unknown_domain(*set, names));
    if (type == Type::number || (declaration.is_family && type != Type::function))
      set->throw_error(describe_invalid_domain(name, declaration.is_family));
    domain = static_cast<Domain>(match - names.begin());
  }
  const NodeId variable =
      builder_.add_variable(name, declaration.is_family ? Type::family : type, location, domain);
  if (declaration.kind == Kind::dist) builder_.mark_distribution(variable);
  return variable;
}

std::vector<NodeId> Lowering::lower_bounds(const syntax::Range& range, NodeId variable) {
  if (get_node_type(variable) == Type::state || get_node_type(variable) == Type::set)
    range.span.throw_error("a state or subset takes no range; use 'assume'");
  std::vector<NodeId> bounds;
  const auto add_bound = [&](const syntax::ExprPtr& end, const char* relation) {
    if (!end) return;
    const NodeId value = lower_expression(*end, Type::number);
    bounds.push_back(lower_comparison(relation, variable, value, range.span));
  };
  add_bound(range.lower, range.lower_open ? ">" : ">=");
  add_bound(range.upper, range.upper_open ? "<" : "<=");
  return bounds;
}

NodeId Lowering::substitute_variable(NodeId root, Slot slot, NodeId replacement,
                                     const Span& location) {
  std::map<NodeId, NodeId> copies;
  const NodeId result = builder_.substitute_variable(root, slot, replacement, location, copies);
  for (const auto& pair : copies) {
    const auto copy_entry = [&pair](auto& table) {
      if (const auto entry = table.find(pair.first); entry != table.end())
        table.try_emplace(pair.second, entry->second);
    };
    copy_entry(claim_.source_text);
    copy_entry(claim_.comparison_side_texts);
  }
  return result;
}

}  // namespace trilemma
