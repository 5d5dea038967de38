#include "core/exact/kernel.hpp"

#include <algorithm>

#include "core/exact/germ.hpp"
#include "core/exact/real_representation.hpp"

namespace trilemma {
namespace {

constexpr double max_symbolic_multisets = 40;

struct RationalField {
  using Scalar = Rational;
  [[nodiscard]] static Rational to_scalar(const Real& x) { return *get_rational(x); }
  [[nodiscard]] static Rational to_scalar(unsigned long x) { return x; }
  [[nodiscard]] static Rational power(const Rational& x, unsigned long k) {
    return integer_power(x, static_cast<long>(k));
  }
  [[nodiscard]] Real to_real(const Rational& x) const { return make_exact_real(x, bits); }
  Bits bits;
};

struct IntervalField {
  using Scalar = Interval;
  [[nodiscard]] Interval to_scalar(const Real& x) const {
    return x.with_precision(bits).get_enclosure();
  }
  [[nodiscard]] Interval to_scalar(unsigned long x) const { return {static_cast<long>(x), bits}; }
  [[nodiscard]] static Interval power(const Interval& x, unsigned long k) { return pow(x, k); }
  [[nodiscard]] static Real to_real(const Interval& x) { return Real(x); }
  Bits bits;
};

/// Preserves the germs, expansions and origins of its arguments.
struct RealField {
  using Scalar = Real;
  [[nodiscard]] Real to_scalar(const Real& x) const { return x.with_precision(bits); }
  [[nodiscard]] Real to_scalar(unsigned long x) const {
    return to_scalar(Real(static_cast<long>(x)));
  }
  [[nodiscard]] Real power(const Real& x, unsigned long k) const { return pow(x, to_scalar(k)); }
  [[nodiscard]] static Real to_real(const Real& x) { return x; }
  Bits bits;
};

template <typename Field>
class Enumerator {
 public:
  using Scalar = typename Field::Scalar;

  Enumerator(Field field, const Function& masses, const Function& strengths,
             const Function& offsets, double steps_per_term, Budget& budget)
      : field_(field), steps_per_term_(steps_per_term), budget_(budget) {
    for (std::size_t j = 0; j < masses.size(); ++j) {
      if (!masses[j].is_zero())
        levels_.push_back({field.to_scalar(masses[j]), field.to_scalar(strengths[j])});
    }
    for (const Real& offset : offsets) offsets_.push_back(field.to_scalar(offset));
    totals_.assign(offsets.size(), field.to_scalar(0UL));
  }

  Function enumerate_draws(unsigned long draws) {
    visit_multisets(0, draws, field_.to_scalar(1UL), field_.to_scalar(0UL));
    Function result;
    for (const Scalar& total : totals_) result.push_back(field_.to_real(total));
    return result;
  }

 private:
  struct Level {
    Scalar mass;
    Scalar strength;
  };

  /// Distributes `remaining_draws` among the levels with index >= `first`.
  void visit_multisets(std::size_t first, unsigned long remaining_draws, const Scalar& probability,
                       const Scalar& sum) {
    if (remaining_draws == 0) {
      budget_.charge_steps(steps_per_term_ * static_cast<double>(offsets_.size() + 2));
      for (std::size_t i = 0; i < offsets_.size(); ++i) {
        totals_[i] = totals_[i] + probability / (offsets_[i] + sum);
      }
      return;
    }
    for (std::size_t j = first; j + 1 < levels_.size(); ++j) {
      // After k steps: probability * binomial(left, k) * mass^k.
      Scalar partial_probability = probability;
      for (unsigned long k = 1; k <= remaining_draws; ++k) {
        partial_probability = partial_probability * levels_[j].mass *
                              field_.to_scalar(remaining_draws - k + 1) / field_.to_scalar(k);
        visit_multisets(j + 1, remaining_draws - k, partial_probability,
                        sum + levels_[j].strength * field_.to_scalar(k));
      }
    }
    const Level& last = levels_.back();
    visit_multisets(0, 0, probability * field_.power(last.mass, remaining_draws),
                    sum + last.strength * field_.to_scalar(remaining_draws));
  }

  Field field_;
  double steps_per_term_;
  Budget& budget_;
  std::vector<Level> levels_;
  std::vector<Scalar> offsets_;
  std::vector<Scalar> totals_;
};

}  // namespace

Function enumerate_reciprocals(const Function& masses, const Function& strengths,
                               const Function& offsets, unsigned long draws, Bits bits,
                               Budget& budget) {
  const auto is_rational = [](const Function& f) { return std::ranges::all_of(f, &Real::get_mpq); };
  if (is_rational(masses) && is_rational(strengths) && is_rational(offsets)) {
    const double size = estimate_enumeration_bits(masses, strengths, draws);
    if (size <= static_cast<double>(get_max_exact_size(bits))) {
      return Enumerator(RationalField{bits}, masses, strengths, offsets, 600 + size, budget)
          .enumerate_draws(draws);
    }
  }
  if (contains_germ(masses) || contains_germ(strengths) || contains_germ(offsets) ||
      (bits >= min_symbolic_bits && count_multisets(masses, draws) <= max_symbolic_multisets)) {
    return Enumerator(RealField{bits + 16}, masses, strengths, offsets,
                      10 * bits.get_multiplication_steps(), budget)
        .enumerate_draws(draws);
  }
  return Enumerator(IntervalField{bits + 16}, masses, strengths, offsets,
                    3 * bits.get_multiplication_steps(), budget)
      .enumerate_draws(draws);
}

}  // namespace trilemma
