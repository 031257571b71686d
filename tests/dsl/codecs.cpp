// Compressed fields against plain ones.
#include <latjit/dsl/recording.h>
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/start.h>
#include <latjit/gauge/su3.h>

#include <cmath>
#include <limits>

#include "tests/dsl/backends.h"

namespace {

using namespace latjit;
using test::gaussianOf;
using test::onEachBackend;
using test::same;

constexpr Codec kSixteenBits{.sixteenBits = true};
constexpr double kFraction = 0x1p-15;
const doctest::Contains kMisfit("do not fit its packing");

template <class Field>
Field stored(Field field, Codec codec) {
  field.storeAs(codec);
  return field;
}

/// The largest distance at any site.
template <class A, class B>
double distance(const A& a, const B& b) {
  return std::sqrt(toDouble(globalMax(localNorm2(a - b))));
}

/// Rough links, and on the first slices those at and near the points where coordinates could fail:
/// the unit matrix, and the two poles diag(-1, -1, 1) and diag(1, -1, -1).
LatticeColorMatrix awkwardLinks() {
  LatticeColorMatrix u = startingField(GaugeStart::Disordered)[0];
  const LatticeColorMatrix noise = gaussianOf<LatticeColorMatrix>();
  const auto x = Layout::latticeCoordinate(0);
  const auto t = Layout::latticeCoordinate(3);
  LatticeColorMatrix special = 1;
  pokeColor(special, where(t == 1 || t == 3, -1.0, 1.0), 0, 0);
  pokeColor(special, where(t == 1 || t == 2, -1.0, 1.0), 1, 1);
  pokeColor(special, where(t == 2 || t == 3, -1.0, 1.0), 2, 2);
  const LatticeReal size = where(x == 0, 0.0, where(x == 1, 1e-20, where(x == 2, 1e-8, 1e-3)));
  u = where(t < 4, special + size * noise, u);
  reunitarise(u);
  return u;
}

TEST_CASE("compressed links equal plain ones, unit and nearly unit links too") {
  onEachBackend([] {
    const LatticeColorMatrix u = awkwardLinks();
    const LatticeColorMatrixF single = u;
    for (const Packing packing : {Packing::TwoRows, Packing::EightReals}) {
      CAPTURE(static_cast<int>(packing));
      CHECK(distance(stored(u, {packing}), u) < 20 * 0x1p-53);
      CHECK(distance(stored(single, {packing}), single) < 20 * 0x1p-24);
    }
    for (const Packing packing : {Packing::TwoRows, Packing::Unitary}) {
      const double error = distance(stored(single, {packing, true}), single);
      CHECK(error < 4 * kFraction);
      CHECK(error > kFraction / 2);
    }
  });
}

TEST_CASE("U(3) links keep their phase, and in 14 reals any factor") {
  onEachBackend([] {
    LatticeReal angle = 4 * gaussianOf<LatticeReal>();
    angle = where(Layout::latticeCoordinate(1) == 0, 0.0, angle);
    const auto sign = where(Layout::latticeCoordinate(2) == 0, -1.0, 1.0);
    const LatticeColorMatrix u = sign * cmplx(cos(angle), sin(angle)) * awkwardLinks();
    const LatticeColorMatrixF single = u;
    for (const Packing packing : {Packing::TwoRowsAndPhase, Packing::TwoRowsAndFactor}) {
      CAPTURE(static_cast<int>(packing));
      CHECK(distance(stored(u, {packing}), u) < 20 * 0x1p-53);
      CHECK(distance(stored(single, {packing}), single) < 20 * 0x1p-24);
    }
    CHECK(distance(stored(single, {Packing::TwoRowsAndPhase, true}), single) < 4 * kFraction);
    for (const double factor : {0.0, -1.0 / 24, 300.0}) {
      const LatticeColorMatrix scaled = factor * u;
      CHECK(distance(stored(scaled, {Packing::TwoRowsAndFactor}), scaled) <=
            20 * 0x1p-53 * std::abs(factor));
    }
    CHECK_THROWS_AS(stored(single, {Packing::TwoRowsAndFactor, true}), Error);
  });
}

TEST_CASE("16-bit fields keep their relative accuracy at every site") {
  onEachBackend([] {
    const LatticeRealF size = ldexp(LatticeRealF(1), 34 * Layout::latticeCoordinate(3) - 124);
    const LatticeFermionF psi = size * gaussianOf<LatticeFermionF>();
    const LatticeFermionF half = stored(psi, kSixteenBits);
    const double worst = toDouble(globalMax(localNorm2(half - psi) / localNorm2(psi)));
    CHECK(std::sqrt(worst) < std::sqrt(24.0) * kFraction / 2);
    CHECK(worst > 0);

    LatticeRealF odd = stored(LatticeRealF(), kSixteenBits);
    CHECK(toDouble(norm2(odd)) == 0);
    odd = 0 * size;
    CHECK(toDouble(norm2(odd)) == 0);
    odd = -size;
    CHECK(toDouble(globalMax(fabs(odd / size + 1))) < 1e-6);
    odd[mcb[3]] = std::numeric_limits<float>::quiet_NaN();
    CHECK_FALSE(isfinite(odd));
  });
}

TEST_CASE("packed Hermitian blocks") {
  onEachBackend([] {
    const auto block = gaussianOf<LatticeHalfPropagator>();
    CHECK(same(stored<LatticeHalfPropagator>(hermitian(block), {Packing::Hermitian}),
               hermitian(block)));
    CHECK_THROWS_WITH(stored(block, {Packing::Hermitian}), kMisfit);
    const LatticeHalfPropagatorF single = hermitian(block);
    CHECK(distance(stored(single, {Packing::Hermitian, true}), single) < 30 * kFraction);

    LatticeHalfPropagator clover = hermitian(block);
    CHECK_THROWS_WITH(stored(clover, {Packing::Clover}), kMisfit);
    pokeSpin(clover, 9 - peekSpin(clover, 0, 0), 1, 1);
    CHECK(distance(stored(clover, {Packing::Clover}), clover) < 1e-14);
    CHECK(distance(stored(LatticeHalfPropagatorF(clover), {Packing::Clover, true}), clover) <
          50 * kFraction);
  });
}

TEST_CASE("a formula on compressed fields is that formula on their values") {
  for (const Backend backend : availableBackends()) {
    setDefaultGeometry(Geometry({4, 4, 4, 8}, backend, {.selfExchange = {3}}));
    const LatticeColorMatrixF u =
        stored(LatticeColorMatrixF(awkwardLinks()), {Packing::TwoRows, true});
    Batch<LatticeFermionF> psi(2);
    psi.storeAs(kSixteenBits);
    gaussian(psi[0]);
    gaussian(psi[1]);
    LatticeColorMatrixF plainU;
    LatticeFermionF plainPsi;
    plainU = u;
    plainPsi = psi[1];
    CHECK(plainPsi.codec() == Codec());

    Pending<multi1d<Double>> norms;
    fuse([&] {
      psi = shift(adj(u) * psi, BACKWARD, 3);
      psi *= 2;
      norms = later::sumEach(localNorm2(psi));
    });
    LatticeFermionF expected = stored(LatticeFermionF(), kSixteenBits);
    expected = shift(adj(plainU) * plainPsi, BACKWARD, 3);
    expected *= 2;
    CHECK(same(psi[1], expected));
    CHECK(toBool(norms.get()[1] == norm2(expected)));
  }
}

TEST_CASE("codecs move fewer bytes, and go with copies and host arrays") {
  onEachBackend([] {
    const auto psi = gaussianOf<LatticeFermionF>();
    const LatticeFermionF half = stored(psi, kSixteenBits);
    const double before = statistics().bytes;
    norm2(half);
    CHECK(statistics().bytes - before == 52 * Layout::vol());

    LatticeFermionF other = half;
    CHECK(other.codec() == kSixteenBits);
    other = zero;
    importField(other, test::wordsOf(psi));
    CHECK(same(other, half));
    CHECK(same(peekSite(half, {1, 2, 3, 4}), peekSite(1 * half, {1, 2, 3, 4})));
  });
}

TEST_CASE("values that a packing cannot hold are refused, and the field stays as it was") {
  onEachBackend([] {
    const LatticeColorMatrix links = awkwardLinks();
    LatticeColorMatrix u = links;
    u.storeAs({Packing::TwoRows});
    CHECK_THROWS_WITH(u += u, kMisfit);
    CHECK_THROWS_WITH(u[odd] *= 1 + 1e-9, kMisfit);
    CHECK_THROWS_WITH(fuse([&] { u += u; }), kMisfit);
    CHECK_THROWS_WITH(importField(u, test::wordsOf(-links)), kMisfit);
    CHECK(distance(u, links) < 1e-14);
    u = adj(u);
    CHECK(u.codec() == Codec{Packing::TwoRows});
    CHECK(distance(u, adj(links)) < 1e-14);

    Batch<LatticeColorMatrix> pair(2);
    pair = perMember(multi1d<Real>{1, 2}) * links;
    CHECK_THROWS_WITH(pair.storeAs({Packing::TwoRows}), kMisfit);
    CHECK(pair[0].codec() == Codec());
    pair = links;
    pair.storeAs({Packing::TwoRows});
    CHECK_THROWS_WITH(pair *= perMember(multi1d<Real>{1, 2}), kMisfit);
    pair.setActive({0});
    CHECK_NOTHROW(pair *= perMember(multi1d<Real>{1, 2}));

    LatticeRealF fraction(Geometry({6}, u.geometry().backend()));
    fraction.storeAs({Packing::Unitary, true});
    fraction = 0.5;
    CHECK_THROWS_WITH(fraction = 1.01, kMisfit);
    CHECK_THROWS_WITH(fraction = std::numeric_limits<float>::quiet_NaN(), kMisfit);
    CHECK(toDouble(sum(fraction)) == 3);

    LatticeColorMatrix eight;
    eight.storeAs({Packing::EightReals});
    CHECK_THROWS_WITH(norm2(eight), doctest::Contains("before it had values"));
    CHECK_THROWS_WITH(eight[even] = links, doctest::Contains("before it had values"));
    eight = links;
    CHECK(distance(eight, links) < 1e-14);
  });
}

TEST_CASE("each replay tests what it packs") {
  onEachBackend([] {
    LatticeColorMatrix source = awkwardLinks();
    LatticeColorMatrix u;
    u.storeAs({Packing::TwoRows});
    const Recording pack([&] { u = source; });
    for (int i = 0; i < 3; ++i) pack.replay();
    CHECK(distance(u, source) < 1e-14);
    source = -source;
    CHECK_THROWS_WITH(pack.replay(), kMisfit);
  });
}

TEST_CASE("a copy of a compressed field takes any value") {
  onEachBackend([] {
    const GaugeField plain = startingField(GaugeStart::Disordered);
    GaugeField packed = plain;
    for (LatticeColorMatrix& link : packed) link.storeAs({Packing::TwoRows});
    LatticeColorMatrix total = packed[0];
    total += packed[0];
    CHECK(total.codec() == Codec());
    CHECK(distance(total, 2 * plain[0]) < 1e-14);

    const auto psi = gaussianOf<LatticeFermion>();
    const auto image = [&](const GaugeField& u) {
      LatticeFermion x;
      wilsonSystem(u, {.mass = 0.1, .boundary = {.factors = {1, 1, 1, -1}}}, Preconditioning::None)
          .op.apply(x, psi, Dagger::No);
      return x;
    };
    CHECK(distance(image(packed), image(plain)) < 1e-13);
  });
}

TEST_CASE("codecs that do not suit") {
  onEachBackend([] {
    using doctest::Contains;
    LatticeFermionF half = stored(LatticeFermionF(), kSixteenBits);
    CHECK_THROWS_WITH(LatticeFermion().storeAs(kSixteenBits), Contains("single-precision"));
    CHECK_THROWS_WITH(half.storeAs({Packing::TwoRows}), Contains("3 x 3 colour matrix"));
    CHECK_THROWS_WITH(half.storeAs({Packing::Hermitian}), Contains("complex matrix"));
    CHECK_THROWS_WITH(LatticePropagatorF().storeAs(kSixteenBits), Contains("no codecs"));
    CHECK_THROWS_WITH(LatticeColorMatrixF().storeAs({Packing::EightReals, true}),
                      Contains("use TwoRows"));
    CHECK_THROWS_WITH(pokeSite(half, FermionF(), {0, 0, 0, 0}), Contains("with a codec"));
    CHECK(half.codec() == kSixteenBits);
    Batch<LatticeFermionF> mixed(2);
    mixed[1].storeAs(kSixteenBits);
    CHECK_THROWS_WITH(mixed = zero, Contains("different codecs"));
  });
}

}  // namespace
