// Other numbers of colours and of dimensions, side by side in one program.
#include <cmath>

#include "backends.h"

namespace test {
namespace {

using namespace latjit;

static_assert(std::is_same_v<LatticeColorMatrixN<3>, LatticeColorMatrix>);
static_assert(std::is_same_v<FermionN<3, float>, FermionF>);

/// With N colours, a covariant hop keeps the adjoint, and a trace is a sum over colours.
template <int N>
void checkColourAlgebra(const Geometry& geometry) {
  LatticeColorMatrixN<N> u(geometry);
  LatticeColorVectorN<N> a(geometry);
  LatticeColorVectorN<N> b(geometry);
  u = 1;
  CHECK(toDouble(sum(realTrace(u))) == N * geometry.volume());
  gaussian(u);
  gaussian(a);
  gaussian(b);
  const int last = geometry.dimensions() - 1;
  const DComplex hop = innerProduct(a, u * shift(b, FORWARD, last));
  const DComplex back = innerProduct(shift(adj(u) * a, BACKWARD, last), b);
  const DComplex traced = sum(trace(u * outerProduct(shift(b, FORWARD, last), a)));
  CHECK(toDouble(norm2(hop)) > 1e-2);
  CHECK(toDouble(norm2(hop - back)) < 1e-22);
  CHECK(toDouble(norm2(hop - traced)) < 1e-22);
}

TEST_CASE("two colours in two dimensions beside five colours in five") {
  for (const Backend backend : availableBackends()) {
    const Geometry plane({6, 4}, backend);
    const Geometry wall({2, 2, 2, 2, 4}, backend);
    LatticeColorMatrixN<2> rotation(plane);
    const auto angle = Real(0.3) * latticeCoordinate(plane, 0);
    pokeColor(rotation, timesI(sin(angle)), 0, 1);
    pokeColor(rotation, timesI(sin(angle)), 1, 0);
    rotation += cos(angle);

    checkColourAlgebra<2>(plane);
    checkColourAlgebra<5>(wall);
    checkColourAlgebra<2>(Geometry({7}, backend));

    CHECK(toDouble(norm2(rotation * adj(rotation) - 1)) < 1e-28);
    const Real cubed = realTrace(peekSite(rotation * rotation * rotation, {5, 1}));
    CHECK(toDouble(cubed) == doctest::Approx(2 * std::cos(3 * 0.3 * 5)));
  }
}

}  // namespace
}  // namespace test
