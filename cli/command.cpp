#include "cli/command.hpp"

namespace trilemma::cli {

std::vector<Option> join_options(std::vector<Option> first, const std::vector<Option>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace trilemma::cli
