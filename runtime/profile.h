// Counts what runs, and with LATJIT_PROFILE=FILE times every launch and writes FILE at exit.
#pragma once

#include <latjit/backend.h>

#include <cstdint>
#include <string>

#include "runtime/devices/device.h"

namespace latjit::detail {

struct KernelTotals {
  std::string id;
  std::string formula;
  std::int64_t calls = 0;
  double seconds = 0;
  double bytes = 0;
  double flops = 0;
};

Statistics& counters();

/// A new row of the profile, which lives until exit.
KernelTotals& addKernelTotals(std::string id, std::string formula);

bool profiling();

/// Runs `issue`; when profiling, waits for it and returns its seconds.
template <class Issue>
double profiled(Device& device, const Issue& issue) {
  if (profiling()) return device.time(issue);
  issue();
  return 0;
}

}  // namespace latjit::detail
