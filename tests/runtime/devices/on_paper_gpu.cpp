// How the runtime treats the driver and the compiler, on their stand-ins.
#include <doctest/doctest.h>
#include <latjit/dsl.h>

#include <cstdlib>

#include "paper_cuda.h"
#include "runtime/kernels/precompile.h"
#include "runtime/machine.h"

namespace {

using namespace latjit;

/// A kernel that is large enough for register caps; 500 launches make it hot.
void multiply(int launches) {
  const Geometry geometry({32, 32, 32, 32}, Backend::CudaNvrtc);
  LatticeColorMatrix a(geometry);
  LatticeColorMatrix b(geometry);
  LatticeColorMatrix product(geometry);
  a = 1;
  b = 2;
  synchronize();
  const int before = paperLaunches();
  for (int i = 0; i < launches; ++i) {
    product = a * b * a * b;
    statistics();
  }
  synchronize();
  CHECK(paperLaunches() - before == launches);
}

TEST_CASE("the program's GPU is used, and stays the program's choice") {
  paperCurrentGpu() = 1;
  multiply(1);
  CHECK(detail::machineOf(Backend::CudaNvrtc).device->info().name == "paper 1");
  CHECK(paperCurrentGpu() == 1);
  paperCurrentGpu() = 0;
  multiply(1);
  CHECK(paperCurrentGpu() == 0);
}

TEST_CASE("a job and the cache's compiler go on without variants that do not compile") {
  const int capsTried = std::getenv("PAPER_NVRTC_IS_OLD") != nullptr ? 0 : 5;
  multiply(1500);
  CHECK(paperRefusals() == capsTried);

  detail::Precompilation order;
  order.processors = {"sm_90"};
  CHECK(detail::precompile(order, [](const std::string& /*line*/) {}).failures.empty());
  CHECK(paperRefusals() == 2 * capsTried);
}

}  // namespace
