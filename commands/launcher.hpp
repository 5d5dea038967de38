#pragma once

#include "core/runtime/shard.hpp"

namespace trilemma::commands {

/// The shard of this process, from the environment variables of Open MPI, MPICH, a Slurm job array
/// or srun: the first of these that has started more than one process. Throws InputError if none
/// is set, or if the values give no shard.
[[nodiscard]] Shard get_launcher_shard();

}  // namespace trilemma::commands
