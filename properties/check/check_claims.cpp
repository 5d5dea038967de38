#include "properties/check/check_claims.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <map>
#include <mutex>

#include "core/exact/numeric_environment.hpp"
#include "core/extensions/host_call.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/parallel.hpp"
#include "properties/check/certificate_store.hpp"

namespace trilemma {
namespace {

/// Claims of different files may share a name, and some file systems ignore letter case.
std::vector<std::string> make_file_stems(const std::vector<CheckedClaim>& checked) {
  std::map<std::string, int> name_counts;
  std::vector<std::string> stems;
  for (const CheckedClaim& entry : checked) {
    std::string lowercase_name = entry.claim.name;
    std::ranges::transform(lowercase_name, lowercase_name.begin(),
                           [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    const int count = ++name_counts[lowercase_name];
    stems.push_back(count == 1 ? entry.claim.name : fmt::format("{}~{}", entry.claim.name, count));
  }
  return stems;
}

bool expects_refutation(const Claim& claim) {
  return claim.conclusions.size() == 1 &&
         claim.conclusions[0].expect.value_or(claim.expect) == Expectation::refuted;
}

/// Before the provers, the claims share a few seconds of search, with a minimum of about 0.1 s
/// each.
std::int64_t compute_pilot_steps(std::size_t claim_count) {
  constexpr std::int64_t total_steps = 4'000'000'000;
  constexpr std::int64_t min_steps = 80'000'000;
  return std::max(min_steps, total_steps / static_cast<std::int64_t>(claim_count));
}

/// A failed proof search uses its entire limit, so claims without proof steps share a total.
std::int64_t compute_general_proof_steps(const Claim& claim, std::size_t claim_count,
                                         std::int64_t max_steps) {
  constexpr std::int64_t total_steps = 8'000'000'000;
  constexpr std::int64_t min_steps = 300'000'000;
  if (claim.script) return max_steps;
  return std::min(max_steps,
                  std::max(min_steps, total_steps / static_cast<std::int64_t>(claim_count)));
}

/// Records an InputError from `action` in `entry`, so that a write failure does not lose the
/// result.
template <typename Action>
void record_save_error(CheckedClaim& entry, const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    entry.save_error = error.what();
  }
}

class CheckRun {
 public:
  CheckRun(std::vector<Claim> claims, const RunOptions& options)
      : options_(options), saved_certificates_(claims.size()), is_done_(claims.size()) {
    for (Claim& claim : claims) checked_.push_back({std::move(claim)});
    stems_ = make_file_stems(checked_);
    if (!options.output_directory) return;
    store_.emplace(*options.output_directory);
    // Archive first, so that a killed run leaves no certificate for an earlier version of a claim.
    for (std::size_t i = 0; i < checked_.size(); ++i) {
      saved_certificates_[i] = store_->load_certificates(stems_[i]);
      record_save_error(checked_[i],
                        [&] { store_->archive_outdated(stems_[i], checked_[i].claim); });
    }
  }

  std::vector<CheckedClaim> check_all() && {
    if (options_.check.seconds) {
      for (std::size_t i = 0; i < checked_.size(); ++i) check_claim_at(i);
    } else {
      for_each_index(checked_.size(), [this](std::size_t i) { check_claim_at(i); });
    }
    return std::move(checked_);
  }

 private:
  void check_claim_at(std::size_t i) {
    CheckedClaim& entry = checked_[i];
    CheckOptions claim_options = options_.check;
    if (expects_refutation(entry.claim)) {
      claim_options.steps *= 4;
    } else {
      claim_options.pilot_steps = compute_pilot_steps(checked_.size());
    }
    claim_options.general_proof_steps = compute_general_proof_steps(
        entry.claim, checked_.size(), claim_options.general_proof_steps);
    claim_options.saved_certificates = std::move(saved_certificates_[i]);
    if (options_.on_progress)
      claim_options.on_progress = [&](const TrialStatistics& trial_statistics) {
        options_.on_progress(entry.claim, trial_statistics);
      };
    entry.result = check_claim(entry.claim, claim_options);
    // An interrupted search does not invalidate the certificates of an earlier run, and a run
    // without provers does not invalidate a proof.
    const bool keeps_certificates =
        CancellationScope::is_cancelled() ||
        (claim_options.no_prove && std::ranges::count(claim_options.saved_certificates,
                                                      Finding::proved, &Certificate::finding) > 0);
    if (store_ && (!keeps_certificates || entry.result.deciding().evidence))
      record_save_error(entry, [&] { store_->save_certificates(stems_[i], entry.result); });

    const std::lock_guard lock(report_mutex_);
    for (is_done_[i] = true; reported_count_ < is_done_.size() && is_done_[reported_count_];
         ++reported_count_) {
      if (options_.on_result) call_host(options_.on_result, checked_[reported_count_]);
    }
  }

  const RunOptions& options_;
  std::vector<CheckedClaim> checked_;
  std::vector<std::string> stems_;
  std::optional<CertificateStore> store_;
  std::vector<std::vector<Certificate>> saved_certificates_;
  std::mutex report_mutex_;
  std::vector<bool> is_done_;
  std::size_t reported_count_ = 0;
};

}  // namespace

void save_certificates(std::vector<CheckedClaim>& checked,
                       const std::filesystem::path& output_directory) {
  const NumericEnvironment environment;
  const CertificateStore store(output_directory);
  const std::vector<std::string> stems = make_file_stems(checked);
  for (std::size_t i = 0; i < checked.size(); ++i)
    record_save_error(checked[i], [&] { store.save_certificates(stems[i], checked[i].result); });
}

std::vector<std::filesystem::path> list_foreign_files(const std::vector<CheckedClaim>& checked,
                                                      const std::filesystem::path& directory) {
  const CertificateStore store(directory);
  const std::vector<std::string> stems = make_file_stems(checked);
  std::vector<std::filesystem::path> files;
  for (std::size_t i = 0; i < checked.size(); ++i)
    std::ranges::move(store.list_foreign_files(stems[i], checked[i].claim),
                      std::back_inserter(files));
  return files;
}

std::vector<std::filesystem::path> list_foreign_files(const std::vector<Claim>& claims,
                                                      const std::filesystem::path& directory) {
  std::vector<CheckedClaim> unchecked;
  unchecked.reserve(claims.size());
  for (const Claim& claim : claims) unchecked.push_back({claim});
  return list_foreign_files(unchecked, directory);
}

void require_saved(const std::vector<CheckedClaim>& checked) {
  for (const CheckedClaim& entry : checked) {
    if (!entry.save_error.empty()) throw InputError(entry.save_error);
  }
}

std::vector<CheckedClaim> check_claims(std::vector<Claim> claims, const RunOptions& options) {
  const NumericEnvironment environment;
  return CheckRun(std::move(claims), options).check_all();
}

}  // namespace trilemma
