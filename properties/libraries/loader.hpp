#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/language/claim.hpp"
#include "core/language/source.hpp"

namespace trilemma {

/// Returns the names of the claim libraries embedded in the program.
std::vector<std::string> get_library_names();

/// The claims of a file, or else of the library with that name. Throws InputError.
/// A library has no errors to report, so its claims that `library_filter` rejects are omitted.
std::vector<Claim> load_claims(
    const std::string& file_or_library,
    const std::function<bool(const std::string& name)>& library_filter = {});

/// Loads the claims of `source`, whose imports may name libraries and files. Throws InputError.
std::vector<Claim> load_claims(const Source& source);

/// The claims of the library `inequalities`, which the first call in a process reads. Thread-safe.
[[nodiscard]] const std::vector<Claim>& load_inequalities();

/// Returns `claim` with `fix name = expression` appended. Throws InputError.
Claim pin_variable(const Claim& claim, const std::string& name, const Source& expression);

/// The files that the claim file imports, directly or not, up to its first error.
[[nodiscard]] std::vector<std::string> list_imported_files(const std::string& file);

/// The Claim::file of each file or library that `file_or_library` imports itself. Throws
/// InputError.
std::vector<std::string> list_direct_imports(const std::string& file_or_library);

}  // namespace trilemma
