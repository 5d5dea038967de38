#pragma once

#include <memory>
#include <vector>

#include "core/exact/interval.hpp"
#include "core/runtime/large_vector.hpp"

namespace trilemma {

using States = std::vector<std::size_t>;
/// The same for up to all the states of a huge game, in increasing order.
using StateList = LargeVector<std::uint32_t>;

/// One enclosure for each state, stored compactly. Immutable and cheap to copy.
class Enclosures {
 public:
  class Source {
   public:
    virtual ~Source() = default;
    [[nodiscard]] virtual std::size_t size() const = 0;
    [[nodiscard]] virtual Interval at(std::size_t state) const = 0;
    [[nodiscard]] virtual double get_approximate_log(std::size_t state) const = 0;
  };

  explicit Enclosures(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  [[nodiscard]] std::size_t size() const { return source_->size(); }
  [[nodiscard]] Interval operator[](std::size_t state) const { return source_->at(state); }
  /// Near the natural logarithm, and -inf for 0: for ranking, heuristics and plots.
  [[nodiscard]] double get_approximate_log(std::size_t state) const {
    return source_->get_approximate_log(state);
  }

  [[nodiscard]] Interval sum_over_states(const States& states) const;
  /// Up to `count` states, by decreasing value. Equal values keep the order of their states.
  [[nodiscard]] States find_top_states(std::size_t count) const;
  /// Places these values at the increasing indices `states` among `size` states, with exactly 0 at
  /// the others.
  [[nodiscard]] Enclosures scatter_to_states(std::shared_ptr<const StateList> states,
                                             std::size_t size) const;

 private:
  std::shared_ptr<const Source> source_;
};

}  // namespace trilemma
