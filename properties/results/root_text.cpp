#include "properties/results/root_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/exact/instance.hpp"

namespace trilemma {

void mark_approximate_values(const RootProof& root, std::vector<Assignment>& witness) {
  std::map<std::string, double> radii;
  for (const RootEquation& equation : root.equations) {
    for (const WitnessValue& displacement : equation.direction) {
      double max_distance = 0;
      for (const std::string& entry : displacement.entries) {
        Budget budget(Budget::unlimited, Budget::Clock::time_point::max(),
                      Budget::Interrupts::ignored);
        const Value distance =
            read_constant({displacement.name, entry}, Type::number, 1, {}, budget);
        max_distance = std::max(max_distance, std::abs(std::get<Real>(distance).to_double()));
      }
      radii[displacement.name] += max_distance;
    }
  }
  for (Assignment& assignment : witness) {
    // The radius is rounded up to a power of ten.
    if (const double radius = radii[assignment.name]; radius > 0)
      assignment.value += fmt::format(" +/- 1e{}", std::ceil(std::log10(radius) - 1e-12) + 0.0);
  }
}

std::vector<std::string> list_root_terms(const RootProof& root) {
  std::vector<std::string> terms;
  for (const RootEquation& equation : root.equations) {
    if (std::ranges::count(terms, equation.term) == 0) terms.push_back(equation.term);
  }
  return terms;
}

std::string describe_root(const RootProof& root) {
  return fmt::format("at a root of '{}', which exists within these bounds",
                     fmt::join(list_root_terms(root), "' and '"));
}

}  // namespace trilemma
