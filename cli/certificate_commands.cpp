#include <iostream>

#include "cli/command_list.hpp"
#include "cli/terminal.hpp"
#include "commands/eval.hpp"
#include "commands/explain.hpp"
#include "commands/export.hpp"
#include "commands/verify.hpp"
#include "core/diagnostics/display_text.hpp"
#include "core/language/input_error.hpp"
#include "reports/json/claims.hpp"
#include "reports/text/certificate.hpp"
#include "reports/text/proof.hpp"

namespace trilemma::cli {
namespace {

ExitStatus execute_verify(const Arguments& arguments) {
  Terminal terminal;
  const auto print_file = [&](const commands::FileVerification& file) {
    if (!arguments.requests_json()) std::cout << reports::format_verification(file);
  };
  const auto result = commands::run_verify(
      {arguments.get_values("PATH"), arguments.get_limits(), arguments.has_option("--coq")},
      terminal.make_context(), print_file);
  if (arguments.requests_json()) std::cout << reports::format_json(result);
  return result.status;
}

ExitStatus execute_explain(const Arguments& arguments) {
  Terminal terminal;
  const auto result = commands::run_explain(
      {*arguments.get_text("CERTIFICATE"), arguments.get_limits()}, terminal.make_context());
  std::cout << (arguments.requests_json() ? reports::format_json(result)
                                          : reports::format_explain(result));
  return result.status;
}

ExitStatus execute_eval(const Arguments& arguments) {
  Terminal terminal;
  const auto result = commands::run_eval(
      {{*arguments.get_text("CERTIFICATE")}, *arguments.get_text("EXPR"), arguments.get_limits()},
      terminal.make_context());
  std::cout << (arguments.requests_json() ? reports::format_json(result)
                                          : reports::format_eval(result));
  return ExitStatus::success;
}

ExitStatus execute_export(const Arguments& arguments) {
  if (!arguments.has_option("--coq")) throw InputError("export needs a format: --coq");
  const std::string path = *arguments.get_text("CERTIFICATE");
  Terminal terminal;
  try {
    const auto result =
        commands::run_export({{path}, arguments.get_limits()}, terminal.make_context());
    std::cout << (arguments.requests_json() ? reports::format_json(result) : result.coq_source);
    return ExitStatus::success;
  } catch (const Rejected& rejection) {
    std::cerr << path << ": REJECTED: " << replace_control_characters(rejection.what()) << '\n';
    return ExitStatus::contradicted;
  }
}

}  // namespace

Command declare_verify_command() {
  return {"verify",
          "Check certificates again",
          {{"PATH", "FILE|DIR", "Certificates, or directories of them", true, true},
           {"--coq", "", "Also replay each one with coqc, and check the axioms of its theorem"}},
          execute_verify};
}

Command declare_explain_command() {
  return {"explain",
          "Check a certificate, and print its proof or counterexample",
          {{"CERTIFICATE", "FILE", "A certificate that `check` wrote", true}},
          execute_explain};
}

Command declare_eval_command() {
  return {"eval",
          "Evaluate an expression at a certificate's witness",
          {{"CERTIFICATE", "FILE", "A certificate", true},
           {"EXPR", "TEXT", "An expression over the claim's names", true}},
          execute_eval};
}

Command declare_export_command() {
  return {"export",
          "Print a certificate as a Coq proof",
          {{"CERTIFICATE", "FILE", "A certificate that `check` wrote", true},
           {"--coq", "", "Print one self-contained file for coqc"}},
          execute_export};
}

}  // namespace trilemma::cli
