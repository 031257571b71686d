// Where kernels run, and counts of what has run. latjit is used from one thread at a time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace latjit {

enum class Backend : std::uint8_t { Cpu, CudaNvrtc, CudaLlvm };

/// "cpu", "cuda-nvrtc" or "cuda-llvm".
std::string nameOf(Backend backend);

/// As LATJIT_BACKEND and LATJIT_COMPILER say; by default the GPU if there is one.
Backend defaultBackend();

/// Those that have both a device and a compiler on this machine.
std::vector<Backend> availableBackends();

/// Waits until every statement so far has finished. Only timing needs this.
void synchronize();

/// This rank's totals since the program started.
struct Statistics {
  std::int64_t kernelsCompiled = 0;
  std::int64_t variantsCompiled = 0;  // further versions of hot kernels, for the tuner
  std::int64_t cacheHits = 0;         // kernels loaded from disk
  double compileSeconds = 0;
  double longestCompileSeconds = 0;
  std::int64_t launches = 0;
  std::int64_t untunedLaunches = 0;  // of kernels that the tuner has not finished with
  std::int64_t tuningTrials = 0;     // those of them that it timed
  double tuningSeconds = 0;
  double flops = 0;               // as the compiler counts them
  double bytes = 0;               // each word that a launch reads or writes, once
  std::int64_t haloMessages = 0;  // sent by this rank
  double haloBytes = 0;
  double hostBytes = 0;     // of fields, that the program moved to or from the host
  std::int64_t spills = 0;  // fields that had to leave the device
  double spilledBytes = 0;
  double restoredBytes = 0;
  double transferSeconds = 0;       // for those two, when profiling
  std::int64_t workingSet = 0;      // the most bytes in fields at once, spilled or not
  std::int64_t poolHighWater = 0;   // the most device memory held at once
  std::int64_t bundledReplays = 0;  // of recordings and windows; on a GPU, as CUDA graphs
  std::int64_t haloExchanges = 0;   // rounds of messages that a kernel had to wait for
  double compileWaitSeconds = 0;    // that the program stood still for; compilers run side by side
  std::int64_t elemCopies = 0;      // of whole fields, to or from the host copies behind `elem`
  double elemBytes = 0;
  double elemSeconds = 0;
};

/// Starts the statements that wait, and waits for the compilations that are under way.
const Statistics& statistics();
/// That one entry, without waiting.
double compileWaitSeconds();

}  // namespace latjit
