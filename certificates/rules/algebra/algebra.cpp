#include "certificates/rules/algebra/algebra.hpp"

#include <algorithm>

#include "certificates/rules/algebra/generators.hpp"

namespace trilemma::proof {
namespace {

constexpr long max_paths = 512;
constexpr std::size_t max_splits = 64;
constexpr long floor_case_radius = 2;
constexpr long max_region_generators = 64;

struct ExactQuantity : Quantity {
  explicit ExactQuantity(RationalFunction value) : value(std::move(value)) {}
  RationalFunction value;
};

const RationalFunction& get_rational_function(const Number& x) {
  return static_cast<const ExactQuantity&>(*x).value;
}
Number make_number(RationalFunction value) {
  return std::make_shared<ExactQuantity>(std::move(value));
}

class AlgebraDomain : public NumberDomain {
 public:
  AlgebraDomain(const Claim& claim, const Region& region, Generators generators, long order,
                PathEnumerator& paths, AlgebraOutcome& outcome)
      : NumberDomain(paths),
        claim_(claim),
        region_(region),
        generators_(std::move(generators)),
        order_(order),
        outcome_(outcome) {}

  Numbers get_variable_entries(std::size_t index,
                               const std::function<Number(NodeId)>& /*evaluate*/) override {
    if (!region_.cases.contains(index)) throw CaseSplitRequired{index};
    const VariableCase& choice = region_.cases.at(index);
    long next_generator_index = choice.first_generator;
    const auto take_generator = [&] { return generators_.get_image(next_generator_index++); };
    Numbers entries;
    if (claim_.variables[index].kind == Kind::reward) {
      std::vector<RationalFunction> levels{take_generator()};
      levels[0] = levels[0] - take_generator();
      for (const int level : choice.levels) {
        while (std::ssize(levels) <= level) levels.push_back(levels.back() + take_generator());
        entries.push_back(make_number(levels[level]));
      }
    } else if (claim_.variables[index].kind == Kind::dist) {
      std::vector<RationalFunction> masses(region_.states);
      RationalFunction total;
      for (std::size_t x = 0; x < masses.size(); ++x) {
        if (has_state(choice.members, x)) masses[x] = take_generator();
        total = total + masses[x];
      }
      for (const RationalFunction& mass : masses) entries.push_back(make_number(mass / total));
    } else {
      entries = {make_number(choice.sign == 0 ? choice.value
                                              : take_generator() * choice.sign + choice.value)};
    }
    return entries;
  }

  Number make_arbitrary_positive() override {
    outcome_.used_rounds = true;
    return make_number(generators_.allocate_generator());
  }
  Number make_constant(const Rational& value) override { return make_number(value); }
  std::optional<Rational> try_get_constant(const Number& x) override {
    return get_rational_function(x).is_constant()
               ? std::optional(get_rational_function(x).get_scale())
               : std::nullopt;
  }

  Number negate(const Number& x) override { return make_number(-get_rational_function(x)); }
  Number add(const Number& x, const Number& y) override {
    return make_number(get_rational_function(x) + get_rational_function(y));
  }
  Number multiply(const Number& x, const Number& y) override {
    return make_number(get_rational_function(x) * get_rational_function(y));
  }
  Number power(const Number& x, long exponent) override {
    return make_number(get_rational_function(x).pow(exponent));
  }
  Number abs(const Number& x) override { return has_sign(x, sign::nonnegative) ? x : negate(x); }
  Number max(const Number& x, const Number& y) override {
    return has_sign(subtract(x, y), sign::nonnegative) ? x : y;
  }

  Number exp(const Number& x) override {
    if (get_rational_function(x).get_scale() == 0) return make_constant(1);
    outcome_.used_order = true;
    if (auto product = generators_.try_linear_exp(get_rational_function(x)))
      return make_number(std::move(*product));
    if (has_sign(x, sign::positive))
      return make_number(generators_.compute_positive_exp(get_rational_function(x)));
    if (has_sign(x, sign::nonnegative)) return make_constant(1);
    return make_number(generators_.compute_positive_exp(-get_rational_function(x)).pow(-1));
  }

  Number log(const Number& x) override {
    outcome_.used_order = true;
    if (auto sum = generators_.try_exact_log(get_rational_function(x)))
      return make_number(std::move(*sum));
    // The query records x - 1 as an undecided sign, at which a proof may then split.
    if (order_ > 0) has_sign(subtract(x, make_constant(1)), sign::nonnegative);
    return make_number(generators_.compute_bounded_log(get_rational_function(x)));
  }

  Number floor(const Number& x) override {
    if (get_rational_function(x).is_constant())
      return make_constant(compute_floor(get_rational_function(x).get_scale()));
    if (has_sign(subtract(x, make_constant(-floor_case_radius)), sign::nonnegative)) {
      for (long integer = -floor_case_radius; integer < floor_case_radius; ++integer) {
        if (has_sign(subtract(x, make_constant(integer + 1)), sign::negative))
          return make_constant(integer);
      }
    }
    // Either floor(x) = x - f with 0 < f < 1, or x is an integer.
    return get_paths().choose_branch()
               ? make_number(get_rational_function(x) - generators_.make_value_between(0, 1))
               : x;
  }

 private:
  /// The signs that follow directly from the scale and the factors.
  [[nodiscard]] Signs get_syntactic_signs(const RationalFunction& x) const {
    Signs result{x.get_scale() < 0, x.get_scale() == 0, x.get_scale() > 0};
    for (const auto& [base, exponent] : x.get_factors())
      result = result * get_syntactic_signs(base).pow(exponent);
    return result;
  }

  [[nodiscard]] Signs get_syntactic_signs(const Polynomial& base) const {
    Signs result = base.has_only_positive_terms() ? sign::positive : Signs{};
    for (const auto& [recorded_base, signs] : factor_signs_) {
      if (recorded_base == base) result = result & signs;
    }
    return result;
  }

  Signs compute_signs(const Number& operand, Signs queried_signs) override {
    const RationalFunction& x = get_rational_function(operand);
    Signs result = get_syntactic_signs(x);
    if (!result.is_decisive_for(queried_signs))
      result = result & get_syntactic_signs(x.factorise());
    if (!result.is_decisive_for(queried_signs) && generators_.has_logarithms()) {
      if (const auto exponential = generators_.try_linear_exp(x))
        result = result & get_syntactic_signs(*exponential - 1);
    }
    // x = (x - y) + y = (x + y) - y, for each y whose sign the path assumes. The most recent
    // assumption is the most likely to be relevant.
    for (auto fact = get_undecided_signs().rbegin(); fact != get_undecided_signs().rend(); ++fact) {
      const RationalFunction& y = get_rational_function(fact->number);
      if (!result.is_decisive_for(queried_signs))
        result = result & (get_syntactic_signs(x - y) + fact->signs);
      if (!result.is_decisive_for(queried_signs))
        result = result & (get_syntactic_signs(x + y) + -fact->signs);
    }
    return result;
  }

  /// Records for each factor the signs that, with some signs of its cofactor, give one of `signs`.
  void assume_signs(const Number& operand, Signs signs) override {
    for (const RationalFunction& x :
         {get_rational_function(operand), get_rational_function(operand).factorise()}) {
      for (const auto& [base, exponent] : x.get_factors()) {
        if (base.has_only_positive_terms()) continue;
        const Signs cofactor_signs = get_syntactic_signs(x / RationalFunction(base).pow(exponent));
        const auto is_consistent = [&, exponent = exponent](Signs base_signs) {
          return !(base_signs.pow(exponent) * cofactor_signs & signs).is_empty();
        };
        factor_signs_.emplace_back(
            base, Signs{is_consistent(sign::negative), exponent > 0 && is_consistent(sign::zero),
                        is_consistent(sign::positive)});
      }
    }
  }

  const Claim& claim_;
  const Region& region_;
  Generators generators_;
  long order_;
  AlgebraOutcome& outcome_;
  std::vector<std::pair<Polynomial, Signs>> factor_signs_;
};

AlgebraOutcome evaluate_paths(const Obligations& obligations, const Region& region, Method method,
                              GeneratorLayout& layout, Budget& budget) {
  const auto ring = make_ring(layout.generator_count, budget);
  AlgebraOutcome outcome;
  PathEnumerator paths;
  for (long path_index = 0; path_index < max_paths; ++path_index) {
    AlgebraDomain algebra(obligations.get_claim(), region, {region, method.order, layout, ring},
                          method.order, paths, outcome);
    const PathResult path_result = obligations.evaluate_path(region, method, algebra, budget);
    outcome.hypotheses_met = outcome.hypotheses_met || path_result == PathResult::proved;
    if (path_result == PathResult::undecided) {
      for (const auto& undecided_sign : algebra.get_undecided_signs())
        outcome.undecided_signs.push_back(
            {get_rational_function(undecided_sign.number), undecided_sign.signs});
      return outcome;
    }
    outcome.holds = !paths.advance_path();
    if (outcome.holds) return outcome;
  }
  throw UnsupportedClaim("the undecided comparisons give more than " + std::to_string(max_paths) +
                         " evaluation paths");
}

}  // namespace

AlgebraOutcome try_algebra(const Obligations& obligations, const Region& region, Method method,
                           Budget& budget) {
  if (region.splits.size() > max_splits || region.generator_count > max_region_generators)
    throw UnsupportedClaim("the region has more than " + std::to_string(max_region_generators) +
                           " generators or " + std::to_string(max_splits) + " splits");
  // FLINT packs eight small exponents into a word.
  GeneratorLayout layout{(region.generator_count * 3 / 2 + 8) / 8 * 8};
  while (true) {
    try {
      return evaluate_paths(obligations, region, method, layout, budget);
    } catch (const RestartEvaluation&) {
      // The layout has grown. Its size is bounded, so the loop terminates.
    }
  }
}

}  // namespace trilemma::proof
