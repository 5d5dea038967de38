#include "properties/provers/squares/gram_factorization.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <utility>
#include <vector>

namespace trilemma::squares {
namespace {

using IntegerMatrix = std::vector<IntegerVector>;

/// An exact factorization is preferred if its pivots have at most this numerator and denominator.
constexpr std::int64_t max_preferred_pivot = 1 << 20;
/// The rounded factorization scales the matrix up to this entry.
constexpr std::int64_t max_scaled_entry = std::int64_t{1} << 56;

/// A test in doubles, which may accept a matrix that is just outside the cone.
bool is_nearly_semidefinite(const IntegerMatrix& matrix) {
  const std::size_t size = matrix.size();
  charge_work(static_cast<double>(size * (200 + size * size)) / 4);
  std::vector<Row> rest;
  for (std::size_t i = 0; i < size; ++i) {
    rest.emplace_back(matrix[i].begin(), matrix[i].end());
    rest[i][i] += 1e-10 * (std::abs(rest[i][i]) + 1);
  }
  for (std::size_t i = 0; i < size; ++i) {
    if (!(rest[i][i] > 0)) return false;
    for (std::size_t j = i + 1; j < size; ++j) {
      const double factor = rest[i][j] / rest[i][i];
      for (std::size_t k = j; k < size; ++k) rest[j][k] -= factor * rest[i][k];
    }
  }
  return true;
}

/// L D L^T. Empty if `matrix` is indefinite, or a part of a pivot exceeds `max_pivot`.
std::optional<Squares> factorize_exactly(const GramBlock& block, const IntegerMatrix& matrix,
                                         std::int64_t max_pivot) try {
  const std::size_t size = matrix.size();
  std::vector<std::vector<Fraction>> rest;
  for (const IntegerVector& row : matrix) rest.emplace_back(row.begin(), row.end());
  Squares squares;
  for (std::size_t i = 0; i < size; ++i) {
    const Fraction pivot = rest[i][i];
    if (pivot.get_sign() < 0 ||
        (size > 1 && std::max(pivot.get_numerator(), pivot.get_denominator()) > max_pivot))
      return std::nullopt;
    Polynomial base = block.basis[i];
    for (std::size_t j = i + 1; j < size; ++j) {
      if (rest[i][j] == 0) continue;
      if (pivot == 0) return std::nullopt;
      charge_work(60 * static_cast<double>(size - j));
      const Fraction factor = rest[i][j] / pivot;
      base = base + factor * block.basis[j];
      for (std::size_t k = j; k < size; ++k) rest[j][k] = rest[j][k] + -factor * rest[i][k];
    }
    if (pivot != 0) squares.push_back({block.factors, pivot, std::move(base)});
  }
  return squares;
} catch (const UnsupportedClaim&) {
  return std::nullopt;
}

/// Subtracts integer squares from `rest` until it is diagonally dominant, and returns their
/// coefficients. Empty if the rounding errors exceed a pivot.
std::optional<IntegerMatrix> subtract_integer_squares(IntegerMatrix& rest) {
  const std::size_t size = rest.size();
  IntegerMatrix factor;
  for (std::size_t i = 0; i < size; ++i) {
    charge_work(static_cast<double>(50 + 3 * (size - i) * (size - i)));
    Fraction surplus = rest[i][i];
    for (std::size_t j = 0; j < i; ++j) surplus = surplus + -std::abs(rest[j][i]);
    if (surplus.get_sign() < 0) return std::nullopt;
    // Rounding leaves at most pivot / 2 in each later entry of the row, so the pivot must satisfy
    // pivot^2 + 2 * margin * pivot <= surplus.
    const double margin = static_cast<double>(size - i - 1) / 4;
    const auto pivot =
        static_cast<std::int64_t>(std::sqrt(to_double(surplus) + margin * margin) - margin - 1e-6);
    if (pivot == 0) continue;
    IntegerVector& row = factor.emplace_back(size);
    row[i] = pivot;
    for (std::size_t j = i + 1; j < size; ++j)
      row[j] = std::llround(static_cast<double>(rest[i][j]) / static_cast<double>(pivot));
    for (std::size_t j = i; j < size; ++j) {
      for (std::size_t k = j; k < size; ++k)
        rest[j][k] = (rest[j][k] + Fraction(-row[j]) * row[k]).get_numerator();
    }
  }
  return factor;
}

/// For the upper triangle of a matrix, the excess of each diagonal entry over the rest of its row.
IntegerVector compute_dominance(const IntegerMatrix& matrix) {
  IntegerVector excesses;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    Fraction excess = matrix[i][i];
    for (std::size_t j = 0; j < matrix.size(); ++j) {
      if (j != i) excess = excess + -std::abs(matrix[std::min(i, j)][std::max(i, j)]);
    }
    excesses.push_back(excess.get_numerator());
  }
  return excesses;
}

/// scale * matrix = L L^T + a diagonally dominant rest, which is a sum of squares of binomials.
std::optional<Squares> factorize_rounded(const GramBlock& block, IntegerMatrix rest,
                                         std::int64_t scale) {
  for (IntegerVector& row : rest) {
    for (std::int64_t& entry : row) entry = (Fraction(entry) * scale).get_numerator();
  }
  const std::optional<IntegerMatrix> factor = std::ranges::min(compute_dominance(rest)) >= 0
                                                  ? IntegerMatrix()
                                                  : subtract_integer_squares(rest);
  const IntegerVector excesses = compute_dominance(rest);
  if (!factor || std::ranges::min(excesses) < 0) return std::nullopt;
  Squares squares;
  const auto add_square = [&](std::int64_t weight, const Polynomial& base) {
    if (weight != 0) squares.push_back({block.factors, Fraction(weight, scale), base});
  };
  for (const IntegerVector& row : *factor) {
    Polynomial base;
    for (std::size_t j = 0; j < row.size(); ++j) base = base + row[j] * block.basis[j];
    add_square(1, base);
  }
  for (std::size_t i = 0; i < rest.size(); ++i) {
    add_square(excesses[i], block.basis[i]);
    for (std::size_t j = i + 1; j < rest.size(); ++j)
      add_square(std::abs(rest[i][j]), block.basis[i] + (rest[i][j] < 0 ? -1 : 1) * block.basis[j]);
  }
  return squares;
}

std::optional<Squares> factorize_block(const GramBlock& block, const IntegerMatrix& matrix) {
  if (auto squares = factorize_exactly(block, matrix, max_preferred_pivot)) return squares;
  std::int64_t greatest = 1;
  for (std::size_t i = 0; i < matrix.size(); ++i) greatest = std::max(greatest, matrix[i][i]);
  for (std::int64_t scale = 1; scale <= max_scaled_entry / greatest; scale *= 16) {
    if (auto squares = factorize_rounded(block, matrix, scale)) return squares;
  }
  return factorize_exactly(block, matrix, INT64_MAX);
}

}  // namespace

std::optional<Squares> factorize_solution(const GramProgram& program,
                                          const IntegerVector& solution) {
  // The upper triangles of twice the Gram matrices.
  std::vector<IntegerMatrix> matrices;
  for (const GramBlock& block : program.blocks)
    matrices.emplace_back(block.basis.size(), IntegerVector(block.basis.size()));
  bool is_strict = false;
  for (std::size_t k = 0; k < solution.size(); ++k) {
    const auto [block, first, second] = program.unknowns[k];
    matrices[block][first][second] =
        (Fraction(solution[k]) * (first == second ? 2 : 1)).get_numerator();
    is_strict = is_strict || (program.blocks[block].is_strict && solution[k] > 0);
  }
  if (!is_strict || !std::ranges::all_of(matrices, is_nearly_semidefinite)) return std::nullopt;
  Squares squares;
  for (std::size_t b = 0; b < matrices.size(); ++b) {
    const std::optional<Squares> part = factorize_block(program.blocks[b], matrices[b]);
    if (!part) return std::nullopt;
    squares.insert(squares.end(), part->begin(), part->end());
  }
  return squares;
}

}  // namespace trilemma::squares
