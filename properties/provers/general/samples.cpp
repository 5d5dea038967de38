#include "properties/provers/general/samples.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include "properties/provers/general/sample_weights.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// Relative to the size of the summands: below the first a value is 0, and `>=` allows the second.
constexpr double zero_tolerance = 1e-11;
constexpr double inequality_tolerance = 1e-8;
constexpr std::size_t max_limited_rows = 800;
constexpr std::size_t first_row_count = 24;
constexpr int round_count = 3;
constexpr int block_row_count = 12;

template <typename GetValue>
Column make_column(std::size_t count, const GetValue& get_value) {
  charge_steps(40 + 2 * count);
  Column column(count);
  for (std::size_t i = 0; i < count; ++i) column[i] = static_cast<double>(get_value(i));
  return column;
}

/// Has no branch on `value`, which would be unpredictable.
double round_to_zero(double value, double scale) {
  if (scale == HUGE_VAL) return NAN;
  const auto is_zero = static_cast<std::uint64_t>(std::abs(value) <= zero_tolerance * scale);
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & (is_zero - 1));
}

/// Adds `coefficient` times the product of `factors` in the rows from `first_row` on. The products
/// stay in registers.
template <int row_count>
void add_products(double coefficient, std::span<const double* const> factors, std::size_t first_row,
                  Column& values, Column& scales) {
  using Block = Eigen::Array<double, row_count, 1>;
  Block product = Block::Constant(coefficient);
  for (const double* factor : factors) product *= Block::Map(factor + first_row);
  Block::Map(&values[first_row]) += product;
  Block::Map(&scales[first_row]) += product.abs();
}

bool is_all_true(const Column& truths) { return std::ranges::count(truths, 0.0) == 0; }

}  // namespace

void Samples::set_values(Ref variable, Column values) {
  variables_ |= variable->free_variables;
  columns_[variable] = std::move(values);
}

Samples& Samples::add_child(std::vector<std::uint32_t> parent_rows) {
  charge_steps(300 + 2 * parent_rows.size());
  Samples& child =
      *children_.emplace_back(std::make_unique<Samples>(state_count_, parent_rows.size()));
  child.parent_ = this;
  child.parent_rows_ = std::move(parent_rows);
  return child;
}

Samples& Samples::select_rows(Ref formula) {
  const Column& truths = evaluate_expr(formula);
  // Long-run formulas and their negations are both true, for lack of a test.
  const bool has_noise = is_inequality(formula) || formula->form == Form::disjunction ||
                         formula->form == Form::conjunction;
  const bool is_testable =
      has_noise &&
      (is_inequality(formula) || !check_formula(negate(formula)) || !check_formula(formula));
  const Column* negated_truths = is_testable ? &evaluate_expr(negate(formula)) : nullptr;
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < row_count_; ++row) {
    if (truths[row] != 0 && (negated_truths == nullptr || (*negated_truths)[row] == 0))
      rows.push_back(row);
  }
  return rows.size() == row_count_ ? *this : add_child(std::move(rows));
}

Samples& Samples::select_range(std::size_t first_row, std::size_t count) {
  std::vector<std::uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), first_row);
  return add_child(std::move(rows));
}

Samples& Samples::expand_variable(Ref variable, bool is_limited) {
  // The root draws one distribution for each of its rows, so that their weights are shared.
  const Sort sort = variable->sort;
  if (sort == Sort::distribution) return *this;
  if (has_shape(variable, Shape::family_variable))
    throw UnsupportedClaim("a quantifier ranges over families");
  Samples*& expansion = expansions_[{variable, is_limited}];
  if (expansion != nullptr) return *expansion;
  const int count = sort == Sort::state ? state_count_ : round_count;
  std::vector<std::uint32_t> cases(row_count_ * count);
  if (cases.size() > 300'000) throw UnsupportedClaim("the quantifiers are nested too deeply");
  std::iota(cases.begin(), cases.end(), 0);
  search::Random random(variable->hash);
  if (is_limited && cases.size() > max_limited_rows) {
    for (std::size_t i = 0; i < max_limited_rows; ++i)
      std::swap(cases[i], cases[i + random.draw_index(static_cast<int>(cases.size() - i))]);
    cases.resize(max_limited_rows);
  }
  const int first = sort == Sort::integer && variable->sign == Sign::unknown ? -1 : 0;
  Column values = make_column(
      cases.size(), [&](std::size_t i) { return first + static_cast<int>(cases[i]) % count; });
  for (std::uint32_t& row : cases) row /= count;
  Samples& child = add_child(std::move(cases));
  child.set_values(variable, std::move(values));
  expansion = &child;
  return child;
}

Samples& Samples::interpolate_variable(Ref variable, Ref lower, Ref upper) {
  const Column& starts = evaluate_expr(lower);
  const Column& ends = evaluate_expr(upper);
  search::Random random(variable->hash);
  Samples& child = select_range(0, row_count_);
  child.set_values(variable, make_column(row_count_, [&](std::size_t i) {
                     return std::lerp(starts[i], ends[i], 0.02 + 0.96 * random.draw_uniform());
                   }));
  return child;
}

Samples& Samples::get_first_rows() {
  if (row_count_ < 3 * first_row_count) return *this;
  if (first_rows_ == nullptr) {
    std::vector<std::uint32_t> rows(first_row_count);
    // An odd stride visits different values of the innermost variable.
    const std::size_t stride = (row_count_ / first_row_count - 1) | 1;
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = static_cast<std::uint32_t>(i * stride);
    first_rows_ = &add_child(std::move(rows));
  }
  return *first_rows_;
}

bool Samples::is_inherited(const VariableSet& variables) const {
  return parent_ != nullptr && (variables & variables_).none();
}

Column Samples::gather_rows(const Column& parent_values) const {
  if (row_count_ == 0) return {};
  const std::size_t width = parent_values.size() / parent_->row_count_;
  if (width == 1)
    return make_column(row_count_, [&](std::size_t i) { return parent_values[parent_rows_[i]]; });
  charge_steps(row_count_ * width);
  Column values(row_count_ * width);
  for (std::size_t i = 0; i < row_count_; ++i)
    std::copy_n(&parent_values[parent_rows_[i] * width], width, &values[i * width]);
  return values;
}

const Column& Samples::evaluate_expr(Ref expr) {
  if (const auto match = columns_.find(expr); match != columns_.end()) return match->second;
  // Only atoms and binders are worth sharing with the parent, which has more rows or other ones.
  const bool is_cheap = is_inequality(expr) || expr->form == Form::polynomial ||
                        expr->form == Form::conjunction || expr->form == Form::disjunction;
  Column values;
  if (row_count_ > 0) {
    values = !is_cheap && is_inherited(expr->free_variables)
                 ? gather_rows(parent_->evaluate_expr(expr))
                 : compute_column(expr);
  }
  TermStore::get_current().charge_bytes(sizeof(double) * values.size());
  return columns_.emplace(expr, std::move(values)).first->second;
}

const Column& Samples::evaluate_factor(Factor factor) {
  const auto [atom, exponent] = factor;
  if (exponent == 1) return evaluate_expr(atom);
  const std::uint64_t key = std::uint64_t{atom->id} << 32 | static_cast<std::uint32_t>(exponent);
  if (const auto match = factor_columns_.find(key); match != factor_columns_.end())
    return match->second;
  Column values;
  if (atom->form == Form::exp && is_inherited(atom->free_variables)) {
    values = gather_rows(parent_->evaluate_factor(factor));
  } else if (atom->form == Form::exp) {
    const Column& arguments = evaluate_expr(atom->args[0]);
    charge_steps(8 * row_count_);
    values = make_column(row_count_,
                         [&](std::size_t i) { return std::exp(arguments[i] * factor.exponent); });
  } else {
    const Column& bases = evaluate_expr(atom);
    values = bases;
    for (int k = 1; k < std::abs(exponent); ++k)
      values = make_column(row_count_, [&](std::size_t i) { return values[i] * bases[i]; });
    if (exponent < 0)
      values =
          make_column(row_count_, [&](std::size_t i) { return bases[i] == 0 ? 0 : 1 / values[i]; });
  }
  TermStore::get_current().charge_bytes(sizeof(double) * values.size());
  return factor_columns_.emplace(key, std::move(values)).first->second;
}

Samples::ScaledValues Samples::evaluate_with_scales(const Polynomial& term) {
  ScaledValues result{Column(row_count_), Column(row_count_)};
  std::vector<const double*> factors;
  for (const auto& [monomial, coefficient] : term) {
    charge_steps((monomial->factors.size() + 2) * (15 + row_count_ / 3));
    factors.clear();
    for (const Factor& factor : monomial->factors)
      factors.push_back(evaluate_factor(factor).data());
    const double number = static_cast<double>(coefficient.get_numerator()) /
                          static_cast<double>(coefficient.get_denominator());
    std::size_t row = 0;
    for (; row + block_row_count <= row_count_; row += block_row_count)
      add_products<block_row_count>(number, factors, row, result.values, result.scales);
    for (; row < row_count_; ++row)
      add_products<1>(number, factors, row, result.values, result.scales);
  }
  charge_steps(100 + 2 * row_count_);
  for (std::size_t i = 0; i < row_count_; ++i)
    result.values[i] = round_to_zero(result.values[i], result.scales[i]);
  return result;
}

Column Samples::evaluate_term(const Polynomial& term) { return evaluate_with_scales(term).values; }

Column Samples::compute_inequality(const Polynomial& term, bool is_strict) {
  const ScaledValues result = evaluate_with_scales(term);
  return make_column(row_count_, [&](std::size_t i) {
    return is_strict ? !(result.values[i] <= 0)
                     : !(result.values[i] < -inequality_tolerance * result.scales[i]);
  });
}

bool Samples::check_sign(const Polynomial& term, bool is_strict) {
  if (term.get_sign() > (is_strict ? Sign::nonnegative : Sign::unknown)) return true;
  Samples& first_rows = get_first_rows();
  return (&first_rows == this || first_rows.check_sign(term, is_strict)) &&
         is_all_true(compute_inequality(term, is_strict));
}

bool Samples::check_formula(Ref formula) {
  if (const auto match = verdicts_.find(formula); match != verdicts_.end()) return match->second;
  bool verdict = false;
  if (formula->form == Form::conjunction) {
    verdict = std::ranges::all_of(formula->args, [&](Ref part) { return check_formula(part); });
  } else if (formula->form == Form::all) {
    const Ref predicate = formula->args[0];
    verdict = expand_variable(predicate->args[0], true).check_formula(predicate->get_body());
  } else {
    verdict = is_inequality(formula) ? check_sign(formula->get_operand(), is_strict(formula))
                                     : is_all_true(evaluate_expr(formula));
  }
  return verdicts_[formula] = verdict;
}

int Samples::find_sign(const Polynomial& term) {
  if (check_sign(term, true)) return 1;
  return check_sign(-term, true) ? -1 : 0;
}

std::size_t Samples::find_tightest_row(const Polynomial& term) {
  const ScaledValues result = evaluate_with_scales(term);
  const Column margins = make_column(row_count_, [&](std::size_t i) {
    return result.scales[i] > 0 && !std::isnan(result.values[i])
               ? result.values[i] / result.scales[i]
               : 1;
  });
  return std::ranges::min_element(margins) - margins.begin();
}

Column Samples::read_entries(const Column& table, Ref state) {
  const Column& states = evaluate_expr(state);
  return make_column(row_count_, [&](std::size_t i) {
    return table[i * state_count_ + static_cast<std::size_t>(states[i])];
  });
}

Column Samples::read_rows(const Column& family, Ref state) {
  const Column& states = evaluate_expr(state);
  const std::size_t n = state_count_;
  return make_column(row_count_ * n, [&](std::size_t i) {
    return family[(i / n * n + static_cast<std::size_t>(states[i / n])) * n + i % n];
  });
}

const Column& Samples::get_weight_table(Ref atom) {
  std::vector<Ref> key(atom->args.begin(), atom->args.begin() + 3);
  const bool is_shared =
      is_inherited(key[0]->free_variables | key[1]->free_variables | key[2]->free_variables);
  key.push_back(atom->form == Form::weight ? nullptr : key[0]);
  if (const auto match = weight_tables_.find(key); match != weight_tables_.end())
    return match->second;
  if (is_shared) return weight_tables_[key] = gather_rows(parent_->get_weight_table(atom));
  const std::span masses(evaluate_expr(key[0]));
  const std::span rewards(evaluate_expr(key[1]));
  const Column& pools = evaluate_expr(key[2]);
  Column table(masses.size());
  const std::size_t n = state_count_;
  for (std::size_t i = 0; i < row_count_; ++i) {
    compute_sample_weights(masses.subspan(i * n, n), rewards.subspan(i * n, n), pools[i],
                           atom->form == Form::best_weight, std::span(table).subspan(i * n, n));
  }
  return weight_tables_[key] = std::move(table);
}

Column Samples::compute_scalar(Ref expr) {
  const Column& u = evaluate_expr(expr->args[0]);
  const Column& v = evaluate_expr(expr->args[expr->args.size() > 1 ? 1 : 0]);
  const Column& w = evaluate_expr(expr->args.back());
  const Form form = expr->form;
  charge_steps(6 * row_count_);
  return make_column(row_count_, [&](std::size_t i) -> double {
    if (form == Form::same) return u[i] == v[i] ? 1 : 0;
    if (form == Form::negation) return 1 - u[i];
    if (std::isnan(u[i] + v[i] + w[i])) return NAN;
    if (form == Form::exp) return std::exp(u[i]);
    if (form == Form::max) return std::max(u[i], v[i]);
    if (form == Form::root) return std::sqrt(std::max(u[i], 0.0));
    if (form == Form::ceil) return std::ceil(u[i] - zero_tolerance / 10);
    if (form == Form::power) return v[i] < 0 ? 1 : compute_sample_power(u[i], v[i]);
    if (form == Form::cdf) return compute_sample_cdf(u[i], v[i], w[i]);
    return u[i] == 0 || std::abs(u[i] - 1) <= zero_tolerance ? 0 : std::log(std::abs(u[i]));
  });
}

Column Samples::compute_reduction(Ref expr) {
  const Column& table = evaluate_expr(expr->args[0]);
  const Column& members = evaluate_expr(expr->args.back());
  const std::size_t width = table.size() / row_count_;
  const Form form = expr->form;
  charge_steps(2 * table.size());
  return make_column(row_count_, [&](std::size_t row) -> double {
    const std::span entries(&table[row * width], width);
    if (form == Form::all) return std::ranges::min(entries);
    if (form == Form::any) return std::ranges::max(entries);
    if (form == Form::sum) {
      double total = 0;
      double scale = 0;
      for (const double entry : entries) total += entry, scale += std::abs(entry);
      return round_to_zero(total, scale);
    }
    std::size_t best = 0;
    for (std::size_t x = 1; x < width; ++x) {
      if (members[row * width + x] != 0 &&
          (members[row * width + best] == 0 || entries[x] > entries[best]))
        best = x;
    }
    return static_cast<double>(best);
  });
}

Column Samples::compute_column(Ref expr) {
  switch (expr->form) {
    case Form::nth_state: return Column(row_count_, std::stoi(expr->name) - 1);
    case Form::polynomial: return evaluate_term(expr->value);
    case Form::lambda: return expand_variable(expr->args[0], false).evaluate_expr(expr->get_body());
    case Form::iterate: return compute_round(expr);
    case Form::limit: return compute_limit(expr->args[0]);
    case Form::rate: return compute_rate(expr);
    case Form::recurrence: return compute_recurrence(expr);
    case Form::row: return read_rows(evaluate_expr(expr->args[0]), expr->args[1]);
    case Form::apply:
    case Form::member: return read_entries(evaluate_expr(expr->args[0]), expr->args[1]);
    case Form::weight:
    case Form::best_weight: return read_entries(get_weight_table(expr), expr->args[3]);
    case Form::indicator:
    case Form::denominator: return evaluate_expr(expr->args[0]);
    case Form::choice:
    case Form::sum:
    case Form::all:
    case Form::any: return compute_reduction(expr);
    case Form::nonnegative:
    case Form::positive: return compute_inequality(expr->get_operand(), is_strict(expr));
    case Form::decays:
    case Form::converges: return Column(row_count_, 1);
    case Form::negation:
      if (expr->args[0]->form == Form::decays) return Column(row_count_, 1);
      [[fallthrough]];
    case Form::exp:
    case Form::log:
    case Form::root:
    case Form::ceil:
    case Form::max:
    case Form::power:
    case Form::cdf:
    case Form::same: return compute_scalar(expr);
    case Form::conjunction:
    case Form::disjunction: {
      const bool is_conjunction = expr->form == Form::conjunction;
      Column truths(row_count_, is_conjunction ? 1 : 0);
      for (const Ref part : expr->args) {
        const Column& other = evaluate_expr(part);
        charge_steps(row_count_);
        for (std::size_t i = 0; i < row_count_; ++i)
          truths[i] = is_conjunction ? truths[i] * other[i] : std::max(truths[i], other[i]);
      }
      return truths;
    }
    case Form::variable: {
      if (expr->sort != Sort::distribution) break;
      search::Random random(expr->hash);
      return draw_distributions(random, row_count_, state_count_, expr->sign == Sign::positive);
    }
    case Form::loop: break;
  }
  throw UnsupportedClaim("the samples have no value for " + expr->name);
}

}  // namespace trilemma::general
