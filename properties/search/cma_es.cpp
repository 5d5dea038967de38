#include "properties/search/cma_es.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace trilemma::search {
namespace {

constexpr Eigen::Index population_size = batch::lane_count;
/// A quarter instead of the usual half: restarts provide exploration, so each run may be greedy.
constexpr Eigen::Index parent_count = population_size / 4;
/// Beyond this dimension only the variances are learnt, in time linear in it.
constexpr Eigen::Index max_full_covariance_dimension = 48;

}  // namespace

struct CmaEs::State {
  Eigen::Index dimension = 0;
  double step = 1;
  Eigen::VectorXd mean, path, whitened_path, variances, weights;
  Eigen::MatrixXd covariance, factor;
  /// A column for each member.
  Eigen::Matrix<double, Eigen::Dynamic, population_size, Eigen::RowMajor> noise, displacements;
  std::vector<batch::Doubles> positions;
  /// The effective number of parents.
  double effective_parent_count = 1;
  double best = INFINITY;
  int stall_count = 0;

  [[nodiscard]] bool has_full_covariance() const {
    return dimension <= max_full_covariance_dimension;
  }
};

CmaEs::CmaEs(std::size_t dimension, double step) : state_(std::make_unique<State>()) {
  State& s = *state_;
  s.dimension = static_cast<Eigen::Index>(dimension);
  s.step = step;
  s.mean = s.path = s.whitened_path = Eigen::VectorXd::Zero(s.dimension);
  s.variances = Eigen::VectorXd::Ones(s.dimension);
  if (s.has_full_covariance())
    s.covariance = s.factor = Eigen::MatrixXd::Identity(s.dimension, s.dimension);
  s.noise.resize(s.dimension, population_size);
  s.displacements.resize(s.dimension, population_size);
  s.positions.resize(dimension);
  s.weights.resize(parent_count);
  for (Eigen::Index i = 0; i < parent_count; ++i)
    s.weights[i] = std::log((parent_count + 0.5) / static_cast<double>(i + 1));
  s.weights /= s.weights.sum();
  s.effective_parent_count = 1 / s.weights.squaredNorm();
}

CmaEs::~CmaEs() = default;

double CmaEs::estimate_generation_steps() const {
  const auto size = static_cast<double>(state_->dimension);
  return 3000 + population_size * size * (14 + std::min(size, 48.0) / 2);
}

void CmaEs::sample_generation(Random& random) {
  State& s = *state_;
  // A copy of the generator stays in a register.
  Random noise_random(random.next_uint64());
  for (double& entry : std::span(s.noise.data(), static_cast<std::size_t>(s.noise.size())))
    entry = noise_random.draw_approximate_normal();
  // A segment's sum stays in registers.
  constexpr Eigen::Index segment_size = 16;
  using Segment = Eigen::Matrix<double, 1, segment_size>;
  for (Eigen::Index i = 0; i < s.dimension; ++i) {
    const double diagonal = s.has_full_covariance() ? s.factor(i, i) : std::sqrt(s.variances[i]);
    for (Eigen::Index lane = 0; lane < population_size; lane += segment_size) {
      Segment sum = diagonal * s.noise.row(i).segment<segment_size>(lane);
      for (Eigen::Index j = 0; j < (s.has_full_covariance() ? i : 0); ++j)
        sum += s.factor(i, j) * s.noise.row(j).segment<segment_size>(lane);
      s.displacements.row(i).segment<segment_size>(lane) = sum;
      Segment::Map(s.positions[static_cast<std::size_t>(i)].data() + lane) =
          s.step * sum.array() + s.mean[i];
    }
  }
}

std::span<const batch::Doubles> CmaEs::get_positions() const { return state_->positions; }

bool CmaEs::update_distribution(std::span<const double> objectives, bool is_objective_changing) {
  State& s = *state_;
  std::array<std::size_t, population_size> order{};
  std::iota(order.begin(), order.end(), 0);
  std::partial_sort(order.begin(), order.begin() + parent_count, order.end(),
                    [&](std::size_t a, std::size_t b) {
                      return std::pair(objectives[a], a) < std::pair(objectives[b], b);
                    });
  Eigen::MatrixXd selected_displacements(s.dimension, parent_count);
  Eigen::VectorXd mean_displacement = Eigen::VectorXd::Zero(s.dimension);
  Eigen::VectorXd whitened = mean_displacement;
  for (Eigen::Index i = 0; i < parent_count; ++i) {
    const auto lane = static_cast<Eigen::Index>(order[static_cast<std::size_t>(i)]);
    selected_displacements.col(i) = std::sqrt(s.weights[i]) * s.displacements.col(lane);
    mean_displacement += s.weights[i] * s.displacements.col(lane);
    whitened += s.weights[i] * s.noise.col(lane);
  }

  const auto n = static_cast<double>(s.dimension);
  const double path_rate =
      (4 + s.effective_parent_count / n) / (n + 4 + 2 * s.effective_parent_count / n);
  const double step_rate = (s.effective_parent_count + 2) / (n + s.effective_parent_count + 5);
  const double learning_rate_factor = s.has_full_covariance() ? 1.5 : (n + 2) / 3;
  const double rank_one_rate =
      std::min(0.2, learning_rate_factor * 2 / ((n + 1.3) * (n + 1.3) + s.effective_parent_count));
  const double rank_mu_rate =
      std::min(0.6, learning_rate_factor * 2 *
                        (s.effective_parent_count - 2 + 1 / s.effective_parent_count) /
                        ((n + 2) * (n + 2) + s.effective_parent_count));
  s.mean += s.step * mean_displacement;
  s.path = (1 - path_rate) * s.path +
           std::sqrt(path_rate * (2 - path_rate) * s.effective_parent_count) * mean_displacement;
  s.whitened_path = (1 - step_rate) * s.whitened_path +
                    std::sqrt(step_rate * (2 - step_rate) * s.effective_parent_count) * whitened;
  const double damping =
      1 + step_rate + 2 * std::max(0.0, std::sqrt((s.effective_parent_count - 1) / (n + 1)) - 1);
  s.step *= std::exp(
      std::min(1.0, step_rate / damping * (s.whitened_path.norm() / std::sqrt(n - 0.4) - 1)));
  if (s.has_full_covariance()) {
    s.covariance *= 1 - rank_one_rate - rank_mu_rate;
    s.covariance.noalias() += rank_one_rate * s.path * s.path.transpose();
    s.covariance.noalias() +=
        rank_mu_rate * selected_displacements * selected_displacements.transpose();
    const Eigen::LLT<Eigen::MatrixXd> cholesky(s.covariance);
    if (cholesky.info() != Eigen::Success) return false;
    s.factor = cholesky.matrixL();
  } else {
    s.variances = (1 - rank_one_rate - rank_mu_rate) * s.variances +
                  rank_one_rate * s.path.cwiseAbs2() +
                  rank_mu_rate * selected_displacements.rowwise().squaredNorm();
  }

  if (is_objective_changing) return s.step < 1e6;

  // A run ends when it stalls, or when the spread of its objectives is far below their distance
  // from a failure.
  const double best = objectives[order[0]];
  const double spread = objectives[order[parent_count - 1]] - best;
  const double distance =
      std::min({std::abs(best), std::abs(1 - best), std::abs(best - std::floor(best))});
  s.stall_count = best < s.best - 1e-3 * distance ? 0 : s.stall_count + 1;
  s.best = std::min(s.best, best);
  return s.stall_count < 8 + s.dimension && (spread > 1e-3 * distance || s.stall_count < 2) &&
         s.step < 1e6;
}

}  // namespace trilemma::search
