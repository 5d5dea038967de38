#pragma once

#include <optional>

#include "certificates/rules/box/box.hpp"
#include "core/exact/instance.hpp"

namespace trilemma::proof {

/// The instance of `claim` at the centre of `box`, up to rounding. There is none if the claim has
/// an `exists` variable, or if the range of a variable has no finite value there.
[[nodiscard]] std::optional<Instance> make_centre_instance(const Claim& claim, const Region& region,
                                                           const BoxParametrisation& chart,
                                                           const Box& box);

}  // namespace trilemma::proof
