#pragma once

#include <chrono>

namespace trilemma {

/// Accumulates the wall-clock time of the calls to `measure`.
class Stopwatch {
 public:
  template <class Work>
  auto measure(Work work) {
    const auto start = std::chrono::steady_clock::now();
    auto result = work();
    total_ += std::chrono::steady_clock::now() - start;
    return result;
  }

  [[nodiscard]] double get_seconds() const { return total_.count(); }

 private:
  std::chrono::duration<double> total_{};
};

}  // namespace trilemma
