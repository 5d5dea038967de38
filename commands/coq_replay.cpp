#include "commands/coq_replay.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <system_error>
#include <thread>

#include "certificates/coq/export.hpp"
#include "certificates/coq/syntax.hpp"
#include "certificates/coq/theory.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/atomic_write.hpp"
#include "core/runtime/directory_lock.hpp"

namespace trilemma::commands {
namespace {

/// The limit for coqc on one certificate without --time.
constexpr double default_coq_seconds = 1800;

/// A new private directory, which is removed with its contents at the end of the scope.
class ScratchDirectory {
 public:
  ScratchDirectory() {
    std::string name = (std::filesystem::temp_directory_path() / "trilemma-coq-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr)
      throw InputError(fmt::format("{}: cannot create a temporary directory", name));
    path_ = name;
  }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory() {
    std::error_code error;
    std::filesystem::remove_all(path_, error);
  }

  [[nodiscard]] const std::filesystem::path& get_path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct CoqRun {
  bool has_succeeded = false;
  /// Standard output and standard error.
  std::string output;
};

/// Runs coqc in `directory`. Kills it and throws OutOfBudget when `budget` expires.
CoqRun run_coqc(std::vector<std::string> arguments, const std::filesystem::path& directory,
                const Budget& budget) {
  const std::filesystem::path log = directory / "coqc.log";
  arguments.insert(arguments.begin(), {"coqc", "-q", "-noglob"});
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // coqc loads libraries from its working directory, and writes caches to it.
  posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "coqc.log",
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t process = 0;
  const int error = posix_spawnp(&process, "coqc", &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw InputError(fmt::format(
        "cannot run coqc: {}; --coq needs Coq and Interval (Debian: coq, libcoq-interval)",
        std::generic_category().message(error)));
  }
  int status = -1;
  while (waitpid(process, &status, WNOHANG) == 0) {
    if (budget.is_expired()) {
      kill(process, SIGKILL);
      waitpid(process, &status, 0);
      throw OutOfBudget();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  // An interrupt from the terminal also reaches coqc.
  if (CancellationScope::is_cancelled()) throw OutOfBudget();
  return {status == 0, read_regular_file(log).value_or("")};
}

/// The output of a failed run on one line, without the middle of a long one.
std::string summarise_failure(const std::string& output) {
  constexpr std::size_t kept_length = 200;
  const std::string text = coq::condense_text(output);
  if (text.empty()) return "coqc ended without a message";
  return text.size() <= 2 * kept_length
             ? text
             : text.substr(0, kept_length) + " ... " + text.substr(text.size() - kept_length);
}

std::filesystem::path get_cache_directory() {
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread of the program changes the environment.
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  // NOLINTEND(concurrency-mt-unsafe)
  if (cache != nullptr && *cache == '/') return cache;
  if (home != nullptr && *home == '/') return std::filesystem::path(home) / ".cache";
  throw InputError(
      "--coq keeps the compiled theory under XDG_CACHE_HOME or HOME, and neither is an absolute "
      "path");
}

bool is_standard_assumption(std::string_view name) {
  constexpr std::array<std::string_view, 4> axioms{
      "ClassicalDedekindReals.sig_forall_dec", "ClassicalDedekindReals.sig_not_dec",
      "Classical_Prop.classic", "FunctionalExtensionality.functional_extensionality_dep"};
  return std::ranges::count(axioms, name) > 0 || name.starts_with("Uint63.") ||
         name.starts_with("PrimInt63.");
}

}  // namespace

std::string_view name_of(CoqReplay::Status status) {
  constexpr std::array names{"accepted", "rejected", "refused", "timeout"};
  return names.at(static_cast<std::size_t>(status));
}

CoqReplay check_assumptions(const std::string& output) {
  CoqReplay result{CoqReplay::Status::accepted};
  if (output == "Closed under the global context\n") return result;
  std::istringstream lines(output);
  std::string line;
  if (!std::getline(lines, line) || line != "Axioms:")
    return {CoqReplay::Status::rejected, "unexpected output of coqc: " + summarise_failure(output)};
  while (std::getline(lines, line)) {
    // An indented line continues the type of an axiom.
    if (line.starts_with(' ')) continue;
    const std::string name = line.substr(0, line.find(' '));
    if (!is_standard_assumption(name))
      return {CoqReplay::Status::rejected, "the theorem depends on the assumption " + name};
    result.assumptions.push_back(name);
  }
  std::ranges::sort(result.assumptions);
  return result;
}

CoqLibrary::CoqLibrary(const Context& context) : context_(context) {
  const ScratchDirectory scratch;
  const CoqRun configuration = run_coqc({"-config"}, scratch.get_path(), Budget());
  const CoqRun version = run_coqc({"-print-version"}, scratch.get_path(), Budget());
  const std::size_t key =
      std::hash<std::string>()(configuration.output + version.output + coq::concatenate_theory());
  directory_ = get_cache_directory() / "trilemma" / fmt::format("coq-{:016x}", key);
}

void CoqLibrary::compile_modules(const std::set<std::string>& roots) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& module : coq::list_modules(roots)) {
    // This file is written last, so an interrupted compilation is repeated.
    const std::filesystem::path marker = directory_ / (module + ".compiled");
    if (std::filesystem::exists(marker)) continue;
    std::error_code error;
    std::filesystem::create_directories(directory_, error);
    const DirectoryLock directory_lock(directory_);
    if (std::filesystem::exists(marker)) continue;
    invoke_callback(context_.on_progress, fmt::format("compiling the Coq theory: {}.v", module));
    write_file(directory_ / (module + ".v"), coq::get_module_source(module));
    const CoqRun run = run_coqc({"-Q", ".", "Trilemma", module + ".v"}, directory_, Budget());
    if (!run.has_succeeded) {
      throw InputError(fmt::format(
          "coqc cannot compile the theory in {}; it needs Coq 8.16 and Interval 4.6: {}",
          directory_.string(), summarise_failure(run.output)));
    }
    write_file(marker, "");
  }
}

CoqReplay CoqLibrary::run_together(std::span<const coq::Export> exports,
                                   const ResourceLimits& limits) {
  std::set<std::string> modules;
  std::string proofs;
  std::string theorems = "tt";
  for (std::size_t i = 0; i < exports.size(); ++i) {
    modules.insert(exports[i].modules.begin(), exports[i].modules.end());
    // A proof's imports end with its module, so that each assumption is printed with its library.
    proofs += fmt::format("Module Exported{0}.\n{1}End Exported{0}.\n", i, exports[i].proof);
    theorems = fmt::format("({}, @Exported{}.{})", theorems, i, exports[i].theorem);
  }
  compile_modules(modules);
  const ScratchDirectory scratch;
  write_file(scratch.get_path() / "Replayed.v",
             fmt::format("{}{}Definition theorems := {}.\nPrint Assumptions theorems.\n",
                         coq::render_requirements(modules), proofs, theorems));
  const double timeout = limits.seconds.value_or(default_coq_seconds);
  const Budget::Clock::time_point start = Budget::Clock::now();
  CoqReplay result;
  try {
    const CoqRun run =
        run_coqc({"-w", "none", "-Q", directory_.string(), "Trilemma", "Replayed.v"},
                 scratch.get_path(), Budget(Budget::unlimited, Budget::after(timeout)));
    result = run.has_succeeded
                 ? check_assumptions(run.output)
                 : CoqReplay{CoqReplay::Status::rejected, summarise_failure(run.output)};
  } catch (const OutOfBudget&) {
    if (CancellationScope::is_cancelled()) throw;
    result = {CoqReplay::Status::timeout,
              fmt::format("coqc did not finish in {} s; --time allows more", timeout)};
  }
  result.seconds = std::chrono::duration<double>(Budget::Clock::now() - start).count();
  return result;
}

std::vector<CoqReplay> CoqLibrary::replay_exports(std::span<const coq::Export> exports,
                                                  const ResourceLimits& limits) {
  if (exports.empty()) return {};
  CoqReplay shared = run_together(exports, limits);
  shared.seconds /= static_cast<double>(exports.size());
  const bool is_final = shared.status == CoqReplay::Status::accepted || exports.size() == 1;
  std::vector<CoqReplay> results;
  results.reserve(exports.size());
  for (const coq::Export& exported : exports) {
    results.push_back(is_final ? shared : run_together({&exported, 1}, limits));
    results.back().theorem = exported.theorem;
  }
  return results;
}

}  // namespace trilemma::commands
