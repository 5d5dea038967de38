#include "cli/resource_failure.hpp"

#include <flint/flint.h>
#include <gmp.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <pugixml.hpp>
#include <string_view>

#include "cli/command.hpp"

namespace trilemma::cli {
namespace {

constexpr std::string_view out_of_memory_message =
    "undecided: out of memory; raise the memory limit (ulimit -v), or lower --jobs\n";
constexpr std::string_view thread_start_message =
    "undecided: cannot start a thread; lower --jobs, or raise the limit on memory (ulimit -v) or "
    "on "
    "processes (ulimit -u)\n";
constexpr std::string_view out_of_stack_message =
    "undecided: out of stack memory; raise the limit on the stack (ulimit -s) or on memory "
    "(ulimit -v)\n";

/// Allocates nothing, and is async-signal-safe. It does not unwind, because GMP and FLINT allow no
/// exception to pass through them.
[[noreturn]] void exit_undecided(std::string_view message) {
  static std::atomic_flag is_exiting;
  while (is_exiting.test_and_set()) pause();
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(static_cast<int>(ExitStatus::undecided));
}

[[noreturn]] void flush_and_exit(std::string_view message) {
  std::fflush(stdout);
  exit_undecided(message);
}

void* check_allocation(void* memory, std::size_t byte_count) {
  if (memory == nullptr && byte_count > 0) flush_and_exit(out_of_memory_message);
  return memory;
}

void* allocate_or_exit(std::size_t byte_count) {
  return check_allocation(std::malloc(byte_count), byte_count);
}

void* allocate_zeroed_or_exit(std::size_t count, std::size_t element_size) {
  return check_allocation(std::calloc(count, element_size), count * element_size);
}

void* reallocate_or_exit(void* memory, std::size_t byte_count) {
  return check_allocation(std::realloc(memory, byte_count), byte_count);
}

void install_allocation_handlers() {
  std::set_new_handler([] { flush_and_exit(out_of_memory_message); });
  // MPFR allocates through GMP, and Arb through FLINT.
  mp_set_memory_functions(
      allocate_or_exit,
      [](void* memory, std::size_t /*old_byte_count*/, std::size_t byte_count) {
        return reallocate_or_exit(memory, byte_count);
      },
      nullptr);
  __flint_set_memory_functions(allocate_or_exit, allocate_zeroed_or_exit, reallocate_or_exit,
                               std::free);
  // pugixml would silently omit the nodes that it cannot allocate.
  pugi::set_memory_management_functions(allocate_or_exit, std::free);
}

/// oneTBB's workers start further workers, outside any try block.
void install_terminate_handler() {
  static const std::terminate_handler default_handler = std::get_terminate();
  std::set_terminate([] {
    try {
      if (const auto error = std::current_exception()) std::rethrow_exception(error);
    } catch (const std::exception& error) {
      exit_if_resource_failure(error);
    }
    default_handler();
  });
}

/// The main thread's stack grows on demand, and the kernel sends SIGSEGV if a limit forbids that.
/// Any other fault repeats under the previous action.
void install_stack_fault_handler() {
  // Linux maps nothing else within 128 MB below the start of the stack.
  constexpr std::uintptr_t stack_region_bytes = std::uintptr_t{64} << 20;
  static const auto stack_start = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  static struct sigaction previous_action;
  static std::array<char, std::size_t{1} << 16> handler_stack;
  const stack_t alternate_stack{.ss_sp = handler_stack.data(), .ss_size = handler_stack.size()};
  sigaltstack(&alternate_stack, nullptr);
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  action.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
    const bool is_fault = info->si_code > 0;
    const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
    if (is_fault && stack_start - address < stack_region_bytes)
      exit_undecided(out_of_stack_message);
    sigaction(signal, &previous_action, nullptr);
    if (!is_fault) std::raise(signal);
  };
  sigaction(SIGSEGV, &action, &previous_action);
}

}  // namespace

void install_resource_failure_handlers() {
  install_allocation_handlers();
  install_terminate_handler();
  install_stack_fault_handler();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void exit_if_resource_failure(const std::exception& error) {
  // Eigen and oneTBB throw std::bad_alloc without calling the new-handler.
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) flush_and_exit(out_of_memory_message);
  // oneTBB reports this as a plain std::runtime_error.
  if (std::string_view(error.what()).starts_with("pthread_create")) {
    flush_and_exit(thread_start_message);
  }
}

}  // namespace trilemma::cli
