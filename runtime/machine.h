// The devices of this process, each opened at first use and kept until exit.
#pragma once

#include <latjit/backend.h>

#include <memory>
#include <vector>

#include "codegen/emit/target.h"
#include "runtime/devices/patient_device.h"
#include "runtime/memory/pool.h"

namespace latjit::detail {

struct Machine {
  explicit Machine(std::unique_ptr<Device> opened)
      : device(std::make_unique<PatientDevice>(std::move(opened))), pool(*device) {}

  std::unique_ptr<PatientDevice> device;
  Pool pool;
};

/// Throws if there is no such device.
Machine& machineOf(Backend backend);

std::vector<Machine*> openMachines();

/// As LATJIT_COMPILER says; by default NVRTC, unless only LLVM is installed.
Backend gpuBackend();

Compiler compilerOf(Backend backend);

}  // namespace latjit::detail
