#pragma once

#include <string>

#include "core/exact/instance.hpp"
#include "tests/core/exact/random_source.hpp"

namespace trilemma::testing {

/// A well-typed claim that names no state, so it is invariant under relabelling. Its rewards `r`
/// and `s` are used only to curate and to rank, so it is also invariant under shifting them.
struct RandomClaim {
  int states = 2;
  /// The declarations and the loop `p`.
  std::string declarations;
  std::string conclusion;

  [[nodiscard]] std::string format_source(const std::string& extra_lines = "") const {
    return declarations + extra_lines + "  show " + conclusion + "\n";
  }
};

RandomClaim draw_claim(RandomSource& draws);

/// Small exact values, deliberately including ties and zero masses.
Instance draw_instance(const Claim& claim, RandomSource& draws);

}  // namespace trilemma::testing
