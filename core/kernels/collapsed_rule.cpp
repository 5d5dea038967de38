#include "core/kernels/collapsed_rule.hpp"

#include <Eigen/Eigenvalues>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>
#include <numbers>
#include <stdexcept>
#include <utility>

namespace trilemma {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

/// The monic orthogonal polynomials of the masses q^k at the points q^k (little q-Legendre) obey
/// p_(k+1)(x) = (x - diagonal_k) p_k(x) - coupling_k p_(k-1)(x).
struct Recurrence {
  Recurrence(const Ball& q, long degree, slong precision) {
    Balls powers(2 * degree + 3, Ball(1));
    Balls gaps(powers.size());
    for (std::size_t k = 1; k < powers.size(); ++k) {
      arb_mul(powers[k], powers[k - 1], q, precision);
      arb_sub(gaps[k], powers[0], powers[k], precision);
    }
    // q^k (1 - q^i)^2 / ((1 - q^j) (1 - q^(j+1)))
    const auto term = [&](long k, long i, long j) {
      Ball value;
      arb_sqr(value, gaps[i], precision);
      arb_mul(value, value, powers[k], precision);
      arb_div(value, value, gaps[j], precision);
      arb_div(value, value, gaps[j + 1], precision);
      return value;
    };
    Ball previous_up;
    for (long k = 0; k <= degree; ++k) {
      const Ball up = term(k, k + 1, 2 * k + 1);
      const Ball down = k == 0 ? Ball() : term(k, k, 2 * k);
      arb_add(diagonal.emplace_back(), up, down, precision);
      arb_mul(coupling.emplace_back(), previous_up, down, precision);
      previous_up = up;
    }
    arb_inv(mass, gaps[1], precision);
  }

  /// The integral of p_degree^2.
  [[nodiscard]] Ball norm(long degree, slong precision) const {
    Ball product = mass;
    for (long k = 1; k <= degree; ++k) arb_mul(product, product, coupling[k], precision);
    return product;
  }

  [[nodiscard]] Eigen::VectorXd approximate_roots(long degree) const {
    Eigen::VectorXd main(degree);
    Eigen::VectorXd subdiagonal(degree - 1);
    for (long k = 0; k < degree; ++k) main[k] = diagonal[k].to_double();
    for (long k = 1; k < degree; ++k) subdiagonal[k - 1] = std::sqrt(coupling[k].to_double());
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    return solver.computeFromTridiagonal(main, subdiagonal, Eigen::EigenvaluesOnly).eigenvalues();
  }

  Balls diagonal;
  Balls coupling;
  Ball mass;
};

/// The coefficients of p_degree and of p_(degree-1).
std::pair<Balls, Balls> compute_polynomials(const Recurrence& recurrence, long degree,
                                            slong precision) {
  Balls last{Ball(1)};
  Balls previous;
  for (long k = 0; k < degree; ++k) {
    Balls next(k + 2);
    for (long i = 0; i <= k; ++i) {
      next[i + 1] = last[i];
      arb_submul(next[i], recurrence.diagonal[k], last[i], precision);
      if (i < k) arb_submul(next[i], recurrence.coupling[k], previous[i], precision);
    }
    previous = std::exchange(last, std::move(next));
  }
  return {std::move(last), std::move(previous)};
}

/// Encloses a root of a polynomial that has real roots only. `guard_bits` bits are lost to
/// cancellation.
Ball enclose_root(const Balls& polynomial, double estimate, slong precision, slong guard_bits) {
  const auto length = static_cast<slong>(polynomial.size());
  Ball root(estimate);
  Ball value;
  Ball slope;
  const auto newton_step = [&](slong working_bits) {
    _arb_poly_evaluate2(value, slope, polynomial[0], length, root, working_bits);
    arb_div(value, value, slope, working_bits);
  };
  // The smallest root is about 1 / degree^2, and each step about doubles the correct bits.
  for (slong correct_bits = 52 - 2 * static_cast<slong>(std::bit_width(polynomial.size()));
       correct_bits < precision - guard_bits;) {
    correct_bits = 2 * correct_bits - 12;
    newton_step(std::min(precision, correct_bits + guard_bits));
    arf_sub(root.mid(), root.mid(), value.mid(), precision, ARF_RND_NEAR);
  }
  // p'/p is the sum of 1 / (x - root), so some root is within degree * |p/p'| of x.
  newton_step(precision);
  mag_mul_ui(root.rad(), Magnitude::from_upper_bound(value), length - 1);
  return root;
}

/// Poisson summation: (4 pi / sqrt h) x / ((1 - x)^2 sqrt(1 - x^4)) with x = exp(-pi^2 / h). For
/// h <= log 2, x < 1e-6, so this is less than 13 x / sqrt h.
Magnitude bound_step_error(const Ball& h) {
  constexpr slong precision = 64;
  Ball bound;
  arb_const_pi(bound, precision);
  arb_sqr(bound, bound, precision);
  arb_div(bound, bound, h, precision);
  arb_neg(bound, bound);
  arb_exp(bound, bound, precision);
  Ball factor;
  arb_rsqrt(factor, h, precision);
  arb_mul_ui(factor, factor, 13, precision);
  arb_mul(bound, bound, factor, precision);
  return Magnitude::from_upper_bound(bound);
}

/// Gauss's remainder for exp(-t z), z <= 1: h cutoff^(2m+1) / (2m)! times the integral of p_m^2.
Magnitude bound_collapse_error(const RuleShape& shape, const Ball& h,
                               const Recurrence& recurrence) {
  Magnitude bound = Magnitude::from_upper_bound(Ball(shape.cutoff));
  mag_pow_ui(bound, bound, 2 * shape.gauss_nodes + 1);
  Magnitude inverse_factorial;
  mag_rfac_ui(inverse_factorial, 2 * shape.gauss_nodes);
  mag_mul(bound, bound, inverse_factorial);
  mag_mul(bound, bound, Magnitude::from_upper_bound(h));
  mag_mul(bound, bound, Magnitude::from_upper_bound(recurrence.norm(shape.gauss_nodes, 64)));
  return bound;
}

}  // namespace

RuleShape RuleShape::from_precision(Bits bits) {
  const double log_accuracy = static_cast<double>(bits.count + 1) * ln2;
  RuleShape shape;
  shape.per_octave =
      std::lround(std::ceil(ln2 * (log_accuracy + 2 + std::log(log_accuracy) / 2) / (pi * pi)));
  // More Gauss nodes than this save few others, and each costs a row of exponentials. At very high
  // precision computing the Gauss nodes dominates the cost.
  shape.gauss_nodes = std::min(bits.count / 7 + 3, std::lround(3.5 * std::sqrt(bits.count)));
  // The collapse error, solved for the cutoff. Each coupling is about e^h / (2 cosh(k h / 2))^4.
  const double h = ln2 / static_cast<double>(shape.per_octave);
  double log_error = 1;
  for (long k = 1; k <= shape.gauss_nodes; ++k) {
    const auto x = static_cast<double>(k);
    log_error += h - 4 * std::log(2 * std::cosh(x * h / 2)) - std::log(2 * x * (2 * x - 1));
  }
  const double cutoff =
      std::exp((-log_accuracy - log_error) / static_cast<double>(2 * shape.gauss_nodes + 1));
  // A coarse grid makes the rule the same with every C library.
  const double unit = std::ldexp(1, std::ilogb(cutoff) - 7);
  shape.cutoff = std::floor(cutoff / unit) * unit;
  return shape;
}

double RuleShape::estimate_node_count(double range, Bits bits) const {
  const double octaves =
      std::log2(static_cast<double>(bits.count + 2) * ln2 / cutoff) + range / ln2;
  return static_cast<double>(gauss_nodes) + octaves * static_cast<double>(per_octave) + 1;
}

CollapsedRule::CollapsedRule(RuleShape shape, slong precision, Budget& budget) : shape(shape) {
  // The monomial form loses up to 3 bits a degree, once in the roots and again in the weights.
  const long m = shape.gauss_nodes;
  const slong guard_bits = 3 * m + 16;
  const slong working_bits = precision + 2 * guard_bits;
  const Ball cutoff(shape.cutoff);
  Ball h;
  arb_const_log2(h, working_bits);
  arb_div_ui(h, h, shape.per_octave, working_bits);
  Ball q;
  arb_neg(q, h);
  arb_exp(q, q, working_bits);

  const Recurrence recurrence(q, m, working_bits);
  const auto [last, previous] = compute_polynomials(recurrence, m, working_bits);
  Ball scale = recurrence.norm(m - 1, working_bits);
  arb_mul(scale, scale, h, working_bits);
  arb_mul(scale, scale, cutoff, working_bits);
  for (const double estimate : recurrence.approximate_roots(m)) {
    budget.charge_steps(12 * static_cast<double>(m) * get_ball_product_steps(working_bits));
    const Ball root = enclose_root(last, estimate, working_bits, guard_bits);
    // Christoffel's weight: the integral of p_(m-1)^2, over p_m'(root) p_(m-1)(root).
    Ball value;
    Ball slope;
    _arb_poly_evaluate2(value, slope, last[0], m + 1, root, working_bits);
    _arb_poly_evaluate(value, previous[0], m, root, working_bits);
    arb_mul(value, value, slope, working_bits);
    arb_div(weights.emplace_back(), scale, value, precision);
    arb_mul(nodes.emplace_back(), root, cutoff, precision);
    // m disjoint balls that each contain a root contain all the roots.
    if (nodes.size() > 1 && !arb_lt(nodes.rbegin()[1], nodes.back())) {
      throw std::logic_error("the Gauss nodes were not separated");
    }
  }
  Ball t = cutoff;
  for (long i = 0; i < shape.per_octave; ++i) {
    arb_div(t, t, q, working_bits);
    arb_set_round(nodes.emplace_back(), t, precision);
    arb_mul(weights.emplace_back(), t, h, precision);
  }
  mag_add(error, bound_step_error(h), bound_collapse_error(shape, h, recurrence));
}

void CollapsedRule::get_node(std::size_t index, Ball& node, Ball& weight) const {
  const auto signed_index = static_cast<long>(index);
  const long octaves = std::max(0L, signed_index - shape.gauss_nodes) / shape.per_octave;
  arb_mul_2exp_si(node, nodes[signed_index - octaves * shape.per_octave], octaves);
  arb_mul_2exp_si(weight, weights[signed_index - octaves * shape.per_octave], octaves);
}

std::shared_ptr<const CollapsedRule> get_cached_rule(Bits bits, Budget& budget) {
  static std::mutex cache_mutex;
  static std::map<long, std::shared_ptr<const CollapsedRule>> rules;
  const Bits rounded{(std::max(bits.count, 32L) + 7) / 8 * 8};
  // A node's error is not amplified by the pool size, but is by up to 2^16 in tables.
  const slong precision = rounded.count + 28;
  // Rules of up to 1024 bits are not charged, as a process builds each once. Larger ones are always
  // charged.
  const RuleShape shape = RuleShape::from_precision(rounded);
  const auto m = static_cast<double>(shape.gauss_nodes);
  if (rounded.count > 1024) budget.charge_steps(12 * m * m * get_ball_product_steps(2 * precision));

  {
    const std::scoped_lock lock(cache_mutex);
    if (const auto match = rules.find(rounded.count); match != rules.end()) return match->second;
  }
  Budget deadline_budget(Budget::unlimited, budget.get_deadline());
  auto rule = std::make_shared<const CollapsedRule>(shape, precision, deadline_budget);
  const std::scoped_lock lock(cache_mutex);
  return rules.emplace(rounded.count, std::move(rule)).first->second;
}

}  // namespace trilemma
