#include "properties/provers/squares/identity_search.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "properties/provers/squares/binomial_squares.hpp"
#include "properties/provers/squares/facial_reduction.hpp"
#include "properties/provers/squares/gram_centering.hpp"
#include "properties/provers/squares/gram_factorization.hpp"

namespace trilemma::squares {
namespace {

constexpr int max_reduction_count = 6;
/// Each unknown of a program is expected to cost at least this many steps.
constexpr double steps_per_unknown = 2000;
/// Higher degrees get their linear programs while a lower one exceeds the limit by at most this.
constexpr double max_lookahead_ratio = 30;
/// These bound the memory of a program, and the time for which the solver holds its lock.
constexpr double max_program_unknown_count = 30'000;
constexpr std::size_t max_program_row_count = 1000;

bool has_strict_block(const GramBlocks& blocks) {
  return std::ranges::any_of(
      blocks, [](const GramBlock& block) { return block.is_strict && !block.basis.empty(); });
}

/// Tries coarse grids first, because they give short coefficients.
std::optional<Squares> round_center(const GramProgram& program, const IntegerKernel& kernel,
                                    const GramCenter& center) {
  const Row values = center.list_unknown_values(program);
  double strict_weight = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (program.blocks[program.unknowns[k].block].is_strict)
      strict_weight = std::max(strict_weight, values[k]);
  }
  try {
    for (int exponent = 0; exponent <= 40; exponent += exponent < 4 ? 1 : 2) {
      const auto point = kernel.round_point(values, std::ldexp(1 / strict_weight, exponent));
      if (auto squares = point ? factorize_solution(program, *point) : std::nullopt) return squares;
    }
  } catch (const UnsupportedClaim&) {
    // A coefficient overflowed, as it would on finer grids.
  }
  return std::nullopt;
}

/// For a program whose solutions are the multiples of one vector.
std::optional<Squares> factorize_unique_solution(const GramProgram& program,
                                                 const IntegerKernel& kernel) {
  std::optional<IntegerVector> point = kernel.find_basic_solution();
  if (!point) return std::nullopt;
  if (auto squares = factorize_solution(program, *point)) return squares;
  for (std::int64_t& entry : *point) entry = -entry;
  return factorize_solution(program, *point);
}

}  // namespace

IdentitySearch::IdentitySearch(System system)
    : original_(std::move(system)),
      reduced_(original_),
      ideal_(reduced_.get_system().equations, original_.variables),
      points_(test_symmetric_points(reduced_.get_system())) {
  const System& reduced = reduced_.get_system();
  if (points_.is_satisfiable || has_random_solution(reduced)) {
    points_.is_satisfiable = true;
    return;
  }
  const auto sum_count = static_cast<std::size_t>(std::count_if(
      reduced.constraints.begin() + 1, reduced.constraints.end(),
      [](const Constraint& item) { return item.term.size() > 1 && !item.is_redundant; }));
  int degree_step = unit_weight;
  for (const Monomial variable : reduced.variables)
    degree_step = std::gcd(degree_step, variable.get_degree());
  for (int extra = 0; extra <= max_extra_degree; extra += degree_step) {
    const int degree = reduced.constraints[0].term.get_degree() + extra;
    if (extra == 0 || sum_count == 0) attempts_.push_back({{degree, 0}});
    if (sum_count > 0) attempts_.push_back({{degree, 1}});
    if (sum_count > 3) attempts_.push_back({{degree, 2}});
    if (sum_count > 1) attempts_.push_back({{degree, SIZE_MAX}});
  }
}

const std::optional<Identity>& IdentitySearch::find_identity(WorkLimit limit, int extra_degree) {
  for (Attempt& attempt : attempts_) {
    if (identity_ ||
        attempt.shape.degree > std::min(max_degree_, attempts_[0].shape.degree + extra_degree))
      break;
    try {
      while (!identity_ && attempt.stage != Stage::failed &&
             attempt.required_steps < limit.get_available_steps()) {
        if (auto squares = run_stage(attempt, limit.get_available_steps()))
          identity_ = complete_identity(std::move(*squares));
      }
    } catch (const UnsupportedClaim&) {
      enter_stage(attempt, Stage::failed);
    }
    // Programs grow with their degree, so the later ones are out of reach too.
    const bool is_too_large = attempt.stage <= Stage::single_squares ||
                              (attempt.stage != Stage::failed &&
                               attempt.required_steps > max_lookahead_ratio * limit.stage_steps);
    if (is_too_large && attempt.shape.max_factor_count <= 1) break;
  }
  return identity_;
}

/// Skips `stage` if it cannot help or costs more than the next.
void IdentitySearch::enter_stage(Attempt& attempt, Stage stage) {
  const GramProgram& program = attempt.program;
  const bool is_diagonal = program.unknowns.size() == program.blocks.size();
  if (stage == Stage::failed || !has_strict_block(program.blocks) ||
      program.row_count > max_program_row_count ||
      (stage == Stage::binomial_squares && is_diagonal)) {
    attempt.stage = Stage::failed;
    attempt.program = {};
    return;
  }
  attempt.stage = stage;
  const auto row_count = static_cast<double>(program.row_count);
  if (stage == Stage::single_squares) {
    attempt.required_steps = 0;
    for (const GramBlock& block : program.blocks)
      attempt.required_steps += row_count * row_count * static_cast<double>(block.basis.size()) / 4;
    return;
  }
  // With so few unknowns the solution is probably unique, as for a quadratic form.
  const double semidefinite_steps =
      estimate_centering_work(program) / (program.columns.size() <= program.row_count + 1 ? 4 : 1);
  attempt.required_steps = row_count * row_count * static_cast<double>(program.unknowns.size()) / 2;
  if (stage == Stage::binomial_squares && 4 * attempt.required_steps < semidefinite_steps) return;
  attempt.stage = Stage::semidefinite;
  attempt.required_steps = semidefinite_steps;
}

std::optional<Squares> IdentitySearch::run_stage(Attempt& attempt, double max_steps) {
  if (attempt.stage == Stage::semidefinite) return solve_or_reduce(attempt);
  if (attempt.stage == Stage::assembly) {
    build_program(attempt, max_steps);
    return std::nullopt;
  }
  const bool uses_pairs = attempt.stage == Stage::binomial_squares;
  std::optional<Squares> squares = find_binomial_squares(attempt.program, uses_pairs);
  enter_stage(attempt, uses_pairs ? Stage::semidefinite : Stage::binomial_squares);
  return squares;
}

void IdentitySearch::build_program(Attempt& attempt, double max_steps) {
  const double max_count = std::min(max_steps / steps_per_unknown, max_program_unknown_count);
  std::optional<GramBlocks> blocks = list_gram_blocks(reduced_.get_system(), ideal_, attempt.shape,
                                                      static_cast<std::size_t>(max_count));
  if (!blocks) {
    attempt.required_steps = max_count < max_program_unknown_count ? 2 * max_steps : HUGE_VAL;
    return;
  }
  attempt.block_count = blocks->size();
  const bool is_duplicate = std::ranges::any_of(attempts_, [&](const Attempt& other) {
    return &other < &attempt && other.shape.degree == attempt.shape.degree &&
           other.block_count == attempt.block_count;
  });
  GramProgram& program = attempt.program;
  if (!is_duplicate && has_strict_block(*blocks))
    program = assemble_program(std::move(*blocks), ideal_);
  if (has_strict_block(program.blocks) && restrict_to_zeros(program.blocks, points_.zeros))
    program = assemble_program(std::move(program.blocks), ideal_);
  // Pruning often leaves the program of a lower degree.
  attempt.pruned_size = {program.blocks.size(), program.row_count, program.columns.size()};
  const bool is_new =
      std::ranges::count(attempts_, attempt.pruned_size, &Attempt::pruned_size) == 1;
  enter_stage(attempt, is_new ? Stage::single_squares : Stage::failed);
}

/// If every solution is singular, the attempt continues with the face that contains them.
std::optional<Squares> IdentitySearch::solve_or_reduce(Attempt& attempt) {
  GramProgram program = std::move(attempt.program);
  attempt.program = {};
  attempt.stage = Stage::failed;
  const IntegerKernel kernel(program.columns, program.row_count);
  if (kernel.get_dimension() == 0) return std::nullopt;
  if (kernel.get_dimension() == 1) return factorize_unique_solution(program, kernel);
  const std::optional<GramCenter> center =
      find_gram_center(program, kernel.list_independent_rows());
  if (!center) return std::nullopt;
  if (center->margin > 1e-9) {
    if (auto squares = round_center(program, kernel, *center)) return squares;
  }
  if (++attempt.reduction_count <= max_reduction_count &&
      restrict_to_face(program.blocks, *center) && has_strict_block(program.blocks)) {
    attempt.program = assemble_program(std::move(program.blocks), ideal_);
    enter_stage(attempt, Stage::semidefinite);
  } else if (center->is_interior) {
    // Rounding needs more than 63 bits, as it would at a higher degree.
    max_degree_ = std::min(max_degree_, attempt.shape.degree);
  }
  return std::nullopt;
}

Identity IdentitySearch::complete_identity(Squares squares) {
  const System& system = reduced_.get_system();
  Polynomial total;
  if (!system.equations.empty()) {
    for (const WeightedSquare& square : squares) total = total + expand_square(system, square);
  }
  Ideal::Combination division = ideal_.divide_polynomial(std::move(total));
  return reduced_.restore_identity(original_,
                                   {std::move(squares), std::move(division.multipliers)});
}

}  // namespace trilemma::squares
