#include "core/claim_files/ambiguity_checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/claim_files/ambiguous_syntax.hpp"

namespace trilemma {
namespace {

using syntax::Expr;
using syntax::is_binary;
using Form = Expr::Form;

/// Messages quote a subexpression only up to this length.
constexpr std::size_t max_quoted_length = 40;

std::string quote_expression(const Expr& expr) {
  return expr.span.get_normalized_text(max_quoted_length);
}

/// The value in doubles of a term that has only literals, arithmetic and elementary functions.
/// `operation_count` limits the operations, since shared definitions can double them on each line.
std::optional<double> get_constant(const Graph& graph, NodeId id, int& operation_count) {
  const Node& node = graph[id];
  if (node.op == Op::literal) {
    double value = 0;
    const char* text = node.text.data();
    const bool is_valid = std::from_chars(text, text + node.text.size(), value).ec == std::errc();
    return is_valid ? std::optional(value) : std::nullopt;
  }
  if (!is_pointwise(node.op) || operation_count-- <= 0) return std::nullopt;
  std::vector<double> args;
  for (const NodeId arg : node.args) {
    const auto value = get_constant(graph, arg, operation_count);
    if (!value || !std::isfinite(*value)) return std::nullopt;
    args.push_back(*value);
  }
  if (node.op == Op::negate) return -args[0];
  if (node.op == Op::add) return args[0] + args[1];
  if (node.op == Op::subtract) return args[0] - args[1];
  if (node.op == Op::multiply) return args[0] * args[1];
  if (node.op == Op::divide) return args[0] / args[1];
  if (node.op == Op::power) return std::pow(args[0], args[1]);
  if (node.op == Op::exp) return std::exp(args[0]);
  if (node.op == Op::log) return std::log(args[0]);
  if (node.op == Op::sqrt) return std::sqrt(args[0]);
  return std::nullopt;
}

/// A value within rounding error of an integer is returned as that integer.
std::optional<double> get_range_end(const Graph& graph, NodeId id) {
  int operation_count = 100;
  const auto value = get_constant(graph, id, operation_count);
  if (!value || !std::isfinite(*value)) return std::nullopt;
  const double integer = std::round(*value);
  return std::abs(*value - integer) <= 1e-14 * std::abs(integer) ? integer : *value;
}

bool is_signed_literal(const Graph& graph, const Node& node) {
  return (node.op == Op::negate ? graph[node.args[0]] : node).op == Op::literal;
}

/// The name of a called function does not count.
bool contains_name(const Expr& expr) {
  const bool is_call = expr.form == Form::call;
  return expr.form == Form::name || (expr.form > Form::binary && !is_call) ||
         std::any_of(expr.parts.begin() + (is_call ? 1 : 0), expr.parts.end(),
                     [](const auto& part) { return contains_name(*part); });
}

/// Refuses a constant range without integers, unless it is empty because of a named bound, as 1..n
/// is where n is defined as 0.
void check_constant_range(const Expr& binder, std::optional<double> first,
                          std::optional<double> last) {
  if (!first || !last || std::ceil(*first) <= *last) return;
  if (*first >= *last && (contains_name(*binder.parts[0]) || contains_name(*binder.parts[1])))
    return;
  binder.span.throw_error(fmt::format(
      "under a quantifier, a..b ranges over integers from a up to b, and this range has none; put "
      "the smaller end first, or declare '{}real {} in [a, b]' for real numbers",
      binder.form == Form::exists ? "exists " : "", binder.text));
}

/// Whether the number is written 1 or 1 / size(...), as the uniform distribution is.
bool is_uniform_spelling(const Graph& graph, const Node& node) {
  if (node.op != Op::divide) return node.op == Op::literal && node.text == "1";
  const Node& divisor = graph[node.args[1]];
  return divisor.op == Op::sum_over && graph[divisor.args[0]].op == Op::indicator;
}

[[noreturn]] void fail_number_as_distribution(const Span& location) {
  location.throw_error(fmt::format(
      "the number {0} is read as the uniform distribution; write [{0}, 1 - ({0})] for a "
      "distribution on two states, or 1 for the uniform one",
      location.get_normalized_text(max_quoted_length)));
}

}  // namespace

bool reaches_node(const Graph& graph, NodeId root, const std::function<bool(const Node&)>& is_match,
                  const std::function<bool(const Node&)>& is_traversed) {
  std::set<NodeId> visited{root};
  for (std::vector<NodeId> stack{root}; !stack.empty();) {
    const Node& node = graph[stack.back()];
    stack.pop_back();
    if (is_match(node)) return true;
    if (!is_traversed(node)) continue;
    for (const NodeId arg : node.args) {
      if (visited.insert(arg).second) stack.push_back(arg);
    }
  }
  return false;
}

Type AmbiguityChecker::get_type(const Expr& expr) const {
  const NodeId node = lowering_.get_node(expr);
  return claim_.graph[node].type;
}

const Variable* AmbiguityChecker::find_declared(NodeId node) const {
  const auto found = std::ranges::find(claim_.variables, node, &Variable::node);
  return found == claim_.variables.end() ? nullptr : &*found;
}

bool AmbiguityChecker::is_declared_as(NodeId node, Kind kind) const {
  const Variable* variable = find_declared(node);
  return variable != nullptr && variable->kind == kind;
}

const Variable* AmbiguityChecker::find_dependency(NodeId node, Kind kind) const {
  const auto found = std::ranges::find_if(claim_.variables, [&](const Variable& variable) {
    return variable.kind == kind && claim_.graph[node].depends_on(variable.slot);
  });
  return found == claim_.variables.end() ? nullptr : &*found;
}

bool AmbiguityChecker::is_round_index(NodeId variable) const {
  const Node& node = claim_.graph[variable];
  return node.op == Op::variable && round_slots_.contains(node.slot);
}

bool AmbiguityChecker::compares_functions(const Expr& formula) const {
  if (formula.form != Form::unary && formula.form != Form::binary) return false;
  const auto is_distribution = [this](const auto& side) {
    const NodeId node = lowering_.get_node(*side);
    const Op op = claim_.graph[node].op;
    return is_declared_as(node, Kind::dist) || op == Op::normalize || op == Op::curate ||
           op == Op::best_of || op == Op::round || op == Op::limit || op == Op::term ||
           op == Op::absorption;
  };
  // Two distributions are equal or differ as wholes.
  if ((is_binary(formula, "==") || is_binary(formula, "!=")) &&
      std::ranges::all_of(formula.parts, is_distribution))
    return false;
  return std::ranges::any_of(formula.parts, [this](const auto& part) {
    const Type type = get_type(*part);
    return type == Type::function || (type == Type::formula && compares_functions(*part));
  });
}

void AmbiguityChecker::check_expression(const Expr& expr, NodeId node) {
  syntax::check_spelling(expr);
  if (expr.form == Form::index && claim_.graph[node].op != Op::variable) {
    const std::vector<Slot>& slots = claim_.graph[claim_.graph[node].args[1]].free_slots;
    round_slots_.insert(slots.begin(), slots.end());
  }
  if (expr.form == Form::conditional && claim_.graph[node].type == Type::function)
    check_conditional(expr);
  if (expr.form == Form::call) {
    check_conditional_bar(expr, node);
    check_builtin_call(expr);
  }
}

void AmbiguityChecker::check_conditional(const Expr& conditional) const {
  if (!compares_functions(*conditional.parts[0])) return;
  conditional.parts[0]->span.throw_error(
      "this condition compares functions at all states at once; write [x in X: if f(x) > 0 then "
      "...] to choose state by state, or 'if (forall x in X: f(x) > 0) then ...' to choose once");
}

void AmbiguityChecker::check_conditional_bar(const Expr& call, NodeId node) const {
  const Node sum = claim_.graph[node];
  if (sum.op != Op::sum_over || is_declared_as(sum.args[0], Kind::reward)) return;
  for (const auto& argument : call.parts) {
    if (!is_binary(*argument, "|") || argument->is_parenthesized ||
        lowering_.get_node(*argument) != sum.args[1])
      continue;
    const auto spelling = claim_.source_text.find(sum.args[0]);
    argument->span.throw_error(fmt::format(
        "'|' is a union, not a conditional probability; write condition({0}, {2})({1}) for the "
        "conditional probability, or {0}(({1} | {2})) for the union",
        spelling == claim_.source_text.end() ? "p" : spelling->second,
        quote_expression(*argument->parts[0]), quote_expression(*argument->parts[1])));
  }
}

void AmbiguityChecker::check_distribution(NodeId value, const Span& location) const {
  if (claim_.graph[value].type == Type::number && find_dependency(value, Kind::real) != nullptr)
    fail_number_as_distribution(location);
}

void AmbiguityChecker::check_aggregated_operand(const Expr& operand) const {
  const NodeId node = lowering_.get_node(operand);
  if (claim_.graph[node].type != Type::number) return;
  if (operand.form == Form::conditional) check_conditional(operand);
  const Variable* state = find_dependency(node, Kind::state);
  if (state == nullptr) return;
  operand.span.throw_error(fmt::format(
      "this is one number, the value at the declared state '{0}'; write [{0} in X: {1}] to range "
      "over the states, or indicator(X) * ({1}) for the constant function",
      state->name, quote_expression(operand)));
}

void AmbiguityChecker::check_builtin_call(const Expr& call) const {
  // One letter for each leading argument: `d` for a distribution, `f` for a function that is
  // aggregated over the states, and `r` for a reward.
  static const std::map<std::string, std::string_view> signatures{
      {"entropy", "d"}, {"KL", "dd"},      {"TV", "dd"},       {"win_rate", "ddr"},
      {"E", "df"},      {"Var", "df"},     {"Cov", "dff"},     {"H", "dr"},
      {"curate", "dr"}, {"best_of", "dr"}, {"condition", "d"}, {"sum", "f"},
      {"min", "f"},     {"max", "f"},      {"argmin", "f"},    {"argmax", "f"}};
  const Expr& callee = *call.parts[0];
  const auto signature = signatures.find(callee.text);
  if (callee.form != Form::name || signature == signatures.end() ||
      lowering_.find_function(callee.text) != nullptr)
    return;
  const std::string_view letters = signature->second;
  const std::size_t argument_count = call.parts.size() - 1;
  const auto value = lowering_.find_value(callee.text);
  const bool is_application =
      value && claim_.graph[*value].type == Type::function && argument_count == 1;
  if (is_application || (letters == "f" && argument_count > 1)) return;

  const Expr& first = *call.parts[1];
  if (first.form == Form::fold) return;
  if (letters == "f") {
    check_aggregated_operand(is_binary(first, "on") ? *first.parts[0] : first);
    return;
  }
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const Expr& argument = *call.parts[i + 1];
    if (letters[i] == 'd') check_distribution(lowering_.get_node(argument), argument.span);
    if (letters[i] == 'f') check_aggregated_operand(argument);
  }
  // Papers write entropy(a) and KL(a, b) for distributions on two states.
  const std::vector<syntax::ExprPtr> arguments(call.parts.begin() + 1, call.parts.end());
  const auto is_number = [this](const auto& argument) {
    return get_type(*argument) == Type::number;
  };
  if (letters.ends_with('d') && std::ranges::all_of(arguments, is_number)) {
    for (const auto& argument : arguments) {
      const NodeId node = lowering_.get_node(*argument);
      if (!is_uniform_spelling(claim_.graph, claim_.graph[node]))
        fail_number_as_distribution(argument->span);
    }
  }
  if (letters.size() > 1 && letters[1] != 'd' &&
      is_declared_as(lowering_.get_node(first), Kind::reward) &&
      is_declared_as(lowering_.get_node(*call.parts[2]), Kind::dist)) {
    first.span.throw_error(fmt::format(
        "the first argument of '{0}' is the distribution; swap '{1}' and '{2}', or write "
        "normalize({1}) to use the reward as a distribution",
        callee.text, quote_expression(first), quote_expression(*call.parts[2])));
  }
}

void AmbiguityChecker::check_binder(const Expr& binder, NodeId variable) const {
  const bool is_over_states = binder.parts.size() == 2;
  if (!is_over_states) check_integer_binder(binder, variable);

  const Expr& body = *binder.parts.back();
  const auto uses_variable = [&](const Expr& expr) {
    const NodeId node = lowering_.get_node(expr);
    return claim_.graph[node].depends_on(claim_.graph[variable].slot);
  };
  if (binder.form == Form::exists && is_binary(body, "implies") && !body.is_parenthesized &&
      uses_variable(*body.parts[0]) && !uses_variable(*body.parts[1])) {
    binder.span.throw_error(fmt::format(
        "'exists' extends over 'implies', so one {0} that fails the premise makes this true; write "
        "(exists {0} ...: A) implies B, or exists {0} ...: (A implies B)",
        binder.text));
  }
  if (!is_over_states || binder.form == Form::tabulate || binder.form == Form::fold ||
      uses_variable(body))
    return;
  const NodeId domain = lowering_.get_node(*binder.parts[0]);
  // Over all of X, `forall` has the same value under both meanings.
  if ((binder.form == Form::forall && claim_.graph[domain].op == Op::all_states) ||
      !compares_functions(body))
    return;
  body.span.throw_error(fmt::format(
      "this compares functions at all states, and does not use '{0}'; write f({0}) to compare at "
      "{0}, or (forall {0} in X: ...) with f({0}) to compare at all states",
      binder.text));
}

void AmbiguityChecker::check_integer_binder(const Expr& binder, NodeId variable) const {
  const std::string& name = binder.text;
  const bool is_bare = binder.parts.size() == 1;
  const bool is_index = is_round_index(variable);
  for (std::size_t i = 0; i + 1 < binder.parts.size(); ++i)
    check_range_end(binder, *binder.parts[i], is_index);
  if (binder.form == Form::fold) return;
  if (!is_bare) {
    check_constant_range(binder, get_range_end(claim_.graph, lowering_.get_node(*binder.parts[0])),
                         get_range_end(claim_.graph, lowering_.get_node(*binder.parts[1])));
  }
  if (is_index) return;

  const auto outer = lowering_.find_value(name);
  const Variable* hidden = outer ? find_declared(*outer) : nullptr;
  if (hidden != nullptr && hidden->name == name &&
      (is_bare || hidden->kind == Kind::real ||
       trilemma::get_type(hidden->kind) == Type::function)) {
    binder.span.throw_error(fmt::format(
        "this quantifier hides the declared {0} '{1}', and ranges over integers; remove the "
        "quantifier to use the declared {1}, or give it a new name and a range a..b for integers",
        name_of(hidden->kind), name));
  }
  if (is_bare && name != "t") {
    binder.span.throw_error(fmt::format(
        "a quantifier without a range is over the rounds 0, 1, 2, ..., but '{0}' indexes no loop; "
        "declare its kind ('{1}real {0}' or '{1}int {0}') and remove the quantifier, or give it a "
        "range ('{0} in a..b' for integers, '{0} in X' for states)",
        name, binder.form == Form::exists ? "exists " : ""));
  }
}

void AmbiguityChecker::check_range_end(const Expr& binder, const Expr& end, bool is_index) const {
  const Graph& graph = claim_.graph;
  const NodeId node = lowering_.get_node(end);
  // In 0..n/2 the rounding is intended, also where n is defined as a constant.
  const auto constant = is_signed_literal(graph, graph[node]) || !contains_name(end)
                            ? get_range_end(graph, node)
                            : std::nullopt;
  const auto is_real = [&](const Node& term) {
    return term.op == Op::variable && std::ranges::any_of(claim_.variables, [&](const auto& other) {
             return other.slot == term.slot && other.kind == Kind::real;
           });
  };
  const auto is_arithmetic = [](const Node& term) {
    return is_pointwise(term.op) && term.op != Op::floor && term.op != Op::ceil;
  };
  if (constant ? *constant == std::floor(*constant)
               : is_index || !reaches_node(graph, node, is_real, is_arithmetic))
    return;
  end.span.throw_error(fmt::format(
      "under a quantifier, a..b ranges over integers, but this end {0} an integer; declare "
      "'{1}real {2} in [a, b]' for real numbers, or round the end with floor or ceil for integers",
      constant ? "is not" : "need not be", binder.form == Form::exists ? "exists " : "",
      binder.text));
}

void AmbiguityChecker::check_loop(const syntax::Line& line, NodeId start, NodeId step,
                                  NodeId current) const {
  const Graph& graph = claim_.graph;
  const Slot slot = graph[current].slot;
  const auto is_function = [](const Node& node) { return node.type == Type::function; };
  const auto is_other_function = [&](const Node& node) {
    return is_function(node) &&
           (node.op == Op::variable
                ? node.slot != slot
                : node.op == Op::list || node.op == Op::tabulate || node.op == Op::indicator ||
                      node.op == Op::round || node.op == Op::limit || node.op == Op::term ||
                      node.op == Op::family_member);
  };
  if (graph[start].type == Type::number &&
      !reaches_node(graph, step, is_other_function, is_function)) {
    line.span.throw_error(fmt::format(
        "a loop holds a distribution and normalises each round, so this one is uniform in every "
        "round; write 'sequence {} from ...' for a sequence of numbers, or start from a function "
        "such "
        "as indicator(X) for a distribution",
        line.names[0].get_raw_text()));
  }
  if (graph[step].type == Type::number && graph[step].depends_on(slot)) {
    line.value->span.throw_error(
        "a loop holds a distribution, and this number is read as the uniform one; write a function "
        "on states for the next distribution, or 1 for the uniform one");
  }
  check_distribution(start, line.start->span);
}

}  // namespace trilemma
