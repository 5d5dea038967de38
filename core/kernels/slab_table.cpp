#include "core/kernels/slab_table.hpp"

#include <algorithm>
#include <cmath>

namespace trilemma {
namespace {

/// Squaring a factor costs a bit of accuracy, so factors are recomputed after this many octaves.
constexpr std::size_t factor_refresh_octaves = 12;

}  // namespace

void SlabNodes::extend_to_node(std::size_t index, Budget& budget) {
  while (exponents_.size() <= index) {
    budget.charge_steps(static_cast<double>(4 + 2 * term_count_) *
                        get_ball_product_steps(precision_));
    const std::size_t node = exponents_.size();
    Ball& exponent = exponents_.emplace_back();
    rule_->get_node(node, exponent, weights_.emplace_back());
    arb_div_si(exponent, exponent, -static_cast<slong>(pool_), precision_);
    powers_.resize(powers_.size() + term_count_, Ball(1));
    Ball* powers = &powers_[node * term_count_];
    for (std::size_t k = 1; k < term_count_; ++k) {
      arb_mul(powers[k], powers[k - 1], exponent, precision_);
      arb_div_ui(powers[k], powers[k], k, precision_);
    }
  }
}

SlabTable::SlabTable(const Shape& shape, std::span<const BallCell> cells, SlabNodes& nodes,
                     const SlabAccuracy& accuracy, Budget& budget)
    : accuracy_(accuracy), nodes_(&nodes), max_strength_(shape.max_strength) {
  // A pool's total strength is at least min_strength, so the sum may end once exp(-s min_strength)
  // <= 2^-(bits + 6).
  Magnitude last_rate;
  mag_set_d(last_rate, 0.7 * static_cast<double>(accuracy.bits.count + 6));
  mag_div(last_rate, last_rate, shape.min_strength);
  while (std::ssize(exponents_) <= nodes.get_rule_shape().gauss_nodes ||
         mag_cmp(Magnitude::from_lower_bound(exponents_.back()), last_rate) < 0) {
    const std::size_t index = exponents_.size();
    nodes.extend_to_node(index, budget);
    scale_by_power(exponents_.emplace_back(), nodes.get_exponent(index), 1);
    scale_by_power(node_weights_.emplace_back(), nodes.get_weight(index), 1);
  }

  const double node_steps =
      static_cast<double>(exponents_.size()) * get_ball_product_steps(accuracy.precision);
  budget.charge_steps(4 * node_steps);
  for (const BallCell& cell : cells) {
    budget.charge_steps(6 * node_steps);
    add_column(compute_factors(cell, nodes.get_rule_shape()), cell.get_half_width(),
               cell.get_term_count());
  }
  add_column(Balls(exponents_.size(), Ball(1)), shape.far_strength, shape.far_term_count);
}

void SlabTable::scale_by_power(Ball& result, const Ball& x, std::size_t power) const {
  // A magnitude is below 2 to the power of its exponent, which may not fit a word.
  fmpz exponent = 0;
  fmpz_mul_si(&exponent, MAG_EXPREF(static_cast<mag_srcptr>(max_strength_)),
              -static_cast<slong>(power));
  arb_mul_2exp_fmpz(result, x, &exponent);
  fmpz_clear(&exponent);
}

Balls SlabTable::compute_factors(const BallCell& cell, const RuleShape& rule_shape) const {
  const auto period = static_cast<std::size_t>(rule_shape.per_octave);
  const auto gauss_nodes = static_cast<std::size_t>(rule_shape.gauss_nodes);
  // exp(-s w) <= 2^-tolerance_bits from this rate on, by 0.7 > log 2.
  Magnitude negligible_rate;
  mag_set_d(negligible_rate, 0.7 * static_cast<double>(accuracy_.tolerance_bits));
  mag_div(negligible_rate, negligible_rate, cell.get_lower_bound());
  Balls factors;
  factors.reserve(exponents_.size());
  for (std::size_t q = 0; q < exponents_.size(); ++q) {
    if (mag_cmp(Magnitude::from_lower_bound(exponents_[q]), negligible_rate) >= 0) break;
    Ball& factor = factors.emplace_back();
    if (q >= gauss_nodes && (q - gauss_nodes) / period % factor_refresh_octaves != 0) {
      arb_sqr(factor, factors[q - period], accuracy_.precision);
    } else {
      arb_mul(factor, exponents_[q], cell.get_centre(), accuracy_.precision);
      arb_exp(factor, factor, accuracy_.precision);
    }
  }
  return factors;
}

void SlabTable::add_column(Balls factors, const Magnitude& half_width, std::size_t max_term_count) {
  Column& column = columns_.emplace_back(Column{std::move(factors)});
  if (mag_is_zero(half_width)) return;
  // With d terms and a = s half_width, the remainder is at most factor e^a a^d / d!.
  Magnitude argument;
  Magnitude term;
  std::size_t term_count = 1;
  column.remainders.reserve(column.factors.size());
  column.term_counts.reserve(column.factors.size());
  for (std::size_t q = 0; q < column.factors.size(); ++q) {
    mag_mul(argument, Magnitude::from_upper_bound(exponents_[q]), half_width);
    Magnitude& remainder = column.remainders.emplace_back();
    mag_exp(remainder, argument);
    mag_mul(remainder, remainder, Magnitude::from_upper_bound(column.factors[q]));
    mag_pow_ui(term, argument, term_count);
    mag_mul(remainder, remainder, term);
    mag_rfac_ui(term, term_count);
    mag_mul(remainder, remainder, term);
    while (term_count < max_term_count &&
           mag_cmp_2exp_si(remainder, -accuracy_.tolerance_bits) > 0) {
      mag_mul(remainder, remainder, argument);
      mag_div_ui(remainder, remainder, ++term_count);
    }
    column.term_counts.push_back(term_count);
  }
}

double SlabTable::estimate_steps(const Column& column) const {
  const std::size_t term_count = column.term_counts.empty() ? 0 : column.term_counts.back();
  return static_cast<double>(column.factors.size() * (8 + term_count)) / 4 *
         get_ball_product_steps(accuracy_.precision);
}

void SlabTable::add_transforms(std::size_t column_index, const Balls& moments, Balls& transforms,
                               Budget& budget) const {
  const Column& column = columns_[column_index];
  budget.charge_steps(estimate_steps(column));
  const Magnitude mass = Magnitude::from_upper_bound(moments[0]);
  Ball sum = moments[0];
  Balls scaled_moments(column.term_counts.empty() ? 0 : column.term_counts.back());
  for (std::size_t k = 0; k < scaled_moments.size(); ++k)
    scale_by_power(scaled_moments[k], moments[k], k);
  for (std::size_t q = 0; q < column.factors.size(); ++q) {
    if (!column.term_counts.empty()) {
      arb_dot(sum, nullptr, 0, scaled_moments[0], 1, nodes_->get_power(q, 0), 1,
              static_cast<slong>(column.term_counts[q]), accuracy_.precision);
      mag_addmul(transforms[q].rad(), mass, column.remainders[q]);
    }
    arb_addmul(transforms[q], sum, column.factors[q], accuracy_.precision);
  }
  Magnitude negligible_term;
  mag_mul_2exp_si(negligible_term, mass, -accuracy_.tolerance_bits);
  for (std::size_t q = column.factors.size(); q < transforms.size(); ++q)
    arb_add_error_mag(transforms[q], negligible_term);
}

void SlabTable::add_coefficients(std::size_t column_index, const Balls& amplitudes,
                                 Balls& coefficients, Budget& budget) const {
  const Column& column = columns_[column_index];
  budget.charge_steps(estimate_steps(column));
  const std::size_t node_count = column.factors.size();
  const Magnitude tolerance = Magnitude::from_power_of_two(-accuracy_.tolerance_bits);
  for (std::size_t q = node_count; q < amplitudes.size(); ++q)
    mag_addmul(coefficients[0].rad(), Magnitude::from_upper_bound(amplitudes[q]), tolerance);
  if (node_count == 0) return;
  const auto add_dot_product = [&](std::size_t k, const Ball& x, const Ball& y,
                                   std::size_t y_stride, std::size_t count) {
    Ball sum;
    arb_dot(sum, nullptr, 0, x, 1, y, static_cast<slong>(y_stride), static_cast<slong>(count),
            accuracy_.precision);
    scale_by_power(sum, sum, k);
    arb_add(coefficients[k], coefficients[k], sum, accuracy_.precision);
  };
  if (column.term_counts.empty()) {
    add_dot_product(0, amplitudes[0], column.factors[0], 1, node_count);
    return;
  }
  Balls scaled(node_count);
  for (std::size_t q = 0; q < node_count; ++q) {
    arb_mul(scaled[q], amplitudes[q], column.factors[q], accuracy_.precision);
    mag_addmul(coefficients[0].rad(), Magnitude::from_upper_bound(amplitudes[q]),
               column.remainders[q]);
  }
  for (std::size_t k = 0, first = 0; k < column.term_counts.back(); ++k) {
    while (column.term_counts[first] <= k) ++first;
    add_dot_product(k, scaled[first], nodes_->get_power(first, k), nodes_->get_term_count(),
                    node_count - first);
  }
}

}  // namespace trilemma
