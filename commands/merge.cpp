#include "commands/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "commands/shard_directory.hpp"
#include "commands/shard_file.hpp"
#include "core/language/input_error.hpp"
#include "properties/check/merge.hpp"

namespace trilemma::commands {
namespace {

namespace fs = std::filesystem;

std::vector<InputFile> collect_shard_files(const std::vector<std::string>& paths) {
  if (paths.empty()) throw InputError("SHARDS is required");
  std::vector<fs::path> files;
  for (const std::string& path : paths) {
    const std::size_t previous_count = files.size();
    std::error_code ignored;
    if (!fs::is_directory(path, ignored)) files.emplace_back(path);
    std::ranges::move(list_shard_files(path), std::back_inserter(files));
    if (files.size() == previous_count)
      throw InputError(fmt::format("{}: there is no {} file in it", path, shard_extension));
  }
  std::ranges::sort(files);
  std::vector<InputFile> shards;
  shards.reserve(files.size());
  for (fs::path& file : files) shards.push_back({std::move(file)});
  return shards;
}

void require_same_campaign(const ShardResults& first, const ShardResults& other) {
  const auto get_source = [](const CheckedClaim& checked) { return checked.claim.source; };
  std::vector<std::string> differences;
  if (first.shard.count != other.shard.count) differences.emplace_back("the number of shards");
  if (first.seed != other.seed) differences.emplace_back("the seed");
  if (first.settings != other.settings)
    differences.push_back(fmt::format("settings ({} and {})", first.settings, other.settings));
  if (!std::ranges::equal(first.checked, other.checked, {}, get_source, get_source))
    differences.emplace_back("the claims");
  if (differences.empty()) return;
  throw InputError(fmt::format("mismatched shards: {} and {} differ in {}", first.file, other.file,
                               fmt::join(differences, ", ")));
}

/// The merged results, and the names of the missing and the repeated shards.
struct Campaign {
  ShardResults total;
  std::vector<std::string> missing;
  std::vector<std::string> repeated;
  /// The distinct inputs of the shards in each directory.
  std::map<fs::path, std::vector<CampaignInput>> inputs_by_directory;
};

/// Throws InputError if an input has changed or another campaign has started since the shards did.
void require_current_shards(const Campaign& campaign) {
  const char* advice = "run the shards again, or give --allow-stale to merge them as they are";
  for (const auto& [directory, inputs] : campaign.inputs_by_directory) {
    for (const CampaignInput& input : inputs) {
      if (const auto file = find_changed_file(input, directory))
        throw InputError(fmt::format("stale shards: {} has changed since they started; {}",
                                     file->string(), advice));
    }
    const auto markers = list_other_pending_shards(directory, campaign.total.shard.count);
    if (!markers.empty())
      throw InputError(fmt::format("stale shards: {} belongs to a later campaign; {}",
                                   markers.front().string(), advice));
  }
}

Campaign merge_shards(const std::vector<InputFile>& files, Budget budget) {
  Campaign campaign;
  std::vector<bool> is_counted;
  for (const InputFile& file : files) {
    ShardResults shard_results = load_shard(file, budget);
    const bool is_first = is_counted.empty();
    if (!is_first) require_same_campaign(campaign.total, shard_results);
    auto& inputs =
        campaign.inputs_by_directory[file.path.has_parent_path() ? file.path.parent_path() : "."];
    for (const CampaignInput& input : shard_results.inputs) {
      if (std::ranges::count(inputs, input) == 0) inputs.push_back(input);
    }
    is_counted.resize(shard_results.shard.count);
    const bool is_repeated = shard_results.is_complete && is_counted[shard_results.shard.index];
    if (is_repeated) campaign.repeated.push_back(shard_results.shard.format_name());
    if (shard_results.is_complete) is_counted[shard_results.shard.index] = true;
    for (std::size_t i = 0; i < shard_results.checked.size(); ++i) {
      ClaimResult& result = shard_results.checked[i].result;
      // A repeated or interrupted shard adds no trials, but a counterexample is never dropped.
      for (ShowResult& show : result.shows) {
        if (is_repeated || !shard_results.is_complete) show.trial_statistics = {};
        if (!shard_results.is_complete) show.undecided_reason = show.proof_failure_reason = "";
      }
      if (is_first) continue;
      CheckedClaim& total = campaign.total.checked[i];
      if (!total.claim.script) total.claim.script = shard_results.checked[i].claim.script;
      merge_shard_result(total.result, result);
    }
    if (is_first) campaign.total = std::move(shard_results);
  }
  const long count = campaign.total.shard.count;
  for (long i = 1; i <= count; ++i) {
    if (!is_counted[i % count]) campaign.missing.push_back(Shard{i % count, count}.format_name());
  }
  return campaign;
}

}  // namespace

MergeResult run_merge(const MergeOptions& options, const Context& context) {
  const CommandScope scope(options.limits, context);
  Campaign campaign = merge_shards(
      options.shards.empty() ? collect_shard_files(options.shard_paths) : options.shards,
      options.limits.make_budget());
  std::vector<CheckedClaim>& checked = campaign.total.checked;
  const bool has_all_shards = campaign.missing.empty();
  if (!options.allow_stale) require_current_shards(campaign);
  const std::string& directory = options.output_directory;
  if (!directory.empty()) {
    require_replaceable(list_foreign_files(checked, directory),
                        make_overwrite_policy(options.force, {.shards = options.shard_paths}));
  }
  for (CheckedClaim& entry : checked)
    finalise_merged_result(entry.claim, {.seconds = options.limits.seconds}, has_all_shards,
                           entry.result);
  if (!directory.empty()) save_certificates(checked, directory);
  MergeResult result{{campaign.total.seed, std::move(checked), campaign.total.table,
                      CancellationScope::is_cancelled(), has_all_shards},
                     campaign.total.shard.count,
                     campaign.missing,
                     campaign.repeated};
  result.status = compute_exit_status(result.claims);
  return result;
}

}  // namespace trilemma::commands
