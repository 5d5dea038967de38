#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "properties/provers/squares/gram_program.hpp"
#include "properties/provers/squares/system_reduction.hpp"

namespace trilemma::squares {

struct WorkLimit {
  /// The most steps that one stage of one program may be expected to take.
  double stage_steps = 0;
  /// No stage starts that is expected to end after this value of get_charged_work().
  double last_step = 0;

  [[nodiscard]] double get_available_steps() const {
    return std::min(stage_steps, last_step - static_cast<double>(get_charged_work()));
  }
};

/// Searches for an identity that refutes a system, by Gram programs of rising degree.
class IdentitySearch {
 public:
  explicit IdentitySearch(System system);

  /// Continues each program that exceeds the goal's degree by at most `extra_degree`.
  [[nodiscard]] const std::optional<Identity>& find_identity(WorkLimit limit, int extra_degree);
  /// Whether a point satisfies the system, so that no refutation exists.
  [[nodiscard]] bool is_satisfiable() const { return points_.is_satisfiable; }

 private:
  enum class Stage : std::uint8_t {
    assembly,
    single_squares,
    binomial_squares,
    semidefinite,
    failed
  };
  struct Attempt {
    ProgramShape shape;
    Stage stage = Stage::assembly;
    /// The steps that `stage` is expected to take.
    double required_steps = 0;
    GramProgram program;
    /// Before pruning.
    std::size_t block_count = 0;
    /// The numbers of blocks, rows and columns.
    std::array<std::size_t, 3> pruned_size{};
    int reduction_count = 0;
  };

  static void enter_stage(Attempt& attempt, Stage stage);
  [[nodiscard]] std::optional<Squares> run_stage(Attempt& attempt, double max_steps);
  void build_program(Attempt& attempt, double max_steps);
  [[nodiscard]] std::optional<Squares> solve_or_reduce(Attempt& attempt);
  [[nodiscard]] Identity complete_identity(Squares squares);

  System original_;
  ReducedSystem reduced_;
  Ideal ideal_;
  PointSearchResult points_;
  std::vector<Attempt> attempts_;
  int max_degree_ = INT_MAX;
  std::optional<Identity> identity_;
};

inline constexpr int max_extra_degree = 8 * unit_weight;

}  // namespace trilemma::squares
