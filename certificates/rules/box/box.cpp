#include "certificates/rules/box/box.hpp"

#include <bit>

namespace trilemma::proof {
namespace {

/// Endpoints in [0, 1] that are multiples of this width have an exact sum.
constexpr double min_side_width = 0x1p-50;
constexpr long max_paths = 256;

/// A number on a box. In addition to its jet, it may be represented as `ratio` times a positive
/// `base`, or as log(base) plus `ratio`. That bounds q log(q / p) on a box that reaches a mass of
/// 0.
struct EnclosedQuantity : Quantity {
  explicit EnclosedQuantity(Jet&& jet) : jet(std::move(jet)) {}
  Jet jet;
  Number base;
  Range ratio{1, 1};
  bool is_logarithm = false;
};

const EnclosedQuantity& get_enclosed_quantity(const Number& x) {
  return static_cast<const EnclosedQuantity&>(*x);
}
const Jet& get_jet(const Number& x) { return get_enclosed_quantity(x).jet; }
bool is_one(const Number& x) { return get_jet(x).value.lo == 1 && get_jet(x).value.hi == 1; }

/// Decomposes a positive `x` that approaches 0 as base * ratio. The default base is `x` itself.
std::pair<Number, Range> get_base_and_ratio(const Number& x) {
  if (get_enclosed_quantity(x).base && !get_enclosed_quantity(x).is_logarithm)
    return {get_enclosed_quantity(x).base, get_enclosed_quantity(x).ratio};
  const bool approaches_zero = get_jet(x).signs == sign::positive && get_jet(x).value.lo <= 0;
  return {approaches_zero ? x : nullptr, {1, 1}};
}

}  // namespace

class BoxParametrisation::BoxDomain : public NumberDomain {
 public:
  BoxDomain(const BoxParametrisation& chart, const Box& box, PathEnumerator& paths, Budget& budget,
            BoxForm form)
      : NumberDomain(paths), chart_(chart), box_(box), budget_(budget), form_(form) {}

  Numbers get_variable_entries(std::size_t index,
                               const std::function<Number(NodeId)>& evaluate) override {
    const Variable& variable = chart_.obligations_.get_claim().variables[index];
    const auto choice = chart_.region_.cases.find(index);
    const bool has_case = choice != chart_.region_.cases.end();
    if (variable.kind == Kind::reward || variable.kind == Kind::real)
      return make_range_entries(index, variable, evaluate);
    if (!has_case) throw CaseSplitRequired{index};
    if (variable.kind == Kind::dist) return make_distribution(index, choice->second.members);
    return choice->second.sign == 0 ? Numbers{make_constant(choice->second.value)}
                                    : make_range_entries(index, variable, evaluate);
  }

  Number make_arbitrary_positive() override {
    throw UnsupportedClaim("boxes do not cover 'forall t'");
  }
  Number make_constant(const Rational& value) override {
    return make_quantity(Jet::make_constant(Range::enclose_rational(value)));
  }
  std::optional<Rational> try_get_constant(const Number& x) override {
    const Range value = get_jet(x).value;
    return value.lo == value.hi ? std::optional(Rational(value.lo)) : std::nullopt;
  }

  Number negate(const Number& x) override { return make_quantity(-get_jet(x)); }
  Number add(const Number& x, const Number& y) override {
    if (get_jet(x).value.is_zero()) return y;
    return get_jet(y).value.is_zero() ? x : make_quantity(get_jet(x) + get_jet(y));
  }

  Number multiply(const Number& x, const Number& y) override {
    if (form_ == BoxForm::taylor && (is_one(x) || is_one(y))) return is_one(x) ? y : x;
    auto product = make_quantity(get_jet(x) * get_jet(y));
    for (const auto& [a, b] : {std::pair{&x, &y}, {&y, &x}}) {
      const auto [base, ratio] = get_base_and_ratio(*a);
      if (!base || product->base) continue;
      const EnclosedQuantity& other = get_enclosed_quantity(*b);
      if (other.is_logarithm && other.base == base) {
        const Range mass = get_jet(base).value;
        narrow_range(*product, ratio * (x_log_x(mass) + mass * other.ratio));
      } else {
        product->base = base;
        product->ratio = ratio * other.jet.value;
      }
    }
    return product;
  }

  Number divide(const Number& x, const Number& y) override {
    const auto [base, ratio] = get_base_and_ratio(x);
    const auto [other_base, other_ratio] = get_base_and_ratio(y);
    if (!base || base != other_base) return NumberDomain::divide(x, y);
    auto quotient = make_quantity(get_jet(x) * pow(get_jet(y), -1));
    narrow_range(*quotient, ratio * reciprocal(other_ratio));
    return quotient;
  }

  Number power(const Number& x, long exponent) override {
    return exponent == 1 ? x : make_quantity(pow(get_jet(x), exponent));
  }
  Number exp(const Number& x) override {
    if (get_jet(x).value.is_zero()) return make_constant(1);
    budget_.charge_steps(2000);
    return make_quantity(proof::exp(get_jet(x)));
  }
  Number log(const Number& x) override {
    budget_.charge_steps(3000);
    auto logarithm = make_quantity(proof::log(get_jet(x)));
    if (const auto [base, ratio] = get_base_and_ratio(x); base) {
      logarithm->base = base;
      logarithm->ratio = proof::log(ratio);
      logarithm->is_logarithm = true;
    }
    return logarithm;
  }
  Number floor(const Number& x) override { return make_quantity(proof::floor(get_jet(x))); }
  Number abs(const Number& x) override { return make_quantity(proof::abs(get_jet(x))); }
  Number max(const Number& x, const Number& y) override {
    const Signs difference_signs = get_jet(subtract(x, y)).signs;
    if (!difference_signs.negative) return x;
    return difference_signs.positive ? make_quantity(proof::max(get_jet(x), get_jet(y))) : y;
  }

 private:
  Signs compute_signs(const Number& x, Signs /*queried_signs*/) override {
    return get_jet(x).signs;
  }
  /// Ignored: the mean value theorem cannot use a sign that holds on only a part of the box.
  void assume_signs(const Number& /*x*/, Signs /*signs*/) override {}

  std::shared_ptr<EnclosedQuantity> make_quantity(Jet&& jet) {
    budget_.charge_steps(
        static_cast<double>(150 + 40 * jet.axis_count + 6 * jet.model.coefficients.size()));
    return std::make_shared<EnclosedQuantity>(std::move(jet));
  }

  static void narrow_range(EnclosedQuantity& x, Range bound) {
    x.jet.value = intersect(x.jet.value, bound);
    x.jet.tighten_enclosure();
  }

  [[nodiscard]] Jet make_coordinate(std::size_t axis) const {
    return Jet::make_coordinate(axis, box_.sides.at(axis),
                                form_ == BoxForm::taylor ? box_.sides.size() : 0);
  }

  Numbers make_distribution(std::size_t index, StateMask support) {
    std::size_t axis = chart_.first_axis_.at(index);
    Numbers masses;
    Number remaining_mass = make_constant(1);
    for (std::size_t x = 0; x < static_cast<std::size_t>(chart_.region_.states); ++x) {
      if (!has_state(support, x) || support >> x == 1) {
        masses.push_back(has_state(support, x) ? remaining_mass : make_constant(0));
        continue;
      }
      Jet coordinate_jet = make_coordinate(axis++);
      Jet complement = Jet::make_constant({1, 1}) + -coordinate_jet;
      coordinate_jet.signs = complement.signs = sign::positive;
      masses.push_back(make_quantity(get_jet(remaining_mass) * coordinate_jet));
      remaining_mass = make_quantity(get_jet(remaining_mass) * complement);
    }
    return masses;
  }

  Numbers make_range_entries(std::size_t index, const Variable& variable,
                             const std::function<Number(NodeId)>& evaluate) {
    const Jet unbounded_jet{Range::make_unbounded(), {}, Range::make_unbounded()};
    const Jet lower = variable.lower ? get_jet(evaluate(variable.lower->value)) : unbounded_jet;
    const Jet upper = variable.upper ? get_jet(evaluate(variable.upper->value)) : unbounded_jet;
    const auto first = chart_.first_axis_.find(index);
    Numbers entries;
    for (int x = 0; x < (variable.kind == Kind::reward ? chart_.region_.states : 1); ++x) {
      if (first == chart_.first_axis_.end()) {
        const Range value = intersect({lower.value.lo, HUGE_VAL}, {-HUGE_VAL, upper.value.hi});
        entries.push_back(make_quantity({value, value.get_signs(), Range::make_unbounded()}));
        continue;
      }
      Jet coordinate_jet = make_coordinate(first->second + x);
      if (variable.lower->open) coordinate_jet.signs = sign::positive;
      auto entry = make_quantity(lower + coordinate_jet * (upper + -lower));
      narrow_range(*entry, hull(lower.value, upper.value));
      entries.push_back(entry);
    }
    return entries;
  }

  const BoxParametrisation& chart_;
  const Box& box_;
  Budget& budget_;
  BoxForm form_;
};

std::array<Box, 2> Box::bisect_axis(std::size_t axis) const {
  if (axis >= sides.size() || sides[axis].hi - sides[axis].lo <= min_side_width)
    throw UnsupportedClaim("a box cannot be bisected on axis " + std::to_string(axis));
  std::array<Box, 2> sub_boxes{*this, *this};
  sub_boxes[0].sides[axis].hi = sub_boxes[1].sides[axis].lo = (sides[axis].lo + sides[axis].hi) / 2;
  return sub_boxes;
}

BoxParametrisation::BoxParametrisation(const Obligations& obligations, const Region& region)
    : obligations_(obligations), region_(region) {
  const std::vector<Variable>& variables = obligations.get_claim().variables;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Variable& variable = variables[i];
    const auto choice = region.cases.find(i);
    const bool has_case = choice != region.cases.end();
    for (const auto& endpoint : {variable.lower, variable.upper}) {
      if (endpoint && is_universal(variable) &&
          obligations.get_claim().depends_on(endpoint->value, variable))
        throw UnsupportedClaim("the range of " + variable.name + " depends on itself");
    }
    const bool is_varying = variable.kind == Kind::real || variable.kind == Kind::reward ||
                            (has_case && choice->second.sign != 0);
    if (variable.kind == Kind::dist && has_case) {
      first_axis_[i] = axis_count_;
      axis_count_ += std::popcount(choice->second.members) - 1;
    } else if (is_varying && is_universal(variable) && variable.lower && variable.upper) {
      first_axis_[i] = axis_count_;
      axis_count_ += variable.kind == Kind::reward ? region.states : 1;
    }
  }
  if (axis_count_ > max_axes)
    throw UnsupportedClaim("a box has more than " + std::to_string(max_axes) + " axes");
}

BoxOutcome BoxParametrisation::try_box(const Box& box, Budget& budget, BoxForm form) const {
  PathEnumerator paths;
  BoxOutcome outcome;
  for (long path_count = 1; !outcome.holds; ++path_count) {
    BoxDomain number_domain(*this, box, paths, budget, form);
    const auto& signs = number_domain.get_undecided_signs();
    PathResult path_result = PathResult::undecided;
    try {
      path_result = obligations_.evaluate_path(region_, {}, number_domain, budget);
    } catch (const UnsupportedClaim&) {
      // A narrower enclosure may show that the base of a root is not negative.
      if (signs.empty() || signs.back().signs != sign::negative) throw;
    }
    outcome.hypotheses_met = outcome.hypotheses_met || path_result == PathResult::proved;
    if (path_result == PathResult::undecided || path_count > max_paths) {
      if (form == BoxForm::mean_value) return try_box(box, budget, BoxForm::taylor);
      for (const auto& entry : signs) outcome.undecided_signs.push_back(get_jet(entry.number));
      break;
    }
    outcome.holds = !paths.advance_path();
  }
  return outcome;
}

}  // namespace trilemma::proof
