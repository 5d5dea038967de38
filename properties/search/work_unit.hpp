#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/runtime/random.hpp"
#include "properties/sampling/batch_evaluator.hpp"
#include "properties/search/guard_counter.hpp"

namespace trilemma::search {

/// A trial that is undecided or fails in doubles.
struct Candidate {
  Point point;
  TrialResult trial_result;
  long horizon = 0;
  /// The guards that it seems to meet, and its hash_solution().
  GuardMask guards;
  std::uint64_t solution_hash = 0;
  /// It seems to meet a guard that the campaign has not counted, maybe only in a late round.
  bool meets_new_guard = false;
  /// Its numbers are small, and no round up to `max_witness_round` witnesses its `exists t`.
  bool lacks_witness = false;
};

inline constexpr long max_witness_round = 4096;

/// The kinds of Reading that call for the reference interpreter, and then trials that a tie
/// rejected.
inline constexpr std::size_t candidate_kind_count = 5;

/// The result of one work unit.
struct WorkUnitResult {
  long trials = 0;
  long passed = 0;
  long trivial = 0;
  /// Rejection counts, by hypothesis index.
  std::vector<long> rejected;
  /// By kind: the count of candidate trials, and a few of those trials.
  std::array<long, candidate_kind_count> candidate_counts{};
  std::array<std::vector<Candidate>, candidate_kind_count> candidates;
  /// The first trial that met the hypotheses.
  std::optional<Point> example;
  GuardCounter guards;
  /// Some lead lacks a witness.
  bool lacks_witness = false;
  /// The passing trial with the least margin.
  std::optional<Candidate> min_margin;
  long horizon = 0;
  std::int64_t steps = 0;
  /// False if the deadline or an interrupt ended it early.
  bool is_complete = true;
};

/// A work unit is a pure function of its random stream and its index. The index selects the
/// strategy: small numbers first, then sampling at every scale alternating with the optimiser.
struct WorkUnit {
  Random random;
  long index = 0;
  long trials = 0;

  static long get_planned_trials(long index);
};

WorkUnitResult run_work_unit(const Space& space, const std::vector<NodeId>& goals, WorkUnit unit,
                             Budget::Clock::time_point deadline);

/// Optimises from `start`, and returns the failure with the minimum margin found.
std::optional<Candidate> minimise_margin(const Space& space, const std::vector<NodeId>& goals,
                                         const Candidate& start, Random random, Budget& budget);

}  // namespace trilemma::search
