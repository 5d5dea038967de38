#include "commands/output_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>

#include "commands/shard_directory.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/atomic_write.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma::commands {
namespace {

namespace fs = std::filesystem;

std::string format_checksum_line(std::string_view content, CommentSyntax syntax) {
  const std::string text = "trilemma checksum " + compute_checksum(content);
  return syntax == CommentSyntax::xml ? "<!-- " + text + " -->\n" : "% " + text + "\n";
}

bool has_valid_checksum(std::string_view content) {
  const std::size_t last_line = content.rfind('\n', content.size() - 2) + 1;
  const auto has_checksum_line = [&](CommentSyntax syntax) {
    return content.substr(last_line) == format_checksum_line(content.substr(0, last_line), syntax);
  };
  return has_checksum_line(CommentSyntax::xml) || has_checksum_line(CommentSyntax::latex);
}

bool is_foreign_file(const fs::path& path) {
  if (is_stream(path)) return false;
  if (const auto content = read_regular_file(path))
    return !content->empty() && !has_valid_checksum(*content);
  std::error_code ignored;
  return fs::exists(path, ignored);
}

}  // namespace

OverwritePolicy make_overwrite_policy(bool force, const InputPaths& inputs) {
  OverwritePolicy policy{.force = force};
  std::vector<fs::path>& files = policy.input_files;
  for (const auto* paths : {&inputs.claim_files, &inputs.tables, &inputs.shards}) {
    for (const std::string& path : *paths) files.emplace_back(path == "-" ? "/dev/stdin" : path);
  }
  // Without `force`, indirect inputs are protected as foreign files. A pipe must not be read twice.
  if (!force) return policy;
  for (const std::string& path : inputs.claim_files) {
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) continue;
    for (const std::string& file : list_imported_files(path)) files.emplace_back(file);
  }
  for (const std::string& path : inputs.shards) {
    for (const fs::path& file : list_shard_files(path)) files.push_back(file);
  }
  return policy;
}

std::string compute_checksum(std::string_view content) {
  boost::crc_32_type crc;
  crc.process_bytes(content.data(), content.size());
  return fmt::format("crc32:{:08x}", crc.checksum());
}

void require_replaceable(const fs::path& path, bool is_foreign, const OverwritePolicy& policy) {
  std::error_code ignored;
  const auto is_same_file = [&](const fs::path& input) {
    return fs::equivalent(path, input, ignored);
  };
  if (fs::is_regular_file(path, ignored) && std::ranges::any_of(policy.input_files, is_same_file))
    throw InputError(fmt::format("{} is an input, so it cannot be an output too", path.string()));
  if (is_foreign && !policy.force) {
    throw InputError(fmt::format(
        "{} exists and is not unedited output of trilemma; move it, or give --force to replace it",
        path.string()));
  }
}

void require_replaceable(const std::vector<fs::path>& foreign_files,
                         const OverwritePolicy& policy) {
  for (const fs::path& file : foreign_files) require_replaceable(file, true, policy);
}

void require_distinct_outputs(const NamedOutput& first, const NamedOutput& second) {
  if (is_stream(second.path)) return;
  const auto normalise_path = [](const fs::path& path) {
    std::error_code ignored;  // An invalid path is reported when the file is written.
    return fs::weakly_canonical(fs::absolute(resolve_symlinks(path), ignored), ignored);
  };
  if (normalise_path(first.path) == normalise_path(second.path)) {
    throw InputError(
        fmt::format("{} and {} both name {}", first.option, second.option, second.path));
  }
}

void remove_previous_output(const fs::path& path, const OverwritePolicy& policy) {
  const fs::path target = resolve_symlinks(path);
  std::error_code error;
  if (!target.has_filename() || fs::is_directory(target, error))
    throw InputError(fmt::format("the output '{}' must be a file, not a directory", path.string()));
  require_replaceable(path, is_foreign_file(target), policy);
  if (is_stream(target) || !fs::exists(target, error)) return;
  fs::remove(target, error);
  if (error) throw InputError(fmt::format("cannot remove {}: {}", path.string(), error.message()));
}

void write_output(const fs::path& path, const std::string& content, CommentSyntax syntax) {
  const fs::path target = resolve_symlinks(path);
  write_file(target, content + format_checksum_line(content, syntax), [&] {
    if (is_foreign_file(target))
      throw InputError(
          fmt::format("cannot write {}: another program created it during the run", path.string()));
  });
}

}  // namespace trilemma::commands
