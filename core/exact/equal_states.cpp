#include "core/exact/equal_states.hpp"

#include <array>
#include <map>
#include <utility>

namespace trilemma {

std::vector<std::size_t> find_equal_states(const Function& f, const Function& g) {
  std::vector<std::size_t> representatives;
  const auto get_key = [](const Real& entry) {
    long exponent = 0;
    const double mantissa = mpfr_get_d_2exp(&exponent, entry.get_enclosure().lo(), MPFR_RNDN);
    return std::pair{mantissa, exponent};
  };
  std::map<std::array<std::pair<double, long>, 2>, std::size_t> first_states;
  for (std::size_t x = 0; x < f.size(); ++x) {
    std::size_t& first = first_states.try_emplace({get_key(f[x]), get_key(g[x])}, x).first->second;
    if (first != x && !(equal(f[x], f[first]).is_true() && equal(g[x], g[first]).is_true()))
      first = x;
    representatives.push_back(first);
  }
  return representatives;
}

}  // namespace trilemma
