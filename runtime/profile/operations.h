// The profile's account of operations (<latjit/operation.h>). Only a profiled run calls these.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "runtime/memory/pool.h"

namespace latjit::detail {

struct OperationTotals {
  std::int64_t calls = 0;
  double seconds = 0;       // in its kernels
  double bytes = 0;         // of its own inputs and outputs
  double kernelBytes = 0;   // that its kernels move
  double flops = 0;         // as the compiler counts them
  double byteSeconds = 0;   // for its own bytes at the copy rate
  double leastSeconds = 0;  // that, or in each call the time for its flops at the peak if longer

  OperationTotals& operator+=(const OperationTotals& other);
};

/// By name. A kernel outside every operation is one of its own, under "other statements".
std::map<std::string, OperationTotals>& operationTotals();

OperationTotals allOperations();

/// What a launch does with one field, in bytes for each parity.
struct FieldTraffic {
  std::array<double, 2> read{};
  std::array<double, 2> written{};
};

void countTraffic(const std::shared_ptr<Buffer>& buffer, const FieldTraffic& traffic);

struct LaunchCost {
  double seconds;
  double bytes;
  double flops;
  double copyRate;
  double peakFlops;  // 0 if unknown
};

void countInOperation(const LaunchCost& launch);

}  // namespace latjit::detail
