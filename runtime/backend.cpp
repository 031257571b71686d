#include <fmt/format.h>
#include <latjit/backend.h>
#include <latjit/error.h>

#include <array>

#include "runtime/compilers/compile.h"
#include "runtime/graph/recorder.h"
#include "runtime/machine.h"
#include "runtime/process/settings.h"
#include "runtime/process/turn.h"

namespace latjit {
namespace {

/// The CPU and the GPU. They are never closed: the driver may be gone before static destructors
/// run.
std::array<detail::Machine*, 2> machines{};

template <class Attempt>
bool succeeds(const Attempt& attempt) {
  try {
    attempt();
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool hasDevice(Backend backend) {
  return succeeds([&] { detail::machineOf(backend); });
}

bool hasCompiler(Backend backend) {
  return succeeds([&] { detail::compilerVersion(detail::compilerOf(backend)); });
}

/// A GPU that is there but cannot be used is worth a word, since the CPU is so much slower.
bool findsGpu() {
  try {
    detail::machineOf(Backend::CudaNvrtc);
    return true;
  } catch (const detail::NoGpu& absence) {
    if (absence.broken) fmt::print(stderr, "latjit: warning: {}; it does so now\n", absence.what());
    return false;
  }
}

Backend chooseBackend() {
  const std::string device = detail::environmentChoice("LATJIT_BACKEND", {"cpu", "cuda"});
  const std::string compiler = detail::askedCompiler();
  if (device == "cpu" || (device.empty() && !findsGpu())) return Backend::Cpu;
  // Where nothing may be compiled, no compiler is opened: either one's kernels serve.
  if (compiler.empty() && !detail::mayCompile()) return Backend::CudaNvrtc;
  return detail::gpuBackend();
}

}  // namespace

detail::Machine& detail::machineOf(Backend backend) {
  const bool gpu = backend != Backend::Cpu;
  Machine*& machine = machines[gpu ? 1 : 0];
  if (machine != nullptr) return *machine;
  machine = new Machine(gpu ? openGpu() : openCpu());
  return *machine;
}

std::vector<detail::Machine*> detail::openMachines() {
  std::vector<Machine*> open(machines.begin(), machines.end());
  std::erase(open, nullptr);
  return open;
}

Backend detail::gpuBackend() {
  const std::string asked = askedCompiler();
  const bool llvm = asked.empty()
                        ? !hasCompiler(Backend::CudaNvrtc) && hasCompiler(Backend::CudaLlvm)
                        : asked == "llvm";
  return llvm ? Backend::CudaLlvm : Backend::CudaNvrtc;
}

detail::Compiler detail::compilerOf(Backend backend) {
  constexpr std::array kCompilers{Compiler::HostLlvm, Compiler::Nvrtc, Compiler::GpuLlvm};
  return kCompilers[static_cast<int>(backend)];
}

std::string nameOf(Backend backend) {
  return std::array{"cpu", "cuda-nvrtc", "cuda-llvm"}[static_cast<int>(backend)];
}

Backend defaultBackend() {
  static const Backend chosen = chooseBackend();
  return chosen;
}

std::vector<Backend> availableBackends() {
  std::vector<Backend> backends;
  for (const Backend backend : {Backend::Cpu, Backend::CudaNvrtc, Backend::CudaLlvm}) {
    if (hasDevice(backend) && hasCompiler(backend)) backends.push_back(backend);
  }
  return backends;
}

void synchronize() {
  const detail::Turn turn;
  detail::flush();
  for (detail::Machine* machine : detail::openMachines()) machine->device->synchronize();
}

}  // namespace latjit
