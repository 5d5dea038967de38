#pragma once

#include <gmock/gmock.h>

#include <regex>
#include <set>

#include "certificates/coq/export.hpp"
#include "certificates/coq/theory.hpp"
#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {

class CoqTest : public ProgramTest {
 protected:
  [[nodiscard]] ProcessResult run_coqc(const std::string& text) const {
    write_file("Checked.v", text);
    const int status = std::system(
        fmt::format("cd '{}' && coqc -q -noglob Checked.v >.out 2>.err", test_directory.string())
            .c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(".out"), read_file(".err")};
  }

  /// coqc also accepts `Admitted`, so this checks the axioms on which `theorems` depend.
  void expect_proved(const std::string& text, const std::vector<std::string>& theorems) const {
    ASSERT_FALSE(theorems.empty());
    std::string theorem_tuple = "tt";
    for (const std::string& theorem : theorems)
      theorem_tuple = fmt::format("({}, @{})", theorem_tuple, theorem);
    const ProcessResult outcome = run_coqc(
        fmt::format("{}\nDefinition all := {}.\nPrint Assumptions all.\n", text, theorem_tuple));
    ASSERT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
    EXPECT_EQ(outcome.err, "");

    // The standard library's axioms for the real numbers and for machine integers.
    const std::regex allowed(
        R"((ClassicalDedekindReals\.sig_(forall|not)_dec|(Classical_Prop\.)?classic|)"
        R"((FunctionalExtensionality\.)?functional_extensionality_dep|(Uint63|PrimInt63)\.\w+)( .*)?)");
    const std::size_t axioms = outcome.out.find("Axioms:\n");
    ASSERT_NE(axioms, std::string::npos) << outcome.out;
    std::istringstream lines(outcome.out.substr(axioms + 8));
    for (std::string line; std::getline(lines, line);) {
      EXPECT_TRUE(line.starts_with(' ') || std::regex_match(line, allowed)) << line;
    }
  }

  /// Compiles the theory once for all `exports`, since it takes longer than most proofs.
  void expect_proved(const std::vector<coq::Export>& exports) const {
    std::set<std::string> modules;
    for (const coq::Export& exported_proof : exports)
      modules.insert(exported_proof.modules.begin(), exported_proof.modules.end());
    std::string text = coq::render_theory(modules);
    std::vector<std::string> theorems;
    for (const coq::Export& exported_proof : exports) {
      const std::string module = fmt::format("Export{}", theorems.size());
      // The name is printed first, so that a failure shows which proof it is in.
      text += fmt::format("Module {0}.\nGoal True. idtac \"{1}\". Abort.\n{2}{3}End {0}.\n", module,
                          exported_proof.theorem, exported_proof.heading, exported_proof.proof);
      theorems.push_back(module + "." + exported_proof.theorem);
    }
    expect_proved(text, theorems);
  }
};

}  // namespace trilemma::testing
