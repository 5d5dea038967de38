#pragma once

#include <string>

#include "commands/eval.hpp"
#include "commands/verify.hpp"

namespace trilemma::reports {

/// The outcome for one certificate, followed by an empty line.
[[nodiscard]] std::string format_verification(const commands::FileVerification& file);

inline constexpr int eval_digits = 17;
/// One line: the exact form if there is a short one, and the decimal if it differs.
[[nodiscard]] std::string format_eval(const commands::EvalResult& result);

}  // namespace trilemma::reports
