#include "properties/search/shrink_steps.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>

#include "properties/sampling/numbers.hpp"

namespace trilemma::search {
namespace {

using Entries = std::vector<double>;

/// Above this many distinct entries, only shrink steps on an entire variable are tried.
constexpr std::size_t max_levels = 12;

bool is_per_state(const Axis& axis) { return !axis.is_scalar() && axis.kind != Kind::state; }

/// Returns simple numbers near `x`, and a few simple constants.
std::set<double> generate_simpler_numbers(double x) {
  std::set<double> numbers{0,
                           1,
                           2,
                           3,
                           0.5,
                           0.1,
                           -x,
                           std::floor(x),
                           std::ceil(x),
                           std::floor(x) - 1,
                           std::trunc(x / 2),
                           x / 2,
                           2 * x};
  for (const SmallFraction& fraction : compute_convergents(x)) numbers.insert(fraction.to_double());
  for (const int digits : {1, 2, 3, 4, 6, 9, 12}) numbers.insert(round_to_digits(x, digits));
  for (const double factor : {1e-9, 1e-3, 0.1, 0.75, 0.9, 1.1, 1.5, 10.0, 1e3, 1e9}) {
    numbers.insert(round_to_digits(x * factor, 1));
  }
  numbers.insert(round_to_digits(std::copysign(std::sqrt(std::abs(x)), x), 1));
  numbers.insert(std::round(x * 0.9));
  return numbers;
}

class ShrinkSteps {
 public:
  ShrinkSteps(const Space& space, const EvaluatedPoint& evaluated_point)
      : evaluated_point_(evaluated_point),
        space_(space),
        base_(evaluated_point.point),
        values_(evaluated_point.values) {}

  std::vector<Point> generate_candidates() && {
    for (std::size_t domain = 0; domain <= base_.index_sizes.size(); ++domain)
      add_removals(static_cast<Domain>(domain));
    for (variable_ = 0; variable_ < base_.variables.size(); ++variable_) {
      if (get_coordinates().placement == Placement::defined) continue;
      switch (get_axis().kind) {
        case Kind::reward: round_reward(); break;
        case Kind::dist: round_distribution(); break;
        case Kind::state:
          for (int x = 0; x < std::min(static_cast<int>(get_axis().get_domain_size(base_)), 8); ++x)
            add_candidate(Placement::value, {static_cast<double>(x)});
          break;
        case Kind::subset: shrink_subset(); break;
        case Kind::pool:
        case Kind::real:
        case Kind::integer: round_scalar();
      }
    }
    round_all_variables();
    return std::move(points_);
  }

 private:
  [[nodiscard]] const Axis& get_axis() const { return space_.get_axes()[variable_]; }
  [[nodiscard]] const Coordinates& get_coordinates() const { return base_.variables[variable_]; }

  void add_candidate(Placement placement, Entries entries) {
    const auto is_invalid = [&](double c) {
      if (get_axis().kind == Kind::dist) return !(c >= 0 && c < 1e300);
      return !std::isfinite(c) || (placement == Placement::logarithm && c <= 0) ||
             (get_axis().is_integer() && c != std::floor(c));
    };
    const auto is_positive = [](double c) { return c > 0; };
    if (std::any_of(entries.begin(), entries.end(), is_invalid) ||
        (get_axis().kind == Kind::dist &&
         std::none_of(entries.begin(), entries.end(), is_positive))) {
      return;
    }
    for (double& entry : entries) entry += 0.0;
    points_.push_back(base_);
    points_.back().variables[variable_] = {placement, std::move(entries)};
  }

  void add_mapped_candidate(Placement placement, Entries entries,
                            const std::function<double(double)>& map) {
    std::transform(entries.begin(), entries.end(), entries.begin(), map);
    add_candidate(placement, std::move(entries));
  }

  /// Removes `count` elements of `domain` from index `first` on. Their mass moves to `target`, if
  /// it is set.
  void remove_elements(Domain domain, int first, int count, std::optional<int> target) {
    Point point = base_;
    int& size = domain == 0 ? point.states : point.index_sizes[domain - 1U];
    if (size - count < space_.get_size_range(domain).min_count) return;
    size -= count;
    for (std::size_t i = 0; i < point.variables.size(); ++i) {
      Entries& entries = point.variables[i].entries;
      const Axis& axis = space_.get_axes()[i];
      if (axis.kind == Kind::state && axis.domain == domain && entries[0] >= first)
        entries[0] = std::max(0.0, entries[0] - count);
      if (!is_per_state(axis)) continue;
      const auto member_size = static_cast<long>(axis.get_member_size(base_));
      if (axis.is_family && axis.domain == domain) {
        entries.erase(entries.begin() + first * member_size,
                      entries.begin() + (first + count) * member_size);
      }
      if ((axis.is_family ? 0 : axis.domain) != domain) continue;
      for (long start = std::ssize(entries) - member_size; start >= 0; start -= member_size) {
        const auto member = entries.begin() + start;
        if (axis.kind == Kind::dist && target) member[*target] += member[first];
        entries.erase(member + first, member + first + count);
      }
    }
    points_.push_back(std::move(point));
  }

  void add_removals(Domain domain) {
    const auto states = static_cast<int>(count_elements(domain, base_.states, base_.index_sizes));
    for (int count = std::max(1, states / 2); count >= 1; count /= 2) {
      for (int first = 0; first + count <= states && first < 16 * count; first += count)
        remove_elements(domain, first, count, std::nullopt);
    }
    for (int x = 0; x < states && states <= 8; ++x) {
      for (int target_state = 0; target_state < states; ++target_state) {
        if (target_state != x) remove_elements(domain, x, 1, target_state);
      }
    }
  }

  /// Replaces one entry, and with `replace_equal_entries` all entries equal to it, by simpler
  /// numbers.
  void round_entries(Placement placement, const Entries& entries, bool replace_equal_entries) {
    const std::set<double> levels(entries.begin(), entries.end());
    if ((replace_equal_entries ? levels.size() : entries.size()) > max_levels) return;
    for (std::size_t x = 0; x < entries.size(); ++x) {
      if (replace_equal_entries && std::find(entries.begin(), entries.end(), entries[x]) !=
                                       entries.begin() + static_cast<long>(x))
        continue;
      std::set<double> numbers = generate_simpler_numbers(entries[x]);
      numbers.insert(levels.begin(), levels.end());
      for (const double number : numbers) {
        if (estimate_bit_length(number) >= estimate_bit_length(entries[x])) continue;
        Entries changed = entries;
        changed[x] = number;
        if (replace_equal_entries) std::replace(changed.begin(), changed.end(), entries[x], number);
        add_candidate(placement, std::move(changed));
      }
    }
  }

  void round_scalar() {
    const double value = values_[variable_][0];
    for (const double number : generate_simpler_numbers(value))
      add_candidate(Placement::value, {number});
    if (get_axis().has_lower() && (get_axis().is_integer() || !is_open(get_axis().lower)))
      add_candidate(Placement::above_lower, {0});
    if (get_axis().is_integer() || get_coordinates().placement == Placement::value) return;
    round_entries(get_coordinates().placement, get_coordinates().entries, false);
  }

  void round_reward() {
    const Entries& values = values_[variable_];
    const std::set<double> levels(values.begin(), values.end());
    const double min_value = *levels.begin();
    const auto get_rank = [&](double r) {
      return static_cast<double>(std::distance(levels.begin(), levels.find(r)));
    };
    for (const double base : {2.0, 3.0, 10.0})
      add_mapped_candidate(Placement::logarithm, values,
                           [&](double r) { return std::pow(base, get_rank(r)); });
    add_mapped_candidate(Placement::logarithm, values, [&](double r) { return get_rank(r) + 1; });
    for (const double shift : {min_value, 0.0}) {
      for (const double scale : {1.0, 2.0, 3.0, 5.0, 10.0, 100.0, 1000.0}) {
        add_mapped_candidate(Placement::logarithm, values,
                             [&](double r) { return std::round(scale * std::exp(r - shift)); });
        add_mapped_candidate(Placement::value, values,
                             [&](double r) { return std::round(scale * (r - shift)) / scale; });
      }
      for (const int digits : {1, 2, 3, 5, 8, 12}) {
        add_mapped_candidate(Placement::value, values,
                             [&](double r) { return round_to_digits(r - shift, digits); });
        add_mapped_candidate(Placement::logarithm, values, [&](double r) {
          return round_to_digits(std::exp(r - shift), digits);
        });
      }
    }
    for (const double factor : {0.1, 0.5, 0.8}) {
      add_mapped_candidate(Placement::logarithm, values, [&](double r) {
        return std::round(std::exp(factor * (r - min_value)));
      });
    }
    round_entries(get_coordinates().placement, get_coordinates().entries, true);
    if (levels.size() < values.size())
      round_entries(get_coordinates().placement, get_coordinates().entries, false);
  }

  void round_distribution() {
    const Entries& masses = values_[variable_];
    double min_value = 1;
    for (const double mass : masses) min_value = mass > 0 ? std::min(min_value, mass) : min_value;
    add_mapped_candidate(Placement::value, masses, [](double) { return 1.0; });
    for (const double scale : {1.0, 2.0, 3.0, 4.0, 5.0, 10.0, 20.0, 100.0, 1e3, 1e4, 1e6,
                               1 / min_value, 2 / min_value, 10 / min_value}) {
      add_mapped_candidate(Placement::value, masses, [&](double mass) {
        return mass > 0 ? std::max(1.0, std::round(scale * mass)) : 0;
      });
    }
    for (const int digits : {1, 2, 3, 6}) {
      add_mapped_candidate(get_coordinates().placement, get_coordinates().entries,
                           [&](double weight) { return round_to_digits(weight, digits); });
      add_mapped_candidate(Placement::value, masses,
                           [&](double mass) { return round_to_digits(mass / min_value, digits); });
    }
    round_entries(get_coordinates().placement, get_coordinates().entries, false);
    round_entries(get_coordinates().placement, get_coordinates().entries, true);
  }

  void shrink_subset() {
    for (std::size_t x = 0; x < std::min(get_coordinates().entries.size(), max_levels); ++x) {
      Entries members = get_coordinates().entries;
      members[x] = 0;
      add_candidate(Placement::value, std::move(members));
    }
  }

  /// Numbers that must remain close or proportional can only be rounded together.
  void round_all_variables() {
    for (const double factor : {1.0, 0.5, 0.1}) {
      for (const int digits : {1, 2, 3, 5, 8, 11}) {
        points_.push_back(round_point(space_, evaluated_point_, digits, factor));
      }
    }
  }

  const EvaluatedPoint& evaluated_point_;
  const Space& space_;
  const Point& base_;
  const std::vector<Entries>& values_;
  std::size_t variable_ = 0;
  std::vector<Point> points_;
};

}  // namespace

Point round_point(const Space& space, const EvaluatedPoint& evaluated_point, int digits,
                  double factor) {
  Point point = evaluated_point.point;
  for (std::size_t i = 0; i < point.variables.size(); ++i) {
    const Axis& axis = space.get_axes()[i];
    Coordinates& coordinates = point.variables[i];
    if (coordinates.placement == Placement::defined || axis.kind == Kind::state ||
        axis.kind == Kind::subset)
      continue;
    if (axis.kind != Kind::dist) coordinates = {Placement::value, evaluated_point.values[i]};
    for (double& c : coordinates.entries) {
      c = round_to_digits(axis.is_scalar() ? c * factor : c, digits);
      if (axis.is_integer()) c = std::round(c);
    }
  }
  return point;
}

std::vector<Point> snap_to_fractions(const Space& space, const EvaluatedPoint& evaluated_point) {
  std::vector<Point> points;
  for (const double tolerance : {1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-9}) {
    const auto snap_number = [tolerance](double x) {
      for (const SmallFraction& fraction : compute_convergents(x)) {
        if (std::abs(fraction.to_double() - x) <= tolerance * std::max(1.0, std::abs(x)))
          return fraction.to_double();
      }
      return round_to_digits(x, 1 - static_cast<int>(std::log10(tolerance)));
    };
    for (const bool logarithms : {false, true}) {
      Point point = round_point(space, evaluated_point, 17);
      for (std::size_t i = 0; i < point.variables.size(); ++i) {
        const Kind kind = space.get_axes()[i].kind;
        Coordinates& coordinates = point.variables[i];
        if (coordinates.placement == Placement::defined) continue;
        if (kind == Kind::dist) coordinates = {Placement::value, evaluated_point.values[i]};
        const double min_value =
            *std::min_element(coordinates.entries.begin(), coordinates.entries.end());
        if (logarithms && kind == Kind::reward) coordinates.placement = Placement::logarithm;
        for (double& c : coordinates.entries)
          c = snap_number(coordinates.placement == Placement::logarithm
                              ? std::exp(std::min(c - min_value, 600.0))
                              : c);
      }
      if (std::find(points.begin(), points.end(), point) == points.end())
        points.push_back(std::move(point));
    }
  }
  return points;
}

EvaluatedPoint shrink_in_doubles(const Space& space, BatchEvaluator& batch_evaluator,
                                 EvaluatedPoint evaluated_point, long horizon, Budget& budget) {
  while (true) {
    std::vector<Point> points = generate_shrink_candidates(space, evaluated_point);
    budget.charge_steps(static_cast<double>(points.size() * space.get_axes().size()) *
                        (200 + 60.0 * evaluated_point.size.states));
    std::vector<EvaluatedPoint> neighbours =
        evaluate_candidates(space, batch_evaluator, points, horizon, evaluated_point.size);
    const auto next =
        std::find_if(neighbours.begin(), neighbours.end(), [](const EvaluatedPoint& other) {
          return other.trial_result.kind == TrialResult::Kind::fails;
        });
    if (next == neighbours.end()) return evaluated_point;
    evaluated_point = std::move(*next);
  }
}

std::vector<Point> generate_shrink_candidates(const Space& space,
                                              const EvaluatedPoint& evaluated_point) {
  return ShrinkSteps(space, evaluated_point).generate_candidates();
}

}  // namespace trilemma::search
