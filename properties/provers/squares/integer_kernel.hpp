#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "properties/provers/squares/simplex.hpp"

namespace trilemma::squares {

struct ColumnEntry {
  std::size_t row = 0;
  std::int64_t value = 0;
};
using SparseColumn = std::vector<ColumnEntry>;
using IntegerVector = std::vector<std::int64_t>;

/// Turns approximate solutions of A x = 0 into exact ones, for an integer matrix A. The elimination
/// is in doubles and prefers pivots of 1, which keeps the denominators small.
class IntegerKernel {
 public:
  /// `columns` must outlive this object.
  IntegerKernel(const std::vector<SparseColumn>& columns, std::size_t row_count);

  [[nodiscard]] std::size_t get_dimension() const { return columns_.size() - pivots_.size(); }
  /// A maximal set of linearly independent rows.
  [[nodiscard]] std::vector<std::size_t> list_independent_rows() const;
  /// A positive multiple of the solution whose free entries are those of scale * point, rounded.
  [[nodiscard]] std::optional<IntegerVector> round_point(const Row& point, double scale) const;
  /// The solution whose free entries are all equal and positive.
  [[nodiscard]] std::optional<IntegerVector> find_basic_solution() const;

 private:
  struct Pivot {
    std::size_t row;
    std::size_t column;
  };
  bool try_pivot(std::size_t column, bool requires_unit, std::vector<bool>& is_pivot_row);
  [[nodiscard]] IntegerVector compute_residual(const IntegerVector& point) const;

  const std::vector<SparseColumn>& columns_;
  std::vector<Pivot> pivots_;
  /// The row operations that turn each pivot column into a unit vector.
  std::vector<Row> transform_;
};

}  // namespace trilemma::squares
