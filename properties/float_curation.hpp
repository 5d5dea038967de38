#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "properties/generators.hpp"

/// Tests your own floating-point curation against the certified kernel.
namespace trilemma {

/// Maps a distribution `p`, a reward `r` and a pool size `K` to one number for each state.
using FloatKernel = std::function<std::vector<double>(const std::vector<double>& p,
                                                      const std::vector<double>& r, long K)>;

struct ComparisonOptions {
  /// A value x is incorrect if certainly |x - truth| > absolute + relative * |truth|.
  double absolute = 1e-9;
  double relative = 1e-9;
  int trials = 200;
  std::uint64_t seed = 1;
  gen::GameOptions games;
};

/// A game on which a kernel is incorrect, shrunk until no simpler neighbour fails.
struct Discrepancy {
  gen::DrawnGame game;
  /// The state, the kernel's value and the true value; or a description of another error.
  std::string fault;
};

std::ostream& operator<<(std::ostream& out, const Discrepancy& discrepancy);

/// Compare with curate(p0, r_O, K), or with H(p0, r_O, K), at exactly the doubles passed to the
/// kernel. NaN, a wrong length and an exception also count as incorrect. Throw InputError for
/// invalid `options`.
[[nodiscard]] std::optional<Discrepancy> compare_curation(const FloatKernel& curate,
                                                          const ComparisonOptions& options = {});
[[nodiscard]] std::optional<Discrepancy> compare_weights(const FloatKernel& weights,
                                                         const ComparisonOptions& options = {});

}  // namespace trilemma
