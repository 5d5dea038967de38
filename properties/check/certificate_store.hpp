#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "properties/results/result.hpp"

namespace trilemma {

/// Whether `file` has content that is not a certificate. A symbolic link has none: it is moved, and
/// its target is never changed.
[[nodiscard]] bool is_foreign_to_certificates(const std::filesystem::path& file);

/// The certificates in an output folder. A claim has STEM.json for the conclusion that decides its
/// verdict, STEM+showN.json for the others, and STEM+showN+large.json for large pools. Nothing is
/// deleted: a file that has to go moves to the subfolder `stale`. Threads and processes may share
/// a folder. Methods throw InputError if it cannot be changed.
class CertificateStore {
 public:
  explicit CertificateStore(std::filesystem::path directory);

  /// Returns the certificates that earlier runs saved under `stem`, unverified. Files that do not
  /// parse as certificates are ignored.
  [[nodiscard]] std::vector<Certificate> load_certificates(const std::string& stem) const;

  /// The files that are not certificates and that `save` may have to move for a result on `claim`.
  [[nodiscard]] std::vector<std::filesystem::path> list_foreign_files(const std::string& stem,
                                                                      const Claim& claim) const;

  /// Retires the stem's certificates that state anything but this claim.
  void archive_outdated(const std::string& stem, const Claim& claim) const;

  /// Writes the certificates of `result`, records their paths in it, and archives the other
  /// certificates of `stem`.
  void save_certificates(const std::string& stem, ClaimResult& result) const;

 private:
  [[nodiscard]] std::vector<std::filesystem::path> get_files(const std::string& stem) const;

  std::filesystem::path directory_;
  /// The directory listing at construction, by stem.
  std::map<std::string, std::vector<std::filesystem::path>> files_;
};

}  // namespace trilemma
