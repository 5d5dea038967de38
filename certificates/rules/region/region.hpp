#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "certificates/arithmetic/unsupported_claim.hpp"
#include "certificates/format/tree.hpp"
#include "core/exact/budget.hpp"
#include "core/language/claim.hpp"

namespace trilemma::proof {

/// State x is bit x.
using StateMask = std::uint32_t;
inline constexpr int max_states = 12;
[[nodiscard]] constexpr bool has_state(StateMask set, std::size_t x) {
  return (set >> x & 1U) != 0;
}

/// Upper bounds in addition to the claim's own. A proof within a narrower scope is partial.
struct Scope {
  std::optional<int> max_state_count;
  /// For pools and integers, by name.
  std::map<std::string, long> upper_bounds;

  bool operator==(const Scope&) const = default;
};

/// The case of one variable in a region. Generators are numbers that range over (0, inf).
struct VariableCase {
  /// For a state, its index. A number equals `value` plus `sign` times its generator.
  long value = 0;
  int sign = 0;
  /// The members of a subset, or the support of a distribution, which has one generator per member.
  StateMask members = 0;
  /// For a reward: the rank of each state, from 0. The lowest level is the first generator minus
  /// the second, and each higher level adds one more generator.
  std::vector<int> levels;
  long first_generator = 0;
};

struct Split {
  enum class Side : std::uint8_t { below, at, above };
  /// Shared, as it may be long and a rule may copy its region thousands of times.
  std::shared_ptr<const Pivot> pivot;
  Side side = Side::at;
};

/// A subset of a claim's domain.
struct Region {
  /// 0 until the rule `states` has been applied.
  int states = 0;
  /// By index of the variable.
  std::map<std::size_t, VariableCase> cases;
  long generator_count = 0;
  std::vector<Split> splits;
};

/// Whether `variable` is universally quantified: neither pinned nor existential.
[[nodiscard]] inline bool is_universal(const Variable& variable) {
  return !variable.pinned && !variable.existential;
}

/// Whether relabelling the states maps the claim and the region to themselves.
[[nodiscard]] bool is_symmetric(const Claim& claim, const Region& region);

/// The subregions into which the non-leaf `rule` splits `region`. Together they cover it, up to
/// relabelling under `sorted`. Throws UnsupportedClaim if the rule does not apply.
[[nodiscard]] std::vector<Region> partition_region(const Claim& claim, const Scope& scope,
                                                   const Region& region, const Tree& rule,
                                                   Budget& budget);

}  // namespace trilemma::proof
