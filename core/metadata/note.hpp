#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace trilemma {

/// Report metadata from a `note` statement. It never changes a verdict.
struct Note {
  enum class Kind : std::uint8_t {
    // For these kinds, `names` refers to claims.
    result,
    amends,
    rereads,
    omits,
    // For these kinds, `names` refers to definitions.
    constant,
    threshold,
    bound,
    factor,
    given,
  };

  Kind kind = Kind::result;
  std::vector<std::string> names;
  std::vector<std::string> texts;
};

}  // namespace trilemma
