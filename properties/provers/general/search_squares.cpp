#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "properties/provers/general/search.hpp"
#include "properties/provers/general/squares_translation.hpp"
#include "properties/provers/general/term_analysis.hpp"
#include "properties/provers/squares/refutation_search.hpp"

namespace trilemma::general {
namespace {

/// The limits on one program, at once, for an outermost algebraic goal and for any other.
constexpr double outermost_program_steps = 4e6;
constexpr double inner_program_steps = 3e5;
/// For an algebraic goal, each unit of slack multiplies the limit by this.
constexpr double program_steps_growth = 5;
/// On a box, subdivision is usually cheaper than a large program, so that needs this much more
/// slack.
constexpr Slack box_slack_cost = 4;
/// One call may take the steps of this many programs.
constexpr double programs_per_call = 4;
/// Once inner goals have used this many steps and this share of all steps, their limit is the
/// least.
constexpr double base_inner_steps = 2e6;
constexpr double inner_step_share = 0.04;
constexpr double least_program_steps = 4e4;
/// The greatest number of summands in a goal that is not algebraic.
constexpr std::size_t max_abstracted_goal_size = 40;

}  // namespace

struct SquaresCache {
  /// By SquaresTranslation::list_formulas, which is the same in many contexts.
  std::map<std::vector<Ref>, squares::RefutationSearch> searches;
  double inner_steps = 0;
};

void Search::propose_squares(Context& context, Ref goal, Options& options) {
  const bool is_algebraic_goal = is_algebraic(goal->get_operand());
  if (!is_algebraic_goal && goal->get_operand().size() > max_abstracted_goal_size) return;
  const auto has_own_search = [&](Ref outer) {
    if (outer == nullptr || outer == goal || !is_algebraic(outer->get_operand())) return false;
    for (const Context* scope = &context; scope != nullptr; scope = scope->get_parent()) {
      const auto& goals = states_[scope].goals;
      if (const auto match = goals.find(outer); match != goals.end() && match->second.is_expanded)
        return true;
    }
    return false;
  };
  const bool is_outermost =
      is_algebraic_goal && std::ranges::none_of(active_goals_, has_own_search);
  if (squares_cache_ == nullptr) squares_cache_ = std::make_shared<SquaresCache>();
  SquaresCache& cache = *squares_cache_;
  const auto translation = std::make_shared<SquaresTranslation>(
      context, goal, [&](Ref premise) { return prove(context, premise, 1); });
  const auto start_steps = static_cast<double>(squares::get_charged_work());
  std::vector<Ref> key = translation->list_formulas();
  auto entry = cache.searches.find(key);
  if (entry == cache.searches.end())
    entry = cache.searches.try_emplace(std::move(key), translation->make_system()).first;
  squares::RefutationSearch& search = entry->second;
  const auto find_proof = [translation, &search](double max_steps) -> Proof {
    const auto now = static_cast<double>(squares::get_charged_work());
    const double remaining_steps = static_cast<double>(Workspace::get_current().step_limit) - now;
    const auto& refutation = search.find_refutation(
        {max_steps, now + std::min(programs_per_call * max_steps, remaining_steps / 2)});
    return refutation ? translation->derive_goal(*refutation) : nullptr;
  };
  const auto has_inner_budget = [&cache] {
    return cache.inner_steps <
           base_inner_steps + inner_step_share * static_cast<double>(squares::get_charged_work());
  };
  // An option costs the later stages slack, so small programs are solved before one is proposed.
  const double inner_limit = has_inner_budget() ? inner_program_steps : least_program_steps;
  const Proof proof = find_proof(is_outermost ? outermost_program_steps : inner_limit);
  if (proof != nullptr) {
    options.emplace_back([proof](Slack) { return proof; });
    return;
  }
  if (!is_outermost)
    cache.inner_steps += static_cast<double>(squares::get_charged_work()) - start_steps;
  if (!is_algebraic_goal) return;
  if (const Ref test = translation->get_open_test()) {
    options.emplace_back(
        [=, this, &context](Slack slack) { return prove_by_cases(context, goal, test, slack); });
    return;
  }
  if (search.is_satisfiable()) return;
  const Slack slack_cost = search.is_box_bounded() ? box_slack_cost : 0;
  options.emplace_back([=, &cache](Slack slack) -> Proof {
    check_step_limit();
    if (slack < slack_cost) return nullptr;
    const double growth = std::pow(program_steps_growth, slack - slack_cost);
    if (is_outermost) return find_proof(outermost_program_steps * growth);
    if (!has_inner_budget()) return nullptr;
    const std::int64_t first_step = squares::get_charged_work();
    const Proof result = find_proof(inner_program_steps * growth);
    cache.inner_steps += static_cast<double>(squares::get_charged_work() - first_step);
    return result;
  });
}

}  // namespace trilemma::general
