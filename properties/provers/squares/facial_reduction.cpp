#include "properties/provers/squares/facial_reduction.hpp"

#include <flint/fmpz.h>
#include <flint/fmpz_lll.h>
#include <flint/fmpz_mat.h>

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace trilemma::squares {
namespace {

/// The least ratio between a quantity that counts as nonzero and one that counts as 0.
constexpr double min_gap_ratio = 30;

struct Relation {
  IntegerVector coefficients;
  /// The length of the projection on the kernel.
  double residual = 0;
};

/// An LLL-reduced basis of the integer vectors, in a norm that weights the projection on the
/// orthonormal columns of `kernel` by `precision`. Sorted by residual.
std::vector<Relation> reduce_lattice(const Eigen::MatrixXd& kernel, double precision) {
  // The lattice is scaled, so that rounding it to integers loses little.
  constexpr double lattice_scale = 64;
  const Eigen::Index size = kernel.rows();
  charge_work(static_cast<double>(5000 + 40 * size * size * (size + 10 * kernel.cols())));
  std::vector<Relation> relations(size, {IntegerVector(size)});
  fmpz_mat_t lattice;
  fmpz_mat_init(lattice, size, size + kernel.cols());
  for (Eigen::Index i = 0; i < size; ++i) {
    fmpz_set_d(fmpz_mat_entry(lattice, i, i), lattice_scale);
    for (Eigen::Index j = 0; j < kernel.cols(); ++j) {
      fmpz_set_d(fmpz_mat_entry(lattice, i, size + j),
                 std::round(lattice_scale * precision * kernel(i, j)));
    }
  }
  fmpz_lll_t parameters;
  fmpz_lll_context_init_default(parameters);
  // After a failure the rows are still a basis, which then shows no gap.
  fmpz_lll_d(lattice, nullptr, parameters);
  for (Eigen::Index i = 0; i < size; ++i) {
    Eigen::VectorXd row(size);
    for (Eigen::Index j = 0; j < size; ++j) {
      row[j] = fmpz_get_d(fmpz_mat_entry(lattice, i, j)) / lattice_scale;
      relations[i].coefficients[j] = std::llround(row[j]);
    }
    relations[i].residual = std::max(kernel.transpose().lazyProduct(row).norm(), 0.1 / precision);
  }
  fmpz_mat_clear(lattice);
  std::ranges::stable_sort(relations, {}, &Relation::residual);
  return relations;
}

/// A basis of the integer vectors that are orthogonal to `kernel`. If the kernel is irrational, as
/// at a zero with an irrational coordinate, they span less than its complement.
std::optional<std::vector<Relation>> find_relations(const Eigen::MatrixXd& kernel,
                                                    bool allows_irrational) {
  const auto complement_size = static_cast<std::size_t>(kernel.rows() - kernel.cols());
  if (complement_size == 0) return std::vector<Relation>();
  for (const double precision : {1e4, 1e6, 300.0}) {
    if (precision < 1e3 && !allows_irrational) continue;
    std::vector<Relation> relations = reduce_lattice(kernel, precision);
    for (std::size_t count = complement_size; count > 0; --count) {
      if (relations[count].residual > min_gap_ratio * relations[count - 1].residual) {
        relations.resize(count);
        return relations;
      }
      if (!allows_irrational) break;
    }
  }
  if (allows_irrational) return std::vector<Relation>();
  return std::nullopt;
}

class BlockSpectrum {
 public:
  BlockSpectrum(const Row& matrix, const Row& scales) : scales_(scales) {
    const auto size = static_cast<Eigen::Index>(scales.size());
    charge_work(static_cast<double>(500 + 8 * size * size * (size + 20)));
    solver_.compute(Eigen::MatrixXd(Eigen::MatrixXd::Map(matrix.data(), size, size)));
  }

  /// The number of eigenvalues below the first gap that reaches above `threshold`, or 0.
  [[nodiscard]] Eigen::Index count_zeros(double threshold) const {
    const Eigen::VectorXd& values = solver_.eigenvalues();
    Eigen::Index count = (values.array() < threshold).count();
    while (count > 0 && count < values.size() && values[count] < min_gap_ratio * values[count - 1])
      --count;
    return count;
  }

  /// Orthonormal columns that span the first `count` eigenvectors, in unscaled coordinates.
  [[nodiscard]] Eigen::MatrixXd compute_kernel(Eigen::Index count) const {
    Eigen::MatrixXd kernel = solver_.eigenvectors().leftCols(count);
    for (Eigen::Index i = 0; i < kernel.rows(); ++i) kernel.row(i) /= scales_[i];
    for (Eigen::Index j = 0; j < count; ++j) {
      for (Eigen::Index k = 0; k < j; ++k)
        kernel.col(j) -= kernel.col(k).dot(kernel.col(j)) * kernel.col(k);
      kernel.col(j).normalize();
    }
    return kernel;
  }

 private:
  Row scales_;
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver_;
};

}  // namespace

bool restrict_to_face(GramBlocks& blocks, const GramCenter& center) {
  std::vector<BlockSpectrum> spectra;
  spectra.reserve(blocks.size());
  for (std::size_t b = 0; b < blocks.size(); ++b)
    spectra.emplace_back(center.matrices[b], center.scales[b]);
  // A wrong guess loses the solution, so each pass runs only if the earlier ones changed nothing.
  for (const auto& [threshold, allows_irrational] :
       {std::pair(3e-6, false), std::pair(1e-3, false), std::pair(3e-6, true)}) {
    bool has_changed = false;
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      const Eigen::Index zero_count = spectra[b].count_zeros(threshold);
      if (zero_count == 0) continue;
      const auto relations =
          find_relations(spectra[b].compute_kernel(zero_count), allows_irrational);
      if (!relations) continue;
      Polynomials basis;
      for (const Relation& relation : *relations) {
        Polynomial element;
        for (std::size_t i = 0; i < relation.coefficients.size(); ++i) {
          if (relation.coefficients[i] != 0)
            element = element + relation.coefficients[i] * blocks[b].basis[i];
        }
        basis.push_back((1 / element.compute_scale()) * element);
      }
      blocks[b].basis = std::move(basis);
      has_changed = true;
    }
    if (has_changed) return true;
  }
  return false;
}

}  // namespace trilemma::squares
