#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

/// The characters outside ASCII that a claim may use. Each function examines the start of `text`,
/// and returns a length in bytes, which is 0 if there is no match.
namespace trilemma {

/// A Greek or mathematical letter.
[[nodiscard]] std::size_t match_letter(std::string_view text);
/// A subscript digit or a prime, which may continue a name.
[[nodiscard]] std::size_t match_name_suffix(std::string_view text);
[[nodiscard]] std::size_t match_space(std::string_view text);

struct Synonym {
  std::string_view spelling;
  std::string_view meaning;
};
[[nodiscard]] std::optional<Synonym> match_synonym(std::string_view text);

}  // namespace trilemma
