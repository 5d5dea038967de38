#include "properties/provers/squares/csdp_solver.hpp"

#include <csdp/blockmat.h>
#include <csdp/parameters.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <deque>
#include <mutex>
#include <numeric>
#include <utility>

// cmake/Csdp.cmake gives CSDP's entry point and its two hooks these names.
extern "C" {
int trilemma_csdp_easy_sdp(int size, int constraint_count, blockmatrix objective,
                           double* right_sides, constraintmatrix* constraints, double offset,
                           blockmatrix* primal, double** dual, blockmatrix* slack,
                           double* primal_objective, double* dual_objective);
void trilemma_csdp_initparams(paramstruc* parameters, int* print_level);
int trilemma_csdp_user_exit(int size, int constraint_count, blockmatrix objective,
                            double* right_sides, double dual_objective, double primal_objective,
                            double offset, constraintmatrix* constraints, blockmatrix primal,
                            double* dual, blockmatrix slack, paramstruc parameters);
/// Replaces `stdout`, which CSDP flushes only at a positive print level.
[[gnu::visibility("hidden")]] std::FILE* trilemma_csdp_stdout = nullptr;
}

namespace trilemma::squares {
namespace {

/// CSDP keeps a work array in a static variable. The lock also guards `active_run`.
std::mutex csdp_mutex;

struct CsdpRun {
  const SemidefiniteProgram& program;
  const std::function<bool(const SolverProgress&)>& should_stop;
};
CsdpRun* active_run = nullptr;

/// A multiple of the identity in CSDP's format, where blocks and diagonals are indexed from 1.
class CsdpMatrix {
 public:
  CsdpMatrix(const std::vector<std::size_t>& sizes, double diagonal) : records_(1) {
    for (const std::size_t size : sizes) {
      const bool is_diagonal = values_.empty();
      Row& values = values_.emplace_back(is_diagonal ? size + 1 : size * size);
      for (std::size_t i = 0; i < size; ++i)
        values[is_diagonal ? i + 1 : i * (size + 1)] = diagonal;
      records_.push_back({{values.data()}, is_diagonal ? DIAG : MATRIX, static_cast<int>(size)});
    }
  }

  [[nodiscard]] blockmatrix get_view() {
    return {static_cast<int>(values_.size()), records_.data()};
  }
  void set_last_scalar(double value) { values_[0].back() = value; }
  [[nodiscard]] std::vector<Row> copy_blocks() const {
    std::vector<Row> blocks(values_.begin(), values_.end());
    blocks[0].erase(blocks[0].begin());
    return blocks;
  }

 private:
  std::deque<Row> values_;
  std::vector<blockrec> records_;
};

/// The constraints as CSDP's linked lists, in which all indices start at 1.
class CsdpConstraints {
 public:
  explicit CsdpConstraints(const SemidefiniteProgram& program) : lists_(1) {
    std::size_t entry_count = 1;
    for (const auto& entries : program.constraints) entry_count += entries.size();
    values_.resize(entry_count);
    firsts_.resize(entry_count);
    seconds_.resize(entry_count);
    std::size_t last = 0;
    for (const auto& entries : program.constraints) {
      sparseblock** link = &lists_.emplace_back().blocks;
      sparseblock* block = nullptr;
      for (const MatrixEntry& entry : entries) {
        if (const int number = static_cast<int>(entry.block) + 1;
            block == nullptr || block->blocknum != number) {
          block = *link = &blocks_.emplace_back();
          link = &block->next;
          block->entries = &values_[last];
          block->iindices = &firsts_[last];
          block->jindices = &seconds_[last];
          block->blocknum = number;
          block->blocksize = static_cast<int>(program.block_sizes[entry.block]);
          block->constraintnum = static_cast<int>(lists_.size()) - 1;
        }
        ++block->numentries;
        values_[++last] = entry.value;
        firsts_[last] = static_cast<int>(entry.first) + 1;
        seconds_[last] = static_cast<int>(entry.second) + 1;
      }
    }
  }

  [[nodiscard]] constraintmatrix* get_lists() { return lists_.data(); }

 private:
  std::vector<constraintmatrix> lists_;
  std::deque<sparseblock> blocks_;
  Row values_;
  std::vector<int> firsts_;
  std::vector<int> seconds_;
};

double compute_csdp_residual(const SemidefiniteProgram& program, blockmatrix primal) {
  double residual = 0;
  for (std::size_t i = 0; i < program.constraints.size(); ++i) {
    double total = -program.right_sides[i];
    for (const auto& [block, first, second, value] : program.constraints[i]) {
      const double* entries = primal.blocks[block + 1].data.vec;
      total += (first == second ? value : 2 * value) *
               entries[block == 0 ? first + 1 : first + second * program.block_sizes[block]];
    }
    residual = std::isnan(total) ? HUGE_VAL : std::max(residual, std::abs(total));
  }
  return residual;
}

}  // namespace

SemidefiniteSolution solve_semidefinite_program(
    const SemidefiniteProgram& program,
    const std::function<bool(const SolverProgress&)>& should_stop) {
  const auto size =
      static_cast<int>(std::reduce(program.block_sizes.begin(), program.block_sizes.end()));
  CsdpConstraints constraints(program);
  CsdpMatrix objective(program.block_sizes, 0);
  objective.set_last_scalar(1);
  CsdpMatrix primal(program.block_sizes, program.right_sides.back() / size);
  // slack = 2 * identity - objective.
  CsdpMatrix slack(program.block_sizes, 2);
  slack.set_last_scalar(1);
  Row dual(program.constraints.size() + 1);
  dual.back() = 2;
  Row right_sides = program.right_sides;
  right_sides.insert(right_sides.begin(), 0);

  blockmatrix primal_view = primal.get_view();
  blockmatrix slack_view = slack.get_view();
  double* dual_view = dual.data();
  SolverProgress progress;
  CsdpRun run{program, should_stop};
  {
    const std::scoped_lock lock(csdp_mutex);
    active_run = &run;
    trilemma_csdp_easy_sdp(size, static_cast<int>(program.constraints.size()), objective.get_view(),
                           right_sides.data(), constraints.get_lists(), 0, &primal_view, &dual_view,
                           &slack_view, &progress.primal_objective, &progress.dual_objective);
    active_run = nullptr;
  }
  progress.residual = compute_csdp_residual(program, primal_view);
  return {primal.copy_blocks(), progress};
}

}  // namespace trilemma::squares

/// Replaces the function that reads `param.csdp` from the working directory and enables printing.
void trilemma_csdp_initparams(paramstruc* parameters, int* print_level) {
  *parameters = {};
  parameters->axtol = parameters->atytol = 1e-9;
  parameters->objtol = 1e-10;
  parameters->pinftol = parameters->dinftol = 1e8;
  parameters->maxiter = 40;
  parameters->minstepfrac = 0.9;
  parameters->maxstepfrac = 0.97;
  parameters->minstepp = parameters->minstepd = 1e-6;
  parameters->usexzgap = 1;
  parameters->fastmode = 1;
  *print_level = 0;
}

/// CSDP calls this in each iteration, and returns the current iterate if the result is 2.
int trilemma_csdp_user_exit(int, int, blockmatrix, double*, double dual_objective,
                            double primal_objective, double, constraintmatrix*, blockmatrix primal,
                            double*, blockmatrix, paramstruc) {
  const auto& run = *trilemma::squares::active_run;

  const double residual = trilemma::squares::compute_csdp_residual(run.program, primal);
  return run.should_stop({primal_objective, dual_objective, residual}) ? 2 : 0;
}
