#include "certificates/arithmetic/jet.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace trilemma::proof {

/// The nonconstant monomials up to `degree`, by degree: first the axes, then their squares.
struct MonomialTable {
  std::size_t axis_count;
  std::size_t degree;
  /// The index of monomial i times monomial j, for each j up to the degree limit.
  std::vector<std::vector<std::size_t>> products{};
};

namespace {

const MonomialTable& get_monomial_table(std::size_t axis_count) {
  // No monomial has over 18 divisors, and no table has over 164 monomials.
  constexpr std::array<std::size_t, max_axes> degrees{8, 6, 5, 4, 4, 3, 3, 3, 2, 2, 2, 2};
  thread_local std::array<MonomialTable, max_axes> tables{};
  MonomialTable& table = tables.at(axis_count - 1);
  if (table.axis_count > 0) return table;
  MonomialTable result{axis_count, degrees[axis_count - 1]};
  // Each exponent is a hexadecimal digit, so the degree is the remainder modulo 15.
  std::vector<std::uint64_t> keys(2 * axis_count);
  for (std::size_t i = 0; i < keys.size(); ++i)
    keys[i] = (1 + i / axis_count) << 4 * (i % axis_count);
  for (std::size_t i = 0; i < keys.size() * axis_count; ++i) {
    const std::uint64_t key = keys[i / axis_count] + keys[i % axis_count];
    if (key % 15 <= result.degree && std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  for (const std::uint64_t key : keys) {
    auto& indices = result.products.emplace_back();
    for (std::size_t j = 0; key % 15 + keys[j] % 15 <= result.degree; ++j)
      indices.push_back(std::ranges::find(keys, key + keys[j]) - keys.begin());
  }
  return table = std::move(result);
}

/// Encloses +-`error`, and up to 30 roundings of terms whose absolute values sum to `magnitude`.
Range enclose_error(double error, double magnitude) {
  const double radius = error * (1 + 0x1p-40) + magnitude * 0x1p-48 + 1e-300;
  return error + magnitude < 1e300 ? Range{-radius, radius} : Range::make_unbounded();
}

double sum_magnitudes(const TaylorModel& x, std::size_t first = 0) {
  const auto terms = std::span(x.coefficients).subspan(first);
  return std::transform_reduce(terms.begin(), terms.end(), 0.0, std::plus(),
                               [](double c) { return std::abs(c); });
}

Range enclose_range(const TaylorModel& x) {
  // The maximum of a t + b t^2 on [-1, 1].
  const auto maximise_parabola = [](double a, double b) {
    return std::abs(a) < -2 * b ? a / b * a / -4 : std::abs(a) + b;
  };
  const std::size_t n = x.table->axis_count;
  Range parabolas;
  for (std::size_t i = 0; i < n; ++i) {
    parabolas.lo -= maximise_parabola(x.coefficients[i], -x.coefficients[n + i]);
    parabolas.hi += maximise_parabola(x.coefficients[i], x.coefficients[n + i]);
  }
  const Range rest = enclose_error(sum_magnitudes(x, 2 * n), sum_magnitudes(x));
  return rest.is_bounded() ? x.offset + (parabolas + rest) : rest;
}

TaylorModel operator+(TaylorModel x, const TaylorModel& y) {
  if (x.table == nullptr) return {x.offset + y.offset, y.table, y.coefficients};
  for (std::size_t i = 0; i < y.coefficients.size(); ++i) x.coefficients.at(i) += y.coefficients[i];
  x.offset = x.offset + y.offset + enclose_error(0, sum_magnitudes(x));
  return x;
}

TaylorModel operator*(const TaylorModel& x, const TaylorModel& y) {
  if (x.table == nullptr) return y.table == nullptr ? TaylorModel{x.offset * y.offset} : y * x;
  if (!x.offset.is_bounded() || !y.offset.is_bounded()) return {};
  const double a = x.offset.get_midpoint();
  const double b = y.offset.get_midpoint();
  TaylorModel product = x;
  for (double& coefficient : product.coefficients) coefficient *= b;
  // The sum of the absolute values of y's coefficients from each index on.
  std::vector<double> tails(y.coefficients.size() + 1);
  for (std::size_t j = y.coefficients.size(); j-- > 0;) {
    tails[j] = tails[j + 1] + std::abs(y.coefficients[j]);
    product.coefficients.at(j) += a * y.coefficients[j];
  }
  const double norm = sum_magnitudes(x);
  double error = (x.offset + Range{-a, -a}).get_magnitude() * tails[0] +
                 (y.offset + Range{-b, -b}).get_magnitude() * norm;
  for (std::size_t i = 0; i < y.coefficients.size(); ++i) {
    const std::vector<std::size_t>& indices = x.table->products[i];
    const double factor = x.coefficients[i];
    for (std::size_t j = 0; factor != 0 && j < indices.size(); ++j)
      product.coefficients[indices[j]] += factor * y.coefficients[j];
    error += std::abs(factor) * tails[indices.size()];
  }
  product.offset = x.offset * y.offset +
                   enclose_error(error, (std::abs(a) + norm) * tails[0] + std::abs(b) * norm);
  return product;
}

/// For an `exponent` other than 0, and an `x` with values in `range`.
TaylorModel raise_model(const TaylorModel& x, Range range, long exponent) {
  if (exponent == 1) return x;
  if (exponent % 2 == 0) return raise_model(x * x, pow(range, 2), exponent / 2);
  if (exponent > 0) return x * raise_model(x, range, exponent - 1);
  const double inverse = 1 / x.offset.get_midpoint();
  if (x.table == nullptr || !std::isnormal(inverse)) return {};
  // 1 / x = y + (1 - x y) / x for any y, here a geometric series.
  TaylorModel y{{inverse, inverse}};
  const TaylorModel ratio = x * TaylorModel{-y.offset} + TaylorModel{{1, 1}};
  for (std::size_t k = 0; k < x.table->degree; ++k) (y = y * ratio).offset = {inverse, inverse};
  const Range rest = -enclose_range(x * y + TaylorModel{{-1, -1}}) * reciprocal(range);
  return raise_model(y + TaylorModel{rest}, reciprocal(range), -exponent);
}

/// The model of log(x) if `is_log`, and otherwise of exp(x).
TaylorModel compose_series(const Jet& x, bool is_log) {
  if (x.model.table == nullptr || !x.value.is_bounded() || (is_log && x.value.lo <= 0)) return {};
  const auto evaluate = [=](double u) { return is_log ? log(Range{u, u}) : exp(Range{u, u}); };
  const double centre = std::clamp(x.model.offset.get_midpoint(), x.value.lo, x.value.hi);
  const Range inverse = reciprocal({centre, centre});
  std::vector series{evaluate(centre), is_log ? inverse : evaluate(centre)};
  while (series.size() <= x.model.table->degree) {
    const auto k = static_cast<double>(series.size());
    series.push_back(series.back() * reciprocal({k, k}) *
                     (is_log ? Range{1 - k, 1 - k} * inverse : Range{1, 1}));
  }
  const auto sum_series = [&]<typename T>(const T& argument) {
    const T step = argument + T{Range{-centre, -centre}};
    T sum{series.back()};
    for (std::size_t k = series.size() - 1; k-- > 0;) sum = sum * step + T{series[k]};
    return sum;
  };
  // The next derivative has one sign, so the remainder is monotone on each side of `centre`.
  const auto get_remainder = [&](double u) { return evaluate(u) + -sum_series(Range{u, u}); };
  return sum_series(x.model) +
         TaylorModel{hull({}, hull(get_remainder(x.value.lo), get_remainder(x.value.hi)))};
}

/// `combine_slopes` computes the result's slope from those of x and y.
template <typename Slope>
Jet combine_jets(const Jet& x, const Jet& y, Range value, Signs signs, Range centre,
                 TaylorModel model, const Slope& combine_slopes) {
  Jet result{value, signs, centre, std::max(x.axis_count, y.axis_count), {}, std::move(model)};
  for (std::size_t i = 0; i < result.axis_count; ++i)
    result.slopes[i] = combine_slopes(x.slopes[i], y.slopes[i]);
  result.tighten_enclosure();
  return result;
}

Jet apply_chain_rule(const Jet& x, Range value, Signs signs, Range centre, Range derivative,
                     TaylorModel model = {}) {
  return combine_jets(x, x, value, signs, centre, std::move(model),
                      [&](Range input_slope, Range) { return derivative * input_slope; });
}

/// For a function that is discontinuous, or undefined on a part of the box.
Jet make_nonsmooth_jet(const Jet& x, Range value, Signs signs) {
  return apply_chain_rule(x, value, signs, Range::make_unbounded(), Range::make_unbounded());
}

}  // namespace

Jet Jet::make_coordinate(std::size_t axis, Range side, std::size_t model_axis_count) {
  const double midpoint = (side.lo + side.hi) / 2;
  Jet result{side, side.get_signs(), {midpoint, midpoint}, axis + 1};
  result.slopes.at(axis) = {side.hi - midpoint, side.hi - midpoint};
  if (axis >= model_axis_count) return result;
  const MonomialTable& table = get_monomial_table(model_axis_count);
  result.model = {result.centre, &table, std::vector<double>(table.products.size())};
  result.model.coefficients[axis] = side.hi - midpoint;
  return result;
}

void Jet::tighten_enclosure() {
  // A sum of at most 12 positive doubles has relative error below 10^-14, even if they are
  // subnormal.
  double radius = 0;
  for (std::size_t i = 0; i < axis_count; ++i) radius += slopes[i].get_magnitude();
  radius = (Range{0, radius} * Range{1, 1 + 1e-14}).hi;
  if (model.table != nullptr) value = intersect(value, enclose_range(model));
  value = intersect(value, centre + Range{-radius, radius}).restrict_to_signs(signs);
  signs = signs & value.get_signs();
  if (model.table == nullptr || !(model.offset.hi - model.offset.lo < value.hi - value.lo))
    model = {value};
}

Jet operator-(const Jet& x) {
  Jet result{-x.value, -x.signs, -x.centre, x.axis_count, {}, x.model * TaylorModel{{-1, -1}}};
  for (std::size_t i = 0; i < x.axis_count; ++i) result.slopes[i] = -x.slopes[i];
  return result;
}

Jet operator+(const Jet& x, const Jet& y) {
  return combine_jets(x, y, x.value + y.value, x.signs + y.signs, x.centre + y.centre,
                      x.model + y.model, [](Range a, Range b) { return a + b; });
}

Jet operator*(const Jet& x, const Jet& y) {
  // A nonsmooth factor may be undefined on a part of the box. So is the product, even if the other
  // factor is 0.
  const bool is_smooth = x.centre.is_bounded() && y.centre.is_bounded();
  return combine_jets(x, y, x.value * y.value, x.signs * y.signs,
                      is_smooth ? x.centre * y.centre : Range::make_unbounded(), x.model * y.model,
                      [&](Range a, Range b) { return a * y.value + b * x.value; });
}

Jet pow(const Jet& x, long exponent) {
  if (exponent == 0) return Jet::make_constant({1, 1});
  const Range value = pow(x.value, exponent);
  const Signs signs = x.signs.pow(exponent);
  if (!x.centre.is_bounded() || (exponent < 0 && x.signs.zero))
    return make_nonsmooth_jet(x, value, signs);
  const auto factor = static_cast<double>(exponent);
  return apply_chain_rule(x, value, signs, pow(x.centre, exponent),
                          Range{factor, factor} * pow(x.value, exponent - 1),
                          raise_model(x.model, x.value, exponent));
}

Jet exp(const Jet& x) {
  const Range value = exp(x.value);
  if (!x.centre.is_bounded()) return make_nonsmooth_jet(x, value, sign::positive);
  return apply_chain_rule(x, value, sign::positive, exp(x.centre), value, compose_series(x, false));
}

Jet log(const Jet& x) {
  if (!x.centre.is_bounded() || x.signs != sign::positive)
    return make_nonsmooth_jet(x, log(x.value), {});
  return apply_chain_rule(x, log(x.value), {}, log(x.centre), reciprocal(x.value),
                          compose_series(x, true));
}

Jet sqrt(const Jet& x) {
  Jet root = exp(log(x) * Jet::make_constant({0.5, 0.5}));
  if (x.signs == sign::positive) return root;
  return make_nonsmooth_jet(x, {0, x.value.hi > 0 ? root.value.hi : 0}, {});
}

Jet floor(const Jet& x) {
  const Range value{std::floor(x.value.lo), std::floor(x.value.hi)};
  return value.lo == value.hi ? Jet::make_constant(value) : make_nonsmooth_jet(x, value, {});
}

Jet abs(const Jet& x) {
  if (!x.signs.negative) return x;
  if (!x.signs.positive) return -x;
  const Range value{0, x.value.get_magnitude()};
  if (!x.centre.is_bounded()) return make_nonsmooth_jet(x, value, x.signs.pow(2));
  return apply_chain_rule(x, value, x.signs.pow(2),
                          hull(x.centre, -x.centre).restrict_to_signs(sign::nonnegative), {-1, 1});
}

Jet max(const Jet& x, const Jet& y) {
  const auto compute_range_max = [](Range a, Range b) {
    return Range{std::max(a.lo, b.lo), std::max(a.hi, b.hi)};
  };
  const Signs signs{x.signs.negative && y.signs.negative,
                    x.signs != sign::positive && y.signs != sign::positive,
                    x.signs.positive || y.signs.positive};
  const bool is_smooth = x.centre.is_bounded() && y.centre.is_bounded();
  return combine_jets(x, y, compute_range_max(x.value, y.value), signs,
                      is_smooth ? compute_range_max(x.centre, y.centre) : Range::make_unbounded(),
                      {}, [](Range a, Range b) { return hull(a, b); });
}

}  // namespace trilemma::proof
