// The arithmetic of grids, GPUs and file offsets, which needs no MPI.
#include <doctest/doctest.h>
#include <latjit/geometry.h>

#include "lib/io/sites/site_runs.h"
#include "runtime/ranks/grid.h"
#include "runtime/ranks/placement.h"
#include "tests/io/support.h"

using namespace latjit::detail;
using Ints = std::vector<int>;

TEST_CASE("the default grid has the least surface") {
  CHECK(chooseGrid({8, 8, 8, 32}, 4, {}) == Ints{1, 1, 1, 4});
  CHECK(chooseGrid({32, 8, 8, 8}, 2, {}) == Ints{2, 1, 1, 1});
  CHECK(chooseGrid({6, 4, 4, 4}, 3, {}) == Ints{3, 1, 1, 1});
  CHECK_HAS(ERROR_OF(chooseGrid({6, 4, 4, 4}, 3, {1, 1, 1, 3})), "-geom 3 1 1 1");
  CHECK_HAS(ERROR_OF(chooseGrid({4, 4, 4, 4}, 3, {})), "use 2");
}

TEST_CASE("ranks take near GPUs, evenly") {
  CHECK(assignGpus({1, 1, 0, 0}, {0, 0, 1, 1}) == Ints{2, 3, 0, 1});
  CHECK(assignGpus({0, 0}, {0, 1}) == Ints{0, 1});
  CHECK(assignGpus({-1, -1, -1, -1}, {-1, -1}) == Ints{0, 1, 0, 1});
}

TEST_CASE("ranks divide the cores that they may use, not those of the node") {
  const auto cores = [](int first, int count) {
    cpu_set_t set{};
    for (int core = first; core < first + count; ++core) CPU_SET(core, &set);
    return set;
  };
  CHECK(shareOfCores(std::vector(3, cores(64, 12)), 1) == 4);
  CHECK(shareOfCores(std::vector(4, cores(0, 2)), 3) == 1);
  const std::vector sockets{cores(0, 16), cores(16, 16), cores(0, 16)};
  CHECK(shareOfCores(sockets, 0) == 8);
  CHECK(shareOfCores(sockets, 1) == 16);
}

TEST_CASE("a box's sites are found in a lattice of 2^40") {
  constexpr std::uint64_t kSites = std::uint64_t{1} << 40, kBox = kSites / 4;
  const Ints lattice(4, 1024);
  CHECK(rangesInLattice({lattice, {512, 1024, 1024, 512}, {512, 0, 0, 512}}, {kBox - 515, 515}) ==
        std::vector<SiteRange>{{kSites - 1027, 3}, {kSites - 512, 512}});
  CHECK(rangesInLattice({lattice, {1024, 1024, 1024, 256}, {0, 0, 0, 256}}, {5, 5000}) ==
        std::vector<SiteRange>{{kBox + 5, 5000}});
}

TEST_CASE("without mpirun, MPI is never loaded") {
  CHECK(latjit::Geometry({4, 4}).localVolume() == 16);
  const std::string maps = latjit::test::contentsOf("/proc/self/maps");
  CHECK(maps.find("liblatjit") != std::string::npos);
  CHECK(maps.find("libmpi") == std::string::npos);
}
