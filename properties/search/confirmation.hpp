#pragma once

#include <optional>

#include "properties/search/exact_evaluator.hpp"
#include "properties/search/work_unit.hpp"

/// Confirms a candidate from the double-precision search with the reference interpreter.
namespace trilemma::search {

/// An instance at which the reference interpreter found the conclusion false or undefined.
struct Failure {
  Candidate candidate;
  ExactResult exact_result;
  /// Accepted by the checker.
  std::optional<Verified> verified;
  /// The instance is a root of equations, which `candidate` only approximates.
  bool is_root = false;

  [[nodiscard]] bool is_refutation() const {
    return exact_result.outcome == ExactResult::Outcome::fails;
  }
};

/// The checker's step limit for a failure that the search has confirmed.
inline constexpr std::int64_t certification_steps = 5'000'000'000;

/// Returns `candidate` as a certified failure of the conclusion with index `show`, if the
/// conclusion is false or undefined there by the round of its trial result.
std::optional<Failure> confirm_failure(const Space& space, const ExactEvaluator& exact_evaluator,
                                       std::size_t show, const Candidate& candidate,
                                       Budget& budget);

/// Adds the certificate to `failure`. Returns nullopt if its exact result is neither false nor
/// undefined, or if the checker does not accept it.
std::optional<Failure> certify_failure(const Claim& claim, std::size_t show, Failure failure,
                                       Budget& budget);

/// Returns `candidate` as a certified refutation of the conclusion with index `show`, if it is one.
std::optional<Failure> confirm_refutation(const Space& space, const ExactEvaluator& exact_evaluator,
                                          std::size_t show, const Candidate& candidate,
                                          Budget& budget);

struct Confirmation {
  /// It may be simpler than the input candidate.
  Candidate candidate;
  ExactResult exact_result;
  /// No satisfying value of the `exists` variables was found.
  bool has_no_witness = false;
  /// A search, and not a hint, gave the satisfying value.
  bool has_fitted_choice = false;
  /// False if the deadline or an interrupt ended it early.
  bool is_complete = true;
  std::int64_t steps = 0;
};

class Confirmer {
 public:
  /// `space` and `exact_evaluator` must outlive this object.
  Confirmer(const Space& space, const ExactEvaluator& exact_evaluator);

  /// `steps` is the limit for one exact evaluation of a small game. Thread-safe.
  [[nodiscard]] Confirmation confirm_candidate(const Candidate& candidate, double steps,
                                               Random random,
                                               Budget::Clock::time_point deadline) const;

  /// Evaluates a failure in doubles once, with a low step limit. The claim must have no `exists`
  /// variables. Thread-safe.
  [[nodiscard]] Confirmation confirm_quickly(const Candidate& candidate,
                                             Budget::Clock::time_point deadline) const;

  /// The values of the universal variables at `point`. Those that an `exists` variable precedes
  /// are omitted if `has_no_witness`.
  [[nodiscard]] std::vector<WitnessValue> describe_instance(const Point& point,
                                                            bool has_no_witness) const;

 private:
  [[nodiscard]] EvaluationLimits choose_evaluation_limits(const Candidate& candidate) const;
  [[nodiscard]] ExactResult evaluate_point(const Point& point,
                                           const EvaluationLimits& evaluation_limits,
                                           Budget& budget, double max_steps) const;

  const Space& space_;
  const ExactEvaluator& exact_evaluator_;
  Claim hinted_claim_;
  Space hinted_space_{hinted_claim_};
  ExactEvaluator hinted_evaluator_{hinted_claim_, exact_evaluator_.get_goals()};
};

}  // namespace trilemma::search
