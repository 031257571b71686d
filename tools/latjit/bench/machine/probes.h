// Measures what the model needs to know of a machine. No probe is a kernel that the model is then
// held against.
#pragma once

#include <functional>

#include "../../model/machine_file.h"
#include "../bench.h"
#include "../report.h"

namespace latjit::cli {

/// All ranks measure at once, and get the same figures.
MachineFile measureMachine();
/// Also adds them to the report, and writes the file that the options name.
MachineFile reportMachine(const BenchOptions& options, Report& report, double& alteredSites);

/// The fastest of a few short batches, after the tuner's first trials; the mean over ranks.
double probeSeconds(const std::function<void()>& call);

/// Latencies, memory, cache and arithmetic.
void measureDevice(MachineFile& machine);
/// PCIe, and the links between ranks, after the device. Returns the number of sites that arrived
/// altered.
double measureLinks(MachineFile& machine);

}  // namespace latjit::cli
