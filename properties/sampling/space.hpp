#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/game/regime.hpp"
#include "core/language/claim.hpp"
#include "properties/sampling/point.hpp"

namespace trilemma::search {

/// The minimum size sampled for a pool that the claim assumes large.
inline constexpr double min_large_pool_size = 1e6;

/// The constraints of the hypotheses on one variable, in forms that can be met by construction.
struct Axis {
  Kind kind = Kind::real;
  /// Bounds on the variable, or on each of its entries.
  std::vector<Bound> lower;
  std::vector<Bound> upper;
  std::optional<NodeId> definition;
  /// The lower bound that its kind implies: 2 for a pool.
  double kind_minimum = -HUGE_VAL;
  /// The tightest of `kind_minimum` and the constant bounds.
  double min_value = -HUGE_VAL;
  double max_value = HUGE_VAL;
  /// Whether some bound depends on the instance.
  bool has_variable_bound = false;

  /// The last assumption that gave it a bound beyond its declared range.
  std::optional<std::size_t> narrowed_by;

  Domain domain = 0;
  bool is_family = false;
  /// Whether the number of draws of a `sample` depends on it.
  bool is_sample_size = false;

  bool full_support = false;
  std::optional<int> maximiser_count;
  /// Its regime with an earlier reward.
  std::optional<std::pair<std::size_t, Regime>> regime;

  [[nodiscard]] bool has_lower() const { return !lower.empty() || std::isfinite(kind_minimum); }
  [[nodiscard]] bool has_upper() const { return !upper.empty(); }
  [[nodiscard]] bool is_integer() const { return kind == Kind::pool || kind == Kind::integer; }
  [[nodiscard]] bool is_scalar() const { return kind == Kind::real || is_integer(); }
  [[nodiscard]] std::size_t get_domain_size(const Point& point) const {
    return count_elements(domain, point.states, point.index_sizes);
  }
  /// The number of entries of one member of a family, or of any other variable.
  [[nodiscard]] std::size_t get_member_size(const Point& point) const {
    if (is_scalar() || kind == Kind::state) return 1;
    return is_family ? static_cast<std::size_t>(point.states) : get_domain_size(point);
  }
  [[nodiscard]] std::size_t get_entry_count(const Point& point) const {
    return get_member_size(point) * (is_family ? get_domain_size(point) : 1);
  }
  [[nodiscard]] bool has_same_shape(const Axis& other) const {
    return domain == other.domain && is_family == other.is_family;
  }
};

bool is_open(const std::vector<Bound>& bounds);

/// The search space of the instances of a claim. The claim must outlive this object.
class Space {
 public:
  explicit Space(const Claim& claim);

  [[nodiscard]] const Claim& get_claim() const { return claim_; }
  [[nodiscard]] const std::vector<Axis>& get_axes() const { return axes_; }
  /// Variables in an order where bounds and definitions use only earlier ones.
  [[nodiscard]] const std::vector<std::size_t>& get_order() const { return order_; }
  /// The claim's state range, without the state counts that are too small for its regimes.
  [[nodiscard]] const StateCountRange& get_state_range() const { return states_; }
  /// The sizes that `domain` may have.
  [[nodiscard]] const StateCountRange& get_size_range(Domain domain) const {
    return domain == 0 ? states_ : claim_.index_sets.at(domain - 1U).sizes;
  }
  /// Whether the claim has a random loop, whose cost grows exponentially with the sizes.
  [[nodiscard]] bool has_samples() const { return has_samples_; }

  /// The index of the first `exists` variable, or the number of variables.
  [[nodiscard]] std::size_t get_first_existential() const { return first_existential_; }
  [[nodiscard]] bool has_existential() const { return first_existential_ < axes_.size(); }
  /// Whether some `exists` variable has no hint; and whether universal variables also follow it, in
  /// which case a random value that passes one sample of those variables is no evidence.
  [[nodiscard]] bool has_unhinted_existential() const { return has_unhinted_existential_; }
  [[nodiscard]] bool has_quantifier_alternation() const { return has_quantifier_alternation_; }
  /// A range fails only if an assumption makes it empty, so the failure is attributed to that
  /// assumption.
  [[nodiscard]] const Statement& get_attributed_hypothesis(std::size_t hypothesis) const;
  /// Whether `hypothesis` constrains an `exists` variable, so that the witness must satisfy it.
  [[nodiscard]] bool constrains_existential(std::size_t hypothesis) const {
    return constrains_existential_[hypothesis];
  }

 private:
  void read_hypothesis(NodeId formula);
  void read_equation(NodeId left, NodeId right);
  void read_inequality(NodeId lesser, NodeId greater, bool open);
  void read_regime(const PreludeCall& call);
  [[nodiscard]] std::optional<std::size_t> find_free_variable(NodeId node) const;
  [[nodiscard]] std::optional<std::size_t> find_bounded_variable(NodeId node, Op extremum) const;
  bool try_add_dependency(std::size_t variable, NodeId node);
  [[nodiscard]] bool has_dependency_path(std::size_t from, std::size_t to) const;
  [[nodiscard]] std::optional<double> evaluate_constant(NodeId node) const;
  void compute_constant_bounds();
  void find_sample_sizes();
  void compute_order();
  void classify_existentials();

  const Claim& claim_;
  std::vector<Axis> axes_;
  std::vector<std::vector<std::size_t>> dependencies_;
  std::vector<std::size_t> order_;
  StateCountRange states_;
  std::size_t first_existential_ = 0;
  bool has_samples_ = false;
  bool has_unhinted_existential_ = false;
  bool has_quantifier_alternation_ = false;
  std::vector<bool> constrains_existential_;
  std::optional<std::size_t> current_assumption_;
};

[[nodiscard]] Claim remove_hints(Claim claim);

}  // namespace trilemma::search
