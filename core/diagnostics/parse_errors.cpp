// The messages for invalid claim text. Each function returns text for a message or never returns.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/diagnostics/display_text.hpp"
#include "core/language/input_error.hpp"
#include "core/language/lowering.hpp"
#include "core/messages/claim_messages.hpp"

namespace trilemma {
namespace {

std::size_t count_characters(std::string_view utf8) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
  return static_cast<std::size_t>(std::count_if(utf8.begin(), utf8.end(), starts_character));
}

}  // namespace

void Span::throw_error(const std::string& message) const {
  const std::string_view text = source->text;
  const std::string_view before = text.substr(0, begin);
  const std::size_t line_start = before.find_last_of("\r\n") + 1;
  const std::size_t line_end = std::min(text.find_first_of("\r\n", begin), text.size());
  constexpr std::size_t context = 100;
  const std::size_t from = std::max(line_start + context, begin) - context;
  const std::size_t to = std::min(line_end, begin + context);
  const std::string line = replace_control_characters(text.substr(from, to - from), "");
  const std::size_t width = count_characters(text.substr(begin, std::min(end, to) - begin));
  throw InputError(fmt::format("{}:{}:{}: {}\n  {}\n  {}^{}", source->name,
                               std::ranges::count(format_source(before), '\n') + 1,
                               count_characters(before.substr(line_start)) + 1, message, line,
                               std::string(count_characters(before.substr(from)), ' '),
                               std::string(std::max<std::size_t>(width, 1) - 1, '~')));
}

std::string Token::describe_token() const {
  if (kind == Kind::end || kind == Kind::keyword) return "the end of the statement";
  return fmt::format("'{:.40}'", get_text());
}

void TokenStream::throw_expected(std::string_view expected) const {
  std::string hint_text;
  if (next_.has_text("=")) hint_text = "; equality is written ==";
  if (next_.kind == Token::Kind::name && next_.starts_line && allow_statements_ &&
      !is_at_statement_end()) {
    hint_text = suggest_name(next_.get_text(), get_statement_keywords());
  }
  const Span error_span = is_at_statement_end() ? Span{source_, last_.end, last_.end} : next_.span;
  error_span.throw_error(
      fmt::format("expected {}, but found {}{}", expected, next_.describe_token(), hint_text));
}

std::string_view describe_type(Type type) {
  constexpr std::array descriptions{"a number",
                                    "a function on states",
                                    "a state",
                                    "a set of states",
                                    "a formula",
                                    "a loop (one round of a loop p is p[t])",
                                    "a family (one member of a family u is u(i))"};
  return descriptions.at(static_cast<std::size_t>(type));
}

void Lowering::throw_unknown_name(const syntax::Expr& name) const {
  if (const auto deferred = deferred_names_.find(name.text);
      deferred != deferred_names_.end() && !is_defined(name.text)) {
    name.span.throw_error(
        fmt::format("'{}' advances together with '{}', so it can be used only below that statement",
                    name.text, deferred->second));
  }
  if (find_global(name.text) != nullptr || is_builtin(name.text)) {
    name.span.throw_error(fmt::format("'{0}' needs arguments, as in {0}(...)", name.text));
  }
  if (globals_.contains(name.text)) {
    name.span.throw_error(fmt::format(
        "'{}' is not defined yet: a definition can use only earlier names, and not itself",
        name.text));
  }
  std::vector<std::string> known_names;
  known_names.reserve(scope_.locals.size() + globals_.size() + get_builtin_names().size());
  for (const NamedNode& local : scope_.locals) known_names.push_back(local.name);
  for (const auto& global : globals_) known_names.push_back(global.first);
  known_names.insert(known_names.end(), get_builtin_names().begin(), get_builtin_names().end());
  known_names.emplace_back("pi");
  name.span.throw_error(
      fmt::format("unknown name '{:.40}'{}", name.text, suggest_name(name.text, known_names)));
}

}  // namespace trilemma
