#include "properties/generators.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>

#include "core/exact/numeric_environment.hpp"
#include "core/extensions/evaluation.hpp"
#include "core/kernels/arb_weights.hpp"
#include "core/language/input_error.hpp"
#include "core/language/reader.hpp"
#include "properties/sampling/exact_point.hpp"
#include "properties/sampling/sampler.hpp"
#include "properties/search/shrink_steps.hpp"

namespace trilemma::gen {
namespace {

using search::EvaluatedPoint;
using search::Point;

constexpr int max_attempts = 200;
constexpr long horizon = 4;

struct DrawnInstance {
  EvaluatedPoint evaluated_point;
  Instance instance;
};

class InstanceSampler {
 public:
  explicit InstanceSampler(Claim claim) : claim_(std::move(claim)), space_(claim_) {}

  [[nodiscard]] DrawnInstance draw_instance(search::Random random, int size) const {
    const NumericEnvironment environment;
    search::Sampler sampler(space_);
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
      const search::SamplingProfile profile =
          search::draw_sampling_profile(space_, std::min(1.0, (size + attempt) / 40.0), random);
      // The first draw nearly always meets the hypotheses; later attempts draw full batches.
      std::vector<Point> points(attempt == 0 ? 1 : search::lane_count);
      for (Point& point : points)
        sampler.draw_point(profile, {random.next_uint64()}, random, point);
      for (EvaluatedPoint& evaluated_point : evaluate_batch(std::move(points))) {
        if (auto drawn = try_make_instance(std::move(evaluated_point))) return std::move(*drawn);
      }
    }
    throw rc::GenerationFailure("no instance met the hypotheses of " + claim_.name);
  }

  [[nodiscard]] std::vector<EvaluatedPoint> find_simpler_points(
      const EvaluatedPoint& evaluated_point) const {
    const NumericEnvironment environment;
    std::vector<EvaluatedPoint> candidates =
        evaluate_batch(search::generate_shrink_candidates(space_, evaluated_point));
    std::erase_if(candidates, [&](const EvaluatedPoint& other) {
      return !other.size.is_below(evaluated_point.size);
    });
    return candidates;
  }

  [[nodiscard]] std::optional<DrawnInstance> try_make_instance(
      EvaluatedPoint evaluated_point) const {
    const NumericEnvironment environment;
    Budget budget;
    auto instance = search::make_exact_instance(space_, evaluated_point.point, budget);
    if (!instance) return std::nullopt;
    Interpreter interpreter(
        claim_.graph,
        {instance->states, {128}, horizon, prepare_arb_weights, instance->index_sizes}, budget);
    bind_instance(interpreter, claim_, *instance);
    if (!check_hypotheses(interpreter, claim_).truth.is_true()) return std::nullopt;
    return DrawnInstance{std::move(evaluated_point), std::move(*instance)};
  }

 private:
  [[nodiscard]] std::vector<EvaluatedPoint> evaluate_batch(std::vector<Point> points) const {
    Budget budget;
    search::BatchEvaluator batch_evaluator(space_, {}, budget);
    return search::evaluate_points(space_, batch_evaluator, std::move(points), horizon, true);
  }

  Claim claim_;
  search::Space space_;
};

std::vector<double> to_doubles(const Value& value) {
  std::vector<double> entries;
  for (const Real& entry : std::get<Function>(value)) entries.push_back(entry.to_double());
  return entries;
}

DrawnGame to_game(const Instance& instance) {
  const NumericEnvironment environment;
  const auto get_column = [&](std::size_t i) {
    return Column(std::get<Function>(instance.values[i]));
  };
  const auto get_pool_size = [&](std::size_t i) {
    return std::get<Real>(instance.values[i]).to_long().value();
  };
  return {Game(Reward::from_r(get_column(0)), Reward::from_r(get_column(1)), get_column(2)),
          to_doubles(instance.values[0]),
          to_doubles(instance.values[1]),
          to_doubles(instance.values[2]),
          get_pool_size(3),
          get_pool_size(4)};
}

}  // namespace

rc::Gen<Instance> instances(const Claim& claim) {
  const NumericEnvironment environment;
  const auto instance_sampler = std::make_shared<const InstanceSampler>(claim);
  const auto shrink_instance = [instance_sampler](const DrawnInstance& drawn) {
    return rc::seq::mapMaybe(
        rc::seq::fromContainer(instance_sampler->find_simpler_points(drawn.evaluated_point)),
        [instance_sampler](EvaluatedPoint evaluated_point) {
          auto simpler = instance_sampler->try_make_instance(std::move(evaluated_point));
          return simpler ? rc::Maybe<DrawnInstance>(std::move(*simpler))
                         : rc::Maybe<DrawnInstance>();
        });
  };
  return [instance_sampler, shrink_instance](rc::Random random, int size) {
    return rc::shrinkable::map(
        rc::shrinkable::shrinkRecur(
            instance_sampler->draw_instance(search::Random(random.next()), size), shrink_instance),
        [](const DrawnInstance& drawn) { return drawn.instance; });
  };
}

rc::Gen<DrawnGame> games(const GameOptions& options) {
  const NumericEnvironment environment;
  if (options.most_states < (options.regime == Regime::partial ? 3 : 2) ||
      options.largest_pool < 2) {
    throw InputError(
        fmt::format("most_states = {} must be at least 2 (3 for the partial regime), and "
                    "largest_pool = {} must be at least 2",
                    options.most_states, options.largest_pool));
  }
  std::string text = fmt::format(
      "claim games\n states 2..{}\n reward r_O, r_P\n dist p0\n pool K, M in 2..{}\n show 0 == 0\n",
      options.most_states, options.largest_pool);
  if (options.regime) text += fmt::format("assume {}(r_O, r_P)\n", name_of(*options.regime));
  if (options.full_support) text += "assume support(p0) == X\n";
  return rc::gen::map(instances(read_claim({"games", text})), to_game);
}

std::ostream& operator<<(std::ostream& out, const DrawnGame& drawn) {
  return out << fmt::format("r_O = {}  r_P = {}  p0 = {}  K = {}  M = {}",
                            drawn.game.owner().to_list_literal(),
                            drawn.game.public_reward().to_list_literal(),
                            drawn.game.masses().to_list_literal(), drawn.K, drawn.M);
}

}  // namespace trilemma::gen
