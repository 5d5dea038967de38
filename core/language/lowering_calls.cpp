#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/language/lowering.hpp"
#include "core/messages/claim_messages.hpp"

namespace trilemma {

const std::map<std::string, std::string_view>& prelude_files();

namespace {

using syntax::Expr;

/// The operations that a claim calls by name. `min` and `max` are in both maps.
struct NamedOperations {
  std::map<std::string, Op> functions;
  /// argmin(f) is lowered to argmax(-f).
  std::map<std::string, Op> reductions{{"argmin", Op::argmax}};
};

const NamedOperations& get_named_operations() {
  static const NamedOperations named_operations = [] {
    NamedOperations result;
    for (const Operation& operation : operation_table) {
      if (operation.name.empty()) continue;
      (operation.category == OpCategory::reduction ? result.reductions : result.functions)
          .emplace(operation.name, operation.op);
    }
    return result;
  }();
  return named_operations;
}

const std::map<std::string, const syntax::Line*>& get_prelude() {
  static const Source source{"prelude", std::string(prelude_files().at("prelude"))};
  static const syntax::File file = syntax::parse_file(source);
  static const auto by_name = [] {
    std::map<std::string, const syntax::Line*> lines;
    for (const auto& line : file.models.at(0).lines)
      lines.emplace(line.names[0].get_raw_text(), &line);
    return lines;
  }();
  return by_name;
}

void check_argument_count(const Expr& call, std::size_t expected_count) {
  if (call.parts.size() - 1 != expected_count)
    call.span.throw_error(describe_argument_count(call, expected_count));
}

}  // namespace

const std::vector<std::string>& Lowering::get_builtin_names() {
  static const auto names = [] {
    std::vector<std::string> all{"X",      "empty",  "large",  "product", "lim",
                                 "liminf", "limsup", "sample", "mean",    "prob"};
    for (const auto& entry : get_named_operations().functions) all.push_back(entry.first);
    for (const auto& entry : get_named_operations().reductions) all.push_back(entry.first);
    for (const auto& entry : get_prelude()) all.push_back(entry.first);
    return all;
  }();
  return names;
}

bool Lowering::is_builtin(const std::string& name) {
  return std::ranges::count(get_builtin_names(), name) > 0;
}

NodeId Lowering::lower_call(const Expr& expr) {
  const Expr& callee = *expr.parts[0];
  const std::string& name = callee.text;
  if (callee.form != Expr::Form::name) return lower_application(expr);
  const std::vector<syntax::ExprPtr> operands(expr.parts.begin() + 1, expr.parts.end());
  const Span& location = get_error_span(expr);
  const auto has_binder = [&](Expr::Form form) {
    return operands.size() == 1 && operands[0]->form == form;
  };
  const bool is_limit = name == "lim" || name == "liminf" || name == "limsup";
  if (is_limit && has_binder(Expr::Form::limit)) return lower_limit(expr);
  if ((name == "sum" || name == "product" || name == "min" || name == "max") &&
      has_binder(Expr::Form::fold))
    return lower_fold(expr);
  // A user-defined number named `rate` or `M` does not shadow the builtin in rate(p, S).
  const auto value = find_value(name);
  const bool is_applicable =
      value && (get_node_type(*value) == Type::function || get_node_type(*value) == Type::family);
  if (value && (!is_builtin(name) || (is_applicable && operands.size() == 1))) {
    return lower_application(expr);
  }
  if (const Global* global = find_global(name); global != nullptr && global->function != nullptr) {
    return expand_definition(*global->function, expr, {{}, global->position, nullptr});
  }
  if (get_prelude().contains(name))
    return expand_definition(*get_prelude().at(name), expr, {{}, 0, &location});
  if (name == "large")
    location.throw_error("large(...) can only be assumed, alone or joined by 'and'");
  if (is_limit) location.throw_error(fmt::format("write {}(n -> inf: ...)", name));
  if (name == "product") location.throw_error("write product(i in S: ...)");
  if (name == "sample" || name == "mean" || name == "prob") {
    check_argument_count(expr, name == "sample" ? 2 : 1);
    return name == "sample" ? lower_sample(expr) : lower_mean(expr);
  }
  const auto& [functions, reductions] = get_named_operations();
  if (reductions.contains(name) && (operands.size() == 1 || !functions.contains(name))) {
    check_argument_count(expr, 1);
    return lower_reduction(name, *operands[0], location);
  }
  if (!functions.contains(name)) {
    if (is_builtin(name)) return lower_application(expr);
    throw_unknown_name(callee);
  }
  return lower_primitive(get_operation(functions.at(name)), expr);
}

NodeId Lowering::lower_primitive(const Operation& primitive, const Expr& call) {
  const std::vector<syntax::ExprPtr> operands(call.parts.begin() + 1, call.parts.end());
  const Span& location = get_error_span(call);
  if (is_one_of(primitive.op, {Op::min, Op::max}) && operands.size() > 2) {
    NodeId result = lower_expression(*operands[0]);
    for (const auto& operand : operands) {
      const NodeId next = lower_pointwise(primitive.op, {operands[0], operand}, location);
      result = builder_.add_node(primitive.op, std::max(get_node_type(result), get_node_type(next)),
                                 {result, next}, location);
    }
    return result;
  }
  check_argument_count(call, primitive.arity);
  if (is_pointwise(primitive.op)) return lower_pointwise(primitive.op, operands, location);
  if (primitive.op == Op::normalize)
    return builder_.add_normalization(lower_expression(*operands[0], Type::function), location);
  if (primitive.category == OpCategory::long_run) {
    const NodeId loop = lower_loop_name(*operands[0]);
    if (claim_.graph[loop].op == Op::component) {
      if (primitive.op == Op::limit) return add_sequence_limit(loop, location);
      location.throw_error(fmt::format(
          "'{}' needs a loop on X that is neither random nor coupled to a later one; write a limit "
          "such as limsup(t -> inf: q[t](S)^(1/t))",
          primitive.name));
    }
  }
  std::vector<NodeId> args;
  for (std::size_t i = 0; i < primitive.arity; ++i) {
    const TypePattern pattern = primitive.parameter_types[i];
    const NodeId arg = lower_expression(*operands[i], get_fixed_type(pattern).value());
    args.push_back(pattern == TypePattern::distribution ? builder_.add_normalization(arg, location)
                                                        : arg);
  }
  return builder_.add_node(primitive.op, get_fixed_type(primitive.result).value(), args, location);
}

NodeId Lowering::lower_application(const Expr& expr) {
  const Span& location = get_error_span(expr);
  const NodeId function = lower_expression(*expr.parts[0]);
  if (get_node_type(function) == Type::number)
    location.throw_error("a number takes no arguments; a product needs '*'");
  if (get_node_type(function) == Type::family) {
    if (expr.parts.size() != 2) location.throw_error("an entry of a family u is written u(i)(x)");
    const NodeId element = builder_.convert_domain(lower_expression(*expr.parts[1], Type::state),
                                                   claim_.graph[function].domain, location);
    return builder_.add_node(Op::family_member, Type::function, {function, element}, location, 0,
                             "", 0);
  }
  convert_node(function, Type::function, get_error_span(*expr.parts[0]));
  check_argument_count(expr, 1);
  const NodeId argument = lower_expression(*expr.parts[1]);
  if (get_node_type(argument) == Type::set)
    return builder_.add_node(Op::sum_over, Type::number, {function, argument}, location);
  return builder_.add_node(Op::at, Type::number,
                           {function, lower_expression(*expr.parts[1], Type::state)}, location);
}

NodeId Lowering::lower_reduction(const std::string& name, const Expr& operand,
                                 const Span& location) {
  const bool restricted = is_binary(operand, "on");
  NodeId function = lower_expression(restricted ? *operand.parts[0] : operand, Type::function);
  const NodeId set = restricted ? lower_expression(*operand.parts[1], Type::set)
                                : builder_.add_node(Op::all_states, Type::set, {}, location, 0, "",
                                                    claim_.graph[function].domain);
  function = builder_.convert_domain(function, claim_.graph[set].domain, location);
  if (name == "argmin")
    function = builder_.add_node(Op::negate, Type::function, {function}, location);
  const Op op = get_named_operations().reductions.at(name);
  return builder_.add_node(op, get_fixed_type(get_operation(op).result).value(), {function, set},
                           location);
}

NodeId Lowering::expand_definition(const syntax::Line& function, const Expr& call, Scope scope) {
  check_argument_count(call, function.names.size() - 1);
  const bool in_prelude = scope.caller != nullptr;
  std::vector<NodeId> args;
  for (std::size_t i = 1; i < call.parts.size(); ++i) {
    const Expr& operand = *call.parts[i];
    const std::string_view parameter = function.names[i].get_raw_text();
    if (!in_prelude) {
      args.push_back(lower_expression(operand));
    } else if (parameter == "z") {
      args.push_back(lower_numeric(operand));
    } else {
      args.push_back(lower_expression(operand, parameter == "S" ? Type::set : Type::function));
      scope.domain = std::max(scope.domain, claim_.graph[args.back()].domain);
    }
  }
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (in_prelude && function.names[i + 1].get_raw_text() != "z")
      args[i] = builder_.convert_domain(args[i], scope.domain, *scope.caller);
    scope.locals.push_back({std::string(function.names[i + 1].get_raw_text()), args[i]});
  }
  const std::pair key{&function, args};
  if (const auto match = expansions_.find(key); match != expansions_.end()) return match->second;
  Scope outer = std::exchange(scope_, std::move(scope));
  auto outer_lowered = std::exchange(lowered_, {});
  const NodeId node = lower_expression(*function.value);
  lowered_ = std::move(outer_lowered);
  scope_ = std::move(outer);
  expansions_[key] = node;
  // A synonym has the node of the operation itself.
  if (in_prelude && call.parts[0]->text != "ln")
    claim_.prelude_calls.try_emplace(node, PreludeCall{call.parts[0]->text, args});
  return node;
}

}  // namespace trilemma
