#include "core/input/column.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/exact/numeric_environment.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

/// Values without exact form that agree to this many bits are most likely equal, which no precision
/// proves.
constexpr long max_comparison_bits = 8192;

/// Exact values. A single value applies to every state.
class StoredValues : public Column::Source {
 public:
  explicit StoredValues(Function values) : values_(std::move(values)) {}

  [[nodiscard]] Real get_value(std::size_t state, Bits bits) const override {
    const NumericEnvironment environment;
    return get_stored_value(state).with_precision(bits);
  }
  [[nodiscard]] std::string to_literal(std::size_t state) const override {
    return get_stored_value(state).to_literal();
  }
  [[nodiscard]] bool has_same_representation(std::size_t x, std::size_t y) const override {
    return &get_stored_value(x).get_representation() == &get_stored_value(y).get_representation();
  }

 private:
  [[nodiscard]] const Real& get_stored_value(std::size_t state) const {
    return values_[values_.size() == 1 ? 0 : state];
  }

  Function values_;
};

std::shared_ptr<const std::vector<DoubleBounds>> compute_exact_value_bounds(
    const Function& values) {
  std::vector<DoubleBounds> bounds;
  for (const Real& value : values) {
    if (!value.has_value() || !value.is_exact()) {
      throw InputError(fmt::format("value {} is not an exact finite number", bounds.size() + 1));
    }
    bounds.push_back(compute_double_bounds(value));
  }
  return std::make_shared<const std::vector<DoubleBounds>>(std::move(bounds));
}

}  // namespace

DoubleBounds compute_double_bounds(const Real& value) {
  const NumericEnvironment environment;
  if (value.is_zero()) return {};
  Real refined = value;
  // An exact sum of logarithms can cancel.
  for (long bits = 128; bits <= max_comparison_bits && value.is_exact() &&
                        !refined.get_enclosure().is_accurate_to({54});
       bits *= 2) {
    refined = value.with_precision({bits});
  }
  return {refined.get_enclosure().lo_double(), refined.get_enclosure().hi_double()};
}

Column::Column(std::shared_ptr<const Source> source, std::vector<DoubleBounds> bounds)
    : source_(std::move(source)),
      bounds_(std::make_shared<const std::vector<DoubleBounds>>(std::move(bounds))) {}

Column::Column(Function values) : bounds_(compute_exact_value_bounds(values)) {
  source_ = std::make_shared<StoredValues>(std::move(values));
}

Column Column::make_constant(const Real& value, std::size_t size) {
  const Column single_value(Function{value});
  return {single_value.source_, std::vector(size, single_value.get_bounds().front())};
}

Function Column::get_values(Bits bits) const {
  const NumericEnvironment environment;
  Function result;
  result.reserve(size());
  for (std::size_t x = 0; x < size(); ++x) {
    result.push_back(x > 0 && source_->has_same_representation(x - 1, x) ? result.back()
                                                                         : get_value(x, bits));
  }
  return result;
}

Real Column::sum(Bits bits) const {
  const NumericEnvironment environment;
  Real total;
  for (std::size_t first = 0, end = 0; first < size(); first = end) {
    while (end < size() && source_->has_same_representation(first, end)) ++end;
    total = total + get_value(first, bits) * static_cast<long>(end - first);
  }
  return total;
}

std::string Column::to_list_literal() const {
  std::string text = "[";
  for (std::size_t x = 0; x < size(); ++x) text += (x > 0 ? ", " : "") + to_literal(x);
  return text + "]";
}

std::strong_ordering Column::compare_values(std::size_t x, std::size_t y) const {
  const NumericEnvironment environment;
  const DoubleBounds a = get_bounds()[x];
  const DoubleBounds b = get_bounds()[y];
  if (a.hi < b.lo) return std::strong_ordering::less;
  if (b.hi < a.lo) return std::strong_ordering::greater;
  if ((a.lo == a.hi && b.lo == b.hi) || source_->has_same_representation(x, y)) {
    return std::strong_ordering::equal;
  }
  for (Bits bits{128}; bits.count <= max_comparison_bits; bits.count *= 4) {
    const Real first = get_value(x, bits);
    const Real second = get_value(y, bits);
    if (less(first, second).is_true()) return std::strong_ordering::less;
    if (less(second, first).is_true()) return std::strong_ordering::greater;
    if (equal(first, second).is_true()) return std::strong_ordering::equal;
  }
  throw InputError(
      fmt::format("cannot decide whether {} and {} are equal", to_literal(x), to_literal(y)));
}

std::vector<std::uint32_t> Column::compute_levels() const {
  const NumericEnvironment environment;
  // Sorting the doubles with their states keeps the work in the cache. Only runs of overlapping
  // bounds then need exact comparison.
  std::vector<std::pair<double, std::uint32_t>> order(size());
  for (std::uint32_t x = 0; x < size(); ++x) order[x] = {get_bounds()[x].lo, x};
  std::sort(order.begin(), order.end());
  const auto is_less = [this](const auto& a, const auto& b) {
    return std::is_lt(compare_values(a.second, b.second));
  };
  std::vector<std::uint32_t> level(size());
  std::uint32_t next = 0;
  for (auto first = order.begin(), end = first; first != order.end(); first = end, ++next) {
    for (double run_upper_bound = first->first; end != order.end() && end->first <= run_upper_bound;
         ++end) {
      run_upper_bound = std::max(run_upper_bound, get_bounds()[end->second].hi);
    }
    if (!std::is_sorted(first, end, is_less)) std::sort(first, end, is_less);
    for (auto entry = first; entry != end; ++entry) {
      if (entry != first && is_less(entry[-1], *entry)) ++next;
      level[entry->second] = next;
    }
  }
  return level;
}

std::vector<std::size_t> Column::argmax() const {
  std::vector<std::size_t> best;
  for (std::size_t x = 0; x < size(); ++x) {
    const auto order =
        best.empty() ? std::strong_ordering::greater : compare_values(x, best.front());
    if (std::is_gt(order)) best.clear();
    if (std::is_gteq(order)) best.push_back(x);
  }
  return best;
}

}  // namespace trilemma
