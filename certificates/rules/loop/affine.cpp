#include <algorithm>
#include <cmath>

#include "certificates/rules/loop/derivative.hpp"
#include "certificates/rules/loop/late_rounds.hpp"
#include "certificates/rules/loop/linear_algebra.hpp"
#include "certificates/rules/loop/loop_rules.hpp"
#include "core/exact/distribution.hpp"
#include "core/exact/germ.hpp"
#include "core/exact/limit_index.hpp"
#include "core/exact/limit_series.hpp"
#include "core/exact/power_sums.hpp"

namespace trilemma {
namespace {

/// The matrix is dense, and its powers and its inverse take cubic time.
constexpr std::size_t max_affine_entries = 200;
/// The powers up to 2^60 are examined.
constexpr int max_squaring_count = 60;

Function make_unit_vector(std::size_t size, std::size_t index) {
  Function entries(size, 0);
  entries[index] = 1;
  return entries;
}

/// The map x -> matrix x + offset.
struct AffineMap {
  RealMatrix matrix;
  Function offset;

  [[nodiscard]] bool is_diagonal() const {
    for (std::size_t i = 0; i < matrix.size(); ++i) {
      for (std::size_t j = 0; j < matrix.size(); ++j) {
        if (i != j && !matrix[i][j].is_zero()) return false;
      }
    }
    return true;
  }
};

/// The step of `system` in the round that is bound. Empty unless it is defined everywhere.
std::optional<AffineMap> evaluate_system_map(const Recurrence& system, std::size_t size) {
  AffineMap map{RealMatrix(size), system.apply_step(Function(size, 0))};
  // The definedness of an affine term does not depend on its variables.
  if (propagate_missing_value(map.offset)) return std::nullopt;
  DerivativeEvaluator derivative(system);
  for (std::size_t j = 0; j < size; ++j) {
    const Function column = derivative.differentiate_along(make_unit_vector(size, j));
    if (propagate_missing_value(column)) return std::nullopt;
    for (std::size_t i = 0; i < size; ++i) map.matrix[i].push_back(column[i]);
  }
  return map;
}

/// The step of `loop` as a map of all masses but the last. `unnormalised` is the step before its
/// normalisation. Empty unless it is defined on the simplex, and its total is constant there.
std::optional<AffineMap> evaluate_loop_map(const Recurrence& loop, NodeId unnormalised,
                                           std::size_t size) {
  Interpreter& interpreter = loop.get_interpreter();
  AffineMap map{RealMatrix(size - 1), loop.apply_step(make_unit_vector(size, size - 1))};
  const Real total = sum(interpreter.evaluate_function(unnormalised));
  if (propagate_missing_value(map.offset)) return std::nullopt;
  for (std::size_t j = 0; j + 1 < size; ++j) {
    const Function image = loop.apply_step(make_unit_vector(size, j));
    if (propagate_missing_value(image) ||
        !equal(sum(interpreter.evaluate_function(unnormalised)), total).is_true())
      return std::nullopt;
    for (std::size_t i = 0; i + 1 < size; ++i) map.matrix[i].push_back(image[i] - map.offset[i]);
  }
  map.offset.pop_back();
  return map;
}

bool has_contracting_power(const RealMatrix& matrix, Budget& budget) {
  IntervalMatrix power;
  for (const Function& row : matrix) {
    power.emplace_back();
    for (const Real& entry : row) power.back().push_back(entry.get_enclosure());
  }
  for (int squaring_count = 0; squaring_count <= max_squaring_count; ++squaring_count) {
    const double norm = compute_max_norm(power).hi_double();
    if (norm < 1 || norm > 1e30) return norm < 1;
    power = multiply_matrices(power, power, budget);
  }
  return false;
}

/// The late rounds of the orbit of `start` under `map`. Null if they are unknown.
LateRoundFunction solve_constant_map(const AffineMap& map, const Function& start, Budget& budget) {
  if (map.is_diagonal()) {
    return [map, start](Interpreter&, const Real& t) {
      Function entries;
      for (std::size_t i = 0; i < map.offset.size(); ++i) {
        const Real& slope = map.matrix[i][i];
        const Real first_step = (slope - 1) * start[i] + map.offset[i];
        entries.push_back(start[i] + first_step * sum_geometric_series(slope, t));
      }
      return entries;
    };
  }
  if (!has_contracting_power(map.matrix, budget)) return nullptr;
  const Function limit = solve_fixed_point(map.matrix, map.offset, budget);
  return propagate_missing_value(limit) ? nullptr : make_contraction_rounds({limit}, 0);
}

std::optional<LoopAsymptotics> solve_loop(const Recurrence& loop, const Function& start) {
  Interpreter& interpreter = loop.get_interpreter();
  const Node& step = interpreter.get_graph()[loop.get_steps()[0]];
  if (!loop.is_autonomous() || step.op != Op::normalize ||
      !is_affine(interpreter.get_graph(), step.args[0], loop.get_first_slot(), 1))
    return std::nullopt;
  const auto map = evaluate_loop_map(loop, step.args[0], start.size());
  const LateRoundFunction compute_masses =
      map ? solve_constant_map(*map, start, interpreter.get_budget()) : nullptr;
  if (!compute_masses) return std::nullopt;
  LoopAsymptotics fact{{}, std::vector<StateAsymptotics>(start.size())};
  fact.compute_late_round = [compute_masses](Interpreter& context, const Real& t) {
    Function masses = compute_masses(context, t);
    masses.push_back(1 - sum(masses));
    return masses;
  };
  for (const Real& mass :
       fact.compute_late_round(interpreter, make_limit_index(interpreter.get_settings().bits))) {
    const GermLimit limit = compute_germ_limit(mass);
    if (!limit.converges) return std::nullopt;
    fact.limit.push_back(limit.value);
  }
  derive_decay_from_limit(fact);
  return fact;
}

/// The late rounds of x[t + 1] = slope(t) x[t] + offset(t), for germs `slope` and `offset`.
IndexFunction solve_varying_entry(const Real& slope, const Real& offset, Bits bits) {
  // With P(t + 1) = slope(t) P(t) > 0, the increment of x / P is offset(t) / P(t + 1).
  const Real log_slope = less(0, slope).is_true() ? log(slope) : Real::make_indeterminate();
  const Real increment = offset / exp(sum_germ(log_slope, make_limit_index(bits)));
  const Real constant = make_unknown_constant(std::nullopt, std::nullopt);
  return [=](const Real& t) {
    return exp(sum_germ(log_slope, t - 1)) * (constant + sum_germ(increment, t - 1));
  };
}

/// For a system whose steps read the round index, which is at least `round` >= 1.
LateRoundFunction solve_varying_map(const Recurrence& system, long round) {
  Interpreter& interpreter = system.get_interpreter();
  const Bits bits = interpreter.get_settings().bits;
  const Slot slot = system.get_round_slot();
  const Function& start = system.evaluate_round(round);
  interpreter.bind_slot(slot, make_late_index(slot, round, bits));
  const auto late_map = evaluate_system_map(system, start.size());
  if (!late_map || propagate_missing_value(start) || !late_map->is_diagonal()) return nullptr;
  interpreter.bind_slot(slot, make_limit_index(bits));
  const auto germ_map = evaluate_system_map(system, start.size());
  if (!germ_map) return nullptr;
  std::vector<IndexFunction> solutions;
  for (std::size_t i = 0; i < start.size(); ++i) {
    if (late_map->matrix[i][i].to_long() != 1) {
      solutions.push_back(solve_varying_entry(germ_map->matrix[i][i], germ_map->offset[i], bits));
      continue;
    }
    const IndexFunction get_offset = [&](const Real& t) {
      interpreter.bind_slot(slot, t);
      return system.apply_step(Function(start.size(), 0))[i];
    };
    IndexFunction sum_offsets;
    if (system.get_steps().size() == 1)
      sum_offsets =
          match_power_sums(interpreter, system.get_steps()[0], i, slot, round, get_offset);
    if (!sum_offsets) sum_offsets = make_partial_sums(interpreter, slot, round, get_offset);
    solutions.emplace_back(
        [sum_offsets, first = start[i]](const Real& t) { return first + sum_offsets(t - 1); });
  }
  return [solutions](Interpreter&, const Real& t) {
    Function entries;
    for (const IndexFunction& solution : solutions) entries.push_back(solution(t));
    return entries;
  };
}

}  // namespace

std::optional<LoopAsymptotics> apply_affine(const Recurrence& recurrence, long round) {
  Interpreter& interpreter = recurrence.get_interpreter();
  const Function& start = recurrence.evaluate_round(0);
  if (start.size() > max_affine_entries || propagate_missing_value(start)) return std::nullopt;
  if (recurrence.is_loop()) return solve_loop(recurrence, start);
  const std::vector<NodeId>& steps = recurrence.get_steps();
  for (const NodeId step : steps) {
    if (!is_affine(interpreter.get_graph(), step, recurrence.get_first_slot(),
                   static_cast<Slot>(steps.size())))
      return std::nullopt;
  }
  LoopAsymptotics fact{{}, std::vector<StateAsymptotics>(start.size())};
  for (StateAsymptotics& entry : fact.asymptotics)
    entry.lower_scale = entry.upper_scale = Interval::from_bounds(-HUGE_VAL, HUGE_VAL);
  if (!recurrence.is_autonomous()) {
    fact.compute_late_round = solve_varying_map(recurrence, std::max(round, 1L));
  } else if (const auto map = evaluate_system_map(recurrence, start.size())) {
    fact.compute_late_round = solve_constant_map(*map, start, interpreter.get_budget());
  }
  return fact.compute_late_round ? std::optional(std::move(fact)) : std::nullopt;
}

}  // namespace trilemma
