#include "properties/provers/general/term_printer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "certificates/rules/general/product_space.hpp"
#include "properties/provers/general/search.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// Shared subterms can make a text exponentially longer than its term.
constexpr int max_printed_subterms = 600;
constexpr std::size_t max_text_length = 1500;

std::vector<std::string> list_name_stems(Ref variable) {
  switch (variable->sort) {
    case Sort::state: return {"x", "y", "z", "w"};
    case Sort::integer: return {"t", "s", "n"};
    case Sort::distribution: return {"d", "e"};
    case Sort::function: return {"f", "g"};
    case Sort::family:
    case Sort::kernel: return {"F", "G"};
    case Sort::subset: return {"S", "T"};
    case Sort::pool: return {"N"};
    case Sort::real: break;
  }
  return {"u", "v"};
}

/// The number of primes before the name of a lemma's variable, or 0 for another variable.
std::size_t count_lemma_levels(Ref variable) {
  const std::size_t start = variable->name.find_first_not_of(eigenvariable_prefix);
  if (start == std::string::npos) return 0;
  return variable->name[start] >= '0' && variable->name[start] <= '9' ? 0 : start;
}

}  // namespace

bool is_lemma_variable(Ref expr) {
  return expr->form == Form::variable && count_lemma_levels(expr) > 0;
}

std::string TermPrinter::Text::enclose_below(Precedence minimum) const {
  return precedence < minimum ? "(" + text + ")" : text;
}

TermPrinter::TermPrinter(const Claim& claim, const Bindings& bindings, Indicators indicators)
    : patterns_(claim), indicators_(indicators) {
  patterns_.add_bindings(bindings, "");
}

void TermPrinter::add_lemma_variables(const std::vector<Ref>& variables) {
  constexpr std::size_t max_levels = 4;
  std::map<std::size_t, Bindings> bindings_by_level;
  for (const Ref symbol : variables) {
    const std::size_t level = count_lemma_levels(symbol);
    if (level == 0 || level > max_levels) continue;
    const Variable* variable = patterns_.get_claim().find_variable(symbol->name.substr(level));
    // Kind and Sort list the same ranges in different orders.
    constexpr std::array sorts{Sort::function, Sort::distribution, Sort::pool,  Sort::real,
                               Sort::integer,  Sort::state,        Sort::subset};
    if (variable != nullptr && sorts.at(static_cast<std::size_t>(variable->kind)) == symbol->sort)
      bindings_by_level[level].try_emplace(variable->slot, to_value(symbol));
  }
  for (const auto& [level, bindings] : bindings_by_level)
    patterns_.add_bindings(bindings, std::string(level, '\''));
}

std::string TermPrinter::format_term(Ref expr) {
  return format_bounded([&] { return format_expr(expr); });
}

std::string TermPrinter::format_value(const std::string& name, Ref value) {
  const ScopedValue hidden(hidden_name_, name);
  const ScopedValue formats(alias_formats_, {});
  return format_term(value);
}

std::string TermPrinter::format_inequality(const Polynomial& term, bool is_strict) {
  return format_bounded([&] { return format_relation(term, is_strict ? "<" : "<=", true); });
}

std::string TermPrinter::format_factor(const Polynomial& term) {
  return format_bounded(
      [&] { return Text{format_number(term).enclose_below(Precedence::product)}; });
}

std::string TermPrinter::format_bounded(const FormatText& format) {
  remaining_subterms_ = max_printed_subterms;
  is_claim_text_ = true;
  const std::size_t binder_count = binders_.size();
  std::string text;
  try {
    text = format().text;
  } catch (const UnsupportedClaim&) {
    binders_.resize(binder_count);
    is_claim_text_ = false;
    return "(a term that is too large to print)";
  }
  if (text.size() <= max_text_length) return text;
  is_claim_text_ = false;
  return text.substr(0, text.rfind(' ', max_text_length)).substr(0, max_text_length) + " ...";
}

bool TermPrinter::admit_subterm() {
  if (--remaining_subterms_ < 0) is_claim_text_ = false;
  return remaining_subterms_ >= 0;
}

std::string TermPrinter::find_fresh_name(const std::vector<std::string>& stems,
                                         const std::string& suffix) const {
  for (std::size_t i = 0;; ++i) {
    const std::size_t number = i / stems.size();
    const std::string name =
        stems[i % stems.size()] + (number > 0 ? std::to_string(number) : "") + suffix;
    if (!patterns_.is_reserved(name) && std::ranges::count(binders_, name, &Binder::name) == 0 &&
        std::ranges::count(definitions_, name, &Definition::name) == 0)
      return name;
  }
}

std::string TermPrinter::name_variable(Ref variable, Ref namesake) {
  std::string name = namesake != nullptr ? format_variable(namesake).text
                                         : find_fresh_name(list_name_stems(variable));
  binders_.push_back({variable, name});
  return name;
}

void TermPrinter::release_variable() {
  const Ref variable = binders_.back().variable;
  std::erase_if(definitions_, [&](const Definition& definition) {
    return definition.term->depends_on(variable);
  });
  binders_.pop_back();
}

std::vector<TermPrinter::Definition> TermPrinter::take_definitions() {
  return std::exchange(new_definitions_, {});
}

TermPrinter::Text TermPrinter::format_expr(Ref expr) {
  const ScopedValue implicit(implicit_state_, nullptr);
  if (expr->form == Form::variable) return format_variable(expr);
  if (expr->form == Form::polynomial) return format_number(expr->value);
  if (expr->form == Form::loop) return format_loop(expr);
  if (has_shape(expr, Shape::formula)) return format_formula(expr);
  if (has_shape(expr, Shape::state)) return format_state(expr);
  if (has_shape(expr, Shape::table)) return format_table(expr);
  if (has_shape(expr, Shape::function)) return format_function(expr);
  if (has_shape(expr, Shape::set)) return format_set(expr);
  if (expr->form != Form::lambda) return format_number(to_term(expr));
  is_claim_text_ = false;
  const std::string name = name_variable(expr->args[0]);
  const Text body = format_expr(expr->get_body());
  release_variable();
  return {fmt::format("({} -> {})", name, body.text)};
}

TermPrinter::Text TermPrinter::format_variable(Ref variable) {
  for (auto binder = binders_.rbegin(); binder != binders_.rend(); ++binder) {
    if (binder->variable != variable) continue;
    binder->is_named_in_text = true;
    return {binder->name};
  }
  if (const std::string* name = patterns_.find_name(variable)) {
    is_claim_text_ = is_claim_text_ && !name->ends_with('\'');
    return {*name};
  }
  is_claim_text_ = false;
  // The name comes from a certificate, and must not read as a formula or as another variable.
  const std::size_t level = count_lemma_levels(variable);
  std::string name = variable->name.substr(level, 40);
  if (patterns_.get_claim().find_variable(name) == nullptr) {
    std::erase_if(name, [](unsigned char character) {
      return character > 127 || (std::isalnum(character) == 0 && character != '_');
    });
  }
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0)
    name.insert(0, list_name_stems(variable)[0]);
  name.append(std::min<std::size_t>(level, 8), '\'');
  while (patterns_.is_reserved(name) || patterns_.has_name(name)) name += '\'';
  patterns_.add_name(variable, name);
  return {name};
}

TermPrinter::Text TermPrinter::format_state(Ref state) {
  if (state->form == Form::variable) return format_variable(state);
  if (state->form == Form::nth_state) return {"state(" + state->name + ")"};
  is_claim_text_ = false;
  if (const auto match = std::ranges::find(definitions_, state, &Definition::term);
      match != definitions_.end())
    return {match->name};
  if (!admit_subterm()) return {"..."};
  const Polynomial& objective = state->args[0]->get_operand(1);
  const bool is_witness = objective.get_constant().has_value();
  const bool is_minimum = is_minimiser(state);
  const Ref function =
      bind_variable(state->args[0]->args[0], make_number(is_minimum ? -objective : objective));
  const std::string set = format_expr(state->args[1]).text;
  const std::string noun = is_minimum ? "minimiser" : "maximiser";
  // A state that depends on a bound variable differs between its values, and so has no one name.
  if (std::ranges::any_of(list_free_variables(state),
                          [](Ref variable) { return variable->name.starts_with(bound_prefix); }))
    return is_witness ? Text{"element(" + set + ")"}
                      : format_reduction(noun, function, state->args[1]);
  std::string description = is_witness
                                ? "a state in " + set
                                : fmt::format("a {} of {}{}", noun, format_expr(function).text,
                                              set == "X" ? "" : " on " + set);
  definitions_.push_back({state, find_fresh_name({"x", "y", "z"}, "*"), std::move(description)});
  new_definitions_.push_back(definitions_.back());
  return {definitions_.back().name};
}

TermPrinter::Text TermPrinter::format_loop(Ref loop) {
  if (const std::string* name = patterns_.find_name(loop)) {
    is_claim_text_ = is_claim_text_ && !name->ends_with('\'');
    return {*name};
  }
  is_claim_text_ = false;
  if (const auto match = std::ranges::find(definitions_, loop, &Definition::term);
      match != definitions_.end())
    return {match->name};
  if (!admit_subterm()) return {"..."};
  const std::string start = format_expr(loop->args[0]).text;
  const Ref sequence = loop->args[1]->get_body();
  const std::string masses = name_variable(loop->args[1]->args[0]);
  const std::string round = name_variable(sequence->args[0]);
  const std::string step = format_expr(sequence->get_body()).text;
  release_variable();
  release_variable();
  definitions_.push_back(
      {loop, find_fresh_name({"L"}),
       fmt::format("the loop from {} that maps {} in round {} to {}", start, masses, round, step)});
  new_definitions_.push_back(definitions_.back());
  return {definitions_.back().name};
}

TermPrinter::Text TermPrinter::format_table(Ref table) {
  if (table->form == Form::variable) return format_variable(table);
  if (table->form == Form::row) {
    const std::string family = format_variable(table->args[0]).text;
    return {fmt::format("{}({})", family, format_expr(table->args[1]).text)};
  }
  if (table->form == Form::limit) return format_call("limit", table->args);
  const std::string loop = format_loop(table->args[0]).text;
  return {fmt::format("{}[{}]", loop, format_expr(table->args[1]).text)};
}

TermPrinter::Text TermPrinter::format_function(Ref function) {
  const Ref state = function->args[0];
  const Polynomial& body = function->get_operand(1);
  if (body.get_constant()) return format_number(body);
  const std::string name = name_variable(state);
  Text text;
  if (function->get_body()->depends_on(state)) {
    const ScopedValue implicit(implicit_state_, state);
    text = format_number(body);
  }
  if (text.text.empty() || binders_.back().is_named_in_text)
    text = {fmt::format("[{} in X: {}]", name, format_expr(function->get_body()).text)};
  release_variable();
  return text;
}

TermPrinter::Text TermPrinter::format_entry(const Text& function, Ref state) {
  if (state == implicit_state_) return function;
  return {fmt::format("{}({})", function.enclose_below(Precedence::atom), format_expr(state).text)};
}

TermPrinter::Text TermPrinter::format_call(std::string_view name,
                                           const std::vector<Ref>& arguments) {
  std::vector<std::string> texts;
  texts.reserve(arguments.size());
  for (const Ref argument : arguments)
    texts.push_back(argument != nullptr ? format_expr(argument).text : "inf");
  return {fmt::format("{}({})", name, fmt::join(texts, ", "))};
}

TermPrinter::Text TermPrinter::format_reduction(std::string_view name, Ref function, Ref set) {
  const std::string entries = format_expr(function).text;
  if (set->get_body() == make_true()) return {fmt::format("{}({})", name, entries)};
  return {fmt::format("{}({} on {})", name, entries, format_expr(set).text)};
}

bool TermPrinter::is_minimiser(Ref choice) {
  return std::ranges::all_of(choice->args[0]->get_operand(1), [](const Summand& summand) {
    return summand.coefficient.get_sign() < 0;
  });
}

TermPrinter::Text TermPrinter::format_extremum(std::string_view prefix, Ref choice) {
  const Ref function = choice->args[0];
  const Polynomial& objective = function->get_operand(1);
  if (!is_minimiser(choice))
    return format_reduction(std::string(prefix) + "max", function, choice->args[1]);
  return format_reduction(std::string(prefix) + "min",
                          bind_variable(function->args[0], make_number(-objective)),
                          choice->args[1]);
}

TermPrinter::Text TermPrinter::format_node(const PatternInstance& instance, NodeId id) {
  if (!admit_subterm()) return {"..."};
  const Claim& claim = patterns_.get_claim();
  const Node& node = claim.graph[id];
  const auto format_operand = [&](std::size_t index, Precedence minimum) {
    return format_node(instance, node.args[index]).enclose_below(minimum);
  };
  const auto format_binary = [&](std::string_view symbol, Precedence left, Precedence right,
                                 Precedence result) {
    const std::string first = format_operand(0, left);
    return Text{fmt::format("{}{}{}", first, symbol, format_operand(1, right)), result};
  };
  const Ref term = instance.pattern->terms->elaborator.elaborate_node(id).item;
  // A parameter that cancels in the pattern has no value, and keeps the operands from being
  // printed.
  const auto is_closed = [&](NodeId operand) {
    Elaborator& elaborator = instance.pattern->terms->elaborator;
    const Ref value = instance.substitute_values(node.type == Type::number
                                                     ? elaborator.elaborate_value(operand).item
                                                     : elaborator.elaborate_node(operand).item);
    return std::ranges::none_of(list_free_variables(value), [](Ref variable) {
      return is_state_parameter(variable) || is_slot_parameter(variable);
    });
  };
  if (patterns_.find_node_name(id) == nullptr && !claim.prelude_calls.contains(id) &&
      is_pointwise(node.op) && std::ranges::all_of(node.args, is_closed)) {
    using enum Precedence;
    if (node.op == Op::negate) return {"-" + format_operand(0, product), sum};
    if (node.op == Op::add) return format_binary(" + ", sum, product, sum);
    if (node.op == Op::subtract) return format_binary(" - ", sum, product, sum);
    if (node.op == Op::multiply) return format_binary(" * ", product, product, product);
    if (node.op == Op::divide) return format_binary(" / ", product, power, product);
    if (node.op == Op::power) return format_binary("^", atom, atom, power);
    std::vector<std::string> operands;
    operands.reserve(node.args.size());
    for (std::size_t i = 0; i < node.args.size(); ++i)
      operands.push_back(format_operand(i, quantifier));
    return {fmt::format("{}({})", get_operation(node.op).name, fmt::join(operands, ", "))};
  }
  if (patterns_.find_node_name(id) == nullptr && claim.prelude_calls.contains(id) &&
      !has_several_domains(claim) && node.type == Type::number &&
      std::ranges::all_of(claim.prelude_calls.at(id).args, is_closed))
    return format_node_call(instance, id);
  return format_number(instance.substitute_values(term)->value);
}

TermPrinter::Text TermPrinter::format_node_call(const PatternInstance& instance, NodeId id) {
  const Claim& claim = patterns_.get_claim();
  const Node& node = claim.graph[id];
  const auto call = claim.prelude_calls.find(id);
  const bool is_prelude = call != claim.prelude_calls.end();
  std::vector<Ref> arguments;
  for (const NodeId argument : is_prelude ? call->second.args : node.args) {
    arguments.push_back(
        claim.graph[argument].op == Op::infinity
            ? nullptr
            : instance.substitute_values(
                  instance.pattern->terms->elaborator.elaborate_value(argument).item));
  }
  if (is_prelude) return format_call(call->second.name, arguments);
  if (node.op == Op::sum_over) return format_sum(arguments[0], arguments[1]);
  return format_call(get_operation(node.op).name, arguments);
}

std::string format_expr(Ref expr) {
  const Claim no_claim;
  return TermPrinter(no_claim, {}, TermPrinter::Indicators::bracket).format_term(expr);
}

}  // namespace trilemma::general
