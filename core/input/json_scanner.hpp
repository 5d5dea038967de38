#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace trilemma {

/// `position` points into the scanned text.
class JsonSyntaxError : public std::runtime_error {
 public:
  JsonSyntaxError(const std::string& cause, const char* position)
      : std::runtime_error(cause), position_(position) {}
  [[nodiscard]] const char* get_position() const { return position_; }

 private:
  const char* position_;
};

/// A pull parser for JSON as Python writes it, with NaN, Infinity and unpaired surrogates. Numbers
/// stay text, so they are exact at any size. nlohmann-json rejects NaN, and both it and RapidJSON
/// reject a number outside the range of doubles. Every method may throw JsonSyntaxError.
class JsonScanner {
 public:
  explicit JsonScanner(std::string_view text) : rest_(text) {}

  /// Skips whitespace, and returns the next character, or 0 at the end.
  char peek_character();
  [[nodiscard]] bool is_at_end() { return peek_character() == 0 && rest_.empty(); }
  [[nodiscard]] const char* get_position() const { return rest_.data(); }

  /// The decoded content of a string, or the text of another scalar. It is valid until the next
  /// call.
  std::string_view read_scalar();
  /// Validates a value of any type, and returns its source text.
  std::string_view skip_value();

  /// Calls `read_member` with each key, which is valid until it reads the member's value.
  template <class Callback>
  void read_object(const Callback& read_member) {
    read_container('{', '}', [&] {
      if (peek_character() != '"') throw_syntax_error("a key in double quotation marks");
      const std::string_view key = read_scalar();
      consume_character(':');
      read_member(key);
    });
  }
  /// Calls `read_element`, which must read one value, for each element.
  template <class Callback>
  void read_array(const Callback& read_element) {
    read_container('[', ']', read_element);
  }

  /// Reports that `expected` is not at the current position.
  [[noreturn]] void throw_syntax_error(std::string_view expected) const;

 private:
  template <class Callback>
  void read_container(char opening, char closing, const Callback& read_entry) {
    enter_container(opening);
    for (bool is_first = true; peek_character() != closing; is_first = false) {
      if (!is_first) consume_character(',');
      read_entry();
    }
    rest_.remove_prefix(1);
    --depth_;
  }

  void enter_container(char opening);
  void consume_character(char expected);
  std::string_view read_string();
  void append_escape();
  char32_t read_code_unit();

  std::string_view rest_;
  std::string decoded_;
  int depth_ = 0;
};

}  // namespace trilemma
