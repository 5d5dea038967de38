#pragma once

#include <functional>
#include <vector>

#include "certificates/rules/general/elaborator.hpp"

namespace trilemma::general {

/// A formula that a proof may assume from here on, or must prove from the assumptions before it.
struct ClaimItem {
  enum class Role : std::uint8_t { assumption, goal };
  Role role = Role::goal;
  Ref formula = nullptr;
  /// The hypothesis or conclusion that it comes from, if any.
  const Statement* statement = nullptr;
};

/// Gives the value of an `exists` variable, from the bindings of the variables above it.
using ChooseValue = std::function<Ref(const Variable&, Elaborator&)>;

struct ClaimGoals {
  Bindings bindings;
  std::vector<ClaimItem> items;
  /// The constants that are not variables of the claim: pi and the multiplicities of the domains.
  std::vector<Ref> constants;
};

/// The items whose proof proves `claim`. Only the hypotheses i with `is_assumed[i]` are assumed.
/// The names of the variables get `prefix`. Throws UnsupportedClaim.
[[nodiscard]] ClaimGoals derive_claim_goals(const Claim& claim, const std::vector<bool>& is_assumed,
                                            const ChooseValue& choose_value,
                                            const std::string& prefix = "");

/// The sign that `hypothesis` states for each value of `variable`.
[[nodiscard]] Sign get_stated_sign(const Claim& claim, const Statement& hypothesis,
                                   const Variable& variable);

}  // namespace trilemma::general
