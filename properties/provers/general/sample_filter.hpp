#pragma once

#include <memory>
#include <vector>

#include "properties/provers/general/sample_drawing.hpp"

namespace trilemma::general {

/// Collects the first rows that meet every condition, up to `settings.row_count`.
class SampleFilter {
 public:
  /// `declarations` must outlive this object.
  SampleFilter(const std::vector<Declaration>& declarations, const std::vector<Ref>& conditions,
               const SampleSettings& settings);

  void add_rows(Samples& batch);
  [[nodiscard]] std::size_t get_kept_count() const { return kept_count_; }
  [[nodiscard]] std::unique_ptr<Samples> make_samples() &&;

 private:
  struct Condition {
    Ref formula = nullptr;
    /// Totals over the rows so far.
    double steps = 0;
    double rejected_count = 0;
  };

  [[nodiscard]] std::unique_ptr<Samples> copy_variables(Samples& source) const;
  void add_chunk(Samples& chunk);

  const std::vector<Declaration>& declarations_;
  std::vector<Condition> conditions_;
  SampleSettings settings_;
  /// By declaration.
  std::vector<Column> kept_;
  std::size_t kept_count_ = 0;
};

}  // namespace trilemma::general
