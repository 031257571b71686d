// The profile counts an operation's own inputs and outputs, whatever its kernels move.
#include "runtime/profile/operations.h"

#include <doctest/doctest.h>
#include <latjit/dsl.h>
#include <latjit/operation.h>
#include <latjit/options.h>

namespace {

using namespace latjit;

struct Profiled {
  Profiled() {
    gaussian(a);
    gaussian(b);
    synchronize();
    detail::operationTotals().clear();
    setOptions({.profile = true});
  }
  ~Profiled() { setOptions({}); }

  /// In whole fields.
  std::pair<double, double> ownAndMoved(const char* name) const {
    const detail::OperationTotals& totals = detail::operationTotals().at(name);
    const double field = static_cast<double>(geometry.volume()) * sizeof(ColorMatrix);
    return {totals.bytes / field, totals.kernelBytes / field};
  }

  Geometry geometry{{4, 4, 4, 4}};
  LatticeColorMatrix a{geometry};
  LatticeColorMatrix b{geometry};
  LatticeColorMatrix c{geometry};
};

TEST_CASE_FIXTURE(Profiled, "temporaries and repeated reads are no part of an operation's bytes") {
  {
    const Operation outer("outer");
    const LatticeColorMatrix product = a * b;
    const Operation inner("inner");
    c = product + a;
    c += b;
  }
  CHECK(ownAndMoved("outer") == std::pair{3.0, 7.0});
  CHECK_FALSE(detail::operationTotals().contains("inner"));
  const detail::OperationTotals& outer = detail::operationTotals().at("outer");
  CHECK(outer.calls == 1);
  CHECK(outer.flops == (198 + 18 + 18) * geometry.volume());
  CHECK(outer.leastSeconds >= outer.byteSeconds);
}

TEST_CASE_FIXTURE(Profiled, "an iteration stands apart, and its result is an input") {
  {
    const Operation force("force");
    LatticeColorMatrix solution(geometry);
    {
      const Operation solver("solver", Operation::Counting::ByKernel);
      for (int step = 0; step < 2; ++step) solution = a * b;
    }
    c[even] = solution + a;
  }
  c += b;
  synchronize();
  CHECK(ownAndMoved("solver") == std::pair{6.0, 6.0});
  CHECK(ownAndMoved("force") == std::pair{1.5, 1.5});
  CHECK(ownAndMoved("other statements") == std::pair{3.0, 3.0});
}

}  // namespace
