#include "cli/signals.hpp"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace trilemma::cli {
namespace {

/// `timeout` signals both the process and its group, so one request can arrive twice.
constexpr std::int64_t duplicate_window_ms = 500;

std::atomic<std::int64_t> first_signal_ms{0};
CancellationToken signal_token;

void handle_signal(int signal) {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t now_ms = std::int64_t{now.tv_sec} * 1000 + now.tv_nsec / 1'000'000;
  signal_token.cancel();
  std::int64_t first_ms = 0;
  if (first_signal_ms.compare_exchange_strong(first_ms, now_ms)) return;
  if (now_ms - first_ms < duplicate_window_ms) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

const CancellationToken& get_signal_token() { return signal_token; }

void install_signal_handlers() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handle_signal);
}

}  // namespace trilemma::cli
