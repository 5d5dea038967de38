#include "properties/provers/squares/binomial_squares.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "properties/provers/squares/simplex.hpp"

namespace trilemma::squares {
namespace {

/// (basis[first] + sign * basis[second])^2, where `sign` is 0 on the diagonal.
struct Binomial {
  std::size_t unknown;
  int sign;
};

/// The column of `binomial`, in which a row may occur several times.
SparseColumn expand_binomial(const GramProgram& program, Binomial binomial) {
  SparseColumn column = program.columns[binomial.unknown];
  if (binomial.sign == 0) return column;
  for (ColumnEntry& entry : column)
    entry.value = (Fraction(entry.value) * (2 * binomial.sign)).get_numerator();
  const auto [block, first, second] = program.unknowns[binomial.unknown];
  std::size_t diagonal = binomial.unknown - (second - first);
  for (std::size_t i = first; i <= second; diagonal += program.blocks[block].basis.size() - i++) {
    const SparseColumn& square = program.columns[diagonal];
    if (i == first || i == second) column.insert(column.end(), square.begin(), square.end());
  }
  return column;
}

}  // namespace

std::optional<Squares> find_binomial_squares(const GramProgram& program, bool uses_pairs) {
  std::vector<Binomial> binomials;
  for (std::size_t k = 0; k < program.unknowns.size(); ++k) {
    if (program.unknowns[k].first == program.unknowns[k].second) {
      binomials.push_back({k, 0});
    } else if (uses_pairs) {
      binomials.insert(binomials.end(), {{k, -1}, {k, 1}});
    }
  }
  charge_work(static_cast<double>((program.row_count + 100) * binomials.size()));
  // The last row states that the weights of the strict blocks add up to 1.
  std::vector<Row> rows(program.row_count + 1, Row(binomials.size() + 1));
  rows.back().back() = 1;
  for (std::size_t j = 0; j < binomials.size(); ++j) {
    const SparseColumn column = expand_binomial(program, binomials[j]);
    double norm = 0;
    for (const ColumnEntry& entry : column) norm += std::abs(static_cast<double>(entry.value));
    for (const auto& [row, value] : column) rows[row][j] += static_cast<double>(value) / norm;
    rows.back()[j] = program.blocks[program.unknowns[binomials[j].unknown].block].is_strict ? 1 : 0;
  }
  const std::optional<Row> point = find_feasible_point(std::move(rows), PivotRule::greatest_cost);
  if (!point) return std::nullopt;
  std::vector<Binomial> support;
  std::vector<SparseColumn> columns;
  for (std::size_t j = 0; j < binomials.size(); ++j) {
    if ((*point)[j] <= 1e-11) continue;
    support.push_back(binomials[j]);
    columns.push_back(expand_binomial(program, binomials[j]));
  }
  // The support of a vertex determines its weights up to a factor.
  const auto weights = IntegerKernel(columns, program.row_count).find_basic_solution();
  if (!weights) return std::nullopt;
  Squares squares;
  bool is_strict = false;
  for (std::size_t j = 0; j < support.size(); ++j) {
    if ((*weights)[j] < 0) return std::nullopt;
    if ((*weights)[j] == 0) continue;
    const auto [index, first, second] = program.unknowns[support[j].unknown];
    const GramBlock& block = program.blocks[index];
    is_strict = is_strict || block.is_strict;
    squares.push_back({block.factors, (*weights)[j],
                       block.basis[first] + Fraction(support[j].sign) * block.basis[second]});
  }
  if (!is_strict) return std::nullopt;
  return squares;
}

}  // namespace trilemma::squares
