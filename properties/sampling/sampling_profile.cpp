#include "properties/sampling/sampling_profile.hpp"

#include <rapidcheck.h>

#include <algorithm>

namespace trilemma::search {
namespace {

/// A range of state counts above the minimum, drawn with a weight. Cost grows with the state count,
/// so the rare large ranges still take a significant fraction of the time.
using ExtraStateRange = std::pair<int, int>;

const rc::Gen<std::tuple<ExtraStateRange, int, double, double, double>>& get_scale_generator() {
  // Only combinators that keep no global state are safe on several threads.
  static const auto generator = rc::gen::tuple(
      rc::gen::weightedElement<ExtraStateRange>({{300, {0, 0}},
                                                 {280, {1, 1}},
                                                 {170, {2, 2}},
                                                 {100, {3, 3}},
                                                 {100, {4, 7}},
                                                 {44, {8, 24}},
                                                 {5, {25, 100}},
                                                 {1, {101, 400}}}),
      rc::gen::weightedElement<int>({{75, 0}, {10, 4}, {10, 10}, {5, 100}}),
      rc::gen::weightedElement<double>({{4, 1e-6},
                                        {6, 1e-3},
                                        {10, 0.1},
                                        {25, 1.0},
                                        {30, 4.0},
                                        {17, 12.0},
                                        {6, 40.0},
                                        {2, 150.0}}),
      rc::gen::weightedElement<double>({{30, 5.0}, {30, 20.0}, {20, 250.0}, {10, 1e4}, {10, 1e9}}),
      rc::gen::weightedElement<double>({{35, 1.5}, {30, 3.0}, {20, 7.0}, {12, 13.0}, {3, 40.0}}));
  return generator;
}

}  // namespace

SamplingProfile draw_sampling_profile(const StateCountRange& states, double scale_coverage,
                                      Random& random) {
  const auto [extra_states, height, reward_range, pool_range, decade_count] =
      get_scale_generator()(rc::Random(rc::Random::Key{random.next_uint64(), 0, 0, 0}),
                            rc::kNominalSize)
          .value();
  SamplingProfile profile{states.min_count + extra_states.first +
                              random.draw_index(extra_states.second - extra_states.first + 1),
                          height, reward_range, pool_range, decade_count};
  if (states.max_count) {
    const int size_count = *states.max_count - states.min_count + 1;
    if (size_count <= 6 || profile.states > *states.max_count)
      profile.states = states.min_count + random.draw_index(size_count);
    if (size_count > 6 && random.draw_bernoulli(std::min(0.1, 3.0 / *states.max_count)))
      profile.states = *states.max_count;
  }
  // A table has a row for each unit of reward range and a column for each state, so their product
  // is limited.
  profile.reward_range = std::min(profile.reward_range, std::max(4.0, 1200.0 / profile.states));
  if (!random.draw_bernoulli(scale_coverage)) {
    profile.states = std::min(states.min_count + random.draw_index(3),
                              states.max_count.value_or(states.min_count + 2));
    profile.height = 3 << random.draw_index(3);
    profile.pool_range = 5;
  }
  return profile;
}

SamplingProfile draw_sampling_profile(const Space& space, double scale_coverage, Random& random) {
  const StateCountRange& states = space.get_state_range();
  SamplingProfile profile = draw_sampling_profile(states, scale_coverage, random);
  if (space.has_samples()) {
    // N draws from k states have about N^(k - 1) / (k - 1)! count vectors.
    profile.states = std::min(profile.states, states.min_count + 2);
    const int max_offset = profile.states <= 2 ? 30 : (profile.states == 3 ? 8 : 3);
    profile.sample_size_offset =
        random.draw_index(random.draw_bernoulli(0.2 * scale_coverage) ? max_offset + 1 : 3);
  }
  // A family has an entry for each state and element, so their product is limited.
  constexpr int max_entry_count = 600;
  int entry_count = profile.states;
  for (const IndexSet& index_set : space.get_claim().index_sets) {
    StateCountRange sizes = index_set.sizes;
    const int max_size = space.has_samples()
                             ? sizes.min_count + 2
                             : std::max(sizes.min_count + 2, max_entry_count / entry_count);
    // One element makes most claims trivial, so it gets fewer trials than the next sizes.
    if (sizes.min_count == 1 && sizes.contains_count(2) && !random.draw_bernoulli(0.1))
      sizes.min_count = 2;
    profile.index_sizes.push_back(
        std::min(max_size, draw_sampling_profile(sizes, scale_coverage, random).states));
    entry_count = std::min(max_entry_count, entry_count * profile.index_sizes.back());
  }
  return profile;
}

}  // namespace trilemma::search
