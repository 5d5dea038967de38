#include "commands/shard_directory.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include "commands/shard_file.hpp"
#include "core/runtime/atomic_write.hpp"

namespace trilemma::commands {
namespace {

namespace fs = std::filesystem;

constexpr const char* pending_extension = ".pending";

std::vector<fs::path> list_files(const fs::path& directory, const char* extension) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(directory, ignored)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  return files;
}

bool is_pending_marker(const fs::path& file) {
  std::error_code ignored;
  return ::fnmatch("[0-9]*-of-[0-9]*", file.stem().c_str(), 0) == 0 &&
         fs::file_size(file, ignored) == 0;
}

}  // namespace

std::string get_shard_stem(Shard shard) {
  std::string stem = shard.format_name();
  return stem.replace(stem.find('/'), 1, "-of-");
}

std::vector<fs::path> list_shard_files(const fs::path& directory) {
  return list_files(directory, shard_extension);
}

void start_shard(const fs::path& directory, Shard shard, const OverwritePolicy& policy) {
  const fs::path file = directory / (get_shard_stem(shard) + shard_extension);
  const fs::path marker = fs::path(file).replace_extension(pending_extension);
  std::error_code ignored;
  const auto content = read_regular_file(file);
  const bool is_foreign =
      content ? !content->empty() && !is_unedited_shard(*content) : fs::exists(file, ignored);
  require_replaceable(file, is_foreign, policy);
  archive_file(file);
  for (const fs::path& other : list_other_pending_shards(directory, shard.count))
    fs::remove(other, ignored);
  if (!fs::exists(marker, ignored)) write_file(marker, "");
}

void invalidate_campaign(const fs::path& directory) {
  // No campaign has 0 shards, so this marker belongs to another campaign than any shard file.
  const fs::path marker = directory / (std::string("0-of-0") + pending_extension);
  if (std::error_code ignored; !list_shard_files(directory).empty() && !fs::exists(marker, ignored))
    write_file(marker, "");
}

void finish_shard(const fs::path& directory, Shard shard, const std::string& content) {
  const fs::path file = directory / (get_shard_stem(shard) + shard_extension);
  const fs::path marker = fs::path(file).replace_extension(pending_extension);
  write_file(file, content, [&] { archive_file(file); });
  if (std::error_code ignored; is_pending_marker(marker)) fs::remove(marker, ignored);
}

std::vector<fs::path> list_other_pending_shards(const fs::path& directory, long shard_count) {
  std::vector<fs::path> markers = list_files(directory, pending_extension);
  const std::string own_suffix = fmt::format("-of-{}", shard_count);
  std::erase_if(markers, [&](const fs::path& file) {
    return file.stem().string().ends_with(own_suffix) || !is_pending_marker(file);
  });
  return markers;
}

}  // namespace trilemma::commands
