// The tuner tries its variants on real launches, so each of them must give the same bits.
#include <latjit/dsl/table.h>

#include "tests/dsl/backends.h"

namespace {

using namespace latjit;
using test::gaussianOf;

/// Runs `step`, which says whether its result was right, until the tuner has stopped timing.
void untilTuned(const std::function<bool()>& step) {
  int wrong = 0;
  std::int64_t trials = -1;
  for (const double start = statistics().bytes; trials != statistics().tuningTrials;) {
    trials = statistics().tuningTrials;
    const double warm = defaultGeometry().backend() == Backend::Cpu ? 3e9 : 1e11;
    do {
      wrong += step() ? 0 : 1;
    } while (statistics().bytes - start < warm);
  }
  CHECK(wrong == 0);
}

TEST_CASE("members share threads, with a remainder, sums and updates in place") {
  test::onEachBackend({8, 8, 8, 16}, [] {
    const auto u = gaussianOf<LatticeColorMatrix>();
    Batch<LatticeColorVector> x(8);
    for (int i = 0; i < x.size(); ++i) gaussian(x[i]);
    Batch<LatticeColorVector> y(8);
    y.setActive({0, 1, 2, 3, 5, 6, 7});
    const auto last = Layout::latticeCoordinate(3) == 15;
    test::Words expected;
    untilTuned([&] {
      Pending<multi1d<Double>> sums;
      fuse([&] {
        y = whereRarely(last, u * x, x) + memberNumber(8) * (u * shift(x, FORWARD, 1));
        y += shift(adj(u) * x, BACKWARD, 3);
        sums = later::sumEach(localNorm2(y));
      });
      test::Words found;
      for (const Double& sum : sums.get()) found.push_back(toDouble(sum));
      found.push_back(toDouble(norm2(y[7])));
      if (expected.empty()) expected = found;
      return found == expected;
    });
  });
}

TEST_CASE("spin blocks take threads of their own") {
  if (availableBackends().size() == 1) MESSAGE("skipped: there is no GPU");
  test::onEachBackend({8, 8, 8, 6}, [] {
    if (defaultGeometry().backend() == Backend::Cpu) return;
    const auto u = gaussianOf<LatticeColorMatrix>();
    const auto s = gaussianOf<LatticePropagator>();
    const auto formula = u * shift(Gamma(5) * s, FORWARD, 2) + adj(s);
    const LatticePropagator expected = formula;
    untilTuned([&] {
      const LatticePropagator found = formula;
      return toDouble(norm2(found - expected)) == 0;
    });
  });
}

}  // namespace
