#include <latjit/fermion/hopping.h>
#include <latjit/fermion/wilson.h>

#include <numbers>

#include "tests/gauge/fixtures.h"

using namespace latjit;
using namespace latjit::test;

namespace {

const WilsonParams kClover{0.3, 1.2, 0.8, {3, 2.0, 1.5}, {{1, 0, 1, -1}, {0.4, 0, 0, 0}}};

template <class Field>
Field applied(const LinearSystem<Field>& system, const Field& in, Dagger dagger = Dagger::No) {
  Field out(system.op.sites);
  system.op.apply(out, in, dagger);
  return out;
}

}  // namespace

TEST_CASE("the hopping term takes 1,320 flops a site") {
  onEachBackend({4, 2, 2, 4}, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const auto psi = noise<LatticeFermion>();
    LatticeFermion chi(even);
    const double before = statistics().flops;
    chi = wilsonHopping(u, psi);
    CHECK(statistics().flops - before == 1320 * 32);
  });
}

TEST_CASE("the clover operator is gauge covariant and gamma5-Hermitian") {
  onEachBackend({4, 2, 2, 4}, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const Rotation rotation;
    const auto m = wilsonSystem(u, kClover, Preconditioning::None);
    const auto rotated = wilsonSystem(rotation(u), kClover, Preconditioning::None);
    const auto a = noise<LatticeFermion>();
    const auto b = noise<LatticeFermion>();
    CHECK(distance<LatticeFermion>(applied<LatticeFermion>(rotated, rotation.g * a),
                                   rotation.g * applied(m, a)) < 1e-14);
    const LatticeFermion adjoint = applied(m, a, Dagger::Yes);
    CHECK(distance<LatticeFermion>(Gamma(15) * applied<LatticeFermion>(m, Gamma(15) * a), adjoint) <
          1e-14);
    CHECK(toDouble(norm2(innerProduct(adjoint, b) - innerProduct(a, applied(m, b)))) < 1e-22);
  });
}

TEST_CASE("the even-odd system restates M x = b") {
  onEachBackend({4, 2, 2, 4}, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const auto x = noise<LatticeFermion>();
    for (const WilsonParams& params : {kClover, WilsonParams{.mass = 0.1}}) {
      const LatticeFermion b = applied(wilsonSystem(u, params, Preconditioning::None), x);
      const auto system = wilsonSystem(u, params, Preconditioning::EvenOdd);
      CHECK(distance(applied(system, x), system.prepare(b), odd) < 1e-14);
      CHECK(distance(system.reconstruct(x, b), x) < 1e-14);
    }
  });
}

TEST_CASE("a free plane wave sees the twist and the anisotropy") {
  onEachBackend({4, 2, 2, 4}, [] {
    const GaugeField u = startingField(GaugeStart::Unit);
    const WilsonParams params{0.2, 1, 1, {3, 2.0, 1.5}, {{1, 1, 1, -1}, {0.4, 0, 0, 0}}};
    constexpr double kPi = std::numbers::pi;
    const auto angle =
        Real(kPi / 2) * Layout::latticeCoordinate(0) + Real(kPi / 4) * Layout::latticeCoordinate(3);
    Fermion spinor;
    gaussian(spinor);
    const LatticeFermion wave = cmplx(cos(angle), sin(angle)) * spinor;
    const auto term = [](double p, int mu) {
      return 1 - std::cos(p) + timesI(Gamma(1 << mu) * SpinMatrix(std::sin(p)));
    };
    const SpinMatrix symbol = 0.2 + 0.75 * term(kPi / 2 + 0.4 * kPi / 4, 0) + term(kPi / 4, 3);
    CHECK(distance<LatticeFermion>(applied(wilsonSystem(u, params, Preconditioning::None), wave),
                                   symbol * wave) < 1e-14);
    CHECK(toDouble(norm2(u[0] - 1) + norm2(u[3] - 1)) == 0);
  });
}

TEST_CASE("even-odd preconditioning refuses what it cannot do") {
  const auto refused = [](const WilsonParams& params, const char* cause) {
    CHECK_THROWS_WITH_AS(
        wilsonSystem(startingField(GaugeStart::Unit), params, Preconditioning::EvenOdd),
        doctest::Contains(cause), Error);
  };
  onEachBackend({4, 2, 2, 4}, [&] {
    refused({-4, 1, 1}, "singular");
    refused({.mass = -4}, "singular");
    refused({.anisotropy = {3, 0, 1}}, "xi0");
  });
  onEachBackend({4, 3, 2, 4}, [&] { refused({}, "4x3x2x4"); });
}
