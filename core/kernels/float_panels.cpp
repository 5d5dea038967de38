#include "core/kernels/float_panels.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "core/kernels/float_loops.hpp"

namespace trilemma {
namespace {

/// A panel costs as much as this many columns of the table without panels.
constexpr std::size_t states_per_panel = 4;

/// Bins of equal width up to the strength at which the last rate meets the floor, and above it
/// equally many for each power of 2. They are a heuristic, which `group_states` validates.
class BinIndexer {
 public:
  BinIndexer(double last_rate, double floor)
      : linear_limit_(floor / last_rate),
        per_strength_(last_rate / max_argument),
        per_pattern_(floor / max_argument * 0x1p-52) {}

  [[nodiscard]] std::uint32_t get_bin_index(double strength) const {
    // The bits of a double, read as an integer, increase by 2^52 with each power of 2.
    const std::int64_t above =
        std::bit_cast<std::int64_t>(strength) - std::bit_cast<std::int64_t>(linear_limit_);
    return static_cast<std::uint32_t>(std::min(strength, linear_limit_) * per_strength_ +
                                      static_cast<double>(above & ~(above >> 63)) * per_pattern_);
  }

 private:
  static constexpr double max_argument = 0.98 * float_loops::max_panel_argument;
  double linear_limit_;
  double per_strength_;
  double per_pattern_;
};

struct Bin {
  double min_strength = 1;
  double max_strength = 0;
  double inverse_width = 0;
  std::uint32_t count = 0;
  std::uint32_t next_slot = 0;
};

}  // namespace

std::optional<FloatPanels> FloatPanels::group_states(std::span<const double> strengths,
                                                     double last_rate, double floor) {
  const std::size_t n = strengths.size();
  if (n < 8 * states_per_panel) return std::nullopt;
  const BinIndexer index(last_rate, floor);
  const std::size_t bin_count = index.get_bin_index(1) + 2;
  if (bin_count > 4 * n) return std::nullopt;

  FloatPanels panels;
  panels.slots.resize(n);
  std::vector<Bin> bins(bin_count);
  for (std::size_t x = 0; x < n; ++x) {
    Bin& bin = bins[panels.slots[x] = index.get_bin_index(strengths[x])];
    bin.min_strength = std::min(bin.min_strength, strengths[x]);
    bin.max_strength = std::max(bin.max_strength, strengths[x]);
    ++bin.count;
  }
  panels.starts.push_back(0);
  for (Bin& bin : bins) {
    if (bin.count == 0) continue;
    const double width = bin.max_strength - bin.min_strength;
    if (std::min(last_rate, floor / bin.min_strength) * width >
        0.999 * float_loops::max_panel_argument) {
      throw std::logic_error("a panel is too wide for its polynomial");
    }
    bin.inverse_width = width == 0 ? 0 : 1 / width;
    bin.next_slot = panels.starts.back();
    panels.anchors.push_back(bin.min_strength);
    panels.widths.push_back(width);
    constexpr std::uint32_t padding = float_loops::simd_padding;
    panels.starts.push_back(bin.next_slot + (bin.count + padding - 1) / padding * padding);
  }
  if (panels.anchors.size() * states_per_panel > n) return std::nullopt;

  panels.positions.resize(panels.starts.back() + float_loops::simd_padding);
  for (std::size_t x = 0; x < n; ++x) {
    Bin& bin = bins[panels.slots[x]];
    panels.slots[x] = bin.next_slot++;
    double* position = &panels.positions[panels.slots[x]];
    prefetch_after(position);
    *position = (strengths[x] - bin.min_strength) * bin.inverse_width;
  }
  for (const Bin& bin : bins) {
    for (std::uint32_t slot = bin.next_slot; slot % float_loops::simd_padding != 0; ++slot) {
      panels.padding.push_back(slot);
      panels.positions[slot] = 0;
    }
  }
  return panels;
}

}  // namespace trilemma
