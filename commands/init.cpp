#include "commands/init.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <string_view>

#include "core/language/input_error.hpp"
#include "core/runtime/atomic_write.hpp"

namespace trilemma {
const std::map<std::string, std::string_view>& starter_files();
}

namespace trilemma::commands {

InitResult run_init(const InitOptions& options) {
  const std::string path = options.path.value_or("paper.claims");
  if (std::error_code ignored; exists(std::filesystem::symlink_status(path, ignored)))
    throw InputError(fmt::format("{} exists already; name another file", path));
  write_file(path, starter_files().at("starter"));
  return {path};
}

}  // namespace trilemma::commands
