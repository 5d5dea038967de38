#include "tests/soundness/grammar.hpp"

namespace trilemma::testing {

std::string expand_pattern(const Grammar& grammar, const std::string& pattern, int depth,
                           RandomSource& draws, std::string scope) {
  std::string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '@') {
      scope += pattern[++i];
    } else if (pattern[i] != '$') {
      text += pattern[i];
    } else {
      const char letter = pattern[++i];
      const char bound_variable = letter == 'Y'   ? 'x'
                                  : letter == 'T' ? 't'
                                  : letter == 'J' ? 'i'
                                                  : ' ';
      const Symbol& symbol = grammar.at(letter);
      const bool is_leaf = depth <= 0 || symbol.branches.empty() || draws.draw_one_in(5);
      const std::string production = draws.draw_element(is_leaf ? symbol.leaves : symbol.branches);
      const bool is_bound =
          scope.find(bound_variable) != std::string::npos && !draws.draw_one_in(4);
      text += is_bound ? std::string(1, bound_variable)
                       : expand_pattern(grammar, production, depth - 1, draws, scope);
    }
  }
  return text;
}

}  // namespace trilemma::testing
