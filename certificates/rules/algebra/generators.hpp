#pragma once

#include <map>
#include <optional>
#include <vector>

#include "certificates/arithmetic/rational_function.hpp"
#include "certificates/rules/region/region.hpp"

namespace trilemma::proof {

/// Parameters that must be fixed before an evaluation starts. They are found by restarting it.
struct GeneratorLayout {
  long generator_count = 0;
  /// exp(g / root) is a rational function, for the generator g of that index. The default is 1.
  std::map<long, long> roots;
};

/// Thrown once the layout has been enlarged, to start the evaluation again.
struct RestartEvaluation {};

/// The generators of one path: those of the region, and additional ones for terms that are not
/// rational in them. At each point of the region, some positive values of all generators make every
/// result exact.
class Generators {
 public:
  Generators(const Region& region, long order, GeneratorLayout& layout, std::shared_ptr<Ring> ring);

  /// The image of the region's generator `index` under the substitutions of the region's splits.
  [[nodiscard]] const RationalFunction& get_image(long index) const { return images_.at(index); }
  RationalFunction allocate_generator();
  /// A value strictly between `a` and `b`, or equal to them if a = b.
  RationalFunction make_value_between(const RationalFunction& a, const RationalFunction& b);

  /// For a positive x.
  RationalFunction compute_positive_exp(const RationalFunction& x);
  /// Empty unless x is linear in the generators, with coefficients within `max_power` and
  /// `max_root`.
  std::optional<RationalFunction> try_linear_exp(const RationalFunction& x);
  /// Empty unless x is syntactically positive and a product of known exponentials. At order 0,
  /// missing factors get new generators.
  std::optional<RationalFunction> try_exact_log(const RationalFunction& x);
  /// For a positive x.
  RationalFunction compute_bounded_log(const RationalFunction& x);
  /// Whether try_exact_log() has allocated generators.
  [[nodiscard]] bool has_logarithms() const { return has_logarithms_; }

 private:
  using MemoTable = std::vector<std::pair<RationalFunction, RationalFunction>>;

  [[nodiscard]] RationalFunction make_generator(long index) const;
  [[nodiscard]] RationalFunction sum_monomials(const std::vector<Monomial>& monomials) const;
  void apply_split(const Split& split);
  /// exp(g / root).
  RationalFunction get_generator_exp(long index);
  /// For a positive polynomial or an integer above 1.
  RationalFunction make_logarithm(const RationalFunction& x);

  long order_;
  GeneratorLayout& layout_;
  std::shared_ptr<Ring> ring_;
  long used_count_;
  std::vector<RationalFunction> images_;
  std::map<long, RationalFunction> generator_exps_;
  MemoTable exponentials_;
  MemoTable logarithms_;
  bool has_logarithms_ = false;
};

}  // namespace trilemma::proof
