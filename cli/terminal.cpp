#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "cli/signals.hpp"

namespace trilemma::cli {

reports::Colour detect_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  const bool is_disabled =
      ::isatty(STDOUT_FILENO) == 0 || (no_colour != nullptr && *no_colour != '\0');
  return is_disabled ? reports::Colour::disabled : reports::Colour::enabled;
}

commands::Context Terminal::make_context() {
  return {.cancellation = &get_signal_token(),
          .on_progress = [this](const std::string& text) { update_progress(text); },
          .on_note = [](const std::string& text) { fmt::print(stderr, "note: {}\n", text); },
          .on_warning =
              [this](const std::string& text) {
                print_text("");
                fmt::print(stderr, "{}\n", text);
              }};
}

void Terminal::update_progress(const std::string& text) {
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now - last_update_ < std::chrono::milliseconds(200) || ::isatty(STDERR_FILENO) == 0) return;
  std::cerr << fmt::format("\r\x1b[K{:.78}", text) << std::flush;
  last_update_ = now;
  is_progress_visible_ = true;
}

void Terminal::print_text(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (is_progress_visible_) std::cerr << "\r\x1b[K" << std::flush;
  is_progress_visible_ = false;
  std::cout << text << std::flush;
}

}  // namespace trilemma::cli
