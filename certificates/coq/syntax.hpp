#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/language/input_error.hpp"

/// Writing Coq's concrete syntax.
namespace trilemma::coq {

/// Thrown for a feature of a claim or a certificate that the theory does not support.
class NotExportable : public InputError {
 public:
  explicit NotExportable(const std::string& reason)
      : InputError("cannot export to Coq: " + reason) {}
};

/// A term, and the level at which Coq's grammar reads it. A lower level binds more tightly.
struct CoqTerm {
  static constexpr int atom = 0;
  static constexpr int application = 10;
  static constexpr int binder = 200;

  std::string text;
  int level = atom;

  /// The text, in parentheses if `level` exceeds `max_level`.
  [[nodiscard]] std::string format_at_level(int max_level) const;
};

[[nodiscard]] CoqTerm make_application(std::string head, const std::vector<CoqTerm>& arguments);

/// A Coq comment containing `text`, with comment delimiters and double quotes neutralised.
[[nodiscard]] std::string make_comment(std::string_view text);

/// The indentation of statements and tactics.
inline constexpr std::size_t body_indent = 2;

/// `text` as indented, newline-terminated lines of about 100 columns.
[[nodiscard]] std::string wrap_text(std::string_view text, std::size_t indent);

/// The text without comments, and with one space for each run of white space.
[[nodiscard]] std::string condense_text(std::string_view text);

}  // namespace trilemma::coq
