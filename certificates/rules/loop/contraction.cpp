#include "certificates/rules/loop/loop_rules.hpp"

#include <algorithm>
#include <cmath>

#include "certificates/rules/loop/derivative.hpp"
#include "certificates/rules/loop/late_rounds.hpp"
#include "certificates/rules/loop/linear_algebra.hpp"

namespace trilemma {
namespace {

/// Norms of higher powers grow with the width of the intervals, so more would rarely help.
constexpr int max_power = 64;
/// The Jacobian is dense: with more states, its powers need hours of CPU time and gigabytes of
/// memory.
constexpr std::size_t max_states = 500;

/// Above this number of entries, a Newton step costs more than it saves.
constexpr std::size_t max_newton_entries = 12;

bool is_bounded_function(const Function& f) {
  return std::ranges::all_of(
      f, [](const Real& entry) { return entry.has_value() && entry.get_enclosure().is_bounded(); });
}

/// Bounds, in the maximum norm, on products of m Jacobians from anywhere in the ball.
struct PowerBounds {
  /// Upper bounds on the norm of each product, and on the sum of the norms over all m >= 0.
  Interval max_norm;
  Interval norm_sum;
};

std::optional<PowerBounds> bound_powers(const IntervalMatrix& jacobian, Budget& budget) {
  const Interval one(1, {});
  PowerBounds powers{one, one};
  IntervalMatrix power = jacobian;
  for (int k = 1; k <= max_power; ++k) {
    const Interval norm_k = compute_max_norm(power);
    // A product of m = qk + i factors has norm at most norm_k^q norm_i.
    if ((one - norm_k).is_positive())
      return PowerBounds{powers.max_norm, powers.norm_sum / (one - norm_k)};
    if (norm_k.hi_double() > 1e6) break;
    powers = {max(powers.max_norm, norm_k), powers.norm_sum + norm_k};
    power = multiply_matrices(jacobian, power, budget);
  }
  return std::nullopt;
}

/// The map T is `period` rounds. The coordinates are the entries of a round, without one pivot in
/// each distribution.
class ContractionAnalysis {
 public:
  ContractionAnalysis(const Recurrence& recurrence, const Function& entries, long period)
      : recurrence_(recurrence), period_(period) {
    const Graph& graph = recurrence.get_interpreter().get_graph();
    const std::vector<Function> parts = recurrence.split_entries(entries);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const Op op = graph[recurrence.get_steps()[i]].op;
      std::optional<std::size_t> pivot;
      if (recurrence.is_loop() || get_operation(op).result == TypePattern::distribution) {
        const auto largest = std::ranges::max_element(parts[i], {}, &Real::to_double);
        pivot = pivots_.size() + static_cast<std::size_t>(largest - parts[i].begin());
      }
      pivots_.insert(pivots_.end(), parts[i].size(), pivot);
    }
    for (std::size_t x = 0; x < pivots_.size(); ++x) {
      if (pivots_[x] != x) coordinates_.push_back(x);
    }
  }

  /// The rounds within `radius` of the lower ends of `entries`.
  [[nodiscard]] Function make_ball(const Function& entries, const Interval& radius) const {
    Function result(entries.size(), 1);
    for (const std::size_t x : coordinates_) {
      const auto clamp = [&](const Interval& mass) {
        return pivots_[x] ? max(mass, Interval()) : mass;
      };
      const Interval centre = clamp(entries[x].get_enclosure().get_lower_endpoint());
      result[x] = Real(clamp(centre + hull(-radius, radius)));
      if (const auto pivot = pivots_[x]) result[*pivot] = result[*pivot] - result[x];
    }
    return result;
  }

  [[nodiscard]] Interval compute_distance(const Function& a, const Function& b) const {
    Interval max_difference;
    for (const std::size_t x : coordinates_)
      max_difference = max(max_difference, abs(a[x].get_enclosure() - b[x].get_enclosure()));
    return max_difference.get_upper_endpoint();
  }

  /// Empty unless the masses in `box` are nonnegative, and the step is defined on all of it.
  [[nodiscard]] std::optional<Function> evaluate_single_step(const Function& box) const {
    for (std::size_t x = 0; x < box.size(); ++x) {
      if (pivots_[x] == x && !less_equal(0, box[x]).is_true()) return std::nullopt;
    }
    const Function next = recurrence_.apply_step(box);
    return is_bounded_function(next) ? std::optional(next) : std::nullopt;
  }

  [[nodiscard]] std::optional<IntervalMatrix> compute_single_jacobian(const Function& box) const {
    if (!evaluate_single_step(box)) return std::nullopt;
    DerivativeEvaluator derivative(recurrence_);
    IntervalMatrix matrix(coordinates_.size());
    for (const std::size_t j : coordinates_) {
      Function direction(box.size(), 0);
      direction[j] = 1;
      if (const auto pivot = pivots_[j]) direction[*pivot] = -1;
      const Function column = derivative.differentiate_along(direction);
      if (!is_bounded_function(column)) return std::nullopt;
      for (std::size_t i = 0; i < matrix.size(); ++i)
        matrix[i].push_back(column[coordinates_[i]].get_enclosure().with_precision({}));
    }
    return matrix;
  }

  [[nodiscard]] std::optional<Function> evaluate_step(const Function& box) const {
    std::optional<Function> image = box;
    for (long k = 0; k < period_ && image; ++k) image = evaluate_single_step(*image);
    return image;
  }

  /// The Jacobian of T on `box`, by the chain rule.
  [[nodiscard]] std::optional<IntervalMatrix> compute_jacobian(Function box) const {
    std::optional<IntervalMatrix> product = compute_single_jacobian(box);
    for (long k = 1; k < period_ && product; ++k) {
      box = recurrence_.apply_step(box);
      const auto factor = compute_single_jacobian(box);
      if (!factor) return std::nullopt;
      product = multiply_matrices(*factor, *product, recurrence_.get_interpreter().get_budget());
    }
    return product;
  }

  /// A guess at the fixed point, by one Newton step from `point`, whose image is `image`.
  [[nodiscard]] Function guess_fixed_point(const Function& point, Function image) const {
    const auto jacobian = compute_jacobian(point);
    if (!jacobian) return image;
    RealMatrix matrix;
    Function residual;
    for (const std::size_t x : coordinates_) {
      matrix.emplace_back((*jacobian)[residual.size()].begin(), (*jacobian)[residual.size()].end());
      residual.push_back(image[x] - point[x]);
    }
    const Function step =
        solve_fixed_point(std::move(matrix), residual, recurrence_.get_interpreter().get_budget());
    for (std::size_t i = 0; i < step.size() && is_bounded_function(step); ++i)
      image[coordinates_[i]] = point[coordinates_[i]] + step[i];
    return image;
  }

 private:
  const Recurrence& recurrence_;
  long period_;
  /// For each mass the pivot of its distribution; empty for other entries.
  std::vector<std::optional<std::size_t>> pivots_;
  std::vector<std::size_t> coordinates_;
};

/// The first number of rounds after which the orbit appears to be back within `radius` of round
/// `round`, or else 1. Any result is sound.
long guess_period(const Recurrence& recurrence, long round, double radius) {
  for (long period = 1; period <= max_attracting_period; ++period) {
    if (recurrence.measure_distance(round, round + period) < radius) return period;
  }
  return 1;
}

/// Completes `fact`. The rounds that are a multiple of `period` after its first round stay in
/// `box`, and converge to `fact.limit`.
void add_limit_cycle(const Recurrence& recurrence, Function box, long period,
                     LoopAsymptotics& fact) {
  std::vector<Function> cycle{fact.limit};
  for (long k = 0; k < period; ++k) {
    if (k > 0) {
      cycle.push_back(recurrence.apply_step(cycle.back()));
      box = recurrence.apply_step(box);
    }
    for (std::size_t x = 0; x < box.size(); ++x) {
      StateAsymptotics& entry = fact.asymptotics[x];
      entry.lower_scale = entry.upper_scale =
          k == 0 ? box[x].get_enclosure() : hull(entry.upper_scale, box[x].get_enclosure());
    }
  }
  if (period == 1) {
    derive_decay_from_limit(fact);
  } else {
    const auto may_be_equal = [](const Real& a, const Real& b) { return !equal(a, b).is_false(); };
    fact.limit.assign(box.size(), std::ranges::equal(cycle[0], cycle[1], may_be_equal)
                                      ? Real::make_indeterminate()
                                      : Real::make_undefined());
  }
  fact.compute_late_round = make_contraction_rounds(std::move(cycle), fact.first_round);
  fact.period = period;
}

/// Whether the form of `step` tells if its recurrence is a distribution.
bool has_known_kind(const Node& step) {
  return step.type == Type::number ||
         !is_one_of(step.op, {Op::variable, Op::family_member, Op::term, Op::absorption});
}

}  // namespace

std::optional<LoopAsymptotics> apply_contraction(const Recurrence& recurrence, long round,
                                                 long radius_bits) {
  Interpreter& interpreter = recurrence.get_interpreter();
  const Bits bits = interpreter.get_settings().bits;
  const auto is_known_step = [&](NodeId step) {
    return has_known_kind(interpreter.get_graph()[step]);
  };
  // A sequence whose step is normalised need not start at a distribution.
  if (!recurrence.is_loop() &&
      (round == 0 || !std::ranges::all_of(recurrence.get_steps(), is_known_step)))
    return std::nullopt;
  if (recurrence.evaluate_round(0).size() > max_states) return std::nullopt;
  Function masses = recurrence.evaluate_round(round);
  if (!recurrence.is_autonomous() || !is_bounded_function(masses)) return std::nullopt;
  for (Real& mass : masses) mass = Real(mass.with_precision(bits).get_enclosure());
  const Interval radius =
      pow(Interval::from_bounds(0.5, 0.5), static_cast<unsigned long>(radius_bits));
  const long period = guess_period(recurrence, round, radius.hi_double());
  const ContractionAnalysis analysis(recurrence, masses, period);
  const Function centre = analysis.make_ball(masses, Interval());
  const Function ball = analysis.make_ball(masses, radius);
  const auto jacobian = analysis.compute_jacobian(ball);
  const auto powers = jacobian ? bound_powers(*jacobian, interpreter.get_budget()) : std::nullopt;
  std::optional<Function> image = analysis.evaluate_step(centre);
  if (!powers || !image) return std::nullopt;

  // While an orbit is in the ball, x[m + 1] - c = J (x[m] - c) + (T(c) - c). So it stays within
  // max_norm |x[0] - c| + norm_sum |T(c) - c| of c, and the distance between any two such orbits
  // tends to 0.
  const Interval drift = powers->norm_sum * analysis.compute_distance(*image, centre);
  const auto is_orbit_in_ball = [&](const Function& start) {
    return (radius - drift - powers->max_norm * analysis.compute_distance(start, centre))
        .is_positive();
  };
  if (!is_orbit_in_ball(masses)) return std::nullopt;

  // By the same recursion, the limit is within norm_sum |T(x) - x| of any x whose orbit stays in
  // the ball.
  Function point = centre;
  Function best_point = centre;
  Interval error = drift;
  const double target_error = std::ldexp(1.0, static_cast<int>(12 - std::min(bits.count, 1000L)));
  for (int stalled_iterations = 0;
       stalled_iterations < max_power && error.hi_double() > target_error; ++stalled_iterations) {
    // Iteration alone is too slow where the contraction is weak.
    const bool uses_newton_step = stalled_iterations == 4 && masses.size() <= max_newton_entries;
    point = analysis.make_ball(
        uses_newton_step ? analysis.guess_fixed_point(point, *image) : *image, Interval());
    image = is_orbit_in_ball(point) ? analysis.evaluate_step(point) : std::nullopt;
    if (!image) break;
    const Interval bound = powers->norm_sum * analysis.compute_distance(*image, point);
    if (bound.hi_double() > error.hi_double() / 2) continue;
    best_point = point;
    error = bound;
    stalled_iterations = 0;
  }

  LoopAsymptotics fact{analysis.make_ball(best_point, error),
                       std::vector<StateAsymptotics>(masses.size()), round};
  add_limit_cycle(recurrence, ball, period, fact);
  return fact;
}

}  // namespace trilemma
