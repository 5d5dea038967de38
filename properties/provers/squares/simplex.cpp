#include "properties/provers/squares/simplex.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "properties/provers/squares/sparse_polynomial.hpp"

namespace trilemma::squares {
namespace {

/// The row with the least ratio. Ties go to the least ratio of `perturbations`, if there are any,
/// which prevents cycling in degenerate programs.
std::optional<std::size_t> select_pivot_row(const std::vector<Row>& rows, std::size_t column,
                                            const Row& perturbations) {
  std::optional<std::size_t> best;
  const auto is_better = [&](std::size_t i) {
    const double gap = rows[i].back() / rows[i][column] - rows[*best].back() / rows[*best][column];
    if (perturbations.empty() || std::abs(gap) > 1e-12) return gap < 0;
    return perturbations[i] / rows[i][column] < perturbations[*best] / rows[*best][column];
  };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i][column] > pivot_tolerance && (!best || is_better(i))) best = i;
  }
  return best;
}

}  // namespace

std::optional<Row> find_feasible_point(std::vector<Row> rows, PivotRule rule) {
  const std::size_t width = rows.at(0).size() - 1;
  Row costs(width + 1);
  Row perturbations;
  for (Row& row : rows) {
    const double sign = row.back() < 0 ? -1 : 1;
    for (std::size_t j = 0; j <= width; ++j) costs[j] += row[j] *= sign;
    if (rule == PivotRule::greatest_cost)
      perturbations.push_back(std::sqrt(2 + static_cast<double>(perturbations.size())));
  }
  std::vector<std::size_t> basis(rows.size(), width);
  for (std::size_t step = 0; step < 10 * rows.size() && costs.back() > pivot_tolerance; ++step) {
    const auto is_improving = [](double cost) { return cost > pivot_tolerance; };
    const std::size_t column = (rule == PivotRule::first_column
                                    ? std::find_if(costs.begin(), costs.end() - 1, is_improving)
                                    : std::max_element(costs.begin(), costs.end() - 1)) -
                               costs.begin();
    if (column == width || !is_improving(costs[column])) return std::nullopt;
    const std::optional<std::size_t> best = select_pivot_row(rows, column, perturbations);
    if (!best) return std::nullopt;
    Row& pivot = rows[*best];
    const double scale = pivot[column];
    for (double& entry : pivot) entry /= scale;
    if (!perturbations.empty()) perturbations[*best] /= scale;
    std::size_t changed_row_count = 3;
    for (std::size_t i = 0; i <= rows.size(); ++i) {
      Row& row = i < rows.size() ? rows[i] : costs;
      const double factor = row[column];
      if (i == *best || factor == 0) continue;
      for (std::size_t j = 0; j <= width; ++j) row[j] -= factor * pivot[j];
      if (i < perturbations.size()) perturbations[i] -= factor * perturbations[*best];
      ++changed_row_count;
    }
    charge_work(static_cast<double>(changed_row_count * width) / 2);
    basis[*best] = column;
  }
  if (costs.back() > pivot_tolerance) return std::nullopt;
  Row point(width + 1);
  for (std::size_t i = 0; i < rows.size(); ++i) point[basis[i]] = rows[i].back();
  point.pop_back();
  return point;
}

}  // namespace trilemma::squares
