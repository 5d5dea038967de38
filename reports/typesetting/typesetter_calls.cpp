#include <algorithm>
#include <map>

#include "reports/typesetting/names.hpp"
#include "reports/typesetting/typesetter.hpp"

namespace trilemma::reports {
namespace {

using syntax::Expr;

/// A deeper exponent is more legible in exp(...).
constexpr int max_exponent_depth = 5;

Math make_function(std::string_view name) { return {Math::Kind::function, std::string(name)}; }

Math make_large_operator(const Math& name, const Math& domain, const Math& operand) {
  return make_row({domain.is_empty() ? name : Math{Math::Kind::limits, "", {name, domain, {}}},
                   make_symbol(function_application), operand});
}

}  // namespace

std::optional<Typesetter::Notation> Typesetter::translate_scalar_call(std::string_view name,
                                                                      const Arguments& arguments) {
  static const std::map<std::string_view, std::pair<const char*, const char*>> delimiters{
      {"abs", {"|", "|"}}, {"size", {"|", "|"}}, {"floor", {"⌊", "⌋"}}, {"ceil", {"⌈", "⌉"}}};
  if (arguments.size() != 1) return std::nullopt;
  const Expr& argument = *arguments[0];
  if (const auto match = delimiters.find(name); match != delimiters.end())
    return {
        {make_brackets(translate_operand(argument), match->second.first, match->second.second)}};
  if (name == "sqrt")
    return {{{Math::Kind::root, "", {translate_operand(argument)}}, Level::power}};
  if (name == "distributions")
    return {{make_row({{Math::Kind::upright, "𝒫"}, make_brackets(translate_operand(argument))})}};
  if (name == "state") return {{translate_operand(argument, Level::atom)}};
  if (name == "indicator")
    return {{add_subscript({Math::Kind::upright, "𝟏"}, translate_script(argument))}};
  if (name == "factorial")
    return {{make_row({translate_operand(argument, Level::atom), {Math::Kind::upright, "!"}}),
             Level::power}};
  if (name == "exp" && !is_in_script_ && argument.depth <= max_exponent_depth)
    return {
        {add_superscript({Math::Kind::upright, "e"}, translate_script(argument)), Level::power}};
  if ((name == "log" || name == "ln") && argument.form == Expr::Form::number) {
    return {{make_large_operator(make_function(name), {}, translate_operand(argument, Level::atom)),
             Level::prefix_operator}};
  }
  if (name == "sum" || name == "max" || name == "min" || name == "argmax" || name == "argmin")
    return translate_reduction(name, argument);
  return std::nullopt;
}

Typesetter::Notation Typesetter::translate_binder_call(std::string_view name, const Expr& binder) {
  const bool is_series = name == "sum" || name == "product";
  const Math symbol = is_series ? make_symbol(name == "sum" ? "∑" : "∏") : make_function(name);
  const Math index = typeset_identifier(binder.text);
  const Math body = translate_bound_body(binder, Level::prefix_operator);
  if (is_series && binder.parts.size() == 3) {
    const Math first = make_row({index, make_symbol("="), translate_script(*binder.parts[0])});
    const Math limits{Math::Kind::limits, "", {symbol, first, translate_script(*binder.parts[1])}};
    return {make_large_operator(limits, {}, body), Level::prefix_operator};
  }
  const Math domain = binder.form == Expr::Form::limit
                          ? make_row({index, make_symbol("→"), {Math::Kind::upright, "∞"}})
                          : translate_domain(binder);
  return {make_large_operator(symbol, domain, body), Level::prefix_operator};
}

Typesetter::Notation Typesetter::translate_reduction(std::string_view name, const Expr& argument) {
  const Math symbol = name == "sum" ? make_symbol("∑") : make_function(name);
  const bool has_set = is_binary(argument, "on");
  const Expr& function = has_set ? *argument.parts[0] : argument;
  Math domain = has_set ? translate_script(*argument.parts[1]) : Math();
  // A function that is tabulated on a proper subset is 0 outside it, which an extremum includes.
  const bool binds_index = function.form == Expr::Form::tabulate &&
                           (get_text(*function.parts[0]) == "X" || (name == "sum" && !has_set));
  if (!binds_index) {
    const Level level = name == "sum" ? Level::product : Level::fraction;
    return {make_large_operator(symbol, domain, translate_operand(function, level)),
            Level::prefix_operator};
  }
  domain = has_set ? make_row({typeset_identifier(function.text), make_symbol("∈"), domain})
                   : translate_domain(function);
  return {
      make_large_operator(symbol, domain, translate_bound_body(function, Level::prefix_operator)),
      Level::prefix_operator};
}

std::optional<Typesetter::Notation> Typesetter::translate_probability_call(
    std::string_view name, const Arguments& arguments) {
  const auto translate_argument = [&](std::size_t index) {
    return translate_operand(*arguments[index], Level::set_operation);
  };
  if ((name == "H" || name == "curate") && arguments.size() == 3) {
    const Math parameters =
        join_math({translate_script(*arguments[2]), translate_script(*arguments[1])});
    if (name == "H")
      return {{add_superscript(add_subscript(make_variable("H"), parameters),
                               translate_script(*arguments[0]))}};
    return {{make_row({add_subscript({Math::Kind::upright, "𝒞"}, parameters),
                       make_brackets(translate_argument(0))})}};
  }
  if (name == "mean" || name == "prob") {
    return {{make_row({{Math::Kind::upright, name == "mean" ? "𝔼" : "ℙ"},
                       make_brackets(translate_list(arguments), "[", "]")})}};
  }
  if (arguments.size() != 2) return std::nullopt;
  if (name == "E") {
    return {{make_row({add_subscript({Math::Kind::upright, "𝔼"}, translate_script(*arguments[0])),
                       make_brackets(translate_argument(1), "[", "]")})}};
  }
  if (name == "condition") {
    return {{make_row({translate_operand(*arguments[0], Level::atom),
                       make_brackets(make_row({make_words(" "), make_symbol("⋅"), make_symbol("∣"),
                                               translate_argument(1)}))})}};
  }
  if (name == "KL") {
    return {{make_row(
        {make_function(name), make_brackets(make_row({translate_argument(0), make_symbol("‖"),
                                                      translate_argument(1)}))})}};
  }
  if (name != "perfect" && name != "disjoint") return std::nullopt;
  const Math first = translate_reduction("argmax", *arguments[0]).math;
  const Math second = translate_reduction("argmax", *arguments[1]).math;
  return {
      {name == "perfect"
           ? make_row({first, make_symbol("="), second})
           : make_row(
                 {first, make_symbol("∩"), second, make_symbol("="), {Math::Kind::upright, "∅"}}),
       Level::comparison}};
}

std::optional<Typesetter::Notation> Typesetter::translate_long_run_call(
    std::string_view name, const Arguments& arguments) {
  if ((name != "limit" && name != "decays" && name != "rate") || arguments.empty())
    return std::nullopt;
  const Math loop = typeset_identifier(arguments[0]->text);
  const Math infinity{Math::Kind::upright, "∞"};
  if (name == "limit") return {{add_subscript(loop, infinity)}};
  const Math t = make_variable("t");
  const Math mass = make_brackets(translate_operand(*arguments.back()));
  if (name == "decays") {
    return {{make_row({add_subscript(loop, t), mass, make_words(" decays exponentially")}),
             Level::comparison}};
  }
  const Math exponent = make_row({typeset_number("1"), make_symbol("/"), t});
  return {{make_large_operator(make_function("limsup"), make_row({t, make_symbol("→"), infinity}),
                               make_row({add_subscript(loop, t), add_superscript(mass, exponent)})),
           Level::prefix_operator}};
}

Typesetter::Notation Typesetter::translate_call(const Expr& call) {
  const Arguments arguments(call.parts.begin() + 1, call.parts.end());
  const std::string_view name = get_callee(call);
  // The definitions of the notation apply functions such as f, which no claim declares.
  if (!is_builtin(name) || (name.size() <= 1 && name != "H" && name != "E")) {
    return {make_row({translate_operand(*call.parts[0], Level::atom),
                      make_brackets(translate_list(arguments))})};
  }
  if (arguments.size() == 1 &&
      (arguments[0]->form == Expr::Form::fold || arguments[0]->form == Expr::Form::limit))
    return translate_binder_call(name, *arguments[0]);
  used_builtins_.emplace(name);
  for (const auto translate :
       {&Typesetter::translate_scalar_call, &Typesetter::translate_probability_call,
        &Typesetter::translate_long_run_call}) {
    if (auto notation = (this->*translate)(name, arguments)) return std::move(*notation);
  }
  static const std::map<std::string_view, std::string_view> abbreviations{
      {"support", "supp"}, {"binomial_cdf", "Bin"}, {"best_of", "best"}, {"win_rate", "win"}};
  return {make_row({make_function(abbreviations.contains(name) ? abbreviations.at(name) : name),
                    make_brackets(translate_list(arguments))})};
}

}  // namespace trilemma::reports
