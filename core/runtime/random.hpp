#pragma once

#include <bit>
#include <cstdint>
#include <numbers>
#include <string_view>

namespace trilemma::search {

/// SplitMix64. The state is one word, so each trial can have its own stream, and unlike the
/// standard distributions these draws are the same with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  [[gnu::always_inline]] std::uint64_t next_uint64() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  /// An independent stream for each key.
  [[nodiscard]] Random fork_stream(std::uint64_t key) const {
    return Random(Random(state_ ^ Random(key).next_uint64()).next_uint64());
  }
  [[nodiscard]] Random fork_stream(std::string_view key) const {
    Random result = *this;
    for (const unsigned char character : key) result = result.fork_stream(character);
    return result;
  }

  /// In (0, 1).
  [[gnu::always_inline]] double draw_uniform() {
    return (static_cast<double>(next_uint64() >> 12) + 0.5) * 0x1p-52;
  }
  /// `probability` is in [0, 1]. Integers are compared, so that a mispredicted branch ends sooner.
  [[gnu::always_inline]] bool draw_bernoulli(double probability) {
    return static_cast<std::int64_t>(next_uint64() >> 12) <
           static_cast<std::int64_t>(probability * 0x1p52);
  }
  /// From 0 to count - 1.
  [[gnu::always_inline]] int draw_index(int count) {
    return static_cast<int>(((next_uint64() >> 32) * static_cast<std::uint64_t>(count)) >> 32);
  }
  double draw_sign() { return (next_uint64() & 1) != 0 ? 1 : -1; }
  /// Positive, and nearly exponential with mean 1. Between powers of 2, a cubic stands in for log.
  double draw_exponential() {
    const auto bits = std::bit_cast<std::int64_t>(draw_uniform());
    const double f = static_cast<double>(bits & ((std::int64_t{1} << 52) - 1)) * 0x1p-52;
    return std::numbers::ln2 *
           (static_cast<double>(1022 - (bits >> 52)) + (1 - f) * (1 - f * (0.423 - 0.156 * f)));
  }
  /// Nearly log-uniform between 10^low and 10^high, for exponents within [-307, 307]. Between
  /// powers of 2, a cubic stands in for exp, so an end is met within 0.02%.
  double draw_log_uniform(double low, double high) {
    const double exponent =
        1023 + (low + (high - low) * draw_uniform()) * (std::numbers::ln10 * std::numbers::log2e);
    const auto octave = static_cast<std::int64_t>(exponent);
    const double f = exponent - static_cast<double>(octave);
    return std::bit_cast<double>(octave << 52) * (1 + f - f * (1 - f) * (0.304 + 0.079 * f));
  }
  /// The sum of four uniforms with mean 0 and variance 1: close enough to normal for an optimiser.
  double draw_approximate_normal() {
    const std::uint64_t bits = next_uint64();
    const std::uint64_t pairs = (bits & 0xffff0000ffff) + ((bits >> 16) & 0xffff0000ffff);
    const auto sum = static_cast<std::int32_t>(pairs + (pairs >> 32));
    return (static_cast<double>(sum) - 131070) * (std::numbers::sqrt3 / 65536);
  }

 private:
  std::uint64_t state_;
};

}  // namespace trilemma::search
