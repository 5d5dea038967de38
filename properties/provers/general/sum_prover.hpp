#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "properties/provers/general/search.hpp"
#include "properties/provers/general/sum_bodies.hpp"

namespace trilemma::general {

/// The options of the search that rewrite a sum, or bound it state by state. Each option holds a
/// copy of this.
class SumProver {
 public:
  explicit SumProver(Search& search) : search_(&search) {}

  /// Applies every identity of sum_identities.hpp.
  void propose_identities(Context& context, Ref goal, Search::Options& options) const;
  /// Bounds the logarithms in a single or nested sum by a tangent.
  void propose_tangents(Context& context, Ref goal, Search::Options& options) const;
  /// Bounds the body of a nested sum by a fact on two states, or an absolute value by its operand.
  void propose_pair_bounds(Context& context, Ref goal, Search::Options& options) const;

 private:
  /// Proves a formula in the context that has introduced the states of a sum.
  using ProveSummand = std::function<Proof(Context&, Ref)>;

  void add_tangent_option(Context& context, Ref goal, Search::Options& options,
                          const LogarithmicBody& body, const std::vector<Ref>& states) const;
  Proof prove_by_identities(Context& context, Ref goal, Slack slack, int max_count) const;
  /// Proves that the total of `body` over `states`, the next variables of `context`, is at least 0.
  static Proof prove_total(Context& context, const Polynomial& body, std::vector<Ref> states,
                           const ProveSummand& prove_summand);
  /// Proves `goal`, which is gap >= 0, for the gap between `body` and a minorant.
  Proof prove_tangent(Context& context, Ref goal, const LogarithmicBody& body,
                      const Polynomial& gap, Slack slack) const;
  /// Proves `goal` from `bound`, which shows total >= 0, or total > 0 if `is_strict_bound`.
  Proof prove_remainder(Context& context, Ref goal, const Polynomial& total, Proof bound,
                        bool is_strict_bound, Slack slack) const;

  Search* search_;
};

}  // namespace trilemma::general
