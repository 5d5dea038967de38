#include "core/kernels/quadrature.hpp"

#include <array>
#include <numbers>

namespace trilemma {
namespace {

/// The nodes and weights of CollapsedRule({3, 12, 14}), rounded: twelve Gauss nodes, then one
/// octave. Building them would take longer than most uses do. A test compares the two.
constexpr std::array<std::array<double, 2>, 15> first_nodes{{
    {0x1.353291dbb5664p-4, 0x1.8b46917e40cb7p-3},
    {0x1.90d56cbbca164p-2, 0x1.bd72ff9a88c28p-2},
    {0x1.de583935bfdbp-1, 0x1.496c84148413ap-1},
    {0x1.a922087007c8fp+0, 0x1.992add59cf1c1p-1},
    {0x1.414892c6188a1p+1, 0x1.c6ba165b16442p-1},
    {0x1.b5e0488e088fap+1, 0x1.ddbf1b184199fp-1},
    {0x1.198d4b9afe197p+2, 0x1.0b8aa964e02d2p+0},
    {0x1.638b75d71f17p+2, 0x1.491695113f6dbp+0},
    {0x1.bfffd890ae621p+2, 0x1.9e0cfe63ea935p+0},
    {0x1.1a38e984ac1fap+3, 0x1.04d42f4c5c42ep+1},
    {0x1.6393ed094b2bbp+3, 0x1.489faabe892fep+1},
    {0x1.bffffffffffe7p+3, 0x1.9e0a37ece9c7ap+1},
    {0x1.1a38e9a5bc43ap+4, 0x1.04d42c6a9ae6dp+2},
    {0x1.6393ed095c075p+4, 0x1.489faabcb5a76p+2},
    {0x1.cp+4, 0x1.9e0a37ece98ecp+2},
}};

}  // namespace

template <class Scalar>
Quadrature<Scalar>::Quadrature(double range, std::size_t group) {
  // The nodes after t add at most 2 exp(-t z) / z, which is below 12 roundoff / z once t z >= 35.
  // Node number 11 + i is 14 * 2^(i/3), and 14 * 2^(4/3) > 35.2.
  const auto count = static_cast<std::size_t>(range * per_octave / std::numbers::ln2) + 17;
  nodes.resize((count + group - 1) / group * group);
  weights.resize(nodes.size());
  for (std::size_t q = 0; q < count; ++q) {
    nodes[q] = q < first_nodes.size() ? first_nodes[q][0] : 2 * nodes[q - per_octave];
    weights[q] = q < first_nodes.size() ? first_nodes[q][1] : 2 * weights[q - per_octave];
  }
  for (std::size_t q = count; q < nodes.size(); ++q) nodes[q] = nodes[count - 1];
}

template struct Quadrature<double>;
template struct Quadrature<long double>;

}  // namespace trilemma
