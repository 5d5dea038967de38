#include "core/kernels/grid_loops.hpp"
#include "core/kernels/scaled_values.hpp"

namespace trilemma::grid_loops {
namespace {

constexpr slong precision = 128;

/// The terms of the series of exp(-argument).
std::array<DoubleDouble, term_count> compute_series(const Ball& argument) {
  std::array<DoubleDouble, term_count> series;
  Ball term(1);
  for (slong k = 1; DoubleDouble& coefficient : series) {
    coefficient = to_double_double(term);
    arb_mul(term, term, argument, precision);
    arb_div_si(term, term, -k++, precision);
  }
  return series;
}

Constants compute_constants() {
  Constants constants{.series = compute_series(Ball(1))};
  Ball value;
  arb_const_log2(value, precision);
  constants.log_two = to_double_double(value);
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    arb_root_ui(value, Ball(static_cast<double>(1U << lane)), lane_count, precision);
    constants.nodes[lane] = to_double_double(value);
    arb_mul_2exp_si(value, value, -8);
    constants.far_series[lane] = compute_series(value);
  }
  return constants;
}

}  // namespace

const Constants& get_constants() {
  static const Constants constants = compute_constants();
  return constants;
}

}  // namespace trilemma::grid_loops
