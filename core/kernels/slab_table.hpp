#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/exact/budget.hpp"
#include "core/kernels/ball_cell.hpp"
#include "core/kernels/collapsed_rule.hpp"

namespace trilemma {

struct SlabAccuracy {
  Bits bits;
  slong precision = 0;
  /// The absolute error of an exponential is about 2^-tolerance_bits.
  slong tolerance_bits = 0;
};

/// The quadrature rule for strengths up to 1, with the Taylor coefficients of exp(-s w) at each
/// node s. A slab scales it by a power of 2, which is exact, so all slabs share one.
class SlabNodes {
 public:
  SlabNodes(std::shared_ptr<const CollapsedRule> rule, unsigned long pool, slong precision,
            std::size_t term_count)
      : rule_(std::move(rule)), pool_(pool), precision_(precision), term_count_(term_count) {}

  /// Computes the nodes up to number `index`, which invalidates references to the others.
  void extend_to_node(std::size_t index, Budget& budget);

  [[nodiscard]] const RuleShape& get_rule_shape() const { return rule_->shape; }
  [[nodiscard]] std::size_t get_term_count() const { return term_count_; }
  /// -s.
  [[nodiscard]] const Ball& get_exponent(std::size_t node) const { return exponents_[node]; }
  [[nodiscard]] const Ball& get_weight(std::size_t node) const { return weights_[node]; }
  /// (-s)^k / k!. Successive nodes are get_term_count() entries apart.
  [[nodiscard]] const Ball& get_power(std::size_t node, std::size_t k) const {
    return powers_[node * term_count_ + k];
  }

 private:
  std::shared_ptr<const CollapsedRule> rule_;
  unsigned long pool_;
  slong precision_;
  std::size_t term_count_;
  Balls exponents_;
  Balls weights_;
  Balls powers_;
};

/// The quadrature nodes s for the pools whose strongest member lies between two bounds, and
/// exp(-s w) at those nodes as expansions about the centres of cells.
class SlabTable {
 public:
  struct Shape {
    Magnitude min_strength;
    Magnitude max_strength;
    /// The cells that have no column have at most this strength. They are expanded about 0.
    Magnitude far_strength;
    std::size_t far_term_count = 0;
  };

  /// `nodes` must outlive this object, and have as many terms as each cell and the far column.
  SlabTable(const Shape& shape, std::span<const BallCell> cells, SlabNodes& nodes,
            const SlabAccuracy& accuracy, Budget& budget);

  /// The column of the expansion about 0. The others are in the order of `cells`.
  [[nodiscard]] std::size_t get_far_column() const { return columns_.size() - 1; }
  [[nodiscard]] const Balls& get_node_weights() const { return node_weights_; }
  [[nodiscard]] std::size_t count_entries() const { return node_weights_.size() * columns_.size(); }

  /// Adds the sum of p exp(-s w) over a column's states to the transform at each node.
  void add_transforms(std::size_t column, const Balls& moments, Balls& transforms,
                      Budget& budget) const;
  /// Adds the expansion of the sum of amplitude exp(-s w) over the nodes to `coefficients`.
  void add_coefficients(std::size_t column, const Balls& amplitudes, Balls& coefficients,
                        Budget& budget) const;

 private:
  /// By node, up to the last at which exp(-s w) is not negligible.
  struct Column {
    /// exp(-s centre).
    Balls factors;
    /// Nondecreasing. Empty for a single state, like `remainders`.
    std::vector<std::size_t> term_counts;
    /// The absolute error of the expansion.
    std::vector<Magnitude> remainders;
  };

  /// Sets `result` to x times the ratio of this slab's nodes to the shared ones, raised to `power`.
  void scale_by_power(Ball& result, const Ball& x, std::size_t power) const;
  [[nodiscard]] Balls compute_factors(const BallCell& cell, const RuleShape& rule_shape) const;
  void add_column(Balls factors, const Magnitude& half_width, std::size_t max_term_count);
  [[nodiscard]] double estimate_steps(const Column& column) const;

  SlabAccuracy accuracy_;
  /// -s.
  Balls exponents_;
  Balls node_weights_;
  /// This slab's nodes are these over the least power of 2 above `max_strength_`.
  const SlabNodes* nodes_;
  Magnitude max_strength_;
  std::vector<Column> columns_;
};

}  // namespace trilemma
