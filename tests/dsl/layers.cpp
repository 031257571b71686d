// Extended geometries against the same statements on each layer by itself.
#include <latjit/detail/site_order.h>
#include <latjit/dsl/layers.h>
#include <latjit/dsl/site_list.h>
#include <latjit/tape.h>

#include <map>

#include "backends.h"

namespace test {
namespace {

using namespace latjit;

constexpr int kLayer = Nd;

/// With lanes and parities, with neither, and with messages.
template <class Body>
void onEachLayout(const Body& body) {
  onEachBackend({4, 4, 4, 8}, [&] { body(defaultGeometry(), defaultGeometry().extended(3)); });
  onEachBackend({3, 1, 3, 2}, [&] { body(defaultGeometry(), defaultGeometry().extended(4)); });
  onEachBackend([&] {
    setDefaultGeometry(
        Geometry({4, 4, 4, 8}, defaultGeometry().backend(), {.selfExchange = {0, 3}}));
    body(defaultGeometry(), defaultGeometry().extended(5));
  });
}

int layersOf(const Geometry& geometry) { return geometry.extents().back(); }

/// With an odd extent, a fold reads its operand on both parities.
Subset foldedParity(const Geometry& parent) { return parent.extents()[0] % 2 == 0 ? odd : all; }

template <class Field>
Field noiseOn(const Geometry& geometry) {
  Field field(geometry);
  gaussian(field);
  return field;
}

/// By way of the host.
template <class Field>
Field layerOf(const Field& x, int layer) {
  const Words all = wordsOf(x);
  const auto size = std::ssize(all) / layersOf(x.geometry());
  const auto first = all.begin() + (layer + layersOf(x.geometry())) % layersOf(x.geometry()) * size;
  return fieldOf<Field>({first, first + size});
}

template <class A, class B>
double distance(const A& a, const B& b, const Subset& sites = all) {
  return std::sqrt(toDouble(norm2(a - b, sites) / norm2(b, sites)));
}

LayerBand bandFor(int layers, int sign) {
  LayerBand band{{}, {}, sign};
  for (int s = 0; s < layers; ++s) {
    band.diagonal.push_back(1.5 + 0.25 * s);
    band.neighbour.push_back(0.5 * sign - 0.125 * s);
  }
  return band;
}

TEST_CASE("an extended geometry has its parent's sites in each layer") {
  onEachLayout([](const Geometry& parent, const Geometry& extended) {
    const int layers = layersOf(extended);
    CHECK(extended == parent.extended(layers));
    CHECK(extended.parent() == parent);
    CHECK_THROWS_WITH_AS(extended.extended(2), doctest::Contains("not extended"), Error);
    CHECK_THROWS_WITH_AS(parent.extended(0), doctest::Contains("at least 1"), Error);

    RNG::setrn(11);
    auto x = noiseOn<LatticeComplex>(extended);
    const auto after = gaussianOf<LatticeComplex>();
    RNG::setrn(11);
    for (int s = 0; s < layers; ++s) CHECK(same(layerOf(x, s), gaussianOf<LatticeComplex>()));
    CHECK(same(after, gaussianOf<LatticeComplex>()));

    const LatticeInteger layer = latticeCoordinate(extended, kLayer);
    CHECK(toInt(peekSite(layer, {2, 0, 1, 1, 2})) == 2);
    CHECK(same(peekSite(x, {2, 0, 1, 1, 1}), peekSite(layerOf(x, 1), {2, 0, 1, 1})));
    LatticeComplex half(extended, odd);
    half = x;
    LatticeComplex part;
    part[odd] = layerOf(x, 1);
    CHECK(same(peekSite(half, {0, 0, 1, 0, 1}), peekSite(part, {0, 0, 1, 0})));
    CHECK(toDouble(norm2(half, odd)) ==
          doctest::Approx(toDouble(sum(fold(localNorm2(x), parent), odd))).epsilon(1e-14));
    CHECK(same(sumMulti(x, slicesAlong(kLayer, extended))[1], sum(layerOf(x, 1))));

    std::vector<int> site = extended.localOrigin();
    for (const int number : detail::siteNumbers(extended)) {
      CHECK(detail::numberOfSite(extended, site) == number);
      CHECK(detail::siteOfNumber(extended, Ranks::self(), number) == site);
      extended.nextLocalSite(site);
    }
    SiteList list(extended);
    list.choose(LatticeBoolean(layer == 1));
    const auto places = latticeCoordinate(extended, 0);
    CHECK(toInt(globalMin(list[places])) == parent.localVolume());
    CHECK(list.size() == parent.localVolume());
  });
}

template <class Link, class Vector>
void checkStencil(const Geometry& parent, const Geometry& extended) {
  const auto u = gaussianOf<Link>();
  const auto stencil = [](const auto& link, const auto& x, const auto& next, const auto& last) {
    return link * shift(x, FORWARD, 3) + shift(adj(link) * next, BACKWARD, 3) +
           shift(last, FORWARD, 0);
  };
  Batch<Vector> x(2);
  for (int i = 0; i < 2; ++i) x[i] = noiseOn<Vector>(extended);
  Batch<Vector> y = x;
  y[odd] = stencil(lift(u, extended), x, shift(x, FORWARD, kLayer), shift(x, BACKWARD, kLayer));
  Vector total(parent);
  for (int s = 0; s < layersOf(extended); ++s) {
    const auto at = [&](int layer) { return layerOf<Vector>(x[1], layer); };
    Vector expected = at(s);
    expected[odd] = stencil(u, at(s), at(s + 1), at(s - 1));
    CHECK(same(layerOf<Vector>(y[1], s), expected));
    total[odd] += expected;
  }
  Vector half(extended, foldedParity(parent));
  half = y[1];
  CHECK(same(fold(half, parent, odd), total));
  half = shift(half, FORWARD, kLayer);
  CHECK(distance(half, shift(y[1], FORWARD, kLayer), odd) == 0);
}

TEST_CASE("lifts, folds and shifts have the bits of each layer's own") {
  onEachLayout([](const Geometry& parent, const Geometry& extended) {
    checkStencil<LatticeColorMatrixF, LatticeColorVectorF>(parent, extended);
    checkStencil<LatticeColorMatrixD, LatticeColorVectorD>(parent, extended);
  });
}

TEST_CASE("a matrix along the layers is its sum of shifts, wherever it stands") {
  onEachLayout([](const Geometry& parent, const Geometry& extended) {
    const int layers = layersOf(extended);
    const auto s = latticeCoordinate(extended, kLayer);
    const LayerBand up = bandFor(layers, BACKWARD);
    const LayerBand down = bandFor(layers, FORWARD);
    const auto plain = [&](const auto& x, int sign) {
      const LatticeReal layer = s;
      return (1.5 + 0.25 * layer) * x + (0.5 * sign - 0.125 * layer) * shift(x, sign, kLayer);
    };
    using Spinor = OLattice<PSpinVector<PScalar<RComplex<double>>, Ns>>;
    const auto x = noiseOn<Spinor>(extended);
    const auto y = noiseOn<Spinor>(extended);
    const LayerMatrix m(up, down);
    const Spinor image = m * x;
    CHECK(distance(image, joinSpins(plain(upperSpins(x), BACKWARD),
                                    plain(lowerSpins(x), FORWARD))) < 1e-15);
    CHECK(distance(m.inverse() * (m * x), x) < 1e-15);
    CHECK(distance(LayerMatrix(down) * (m * x), plain(image, FORWARD)) < 1e-15);
    for (const LayerMatrix& each : {m, m.inverse()})
      CHECK(toDouble(norm2(sum(localInnerProduct(y, each * x) -
                               localInnerProduct(each.transposed() * y, x)))) < 1e-24);

    const Spinor moved = shift(image, FORWARD, 3) + shift(image, FORWARD, kLayer);
    CHECK(same(m * (shift(m * x, FORWARD, 3) + shift(m * x, FORWARD, kLayer)) - m * y,
               m * moved - Spinor(m * y)));
    CHECK(same(fold(m * x, parent), fold(image, parent)));
    Spinor masked = x;
    masked[slicesAlong(kLayer, extended)[1]] = m * masked;
    CHECK(same(masked, where(s == 1, image, x)));
    Spinor half(extended, odd);
    fuse([&] {
      half = 1 * x;
      half = m * half;
    });
    CHECK(distance(half, image, odd) == 0);
    CHECK_THROWS_WITH_AS(norm2(LayerMatrix(bandFor(layers + 1, FORWARD)) * x),
                         doctest::Contains("extended"), Error);
  });
  CHECK_FALSE(LayerMatrix({{1, 1}, {-1, -1}, FORWARD}).invertible());
  CHECK_THROWS_WITH_AS(LayerMatrix({{1, 1}, {1}, FORWARD}), doctest::Contains("a band"), Error);
}

TEST_CASE("a matrix along the layers serves up to the most, with the same bits everywhere") {
  std::map<int, Words> first;
  onEachBackend({4, 2, 2, 4}, [&] {
    for (const int layers : {1, 13, LayerMatrix::kMostLayers}) {
      const auto x = noiseOn<LatticeFermionF>(defaultGeometry().extended(layers));
      const LayerMatrix m(bandFor(layers, BACKWARD), bandFor(layers, FORWARD));
      const LatticeFermionF image = m * x;
      CHECK(distance(image, x) > 0.1);
      CHECK(distance(m.inverse() * image, x) < 1e-6);
      const Words words = wordsOf(m * (m.inverse().transposed() * image));
      CHECK(first.try_emplace(layers, words).first->second == words);
    }
  });
}

TEST_CASE("a tape differentiates through layers") {
  onEachLayout([](const Geometry& parent, const Geometry& extended) {
    const auto x = gaussianOf<LatticeComplex>();
    const auto direction = gaussianOf<LatticeComplex>();
    const auto w = noiseOn<LatticeComplex>(extended);
    const LayerMatrix m = LayerMatrix(bandFor(layersOf(extended), FORWARD)).inverse();
    const auto density = [&](const LatticeComplex& z) {
      LatticeComplex a(extended, foldedParity(parent));
      a[odd] = m * shift(lift(z, extended) * w, BACKWARD, kLayer);
      return real(z * fold(shift(m * a, FORWARD, kLayer) * w, parent, odd));
    };
    const auto at = [&](double step) { return toDouble(sum(density(x + step * direction))); };
    const double expected = (at(0.5) - at(-0.5));
    Tape tape;
    tape.watch(x);
    tape.add(density(x));
    CHECK(toDouble(innerProductReal(tape.gradient(x), direction)) ==
          doctest::Approx(expected).epsilon(1e-11));
  });
}

}  // namespace
}  // namespace test
