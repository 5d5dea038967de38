#include "commands/eval.hpp"

#include <utility>

#include "properties/results/witness_value.hpp"

namespace trilemma::commands {

EvalResult run_eval(const EvalOptions& options, const Context& context) {
  const CommandScope scope(options.limits, context);
  Budget budget = options.limits.make_budget(60'000'000'000);
  const Certificate certificate = parse_certificate(options.certificate.read_content());
  auto [value, type] =
      evaluate_at_witness(verify(certificate, budget), {"EXPR", options.expression}, budget);
  return {std::move(value), type};
}

}  // namespace trilemma::commands
