#include "properties/float_curation.hpp"

#include <fmt/format.h>
#include <rapidcheck/Random.h>

#include <cmath>

#include "core/exact/numeric_environment.hpp"
#include "core/extensions/host_call.hpp"
#include "core/fast/weights.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

enum class Quantity : std::uint8_t { weight, mass };

/// More precise than doubles, so that the width of an enclosure hides no error.
constexpr Bits bits{64};
/// Shrinking calls the user's kernel, which may be slow.
constexpr int max_shrink_calls = 5'000;

Column make_exact_column(const std::vector<double>& values) {
  Function exact;
  for (const double value : values) exact.push_back(Real::from_double(value));
  return Column(std::move(exact));
}

Interval make_point_interval(double value) { return Interval::from_bounds(value, value, bits); }

std::optional<std::string> find_fault(const gen::DrawnGame& drawn, const FloatKernel& kernel,
                                      Quantity quantity, const ComparisonOptions& options) {
  std::vector<double> values;
  try {
    values = call_host(kernel, drawn.p0, drawn.r_O, drawn.K);
  } catch (const std::exception& error) {
    return fmt::format("it throws: {}", error.what());
  }
  if (values.size() != drawn.p0.size())
    return fmt::format("it gives {} values for {} states", values.size(), drawn.p0.size());
  Budget budget;
  const Column masses = make_exact_column(drawn.p0);
  const Enclosures weights = certified_weights(Reward::from_r(make_exact_column(drawn.r_O)), masses,
                                               PoolSize(drawn.K), bits, budget);
  const Interval total = masses.sum(bits).get_enclosure();
  for (std::size_t x = 0; x < values.size(); ++x) {
    const Interval reference_value = quantity == Quantity::mass
                                         ? weights[x] * make_point_interval(drawn.p0[x]) / total
                                         : weights[x];
    const Interval tolerance = make_point_interval(options.absolute) +
                               make_point_interval(options.relative) * reference_value;
    if (std::isfinite(values[x]) &&
        !(abs(make_point_interval(values[x]) - reference_value) - tolerance).is_positive())
      continue;
    return fmt::format("at state {} it gives {}, but the true value is in [{}, {}]", x + 1,
                       values[x], reference_value.lo_decimal(17), reference_value.hi_decimal(17));
  }
  return std::nullopt;
}

std::optional<Discrepancy> compare_kernel(const FloatKernel& kernel, Quantity quantity,
                                          const ComparisonOptions& options) {
  const NumericEnvironment environment;
  if (options.trials < 1 || !(options.absolute >= 0 && options.relative >= 0) ||
      !std::isfinite(options.absolute + options.relative))
    throw InputError(fmt::format(
        "trials = {} must be at least 1, and absolute = {} and relative = {} must be finite and "
        "nonnegative",
        options.trials, options.absolute, options.relative));
  const auto find_discrepancy = [&](const rc::Shrinkable<gen::DrawnGame>& candidate) {
    gen::DrawnGame drawn = candidate.value();
    auto fault = find_fault(drawn, kernel, quantity, options);
    return fault ? std::optional(Discrepancy{std::move(drawn), std::move(*fault)}) : std::nullopt;
  };
  const auto games = gen::games(options.games);
  for (int trial = 0; trial < options.trials; ++trial) {
    const rc::Random::Key key{options.seed, static_cast<std::uint64_t>(trial), 0, 0};
    const auto drawn = games(rc::Random(key), std::min(trial, rc::kNominalSize));
    auto first_discrepancy = find_discrepancy(drawn);
    if (!first_discrepancy) continue;
    auto shrink_candidates = drawn.shrinks();
    for (int call_count = 0; call_count < max_shrink_calls; ++call_count) {
      const auto candidate = shrink_candidates.next();
      if (!candidate) break;
      if (auto smaller_discrepancy = find_discrepancy(*candidate)) {
        first_discrepancy = std::move(smaller_discrepancy);
        shrink_candidates = candidate->shrinks();
      }
    }
    return first_discrepancy;
  }
  return std::nullopt;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Discrepancy& discrepancy) {
  const Game& game = discrepancy.game.game;
  return out << fmt::format("with p = {}  r = {}  K = {}: {}", game.masses().to_list_literal(),
                            game.owner().to_list_literal(), discrepancy.game.K, discrepancy.fault);
}

std::optional<Discrepancy> compare_curation(const FloatKernel& curate,
                                            const ComparisonOptions& options) {
  return compare_kernel(curate, Quantity::mass, options);
}

std::optional<Discrepancy> compare_weights(const FloatKernel& weights,
                                           const ComparisonOptions& options) {
  return compare_kernel(weights, Quantity::weight, options);
}

}  // namespace trilemma
