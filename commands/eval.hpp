#pragma once

#include <string>

#include "commands/context.hpp"
#include "commands/input_file.hpp"
#include "core/exact/value.hpp"
#include "core/language/claim.hpp"

namespace trilemma::commands {

struct EvalOptions {
  InputFile certificate;
  std::string expression;
  ResourceLimits limits;
};

struct EvalResult {
  Value value;
  Type type;
};

/// Evaluates an expression at a certificate's witness. Throws InputError, Rejected and OutOfBudget.
[[nodiscard]] EvalResult run_eval(const EvalOptions& options, const Context& context = {});

}  // namespace trilemma::commands
