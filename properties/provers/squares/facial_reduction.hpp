#pragma once

#include "properties/provers/squares/gram_centering.hpp"

namespace trilemma::squares {

/// Replaces the basis of each singular block by small integer combinations that are orthogonal to
/// its numerical kernel. Returns whether a basis changed.
bool restrict_to_face(GramBlocks& blocks, const GramCenter& center);

}  // namespace trilemma::squares
