// Prints, for each claim file or library, how many true claims the general prover proves and how
// long finding and checking a proof take. Usage: general_proof_bench FILE_OR_LIBRARY...
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "certificates/rules/general/replay.hpp"
#include "certificates/terms/term_store.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/language/reader.hpp"
#include "core/runtime/stopwatch.hpp"
#include "properties/libraries/loader.hpp"
#include "properties/provers/general/general_prover.hpp"

namespace trilemma {
namespace {

struct ProofTimes {
  double search_seconds = 0;
  double check_seconds = 0;
};

/// Empty without a proof. Throws if the checker rejects one.
std::optional<ProofTimes> time_proof(const Claim& claim, bool uses_steps) {
  Stopwatch search;
  const general::ProverResult result = search.measure([&] {
    return general::find_general_proof(
        claim, {.uses_steps = uses_steps, .load_lemmas = load_inequalities});
  });
  if (!result.proof) return std::nullopt;
  Stopwatch check;
  check.measure([&] {
    const Claim parsed = read_claim({"source", claim.source});
    Budget budget;
    const general::TermStore store(parsed.states.min_count, budget);
    return general::replay_proof(parsed, *result.proof).terms.size();
  });
  return ProofTimes{search.get_seconds(), check.get_seconds()};
}

double compute_median_milliseconds(std::vector<ProofTimes> times, double ProofTimes::* field) {
  std::ranges::sort(times, {}, field);
  return times.empty() ? 0 : 1000 * times[times.size() / 2].*field;
}

void print_row(const std::string& file_or_library, std::vector<ProofTimes>& all_times) {
  int true_count = 0;
  int unaided_count = 0;
  std::vector<ProofTimes> times;
  for (const Claim& claim : load_claims(file_or_library)) {
    if (claim.expect != Expectation::holds && claim.expect != Expectation::proved) continue;
    ++true_count;
    const std::optional<ProofTimes> proof = time_proof(claim, true);
    if (proof) times.push_back(*proof);
    if (claim.script ? time_proof(claim, false) : proof) ++unaided_count;
  }
  fmt::print("| `{}` | {} | {} | {} | {:.1f} | {:.1f} |\n",
             std::filesystem::path(file_or_library).filename().string(), true_count, unaided_count,
             times.size(), compute_median_milliseconds(times, &ProofTimes::search_seconds),
             compute_median_milliseconds(times, &ProofTimes::check_seconds));
  all_times.insert(all_times.end(), times.begin(), times.end());
}

}  // namespace
}  // namespace trilemma

int main(int argc, char** argv) try {
  using namespace trilemma;
  const NumericEnvironment environment;
  fmt::print(
      "| Set | True claims | Proved without steps | With steps | Median ms to find | To check |\n"
      "|---|---|---|---|---|---|\n");
  std::vector<ProofTimes> times;
  for (int i = 1; i < argc; ++i) print_row(argv[i], times);
  fmt::print("| All | | | {} | {:.1f} | {:.1f} |\n", times.size(),
             compute_median_milliseconds(times, &ProofTimes::search_seconds),
             compute_median_milliseconds(times, &ProofTimes::check_seconds));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
