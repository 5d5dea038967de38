#include "properties/provers/general/sample_projection.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>

#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// A region is thin if at most one in this many rows is in it.
constexpr std::size_t thin_region_ratio = 25;
constexpr int max_newton_step_count = 30;
/// Relative to the scale of a variable: the step of a difference quotient, and the longest move.
constexpr double difference_step = 1e-7;
constexpr double max_relative_move = 0.75;
/// A violated inequality aims beyond its boundary, by this share of the violation.
constexpr double overshoot_share = 0.1;
/// A value within snap_distance of a multiple of 1 / snap_denominator becomes that multiple.
constexpr double snap_denominator = 12;
constexpr double snap_distance = 2e-5;

/// A variable with a sign moves in proportion to its value, so it keeps the sign.
double get_variable_scale(Ref variable, double value) {
  if (variable->sort != Sort::real) return 0;
  return variable->sign == Sign::unknown ? 1 + std::abs(value) : value;
}

/// The shortest move that meets linear equations, which are added one at a time.
class LeastNormMove {
 public:
  explicit LeastNormMove(std::size_t size) : move_(size) {}

  /// Requires gradient . move = change, unless `gradient` depends on the earlier ones.
  void add_equation(Column gradient, double change) {
    charge_steps(30 + 4 * move_.size() * (directions_.size() + 2));
    const double full_norm = compute_dot(gradient, gradient);
    change -= compute_dot(gradient, move_);
    for (const Column& direction : directions_)
      add_multiple(gradient, -compute_dot(gradient, direction) / compute_dot(direction, direction),
                   direction);
    const double norm = compute_dot(gradient, gradient);
    if (!(norm > 1e-10 * full_norm) || !std::isfinite(change / norm)) return;
    add_multiple(move_, change / norm, gradient);
    directions_.push_back(std::move(gradient));
  }

  [[nodiscard]] const Column& get_move() const { return move_; }

 private:
  static double compute_dot(const Column& a, const Column& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  }
  static void add_multiple(Column& target, double factor, const Column& source) {
    for (std::size_t i = 0; i < target.size(); ++i) target[i] += factor * source[i];
  }

  Column move_;
  std::vector<Column> directions_;
};

}  // namespace

bool is_scalar(Ref expr) {
  return std::ranges::all_of(list_free_variables(expr),
                             [](Ref variable) { return has_shape(variable, Shape::atom); });
}

SampleProjection::SampleProjection(const std::vector<Ref>& hypotheses) {
  for (const Ref hypothesis : hypotheses) {
    for (const Ref part : split_formula(hypothesis, Form::conjunction)) {
      if (!is_inequality(part) || !is_scalar(part)) continue;
      append_unique(inequalities_, part);
      for (const Ref variable : list_free_variables(part)) append_unique(variables_, variable);
    }
  }
}

bool SampleProjection::is_region_thin(Samples& batch) const {
  return std::ranges::count(variables_, Sort::real, &Expr::sort) > 0 &&
         thin_region_ratio * batch.select_rows(conjoin(inequalities_)).get_row_count() <=
             batch.get_row_count();
}

std::vector<Column> SampleProjection::evaluate_operands(const VariableColumns& point,
                                                        int state_count) const {
  Samples samples(state_count, point[0].values.size());
  for (const auto& [variable, values] : point) samples.set_values(variable, values);
  std::vector<Column> operands;
  operands.reserve(inequalities_.size());
  for (const Ref inequality : inequalities_)
    operands.push_back(samples.evaluate_term(inequality->get_operand()));
  return operands;
}

VariableColumns SampleProjection::project_rows(Samples& batch) const {
  VariableColumns result;
  for (const Ref variable : variables_) result.push_back({variable, batch.evaluate_expr(variable)});
  std::vector<bool> is_equation;
  is_equation.reserve(inequalities_.size());
  for (const Ref inequality : inequalities_)
    is_equation.push_back(contains(inequalities_, make_at_least(-inequality->get_operand())));
  const std::size_t count = variables_.size();
  std::vector<std::size_t> open_rows(batch.get_row_count());
  std::iota(open_rows.begin(), open_rows.end(), 0);
  for (int step = 0; step < max_newton_step_count && 5 * open_rows.size() > batch.get_row_count();
       ++step) {
    // Each open row is followed by one copy for each variable, in which that variable is shifted.
    VariableColumns stencil;
    for (std::size_t k = 0; k < count; ++k) {
      Column& values = stencil.emplace_back(VariableColumn{variables_[k], {}}).values;
      for (const std::size_t row : open_rows) {
        const double value = result[k].values[row];
        values.insert(values.end(), count + 1, value);
        values[values.size() - count + k] +=
            difference_step * get_variable_scale(variables_[k], value);
      }
      charge_steps(2 * values.size());
    }
    const std::vector<Column> operands = evaluate_operands(stencil, batch.get_state_count());
    std::vector<std::size_t> moved_rows;
    for (std::size_t index = 0; index < open_rows.size(); ++index) {
      LeastNormMove solver(count);
      bool is_violated = false;
      for (std::size_t i = 0; i < operands.size(); ++i) {
        const double* values = &operands[i][index * (count + 1)];
        is_violated = is_violated || values[0] < 0;
        if (!is_equation[i] && !(values[0] < 0)) continue;
        Column gradient(count);
        for (std::size_t k = 0; k < count; ++k)
          gradient[k] = (values[k + 1] - values[0]) / difference_step;
        solver.add_equation(std::move(gradient),
                            -values[0] * (is_equation[i] ? 1 : 1 + overshoot_share));
      }
      if (!is_violated) continue;
      double length = max_relative_move;
      for (const double entry : solver.get_move()) length = std::max(length, std::abs(entry));
      for (std::size_t k = 0; k < count; ++k) {
        double& value = result[k].values[open_rows[index]];
        value += get_variable_scale(variables_[k], value) * solver.get_move()[k] *
                 max_relative_move / length;
      }
      moved_rows.push_back(open_rows[index]);
    }
    open_rows = std::move(moved_rows);
  }
  // At a multiple root Newton's method converges slowly, but such a root is often a simple
  // fraction.
  for (auto& [variable, values] : result) {
    for (double& value : values) {
      const double nearest = std::round(value * snap_denominator) / snap_denominator;
      if (std::abs(value - nearest) < snap_distance &&
          (nearest != 0 || variable->sign != Sign::positive))
        value = nearest;
    }
  }
  return result;
}

}  // namespace trilemma::general
