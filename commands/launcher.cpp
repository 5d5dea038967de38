#include "commands/launcher.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <limits>
#include <optional>

#include "commands/option_values.hpp"
#include "core/language/input_error.hpp"

namespace trilemma::commands {
namespace {

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0';
}

long get_integer(const char* variable, long min, long max = std::numeric_limits<int>::max()) {
  return IntegerOption{variable, min, max}.parse(std::getenv(variable));
}

std::optional<Shard> get_rank_shard(const char* rank_variable, const char* size_variable) {
  if (!is_set(rank_variable) || !is_set(size_variable)) return std::nullopt;
  const long count = get_integer(size_variable, 1, Shard::max_count);
  return Shard{get_integer(rank_variable, 0, count) % count, count};
}

std::optional<Shard> get_open_mpi_shard() {
  return get_rank_shard("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
}

std::optional<Shard> get_mpich_shard() { return get_rank_shard("PMI_RANK", "PMI_SIZE"); }

std::optional<Shard> get_slurm_array_shard() {
  if (!is_set("SLURM_ARRAY_TASK_ID") || !is_set("SLURM_ARRAY_TASK_COUNT")) return std::nullopt;
  if (!is_set("SLURM_ARRAY_TASK_MIN"))
    return get_rank_shard("SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT");
  const long count = get_integer("SLURM_ARRAY_TASK_COUNT", 1, Shard::max_count);
  const long min = get_integer("SLURM_ARRAY_TASK_MIN", 0);
  const long step = is_set("SLURM_ARRAY_TASK_STEP") ? get_integer("SLURM_ARRAY_TASK_STEP", 1) : 1;
  const long last = min + step * (count - 1);
  const long max = is_set("SLURM_ARRAY_TASK_MAX") ? get_integer("SLURM_ARRAY_TASK_MAX", min) : last;
  const long id = get_integer("SLURM_ARRAY_TASK_ID", min, max);
  // The variables do not give a task's position in a list with gaps, such as 1,2,7.
  if (max < last || max >= last + step || (id - min) % step != 0) {
    throw InputError(fmt::format(
        "--shard auto: the {} indices of the Slurm array are not a range from {} to {} with step "
        "{}; use --array=FIRST-LAST[:STEP], or give --shard I/N",
        count, min, max, step));
  }
  // In an array from 0 or from 1 with step 1, task I runs shard I/N.
  return Shard{((id - min) / step + (min == 0 ? 0 : 1)) % count, count};
}

std::optional<Shard> get_srun_shard() {
  if (is_set("SLURM_STEP_NUM_TASKS")) return get_rank_shard("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
  // A batch script also has SLURM_PROCID and SLURM_NTASKS, but it is one process and no job step.
  if (is_set("SLURM_JOB_ID") && !is_set("SLURM_STEP_ID")) return std::nullopt;
  return get_rank_shard("SLURM_PROCID", "SLURM_NTASKS");
}

}  // namespace

Shard get_launcher_shard() {
  bool has_launcher = false;
  for (const auto get_shard :
       {get_open_mpi_shard, get_mpich_shard, get_slurm_array_shard, get_srun_shard}) {
    const std::optional<Shard> shard = get_shard();
    if (shard && shard->count > 1) return *shard;
    has_launcher = has_launcher || shard.has_value();
  }
  if (has_launcher) return {};
  throw InputError(
      "--shard auto needs mpirun, srun or a Slurm job array; elsewhere, give --shard I/N");
}

}  // namespace trilemma::commands
