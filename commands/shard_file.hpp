#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "commands/campaign_inputs.hpp"
#include "commands/check.hpp"
#include "commands/input_file.hpp"
#include "core/input/table_summary.hpp"
#include "properties/check/check_claims.hpp"

namespace trilemma::commands {

using Json = nlohmann::ordered_json;

/// Adds the fields that `merge` needs, and a checksum, to `json`, the serialised `results`.
void add_shard_fields(Json& json, const ShardMetadata& metadata, const ClaimResults& results);

/// Whether `content` is a shard's results with a valid checksum, or with none, as 0.1.1 wrote them.
[[nodiscard]] bool is_unedited_shard(const std::string& content);

/// The results of one shard. Its certificates have been verified again.
struct ShardResults {
  std::string file;
  Shard shard;
  std::uint64_t seed = 0;
  /// The version and limits, which all shards of a campaign share.
  std::string settings;
  bool is_complete = false;
  std::vector<CampaignInput> inputs;
  std::vector<CheckedClaim> checked;
  std::optional<TableSummary> table;
};

/// Throws InputError for a malformed file, Rejected for an invalid certificate, and OutOfBudget.
[[nodiscard]] ShardResults load_shard(const InputFile& file, Budget& budget);

}  // namespace trilemma::commands
