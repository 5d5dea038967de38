#include "properties/provers/general/sample_filter.hpp"

#include <algorithm>

#include "properties/provers/general/workspace.hpp"

namespace trilemma::general {
namespace {

/// The columns of a condition on pairs of states then fit in the second-level cache.
constexpr std::size_t max_chunk_size = 400;

}  // namespace

SampleFilter::SampleFilter(const std::vector<Declaration>& declarations,
                           const std::vector<Ref>& conditions, const SampleSettings& settings)
    : declarations_(declarations), settings_(settings), kept_(declarations.size()) {
  for (const Ref formula : conditions) conditions_.push_back({formula});
}

/// A selection shares its parent's columns, and so would evaluate formulas in the other rows too.
std::unique_ptr<Samples> SampleFilter::copy_variables(Samples& source) const {
  auto copy = std::make_unique<Samples>(source.get_state_count(), source.get_row_count());
  for (const Declaration& declaration : declarations_)
    copy->set_values(declaration.variable, source.evaluate_expr(declaration.variable));
  return copy;
}

void SampleFilter::add_rows(Samples& batch) {
  // Whether a condition is unmet depends on all rows, and on the conditions before it.
  if (settings_.skips_unmet_hypotheses) return add_chunk(batch);
  for (std::size_t begin = 0; begin < batch.get_row_count() && kept_count_ < settings_.row_count;
       begin += max_chunk_size) {
    const std::size_t count = std::min(max_chunk_size, batch.get_row_count() - begin);
    add_chunk(*copy_variables(batch.select_range(begin, count)));
    std::ranges::stable_sort(conditions_, {}, [](const Condition& condition) {
      return condition.steps / (condition.rejected_count + 0.01);
    });
  }
}

void SampleFilter::add_chunk(Samples& chunk) {
  Samples* selected = &chunk;
  std::unique_ptr<Samples> copy;
  for (Condition& condition : conditions_) {
    const std::int64_t steps_before = get_charged_steps();
    const std::size_t row_count = selected->get_row_count();
    Samples& kept_rows = selected->select_rows(condition.formula);
    if (kept_rows.get_row_count() == 0 && settings_.skips_unmet_hypotheses) continue;
    condition.steps += static_cast<double>(get_charged_steps() - steps_before);
    condition.rejected_count += static_cast<double>(row_count - kept_rows.get_row_count());
    if (kept_rows.get_row_count() == 0) return;
    selected = &kept_rows;
    if (4 * kept_rows.get_row_count() >= 3 * row_count) continue;
    copy = copy_variables(kept_rows);
    selected = copy.get();
  }
  kept_count_ += selected->get_row_count();
  for (std::size_t i = 0; i < declarations_.size(); ++i) {
    const Column& values = selected->evaluate_expr(declarations_[i].variable);
    kept_[i].insert(kept_[i].end(), values.begin(), values.end());
  }
}

std::unique_ptr<Samples> SampleFilter::make_samples() && {
  auto samples =
      std::make_unique<Samples>(settings_.state_count, std::min(kept_count_, settings_.row_count));
  for (std::size_t i = 0; i < declarations_.size() && kept_count_ > 0; ++i) {
    kept_[i].resize(kept_[i].size() / kept_count_ * samples->get_row_count());
    samples->set_values(declarations_[i].variable, std::move(kept_[i]));
  }
  return samples;
}

}  // namespace trilemma::general
