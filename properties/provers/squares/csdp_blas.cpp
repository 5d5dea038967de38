// The BLAS and LAPACK routines that CSDP calls, under the names that cmake/Csdp.cmake gives them,
// and only with the options that CSDP passes: unit strides, upper triangles, no transposed dgemm.
// The system's BLAS may start threads when it is loaded, and rounds differently on each processor.

#include <Eigen/Core>
#include <cmath>

namespace {

using BlasVector = Eigen::Map<Eigen::VectorXd>;
using BlasMatrix = Eigen::Map<Eigen::MatrixXd, Eigen::Unaligned, Eigen::OuterStride<>>;

BlasMatrix map_matrix(double* data, int row_count, int column_count, int stride) {
  return {data, row_count, column_count, Eigen::OuterStride<>(stride)};
}

/// As in BLAS, a factor of 0 also clears NaN.
void scale_output(BlasVector output, double factor) {
  if (factor == 0) {
    output.setZero();
  } else {
    output *= factor;
  }
}

/// Solves U^T x = b in place, for the leading `size` rows of the upper triangle U.
void solve_transposed(const BlasMatrix& upper, double* values, int size) {
  for (int i = 0; i < size; ++i)
    values[i] = (values[i] - upper.col(i).head(i).dot(BlasVector(values, i))) / upper(i, i);
}

}  // namespace

extern "C" {

double trilemma_csdp_ddot(const int* size, double* x, const int*, double* y, const int*) {
  return BlasVector(x, *size).dot(BlasVector(y, *size));
}

double trilemma_csdp_dasum(const int* size, double* x, const int*) {
  return BlasVector(x, *size).lpNorm<1>();
}

double trilemma_csdp_dnrm2(const int* size, double* x, const int*) {
  return BlasVector(x, *size).norm();
}

int trilemma_csdp_idamax(const int* size, const double* x, const int*) {
  int best = 0;
  for (int i = 1; i < *size; ++i) best = std::abs(x[i]) > std::abs(x[best]) ? i : best;
  return best + 1;
}

void trilemma_csdp_dgemv(const char* transposition, const int* row_count, const int* column_count,
                         const double* alpha, double* a, const int* stride, double* x, const int*,
                         const double* beta, double* y, const int*) {
  const bool is_transposed = *transposition == 'T';
  scale_output(BlasVector(y, is_transposed ? *column_count : *row_count), *beta);
  const BlasMatrix matrix = map_matrix(a, *row_count, *column_count, *stride);
  for (int j = 0; j < *column_count; ++j) {
    if (is_transposed) {
      y[j] += *alpha * matrix.col(j).dot(BlasVector(x, *row_count));
    } else if (x[j] != 0) {
      BlasVector(y, *row_count) += (*alpha * x[j]) * matrix.col(j);
    }
  }
}

void trilemma_csdp_dgemm(const char*, const char*, const int* row_count, const int* column_count,
                         const int* inner_count, const double* alpha, double* a,
                         const int* a_stride, double* b, const int* b_stride, const double* beta,
                         double* c, const int* c_stride) {
  for (Eigen::Index j = 0; j < *column_count; ++j) {
    trilemma_csdp_dgemv("N", row_count, inner_count, alpha, a, a_stride, b + j * *b_stride, nullptr,
                        beta, c + j * *c_stride, nullptr);
  }
}

void trilemma_csdp_dpotrf(const char*, const int* size, double* a, const int* stride, int* info) {
  BlasMatrix upper = map_matrix(a, *size, *size, *stride);
  *info = 0;
  for (int j = 0; j < *size && *info == 0; ++j) {
    solve_transposed(upper, upper.col(j).data(), j);
    const double square = upper(j, j) - upper.col(j).head(j).squaredNorm();
    if (square > 0) {
      upper(j, j) = std::sqrt(square);
    } else {
      *info = j + 1;
    }
  }
}

void trilemma_csdp_dpotrs(const char*, const int* size, const int*, double* a, const int* stride,
                          double* b, const int*, int* info) {
  const BlasMatrix upper = map_matrix(a, *size, *size, *stride);
  solve_transposed(upper, b, *size);
  for (int i = *size - 1; i >= 0; --i) {
    b[i] /= upper(i, i);
    BlasVector(b, i) -= b[i] * upper.col(i).head(i);
  }
  *info = 0;
}

/// The diagonal is that of a Cholesky factor, so it is positive.
void trilemma_csdp_dtrtri(const char*, const char*, const int* size, double* a, const int* stride,
                          int* info) {
  BlasMatrix upper = map_matrix(a, *size, *size, *stride);
  for (int j = 0; j < *size; ++j) {
    upper(j, j) = 1 / upper(j, j);
    for (int k = 0; k < j; ++k) {
      const double factor = -upper(k, j) * upper(j, j);
      upper(k, j) = 0;
      upper.col(j).head(k + 1) += factor * upper.col(k).head(k + 1);
    }
  }
  *info = 0;
}

}  // extern "C"
