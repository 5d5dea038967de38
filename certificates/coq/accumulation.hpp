#pragma once

#include "certificates/coq/translator.hpp"

namespace trilemma::coq {

/// A proof, by the lemmas of theory/Accumulation.v, that the step of `loop` mixes its distribution
/// with other functions. Throws NotExportable for a step that they do not cover.
[[nodiscard]] CoqTerm write_mixture(const Claim& claim, const Node& loop, Translator& translator);

}  // namespace trilemma::coq
