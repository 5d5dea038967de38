#!/bin/bash
# Untried on a Slurm cluster. The tests imitate only the variables of a job array.
#   sbatch campaign.sbatch             all shards
#   sbatch --array=5 campaign.sbatch   shard 5 again
#   trilemma merge campaign            when they have ended
#SBATCH --array=1-16
#SBATCH --cpus-per-task=8
#SBATCH --time=2:00:00

trilemma check paper.claims --trials 1e9 --out campaign \
  --jobs "$SLURM_CPUS_PER_TASK" --shard "$SLURM_ARRAY_TASK_ID/16"
