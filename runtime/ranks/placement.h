// Where a rank sits within its node.
#pragma once

#include <sched.h>

#include <string>
#include <vector>

namespace latjit::detail {

/// The memory node that holds every CPU this process may run on, or else -1.
int memoryNodeOfProcess();
/// That of a PCI device such as "0000:3B:00.0", or -1.
int memoryNodeOfDevice(std::string busId);

/// How many threads rank `self` of a node should have, given the cores that each may use: a core
/// counts in equal parts for all that may use it.
int shareOfCores(const std::vector<cpu_set_t>& allowed, int self);

/// For each rank of a node, its GPU: ranks spread evenly, and take a GPU of their own memory node
/// while one has room.
std::vector<int> assignGpus(const std::vector<int>& rankNodes, const std::vector<int>& gpuNodes);

}  // namespace latjit::detail
