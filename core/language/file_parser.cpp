#include <fmt/format.h>

#include "core/language/input_error.hpp"
#include "core/language/syntax.hpp"
#include "core/messages/claim_messages.hpp"

namespace trilemma::syntax {
namespace {

void read_declaration(TokenStream& tokens, Line& line) {
  const bool existential = line.keyword == "exists";
  line.kind = parse_kind(existential ? tokens.consume_token().get_text() : line.keyword).value();
  parse_declarator(tokens, line);
  if (existential && tokens.consume_if("=")) line.value = parse_expression(tokens);
}

/// parse_note is untrusted, so it reads a copy of `tokens` and cannot consume another statement.
void read_note(TokenStream& tokens, Line& line) {
  const Line parsed = parse_note(tokens);
  line.names = parsed.names;
  line.note = parsed.note;
  while (tokens.peek_token().span.begin < parsed.span.end &&
         tokens.peek_token().kind != Token::Kind::keyword)
    tokens.consume_token();
}

void read_line(TokenStream& tokens, Line& line) {
  const std::string& keyword = line.keyword;
  if (keyword == "use" || keyword == "needs") {
    do {
      line.names.push_back(parse_block_name(tokens));
    } while (tokens.consume_if(","));
  } else if (keyword == "note") {
    read_note(tokens, line);
  } else if (keyword == "states") {
    line.range = {parse_expression(tokens)};
    line.range->upper = tokens.consume_if("..") ? parse_expression(tokens) : line.range->lower;
  } else if (keyword == "index") {
    parse_names(tokens, line);
    if (tokens.consume_if("in")) line.range = parse_range(tokens);
  } else if (keyword == "fix" || keyword == "let") {
    line.names.push_back(tokens.expect_name("a name").span);
    if (keyword == "let" && tokens.consume_if("(")) {
      parse_names(tokens, line);
      tokens.expect_token(")");
    }
    tokens.expect_token("=");
    line.value = parse_expression(tokens);
  } else if (keyword == "loop" || keyword == "sequence") {
    line.names.push_back(tokens.expect_name("a name").span);
    tokens.expect_token("from");
    line.start = parse_expression(tokens);
    tokens.expect_token(":");
    line.value = parse_expression(tokens);
  } else if (keyword == "assume" || keyword == "show" || keyword == "have" ||
             keyword == "threshold") {
    line.label = parse_optional_string(tokens);
    line.value = parse_expression(tokens);
    if (keyword == "show" && tokens.consume_if("expect"))
      line.expect = parse_expectation(tokens.expect_name("a verdict").span);
  } else if (keyword == "using") {
    line.names.push_back(parse_block_name(tokens));
    while (tokens.consume_if(line.arguments.empty() ? "with" : ",")) {
      line.names.push_back(tokens.expect_name("a name").span);
      tokens.expect_token("=");
      line.arguments.push_back(parse_expression(tokens));
    }
  } else if (keyword == "expect") {
    line.expect = parse_expectation(tokens.expect_name("a verdict").span);
  } else {
    read_declaration(tokens, line);
  }
}

}  // namespace

Span parse_block_name(TokenStream& tokens) {
  Span name = tokens.expect_name("a name").span;
  const auto continues_name = [&name](const Token& token) {
    return token.span.begin == name.end &&
           (token.has_text("-") || token.has_text(".") || token.kind == Token::Kind::name ||
            token.kind == Token::Kind::number);
  };
  while (continues_name(tokens.peek_token())) name = name.extend_to(tokens.consume_token().span);
  // A claim's name is used in file names, which limits its length.
  constexpr std::size_t max_name_length = 120;
  if (name.get_raw_text().size() > max_name_length)
    name.throw_error(fmt::format("a name has at most {} characters", max_name_length));
  return name;
}

std::string parse_optional_string(TokenStream& tokens) {
  if (tokens.peek_token().kind != Token::Kind::string) return "";
  const std::string_view quoted = tokens.consume_token().get_text();
  const std::size_t quote_length = quoted[0] == '"' ? 1 : std::string_view("“").size();
  return std::string(quoted.substr(quote_length, quoted.size() - 2 * quote_length));
}

File parse_file(const Source& source) {
  TokenStream tokens(source, true);
  File file;
  Block* block = nullptr;
  while (tokens.peek_token().kind != Token::Kind::end) {
    const Token first = tokens.consume_token();
    const std::string keyword(first.get_text());
    if (first.kind != Token::Kind::keyword && !first.may_start_statement())
      first.span.throw_error(describe_invalid_statement(first));
    if (keyword == "import") {
      const bool is_path = tokens.peek_token().kind == Token::Kind::string;
      const std::string target = is_path ? parse_optional_string(tokens)
                                         : std::string(parse_block_name(tokens).get_raw_text());
      file.imports.push_back({target, is_path, first.span.extend_to(tokens.get_last_span())});
      block = nullptr;
    } else if (keyword == "model" || keyword == "claim") {
      block = &(keyword == "model" ? file.models : file.claims).emplace_back();
      *block = {parse_block_name(tokens), parse_optional_string(tokens), first.span, first.line};
    } else if (block == nullptr) {
      first.span.throw_error(fmt::format("'{}' belongs inside a claim or a model", keyword));
    } else {
      Line& line = block->lines.emplace_back(Line{keyword});
      read_line(tokens, line);
      line.span = first.span.extend_to(tokens.get_last_span());
    }
    if (!tokens.is_at_statement_end()) tokens.throw_expected("the end of the statement");
    if (block != nullptr) block->span = block->span.extend_to(tokens.get_last_span());
  }
  return file;
}

File parse_single_claim(const Source& source) {
  File file = parse_file(source);
  if (!file.imports.empty()) file.imports[0].span.throw_error("nothing can be imported here");
  if (file.claims.size() == 1) return file;
  throw InputError(
      fmt::format("{}: expected one claim, but found {}", source.name, file.claims.size()));
}

}  // namespace trilemma::syntax
