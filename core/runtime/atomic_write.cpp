#include "core/runtime/atomic_write.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <random>

#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/random.hpp"

namespace trilemma {
namespace {

namespace fs = std::filesystem;

bool write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(descriptor, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

/// STDOUT_FILENO or STDERR_FILENO, if that descriptor is open on `path`.
std::optional<int> find_standard_descriptor(const fs::path& path) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (is_open_on(descriptor, path)) return descriptor;
  }
  return std::nullopt;
}

/// A hidden temporary file, which the destructor removes unless it has been renamed.
struct TemporaryFile {
  fs::path path;
  ~TemporaryFile() { ::unlink(path.c_str()); }
};

}  // namespace

void write_file(const fs::path& path, std::string_view content,
                const std::function<void()>& before_rename) {
  const auto require_success = [&](bool succeeded) {
    if (!succeeded)
      throw InputError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  };
  const auto write_content = [&](const fs::path& target, int flags) {
    const int descriptor = ::open(target.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
    require_success(descriptor >= 0);
    const bool written = write_all(descriptor, content);
    require_success(::close(descriptor) == 0 && written);
  };
  if (const auto descriptor = find_standard_descriptor(path)) {
    // A second descriptor would have its own offset, and the two outputs would overlap.
    return require_success(std::fflush(nullptr) == 0 && write_all(*descriptor, content));
  }
  if (is_stream(path)) return write_content(path, O_APPEND);

  std::error_code ignored_error;  // Opening the file reports a directory error.
  fs::create_directories(path.parent_path(), ignored_error);
  const TemporaryFile temporary_file{path.parent_path() / fmt::format(".trilemma-{:x}-{}.tmp",
                                                                      std::random_device()(),
                                                                      ::getpid())};
  write_content(temporary_file.path, O_CREAT | O_EXCL | O_DSYNC);
  before_rename();
  require_success(::rename(temporary_file.path.c_str(), path.c_str()) == 0);
}

bool is_open_on(int descriptor, const fs::path& path) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(descriptor, &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

bool is_stream(const fs::path& path) {
  std::error_code status_error;
  return fs::is_other(path, status_error) ||
         fs::equivalent(path.parent_path(), "/dev/fd", status_error) ||
         find_standard_descriptor(path).has_value();
}

fs::path resolve_symlinks(fs::path path) {
  constexpr int max_link_count = 40;  // Linux's limit for one path.
  for (int link_count = 0; link_count < max_link_count; ++link_count) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link || is_stream(path)) return path;
    path = path.parent_path() / target;
  }
  throw InputError(fmt::format("{}: {}", path.string(), std::strerror(ELOOP)));
}

std::optional<std::string> read_regular_file(const fs::path& path) {
  if (std::error_code status_error; !fs::is_regular_file(path, status_error)) return std::nullopt;
  try {
    return read_input("." / path);  // The prefix keeps "-" from meaning standard input.
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void archive_file(const fs::path& path) {
  std::error_code error;
  if (!fs::exists(fs::symlink_status(path, error))) return;
  const auto content = read_regular_file(path);
  const std::uint64_t digest =
      content ? search::Random(0).fork_stream(*content).next_uint64() : std::random_device()();
  const fs::path stale = path.parent_path() / "stale";
  const std::string name =
      fmt::format("{}.{:016x}{}", path.stem().string(), digest, path.extension().string());
  fs::create_directory(stale, error);
  if (!error) fs::rename(path, stale / name, error);
  // ENOENT means that another process has moved the file first.
  if (error && error != std::errc::no_such_file_or_directory)
    throw InputError(fmt::format("cannot move the outdated {} to {}: {}", path.string(),
                                 stale.string(), error.message()));
}

}  // namespace trilemma
