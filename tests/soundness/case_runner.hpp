#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "tests/core/exact/random_source.hpp"

namespace trilemma::testing {

/// Runs the cases until one fails, and returns the requested case count. TRILEMMA_CASES and
/// TRILEMMA_FIRST_CASE select a longer run; a case depends only on its index.
template <typename Case>
long for_each_case(long default_count, const Case& run_case) {
  const auto read_environment_integer = [](const char* name, long default_value) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stol(text) : default_value;
  };
  const long first = read_environment_integer("TRILEMMA_FIRST_CASE", 0);
  const long count = read_environment_integer("TRILEMMA_CASES", default_count);
  for (long index = first; index < first + count && !::testing::Test::HasFailure(); ++index) {
    RandomSource draws(static_cast<std::uint64_t>(index));
    SCOPED_TRACE("case " + std::to_string(index));
    run_case(draws);
  }
  return count;
}

}  // namespace trilemma::testing
