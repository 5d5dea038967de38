#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

/// Output files that replace only an empty file or trilemma's own unedited output.
namespace trilemma::commands {

struct OverwritePolicy {
  /// The value of --force: files with other content may be replaced too.
  bool force = false;
  /// Never replaced, even with `force`.
  std::vector<std::filesystem::path> input_files;
};

/// The input paths of a command, as its options name them.
struct InputPaths {
  std::vector<std::string> claim_files;
  /// "-" is standard input.
  std::vector<std::string> tables;
  /// Shard files, or directories of them.
  std::vector<std::string> shards;
};

[[nodiscard]] OverwritePolicy make_overwrite_policy(bool force, const InputPaths& inputs);

inline constexpr const char* default_output_directory = "trilemma-out";

/// The syntax of the last line, which holds the checksum. `xml` also suits HTML and Markdown.
enum class CommentSyntax : std::uint8_t { xml, latex };

/// "crc32:" and eight hexadecimal digits.
[[nodiscard]] std::string compute_checksum(std::string_view content);

/// Throws InputError if `path` is one of `policy.input_files`, or if `is_foreign` and not
/// `policy.force`.
void require_replaceable(const std::filesystem::path& path, bool is_foreign,
                         const OverwritePolicy& policy);

/// Throws InputError unless `policy` allows each of `foreign_files` to be replaced.
void require_replaceable(const std::vector<std::filesystem::path>& foreign_files,
                         const OverwritePolicy& policy);

/// An option such as --report, and its value.
struct NamedOutput {
  std::string option;
  std::string path;
};

/// Throws InputError if the two paths resolve to the same regular file.
void require_distinct_outputs(const NamedOutput& first, const NamedOutput& second);

/// Removes the previous output at `path`, following symbolic links, so that a run that fails leaves
/// no old result. Throws InputError if `policy` does not allow it.
void remove_previous_output(const std::filesystem::path& path, const OverwritePolicy& policy);

/// Writes `content`, which ends with a newline, and its checksum, following symbolic links. Throws
/// InputError if a foreign file has appeared at `path` since `remove_previous_output`.
void write_output(const std::filesystem::path& path, const std::string& content,
                  CommentSyntax syntax);

}  // namespace trilemma::commands
