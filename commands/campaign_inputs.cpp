#include "commands/campaign_inputs.hpp"

#include "commands/claim_selection.hpp"
#include "commands/output_file.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/atomic_write.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma::commands {
namespace {

namespace fs = std::filesystem;
using ClaimPatterns = std::optional<std::vector<std::string>>;

/// Empty if `file` is a claim file that does not parse.
std::string compute_input_checksum(const fs::path& file, const ClaimPatterns& patterns) {
  if (!patterns) return compute_checksum(read_regular_file(file).value_or(""));
  try {
    std::string sources;
    for (const Claim& claim : load_claims(file.string())) {
      if (is_claim_selected(claim.name, *patterns)) sources += claim.source;
    }
    return compute_checksum(sources);
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace

std::vector<CampaignInput> record_inputs(const std::vector<std::string>& claim_files,
                                         const std::vector<std::string>& claim_patterns,
                                         const std::vector<std::string>& table_files,
                                         const fs::path& shard_directory) {
  std::vector<CampaignInput> inputs;
  const auto record_file = [&](const fs::path& file, const ClaimPatterns& patterns) {
    std::error_code ignored;
    const fs::path target = resolve_symlinks(file);
    if (is_stream(target) || !fs::is_regular_file(file, ignored)) return;
    // A link is kept, because the file's imports are relative to the link's directory.
    const fs::path path = fs::absolute(file, ignored);
    const fs::path parent = fs::proximate(path.parent_path(), shard_directory, ignored);
    inputs.push_back(
        {path, parent / path.filename(), patterns, compute_input_checksum(file, patterns)});
  };
  for (const std::string& file : claim_files) record_file(file, claim_patterns);
  for (const std::string& file : table_files) record_file(file, std::nullopt);
  return inputs;
}

std::optional<fs::path> find_changed_file(const CampaignInput& input,
                                          const fs::path& shard_directory) {
  std::error_code ignored;
  const fs::path moved_path =
      (fs::canonical(shard_directory, ignored) / input.relative_path).lexically_normal();
  const fs::path& file =
      fs::is_regular_file(moved_path, ignored) ? moved_path : input.absolute_path;
  if (!fs::is_regular_file(file, ignored) ||
      compute_input_checksum(file, input.claim_patterns) == input.checksum)
    return std::nullopt;
  return file;
}

}  // namespace trilemma::commands
