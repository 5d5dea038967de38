#include "core/fast/enclosures.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/exact/numeric_environment.hpp"

namespace trilemma {
namespace {

class ScatteredSource final : public Enclosures::Source {
 public:
  ScatteredSource(Enclosures values, std::shared_ptr<const StateList> states, std::size_t size)
      : values_(std::move(values)), states_(std::move(states)), size_(size) {}

  [[nodiscard]] std::size_t size() const override { return size_; }
  [[nodiscard]] Interval at(std::size_t state) const override {
    const auto index = find_index(state);
    return index ? values_[*index] : Interval();
  }
  [[nodiscard]] double get_approximate_log(std::size_t state) const override {
    const auto index = find_index(state);
    return index ? values_.get_approximate_log(*index) : -HUGE_VAL;
  }

 private:
  [[nodiscard]] std::optional<std::size_t> find_index(std::size_t state) const {
    const auto match = std::ranges::lower_bound(*states_, state);
    if (match == states_->end() || *match != state) return std::nullopt;
    return match - states_->begin();
  }

  Enclosures values_;
  std::shared_ptr<const StateList> states_;
  std::size_t size_;
};

}  // namespace

Interval Enclosures::sum_over_states(const States& states) const {
  const NumericEnvironment environment;
  Interval total;
  for (const std::size_t state : states) total = total + (*this)[state];
  return total;
}

States Enclosures::find_top_states(std::size_t count) const {
  const NumericEnvironment environment;
  std::vector<std::pair<double, std::size_t>> ranked(size());
  for (std::size_t x = 0; x < size(); ++x) ranked[x] = {-get_approximate_log(x), x};
  States states(std::min(count, size()));
  std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(states));
  for (std::size_t i = 0; i < states.size(); ++i) states[i] = ranked[i].second;
  return states;
}

Enclosures Enclosures::scatter_to_states(std::shared_ptr<const StateList> states,
                                         std::size_t size) const {
  if (states->size() == size) return *this;
  return Enclosures(std::make_shared<ScatteredSource>(*this, std::move(states), size));
}

}  // namespace trilemma
