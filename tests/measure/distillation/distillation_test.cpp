#include <latjit/fermion/wilson.h>
#include <latjit/gauge/stout.h>
#include <latjit/measure/distillation.h>
#include <latjit/measure/propagator.h>
#include <latjit/measure/source.h>
#include <latjit/measure/spin_matrices.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <numbers>

#include "tests/gauge/fixtures.h"

using namespace latjit;
using namespace latjit::test;

namespace {

using Number = std::complex<double>;

const std::vector<int> kSmall{4, 2, 2, 4};
const Momentum kMomentum{1, 0, 1};

Number numberOf(const Complex& z) { return {toDouble(real(z)), toDouble(imag(z))}; }
bool near(Number a, Number b) { return std::abs(a - b) <= 1e-9 * (1 + std::abs(b)); }

LinearSystem<LatticeFermion> quarkSystem(const GaugeField& u, double mass) {
  return wilsonSystem(u, {.mass = mass, .boundary = {{1, 1, 1, -1}}}, Preconditioning::EvenOdd);
}

Perambulator perambulator(const DistillationBasis& basis, const GaugeField& u, double mass, int t) {
  return computePerambulator(basis, makeBatchSolver(quarkSystem(u, mass), {}), t, 13);
}

/// In place, and one step along x.
std::vector<SliceMatrices> twoElementals(const DistillationBasis& basis, const GaugeField& u) {
  return {mesonElementals(basis, u, {kMomentum})[0],
          mesonElementals(basis, u, {kMomentum}, {1})[0]};
}

std::vector<MesonOperator> someOperators() {
  return {{spinMatrix(15), 0}, {spinMatrix(1), 1}, {spinMatrix(0), 1}, {spinMatrix(10), 0}};
}

/// Connected, then disconnected, from a basis of five vectors.
std::vector<Number> truncatedCorrelators(const GaugeField& u) {
  const DistillationBasis basis = distillationBasis(u, {.count = 5, .tolerance = 1e-13});
  const auto elementals = twoElementals(basis, u);
  std::vector<Number> all;
  std::vector<QuarkLoops> loops;
  for (int t = 0; t < kSmall[3]; ++t) {
    const Perambulator quark = perambulator(basis, u, 1, t);
    loops.push_back(quarkLoops(quark, elementals, someOperators()));
    if (t == 3) all = connectedCorrelators(quark, quark, elementals, someOperators()).entries;
  }
  const SliceMatrices disconnected = disconnectedCorrelators(loops, 3);
  CHECK(disconnected(2, 0, 1) == loops[1].ofOperator[0] * loops[3].ofAdjoint[1]);
  all.insert(all.end(), disconnected.entries.begin(), disconnected.entries.end());
  return all;
}

}  // namespace

TEST_CASE("the free Laplacian has its formula's eigenvalues, each as often") {
  const std::vector<int> extents{4, 4, 4, 8};
  onEachBackend(extents, [&] {
    // With time along x, the slices are 4 x 4 x 8.
    const auto basis =
        distillationBasis(startingField(GaugeStart::Unit), {.count = 40, .direction = 0});
    std::vector<double> expected;
    const auto term = [](int n, int extent) {
      return 2 - 2 * std::cos(2 * std::numbers::pi * n / extent);
    };
    for (int n = 0; n < 128; ++n)
      expected.insert(expected.end(), Nc, term(n, 4) + term(n / 4, 4) + term(n / 16, 8));
    std::ranges::sort(expected);
    for (const std::vector<double>& values : basis.values) {
      for (int i = 0; i < 40; ++i) CHECK(std::abs(values[i] - expected[i]) < 1e-12);
    }
  });
}

TEST_CASE("eigenvalues on 4^3 equal a dense solver's") {
  onEachBackend({4, 4, 4, 8}, [] {
    const GaugeField u = stoutSmear(startingField(GaugeStart::Disordered), {});
    const DistillationBasis basis = distillationBasis(u, {.count = 16});
    CHECK(basis.degree > 1);
    using Link = Eigen::Matrix<Number, Nc, Nc, Eigen::RowMajor>;
    for (const int t : {0, 5}) {
      Eigen::MatrixXcd dense = 6 * Eigen::MatrixXcd::Identity(192, 192);
      for (int mu = 0; mu < 3; ++mu) {
        std::vector<double> words(512 * 18);
        exportField(u[mu], words);
        for (int x = 0, stride = 1 << 2 * mu; x < 64; ++x) {
          const int y = x / stride % 4 == 3 ? x - 3 * stride : x + stride;
          const Eigen::Map<const Link> link(
              reinterpret_cast<const Number*>(&words[(64 * t + x) * 18]));
          dense.block<Nc, Nc>(Nc * x, Nc * y) -= link;
          dense.block<Nc, Nc>(Nc * y, Nc * x) -= link.adjoint();
        }
      }
      const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd> solver(dense, Eigen::EigenvaluesOnly);
      for (int i = 0; i < 16; ++i)
        CHECK(std::abs(basis.values[t][i] - solver.eigenvalues()[i]) < 1e-12);
    }
  });
}

TEST_CASE("with the complete basis, correlators are those of point sources summed over the slice") {
  if (Ranks::count() > 1) return;  // the next case shows that ranks change no bit
  onEachBackend(kSmall, [] {
    constexpr int kSource = 1, kSites = 16;
    const GaugeField u = startingField(GaugeStart::Disordered);
    const DistillationBasis basis = distillationBasis(u, {.count = Nc * kSites});
    const auto elementals = twoElementals(basis, u);
    const auto operators = someOperators();
    const Perambulator quark = perambulator(basis, u, 1, kSource);
    const SliceMatrices found =
        connectedCorrelators(quark, perambulator(basis, u, 2, kSource), elementals, operators);
    const QuarkLoops loops = quarkLoops(quark, elementals, operators);

    const auto fromPoint = [&](double mass, const multi1d<int>& y, const ColorMatrix& colour) {
      LatticePropagator source(defaultGeometry());
      pokeSite(source, Propagator(colour), y);
      return solvePropagator(makeSolver(quarkSystem(u, mass), {}), source).field;
    };
    const LatticeComplex phase =
        planeWaveProfile({kMomentum[0], kMomentum[1], kMomentum[2], 0}, {});
    const auto atSink = [&](const MesonOperator& meson, const LatticePropagator& s) {
      const LatticePropagator moved =
          meson.elemental == 0 ? s : LatticePropagator(u[0] * shift(s, FORWARD, 0));
      return LatticePropagator(phase * (meson.spin * moved));
    };
    const Set slices = slicesAlong(3);
    SliceMatrices expected(4, 4, 4);
    std::vector<Number> loop(4), adjointLoop(4);
    for (int site = 0; site < kSites; ++site) {
      const multi1d<int> y{site % 4, site / 4 % 2, site / 8, kSource};
      const multi1d<int> next{(site + 1) % 4, y[1], y[2], kSource};
      const std::array forward{fromPoint(1, y, 1), fromPoint(1, next, adj(peekSite(u[0], y)))};
      const LatticePropagator backward = Gamma(15) * fromPoint(2, y, 1) * Gamma(15);
      for (int b = 0; b < 4; ++b) {
        const SpinMatrix bar =
            conj(peekSite(phase, y)) * (Gamma(8) * adj(operators[b].spin) * Gamma(8));
        const LatticePropagator s = forward.at(operators[b].elemental) * bar;
        adjointLoop[b] += numberOf(trace(peekSite(s, y)));
        loop[b] += numberOf(trace(peekSite(atSink(operators[b], forward[0]), y)));
        for (int a = 0; a < 4; ++a) {
          const auto sums = sumMulti(localInnerProduct(backward, atSink(operators[a], s)), slices);
          for (int dt = 0; dt < 4; ++dt) expected(dt, a, b) -= numberOf(sums[(kSource + dt) % 4]);
        }
      }
    }
    CHECK(expected(1, 0, 0).real() > 1e-3);  // a pion is positive
    CHECK(std::ranges::equal(found.entries, expected.entries, near));
    CHECK(std::ranges::equal(loops.ofOperator, loop, near));
    CHECK(std::ranges::equal(loops.ofAdjoint, adjointLoop, near));
  });
}

TEST_CASE("correlators are gauge invariant, and have the same bits on a split lattice") {
  std::vector<Number> first;
  onEachBackend(kSmall, [&] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const std::vector<Number> found = truncatedCorrelators(u);
    if (first.empty()) first = found;
    CHECK(found == first);
    CHECK(std::ranges::equal(truncatedCorrelators(Rotation()(u)), found, near));
  });
  if (Ranks::count() == 1) return;
  for (const Decomposition& split :
       {Decomposition{.replicated = true}, Decomposition{{2, 1, 1, 1}}}) {
    setDefaultGeometry(Geometry(kSmall, defaultGeometry().backend(), split));
    RNG::setrn(11);
    CHECK(truncatedCorrelators(startingField(GaugeStart::Disordered)) == first);
  }
}

TEST_CASE("paths take their first step first, and each step `length` times") {
  onEachBackend(kSmall, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    const DistillationBasis basis = distillationBasis(u, {.count = 5});
    const auto back = [&](const LatticeColorVector& f) {
      return LatticeColorVector(shift(adj(u[1]) * f, BACKWARD, 1));
    };
    const auto forth = [&](const LatticeColorVector& f) {
      return LatticeColorVector(u[0] * shift(f, FORWARD, 0));
    };
    const LatticeColorVector moved = back(back(forth(forth(basis.vectors[4]))));
    const Complex expected = innerProduct(basis.vectors[1], moved, slicesAlong(3)[2]);
    CHECK(near(mesonElementals(basis, u, {{}}, {1, -2}, 2)[0](2, 1, 4), numberOf(expected)));
    CHECK_THROWS_WITH(mesonElementals(basis, u, {{}}, {-4}), doctest::Contains("which is time"));
  });
}
