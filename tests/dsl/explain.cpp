#include <latjit/fermion/hopping.h>

#include <sstream>

#include "backends.h"

namespace test {
namespace {

using namespace latjit;
using doctest::Contains;

template <class X>
doctest::String explained(const X& x) {
  std::ostringstream out;
  explain(x, out);
  return out.str().c_str();
}

TEST_CASE("explain gives the cost of the Wilson term, and runs nothing") {
  onEachBackend([] {
    const GaugeField u(Nd);
    const LatticeFermion psi;
    const Statistics before = statistics();
    const doctest::String text = explained(wilsonHopping(u, psi));
    CHECK(text == Contains("kernel 1 of 1\nformula: f"));
    CHECK(text == Contains("flops a site: 1320\nbytes a site: 960\n"));  // 4 links and 2 fermions
    const bool inC = defaultGeometry().backend() == Backend::CudaNvrtc;
    CHECK(text == Contains(inC ? "__global__" : "define "));
    CHECK(statistics().launches == before.launches);
    CHECK(statistics().kernelsCompiled == before.kernelsCompiled);
    CHECK(statistics().cacheHits == before.cacheHits);
  });
}

TEST_CASE("explain shows every kernel of a long formula, and one member of a batch") {
  onEachBackend([] {
    const GaugeField u(Nd);
    const LatticeFermion psi;
    CHECK(explained(wilsonHopping(u, wilsonHopping(u, psi))) == Contains("kernel 2 of "));
    const Batch<LatticeRealF> x(3);
    CHECK(explained(x * x) == Contains("flops a site: 1\nbytes a site: 8\n"));
  });
}

TEST_CASE("explain inside fuse loses no statement") {
  onEachBackend([] {
    LatticeReal x;
    fuse([&] {
      x = 2;
      explained(x * x);
      x += x;
    });
    CHECK(toDouble(globalMin(x)) == 4);
  });
}

}  // namespace
}  // namespace test
