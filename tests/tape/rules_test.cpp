#include <latjit/gauge/su3.h>

#include "differences.h"

using namespace latjit;
using namespace latjit::test;

TEST_CASE("rules for colour matrices") {
  onEachBackend(kSmallLattice, [] {
    const auto m = noise<LatticeColorMatrix>();
    const auto k = noise<LatticeColorMatrix>();
    checkDerivative(m, [&](const auto& x) {
      return adj(x * k) * conj(x) - transpose(x) / 3 + timesI(x) * trace(x) - timesMinusI(-x) +
             cmplx(imag(x), real(x * x)) + realTrace(x) + x / (trace(x) + 12);
    });
    checkDerivative(m, [&](const auto& x) {
      LatticeColorMatrix y = where(realTrace(k) > 0, x, k * x);
      pokeColor(y, peekColor(x, 0, 1) * colorContract(x, k, adj(x)), 2, 0);
      return y;
    });
    checkDerivative(m, [](const auto& x) { return hermitian(x) + inverseHermitian(x + 9); });
  });
}

TEST_CASE("rules for vectors and spin") {
  onEachBackend(kSmallLattice, [] {
    const auto psi = noise<LatticeFermion>();
    const auto m = noise<LatticeColorMatrix>();
    const auto v = noise<LatticeColorVector>();
    checkDerivative(noise<LatticeColorVector>(), [&](const auto& x) {
      return outerProduct(x, m * x) * colorCrossProduct(x, conj(x)) +
             x * (localInnerProduct(x, m * x) + colorVectorContract(x, v, m * x));
    });
    checkDerivative(psi, [&](const auto& x) {
      LatticeFermion y = joinSpins(lowerSpins(x), m * upperSpins(Gamma(3) * x)) + Gamma(13) * x;
      pokeSpin(y, peekSpin(x, 3), 1);
      return y;
    });
    checkDerivative(psi, [&](const auto& x) { return localColorInnerProduct(x, Gamma(2) * x); });
    checkDerivative(m, [&](const auto& x) { return x * psi + trace(x) * psi; });
    checkDerivative(noise<LatticeSpinMatrix>(), [&](const auto& x) {
      return upperSpins(x * Gamma(6) * transposeSpin(x)) + lowerSpins(Gamma(1) * x);
    });
    checkDerivative(noise<LatticeHalfPropagator>(),
                    [&](const auto& x) { return hermitian(x) * upperSpins(psi); });
  });
}

TEST_CASE("rules for propagators") {
  onEachBackend({2, 2, 2, 4}, [] {
    const auto psi = noise<LatticeFermion>();
    checkDerivative(noise<LatticePropagator>(),
                    [&](const auto& x) { return traceSpin(adj(x) * (Gamma(5) * x)); });
    checkDerivative(noise<LatticePropagator>(), [&](const auto& x) { return x * psi; });
  });
}

TEST_CASE("rules for functions of real numbers") {
  onEachBackend(kSmallLattice, [] {
    LatticeReal r;
    random(r);
    r = 0.2 + 0.6 * r;
    checkDerivative(r, [](const auto& x) {
      return sqrt(x) + exp(x) * log(x) + log10(x) + sin(x) * cos(x) + tan(x) + fabs(x - 1) +
             fabs(x) / 4 + ldexp(x, 2) + x * floor(x + 3) * ceil(x);
    });
    checkDerivative(r, [](const auto& x) {
      return asin(x) * acos(x) + atan(x) + sinh(x) * cosh(x) + tanh(x) + pow(x, 2 * x) +
             atan2(x, 1 - x) + fmod(x + 9, x + 3.5);
    });
  });
}

TEST_CASE("the exponential's rule holds at every size, and at equal eigenvalues") {
  onEachBackend(kSmallLattice, [] {
    const auto m = noise<LatticeColorMatrix>();
    const auto check = [](const LatticeColorMatrix& at) {
      checkDerivative(at, [](const auto& x) { return exponential(tracelessAntiHermitian(x)); });
    };
    for (const double size : {0.0, 1e-7, 4e-4, 0.02, 1.0, 5.0}) check(size * m);
    ColorMatrix degenerate = zero;
    pokeColor(degenerate, cmplx(Real(0), Real(0.9)), 0, 0);
    check(degenerate);
    check(adj(degenerate));
  });
}

TEST_CASE("an operation without a rule is an error") {
  onEachBackend(kSmallLattice, [] {
    const LatticePropagator x = 1;
    Tape tape;
    tape.watch(x);
    tape.add(realTrace(quarkContract13(x, x)));
    CHECK_THROWS_WITH_AS(tape.gradient(x), doctest::Contains("quarkContract"), Error);
  });
}
