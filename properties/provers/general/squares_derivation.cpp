#include <algorithm>
#include <map>
#include <utility>

#include "properties/provers/general/squares_translation.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

using SignedTerm = SquaresTranslation::Inequality;

/// The products of some inequalities, each with a proof of its sign.
class ProductTable {
 public:
  explicit ProductTable(const std::vector<SignedTerm>& inequalities)
      : inequalities_(inequalities) {}

  const SignedTerm& derive_product(const squares::Factors& factors) {
    if (factors.size() == 1) return inequalities_[factors[0]];
    if (const auto match = products_.find(factors); match != products_.end()) return match->second;
    if (factors.empty()) return products_[factors] = {1, true, infer("logic", {}, {}, make_true())};
    const SignedTerm& left = derive_product({factors.begin(), factors.end() - 1});
    const SignedTerm& right = inequalities_[factors.back()];
    SignedTerm product{left.term * right.term, left.is_strict && right.is_strict, left.proof};
    const Ref sign = make_sign(product.term, product.is_strict);
    if (sign != make_true() && (left.proof == nullptr || sign != left.proof->conclusion)) {
      product.proof = try_infer("combine",
                                {make_number(product.term), make_number(1), make_number(left.term),
                                 make_number(right.term)},
                                {left.proof, right.proof}, sign);
    }
    return products_[factors] = std::move(product);
  }

 private:
  const std::vector<SignedTerm>& inequalities_;
  std::map<squares::Factors, SignedTerm> products_;
};

/// The arguments of `combine` after the goal and its factor, with the proofs of their signs.
struct CombineSummands {
  void add_product(const Polynomial& multiplier, const Polynomial& fact, const Proofs& reasons) {
    arguments.insert(arguments.end(), {make_number(multiplier), make_number(fact)});
    children.insert(children.end(), reasons.begin(), reasons.end());
  }

  Arguments arguments;
  Proofs children;
};

}  // namespace

Proof SquaresTranslation::derive_goal(const squares::Refutation& refutation) const {
  return derive_cases(refutation, inequalities_);
}

Proof SquaresTranslation::derive_cases(const squares::Refutation& refutation,
                                       const std::vector<Inequality>& inequalities) const {
  if (refutation.cases.empty()) return derive_identity(refutation.identity, inequalities);
  const Polynomial test = decode_term(refutation.test);
  Proofs children;
  for (const bool is_positive : {true, false}) {
    const Polynomial term = is_positive ? test : -test;
    const Ref condition = make_sign(term, is_positive);
    std::vector<Inequality> extended = inequalities;
    extended.push_back({term, is_positive, infer("assume", {}, {}, condition)});
    children.push_back(
        discharge(condition, derive_cases(refutation.cases[is_positive ? 0 : 1], extended)));
  }
  return try_infer("logic", {}, children, goal_);
}

Proof SquaresTranslation::derive_identity(const squares::Identity& identity,
                                          const std::vector<Inequality>& inequalities) const {
  // If the negated goal has only a constant multiplier, the rest of the identity is the goal.
  const auto has_goal = [](const squares::WeightedSquare& square) {
    return contains(square.factors, 0);
  };
  const bool is_direct =
      std::ranges::any_of(identity.squares, has_goal) &&
      std::ranges::all_of(identity.squares, [&](const squares::WeightedSquare& square) {
        return !has_goal(square) || (square.factors.size() == 1 && square.base.is_constant());
      });
  ProductTable products(inequalities);
  CombineSummands summands;
  // By their factors, the sums of the squares that are nonnegative by form.
  std::map<squares::Factors, Polynomial> multipliers;
  for (const auto& [factors, weight, encoded_base] : identity.squares) {
    const Polynomial base = decode_term(encoded_base);
    const Polynomial square = base * base;
    if (square.get_sign() != Sign::unknown) {
      multipliers[factors] = multipliers[factors] + weight * square;
      continue;
    }
    const Inequality& product = products.derive_product(factors);
    const Ref zero = make_number(0);
    summands.add_product(
        weight * product.term, square,
        {product.proof, infer("quadratic", {make_number(1), zero, zero, make_number(base)}, {},
                              make_at_least(square))});
  }
  Polynomial goal_multiplier = 1;
  if (is_direct) goal_multiplier = multipliers.extract(squares::Factors{0}).mapped();
  for (const auto& [factors, multiplier] : multipliers) {
    const Inequality& product = products.derive_product(factors);
    // What has its sign by form stays in the remainder.
    if (product.term.get_sign() < (product.is_strict ? Sign::positive : Sign::nonnegative))
      summands.add_product(multiplier, product.term, {product.proof});
  }
  for (std::size_t i = 0; i < equations_.size(); ++i) {
    if (identity.multipliers[i].is_zero()) continue;
    const Polynomial multiplier = decode_term(identity.multipliers[i]);
    const Polynomial product = equations_[i].term * multiplier;
    summands.add_product(
        1, product,
        {try_infer("product", {make_number(equations_[i].term), make_number(multiplier)},
                   equations_[i].bounds, make_at_least(product))});
  }
  summands.arguments.insert(
      summands.arguments.begin(),
      {is_direct ? goal_->args[0] : make_number(0), make_number(goal_multiplier)});
  const Proof proof = try_infer("combine", std::move(summands.arguments), summands.children,
                                is_direct ? goal_ : make_false());
  return is_direct ? proof : restate(discharge(negate(goal_), proof), goal_);
}

}  // namespace trilemma::general
