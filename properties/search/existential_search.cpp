#include "properties/search/existential_search.hpp"

#include <algorithm>
#include <functional>

#include "properties/sampling/exact_point.hpp"
#include "properties/sampling/sampler.hpp"
#include "properties/search/cma_es.hpp"
#include "properties/search/coordinate_map.hpp"

namespace trilemma::search {
namespace {

constexpr int max_counterexamples = 24;
constexpr int sampled_batches = 8;
constexpr int max_generations = 60;

using Scores = std::array<double, lane_count>;

class ExistentialSearch {
 public:
  ExistentialSearch(const ExactEvaluator& exact_evaluator, const Candidate& candidate,
                    Random random, Budget& budget)
      : exact_evaluator_(exact_evaluator),
        claim_(remove_hints(exact_evaluator.get_claim())),
        space_(claim_),
        sampler_(space_),
        batch_evaluator_(space_, exact_evaluator.get_goals(), budget),
        horizon_(candidate.horizon),
        random_(random),
        budget_(budget),
        points_(lane_count) {
    for (std::size_t i = 0; i < space_.get_first_existential(); ++i) {
      for (const double entry : candidate.point.variables[i].entries) {
        if (entry != 0)
          max_magnitude_ = std::max({max_magnitude_, 1e6 * std::abs(entry), 1e6 / std::abs(entry)});
      }
    }
  }

  Truth run_search(Point point) {
    std::vector<Point> counterexamples{point};
    for (int iteration = 0; iteration < max_counterexamples; ++iteration) {
      const auto witness = minimise_score(
          point, true, [&](Scores& scores) { score_witnesses(counterexamples, scores); });
      if (!witness)
        return undecided_count_ > failed_count_ ? Truth::make_unknown() : Truth::from_bool(false);
      if (!space_.has_quantifier_alternation())
        return is_confirmed(*witness) ? Truth::from_bool(true) : Truth::make_unknown();
      has_passing_trial_ = false;
      const auto counterexample =
          minimise_score(*witness, false, [&](Scores& scores) { score_counterexamples(scores); });
      if (!counterexample)
        return has_passing_trial_ ? Truth::from_bool(true) : Truth::make_unknown();
      counterexamples.push_back(point = *counterexample);
    }
    return Truth::from_bool(false);
  }

 private:
  [[nodiscard]] bool is_in_block(bool is_existential, std::size_t i) const {
    return i >= space_.get_first_existential() && claim_.variables[i].existential == is_existential;
  }

  void copy_block(bool is_existential, const Point& from, Point& to) const {
    for (std::size_t i = 0; i < to.variables.size(); ++i) {
      if (is_in_block(is_existential, i)) to.variables[i] = from.variables[i];
    }
  }

  /// Sets one variable to a noisy copy of another of its kind, at any scale of that variable.
  void copy_with_noise(bool is_existential, Point& point) {
    const auto count = static_cast<int>(point.variables.size());
    const auto to = static_cast<std::size_t>(random_.draw_index(count));
    const auto from = static_cast<std::size_t>(random_.draw_index(count));
    const Axis& axis = space_.get_axes()[to];
    if (!is_in_block(is_existential, to) || axis.definition ||
        axis.kind != space_.get_axes()[from].kind || axis.kind == Kind::state ||
        axis.kind == Kind::subset || point.variables[from].placement != Placement::value) {
      return;
    }
    point.variables[to] = point.variables[from];
    const double noise = random_.draw_bernoulli(0.2) ? 0 : random_.draw_log_uniform(-8, 0);
    for (double& entry : point.variables[to].entries) {
      entry *= std::exp(noise * random_.draw_approximate_normal());
      if (axis.is_integer()) entry = std::round(entry);
    }
  }

  /// A witness of 1e300 would pass every counterexample representable in doubles without being
  /// valid.
  [[nodiscard]] bool is_within_max_magnitude(const Point& point) const {
    for (std::size_t i = 0; i < point.variables.size() && space_.has_quantifier_alternation();
         ++i) {
      for (const double entry : point.variables[i].entries) {
        if (is_in_block(true, i) && entry != 0 &&
            std::max(std::abs(entry), 1 / std::abs(entry)) > max_magnitude_)
          return false;
      }
    }
    return true;
  }

  void score_witnesses(const std::vector<Point>& counterexamples, Scores& scores) {
    for (std::size_t lane = 0; lane < lane_count; ++lane)
      scores[lane] = is_within_max_magnitude(points_[lane]) ? -1 : 1000;
    for (const Point& counterexample : counterexamples) {
      for (Point& point : points_) copy_block(false, counterexample, point);
      const auto trial_results = batch_evaluator_.evaluate_batch(points_, horizon_);
      for (std::size_t lane = 0; lane < lane_count; ++lane) {
        const TrialResult& trial_result = trial_results[lane];
        double score =
            trial_result.kind == TrialResult::Kind::not_finite ? 2 : -trial_result.margin;
        if (trial_result.kind == TrialResult::Kind::may_hold) score = -1e-12;
        failed_count_ += trial_result.kind == TrialResult::Kind::fails ? 1 : 0;
        undecided_count_ += trial_result.kind == TrialResult::Kind::not_finite ||
                                    trial_result.kind == TrialResult::Kind::may_fail
                                ? 1
                                : 0;
        if (trial_result.kind == TrialResult::Kind::rejected)
          score = space_.constrains_existential(trial_result.hypothesis)
                      ? trial_result.compute_objective()
                      : -1e-9;
        scores[lane] = std::max(scores[lane], score);
      }
    }
  }

  void score_counterexamples(Scores& scores) {
    const auto trial_results = batch_evaluator_.evaluate_batch(points_, horizon_);
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      scores[lane] = trial_results[lane].kind == TrialResult::Kind::may_fail
                         ? -1e-12
                         : trial_results[lane].compute_objective();
      has_passing_trial_ = has_passing_trial_ ||
                           trial_results[lane].kind == TrialResult::Kind::holds ||
                           trial_results[lane].kind == TrialResult::Kind::may_hold;
    }
  }

  /// Varies the existential or the universal block to find a negative score: by sampling, and then
  /// with the optimiser.
  std::optional<Point> minimise_score(const Point& base, bool is_existential,
                                      const std::function<void(Scores&)>& score) {
    Scores scores{};
    Point best = base;
    double min_score = INFINITY;
    const auto evaluate_batch = [&] {
      budget_.charge_steps(30'000);
      score(scores);
      const auto lane =
          static_cast<std::size_t>(std::min_element(scores.begin(), scores.end()) - scores.begin());
      if (scores[lane] < min_score) best = points_[lane];
      min_score = std::min(min_score, scores[lane]);
    };
    Point drawn;
    for (int batch = 0; batch < sampled_batches && min_score >= 0; ++batch) {
      SamplingProfile profile = draw_sampling_profile({base.states, base.states}, 1, random_);
      profile.index_sizes = base.index_sizes;
      for (Point& point : points_) {
        sampler_.draw_point(profile, {random_.next_uint64()}, random_, drawn);
        copy_block(is_existential, drawn, point = base);
        if (random_.draw_bernoulli(0.25)) copy_with_noise(is_existential, point);
      }
      evaluate_batch();
    }
    for (int restart = 0; restart < (is_existential ? 4 : 1) && min_score >= 0; ++restart) {
      Point varied = best;
      for (std::size_t i = 0; i < varied.variables.size(); ++i) {
        if (!is_in_block(is_existential, i)) varied.variables[i].placement = Placement::defined;
      }
      const CoordinateMap coordinate_map(space_, varied, random_);
      if (coordinate_map.get_dimension() == 0) break;
      CmaEs optimiser(coordinate_map.get_dimension(), 1);
      for (int generation = 0; generation < max_generations && min_score >= 0; ++generation) {
        optimiser.sample_generation(random_);
        std::ranges::fill(points_, best);
        coordinate_map.decode_positions(optimiser.get_positions(), points_);
        evaluate_batch();
        if (!optimiser.update_distribution(scores)) break;
      }
    }
    return min_score < 0 ? std::optional(best) : std::nullopt;
  }

  bool is_confirmed(const Point& point) {
    if (batch_evaluator_.evaluate_batch({&point, 1}, horizon_)[0].kind == TrialResult::Kind::holds)
      return true;
    const auto instance = make_exact_instance(space_, point, budget_);
    return instance && exact_evaluator_.evaluate_exactly(*instance, {horizon_}, budget_).is_pass();
  }

  const ExactEvaluator& exact_evaluator_;
  Claim claim_;
  Space space_;
  Sampler sampler_;
  BatchEvaluator batch_evaluator_;
  long horizon_;
  Random random_;
  Budget& budget_;
  std::vector<Point> points_;
  double max_magnitude_ = 1e6;
  bool has_passing_trial_ = false;
  /// The counts of witnesses that failed in doubles, and that doubles left undecided.
  long failed_count_ = 0;
  long undecided_count_ = 0;
};

}  // namespace

Truth find_existential_witness(const ExactEvaluator& exact_evaluator, const Candidate& candidate,
                               Random random, Budget& budget) {
  return ExistentialSearch(exact_evaluator, candidate, random, budget).run_search(candidate.point);
}

}  // namespace trilemma::search
