// Building blocks, mesons with derivatives, and propagators and vertices in momentum space, against
// their plain formulas.
#include <latjit/measure/building_blocks.h>
#include <latjit/measure/npr.h>
#include <latjit/measure/source.h>
#include <latjit/measure/three_point.h>

#include <algorithm>

#include "tests/gauge/fixtures.h"

using namespace latjit;
using namespace latjit::test;

namespace {

using Quark = LatticePropagator;

const std::vector<int> kExtents{4, 2, 2, 4};

double difference(const Propagator& a, const Propagator& b) {
  return std::sqrt(toDouble(norm2(a - b) / norm2(b)));
}

}  // namespace

TEST_CASE("paths come in order, never go straight back, and carry a quark covariantly") {
  onEachBackend(kExtents, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const auto s = noise<Quark>();
    std::vector<LinkPath> paths;
    forEachLinkPath(u, s, 2, [&](const LinkPath& path, const Quark& carried) {
      paths.push_back(path);
      if (path != LinkPath{0, 7}) return;
      const Quark first = shift(adj(u[0]) * s, BACKWARD, 0);
      CHECK(distance(carried, Quark(u[3] * shift(first, FORWARD, 3))) < 1e-15);
    });
    CHECK(paths.size() == 1 + 8 + 8 * 7);
    CHECK(std::ranges::adjacent_find(paths, std::greater_equal()) == paths.end());
    CHECK(std::ranges::count(paths, LinkPath{0, 7}) == 1);
    CHECK(std::ranges::count(paths, LinkPath{3, 7}) + std::ranges::count(paths, LinkPath{4, 0}) ==
          0);
    CHECK_THROWS_WITH_AS(forEachLinkPath(u, s, 6, {}), doctest::Contains("0 to 5 links"), Error);
  });
}

TEST_CASE("bilinears are their traces") {
  onEachBackend(kExtents, [] {
    const auto [forward, backward] = std::array{noise<Quark>(), noise<Quark>()};
    const MomentumProjector projector({.maxSquared = 1, .origin = {1, 0, 1, 3}});
    const std::vector<Correlator> found = Bilinears(backward, 6).of(forward, projector);
    for (int n = 0; n < 16; ++n) {
      const Quark inserted = Gamma(n) * forward * Gamma(6);
      const Correlator wanted = projector.project(localInnerProduct(backward, inserted));
      for (std::size_t p = 0; p < wanted.size(); ++p) {
        for (int t = 0; t < kExtents[3]; ++t)
          CHECK(std::abs(found[n][p][t] - wanted[p][t]) < 1e-12);
      }
    }
  });
}

TEST_CASE("the source of a meson with derivatives closes to its two-point function") {
  onEachBackend({4, 4, 4, 4}, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const auto [antiquark, quark] = std::array{noise<Quark>(), noise<Quark>()};
    const HadronSink sink{.time = 2, .momentum = {1, 0, -1}, .origin = {1, 0, 1, 0}};
    const MomentumProjector projector({.origin = sink.origin, .offset = sink.momentum});
    const auto nabla = [&](const Quark& s, int k) { return displaceQuark(u, s, {1, k, "NABLA"}); };
    const auto check = [&](const char* name, int component, const std::vector<MesonTerm>& terms) {
      INFO(name);
      const Quark source =
          mesonSequentialSource(u, antiquark, derivativeMeson(name, component), sink);
      const Complex found = innerProduct(Quark(Gamma(15) * source * Gamma(15)), quark);
      const std::complex<double> wanted = mesonCorrelator(terms, projector)[0][sink.time];
      CHECK(std::abs(std::complex(toDouble(real(found)), toDouble(imag(found))) / wanted - 1.0) <
            1e-12);
    };
    const SpinMatrix one = 1, g5 = one * Gamma(15), g3 = one * Gamma(8);
    check("pionxNABLA_T1", 1,
          {{quark, nabla(antiquark, 1), g5, one}, {nabla(quark, 1), antiquark, -g5, one}});
    check("a0_2xD_T2", 2,
          {{quark, displaceQuark(u, antiquark, {1, 2, "D"}), g3, one},
           {displaceQuark(u, quark, {1, 2, "D"}), antiquark, g3, one},
           {nabla(quark, 0), nabla(antiquark, 1), -2 * g3, one},
           {nabla(quark, 1), nabla(antiquark, 0), -2 * g3, one}});
    check("b1xB_T1", 0,
          {{displaceQuark(u, quark, {1, 2, "B"}), antiquark, g3 * g5 * Gamma(2), one},
           {displaceQuark(u, quark, {1, 1, "B"}), antiquark, -g3 * g5 * Gamma(4), one}});
    CHECK(derivativeMesonNames().size() == 60);
    CHECK_THROWS_AS(derivativeMeson("rhoxD_E", 2), Error);
  });
}

TEST_CASE("the Fourier transform is its sum, and finds a plane wave") {
  onEachBackend(kExtents, [] {
    const std::array origin{1, 0, 1, 3};
    const std::vector<FourMomentum> momenta = listFourMomenta(2);
    REQUIRE(momenta.size() == 33);
    CHECK(momenta[0] == FourMomentum{0, 0, -1, -1});
    CHECK(momenta[1] == FourMomentum{0, -1, 0, -1});
    const auto s = noise<Quark>();
    const std::vector<Propagator> transforms = fourierTransform(s, momenta, origin);
    for (std::size_t i = 0; i < momenta.size(); ++i)
      CHECK(difference(transforms[i], sum(planeWaveProfile(momenta[i], origin) * s)) < 1e-14);

    const Propagator amplitude = peekSite(s, {0, 0, 0, 0});
    const Quark wave = planeWaveProfile({1, 0, 0, -1}, origin) * amplitude;
    CHECK(difference(fourierTransform(wave, {{-1, 0, 0, 1}}, origin)[0], 64 * amplitude) < 1e-14);
    const Propagator antiquark = Gamma(15) * adj(amplitude) * Gamma(15);
    CHECK(difference(vertexFunctions(wave, wave)[5], antiquark * Gamma(5) * amplitude) < 1e-14);
    CHECK_THROWS_WITH_AS(fourierTransform(Quark(NAN * s), momenta), doctest::Contains("not finite"),
                         Error);
  });
}
