#pragma once

#include <vector>

#include "properties/provers/general/samples.hpp"

namespace trilemma::general {

struct VariableColumn {
  Ref variable = nullptr;
  Column values;
};
using VariableColumns = std::vector<VariableColumn>;

/// Whether all free variables of `expr` are numbers.
[[nodiscard]] bool is_scalar(Ref expr);

/// Moves samples into the region of the hypotheses that compare numbers, by Newton's method on the
/// real variables. Rejection alone would miss a nonlinear equation or a thin region.
class SampleProjection {
 public:
  explicit SampleProjection(const std::vector<Ref>& hypotheses);

  /// Whether few rows of `batch` are in the region.
  [[nodiscard]] bool is_region_thin(Samples& batch) const;
  /// The new values of the variables of these hypotheses. Some rows may not have converged.
  [[nodiscard]] VariableColumns project_rows(Samples& batch) const;

 private:
  /// The operand of each of `inequalities_`, in each row of `point`.
  [[nodiscard]] std::vector<Column> evaluate_operands(const VariableColumns& point,
                                                      int state_count) const;

  std::vector<Ref> inequalities_;
  std::vector<Ref> variables_;
};

}  // namespace trilemma::general
