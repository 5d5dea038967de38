#include "reports/text/certificate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "core/diagnostics/display_text.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/extensions/evaluation.hpp"
#include "core/input/text_input.hpp"
#include "properties/results/value_format.hpp"
#include "reports/text/check.hpp"

namespace trilemma::reports {
namespace {

std::string format_state_counts(const Claim& claim) {
  const auto& [min, max] = claim.states;
  if (!claim.uses_states) return "any number of states, as the claim does not depend on them";
  if (!max) return fmt::format("{} or more states", min);
  if (*max > min) return fmt::format("{} to {} states", min, *max);
  return fmt::format("{} state{} only", min, min == 1 ? "" : "s");
}

}  // namespace

std::string format_verification(const commands::FileVerification& file) {
  if (!file.accepted)
    return replace_control_characters(
        fmt::format("{}: REJECTED: {}\n\n", file.path.string(), file.rejection_reason));
  const commands::AcceptedCertificate& accepted = *file.accepted;
  std::string text = fmt::format("{}: accepted, {} is {}\n", file.path.string(),
                                 accepted.claim.name, name_of(accepted.finding));
  std::istringstream source(format_source(accepted.source));
  for (std::string line; std::getline(source, line);) text += fmt::format("  | {}\n", line);
  if (accepted.finding == Finding::proved) {
    text += fmt::format("  covers {}\n", format_state_counts(accepted.claim));
    text += format_unused_hypotheses(accepted.unused_hypotheses);
  } else {
    text += fmt::format("  show   {}\n", accepted.claim.conclusions[accepted.show_index].text);
  }
  if (file.coq) {
    text += file.coq->status == commands::CoqReplay::Status::accepted
                ? fmt::format("  Coq    accepted the theorem {}, with only standard axioms\n",
                              file.coq->theorem)
                : fmt::format("  Coq    {}: {}\n", name_of(file.coq->status), file.coq->reason);
  }
  return replace_control_characters(text) + format_explanation(accepted.explanation) +
         format_choice_order(accepted.claim) + "\n";
}

std::string format_eval(const commands::EvalResult& result) {
  const NumericEnvironment environment;
  const auto& [value, type] = result;
  const std::string rounded = format_value(value, type, eval_digits);
  if ((type != Type::number && type != Type::function) || !is_exact(value)) return rounded + "\n";
  const std::string entries = fmt::format("{}", fmt::join(to_literals(value, type), ", "));
  const std::string exact = type == Type::function ? "[" + entries + "]" : entries;
  const bool omits_exact = exact == rounded || exact.size() > 20 * rounded.size();
  return (omits_exact ? rounded : exact + " = " + rounded) + "\n";
}

}  // namespace trilemma::reports
