#include "properties/search/extended_search.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <string_view>
#include <utility>

#include "core/runtime/parallel.hpp"
#include "properties/sampling/exact_point.hpp"
#include "properties/search/deflation.hpp"
#include "properties/search/extreme_values.hpp"
#include "properties/search/late_rounds.hpp"
#include "properties/search/many_states.hpp"
#include "properties/search/root_search.hpp"

namespace trilemma::search {
namespace {

struct ExtendedStrategy {
  std::string_view name;
  void (*run_search)(ExtendedContext&);
  double step_fraction;
};

/// In order of their usual cost. Most claims use a small part of each limit.
constexpr std::array<ExtendedStrategy, 5> extended_strategies{
    {{"roots", search_roots, 0.15},
     {"extreme values", search_extreme_values, 0.06},
     {"late rounds", search_late_rounds, 0.1},
     {"many states", search_many_states, 0.25},
     {"deflation", search_with_deflation, 0.5}}};

/// The findings of earlier strategies take precedence.
void append_result(ExtendedResult part, ExtendedResult& total) {
  total.refutation = std::move(part.refutation);
  if (!total.undefined_failure) total.undefined_failure = std::move(part.undefined_failure);
  std::ranges::move(part.passed_roots, std::back_inserter(total.passed_roots));
  total.horizon = std::max(total.horizon, part.horizon);
  total.is_interrupted = total.is_interrupted || part.is_interrupted;
  if (!total.undecided_reason.empty()) return;
  total.undecided_reason = std::move(part.undecided_reason);
  total.undecided_instance = std::move(part.undecided_instance);
}

}  // namespace

std::int64_t ExtendedContext::confirm_candidate(const Candidate& candidate,
                                                std::int64_t max_steps) const {
  Budget evaluation_budget(max_steps, budget.get_deadline());
  record_failure(confirm_failure(space, exact_evaluator, show, candidate, evaluation_budget));
  return evaluation_budget.get_charged_steps();
}

void ExtendedContext::record_failure(std::optional<Failure> failure) const {
  if (!failure) return;
  std::optional<Failure>& target =
      failure->is_refutation() ? result.refutation : result.undefined_failure;
  if (!target) target = std::move(failure);
}

void ExtendedContext::record_uncertified_failure(std::string reason, const Point& point) const {
  if (!result.undecided_reason.empty()) return;
  result.undecided_reason = std::move(reason);
  result.undecided_instance = describe_point(space, point, point.variables.size());
}

ExtendedResult run_extended_search(const Space& space, const ExactEvaluator& exact_evaluator,
                                   std::size_t show, Random random, std::int64_t steps,
                                   Budget::Clock::time_point deadline) {
  std::array<ExtendedResult, extended_strategies.size()> parts;
  const std::size_t refuting_index = find_first_index(parts.size(), [&](std::size_t index) {
    const ExtendedStrategy& strategy = extended_strategies[index];
    const auto strategy_steps =
        static_cast<std::int64_t>(strategy.step_fraction * static_cast<double>(steps));
    ExtendedContext context{space,          exact_evaluator,
                            show,           random.fork_stream(strategy.name),
                            strategy_steps, Budget(strategy_steps, deadline),
                            parts[index]};
    try {
      strategy.run_search(context);
    } catch (const OutOfBudget&) {
      // Each strategy has its own budget.
    }
    parts[index].is_interrupted = !parts[index].refutation && context.budget.is_expired();
    return parts[index].refutation.has_value();
  });
  ExtendedResult result;
  for (std::size_t index = 0; index < parts.size() && index <= refuting_index; ++index)
    append_result(std::move(parts[index]), result);
  return result;
}

}  // namespace trilemma::search
