#!/bin/bash
# Runs a Markov chain as a series of jobs, each of which submits the next:
#   sbatch chain.sh hmc first.ini.xml hmc.out.xml -geom 1 1 2 4
# The program is hmc or purgaug, and further words go to it. The series ends when the chain is
# complete, when a job fails or finishes no update, and at `scancel`.
# Set the lines below for your machine, as in spectrum.sh. Later jobs do not get the options that
# you give to sbatch itself.
#SBATCH --job-name=chain
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --time=12:00:00
# Slurm's warning stops an update that takes longer than latjit had judged.
#SBATCH --signal=USR1@300
set -euo pipefail

# The seconds that are kept for starting the ranks and for writing a checkpoint.
margin=${MARGIN:-400}

fail() {
  echo "chain.sh: $*; no further job is submitted" >&2
  exit 1
}

(($# >= 3)) || fail "usage: sbatch chain.sh hmc|purgaug INPUT OUTPUT [FLAG...]"
program=$1 input=$2 output=$3 flags=("${@:4}")

# All nodes must see the folder for kernels and tuning results.
export QDP_TEMP=${QDP_TEMP:-$PWD/kernels}
export QUDA_RESOURCE_PATH=${QUDA_RESOURCE_PATH:-$QDP_TEMP}
export OMP_PROC_BIND=close

# The time that is left is [[DAYS-]HOURS:]MINUTES:SECONDS, or a word such as UNLIMITED.
limit=()
left=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%L) || left=unknown
if [[ $left =~ ^(([0-9]+)-)?(([0-9]+):)?([0-9]+):([0-9]+)$ ]]; then
  hours=$((24 * 10#0${BASH_REMATCH[2]} + 10#0${BASH_REMATCH[4]}))
  seconds=$((3600 * hours + 60 * 10#${BASH_REMATCH[5]} + 10#${BASH_REMATCH[6]} - margin))
  ((seconds > 0)) || fail "only $left is left, and the margin is $margin s: raise --time"
  limit=(--walltime "$seconds")
fi

# Each rank has cores of its own, but must see all the job's GPUs on its node, or they could not
# exchange data directly. latjit gives it one that is near its cores. So do not add --gpus-per-task
# or --gpu-bind.
progress=$(mktemp)
trap 'rm -f "$progress"' EXIT
srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --cpu-bind=cores --kill-on-bad-exit=1 \
  "${LATJIT:-latjit}" "$program" -i "$input" -o "$output" \
  "${limit[@]}" "${flags[@]}" | tee "$progress" || fail "latjit failed on $input"

if grep -q 'the chain is complete after update' "$progress"; then exit 0; fi
restart=$(sed -n 's/.* after update [0-9]*; the last checkpoint is //p' "$progress")
[[ -f $restart ]] || fail "the job finished no update: raise --time or NUpdatesThisRun"
sbatch "$0" "$program" "$restart" "$output" "${flags[@]}"
