#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/language/source.hpp"

namespace trilemma {

bool is_step_keyword(std::string_view word);
/// The step keywords, `index` and `sequence`.
bool is_soft_keyword(std::string_view word);

struct Token {
  enum class Kind : std::uint8_t { name, number, string, symbol, keyword, end };

  Kind kind = Kind::end;
  Span span;
  int line = 1;
  bool starts_line = false;
  /// The usual spelling of a token that has several, such as `<=` for the mathematical symbol.
  std::string_view canonical_text;

  [[nodiscard]] std::string_view get_text() const {
    return canonical_text.empty() ? span.get_raw_text() : canonical_text;
  }
  [[nodiscard]] bool has_text(std::string_view word) const {
    return (kind == Kind::name || kind == Kind::symbol) && get_text() == word;
  }
  /// A soft keyword is a name, and starts a statement only if it is first on a line that cannot
  /// continue the previous statement. So variables may have these names.
  [[nodiscard]] bool may_start_statement() const {
    return starts_line && is_soft_keyword(get_text());
  }
  /// The token's description for error messages.
  [[nodiscard]] std::string describe_token() const;
};

/// The keywords that start a statement when they are the first token of a line.
const std::vector<std::string>& get_statement_keywords();

/// Reads a source one token at a time. A copy saves the position, for backtracking.
class TokenStream {
 public:
  /// If `allow_statements` is false, the source is one expression and has no keywords.
  TokenStream(const Source& source, bool allow_statements);

  [[nodiscard]] const Token& peek_token() const { return next_; }
  /// The token `offset` positions after peek_token().
  [[nodiscard]] Token peek_later_token(int offset) const;
  /// The span of the last token consumed.
  [[nodiscard]] const Span& get_last_span() const { return last_; }
  [[nodiscard]] bool is_at_statement_end() const;

  Token consume_token();
  bool consume_if(std::string_view word);
  Token expect_token(std::string_view word);
  /// Consumes an identifier. Throws InputError for an operator keyword such as `and`.
  Token expect_name(std::string_view expected);
  [[noreturn]] void throw_expected(std::string_view expected) const;

 private:
  Token scan_token();
  void skip_whitespace();
  void scan_number();
  void scan_name();
  void scan_string(const Token& token, std::string_view opening_quote);
  [[nodiscard]] bool is_keyword(const Token& token) const;
  [[nodiscard]] std::string_view get_remaining_text() const;
  [[nodiscard]] char peek_character(std::size_t offset) const;

  const Source* source_;
  bool allow_statements_;
  std::size_t position_ = 0;
  std::size_t token_count_ = 0;
  int line_ = 1;
  bool at_line_start_ = true;
  Span last_;
  Token next_;
};

bool is_operator_word(std::string_view word);

}  // namespace trilemma
