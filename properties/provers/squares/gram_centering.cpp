#include "properties/provers/squares/gram_centering.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <utility>

#include "properties/provers/squares/csdp_solver.hpp"

namespace trilemma::squares {
namespace {

constexpr double expected_iteration_count = 16;
/// A least eigenvalue below the negative of this shows that there is no solution.
constexpr double infeasibility_tolerance = 1e-6;

/// Scales that bring the entries of the diagonal columns near 1, by least squares on logarithms.
std::vector<Row> equilibrate_bases(const GramProgram& program) {
  struct LogEntry {
    std::size_t row;
    std::size_t column;
    double value;
  };
  std::vector<LogEntry> entries;
  Row row_sizes(program.row_count);
  for (std::size_t k = 0; k < program.columns.size(); ++k) {
    if (program.unknowns[k].first != program.unknowns[k].second) continue;
    for (const auto& [row, value] : program.columns[k]) {
      entries.push_back({row, k, std::log2(std::abs(static_cast<double>(value)))});
      ++row_sizes[row];
    }
  }
  charge_work(120 * static_cast<double>(entries.size()));
  Row column_means(program.columns.size());
  for (int sweep = 0; sweep < 12; ++sweep) {
    Row row_means(program.row_count);
    for (const auto& [row, column, value] : entries)
      row_means[row] += (value - column_means[column]) / row_sizes[row];
    std::ranges::fill(column_means, 0);
    for (const auto& [row, column, value] : entries) {
      column_means[column] +=
          (value - row_means[row]) / static_cast<double>(program.columns[column].size());
    }
  }
  std::vector<Row> scales(program.blocks.size());
  for (std::size_t k = 0; k < program.columns.size(); ++k) {
    const auto [block, first, second] = program.unknowns[k];
    if (first == second) scales[block].push_back(std::exp2(-std::round(column_means[k]) / 2));
  }
  return scales;
}

/// With N = the total size, the scaled Gram matrix is Y + (u / N - 1) I for the solver's unknowns
/// Y >= 0 and u >= 0. So its trace is N if tr Y + u = 2 N.
class CenteringProgram {
 public:
  CenteringProgram(const GramProgram& gram, const std::vector<std::size_t>& rows,
                   const std::vector<Row>& scales) {
    program_.block_sizes = {0};
    for (const GramBlock& block : gram.blocks) {
      const std::size_t size = block.basis.size();
      total_size_ += static_cast<double>(size);
      positions_.push_back(size == 1 ? Position{0, program_.block_sizes[0]++}
                                     : Position{program_.block_sizes.size(), 0});
      if (size > 1) program_.block_sizes.push_back(size);
    }
    const std::size_t last_scalar = program_.block_sizes[0]++;
    std::vector<std::vector<MatrixEntry>> all_rows(gram.row_count);
    std::vector<MatrixEntry> identity{{0, last_scalar, last_scalar, 1}};
    for (std::size_t k = 0; k < gram.columns.size(); ++k) {
      const auto [block, first, second] = gram.unknowns[k];
      const auto [index, offset] = positions_[block];
      const double scale = scales[block][first] * scales[block][second];
      for (const auto& [row, value] : gram.columns[k]) {
        all_rows[row].push_back(
            {index, first + offset, second + offset, scale * static_cast<double>(value)});
      }
      if (first == second) identity.push_back({index, first + offset, first + offset, 1});
    }
    for (const std::size_t row : rows) {
      std::vector<MatrixEntry>& entries = all_rows[row];
      double norm = 0;
      for (const MatrixEntry& entry : entries) norm += entry.value * entry.value;
      double trace = 0;
      for (MatrixEntry& entry : entries) {
        entry.value /= std::sqrt(norm);
        trace += entry.first == entry.second ? entry.value : 0;
      }
      if (trace != 0) entries.push_back({0, last_scalar, last_scalar, trace / total_size_});
      add_constraint(std::move(entries), trace);
    }
    add_constraint(std::move(identity), 2 * total_size_);
  }

  [[nodiscard]] const SemidefiniteProgram& get_program() const { return program_; }
  [[nodiscard]] double compute_margin(double objective) const {
    return objective / total_size_ - 1;
  }

  [[nodiscard]] std::vector<Row> read_matrices(const std::vector<Row>& solution) const {
    const double margin = compute_margin(solution[0].back());
    std::vector<Row> matrices;
    for (const auto& [index, offset] : positions_) {
      Row& matrix = matrices.emplace_back(index == 0 ? Row{solution[0][offset]} : solution[index]);
      const std::size_t size = index == 0 ? 1 : program_.block_sizes[index];
      for (std::size_t i = 0; i < size; ++i) matrix[i * (size + 1)] += margin;
    }
    return matrices;
  }

 private:
  /// Gram blocks of size 1 share the solver's diagonal block.
  struct Position {
    std::size_t block;
    std::size_t offset;
  };

  void add_constraint(std::vector<MatrixEntry> entries, double right_side) {
    std::ranges::stable_sort(entries, {}, &MatrixEntry::block);
    program_.constraints.push_back(std::move(entries));
    program_.right_sides.push_back(right_side);
  }

  SemidefiniteProgram program_;
  std::vector<Position> positions_;
  double total_size_ = 0;
};

}  // namespace

Row GramCenter::list_unknown_values(const GramProgram& program) const {
  Row values;
  for (const auto& [block, first, second] : program.unknowns) {
    const Row& scale = scales[block];
    values.push_back((first == second ? 1 : 2) * scale[first] * scale[second] *
                     matrices[block][first + second * scale.size()]);
  }
  return values;
}

double estimate_centering_work(const GramProgram& program) {
  const auto row_count = static_cast<double>(std::min(program.row_count, program.columns.size()));
  Row entry_counts(program.blocks.size());
  for (std::size_t k = 0; k < program.columns.size(); ++k)
    entry_counts[program.unknowns[k].block] += static_cast<double>(program.columns[k].size());
  // The Schur complement is factorized, and each block adds to it by a sparse or a dense formula.
  double steps = 15'000 + row_count * row_count * (20 + row_count / 12);
  for (std::size_t b = 0; b < entry_counts.size(); ++b) {
    const auto size = static_cast<double>(program.blocks[b].basis.size());
    const double count = entry_counts[b];
    steps +=
        500 * size + 12 * size * size * size + 40 * count +
        std::min(2 * count * count, std::min(row_count, count) * (size * size * size + 2 * count));
  }
  return expected_iteration_count * steps;
}

std::optional<GramCenter> find_gram_center(const GramProgram& program,
                                           const std::vector<std::size_t>& rows) {
  std::vector<Row> scales = equilibrate_bases(program);
  const CenteringProgram centering(program, rows, scales);
  const double iteration_steps = estimate_centering_work(program) / expected_iteration_count;
  const auto is_infeasible = [&](const SolverProgress& progress) {
    return centering.compute_margin(progress.dual_objective) < -infeasibility_tolerance;
  };
  const auto is_interior = [&](const SolverProgress& progress) {
    const double margin = centering.compute_margin(progress.primal_objective);
    return margin > 1e-7 && progress.residual < 1e-2 * margin;
  };
  // An exception must not pass through the solver, so it is rethrown afterwards.
  std::exception_ptr error;
  const SemidefiniteSolution solution =
      solve_semidefinite_program(centering.get_program(), [&](const SolverProgress& progress) {
        try {
          charge_work(iteration_steps);
        } catch (...) {
          error = std::current_exception();
          return true;
        }
        const double margin = centering.compute_margin(progress.primal_objective);
        return is_infeasible(progress) ||
               (is_interior(progress) &&
                3 * margin > centering.compute_margin(progress.dual_objective));
      });
  if (error) std::rethrow_exception(error);
  const double margin = centering.compute_margin(solution.blocks[0].back());
  if (is_infeasible(solution.progress) || !(solution.progress.residual < 1e-4 && margin > -1e-4))
    return std::nullopt;
  return GramCenter{centering.read_matrices(solution.blocks), std::move(scales), margin,
                    is_interior(solution.progress)};
}

}  // namespace trilemma::squares
