#!/bin/bash
# Runs the measurements of a Chroma input on two nodes with four GPUs each:
#   sbatch spectrum.sh spectrum.ini.xml spectrum.out.xml -geom 1 1 2 4
# Further words go to latjit. Set the lines below for your machine: a task for each GPU, and an
# equal share of the node's cores for each task. On a CPU machine, remove --gpus-per-node.
#SBATCH --job-name=spectrum
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --time=2:00:00
set -euo pipefail

(($# >= 2)) || { echo "usage: sbatch spectrum.sh INPUT OUTPUT [FLAG...]" >&2 && exit 2; }
input=$1 output=$2

# All nodes must see the folder for kernels and tuning results.
export QDP_TEMP=${QDP_TEMP:-$PWD/kernels}
export QUDA_RESOURCE_PATH=${QUDA_RESOURCE_PATH:-$QDP_TEMP}
export OMP_PROC_BIND=close

# Each rank has cores of its own, but must see all the job's GPUs on its node, or they could not
# exchange data directly. latjit gives it one that is near its cores. So do not add --gpus-per-task
# or --gpu-bind.
srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --cpu-bind=cores --kill-on-bad-exit=1 \
  "${LATJIT:-latjit}" chroma -i "$input" -o "$output" "${@:3}"
