#pragma once

#include "core/exact/kernel.hpp"
#include "core/language/operations.hpp"

namespace trilemma {

/// The arguments of `H`, `curate` or `best_of`. `masses` is normalised.
struct CurationArguments {
  const Function& masses;
  const Function& reward;
  const Real& pool;

  [[nodiscard]] bool has_germ() const;
};

/// The value of `op`, which is Op::weight, Op::curate or Op::best_of, if an argument is a germ.
[[nodiscard]] Function compute_germ_curation(Op op, const CurationArguments& arguments, Bits bits,
                                             WeightMethod weight_method, Budget& budget);

/// binomial_cdf(n, v, k), also if an argument is a germ.
[[nodiscard]] Real compute_germ_binomial_cdf(const Real& n, const Real& v, const Real& k,
                                             Budget& budget);

}  // namespace trilemma
