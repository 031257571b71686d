// Fits the figures of a machine file that no single probe measures.
#pragma once

#include <vector>

#include "../../model/machine_file.h"
#include "../../model/workload.h"

namespace latjit::cli {

/// A timed kernel.
struct Sample {
  KernelCount kernel;
  double sites;
  double workingSet;
  double seconds;
};

/// Sets the rates of memory, the cache and the overlaps, so that the model best follows streams and
/// stencils of all sizes. Needs the launch latency, the rate of reloads and those of arithmetic.
void fitMemory(MachineFile& machine, const std::vector<Sample>& samples);

/// Sets the rate that accounts for what the rest of the model leaves of the sample's time.
void fitConversions(MachineFile& machine, const Sample& sample);

}  // namespace latjit::cli
