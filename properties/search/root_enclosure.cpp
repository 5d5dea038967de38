#include "properties/search/root_enclosure.hpp"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <vector>

#include "core/exact/distribution.hpp"
#include "core/extensions/evaluation.hpp"
#include "core/kernels/arb_weights.hpp"
#include "properties/sampling/exact_point.hpp"
#include "properties/sampling/numbers.hpp"
#include "properties/search/conditions.hpp"
#include "properties/search/constant_recognition.hpp"

namespace trilemma::search {
namespace {

constexpr Bits enclosure_bits{128};
/// The centre has this many digits, and the box has about this relative radius. The residual is
/// then linear in the box, and its rounding error is far below its change across the box.
constexpr int centre_digits = 13;
constexpr double box_radius = 1e-9;
/// A number with a longer literal is taken to be an approximation.
constexpr std::size_t max_simple_literal_length = 16;

Real round_to_decimal(double x, int digits) {
  return to_exact_number(round_to_digits(x, digits), enclosure_bits);
}

bool is_approximation(const Real& x) { return x.to_literal().size() > max_simple_literal_length; }

/// The number of entries that sum to 1, among the `entry_count` of a distribution or a family.
std::size_t get_member_size(const Claim& claim, const Variable& variable, std::size_t entry_count,
                            int states) {
  return claim.graph[variable.node].type == Type::family ? static_cast<std::size_t>(states)
                                                         : entry_count;
}

std::size_t find_largest_entry(std::span<const Real> entries) {
  return static_cast<std::size_t>(std::ranges::max_element(entries, {}, &Real::to_double) -
                                  entries.begin());
}

/// Replaces each approximation by the result of `simplify`. Returns nullopt if that does.
template <typename Simplify>
std::optional<Instance> replace_approximations(const Claim& claim, Instance instance,
                                               Simplify simplify) {
  for (std::size_t i = 0; i < claim.variables.size(); ++i) {
    const Variable& variable = claim.variables[i];
    if (variable.pinned || !is_continuous_kind(variable.kind)) continue;
    const std::span<Real> entries = get_numeric_entries(instance.values[i]);
    for (Real& entry : entries) {
      const std::optional<Real> simple =
          is_approximation(entry) ? simplify(entry.to_double()) : entry;
      if (!simple) return std::nullopt;
      entry = *simple;
    }
    const std::size_t size = get_member_size(claim, variable, entries.size(), instance.states);
    for (std::size_t first = 0; variable.kind == Kind::dist && first < entries.size();
         first += size) {
      const std::span<Real> masses = entries.subspan(first, size);
      Real& largest = masses[find_largest_entry(masses)];
      largest = largest + (1 - sum(Function(masses.begin(), masses.end())));
    }
    if (!is_exact(instance.values[i])) return std::nullopt;
  }
  return instance;
}

class RootEncloser {
 public:
  RootEncloser(const Claim& claim, const EquationSystem& system, const Instance& centre,
               Budget& budget)
      : claim_(claim),
        system_(system),
        centre_(centre),
        interpreter_(claim.graph,
                     {centre.states, enclosure_bits, 0, prepare_arb_weights, centre.index_sizes},
                     budget) {}

  /// The directions are the columns of the inverse Jacobian, so that each changes one residual.
  std::optional<RootProof> make_root_proof() {
    bind_instance(interpreter_, claim_, centre_);
    list_rows();
    const Function residuals = evaluate_rows();
    const std::vector<Move> moves = list_moves();
    if (rows_.empty() || moves.empty()) return std::nullopt;
    Eigen::MatrixXd jacobian(rows_.size(), moves.size());
    for (Eigen::Index j = 0; j < jacobian.cols(); ++j)
      jacobian.col(j) = differentiate_rows(moves[j], residuals);
    for (auto row : jacobian.rowwise()) row /= row.lpNorm<Eigen::Infinity>() + 1e-300;
    // Pivoting prefers the approximations, so that the simple numbers of the witness stay exact.
    Eigen::MatrixXd weighted = jacobian;
    for (Eigen::Index j = 0; j < jacobian.cols(); ++j)
      weighted.col(j) *= moves[j].is_approximate ? 1 : 1e-3;
    Eigen::FullPivLU<Eigen::MatrixXd> pivots(weighted);
    const Eigen::Index rank = pivots.setThreshold(1e-8).rank();
    if (rank == 0 || rank > max_root_equations) return std::nullopt;
    const Eigen::VectorXi row_order = pivots.permutationP().inverse().eval().indices().head(rank);
    const Eigen::VectorXi column_order = pivots.permutationQ().indices().head(rank);
    const Eigen::MatrixXd inverse =
        Eigen::FullPivLU<Eigen::MatrixXd>(jacobian(row_order, column_order)).inverse();
    RootProof proof;
    for (Eigen::Index i = 0; i < rank; ++i) {
      std::map<std::size_t, Value> direction;
      for (Eigen::Index j = 0; j < rank; ++j) {
        const Move& move = moves[column_order[j]];
        const double share = inverse(j, i) / inverse.col(i).lpNorm<Eigen::Infinity>();
        if (std::abs(share) < 1e-6) continue;
        apply_move(
            move, round_to_decimal(share * box_radius * move.scale, 5),
            direction.try_emplace(move.variable, make_zero_value(move.variable)).first->second);
      }
      const Row& row = rows_[row_order[i]];
      proof.equations.push_back({row.equation->term, row.entry, format_direction(direction)});
    }
    return proof;
  }

 private:
  struct Row {
    const Equation* equation = nullptr;
    std::size_t entry = 0;
  };
  /// Increases one entry of a variable. For a distribution, the mass comes from `source`.
  struct Move {
    std::size_t variable = 0;
    std::size_t entry = 0;
    std::optional<std::size_t> source;
    /// A power of ten near the magnitude of the entry.
    double scale = 1;
    bool is_approximate = false;
  };

  void list_rows() {
    for (const Equation& equation : system_.equations) {
      Value left = interpreter_.evaluate_node(equation.sides.left);
      for (std::size_t x = 0; x < get_numeric_entries(left).size(); ++x) {
        if (equation.entry.value_or(x) == x) rows_.push_back({&equation, x});
      }
    }
  }

  Function evaluate_rows() {
    Function residuals;
    for (const Row& row : rows_)
      residuals.push_back(evaluate_residual(interpreter_, row.equation->sides, row.entry));
    return residuals;
  }

  [[nodiscard]] std::vector<Move> list_moves() const {
    std::vector<Move> moves;
    for (std::size_t i = 0; i < claim_.variables.size(); ++i) {
      const Variable& variable = claim_.variables[i];
      const auto is_continuous = [&](const Equation& equation) {
        return is_continuous_equation(claim_, equation.sides, {variable.slot});
      };
      if (variable.pinned || !is_continuous_kind(variable.kind) ||
          !std::ranges::all_of(system_.equations, is_continuous))
        continue;
      Value value = centre_.values[i];
      const std::span<Real> entries = get_numeric_entries(value);
      const std::size_t size = get_member_size(claim_, variable, entries.size(), centre_.states);
      std::optional<std::size_t> source;
      for (std::size_t x = 0; x < entries.size(); ++x) {
        if (variable.kind == Kind::dist && x % size == 0)
          source = x + find_largest_entry(entries.subspan(x, size));
        if (source && (x == source || entries[x].is_zero())) continue;
        const double magnitude = entries[x].is_zero() ? 1 : std::abs(entries[x].to_double());
        const double scale = std::pow(10.0, std::floor(std::log10(magnitude)));
        const bool is_rounded =
            round_to_digits(magnitude, 7) != magnitude && estimate_bit_length(magnitude) > 30;
        moves.push_back({i, x, source, scale, is_rounded});
      }
    }
    return moves;
  }

  static void apply_move(const Move& move, const Real& distance, Value& value) {
    const std::span<Real> entries = get_numeric_entries(value);
    entries[move.entry] = entries[move.entry] + distance;
    if (move.source) entries[*move.source] = entries[*move.source] - distance;
  }

  /// The result is 0 if the move is not possible in both directions, as at the end of a range.
  Eigen::VectorXd differentiate_rows(const Move& move, const Function& residuals) {
    Eigen::VectorXd derivatives(rows_.size());
    const auto is_violated = [&](const Statement& hypothesis) {
      return !is_equation(claim_.graph, claim_.graph[hypothesis.formula]) &&
             !interpreter_.evaluate_formula(hypothesis.formula).may_be_true;
    };
    for (const int sign : {-1, 1}) {
      Instance instance = centre_;
      apply_move(move, round_to_decimal(sign * box_radius * move.scale, 1),
                 instance.values[move.variable]);
      bind_instance(interpreter_, claim_, instance);
      if (std::ranges::any_of(claim_.hypotheses, is_violated)) return derivatives.setZero();
    }
    const Function moved_residuals = evaluate_rows();
    for (Eigen::Index i = 0; i < derivatives.size(); ++i) {
      const Real change = moved_residuals[i] - residuals[i];
      derivatives[i] = change.get_enclosure().contains_zero() ? 0 : change.to_double() / box_radius;
    }
    return derivatives.allFinite() ? derivatives : derivatives.setZero();
  }

  [[nodiscard]] Value make_zero_value(std::size_t variable) const {
    Value value = centre_.values[variable];
    std::ranges::fill(get_numeric_entries(value), Real(0));
    return value;
  }

  [[nodiscard]] std::vector<WitnessValue> format_direction(
      const std::map<std::size_t, Value>& direction) const {
    std::vector<WitnessValue> values;
    values.reserve(direction.size());
    for (const auto& [index, value] : direction) {
      values.push_back(make_witness_value(claim_, claim_.variables[index], value, centre_.states));
    }
    return values;
  }

  const Claim& claim_;
  const EquationSystem& system_;
  const Instance& centre_;
  Interpreter interpreter_;
  std::vector<Row> rows_;
};

}  // namespace

ExactResult evaluate_near_root(const ExactEvaluator& exact_evaluator, const EquationSystem& system,
                               const Instance& approximation, long horizon, Budget& budget) {
  using Outcome = ExactResult::Outcome;
  const Claim& claim = exact_evaluator.get_claim();
  if (const auto instance = replace_approximations(claim, approximation, recognise_constant)) {
    ExactResult result = exact_evaluator.evaluate_exactly(*instance, {horizon, {}, {288}}, budget);
    // A pass does not count if the recognised numbers miss the root and so falsify a premise.
    if (result.outcome == Outcome::fails || result.outcome == Outcome::undefined ||
        (result.is_pass() && !result.is_trivial))
      return result;
  }
  const auto centre = replace_approximations(claim, approximation, [](double x) {
    return std::optional(round_to_decimal(x, centre_digits));
  });
  auto root =
      centre ? RootEncloser(claim, system, *centre, budget).make_root_proof() : std::nullopt;
  if (!root) return {};
  // A face of a system of n equations has subdivisions^(n - 1) parts.
  const std::size_t dimension = root->equations.size() - 1;
  for (; root->subdivisions <= max_root_subdivisions &&
         std::pow(root->subdivisions, dimension) <= 256;
       root->subdivisions *= 4) {
    ExactResult result = exact_evaluator.evaluate_at_root(*centre, *root, horizon, budget);
    if (result.outcome != Outcome::undecided || dimension == 0) return result;
  }
  return {};
}

}  // namespace trilemma::search
