#include "properties/results/term_printer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>

namespace trilemma {
namespace {

/// Shared subterms can make the text exponentially longer than the graph.
constexpr std::size_t max_text_length = 2000;

const std::map<Op, std::string_view> infix_symbols{
    {Op::add, "+"},           {Op::subtract, "-"},     {Op::multiply, "*"},
    {Op::divide, "/"},        {Op::power, "^"},        {Op::intersect, "&"},
    {Op::unite, "|"},         {Op::set_subtract, "-"}, {Op::equal, "=="},
    {Op::less, "<"},          {Op::less_equal, "<="},  {Op::member, "in"},
    {Op::conjunction, "and"}, {Op::disjunction, "or"}};

/// Whether `text` has no operator outside its brackets.
bool is_atomic(const std::string& text) {
  int depth = 0;
  for (const char c : text) {
    if (std::string_view("([{").find(c) != std::string_view::npos) ++depth;
    if (std::string_view(")]}").find(c) != std::string_view::npos) --depth;
    if (depth == 0 && std::string_view(" +-*/^&|<>=").find(c) != std::string_view::npos)
      return false;
  }
  return true;
}

std::vector<std::string> split_identifiers(std::string_view text) {
  std::vector<std::string> identifiers(1);
  for (const unsigned char c : text) {
    if (std::isalnum(c) != 0 || c == '_' || c == '\'' || c >= 0x80) {
      identifiers.back() += static_cast<char>(c);
    } else if (!identifiers.back().empty()) {
      identifiers.emplace_back();
    }
  }
  if (identifiers.back().empty()) identifiers.pop_back();
  return identifiers;
}

}  // namespace

TermPrinter::TermPrinter(const Claim& claim) : claim_(claim) {
  const std::string_view source = claim.source;
  for (std::size_t start = 0; (start = source.find("let", start)) != std::string_view::npos;) {
    const std::string_view head = source.substr(start, source.find('=', start) - start);
    start += head.size();
    if (head.find('(') == std::string_view::npos) continue;
    for (std::string& name : split_identifiers(head.substr(head.rfind('('))))
      parameter_names_.insert(std::move(name));
  }
}

const std::string* TermPrinter::find_name(NodeId id) const {
  const Node& node = claim_.graph[id];
  if (node.op == Op::variable) {
    const auto substitution = substitutions_.find(node.slot);
    return substitution != substitutions_.end() ? &substitution->second
                                                : &claim_.graph.slot_names[node.slot];
  }
  if (node.op == Op::literal) return &node.text;
  for (const auto* names : {&claim_.loops, &claim_.sequences, &claim_.definitions}) {
    const auto named = std::ranges::find(*names, id, &NamedNode::node);
    if (named != names->end()) return &named->name;
  }
  const auto spelling = claim_.source_text.find(id);
  if (spelling == claim_.source_text.end()) return nullptr;
  const auto is_substituted = [&](Slot slot) { return substitutions_.contains(slot); };
  const auto is_parameter = [&](const std::string& name) {
    return parameter_names_.contains(name);
  };
  const bool is_usable = !spelling->second.ends_with("...") &&
                         std::ranges::none_of(node.free_slots, is_substituted) &&
                         std::ranges::none_of(split_identifiers(spelling->second), is_parameter);
  return is_usable ? &spelling->second : nullptr;
}

std::string TermPrinter::format_term(NodeId id) const {
  if (const std::string* name = find_name(id)) return *name;
  const auto call = claim_.prelude_calls.find(id);
  std::string text = call != claim_.prelude_calls.end()
                         ? format_call(call->second.name, call->second.args)
                         : format_operation(claim_.graph[id]);
  if (text.size() > max_text_length) throw std::length_error("the text of a term is too long");
  return text;
}

std::string TermPrinter::format_operand(NodeId id) const {
  const std::string text = format_term(id);
  return is_atomic(text) ? text : "(" + text + ")";
}

std::string TermPrinter::format_side(NodeId id) const {
  const std::string text = format_term(id);
  return text.find("else ") == std::string::npos ? text : format_operand(id);
}

std::string TermPrinter::format_binder(const Node& node, const std::string& keyword) const {
  std::string head = keyword + claim_.graph.slot_names[node.slot];
  if (node.op == Op::forall_round) return head;
  if (node.op == Op::tabulate) return head + " in " + claim_.graph.domain_names[node.domain];
  return node.args.size() == 2 ? fmt::format("{} in {}", head, format_side(node.args[0]))
                               : fmt::format("{} in {}..{}", head, format_operand(node.args[0]),
                                             format_operand(node.args[1]));
}

std::string TermPrinter::format_call(std::string_view name, const std::vector<NodeId>& args) const {
  std::vector<std::string> texts;
  texts.reserve(args.size());
  for (const NodeId arg : args) texts.push_back(format_term(arg));
  return name.empty() ? fmt::format("[{}]", fmt::join(texts, ", "))
                      : fmt::format("{}({})", name, fmt::join(texts, ", "));
}

std::string TermPrinter::format_operation(const Node& node) const {
  const auto format_first = [&] { return format_operand(node.args[0]); };
  const auto format_last = [&] { return format_term(node.args.back()); };
  if (const auto symbol = infix_symbols.find(node.op); symbol != infix_symbols.end())
    return fmt::format("{} {} {}", format_first(), symbol->second, format_operand(node.args[1]));
  if (is_quantifier(node.op)) {
    const bool is_existential = is_one_of(node.op, {Op::exists_state, Op::exists_range});
    return fmt::format("{}: {}", format_binder(node, is_existential ? "exists " : "forall "),
                       format_operand(node.args.back()));
  }
  const std::string_view name = get_operation(node.op).name;
  if (has_category(node.op, OpCategory::reduction)) {
    return claim_.graph[node.args[1]].op == Op::all_states
               ? format_call(name, {node.args[0]})
               : fmt::format("{}({} on {})", name, format_first(), format_last());
  }
  if (node.op == Op::infinity) return "inf";
  if (node.op == Op::pi) return "pi";
  const std::string& domain = claim_.graph.domain_names[node.domain];
  if (node.op == Op::all_states) return domain;
  if (node.op == Op::no_states) return "empty";
  if (node.op == Op::negate) return "-" + format_first();
  if (node.op == Op::negation) return "not " + format_first();
  if (node.op == Op::constant) return fmt::format("indicator({}) * {}", domain, format_first());
  if (node.op == Op::singleton) return "{" + format_last() + "}";
  if (node.op == Op::at || node.op == Op::family_member)
    return fmt::format("{}({})", format_first(), format_last());
  if (node.op == Op::round || node.op == Op::term)
    return fmt::format("{}[{}]", format_first(), format_last());
  if (node.op == Op::tabulate)
    return fmt::format("[{}: {}]", format_binder(node, ""), format_last());
  if (has_category(node.op, OpCategory::fold))
    return fmt::format("{}({}: {})", node.text, format_binder(node, ""), format_last());
  if (node.op == Op::mean) return format_call("mean", node.args);
  if (node.op == Op::absorption) return format_call("limit", node.args);
  if (has_category(node.op, OpCategory::asymptotic)) {
    const std::string& variable = claim_.graph.slot_names[node.slot];
    if (node.op == Op::eventually)
      return fmt::format("eventually {}: {}", variable, format_first());
    const char* suffix =
        node.op == Op::sequence_limit ? "" : (node.op == Op::limit_inferior ? "inf" : "sup");
    return fmt::format("lim{}({} -> inf: {})", suffix, variable, format_last());
  }
  if (node.op == Op::filter)
    return fmt::format("{{{}: {}}}", format_binder(node, ""), format_last());
  if (node.op == Op::choose)
    return fmt::format("if {} then {} else {}", format_first(), format_operand(node.args[1]),
                       format_last());
  std::vector<NodeId> args = node.args;
  // A built-in function normalises its distribution argument itself.
  if (get_operation(node.op).parameter_types[0] == TypePattern::distribution &&
      claim_.graph[args[0]].op == Op::normalize && !claim_.prelude_calls.contains(args[0]))
    args[0] = claim_.graph[args[0]].args[0];
  return format_call(name, args);
}

}  // namespace trilemma
