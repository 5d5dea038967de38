#pragma once

#include <string>
#include <string_view>

namespace trilemma {

/// The bytes of a file, or of standard input for "-". Throws InputError.
[[nodiscard]] std::string read_input(const std::string& path);

/// Valid UTF-8 without a byte-order mark. `encoding` is a name that iconv knows; if it is empty,
/// the bytes are UTF-8 unless their byte-order mark indicates UTF-16. Throws InputError.
[[nodiscard]] std::string decode_text(std::string bytes, const std::string& encoding,
                                      const std::string& source);

[[nodiscard]] std::string_view trim_whitespace(std::string_view text);

/// `text` as one printable line, truncated to `max_bytes`.
[[nodiscard]] std::string truncate_text(std::string_view text, std::size_t max_bytes = 80);

}  // namespace trilemma
