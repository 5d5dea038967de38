#include "core/kernels/ball_block.hpp"

#include <algorithm>

namespace trilemma {
namespace {

/// Squaring a row costs a bit of accuracy, so rows are recomputed after this many octaves.
constexpr std::size_t max_squarings = 12;
/// The cost of an exponential, in products.
constexpr double exponential_cost = 12;

void dot(Ball& result, arb_srcptr initial, const Ball& x, const Ball& y, std::size_t y_stride,
         std::size_t count, slong precision) {
  arb_dot(result, initial, 0, x, 1, y, static_cast<slong>(y_stride), static_cast<slong>(count),
          precision);
}

void charge_products(Budget& budget, double products, const TableRows& rows) {
  budget.charge_steps(products * get_ball_product_steps(rows.precision));
}

/// Whether exp(-u) <= 2^-floor_bits for all u >= min_argument, by 0.75 > log 2.
bool is_negligible(const Magnitude& min_argument, const TableRows& rows) {
  Magnitude threshold;
  mag_set_ui_2exp_si(threshold, 3 * rows.floor_bits, -2);
  return mag_cmp(min_argument, threshold) >= 0;
}

}  // namespace

BallBlock::BallBlock(Balls strengths, const TableRows& rows)
    : strengths_(std::move(strengths)),
      min_strength_(Magnitude::from_lower_bound(strengths_.front())) {
  // Any centre is valid. A short one makes exp(-s centre) cheap.
  arf_add(centre_.mid(), strengths_.front().mid(), strengths_.back().mid(), 60, ARF_RND_NEAR);
  arb_mul_2exp_si(centre_, centre_, -1);
  for (const Ball& strength : strengths_) {
    arb_sub(scratch_, strength, centre_, rows.precision);
    mag_max(half_width_, half_width_, Magnitude::from_upper_bound(scratch_));
    mag_min(min_strength_, min_strength_, Magnitude::from_lower_bound(strength));
  }
}

/// The terms of the Taylor polynomial that reach the tolerance, or 0 if a stored row is better.
std::size_t BallBlock::count_taylor_terms(const Magnitude& s, const TableRows& rows) const {
  Magnitude max_argument;
  mag_mul(max_argument, s, half_width_);
  // Beyond this the terms cancel by more than e^4.
  if (rows.max_terms == 0 || mag_cmp_2exp_si(max_argument, 1) > 0) return 0;
  // With d terms and a = max_argument, the remainder is at most e^a a^d / d!, and the value at
  // least e^-a.
  Magnitude error;
  mag_mul_2exp_si(error, max_argument, 1);
  mag_exp(error, error);
  for (std::size_t terms = 1; terms <= std::min(rows.max_terms, size()); ++terms) {
    mag_mul(error, error, max_argument);
    mag_div_ui(error, error, terms);
    if (mag_cmp(error, rows.tolerance) > 0) continue;
    // More terms are at least as accurate, and `compute_weighted_sums` requires nondecreasing term
    // counts.
    return std::max(terms, terms_.empty() ? 0 : terms_.back());
  }
  return 0;
}

std::size_t BallBlock::add_row(TableRows& rows) {
  const std::size_t row = rows.exponents.size() - 1;
  const Ball& exponent = rows.exponents.back();
  if (row > terms_.size() + table_.size() / size()) return 0;
  Magnitude min_argument;
  mag_mul_lower(min_argument, Magnitude::from_lower_bound(exponent), min_strength_);
  if (is_negligible(min_argument, rows)) return 0;

  const std::size_t terms =
      table_.empty() ? count_taylor_terms(Magnitude::from_upper_bound(exponent), rows) : 0;
  if (terms == 0) {
    store_row(rows);
    return size();
  }
  rows.uncharged_products += exponential_cost + static_cast<double>(terms);
  rows.powers.resize((row + 1) * rows.max_terms);
  Ball* powers = &rows.powers[row * rows.max_terms];
  arb_one(powers[0]);
  for (std::size_t k = 1; k < terms; ++k) {
    if (!arb_is_zero(powers[k])) continue;
    const Ball* halved =
        row >= rows.first_doubling ? &powers[k] - rows.period * rows.max_terms : nullptr;
    if (halved != nullptr && !arb_is_zero(*halved)) {
      arb_mul_2exp_si(powers[k], *halved, static_cast<slong>(k));
    } else {
      arb_mul(powers[k], powers[k - 1], exponent, rows.term_precisions[k]);
    }
  }
  terms_.push_back(terms);
  Ball& factor = factors_.emplace_back();
  arb_mul(factor, exponent, centre_, rows.precision);
  arb_exp(factor, factor, rows.precision);
  add_relative_error(factor, rows.tolerance);
  return 1;
}

void BallBlock::store_row(TableRows& rows) {
  const std::size_t row = rows.exponents.size() - 1;
  const std::size_t first_square = std::max(rows.first_doubling, terms_.size() + rows.period);
  const bool squares = row >= first_square &&
                       (row - first_square) / rows.period % (max_squarings + 1) < max_squarings;
  rows.uncharged_products += static_cast<double>(size()) * (squares ? 1 : exponential_cost);
  const std::size_t start = table_.size();
  table_.resize(start + size());
  for (std::size_t j = 0; j < size(); ++j) {
    Ball& entry = table_[start + j];
    if (squares) {
      arb_sqr(entry, table_[start + j - rows.period * size()], rows.precision);
      continue;
    }
    arb_mul(scratch_, rows.exponents.back(), strengths_[j], rows.precision);
    if (is_negligible(Magnitude::from_lower_bound(scratch_), rows)) {
      mag_set_ui_2exp_si(entry.rad(), 1, -rows.floor_bits);
    } else {
      arb_exp(entry, scratch_, rows.precision);
    }
  }
}

void BallBlock::set_masses(const Ball* masses) {
  masses_ = masses;
  moments_.clear();
  mag_zero(mass_);
  for (std::size_t j = 0; j < size(); ++j)
    mag_add(mass_, mass_, Magnitude::from_upper_bound(masses[j]));
}

void BallBlock::extend_powers(std::size_t terms, const TableRows& rows, Budget& budget) {
  const std::size_t start = powers_.size();
  if (start >= terms * size()) return;
  charge_products(budget, static_cast<double>(terms * size() - start), rows);
  if (rows.keep_powers) powers_.reserve(rows.max_terms * size());
  powers_.resize(terms * size());
  for (std::size_t index = start; index < powers_.size(); ++index) {
    if (index < size()) {
      arb_one(powers_[index]);
    } else if (index < 2 * size()) {
      arb_sub(powers_[index], strengths_[index - size()], centre_, rows.precision);
    } else {
      arb_mul(powers_[index], powers_[index - size()], powers_[size() + index % size()],
              rows.term_precisions[index / size()]);
    }
  }
}

void BallBlock::extend_moments(std::size_t terms, const TableRows& rows, Budget& budget) {
  if (moments_.size() >= terms) return;
  // Without caching, extend in large steps to minimise recomputation of the powers.
  if (!rows.keep_powers) terms = std::min(rows.max_terms, std::max(terms_.back(), 2 * terms));
  extend_powers(terms, rows, budget);
  charge_products(budget, static_cast<double>((terms - moments_.size()) * size()) / 2, rows);
  for (std::size_t k = moments_.size(); k < terms; ++k) {
    Ball& moment = moments_.emplace_back();
    dot(moment, nullptr, *masses_, powers_[k * size()], 1, size(), rows.term_precisions[k]);
    arb_mul(moment, moment, rows.inverse_factorials[k], rows.precision);
  }
  if (!rows.keep_powers) powers_ = Balls();
}

void BallBlock::add_transform(std::size_t row, const TableRows& rows, Ball& total, Budget& budget) {
  if (row < terms_.size()) {
    extend_moments(terms_[row], rows, budget);
    charge_products(budget, 2 + static_cast<double>(terms_[row]) / 2, rows);
    dot(scratch_, nullptr, moments_[0], rows.powers[row * rows.max_terms], 1, terms_[row],
        rows.precision);
    arb_addmul(total, scratch_, factors_[row], rows.precision);
  } else if (const std::size_t start = (row - terms_.size()) * size(); start < table_.size()) {
    charge_products(budget, 1 + static_cast<double>(size()) / 2, rows);
    dot(scratch_, total, *masses_, table_[start], 1, size(), rows.precision);
    arb_swap(total, scratch_);
  } else {
    Magnitude bound;
    mag_mul_2exp_si(bound, mass_, -rows.floor_bits);
    arb_add_error_mag(total, bound);
  }
}

/// The Taylor rows together are one polynomial in w - centre.
Balls BallBlock::compute_taylor_coefficients(const Balls& amplitudes, const TableRows& rows,
                                             Budget& budget) const {
  Balls scaled(std::min(amplitudes.size(), terms_.size()));
  if (scaled.empty()) return {};
  Balls coefficients(terms_[scaled.size() - 1]);
  charge_products(budget, static_cast<double>(scaled.size() * (2 + coefficients.size())) / 2, rows);
  for (std::size_t q = 0; q < scaled.size(); ++q) {
    arb_mul(scaled[q], amplitudes[q], factors_[q], rows.precision);
  }
  for (std::size_t k = 0, first = 0; k < coefficients.size(); ++k) {
    while (terms_[first] <= k) ++first;
    dot(coefficients[k], nullptr, scaled[first], rows.powers[first * rows.max_terms + k],
        rows.max_terms, scaled.size() - first, rows.term_precisions[k]);
    arb_mul(coefficients[k], coefficients[k], rows.inverse_factorials[k], rows.precision);
  }
  return coefficients;
}

void BallBlock::compute_weighted_sums(const Balls& amplitudes, const Magnitude& amplitude_sum,
                                      const TableRows& rows, Ball* results, Budget& budget) {
  const Balls coefficients = compute_taylor_coefficients(amplitudes, rows, budget);
  const std::size_t remaining_rows = amplitudes.size() - std::min(amplitudes.size(), terms_.size());
  const std::size_t stored = std::min(remaining_rows, table_.size() / size());
  Magnitude truncation_error;
  if (stored < remaining_rows) mag_mul_2exp_si(truncation_error, amplitude_sum, -rows.floor_bits);
  extend_powers(coefficients.size(), rows, budget);
  charge_products(budget, static_cast<double>(size() * (4 + coefficients.size() + stored)) / 2,
                  rows);
  for (std::size_t j = 0; j < size(); ++j) {
    Ball& sum = results[j];
    arb_zero(sum);
    if (!coefficients.empty()) {
      dot(sum, nullptr, coefficients[0], powers_[j], size(), coefficients.size(), rows.precision);
    }
    if (stored > 0) {
      dot(scratch_, sum, amplitudes[terms_.size()], table_[j], size(), stored, rows.precision);
      arb_swap(sum, scratch_);
    }
    arb_add_error_mag(sum, truncation_error);
    arb_mul(sum, sum, strengths_[j], rows.precision);
  }
  if (!rows.keep_powers) powers_ = Balls();
}

}  // namespace trilemma
