#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace trilemma::testing {

struct ProcessResult {
  int exit_code = 0;
  std::string out;
  std::string err;
};

/// Runs the program in a temporary directory that is private to the test.
class ProgramTest : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = (std::filesystem::temp_directory_path() / "trilemma-XXXXXX").string();
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    test_directory = pattern;
  }
  void TearDown() override { std::filesystem::remove_all(test_directory); }

  void write_file(const std::string& name, const std::string& text) const {
    std::ofstream(test_directory / name) << text;
  }
  [[nodiscard]] std::string read_file(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(test_directory / name).rdbuf();
    return text.str();
  }

  /// The shell parses `arguments`, and first runs the commands in `shell_prefix`.
  [[nodiscard]] ProcessResult run_trilemma(const std::string& arguments,
                                           const std::string& shell_prefix = "") const {
    return run_command(fmt::format("{}'{}' {}", shell_prefix, TRILEMMA_PROGRAM, arguments));
  }

  /// Runs a shell script in which $T is the program and $S the source directory.
  [[nodiscard]] ProcessResult run_shell_script(const std::string& script) const {
    write_file(".script", script);
    return run_command(
        fmt::format("T='{}' S='{}' bash -e .script", TRILEMMA_PROGRAM, TRILEMMA_SOURCE_DIR));
  }

  std::filesystem::path test_directory;

 private:
  [[nodiscard]] ProcessResult run_command(const std::string& command) const {
    const int status = std::system(
        fmt::format("cd '{}' && {} >.out 2>.err", test_directory.string(), command).c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(".out"), read_file(".err")};
  }
};

}  // namespace trilemma::testing
