#include "properties/provers/general/sample_drawing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/sample_filter.hpp"
#include "properties/provers/general/sample_projection.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

using search::Random;

double draw_one_of(Random& random, std::initializer_list<double> values) {
  return std::data(values)[random.draw_index(static_cast<int>(values.size()))];
}

/// Maps `share` in [0, 1] into a range with at least one finite end.
double map_into_range(double share, double lower, double upper) {
  if (std::isfinite(lower) && std::isfinite(upper)) return lower + share * (upper - lower);
  const double distance = std::min(share / (1.02 - share), 30.0);
  return std::isfinite(lower) ? lower + distance : upper - distance;
}

void draw_reward(Random& random, std::span<const double> previous_reward,
                 std::span<double> values) {
  const int n = static_cast<int>(values.size());
  const double scale = draw_one_of(random, {0.1, 0.5, 1, 1, 2, 2});
  std::array<double, 8> levels{};
  for (int x = 0; x < n; ++x) levels.at(x) = scale * (2 * random.draw_uniform() - 1);
  const bool has_ties = random.draw_bernoulli(0.6);
  const double noise = random.draw_bernoulli(0.25) ? 0.1 : 0;
  for (int x = 0; x < n; ++x)
    values[x] =
        levels.at(has_ties ? random.draw_index(n) : x) + noise * (random.draw_uniform() - 0.5);
  if (previous_reward.empty() || !random.draw_bernoulli(0.4)) return;
  const double top = std::ranges::max(values) + (random.draw_bernoulli(0.6) ? 0.3 : 0);
  const double previous_top = std::ranges::max(previous_reward);
  for (int x = 0; x < n; ++x) {
    if (previous_reward[x] == previous_top) values[x] = top;
  }
}

double draw_number(Random& random, Ref variable, double lower, double upper) {
  if (variable->sort == Sort::real) {
    if (!std::isfinite(lower) && !std::isfinite(upper))
      return 1.5 * random.draw_approximate_normal();
    const double u = random.draw_uniform();
    const double inner_share = 0.01 + 0.98 * (u + u * u * (3 - 2 * u)) / 2;
    return map_into_range(random.draw_bernoulli(0.06) ? random.draw_index(2) : inner_share, lower,
                          upper);
  }
  double value =
      draw_one_of(random, {-2, -1, 0, 1, 2, 3}) + (std::isfinite(lower) ? std::ceil(lower) + 1 : 0);
  if (variable->sort == Sort::pool) {
    value = contains(TermStore::get_current().large_pools, variable)
                ? draw_one_of(random, {1e5, 3e5, 1e6})
                : draw_one_of(random, {2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 8, 20, 100, 1000});
  }
  return std::min(std::max(value, std::ceil(lower)), std::floor(upper));
}

Column draw_column(Random& random, const Declaration& declaration, Samples& batch,
                   const Column* previous_reward) {
  const Ref variable = declaration.variable;
  const std::size_t rows = batch.get_row_count();
  const std::size_t n = batch.get_state_count();
  const std::size_t member_count = has_shape(variable, Shape::family_variable) ? n : 1;
  if (variable->sort == Sort::distribution || variable->sort == Sort::kernel)
    return draw_distributions(random, rows * member_count, batch.get_state_count(),
                              variable->sign == Sign::positive);
  const bool is_table = variable->sort == Sort::function || variable->sort == Sort::subset ||
                        variable->sort == Sort::family;
  const auto evaluate_end = [&](Ref end, double missing) {
    return end != nullptr ? batch.evaluate_expr(end) : Column(rows, missing);
  };
  const Column lower =
      evaluate_end(declaration.lower, variable->sign == Sign::unknown ? -HUGE_VAL : 0);
  const Column upper = evaluate_end(declaration.upper, HUGE_VAL);
  Column values(is_table ? rows * member_count * n : rows);
  charge_steps(20 * values.size());
  for (std::size_t member = 0; member < rows * member_count; ++member) {
    const std::size_t row = member / member_count;
    if (!is_table) {
      values[row] = variable->sort == Sort::state
                        ? random.draw_index(batch.get_state_count())
                        : draw_number(random, variable, lower[row], upper[row]);
      continue;
    }
    const std::span entries(&values[member * n], n);
    if (variable->sort == Sort::subset) {
      for (double& entry : entries) entry = random.draw_index(2);
      continue;
    }
    draw_reward(random,
                previous_reward != nullptr ? std::span(*previous_reward).subspan(row * n, n)
                                           : std::span<const double>(),
                entries);
    if (!std::isfinite(lower[row]) && !std::isfinite(upper[row])) continue;
    for (double& entry : entries)
      entry = map_into_range(std::clamp((entry + 1.5) / 3, 0.0, 1.0), lower[row], upper[row]);
  }
  // A hypothesis that gives a variable its sign is true by form, so it rejects no row.
  if (variable->sign == Sign::positive) std::ranges::replace(values, 0.0, 0.003);
  return values;
}

/// The value of `variable` that meets the equation `hypothesis`, if it is linear in that variable
/// and `later` has none of its variables. Null otherwise.
Ref solve_equation(Ref hypothesis, Ref variable, const VariableSet& later) {
  const bool is_pointwise =
      hypothesis->form == Form::all && has_shape(hypothesis->args[0], Shape::set);
  const Ref equation = is_pointwise ? hypothesis->args[0]->get_body() : hypothesis;
  if (equation->form != Form::conjunction || equation->args.size() != 2 ||
      equation->args[0]->form != Form::nonnegative ||
      equation != make_equal(equation->args[0]->get_operand()) ||
      (hypothesis->free_variables & later).any() ||
      !(is_pointwise ? has_shape(variable, Shape::table) : variable->sort == Sort::real))
    return nullptr;
  const Ref state = is_pointwise ? hypothesis->args[0]->args[0] : nullptr;
  Powers powers =
      collect_powers(equation->args[0]->get_operand(),
                     is_pointwise ? make_expr(Form::apply, {variable, state}) : variable);
  const Ref solution = make_number(divide(-powers[0], powers[1]));
  if (powers.size() != 2 || powers[1].is_zero() || solution->depends_on(variable)) return nullptr;
  return is_pointwise ? bind_variable(state, solution) : solution;
}

/// For each declaration, the solution of an equation whose last variable it is, or null. Rejection
/// would almost never meet such a hypothesis.
std::vector<Ref> solve_equations(const std::vector<Declaration>& declarations,
                                 const std::vector<Ref>& hypotheses) {
  std::vector<Ref> solutions(declarations.size());
  VariableSet later;
  for (std::size_t i = declarations.size(); i-- > 0;) {
    for (const Ref hypothesis : hypotheses) {
      if (solutions[i] == nullptr)
        solutions[i] = solve_equation(hypothesis, declarations[i].variable, later);
    }
    later |= declarations[i].variable->free_variables;
  }
  return solutions;
}

/// `hypotheses`, and that each solution is in the range of its variable.
std::vector<Ref> add_range_conditions(std::vector<Ref> hypotheses,
                                      const std::vector<Declaration>& declarations,
                                      const std::vector<Ref>& solutions) {
  for (std::size_t i = 0; i < declarations.size(); ++i) {
    if (solutions[i] != nullptr)
      hypotheses.push_back(make_range_condition(declarations[i].variable, solutions[i]));
  }
  return hypotheses;
}

/// Gives each variable its column from `fixed`, its solution, or random values.
void fill_batch(Random& random, const std::vector<Declaration>& declarations,
                const std::vector<Ref>& solutions, const VariableColumns& fixed, Samples& batch) {
  const Column* previous_reward = nullptr;
  for (std::size_t i = 0; i < declarations.size(); ++i) {
    const Ref variable = declarations[i].variable;
    const auto match = std::ranges::find(fixed, variable, &VariableColumn::variable);
    if (solutions[i] != nullptr && (match == fixed.end() || !is_scalar(solutions[i]))) {
      batch.set_values(variable, batch.evaluate_expr(solutions[i]));
    } else {
      batch.set_values(variable, match != fixed.end() ? match->values
                                                      : draw_column(random, declarations[i], batch,
                                                                    previous_reward));
    }
    if (variable->sort == Sort::function) previous_reward = &batch.evaluate_expr(variable);
  }
}

}  // namespace

Column draw_distributions(Random& random, std::size_t row_count, int state_count,
                          bool is_positive) {
  Column masses(row_count * state_count);
  charge_steps(20 * masses.size());
  for (std::size_t row = 0; row < row_count; ++row) {
    const std::span entries(&masses[row * state_count], state_count);
    const int exponent = std::max(1, random.draw_index(4));
    const bool has_zeros = !is_positive && random.draw_bernoulli(0.4);
    for (double& mass : entries) {
      const double base = 0.05 + 0.95 * random.draw_uniform();
      mass = random.draw_bernoulli(0.12) ? 0.02 : 1;
      for (int k = 0; k < exponent; ++k) mass *= base;
      if (has_zeros && random.draw_bernoulli(0.5)) mass = 0;
    }
    if (std::ranges::max(entries) == 0) entries[0] = 1;
    const double total = std::accumulate(entries.begin(), entries.end(), 0.0);
    for (double& mass : entries) mass /= total;
  }
  return masses;
}

std::unique_ptr<Samples> draw_samples(const std::vector<Declaration>& declarations,
                                      const std::vector<Ref>& hypotheses,
                                      const SampleSettings& settings) {
  constexpr std::size_t max_drawn_rows = 24'000;
  constexpr int max_projected_batch_count = 3;
  Random random(settings.seed);
  const std::vector<Ref> solutions = solve_equations(declarations, hypotheses);
  SampleFilter filter(declarations, add_range_conditions(hypotheses, declarations, solutions),
                      settings);
  const SampleProjection projection(hypotheses);
  int projection_count = 0;
  std::size_t required_count = settings.row_count;
  std::size_t drawn_count = 0;
  for (std::size_t size = settings.row_count;
       filter.get_kept_count() < required_count && drawn_count < max_drawn_rows;
       size = projection_count > 0 ? size : std::min<std::size_t>(2 * size, 3000)) {
    drawn_count += size;
    Samples batch(settings.state_count, size);
    fill_batch(random, declarations, solutions, {}, batch);
    Samples projected(settings.state_count, size);
    // Rejection suffices unless the first batch shows that the region is thin.
    if (drawn_count == size && projection.is_region_thin(batch)) {
      projection_count = max_projected_batch_count;
      required_count /= 2;
    }
    Samples* selected = &batch;
    if (projection_count > 0) {
      selected = &projected;
      --projection_count;
      fill_batch(random, declarations, solutions, projection.project_rows(batch), projected);
    }
    filter.add_rows(*selected);
  }
  return std::move(filter).make_samples();
}

}  // namespace trilemma::general
