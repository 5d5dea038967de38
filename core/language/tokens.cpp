#include "core/language/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/language/claim.hpp"
#include "core/language/limits.hpp"
#include "core/language/spellings.hpp"
#include "core/messages/claim_messages.hpp"

namespace trilemma {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

template <typename Words>
bool contains_word(std::string_view word, const Words& words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

}  // namespace

const std::vector<std::string>& get_statement_keywords() {
  static const std::vector<std::string> words{
      "import", "model",  "use",    "claim",  "states", "reward",    "dist",  "pool",    "real",
      "int",    "state",  "subset", "exists", "fix",    "let",       "loop",  "assume",  "show",
      "needs",  "expect", "note",   "have",   "using",  "threshold", "index", "sequence"};
  return words;
}

bool is_step_keyword(std::string_view word) {
  return contains_word(word, std::array{"have", "using", "threshold"});
}

bool is_soft_keyword(std::string_view word) {
  return is_step_keyword(word) || word == "index" || word == "sequence";
}

bool is_operator_word(std::string_view word) {
  constexpr std::array words{"and", "or",   "not",  "implies", "in",     "on",
                             "if",  "then", "else", "forall",  "exists", "inf"};
  return contains_word(word, words);
}

TokenStream::TokenStream(const Source& source, bool allow_statements)
    : source_(&source), allow_statements_(allow_statements), last_{&source, 0, 0} {
  if (source.text.starts_with("\xEF\xBB\xBF")) position_ = 3;
  next_ = scan_token();
}

char TokenStream::peek_character(std::size_t offset) const {
  return position_ + offset < source_->text.size() ? source_->text[position_ + offset] : '\0';
}

std::string_view TokenStream::get_remaining_text() const {
  return std::string_view(source_->text).substr(position_);
}

void TokenStream::skip_whitespace() {
  for (bool in_comment = false; position_ < source_->text.size(); ++position_) {
    const char c = peek_character(0);
    const bool ends_line = c == '\n' || c == '\r';
    in_comment = c == '#' || (in_comment && !ends_line);
    if (!in_comment && !ends_line && c != ' ' && c != '\t') {
      const std::size_t length = (c & 0x80) != 0 ? match_space(get_remaining_text()) : 0;
      if (length == 0) return;
      position_ += length - 1;
    }
    line_ += c == '\n' || (c == '\r' && peek_character(1) != '\n') ? 1 : 0;
    at_line_start_ = at_line_start_ || ends_line;
  }
}

void TokenStream::scan_number() {
  const auto skip_digits = [this] {
    while (is_digit(peek_character(0))) ++position_;
  };
  skip_digits();
  if (peek_character(0) == '.' && peek_character(1) != '.') ++position_;
  skip_digits();
  const std::size_t sign = peek_character(1) == '-' || peek_character(1) == '+' ? 1 : 0;
  if ((peek_character(0) == 'e' || peek_character(0) == 'E') && is_digit(peek_character(1 + sign)))
    position_ += 1 + sign;
  skip_digits();
}

void TokenStream::scan_name() {
  for (std::size_t length = 1; length > 0; position_ += length) {
    const char c = peek_character(0);
    length = is_letter(c) || is_digit(c) || c == '\'' ? 1 : 0;
    if ((c & 0x80) != 0)
      length =
          std::max(match_letter(get_remaining_text()), match_name_suffix(get_remaining_text()));
  }
}

void TokenStream::scan_string(const Token& token, std::string_view opening_quote) {
  const std::string_view closing_quote = opening_quote == "\"" ? opening_quote : "”";
  position_ += opening_quote.size();
  while (!get_remaining_text().starts_with(closing_quote)) {
    if (get_remaining_text().empty() || peek_character(0) == '\r' || peek_character(0) == '\n')
      token.span.throw_error("this text has no closing quote on its line");
    ++position_;
  }
  position_ += closing_quote.size();
}

bool TokenStream::is_keyword(const Token& token) const {
  if (!allow_statements_ || !token.starts_line || token.may_start_statement() ||
      !contains_word(token.get_text(), get_statement_keywords())) {
    return false;
  }
  if (token.get_text() == "state") return peek_character(0) != '(';
  if (token.get_text() != "exists" && token.get_text() != "note") return true;
  TokenStream lookahead = *this;
  lookahead.allow_statements_ = false;
  if (token.get_text() == "note") {
    // A variable may be called `note`, and is then followed by an operator or a new line.
    const Token next = lookahead.scan_token();
    return next.kind == Token::Kind::name && !next.starts_line &&
           !is_operator_word(next.get_text());
  }
  // `exists real c` is a statement, and `exists x in S: ...` continues a formula.
  return parse_kind(lookahead.scan_token().get_text()).has_value();
}

Token TokenStream::scan_token() {
  skip_whitespace();
  Token token{Token::Kind::symbol,
              {source_, position_, position_ + 1},
              line_,
              std::exchange(at_line_start_, false)};
  const char first = peek_character(0);
  const std::string_view rest = get_remaining_text();
  if (rest.empty()) {
    token.kind = Token::Kind::end;
  } else if (const auto synonym = match_synonym(rest)) {
    token.kind = is_letter(synonym->meaning[0]) ? Token::Kind::name : Token::Kind::symbol;
    token.canonical_text = synonym->meaning;
    position_ += synonym->spelling.size();
  } else if (is_letter(first) || ((first & 0x80) != 0 && match_letter(rest) > 0)) {
    token.kind = Token::Kind::name;
    scan_name();
  } else if (is_digit(first) || (first == '.' && is_digit(peek_character(1)))) {
    token.kind = Token::Kind::number;
    scan_number();
  } else if (first == '"' || rest.starts_with("“")) {
    token.kind = Token::Kind::string;
    scan_string(token, first == '"' ? "\"" : "“");
  } else if (contains_word(rest.substr(0, 2), std::array{"==", "!=", "<=", ">=", "..", "->"})) {
    position_ += 2;
  } else if (std::string_view("+-*/^()[]{},:<>=&|.").find(first) != std::string_view::npos) {
    ++position_;
  } else {
    token.span.throw_error(describe_invalid_character(rest));
  }
  token.span.end = position_;
  if (token.kind == Token::Kind::name && is_keyword(token)) token.kind = Token::Kind::keyword;
  return token;
}

Token TokenStream::peek_later_token(int offset) const {
  TokenStream lookahead = *this;
  for (int i = 1; i < offset; ++i) lookahead.scan_token();
  return lookahead.scan_token();
}

bool TokenStream::is_at_statement_end() const {
  return next_.kind == Token::Kind::end || next_.kind == Token::Kind::keyword ||
         (allow_statements_ && next_.may_start_statement());
}

Token TokenStream::consume_token() {
  if (++token_count_ > limits::max_tokens)
    next_.span.throw_error(describe_limit(InputLimit::tokens));
  last_ = next_.span;
  return std::exchange(next_, scan_token());
}

bool TokenStream::consume_if(std::string_view word) {
  if (!next_.has_text(word)) return false;
  consume_token();
  return true;
}

Token TokenStream::expect_token(std::string_view word) {
  if (!next_.has_text(word)) throw_expected(fmt::format("'{}'", word));
  return consume_token();
}

Token TokenStream::expect_name(std::string_view expected) {
  if (next_.kind != Token::Kind::name || is_operator_word(next_.get_text()))
    throw_expected(expected);
  return consume_token();
}

}  // namespace trilemma
