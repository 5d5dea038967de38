#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "certificates/check/checker.hpp"
#include "core/exact/instance.hpp"
#include "properties/search/agreement.hpp"
#include "properties/search/coverage.hpp"

namespace trilemma::search {

/// The reference interpreter's result for one instance.
struct ExactResult {
  enum class Outcome : std::uint8_t {
    fails,
    undefined,
    /// It fails at the large pools that were evaluated, but not certainly at all larger ones.
    fails_at_some_pools,
    holds,
    /// It was not seen to fail: it held to the horizon, or its sides agree (see Agreement).
    passes,
    rejected,
    undecided,
  };

  Outcome outcome = Outcome::undecided;
  /// The data with which the checker reproduces the outcome. The witness is left empty.
  InstanceProof proof;
  /// The instance, with each large pool at the threshold from which the outcome holds.
  Instance instance;
  /// The hypothesis that was not met.
  std::optional<std::size_t> hypothesis;
  Agreement agreement;
  /// Of a pass: the guards that the instance met, and whether it reached no comparison.
  GuardMask guards;
  bool is_trivial = false;

  [[nodiscard]] bool is_pass() const {
    return outcome == Outcome::holds || outcome == Outcome::passes;
  }
};

struct EvaluationLimits {
  long horizon = 16;
  /// Precision increases from `min_bits` to `max_bits` until the instance is decided.
  Bits min_bits{64};
  Bits max_bits{1152};
  /// The last round at which a long-run rule is tried.
  long last_round = 3000;
  /// Also searches for rules that would turn a pass of `forall t` into a proof.
  bool prove = false;
  /// If false, an instance with large pools that growth forms do not decide is left undecided.
  bool tries_expansions = true;
};

/// Decides instances exactly, raising the precision and finding facts about loops as needed.
class ExactEvaluator {
 public:
  /// `goals` are the conclusions that must all hold. `claim` must outlive this object.
  ExactEvaluator(const Claim& claim, std::vector<NodeId> goals);

  /// Returns `undecided` if `budget` is exhausted.
  [[nodiscard]] ExactResult evaluate_exactly(const Instance& instance,
                                             const EvaluationLimits& evaluation_limits,
                                             Budget& budget) const;

  /// Evaluates at the root that `root` encloses around `centre`. Returns `undecided` if the checker
  /// rejects that enclosure. Throws OutOfBudget.
  [[nodiscard]] ExactResult evaluate_at_root(const Instance& centre, const RootProof& root,
                                             long horizon, Budget& budget) const;

  /// Returns the same failure with the earliest round and the minimum large-pool threshold that
  /// reproduce it.
  [[nodiscard]] ExactResult simplify_failure(ExactResult failure, Budget& budget) const;

  [[nodiscard]] const Claim& get_claim() const { return claim_; }
  [[nodiscard]] const std::vector<NodeId>& get_goals() const { return goals_; }
  [[nodiscard]] const Coverage& get_coverage() const { return coverage_; }
  /// Whether a goal has a bare `forall t`, so that a horizon matters.
  [[nodiscard]] bool has_round_quantifier() const;

 private:
  [[nodiscard]] ExactResult evaluate_at_increasing_precision(
      const Instance& instance, bool unbounded, const EvaluationLimits& evaluation_limits,
      Budget& budget) const;
  [[nodiscard]] ExactResult evaluate_at_precision(const Instance& instance, bool unbounded,
                                                  Bits bits,
                                                  const EvaluationLimits& evaluation_limits,
                                                  Budget& budget) const;
  /// Starts at `bits`, and raises the precision to what the scale of a tie requires.
  [[nodiscard]] ExactResult resolve_ties(const Instance& instance, bool unbounded, Bits bits,
                                         const EvaluationLimits& evaluation_limits,
                                         Budget& budget) const;
  [[nodiscard]] ExactResult::Outcome evaluate_goals(Interpreter& interpreter,
                                                    ExactResult& result) const;
  [[nodiscard]] ExactResult::Outcome evaluate_conclusions(Interpreter& interpreter,
                                                          ExactResult& result) const;
  [[nodiscard]] ExactResult evaluate_at_large_pools(const Instance& instance,
                                                    const EvaluationLimits& evaluation_limits,
                                                    Budget& budget) const;
  /// The outcome at all large pools, if expansions in 1 / K decide it within `steps`, which may
  /// exceed what remains of `budget`.
  [[nodiscard]] std::optional<ExactResult> evaluate_with_expansions(
      const Instance& instance, EvaluationLimits evaluation_limits, std::int64_t steps,
      Budget& budget) const;
  [[nodiscard]] Instance set_large_pools(Instance instance, const Real& size, bool is_offset) const;

  const Claim& claim_;
  std::vector<NodeId> goals_;
  Coverage coverage_;
  /// Loops whose long run the claim asks about, and all that it uses.
  std::vector<NamedNode> asymptotic_loops_;
  std::vector<NamedNode> used_loops_;
  bool has_limits_ = false;
};

/// Whether one of `goals` or a hypothesis of `claim` has a node of the category `asymptotic`.
[[nodiscard]] bool has_limit_node(const Claim& claim, std::vector<NodeId> goals);

[[nodiscard]] std::vector<NodeId> get_all_goals(const Claim& claim);

/// Verifies `exact_result` with the checker, at a higher precision if necessary.
std::optional<Verified> certify_result(const Claim& claim, Finding finding, std::size_t show,
                                       const ExactResult& exact_result, Budget& budget);

}  // namespace trilemma::search
