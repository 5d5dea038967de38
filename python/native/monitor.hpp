#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "commands/context.hpp"

namespace trilemma::python {

/// Connects a running command to the thread that waits for it. Thread-safe.
class Monitor {
 public:
  /// The context refers to this object.
  [[nodiscard]] commands::Context make_context() {
    const auto add_message = [this](const std::string& text) {
      const std::lock_guard lock(mutex_);
      messages_.push_back(text);
    };
    const auto set_status = [this](const std::string& text) {
      const std::lock_guard lock(mutex_);
      status_ = text;
    };
    return {&token_, set_status, add_message, add_message};
  }

  void cancel() { token_.cancel(); }

  [[nodiscard]] std::string get_status() const {
    const std::lock_guard lock(mutex_);
    return status_;
  }

  /// The notes and the warnings.
  [[nodiscard]] std::vector<std::string> get_messages() const {
    const std::lock_guard lock(mutex_);
    return messages_;
  }

 private:
  CancellationToken token_;
  mutable std::mutex mutex_;
  std::string status_;
  std::vector<std::string> messages_;
};

}  // namespace trilemma::python
