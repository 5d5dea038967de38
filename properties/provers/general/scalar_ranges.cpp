#include "properties/provers/general/scalar_ranges.hpp"

#include <cmath>

#include "properties/provers/general/facts.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

constexpr std::size_t max_linear_fact_size = 6;
constexpr int max_propagation_rounds = 6;
/// Closer to an end, cancellation hides the sign of a term that is 0 there.
constexpr int finest_grid_exponent = -10;
constexpr int uniform_point_count = 64;

bool is_short_linear_fact(Ref inequality) {
  const Polynomial& term = inequality->get_operand();
  return term.size() <= max_linear_fact_size &&
         std::ranges::all_of(term, [](const Summand& summand) {
           const std::vector<Factor>& factors = summand.monomial->factors;
           return factors.empty() || (factors.size() == 1 && factors[0].exponent == 1);
         });
}

/// Distances from the finite end of a half-line.
Column list_distances() {
  Column distances;
  for (int i = 2 * finest_grid_exponent; i < -6; ++i) distances.push_back(std::exp2(i / 2.0));
  for (int i = 1; i < 32; ++i) distances.push_back(i / 8.0);
  for (int i = 8; i < 28; ++i) distances.push_back(std::exp2(i / 4.0));
  for (int i = 7; i <= 20; ++i) distances.push_back(std::exp2(i));
  return distances;
}

}  // namespace

double to_double(Fraction value) {
  return static_cast<double>(value.get_numerator()) / static_cast<double>(value.get_denominator());
}

Fraction find_short_fraction(double a, double b) {
  const double lower = std::min(a, b);
  const double upper = std::max(a, b);
  for (std::int64_t denominator = 1; denominator < std::int64_t{1} << 40; denominator *= 2) {
    const auto scale = static_cast<double>(denominator);
    const double numerator = std::round((lower + upper) / 2 * scale);
    if (numerator >= lower * scale && numerator <= upper * scale && std::abs(numerator) < 1e18)
      return {static_cast<std::int64_t>(numerator), denominator};
  }
  throw UnsupportedClaim("a range is too narrow to be split");
}

std::optional<Fraction> find_exact_root(Fraction value) {
  if (value.get_sign() < 0) return std::nullopt;
  const Fraction root(std::llround(std::sqrt(static_cast<double>(value.get_numerator()))),
                      std::llround(std::sqrt(static_cast<double>(value.get_denominator()))));
  return root * root == value ? std::optional(root) : std::nullopt;
}

Sign ScalarRange::get_sign() const {
  if (!ends[0].value || ends[0].value->get_sign() < 0) return Sign::unknown;
  return ends[0].value->get_sign() > 0 ? Sign::positive : Sign::nonnegative;
}

Ref ScalarRange::make_condition(const Polynomial& term) const {
  std::vector<Ref> bounds;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    if (ends[i].value)
      bounds.push_back(make_sign(get_direction(i) * (term - *ends[i].value), ends[i].is_open));
  }
  return conjoin(bounds);
}

Column ScalarRange::make_grid() const {
  Column points;
  if (is_bounded()) {
    const double lower = to_double(*ends[0].value);
    const double upper = to_double(*ends[1].value);
    for (int i = 1; i < uniform_point_count; ++i)
      points.push_back(std::lerp(lower, upper, static_cast<double>(i) / uniform_point_count));
    // A wide range also needs points at small absolute distances.
    const int last =
        2 * (std::min(0, -std::ilogb(std::max(upper - lower, 1.0))) + finest_grid_exponent);
    for (int i = -13; i >= last; --i) {
      points.push_back(std::lerp(lower, upper, std::exp2(i / 2.0)));
      points.push_back(std::lerp(upper, lower, std::exp2(i / 2.0)));
    }
  } else {
    const double origin = to_double(ends[0].value.value_or(ends[1].value.value_or(0)));
    for (const double distance : list_distances()) {
      if (!ends[1].value) points.push_back(origin + distance);
      if (!ends[0].value) points.push_back(origin - distance);
    }
  }
  std::ranges::sort(points);
  return points;
}

std::unique_ptr<Samples> make_point_samples(Ref variable, Column points) {
  auto samples = std::make_unique<Samples>(1, points.size());
  samples->set_values(variable, std::move(points));
  return samples;
}

AtomRanges::AtomRanges(const Context& context) {
  std::vector<Ref> facts;
  for (const Proof proof : context.get_inequalities()) {
    charge_steps(30);
    if (!is_short_linear_fact(proof->conclusion)) continue;
    facts.push_back(proof->conclusion);
    for (const Ref atom : list_atoms(proof->conclusion->get_operand(), Form::max)) {
      Facts bounds;
      add_scalar_facts(bounds, atom);
      for (const Fact& bound : bounds) {
        if (is_short_linear_fact(bound.conclusion)) append_unique(facts, bound.conclusion);
      }
    }
  }
  bool has_changed = true;
  for (int round = 0; round < max_propagation_rounds && std::exchange(has_changed, false);
       ++round) {
    for (const Ref fact : facts) has_changed = apply_fact(fact) || has_changed;
  }
}

ScalarRange AtomRanges::get_range(Ref atom) const {
  if (const auto match = ranges_.find(atom); match != ranges_.end()) return match->second;
  ScalarRange range;
  if (atom->sign != Sign::unknown) range.ends[0] = {0, atom->sign == Sign::positive};
  if (is_mass(atom)) range.ends[1] = {1};
  return range;
}

bool AtomRanges::apply_fact(Ref inequality) {
  const Polynomial& term = inequality->get_operand();
  charge_steps(40 * term.size() * term.size());
  bool has_changed = false;
  for (const Summand& target : term) {
    if (target.monomial->factors.empty()) continue;
    // The target is at least the negative of the largest value of the other summands.
    ScalarRange::End rest{0, is_strict(inequality)};
    for (const auto& [monomial, coefficient] : term) {
      if (monomial == target.monomial || !rest.value) continue;
      const ScalarRange::End end =
          monomial->factors.empty()
              ? ScalarRange::End{1}
              : get_range(monomial->factors[0].atom).ends.at(coefficient.get_sign() > 0 ? 1 : 0);
      rest = {end.value ? std::optional(*rest.value + coefficient * *end.value) : std::nullopt,
              rest.is_open || end.is_open};
    }
    if (!rest.value) continue;
    const Ref atom = target.monomial->factors[0].atom;
    const std::size_t index = target.coefficient.get_sign() > 0 ? 0 : 1;
    const Fraction bound = -*rest.value / target.coefficient;
    ScalarRange range = get_range(atom);
    ScalarRange::End& end = range.ends.at(index);
    const int gain = end.value ? (bound + -*end.value).get_sign() * get_direction(index) : 1;
    if (gain < 0 || (gain == 0 && (end.is_open || !rest.is_open))) continue;
    end = {bound, rest.is_open};
    ranges_[atom] = range;
    has_changed = true;
  }
  return has_changed;
}

}  // namespace trilemma::general
