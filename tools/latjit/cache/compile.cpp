#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/options.h>

#include <algorithm>
#include <iostream>

#include "../lattice_option.h"
#include "cache.h"
#include "codegen/fingerprint.h"
#include "runtime/kernels/kernel.h"
#include "runtime/kernels/precompile.h"
#include "runtime/kernels/variants.h"
#include "runtime/machine.h"
#include "runtime/process/cores.h"
#include "runtime/ranks/grid.h"

namespace latjit::cli {
namespace {

/// Login nodes are shared.
constexpr int kMostDefaultJobs = 8;

std::vector<int> localBox(const std::string& lattice, const std::vector<int>& grid) {
  const auto parsed = parseLattice(lattice);
  const std::vector<int> extents(parsed.begin(), parsed.end());
  return grid.empty() ? extents : detail::boxOnGrid(extents, grid);
}

detail::Precompilation orderOf(const CacheCompileOptions& options) {
  detail::Precompilation order;
  for (const std::string& name : options.targets) {
    order.processors.push_back(detail::processorNamed(name));
  }
  if (options.compiler == "llvm") order.gpuCompiler = detail::Compiler::GpuLlvm;
  if (options.compiler.empty() && std::ranges::any_of(order.processors, detail::isGpu)) {
    order.gpuCompiler = detail::compilerOf(detail::gpuBackend());
  }
  order.grid = options.grid.empty() ? latjit::options().grid : options.grid;
  if (options.lattice) order.box = localBox(*options.lattice, order.grid);
  order.haloParts = !options.noHalos;
  order.tuningVariants = !options.untuned;
  const int cores = std::clamp(CPU_COUNT(&detail::allowedCores()), 1, kMostDefaultJobs);
  order.threads = options.jobs > 0 ? options.jobs : cores;
  return order;
}

void adoptFrom(const std::string& base) {
  const cache::KernelStore other({base, "--from", cache::Holding::Code, cache::Sharing::ByUmask},
                                 detail::generatorFingerprint());
  if (other.ids().empty()) {
    throw Error(fmt::format(
        "--from: there are no kernels in {}; if it is local to another node, copy it here",
        other.folder().root().string()));
  }
  detail::adoptKernels(other);
}

}  // namespace

void cacheCompile(const CacheCompileOptions& options) {
  const detail::Precompilation order = orderOf(options);
  if (options.from) adoptFrom(*options.from);
  const detail::PrecompileResult result =
      precompile(order, [](const std::string& line) { std::cerr << line << '\n'; });
  const std::string root = detail::kernelStore().folder().root();
  if (result.kernels == 0 && result.failures.empty()) {
    throw Error(fmt::format(
        "no kernels are recorded in {}: first run the job on a small lattice with this QDP_TEMP",
        root));
  }
  std::cout << fmt::format("{} kernels in {}: {} variants compiled, {} already there, {} failed\n",
                           result.kernels, root, result.compiled, result.present,
                           result.failures.size());
  if (!result.failures.empty()) throw Error(result.failures.front());
}

}  // namespace latjit::cli
