#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "properties/search/confirmation.hpp"

/// The strategies for counterexamples that the work units do not reach: roots of equations, extreme
/// values, late rounds, many states, and violations far from a degenerate minimum of the margin.
namespace trilemma::search {

/// A root of the claim's equations at which the reference interpreter found no failure.
struct PassedRoot {
  ExactResult exact_result;
  std::uint64_t solution_hash = 0;
};

struct ExtendedResult {
  std::optional<Failure> refutation;
  std::optional<Failure> undefined_failure;
  std::vector<PassedRoot> passed_roots;
  /// The last round to which some instances were evaluated.
  long horizon = 0;
  /// Set if the conclusion clearly fails in doubles at an instance that could not be certified.
  std::string undecided_reason;
  std::vector<WitnessValue> undecided_instance;
  /// The deadline or an interrupt came before the end of a strategy.
  bool is_interrupted = false;
};

/// The inputs and the output of one strategy. A strategy returns, or throws OutOfBudget.
struct ExtendedContext {
  const Space& space;
  const ExactEvaluator& exact_evaluator;
  /// The conclusion's index, for certificates.
  std::size_t show;
  Random random;
  /// The step limit of `budget`.
  std::int64_t steps;
  Budget budget;
  ExtendedResult& result;

  /// Evaluates `candidate` exactly within `max_steps`, and records a failure. Returns the steps
  /// that this took, which are not charged to `budget`.
  std::int64_t confirm_candidate(const Candidate& candidate, std::int64_t max_steps) const;
  void record_failure(std::optional<Failure> failure) const;
  /// Records that the conclusion seems to fail at `point`, unless there is an earlier reason.
  void record_uncertified_failure(std::string reason, const Point& point) const;
};

/// Returns the findings of the strategies up to the first that refutes the claim. Each gets a fixed
/// fraction of `steps`. `space` must have no `exists` variables.
[[nodiscard]] ExtendedResult run_extended_search(const Space& space,
                                                 const ExactEvaluator& exact_evaluator,
                                                 std::size_t show, Random random,
                                                 std::int64_t steps,
                                                 Budget::Clock::time_point deadline);

}  // namespace trilemma::search
