#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "core/language/input_error.hpp"
#include "properties/libraries/loader.hpp"
#include "properties/test_claim.hpp"

/// Makes a GoogleTest test SUITE.NAME of each claim in a file or library. Use it outside functions:
///   TRILEMMA_CLAIMS(Paper, "paper.claims");
///   TRILEMMA_CLAIMS(Curation, "curation", {.seed = 7, .trials = 10'000});
#define TRILEMMA_CLAIMS(SUITE, ...)                            \
  [[maybe_unused]] static const bool trilemma_claims_##SUITE = \
      trilemma::gtest::register_claims(#SUITE, __VA_ARGS__)

/// The adapter is header-only, so the library itself does not link GoogleTest.
namespace trilemma::gtest {

using CheckFunction = std::function<std::optional<std::string>()>;

/// Registers a test that fails at `file`:`line` with the message that `check` returns, if any.
inline void register_test(const char* suite, const std::string& name, const std::string& file,
                          int line, const CheckFunction& check) {
  struct ClaimTestCase : ::testing::Test {
    explicit ClaimTestCase(std::function<void()> test_body) : body(std::move(test_body)) {}
    void TestBody() override { body(); }
    std::function<void()> body;
  };
  const auto body = [=] {
    if (const auto failure = check()) ADD_FAILURE_AT(file.c_str(), line) << *failure;
  };
  ::testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, file.c_str(), line,
                          [body]() -> ::testing::Test* { return new ClaimTestCase(body); });
}

/// A file that cannot be read, or that has no claim, becomes the failing test SUITE.Loads.
inline bool register_claims(const char* suite, const std::string& file_or_library,
                            const CheckOptions& options = {}) {
  try {
    const std::vector<Claim> claims = load_claims(file_or_library);
    if (claims.empty()) throw InputError("'" + file_or_library + "' contains no claim");
    for (const Claim& claim : claims) {
      register_test(suite, claim.name, claim.file, claim.line,
                    [claim, options] { return test_claim(claim, options); });
    }
    return true;
  } catch (const InputError& error) {
    register_test(suite, "Loads", file_or_library, 1,
                  [message = std::string(error.what())] { return message; });
    return false;
  }
}

}  // namespace trilemma::gtest
