#include "properties/provers/algebra/pivots.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>

namespace trilemma::proof {
namespace {

using Term = Polynomial::Term;

constexpr long max_pivot_terms = 40;
constexpr long max_sampled_terms = 20'000;
constexpr int sample_count = 400;

std::vector<Term> get_terms(const Polynomial& polynomial) {
  std::vector<Term> terms;
  terms.reserve(static_cast<std::size_t>(polynomial.length()));
  for (long i = 0; i < polynomial.length(); ++i) terms.push_back(polynomial.get_term(i));
  return terms;
}

/// Returns the monomial of `term` without its sign and without `omitted_generator`.
Monomial make_monomial(const Term& term, long omitted_generator) {
  Monomial monomial{abs(term.coefficient).convert_to<long>()};
  for (long g = 0; g < std::ssize(term.exponents); ++g) {
    if (g != omitted_generator) monomial.insert(monomial.end(), term.exponents[g], g);
  }
  return monomial;
}

/// The root of A g - B, where the terms of A and B are all of one sign.
std::optional<Pivot> find_linear_root(const std::vector<Term>& terms, long g) {
  Pivot pivot{g};
  int side = 0;
  for (const Term& term : terms) {
    const int term_side = term.coefficient.sign() * (term.exponents[g] == 1 ? 1 : -1);
    if (term.exponents[g] > 1 || term_side == -side) return std::nullopt;
    side = term_side;
    (term.exponents[g] == 1 ? pivot.denominator : pivot.numerator)
        .push_back(make_monomial(term, g));
  }
  return pivot;
}

/// One Euclidean reduction step: compares the last positive term of a linear form with the last
/// negative one. A constant term is used only if no other term of its sign remains.
Pivot make_euclidean_pivot(const std::vector<Term>& terms) {
  std::array<Monomial, 2> sides;
  for (const Term& term : terms) {
    Monomial& side = sides.at(term.coefficient > 0 ? 0 : 1);
    if (Monomial monomial = make_monomial(term, -1); monomial.size() >= side.size())
      side = std::move(monomial);
  }
  if (sides[0].size() == 1) std::swap(sides[0], sides[1]);
  return {sides[0].at(1), {sides[1]}, {{sides[0][0]}}};
}

bool is_valid_pivot(const std::vector<Term>& terms, const Region& region) {
  return std::all_of(terms.begin(), terms.end(), [&](const Term& term) {
    return abs(term.coefficient) < (1L << 60) &&
           std::all_of(
               term.exponents.begin() + region.generator_count, term.exponents.end(),
               [](unsigned long exponent) { return exponent == 0; });
  });
}

/// A double-precision approximation of a polynomial, used only to estimate its sign.
class DoublePolynomial {
 public:
  explicit DoublePolynomial(const Polynomial& polynomial) {
    for (const Term& term : get_terms(polynomial)) {
      Entry& entry = entries_.emplace_back(Entry{term.coefficient.convert_to<double>()});
      for (std::size_t g = 0; g < term.exponents.size(); ++g) {
        if (term.exponents[g] > 0) entry.powers.emplace_back(g, term.exponents[g]);
      }
    }
  }

  /// Evaluates at the exponentials of `logarithms`. Near a zero, every sign is possible.
  [[nodiscard]] Signs estimate_signs(const std::vector<double>& logarithms) const {
    double sum = 0;
    double absolute_sum = 0;
    for (const auto& [coefficient, powers] : entries_) {
      double exponent = 0;
      for (const auto& [g, power] : powers) exponent += power * logarithms[g];
      const double value = coefficient * std::exp(exponent);
      sum += value;
      absolute_sum += std::abs(value);
    }
    if (!(std::abs(sum) > 1e-10 * absolute_sum)) return {};
    return sum > 0 ? sign::positive : sign::negative;
  }

 private:
  struct Entry {
    double coefficient = 0;
    std::vector<std::pair<std::size_t, double>> powers;
  };
  std::vector<Entry> entries_;
};

}  // namespace

std::vector<Pivot> find_pivots(const RationalFunction& expression, const Region& region,
                               bool prefer_linear) {
  std::vector<Pivot> pivots;
  const RationalFunction factored = expression.factorise();
  for (const auto& [base, exponent] : factored.get_factors()) {
    if (base.has_only_positive_terms() || base.length() > max_pivot_terms) continue;
    const std::vector<Term> terms = get_terms(base);
    if (!is_valid_pivot(terms, region)) continue;
    const std::size_t initial_count = pivots.size();
    if (prefer_linear && base.get_degree() == 1) pivots.push_back(make_euclidean_pivot(terms));
    for (long g = region.generator_count - 1; g >= 0 && pivots.size() == initial_count; --g) {
      if (auto root = find_linear_root(terms, g)) pivots.push_back(std::move(*root));
    }
    if (pivots.size() == initial_count && base.get_degree() == 1)
      pivots.push_back(make_euclidean_pivot(terms));
  }
  return pivots;
}

std::vector<Pivot> find_ordering_pivots(const Claim& claim, const Region& region) {
  std::vector<Pivot> pivots;
  std::vector<long> numbers;
  const auto add_pairwise_pivots = [&pivots](const std::vector<long>& group) {
    for (std::size_t i = 0; i < group.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) pivots.push_back({group[i], {{1, group[j]}}, {{1}}});
    }
  };
  for (const auto& [index, choice] : region.cases) {
    std::vector<long> group;
    const Kind kind = claim.variables[index].kind;
    if (kind == Kind::dist) {
      for (int i = 0; i < std::popcount(choice.members); ++i)
        group.push_back(choice.first_generator + i);
    } else if (kind == Kind::reward) {
      const int max_level = *std::max_element(choice.levels.begin(), choice.levels.end());
      for (int i = max_level > 1 ? 2 : 0; i < 2 + max_level; ++i)
        group.push_back(choice.first_generator + i);
    } else if (choice.sign != 0) {
      numbers.push_back(choice.first_generator);
      pivots.push_back({choice.first_generator, {{1}}, {{1}}});
    }
    add_pairwise_pivots(group);
  }
  add_pairwise_pivots(numbers);
  return pivots;
}

bool has_numeric_counterexample(const AlgebraOutcome& outcome, Budget& budget) {
  std::vector<std::vector<std::pair<DoublePolynomial, long>>> approximations;
  long term_count = 0;
  std::size_t generator_count = 0;
  for (const auto& undecided_sign : outcome.undecided_signs) {
    approximations.emplace_back();
    for (const auto& [base, exponent] : undecided_sign.number.get_factors()) {
      if (base.has_only_positive_terms()) continue;
      // Splitting a polynomial with more than max_sampled_terms terms would be too expensive.
      term_count += base.length();
      if (term_count > max_sampled_terms) return true;
      approximations.back().emplace_back(DoublePolynomial(base), exponent);
      generator_count = base.get_term(0).exponents.size();
    }
  }
  std::minstd_rand random;
  std::vector<double> logarithms(generator_count);
  for (int sample = 0; sample < sample_count; ++sample) {
    budget.charge_steps(30 * static_cast<double>(term_count));
    const double scale = 1 + sample % 8;
    for (double& entry : logarithms)
      entry = scale * (static_cast<double>(random() % 2001) / 1000 - 1);
    bool all_match = true;
    for (std::size_t i = 0; i < approximations.size() && all_match; ++i) {
      const Rational& constant = outcome.undecided_signs[i].number.get_scale();
      Signs signs{constant < 0, constant == 0, constant > 0};
      for (const auto& [approximation, exponent] : approximations[i])
        signs = signs * approximation.estimate_signs(logarithms).pow(exponent);
      all_match = signs.is_subset_of(outcome.undecided_signs[i].signs);
    }
    if (all_match) return true;
  }
  return false;
}

double compute_sign_mixture(const AlgebraOutcome& outcome) {
  if (outcome.holds) return 0;
  double score = 0.01;
  if (outcome.undecided_signs.empty()) return 1;
  for (const auto& factor : outcome.undecided_signs.back().number.get_factors()) {
    if (factor.base.has_only_positive_terms()) continue;
    if (factor.base.length() > max_sampled_terms) return 1;
    std::array<double, 2> weights{};
    for (const Term& term : get_terms(factor.base))
      weights.at(term.coefficient > 0 ? 0 : 1) += std::abs(term.coefficient.convert_to<double>());
    score += std::min(weights[0], weights[1]) / (weights[0] + weights[1]);
  }
  return std::min(score, 1.0);
}

}  // namespace trilemma::proof
