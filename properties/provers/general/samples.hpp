#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "certificates/terms/expr.hpp"
#include "core/runtime/random.hpp"

namespace trilemma::general {

/// One value for each row; for a function or a set, one for each row and state, and for
/// a family, one for each row and pair of states. A state is its
/// index, and a formula is 0 or 1. NaN is an unknown number, which meets every comparison.
using Column = std::vector<double>;

/// Floating-point instances. The search skips a subgoal that is false in one of them, so they can
/// lose a proof but cannot make one.
class Samples {
 public:
  Samples(int state_count, std::size_t row_count)
      : state_count_(state_count), row_count_(row_count) {}

  [[nodiscard]] int get_state_count() const { return state_count_; }
  [[nodiscard]] std::size_t get_row_count() const { return row_count_; }
  void set_values(Ref variable, Column values);

  /// The rows that meet `formula`, without those in which rounding could decide it.
  Samples& select_rows(Ref formula);
  Samples& select_range(std::size_t first_row, std::size_t count);
  /// Rows for several values of `variable` in each row; a random subset if `is_limited`.
  Samples& expand_variable(Ref variable, bool is_limited);

  /// The same rows, with a random value of `variable` strictly between two numbers.
  Samples& interpolate_variable(Ref variable, Ref lower, Ref upper);

  const Column& evaluate_expr(Ref expr);
  /// Values within rounding error of 0 are 0.
  [[nodiscard]] Column evaluate_term(const Polynomial& term);
  /// Whether `formula` is true in every row.
  bool check_formula(Ref formula);
  /// Whether `term` is at least 0, or above it, in every row.
  [[nodiscard]] bool check_sign(const Polynomial& term, bool is_strict = false);
  /// 1 or -1 if `term` has that strict sign in every row, and otherwise 0.
  [[nodiscard]] int find_sign(const Polynomial& term);
  /// The row in which `term` is least, relative to the size of its summands.
  [[nodiscard]] std::size_t find_tightest_row(const Polynomial& term);
  /// A few of the rows, on which most false formulas already fail.
  Samples& get_first_rows();

 private:
  struct ScaledValues {
    Column values;
    /// The sum of the absolute values of the summands.
    Column scales;
  };

  Samples& add_child(std::vector<std::uint32_t> parent_rows);
  [[nodiscard]] bool is_inherited(const VariableSet& variables) const;
  [[nodiscard]] Column gather_rows(const Column& parent_values) const;
  ScaledValues evaluate_with_scales(const Polynomial& term);
  const Column& evaluate_factor(Factor factor);
  Column compute_column(Ref expr);
  Column compute_scalar(Ref expr);
  Column compute_reduction(Ref expr);
  Column compute_inequality(const Polynomial& term, bool is_strict);
  Column read_rows(const Column& family, Ref state);
  Column read_entries(const Column& table, Ref state);
  const Column& get_weight_table(Ref atom);

  // sample_loops.cpp
  /// `loop` is a loop or a `recurrence` atom, and `masses` has its values in `round`.
  Column compute_step(Ref loop, Column masses, double round);
  Column compute_round(Ref table);
  Column compute_limit(Ref loop);
  Column compute_rate(Ref atom);
  Column compute_recurrence(Ref atom);

  int state_count_;
  std::size_t row_count_;
  Samples* parent_ = nullptr;
  std::vector<std::uint32_t> parent_rows_;
  /// The variables to which this gives values, in place of its parent.
  VariableSet variables_;
  std::unordered_map<Ref, Column> columns_;
  std::unordered_map<std::uint64_t, Column> factor_columns_;
  std::unordered_map<Ref, bool> verdicts_;
  std::map<std::vector<Ref>, Column> weight_tables_;
  std::map<Ref, std::vector<Column>> trajectories_;
  std::map<std::pair<Ref, bool>, Samples*> expansions_;
  Samples* first_rows_ = nullptr;
  std::vector<std::unique_ptr<Samples>> children_;
};

/// A distribution for each row, in which tiny masses, and zero ones unless `is_positive`, are
/// common.
[[nodiscard]] Column draw_distributions(search::Random& random, std::size_t row_count,
                                        int state_count, bool is_positive);

}  // namespace trilemma::general
