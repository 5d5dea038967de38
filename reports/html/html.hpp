#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "reports/text/columns.hpp"

namespace trilemma::reports {

/// Markup. It can only be made from a literal pattern, so users' text is always escaped.
class Html {
 public:
  Html() = default;

  /// Fills the pattern's {} with numbers, with Html as it is, and with anything else as text.
  template <std::size_t size, typename... Values>
  explicit Html(const char (&pattern)[size], const Values&... values)
      : markup_(fmt::format(fmt::runtime(pattern), to_argument(values)...)) {}

  /// For the project's own style sheet.
  static Html make_style_element(std::string_view css);

  Html& operator+=(const Html& other) {
    markup_ += other.markup_;
    return *this;
  }
  [[nodiscard]] const std::string& markup() const { return markup_; }

 private:
  static std::string escape_text(std::string_view text);

  template <typename Value>
  static auto to_argument(const Value& value) {
    if constexpr (std::is_same_v<Value, Html>) {
      return std::string_view(value.markup_);
    } else if constexpr (std::is_arithmetic_v<Value> && !std::is_same_v<Value, char>) {
      return value;
    } else {
      return escape_text(value);
    }
  }

  std::string markup_;
};

/// A table that scrolls horizontally on a narrow screen.
[[nodiscard]] Html render_table(const char* css_class, const std::vector<std::string>& header,
                                const std::vector<std::vector<Html>>& rows);
/// A header, and then the rows.
[[nodiscard]] Html render_text_table(const Rows& rows);
/// The main finding, with the further lines below it.
[[nodiscard]] Html render_summary(const std::vector<std::string>& lines);
/// Short labelled values, side by side.
using Fields = std::vector<std::pair<std::string, std::string>>;
[[nodiscard]] Html render_fields(const Fields& entries);

/// How a page identifies its game: the option values as the user wrote them.
struct GameLabels {
  /// The path of the table, "-" for standard input, or the axes of a continuous space.
  std::string source;
  std::optional<std::string> K;
  std::optional<std::string> M;
  std::optional<std::string> owner_reward;
  std::optional<std::string> public_reward;
  std::optional<std::string> initial;
};
[[nodiscard]] Fields make_fields(const GameLabels& labels);

/// A complete page with no scripts and no links to other files.
[[nodiscard]] std::string render_page(std::string_view title, std::string_view subtitle,
                                      const Html& body);

}  // namespace trilemma::reports
