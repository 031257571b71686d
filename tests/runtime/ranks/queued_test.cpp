// Exchanges and sums over ranks inside a recording, which must soon replay as one bundle.
#include <latjit/dsl/recording.h>
#include <latjit/dsl/table.h>

#include "grids.h"
#include "tests/dsl/backends.h"
#include "tests/io/support.h"

using namespace latjit;

namespace {

constexpr int kReplays = 9;

/// Three exchanges, so that a replay starts in either turn. The terms of a sum differ so widely
/// along the last direction that the ranks' highest bins differ.
::test::Words iterated(const Geometry& geometry, int entries) {
  setDefaultGeometry(geometry);
  RNG::setrn(5);
  LatticeComplex x;
  LatticeComplex y;
  gaussian(x);
  const LatticeReal scale = exp(Real(-9) * LatticeReal(Layout::latticeCoordinate(1)));
  const LatticeInteger entry =
      (Layout::latticeCoordinate(0) + 7 * Layout::latticeCoordinate(1)) % entries;
  const Recording recording([&] {
    y = x - 0.5 * shift(x, FORWARD, 0) + 0.25 * shift(shift(x, BACKWARD, 1), FORWARD, 0);
    const auto size = onDevice::norm2(y);
    const auto parts = onDevice::sumByEntry(scale * y, entry, entries);
    x = (shift(y, FORWARD, 1) + parts[entry] / scale) / sqrt(size);
    y = x + shift(x, BACKWARD, 0);
    x = y * y;
  });
  for (int i = 0; i < kReplays; ++i) recording.replay();
  return ::test::wordsOf(x);
}

}  // namespace

TEST_CASE("a split recording replays as a bundle, with the bits of a whole lattice") {
  const std::vector<int> extents{24, 12};
  for (const int entries : {3, 2500}) {
    const ::test::Words expected = iterated(latjit::test::wholeOnEachRank(extents), entries);
    for (const std::vector<int>& grid : detail::fittingGrids(extents, Ranks::count())) {
      const Geometry split(extents, defaultBackend(), {.grid = grid, .selfExchange = {0, 1}});
      const std::int64_t before = statistics().bundledReplays;
      CHECK(iterated(split, entries) == expected);
      CHECK((statistics().bundledReplays > before) == latjit::test::queuesMessages(split));
    }
  }
}

TEST_CASE("messages that outgrow their memory leave earlier recordings valid") {
  setDefaultGeometry(Geometry({64, 64, 12}, defaultBackend(), {.selfExchange = {2}}));
  const LatticeInteger start = Layout::latticeCoordinate(2);
  LatticeInteger x = start;
  LatticeInteger y;
  const Recording twoSteps([&] {
    y = shift(x, FORWARD, 2);
    x = shift(y, FORWARD, 2);
  });
  for (int i = 0; i < 3; ++i) twoSteps.replay();
  const LatticeSpinMatrix large = LatticeReal(start);
  const LatticeSpinMatrix moved = shift(large, FORWARD, 2) + shift(large, BACKWARD, 2);
  for (int i = 0; i < 3; ++i) twoSteps.replay();
  CHECK(toDouble(sum(where(x == start, 0.0, 1.0))) == 0);
  const LatticeReal expected = LatticeReal((start + 1) % 12 + (start + 11) % 12);
  CHECK(toDouble(norm2(real(trace(moved)) - 4 * expected)) == 0);
}
