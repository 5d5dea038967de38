#include "commands/tighten.hpp"

#include <fmt/format.h>

#include "core/language/input_error.hpp"
#include "core/runtime/stopwatch.hpp"
#include "properties/check/certificate_store.hpp"

namespace trilemma::commands {

TightenResult run_tighten(const TightenOptions& options, const Context& context) {
  const SearchOptions& search = options.search;
  const CommandScope scope(search.limits, context);
  const ClaimSelection selection = select_claims(search, context);
  if (selection.claims.size() != 1) {
    throw InputError(
        fmt::format("there are {} claims; choose one with --claim", selection.claims.size()));
  }
  const Claim& claim = selection.claims.front();
  if (options.prove && search.no_prove)
    throw InputError("--prove and --no-prove exclude each other");
  CheckOptions check_options = make_check_options(search);
  check_options.prove = options.prove;
  const std::string stem = fmt::format("{}+{}", claim.name, options.constant);
  std::optional<CertificateStore> store;
  if (!search.output_directory.empty()) {
    store.emplace(search.output_directory);
    const OverwritePolicy policy = make_overwrite_policy(search.force, search.list_input_paths());
    for (const char* suffix : {"+refuted", "+holds"})
      require_replaceable(store->list_foreign_files(stem + suffix, claim), policy);
  }
  TightenResult result{
      .constant = options.constant, .table = selection.table, .seed = check_options.seed};
  ConstantBracket& bracket = result.bracket;
  Stopwatch stopwatch;
  bracket = stopwatch.measure([&] {
    return tighten_constant(claim, options.constant, check_options, [&](const std::string& value) {
      invoke_callback(context.on_progress, fmt::format("trying {} = {}", options.constant, value));
    });
  });
  result.seconds = stopwatch.get_seconds();
  if (!bracket.is_tight) result.status = ExitStatus::undecided;
  try {
    if (store && bracket.refuted)
      store->save_certificates(stem + "+refuted", bracket.refuted->result);
    if (store && bracket.holds) store->save_certificates(stem + "+holds", bracket.holds->result);
  } catch (const InputError& error) {
    result.save_error = error.what();
  }
  return result;
}

}  // namespace trilemma::commands
