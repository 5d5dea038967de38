#include "properties/sampling/sampler.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace trilemma::search {
namespace {

double draw_small_fraction(int height, Random& random) {
  const int denominator = random.draw_bernoulli(0.4) ? 1 : 1 + random.draw_index(height);
  return static_cast<double>(random.draw_index(height + 1)) / denominator;
}

/// Draws a nonnegative number of any order of magnitude.
double draw_magnitude(const SamplingProfile& profile, Random& random) {
  if (profile.height > 0) return draw_small_fraction(profile.height, random);
  const int branch = random.draw_index(20);
  if (branch < 9) return random.draw_exponential() * (branch < 6 ? 1 : 10);
  return branch < 19 ? random.draw_log_uniform(-profile.decade_count, profile.decade_count)
                     : random.draw_log_uniform(-30, 30);
}

/// Draws an integer from 0 to `span`.
double draw_integer_offset(double span, Random& random) {
  const int branch = random.draw_index(10);
  if (branch < 2) return std::min(span, static_cast<double>(branch));
  return std::floor(branch < 6 ? std::exp(random.draw_uniform() * std::log(span + 2)) - 1
                               : random.draw_uniform() * (span + 1));
}

void draw_integer(const Axis& axis, const SamplingProfile& profile, Random& random,
                  Coordinates& out) {
  const double known_span = std::max(0.0, std::floor(axis.max_value) - std::ceil(axis.min_value));
  double span =
      profile.height > 0 && axis.kind == Kind::integer ? profile.height : profile.pool_range;
  if (axis.kind_minimum == min_large_pool_size) span = 1e15;
  if (known_span <= 1000 && profile.height == 0) span = known_span;
  if (axis.is_sample_size && axis.has_lower()) {
    out = {Placement::above_lower, {std::min<double>(profile.sample_size_offset, known_span)}};
    return;
  }
  if (axis.is_sample_size) span = 5;
  const double offset = draw_integer_offset(std::min(span, known_span), random);
  if (axis.has_lower() || axis.has_upper()) {
    const bool is_from_upper_bound =
        !axis.has_lower() || (axis.has_upper() && random.draw_bernoulli(0.15));
    out.placement = is_from_upper_bound ? Placement::below_upper : Placement::above_lower;
    out.entries[0] = offset;
  } else {
    out.entries[0] = random.draw_sign() * offset + 0.0;
  }
}

void draw_bounded_real(const Axis& axis, const SamplingProfile& profile, Random& random,
                       Coordinates& out) {
  double& c = out.entries[0];
  const int branch = profile.height > 0 ? random.draw_index(5) : random.draw_index(20);
  const bool is_near_upper_bound = random.draw_bernoulli(0.5);
  const bool has_constant_bounds = !axis.has_variable_bound && !profile.uses_bounds_only;
  out.placement = Placement::fraction;
  c = random.draw_uniform();
  if (branch == 0 && !is_open(is_near_upper_bound ? axis.upper : axis.lower)) {
    c = is_near_upper_bound ? 1 : 0;
  } else if (branch < 5) {
    const int height = profile.height > 0 ? profile.height : 12;
    const int denominator = 2 + random.draw_index(height);
    c = static_cast<double>(1 + random.draw_index(denominator - 1)) / denominator;
    const double simple_value =
        (axis.min_value < 0 ? random.draw_sign() : 1) * draw_small_fraction(height, random) + 0.0;
    if (branch < 3 && has_constant_bounds && simple_value > axis.min_value &&
        simple_value < axis.max_value)
      out = {Placement::value, {simple_value}};
  } else if (branch < 10) {
    const double relative_offset = random.draw_log_uniform(-2 * profile.decade_count, 0);
    c = is_near_upper_bound ? 1 - std::max(relative_offset, 1e-15) : relative_offset;
    if (has_constant_bounds && is_near_upper_bound)
      out = {Placement::below_upper, {relative_offset * (axis.max_value - axis.min_value)}};
  } else if (branch < 12 && has_constant_bounds) {
    const double unconstrained_value =
        (axis.min_value < 0 ? random.draw_sign() : 1) * draw_magnitude(profile, random);
    if (unconstrained_value > axis.min_value && unconstrained_value < axis.max_value)
      out = {Placement::value, {unconstrained_value}};
  }
}

void draw_real(const Axis& axis, const SamplingProfile& profile, Random& random, Coordinates& out) {
  if (axis.has_lower() && axis.has_upper()) return draw_bounded_real(axis, profile, random, out);
  double size = random.draw_bernoulli(0.03) ? 0 : draw_magnitude(profile, random);
  if (!axis.has_lower() && !axis.has_upper()) {
    out.entries[0] = random.draw_sign() * size + 0.0;
    return;
  }
  if (size == 0 && is_open(axis.has_lower() ? axis.lower : axis.upper)) size = 1;
  out.placement = axis.has_lower() ? Placement::above_lower : Placement::below_upper;
  out.entries[0] = size;
}

void draw_distribution(const Axis& axis, const SamplingProfile& profile, Random& shape,
                       Random& random, std::span<double> weights) {
  const auto size = static_cast<int>(weights.size());
  const double zero_probability = axis.full_support || shape.draw_bernoulli(0.75)
                                      ? 0
                                      : (shape.draw_bernoulli(0.8) ? 0.35 : 0.8);
  const auto positive_mass_state = static_cast<std::size_t>(shape.draw_index(size));
  const int branch = random.draw_index(10);
  const auto outlier_state = static_cast<std::size_t>(random.draw_index(size));
  for (std::size_t x = 0; x < weights.size(); ++x) {
    double& weight = weights[x];
    if (zero_probability > 0 && shape.draw_bernoulli(zero_probability) &&
        x != positive_mass_state) {
      weight = 0;
    } else if (profile.height > 0) {
      weight = branch == 0 || random.draw_bernoulli(0.4)
                   ? 1
                   : 1 + random.draw_index(profile.height * (branch < 3 ? profile.height : 1));
    } else if (branch < 4) {
      weight = random.draw_exponential();
    } else if (branch < 8) {
      weight = random.draw_log_uniform(-profile.decade_count, 0);
    } else {
      weight = x == outlier_state
                   ? random.draw_log_uniform(-profile.decade_count, profile.decade_count)
                   : 1;
    }
  }
}

}  // namespace

void Sampler::draw_rankings(const Point& point, Random& shape) {
  const auto& axes = space_.get_axes();
  std::optional<std::size_t> previous;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].kind != Kind::reward) continue;
    const auto states = static_cast<int>(axes[i].get_entry_count(point));
    auto regime = axes[i].regime;
    if (!regime && previous && axes[*previous].has_same_shape(axes[i]) && shape.draw_bernoulli(0.2))
      regime = {*previous, static_cast<Regime>(shape.draw_index(4))};
    std::optional<int> maximiser_count = axes[i].maximiser_count;
    for (const Axis& later : axes) {
      if (maximiser_count || !later.regime || later.regime->first != i) continue;
      const bool shares_maximisers =
          later.regime->second == Regime::perfect && later.maximiser_count;
      maximiser_count = shares_maximisers
                            ? later.maximiser_count
                            : draw_maximiser_count(states, later.regime->second, shape);
    }
    if (regime && axes[regime->first].kind == Kind::reward) {
      draw_ranking(rankings_[regime->first], regime->second, axes[i].maximiser_count, shape,
                   rankings_[i]);
    } else {
      draw_ranking(states, maximiser_count, shape, rankings_[i]);
    }
    previous = i;
  }
}

/// Fills levels_ with ascending coordinates.
void Sampler::draw_levels(const Axis& axis, int level_count, const SamplingProfile& profile,
                          Random& random, Placement& placement) {
  const bool bounded = axis.has_lower() && axis.has_upper();
  const bool unbounded = !axis.has_lower() && !axis.has_upper();
  const int branch = random.draw_index(10);
  const auto draw_gap = [&] {
    if (profile.height > 0)
      return random.draw_bernoulli(0.5) ? 1.0 : 1.0 + random.draw_index(profile.height);
    return branch < 5 || random.draw_bernoulli(0.5)
               ? random.draw_exponential()
               : random.draw_log_uniform(-std::min(profile.decade_count, 13.0), 0);
  };
  // The first entry is the distance from the lower bound, and `total` includes the distance to the
  // upper bound.
  levels_.resize(static_cast<std::size_t>(level_count));
  levels_[0] = random.draw_bernoulli(0.3) && !is_open(axis.lower) ? 0 : draw_gap();
  for (std::size_t j = 1; j < levels_.size(); ++j) levels_[j] = levels_[j - 1] + draw_gap();
  const double total =
      levels_.back() +
      (random.draw_bernoulli(0.3) && levels_.back() > 0 && !is_open(axis.upper) ? 0 : draw_gap());

  const bool fits_log_range = !axis.has_variable_bound && axis.min_value <= 0 &&
                              profile.height > 0 && std::log1p(levels_.back()) < axis.max_value;
  if (fits_log_range && !profile.uses_bounds_only && branch < 7) {
    placement = Placement::logarithm;
    const double power = branch < 2 && unbounded ? 2 + random.draw_index(4) : 1;
    for (double& level : levels_) level = std::min(std::pow(level + 1, power), 1e15 + level);
  } else if (bounded) {
    placement = Placement::fraction;
    // Sometimes all levels are concentrated in a small subrange.
    const double width = profile.height == 0 && branch % 5 == 4
                             ? random.draw_log_uniform(-std::min(profile.decade_count, 9.0), 0)
                             : 1;
    const double start = (1 - width) * random.draw_uniform();
    for (double& level : levels_) level = start + width * (level / total);
  } else {
    placement = unbounded ? Placement::value
                          : (axis.has_lower() ? Placement::above_lower : Placement::below_upper);
    const double scale =
        profile.height > 0 ? 1 : profile.reward_range * 2 * random.draw_uniform() / total;
    const double shift = unbounded && branch % 2 == 0
                             ? -levels_[static_cast<std::size_t>(random.draw_index(level_count))]
                             : 0;
    for (double& level : levels_)
      level = (placement == Placement::below_upper ? total - level : level + shift) * scale;
    if (unbounded && branch == 9 && random.draw_bernoulli(0.3)) {
      const double offset = random.draw_sign() * std::round(random.draw_log_uniform(0, 2));
      for (double& level : levels_) level += offset;
    }
  }
}

void Sampler::draw_reward(std::size_t index, const SamplingProfile& profile, Random& random,
                          Coordinates& out) {
  const Ranking& ranking = rankings_[index];
  draw_levels(space_.get_axes()[index], ranking.level_count, profile, random, out.placement);
  for (std::size_t x = 0; x < out.entries.size(); ++x)
    out.entries[x] = levels_[static_cast<std::size_t>(ranking.level[x])];
}

/// Makes a variable equal or almost equal to an earlier one of its kind.
bool Sampler::draw_near_copy(std::size_t index, const SamplingProfile& profile, Random& random,
                             Point& point) const {
  const auto& axes = space_.get_axes();
  const Axis& axis = axes[index];
  if (index == 0 || axis.regime || axis.kind == Kind::state || axis.kind == Kind::subset ||
      !random.draw_bernoulli(0.15))
    return false;
  std::size_t source = static_cast<std::size_t>(random.draw_index(static_cast<int>(index)));
  while (source < index && axes[source].kind != axis.kind) ++source;
  if (source == index || axes[source].definition || !axes[source].has_same_shape(axis) ||
      axis.is_sample_size || axes[source].has_lower() != axis.has_lower() ||
      axes[source].has_upper() != axis.has_upper()) {
    return false;
  }
  Coordinates& out = point.variables[index];
  out = point.variables[source];
  const double noise = axis.is_integer() || profile.height > 0 || random.draw_bernoulli(0.2)
                           ? 0
                           : random.draw_log_uniform(-14, -1);
  for (double& entry : out.entries) entry *= 1 + noise * random.draw_approximate_normal();
  // Nearly opposite rewards are as sensitive an edge case as nearly equal ones.
  const bool mirrored = axis.kind == Kind::reward && random.draw_bernoulli(0.5);
  for (double& entry : out.entries) {
    if (mirrored && out.placement == Placement::value) entry = 0 - entry;
    if (out.placement == Placement::fraction)
      entry = std::min(1.0, mirrored ? std::abs(1 - entry) : entry);
  }
  return true;
}

void Sampler::draw_point(const SamplingProfile& profile, Shape shape, Random& random,
                         Point& point) {
  const auto& axes = space_.get_axes();
  Random shape_random(shape.seed);
  point.states = profile.states;
  point.index_sizes = profile.index_sizes;
  for (std::size_t k = point.index_sizes.size(); k < space_.get_claim().index_sets.size(); ++k) {
    const StateCountRange& sizes = space_.get_claim().index_sets[k].sizes;
    point.index_sizes.push_back(sizes.contains_count(2) ? 2 : sizes.min_count);
  }
  draw_rankings(point, shape_random);
  point.variables.resize(axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Axis& axis = axes[i];
    Coordinates& out = point.variables[i];
    Random variable_random(shape_random.next_uint64());
    out.placement = axis.definition ? Placement::defined : Placement::value;
    out.entries.resize(axis.get_entry_count(point));
    if (axis.definition || draw_near_copy(i, profile, random, point)) continue;
    switch (axis.kind) {
      case Kind::reward: draw_reward(i, profile, random, out); break;
      case Kind::dist:
        for (std::size_t first = 0, size = axis.get_member_size(point); first < out.entries.size();
             first += size)
          draw_distribution(axis, profile, variable_random, random,
                            std::span(out.entries).subspan(first, size));
        if (axis.has_lower()) out.placement = Placement::above_lower;
        break;
      case Kind::real: draw_real(axis, profile, random, out); break;
      case Kind::pool:
      case Kind::integer: draw_integer(axis, profile, random, out); break;
      case Kind::state:
        out.entries[0] = variable_random.draw_index(static_cast<int>(axis.get_domain_size(point)));
        break;
      case Kind::subset: {
        // Often selects the states that the first reward ranks highest, like a ball around its
        // optimum.
        const auto ranked = std::find_if(rankings_.begin(), rankings_.end(), [&](const Ranking& r) {
          return r.level.size() == out.entries.size();
        });
        const int level_threshold = ranked != rankings_.end() && variable_random.draw_bernoulli(0.4)
                                        ? variable_random.draw_index(ranked->level_count)
                                        : -1;
        const double inclusion_probability = variable_random.draw_uniform();
        for (std::size_t x = 0; x < out.entries.size(); ++x)
          out.entries[x] =
              (level_threshold >= 0 ? ranked->level[x] >= level_threshold
                                    : variable_random.draw_bernoulli(inclusion_probability))
                  ? 1
                  : 0;
      }
    }
  }
}

}  // namespace trilemma::search
