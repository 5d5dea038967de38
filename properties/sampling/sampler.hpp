#pragma once

#include <cstdint>
#include <vector>

#include "properties/sampling/point.hpp"
#include "properties/sampling/ranking.hpp"
#include "properties/sampling/sampling_profile.hpp"
#include "properties/sampling/space.hpp"

namespace trilemma::search {

/// Seeds the discrete part of a point: the order and ties of rewards, zero masses, states and
/// subsets. Points with the same shape and state count differ only in their numbers, so a shape
/// that met the hypotheses is reused.
struct Shape {
  std::uint64_t seed = 0;
};

/// Draws points that meet, by construction, the hypotheses that the space has analysed.
class Sampler {
 public:
  explicit Sampler(const Space& space) : space_(space), rankings_(space.get_axes().size()) {}

  void draw_point(const SamplingProfile& profile, Shape shape, Random& random, Point& point);

 private:
  void draw_rankings(const Point& point, Random& shape);
  void draw_reward(std::size_t index, const SamplingProfile& profile, Random& random,
                   Coordinates& out);
  void draw_levels(const Axis& axis, int level_count, const SamplingProfile& profile,
                   Random& random, Placement& placement);
  bool draw_near_copy(std::size_t index, const SamplingProfile& profile, Random& random,
                      Point& point) const;

  const Space& space_;
  std::vector<Ranking> rankings_;
  std::vector<double> levels_;
};

}  // namespace trilemma::search
