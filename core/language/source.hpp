#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace trilemma {

/// Text in the claim language, and its name for error messages.
struct Source {
  std::string name;
  std::string text;
};

/// Throws InputError if the file cannot be read or exceeds limits::max_file_bytes.
Source read_source(const std::filesystem::path& path);

/// The byte range [begin, end) of `source`, which must outlive the span.
struct Span {
  const Source* source = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] Span extend_to(const Span& last) const { return {source, begin, last.end}; }
  [[nodiscard]] std::string_view get_raw_text() const;
  /// The text on one line, without comments, truncated after `max_length` characters.
  [[nodiscard]] std::string get_normalized_text(std::size_t max_length = std::string::npos) const;
  /// Throws an InputError with file, line, column, the message, and a caret under the text.
  [[noreturn]] void throw_error(const std::string& message) const;
};

/// "; did you mean 'x'?" for the known name nearest to `name`, or an empty string if none is close
/// enough.
std::string suggest_name(std::string_view name, const std::vector<std::string>& known_names);

}  // namespace trilemma
