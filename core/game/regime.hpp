#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace trilemma {

/// The set relation between the optimal sets of two rewards.
enum class Regime : std::uint8_t { perfect, partial, disjoint, nested };

inline constexpr std::array all_regimes{Regime::perfect, Regime::partial, Regime::disjoint,
                                        Regime::nested};

/// Also the name of its formula in the claim language.
constexpr std::string_view name_of(Regime regime) {
  constexpr std::array names{"perfect", "partial", "disjoint", "nested"};
  return names.at(static_cast<std::size_t>(regime));
}

}  // namespace trilemma
