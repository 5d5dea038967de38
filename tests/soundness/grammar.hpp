#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/core/exact/random_source.hpp"

namespace trilemma::testing {

struct Symbol {
  /// The non-recursive productions.
  std::vector<std::string> leaves;
  std::vector<std::string> branches;
};

/// In a production, `$` and a letter denote a symbol. `@x`, `@t` and `@i` bring a state x, a round
/// t or an index i into scope for the rest of the production, where the symbols Y, T and J then
/// often expand to them.
using Grammar = std::map<char, Symbol>;

/// `scope` holds the letters x, t and i where those are bound.
std::string expand_pattern(const Grammar& grammar, const std::string& pattern, int depth,
                           RandomSource& draws, std::string scope = "");

}  // namespace trilemma::testing
