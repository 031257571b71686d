// Measures what the model needs to know of a machine. No probe is a kernel that the model is then
// held against.
#pragma once

#include "../../model/machine_file.h"

namespace latjit::cli {

/// All ranks measure at once, and get the same figures.
MachineFile measureMachine();

/// Latencies, memory, cache and arithmetic.
void measureDevice(MachineFile& machine);
/// PCIe, and the links between ranks. Returns the number of bytes that arrived altered.
double measureLinks(MachineFile& machine);

}  // namespace latjit::cli
