#include <array>
#include <cmath>

#include "properties/provers/general/scalar_prover.hpp"
#include "properties/provers/general/search.hpp"

namespace trilemma::general {
namespace {

/// The slack that each option of a stage costs, in order.
constexpr std::array<Slack, 15> option_costs{0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3};
/// An option may expand base_work * 2^slack goals, and this share of what its parent has left.
constexpr double base_work = 12;
constexpr double work_share = 0.7;

}  // namespace

Proof Search::try_options(Context& context, Ref goal, Slack slack) {
  using Proposer = std::function<void(Search&, Context&, Ref, Options&)>;
  const auto bind_scalar = [](auto propose, bool flag) -> Proposer {
    return [=](Search& search, Context& scope, Ref formula, Options& result) {
      (ScalarProver::get_instance(search).*propose)(scope, formula, result, flag);
    };
  };
  static const std::vector<std::vector<Proposer>> stages{
      {&Search::propose_lemmas},
      {bind_scalar(&ScalarProver::propose_univariate, true)},
      {&Search::propose_large_pools, &Search::propose_divisions<true>},

      {&Search::propose_step_cases, &Search::propose_structure},
      {bind_scalar(&ScalarProver::propose_univariate, false), &Search::propose_squares,
       bind_scalar(&ScalarProver::propose_multivariate, true)},
      {&Search::propose_single_sums<false>, &Search::propose_tangent_sums,
       &Search::propose_double_sums<false>, &Search::propose_shifted_sums<false>},
      {&Search::propose_divisions<false>},
      {&Search::propose_single_sums<true>, &Search::propose_double_sums<true>,
       &Search::propose_shifted_sums<true>},
      {bind_scalar(&ScalarProver::propose_multivariate, false)},
      {&Search::propose_splits},
      {&Search::propose_quadratics},
      {&Search::propose_induction}};
  GoalState& state = get_state(context, goal);
  state.stages.resize(stages.size());
  bool has_alternative = false;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    Stage& stage = state.stages[i];
    const Slack offset = has_alternative ? 1 : 0;
    for (std::size_t j = 0;
         j < option_costs.size() && option_costs[j] + offset <= slack && work_ <= work_limit_;
         ++j) {
      while (stage.options.size() <= j && stage.proposer_count < stages[i].size()) {
        check_step_limit();
        try {
          stages[i][stage.proposer_count](*this, context, goal, stage.options);
        } catch (const UnsupportedClaim&) {
          // A term grew past a limit; the options so far remain.
        }
        ++stage.proposer_count;
      }
      if (stage.options.size() <= j) break;
      has_alternative = true;
      if (const Proof proof = try_option(stage.options[j], slack - option_costs[j] - offset))
        return proof;
    }
  }
  return nullptr;
}

Proof Search::try_option(const Option& option, Slack slack) {
  const double share = std::min(std::ldexp(base_work, slack),
                                std::max(base_work, work_share * (work_limit_ - work_)));
  const ScopedValue limit(work_limit_, std::min(work_limit_, work_ + share));
  try {
    return option(slack);
  } catch (const UnsupportedClaim&) {
    return nullptr;
  }
}

}  // namespace trilemma::general
