#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/language/claim.hpp"
#include "core/language/source.hpp"

/// Reads the claims that users write. Each is the claim that read_claim returns for its source,
/// with the script of its proof steps. Every function here throws InputError for invalid text.
namespace trilemma {

/// Resolves an `import` target: a library name, or a path relative to the importing source. Two
/// results with the same name are the same source.
using Importer = std::function<Source(const std::string& target, bool is_path, const Source& from)>;

/// Selects claims by name. An empty filter selects all.
using ClaimFilter = std::function<bool(const std::string& name)>;

/// The claims of a source, in order. Without an importer, `import` is an error. Text with
/// a second plausible meaning is refused. Claims that `filter` rejects are only parsed.
std::vector<Claim> read_claims(const Source& source, const Importer& importer = {},
                               const ClaimFilter& filter = {});

/// Returns `claim` with one more `statement`, which must not be ambiguous or a proof step. The
/// result keeps the lemmas of `claim`, and its `file` is the name of `statement`.
Claim extend_claim(const Claim& claim, const Source& statement);

/// Reads `source`, an edit of `claim.source` with the same proof steps, and keeps the lemmas of
/// `claim`. Its last statement must not be ambiguous.
Claim read_edited_claim(const Claim& claim, const Source& source);

/// The sources of the lemmas that `claim` uses, directly or not, each after those that it uses.
std::vector<std::string> list_lemma_sources(const Claim& claim);

/// Reads the standalone source of a claim with its script. `lemma_sources` is the result of
/// list_lemma_sources for that claim.
Claim read_claim_with_lemmas(const Source& source, const std::vector<std::string>& lemma_sources);

}  // namespace trilemma
