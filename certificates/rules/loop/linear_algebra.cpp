#include "certificates/rules/loop/linear_algebra.hpp"

#include <algorithm>
#include <cmath>

namespace trilemma {

Interval compute_max_norm(const IntervalMatrix& matrix) {
  Interval max_row_sum;
  for (const auto& row : matrix) {
    Interval row_sum;
    for (const Interval& entry : row) row_sum = row_sum + abs(entry);
    max_row_sum = max(max_row_sum, row_sum);
  }
  return max_row_sum.get_upper_endpoint();
}

IntervalMatrix multiply_matrices(const IntervalMatrix& a, const IntervalMatrix& b, Budget& budget) {
  const std::size_t size = a.size();
  budget.charge_steps(300 * std::pow(static_cast<double>(size), 3));
  IntervalMatrix product(size, std::vector<Interval>(size));
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      for (std::size_t m = 0; m < size; ++m) product[i][j] = product[i][j] + a[i][m] * b[m][j];
    }
  }
  return product;
}

Function solve_fixed_point(RealMatrix matrix, Function offset, Budget& budget) {
  const std::size_t size = matrix.size();
  budget.charge_steps(2000 * std::pow(static_cast<double>(size), 3));
  // Gauss-Jordan elimination on (matrix - I) x + offset = 0, with the offset as a last column.
  for (std::size_t i = 0; i < size; ++i) {
    matrix[i][i] = matrix[i][i] - 1;
    matrix[i].push_back(offset[i]);
  }
  for (std::size_t j = 0; j < size; ++j) {
    const auto get_magnitude = [j](const Function& row) { return std::abs(row[j].to_double()); };
    matrix[j].swap(*std::ranges::max_element(matrix.begin() + static_cast<long>(j), matrix.end(),
                                             {}, get_magnitude));
    for (std::size_t i = 0; i < size; ++i) {
      if (i == j) continue;
      const Real factor = matrix[i][j] / matrix[j][j];
      for (std::size_t m = j + 1; m <= size; ++m)
        matrix[i][m] = matrix[i][m] - factor * matrix[j][m];
    }
  }
  for (std::size_t i = 0; i < size; ++i) offset[i] = -matrix[i][size] / matrix[i][i];
  return offset;
}

}  // namespace trilemma
