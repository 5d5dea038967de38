#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include "commands/context.hpp"
#include "reports/text/check.hpp"

namespace trilemma::cli {

/// Enabled if the standard output is a terminal and NO_COLOR is not set.
[[nodiscard]] reports::Colour detect_colour();

/// Connects a command to the standard streams and to the signal handler. Progress is shown on one
/// line of the standard error, if that is a terminal.
class Terminal {
 public:
  ~Terminal() { print_text(""); }

  /// The context refers to this object.
  [[nodiscard]] commands::Context make_context();
  /// Clears the progress line, writes `text` to the standard output and flushes it.
  void print_text(const std::string& text);

 private:
  /// Thread-safe. Ignores calls within 200 ms of the last update.
  void update_progress(const std::string& text);

  std::mutex mutex_;
  std::chrono::steady_clock::time_point last_update_ = std::chrono::steady_clock::now();
  bool is_progress_visible_ = false;
};

}  // namespace trilemma::cli
