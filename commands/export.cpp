#include "commands/export.hpp"

#include <cstdint>

#include "certificates/coq/export.hpp"

namespace trilemma::commands {

ExportResult run_export(const ExportOptions& options, const Context& context) {
  const CommandScope scope(options.limits, context);
  // A certificate that takes more steps to verify is too expensive for Coq.
  constexpr std::int64_t max_steps = 20'000'000'000;
  Budget budget(max_steps, options.limits.compute_deadline());
  const Verified verified = verify(parse_certificate(options.certificate.read_content()), budget);
  const coq::Export exported = coq::export_certificate(verified, budget);
  return {verified.get_claim().name, exported.theorem, exported.render_file()};
}

}  // namespace trilemma::commands
