#include <algorithm>
#include <cmath>
#include <numeric>

#include "properties/provers/general/samples.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// Later rounds, and limits that are not reached within the second count, are NaN.
constexpr double max_sampled_round = 16;
constexpr int max_sampled_index = 24;
constexpr int max_limit_rounds = 160;
constexpr double negligible_mass = 1e-14;

}  // namespace

Column Samples::compute_step(Ref loop, Column masses, double round) {
  Samples inner(state_count_, row_count_);
  inner.parent_ = this;
  inner.parent_rows_.resize(row_count_);
  std::iota(inner.parent_rows_.begin(), inner.parent_rows_.end(), 0);
  const Ref sequence = loop->args[1]->get_body();
  inner.set_values(loop->args[1]->args[0], std::move(masses));
  inner.set_values(sequence->args[0], Column(row_count_, round));
  return inner.evaluate_expr(sequence->get_body());
}

Column Samples::compute_round(Ref table) {
  const Ref loop = table->args[0];
  const Column& rounds = evaluate_expr(table->args[1]);
  // The outermost samples that determine the loop hold its trajectory.
  std::vector<std::uint32_t> rows(row_count_);
  std::iota(rows.begin(), rows.end(), 0);
  Samples* owner = this;
  for (; owner->is_inherited(loop->free_variables); owner = owner->parent_) {
    for (std::uint32_t& row : rows) row = owner->parent_rows_[row];
  }
  std::vector<Column>& trajectory = owner->trajectories_[loop];
  const std::size_t n = state_count_;
  charge_steps(3 * n * row_count_);
  Column masses(row_count_ * n, NAN);
  for (std::size_t i = 0; i < row_count_; ++i) {
    if (!(rounds[i] >= 0 && rounds[i] <= max_sampled_round)) continue;
    const auto round = static_cast<std::size_t>(rounds[i]);
    while (trajectory.size() <= round) {
      trajectory.push_back(trajectory.empty()
                               ? owner->evaluate_expr(loop->args[0])
                               : owner->compute_step(loop, trajectory.back(),
                                                     static_cast<double>(trajectory.size() - 1)));
    }
    std::copy_n(&trajectory[round][rows[i] * n], n, &masses[i * n]);
  }
  return masses;
}

Column Samples::compute_recurrence(Ref atom) {
  const Column& indices = evaluate_expr(atom->args[2]);
  Column terms = evaluate_expr(atom->args[0]);
  int last_index = 0;
  for (std::size_t i = 0; i < row_count_; ++i) {
    if (indices[i] <= max_sampled_index) {
      last_index = std::max(last_index, static_cast<int>(std::max(0.0, indices[i])));
    } else {
      terms[i] = NAN;
    }
  }
  for (int index = 0; index < last_index; ++index) {
    const Column next = compute_step(atom, terms, index);
    for (std::size_t i = 0; i < row_count_; ++i) {
      if (index < indices[i] && indices[i] <= max_sampled_index) terms[i] = next[i];
    }
  }
  return terms;
}

Column Samples::compute_limit(Ref loop) {
  const std::size_t n = state_count_;
  Column limits(row_count_ * n, NAN);
  Column masses = evaluate_expr(loop->args[0]);
  std::vector<std::uint32_t> rows(row_count_);
  std::iota(rows.begin(), rows.end(), 0);
  // A row leaves the iteration once it has converged, which is tested after each batch of rounds.
  constexpr int batch_size = 20;
  for (int round = 0; round < max_limit_rounds && !rows.empty(); round += batch_size) {
    Samples& active = add_child(rows);
    Column previous;
    for (int offset = 0; offset < batch_size; ++offset) {
      previous = masses;
      masses = active.compute_step(loop, std::move(masses), round + offset);
    }
    std::size_t kept_count = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      bool has_converged = true;
      for (std::size_t k = i * n; k < (i + 1) * n; ++k) {
        const bool is_vanishing = masses[k] < negligible_mass && masses[k] <= previous[k];
        has_converged = has_converged &&
                        (is_vanishing || std::abs(masses[k] - previous[k]) < 1e-13 * masses[k]);
      }
      for (std::size_t x = 0; x < n; ++x) {
        const double mass = masses[i * n + x];
        if (has_converged) limits[rows[i] * n + x] = mass < negligible_mass ? 0 : mass;
        masses[kept_count * n + x] = mass;
      }
      if (!has_converged) rows[kept_count++] = rows[i];
    }
    rows.resize(kept_count);
    masses.resize(kept_count * n);
  }
  return limits;
}

/// The largest factor by which one step from the limit multiplies a mass or a trace.
Column Samples::compute_rate(Ref atom) {
  Column masses = evaluate_expr(make_expr(Form::limit, {atom->args[0]}));
  std::ranges::replace(masses, 0.0, 1e-100);
  const Column next = compute_step(atom->args[0], masses, max_limit_rounds);
  const Column& members = evaluate_expr(atom->args[1]);
  Column rates(row_count_);
  for (std::size_t k = 0; k < masses.size(); ++k) {
    double& rate = rates[k / state_count_];
    if (members[k] != 0) rate = std::max(next[k] / masses[k], rate);
  }
  return rates;
}

}  // namespace trilemma::general
