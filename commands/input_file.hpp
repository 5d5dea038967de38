#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/language/source.hpp"

namespace trilemma::commands {

/// A certificate or a shard, on disk or in memory.
struct InputFile {
  /// The name in messages, if `content` is set.
  std::filesystem::path path;
  std::optional<std::string> content;

  /// Throws InputError.
  [[nodiscard]] Source read_content() const {
    return content ? Source{path.string(), *content} : read_source(path);
  }
};

}  // namespace trilemma::commands
