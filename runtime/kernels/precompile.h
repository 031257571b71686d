// Compiles recorded kernels for machines that cannot, into the cache in QDP_TEMP. Needs no device.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "cache/kernel_store.h"
#include "codegen/emit/target.h"

namespace latjit::detail {

struct Precompilation {
  std::vector<std::string> processors;
  Compiler gpuCompiler = Compiler::Nvrtc;
  std::vector<int> box;   // one rank's, as for `wantedOrders`; may be empty
  std::vector<int> grid;  // ranks along each direction; if empty, any grid is served
  bool haloParts = true;
  bool tuningVariants = true;
  int threads = 1;
};

struct PrecompileResult {
  std::size_t kernels = 0;
  std::size_t compiled = 0;
  std::size_t present = 0;
  std::vector<std::string> failures;
};

/// `progress` gets a line for each variant that was compiled, one call at a time. Throws if a
/// compiler that is needed is missing; stops early once a variant cannot be stored. A tuning
/// variant that does not compile is no failure.
PrecompileResult precompile(const Precompilation& order,
                            const std::function<void(const std::string&)>& progress);

/// Copies the descriptions and requests of `other` into the cache. Throws if it cannot.
void adoptKernels(const cache::KernelStore& other);

}  // namespace latjit::detail
