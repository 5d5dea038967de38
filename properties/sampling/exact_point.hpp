#pragma once

#include <optional>

#include "certificates/format/certificate.hpp"
#include "core/exact/instance.hpp"
#include "properties/sampling/point.hpp"
#include "properties/sampling/space.hpp"

namespace trilemma::search {

/// Decodes `point` to exact values. Returns nullopt if a bound or a definition is undefined there.
std::optional<Instance> make_exact_instance(const Space& space, const Point& point, Budget& budget);

/// Returns the exact `value` of `variable` as literals.
WitnessValue make_witness_value(const Claim& claim, const Variable& variable, const Value& value,
                                int states);

/// Returns the values of the unpinned variables, as literals for a certificate.
std::vector<WitnessValue> make_witness_literals(const Claim& claim, const Instance& instance);

/// Returns the values at `point` of the universal, unpinned variables among the first
/// `variable_count`, as literals. The result is empty if `point` cannot be decoded.
std::vector<WitnessValue> describe_point(const Space& space, const Point& point,
                                         std::size_t variable_count);

}  // namespace trilemma::search
