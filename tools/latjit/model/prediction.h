// The model itself: times from counts and a machine file. It runs nothing. The formulas are in
// docs/reference/model.md.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "machine_file.h"
#include "workload.h"

namespace latjit::cli {

enum Path : std::uint8_t { kLatency, kMemory, kCache, kFlops, kPcie, kNetwork };
inline constexpr std::array kPathNames{"latency", "memory", "cache", "flops", "pcie", "network"};

struct Cost {
  Cost& operator+=(const Cost& other);
  Cost operator*(double factor) const;
  /// The longest path. PCIe and the network count together, since a message takes them in turn.
  Path binding() const;

  double seconds = 0;
  /// How long each is busy. They overlap, so they may add up to more than `seconds`.
  std::array<double, kPathNames.size()> paths{};
  double launches = 0;
  double bytes = 0;
  double flops = 0;
  double messages = 0;
  double haloBytes = 0;
};

/// A kernel on so many sites, without latency or messages, among fields of `workingSet` bytes.
Cost costOfWork(const KernelCount& kernel, double sites, double workingSet,
                const MachineFile& machine);
Cost costOfLaunches(double launches, const MachineFile& machine);

/// For the slowest rank.
struct Prediction {
  Box grid;
  Box local;
  double footprint;  // bytes
  bool fits;         // the device's memory
  std::vector<Cost> kernels;
  Cost total;
};

/// `grid` divides `lattice`.
Prediction predict(const Workload& workload, const MachineFile& machine, const Box& lattice,
                   const Box& grid);

/// Every grid of that many ranks, the fastest first; among equals, in the runtime's order.
std::vector<Prediction> predictSplits(const Workload& workload, const MachineFile& machine,
                                      const Box& lattice, int ranks);

/// The same for each count up to `mostRanks` that has a grid, fits the memory, and fills its nodes
/// or needs just one.
std::vector<std::vector<Prediction>> predictScaling(const Workload& workload,
                                                    const MachineFile& machine, const Box& lattice,
                                                    int mostRanks);

int ranksOf(const Box& grid);
Box boxOf(const std::vector<int>& four);

}  // namespace latjit::cli
