#pragma once

#include <algorithm>
#include <cstddef>

namespace trilemma {

/// The relative error of `compute_compensated_sum`, in units of `roundoff`.
inline constexpr double compensated_sum_roundings = 10;

/// The sum of term(0), ..., term(count - 1), all at least 0. Runs of 8 are added directly, which
/// takes 7 roundings, and the runs by Kahan's method, which takes 2 and second order.
template <class Term>
double compute_compensated_sum(std::size_t count, Term term) {
  double sum = 0;
  double compensation = 0;
  for (std::size_t start = 0; start < count; start += 8) {
    double run_sum = 0;
    for (std::size_t i = start; i < std::min(start + 8, count); ++i) run_sum += term(i);
    run_sum -= compensation;
    const double next = sum + run_sum;
    compensation = (next - sum) - run_sum;
    sum = next;
  }
  return sum;
}

}  // namespace trilemma
