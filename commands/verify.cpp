#include "commands/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <span>

#include "certificates/coq/export.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/parallel.hpp"

namespace trilemma::commands {
namespace {

namespace fs = std::filesystem;

/// The limit for one certificate without --time: minutes, whereas generated ones take seconds.
constexpr std::int64_t default_max_steps = 120'000'000'000;

/// Loading the theory and listing its assumptions take longer than most proofs, so one run of coqc
/// checks a group of certificates. A few certificates are still divided among the threads.
constexpr std::size_t max_group_size = 16;
constexpr std::size_t min_group_count = 2;

std::vector<fs::path> collect_certificate_files(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  for (const fs::path path : paths) {
    std::error_code error;
    if (!fs::exists(path, error))
      throw InputError(fmt::format("{}: no such file or directory", path.string()));
    const std::size_t previous_count = files.size();
    if (!fs::is_directory(path, error)) files.push_back(path);
    for (const auto& entry : fs::directory_iterator(path, error)) {
      if (entry.path().extension() == ".json") files.push_back(entry.path());
    }
    if (files.size() == previous_count)
      throw InputError(fmt::format("{}: there is no certificate in it", path.string()));
    std::sort(files.begin() + static_cast<long>(previous_count), files.end());
  }
  return files;
}

/// Appends the export to `exports`, unless the result is rejected or has the reason for a refusal.
FileVerification export_file(const fs::path& file, const ResourceLimits& limits,
                             std::vector<coq::Export>& exports) {
  std::optional<coq::Export> exported;
  CoqReplay unsupported_export{CoqReplay::Status::refused};
  FileVerification result =
      verify_file({file}, limits, [&](const Verified& verified, const Budget&) {
        try {
          Budget budget = limits.make_budget(default_max_steps);
          exported = coq::export_certificate(verified, budget);
        } catch (const InputError& error) {
          unsupported_export.reason = error.what();
        } catch (const OutOfBudget&) {
          unsupported_export.reason = "the export reached the limit on work, time or memory";
        }
      });
  if (!result.accepted) return result;
  if (exported) {
    exports.push_back(std::move(*exported));
  } else {
    result.coq = unsupported_export;
  }
  return result;
}

std::vector<FileVerification> replay_group(std::span<const fs::path> files,
                                           const ResourceLimits& limits, CoqLibrary& library) {
  std::vector<coq::Export> exports;
  std::vector<FileVerification> results;
  results.reserve(files.size());
  for (const fs::path& file : files) results.push_back(export_file(file, limits, exports));
  const std::vector<CoqReplay> replays = library.replay_exports(exports, limits);
  auto replay = replays.begin();
  for (FileVerification& result : results) {
    if (result.accepted && !result.coq) result.coq = *replay++;
  }
  return results;
}

/// Runs coqc on several groups of files at once, and reports the files in order.
std::vector<FileVerification> replay_files(
    std::span<const fs::path> files, const ResourceLimits& limits, const Context& context,
    const std::function<void(const FileVerification&)>& on_file) {
  CoqLibrary library(context);
  const std::size_t group_size =
      std::clamp<std::size_t>(files.size() / min_group_count, 1, max_group_size);
  std::vector<std::vector<FileVerification>> groups((files.size() + group_size - 1) / group_size);
  std::vector<FileVerification> reported;
  std::size_t reported_group_count = 0;
  std::mutex mutex;
  for_each_index(groups.size(), [&](std::size_t index) {
    const auto remaining_files = files.subspan(index * group_size);
    auto results = replay_group(remaining_files.first(std::min(group_size, remaining_files.size())),
                                limits, library);
    const std::scoped_lock lock(mutex);
    groups[index] = std::move(results);
    for (; reported_group_count < groups.size() && !groups[reported_group_count].empty();
         ++reported_group_count) {
      for (FileVerification& file : groups[reported_group_count])
        invoke_callback(on_file, reported.emplace_back(std::move(file)));
    }
  });
  return reported;
}

}  // namespace

FileVerification verify_file(const InputFile& file, const ResourceLimits& limits,
                             const OnAccepted& on_accepted) {
  try {
    Budget budget = limits.make_budget(default_max_steps);
    const Verified verified = verify(parse_certificate(file.read_content()), budget);
    if (on_accepted) on_accepted(verified, budget);
    const Certificate& certificate = verified.certificate();
    return {file.path,
            AcceptedCertificate{verified.get_claim(), certificate.source, verified.finding(),
                                certificate.show,
                                make_evidence(verified, budget.get_deadline()).explanation,
                                list_unused_hypotheses(verified)}};
  } catch (const OutOfBudget&) {
    return {
        file.path, {}, "the limit on work, time or memory was reached; --time allows more work"};
  } catch (const std::exception& error) {
    return {file.path, {}, error.what()};
  }
}

VerifyResult run_verify(const VerifyOptions& options, const Context& context,
                        const std::function<void(const FileVerification&)>& on_file) {
  const CommandScope scope(options.limits, context);
  if (options.paths.empty()) throw InputError("PATH is required");
  const std::vector<fs::path> files = collect_certificate_files(options.paths);
  VerifyResult result;
  if (options.uses_coq) {
    result.files = replay_files(files, options.limits, context, on_file);
  } else {
    for (const fs::path& file : files) {
      result.files.push_back(verify_file({file}, options.limits));
      invoke_callback(on_file, result.files.back());
    }
  }
  for (const FileVerification& file : result.files) {
    if (!file.accepted || (file.coq && file.coq->status == CoqReplay::Status::rejected))
      result.status = ExitStatus::contradicted;
    else if (file.coq && file.coq->status != CoqReplay::Status::accepted &&
             result.status == ExitStatus::success)
      result.status = ExitStatus::undecided;
  }
  return result;
}

}  // namespace trilemma::commands
