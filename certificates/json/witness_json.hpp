#pragma once

#include <nlohmann/json_fwd.hpp>

#include "certificates/format/certificate.hpp"

namespace trilemma {

/// A string, a list of strings for a function, or a list of such lists for a family.
[[nodiscard]] nlohmann::ordered_json write_witness_entry(const WitnessValue& value);
[[nodiscard]] WitnessValue read_witness_entry(const std::string& name,
                                              const nlohmann::ordered_json& json);

}  // namespace trilemma
