#include "properties/provers/squares/integer_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "properties/provers/squares/sparse_polynomial.hpp"

namespace trilemma::squares {
namespace {

constexpr double max_exact_magnitude = 0x1p52;
constexpr double max_common_denominator = 1e9;

/// The least denominator of a convergent of `value` whose multiple of `value` is nearly an integer.
double find_denominator(double value, double tolerance) {
  double previous = 0;
  double current = 1;
  for (double rest = value - std::floor(value);
       current <= max_common_denominator &&
       std::abs(current * value - std::round(current * value)) > tolerance * current;) {
    const double whole = std::floor(1 / rest);
    rest = 1 / rest - whole;
    previous = std::exchange(current, whole * current + previous);
  }
  return current;
}

}  // namespace

IntegerKernel::IntegerKernel(const std::vector<SparseColumn>& columns, std::size_t row_count)
    : columns_(columns), transform_(row_count, Row(row_count)) {
  charge_work(static_cast<double>(row_count * row_count + 60 * columns.size()));
  for (std::size_t i = 0; i < row_count; ++i) transform_[i][i] = 1;
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    double norm = 0;
    for (const ColumnEntry& entry : columns[j]) norm += std::abs(static_cast<double>(entry.value));
    order.emplace_back(norm, j);
  }
  std::ranges::sort(order);
  std::vector<bool> is_pivot_row(row_count);
  for (const bool requires_unit : {true, false}) {
    std::vector<std::pair<double, std::size_t>> remaining;
    for (const auto& item : order) {
      if (pivots_.size() < row_count && !try_pivot(item.second, requires_unit, is_pivot_row))
        remaining.push_back(item);
    }
    order = std::move(remaining);
  }
}

bool IntegerKernel::try_pivot(std::size_t column, bool requires_unit,
                              std::vector<bool>& is_pivot_row) {
  const std::size_t count = transform_.size();
  const auto compute_entry = [&](std::size_t row) {
    double total = 0;
    double scale = 1;
    for (const ColumnEntry& entry : columns_[column]) {
      const double product = transform_[row][entry.row] * static_cast<double>(entry.value);
      total += product;
      scale += std::abs(product);
    }
    return std::abs(total) > 1e-11 * scale ? total : 0;
  };
  charge_work(static_cast<double>(count + 2 * (count - pivots_.size()) * columns_[column].size()));
  std::size_t best = 0;
  double pivot = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double entry = is_pivot_row[i] ? 0 : compute_entry(i);
    if (std::abs(entry) <= std::abs(pivot)) continue;
    best = i;
    pivot = entry;
  }
  if (pivot == 0 || (requires_unit && std::abs(std::abs(pivot) - 1) > 1e-9)) return false;
  for (double& entry : transform_[best]) entry /= pivot;
  for (std::size_t i = 0; i < count; ++i) {
    const double factor = i == best ? 0 : compute_entry(i);
    if (factor == 0) continue;
    charge_work(static_cast<double>(count) / 2);
    for (std::size_t j = 0; j < count; ++j) transform_[i][j] -= factor * transform_[best][j];
  }
  is_pivot_row[best] = true;
  pivots_.push_back({best, column});
  return true;
}

std::vector<std::size_t> IntegerKernel::list_independent_rows() const {
  std::vector<std::size_t> rows;
  rows.reserve(pivots_.size());
  for (const Pivot& pivot : pivots_) rows.push_back(pivot.row);
  return rows;
}

IntegerVector IntegerKernel::compute_residual(const IntegerVector& point) const {
  IntegerVector residual(transform_.size());
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    charge_work(static_cast<double>(3 + 3 * columns_[j].size()));
    for (const auto& [row, value] : columns_[j])
      residual[row] = (residual[row] + Fraction(value) * point[j]).get_numerator();
  }
  return residual;
}

std::optional<IntegerVector> IntegerKernel::round_point(const Row& point, double scale) const {
  IntegerVector result;
  for (const double entry : point) {
    if (!(std::abs(entry * scale) < max_exact_magnitude)) return std::nullopt;
    result.push_back(std::llround(entry * scale));
  }
  // The pivot entries are rounded too, so that the corrections are small and hence accurate.
  const IntegerVector residual = compute_residual(result);
  charge_work(static_cast<double>(pivots_.size() * (20 + residual.size())));
  Row corrections;
  double denominator = 1;
  for (const Pivot& pivot : pivots_) {
    double correction = 0;
    double magnitude = 1;
    for (std::size_t i = 0; i < residual.size(); ++i) {
      const double product = transform_[pivot.row][i] * static_cast<double>(residual[i]);
      correction -= product;
      magnitude += std::abs(product);
    }
    corrections.push_back(correction);
    denominator *= find_denominator(correction * denominator, 1e-13 * magnitude * denominator);
    if (!(denominator <= max_common_denominator && magnitude * denominator < max_exact_magnitude))
      return std::nullopt;
  }
  for (std::int64_t& entry : result)
    entry = (Fraction(entry) * std::llround(denominator)).get_numerator();
  for (std::size_t i = 0; i < pivots_.size(); ++i) {
    std::int64_t& entry = result[pivots_[i].column];
    entry = (Fraction(entry) + std::llround(corrections[i] * denominator)).get_numerator();
  }
  if (compute_residual(result) != IntegerVector(residual.size())) return std::nullopt;
  return result;
}

std::optional<IntegerVector> IntegerKernel::find_basic_solution() const {
  Row point(columns_.size(), 1);
  for (const Pivot& pivot : pivots_) point[pivot.column] = 0;
  const IntegerVector residual = compute_residual(IntegerVector(point.begin(), point.end()));
  for (const Pivot& pivot : pivots_) {
    point[pivot.column] = -std::inner_product(
        residual.begin(), residual.end(), transform_[pivot.row].begin(), 0.0, std::plus(),
        [](std::int64_t a, double b) { return static_cast<double>(a) * b; });
  }
  return round_point(point, 1);
}

}  // namespace trilemma::squares
