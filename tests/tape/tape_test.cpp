#include <latjit/backend.h>
#include <latjit/dsl/blocks.h>
#include <latjit/gauge/staples.h>

#include "differences.h"

using namespace latjit;
using namespace latjit::test;

namespace {

std::int64_t launchesOf(const std::function<void()>& block) {
  const std::int64_t before = statistics().launches;
  block();
  return statistics().launches - before;
}

LatticeComplex hop(const LatticeComplex& x, int mu) {
  return x * shift(x, FORWARD, mu) + shift(conj(x), BACKWARD, 3);
}

}  // namespace

TEST_CASE("statements, copies and swaps are differentiated in order") {
  onEachBackend(kSmallLattice, [] {
    checkDerivative(noise<LatticeComplex>(), [](const LatticeComplex& x) {
      LatticeComplex a = hop(x, 0);
      LatticeComplex b = a;
      LatticeComplex c = shift(x, FORWARD, 3);
      fuse([&] {
        a *= shift(a, BACKWARD, 3);
        b += c * a;
      });
      swap(a, b);
      c = 2;  // a constant from here on
      const LatticeBoolean upper = Layout::latticeCoordinate(3) > 1 && real(x) > -9;
      return LatticeComplex(where(upper, a * c, b));
    });
  });
}

TEST_CASE("a subset assignment consumes the adjoint on its subset") {
  for (const std::vector<int>& extents : {kSmallLattice, {3, 2, 2, 4}}) {
    onEachBackend(extents, [] {
      const auto density = [](const LatticeComplex& x) {
        LatticeComplex half(odd);
        half = x * shift(x, FORWARD, 3);
        LatticeComplex y = x;
        y[even] = y * shift(half, BACKWARD, 1);
        y[rb3[1]] += shift(y, FORWARD, 0) * x;
        y[slicesAlong(3)[2]] = 1;
        y[odd] *= x;
        return localNorm2(y);
      };
      const auto x = noise<LatticeComplex>();
      for (const Subset& sites : {all, odd}) checkGradient(x, density, sites);
    });
  }
}

TEST_CASE("subsets and shifts of blocks are differentiated too") {
  onEachBackend(kSmallLattice, [] {
    const Blocks blocks(defaultGeometry(), {2, 2, 2, 2});
    checkDerivative(noise<LatticeReal>(), [&](const LatticeReal& x) {
      LatticeReal y = x;
      y[blocks.sites(1, 0)] = x * blocks.shift(x, FORWARD, 3);
      return y;
    });
  });
}

TEST_CASE("what a formula gives outside its subset does no harm") {
  onEachBackend(kSmallLattice, [] {
    const LatticeReal x = Layout::latticeCoordinate(3);
    Tape tape;
    tape.watch(x);
    tape.add(log(x), slicesAlong(3)[2]);
    CHECK(toDouble(sum(tape.gradient(x))) == 0.5 * 16);
  });
}

TEST_CASE("nested stencils in one formula do not blow up") {
  onEachBackend(kSmallLattice, [] {
    checkDerivative(noise<LatticeReal>(), [](const LatticeReal& x) {
      Density y = x;
      for (int level = 0; level < 40; ++level) {
        y = 0.5 * shift(y, FORWARD, 3) + 0.1 * x * shift(y, BACKWARD, 0);
      }
      return y;
    });
  });
}

TEST_CASE("fields of one parity are differentiated where an extent is odd") {
  onEachBackend({3, 2, 2, 4}, [] {
    checkDerivative(noise<LatticeComplex>(), [](const LatticeComplex& x) {
      LatticeComplex half(even);
      half = x * x;
      LatticeComplex y = x;
      y[odd] = x * shift(half, FORWARD, 3) * shift(half, BACKWARD, 1);
      CHECK_THROWS_WITH(y = half * x, doctest::Contains("holds only the even sites"));
      return y;
    });
  });
}

TEST_CASE("a codec and a change of precision differentiate as the identity") {
  onEachBackend(kSmallLattice, [] {
    const LatticeColorMatrix u = startingField(GaugeStart::Disordered)[0];
    const auto adjoint = noise<LatticeColorMatrixF>();
    Tape tape;
    tape.watch(u);
    LatticeColorMatrixF packed = u;
    packed.storeAs({Packing::TwoRows});
    tape.seed(packed, adjoint);
    CHECK(toDouble(norm2(tape.gradient(u) - adjoint)) == 0);
    CHECK(distance<LatticeColorMatrix>(packed, u) < 1e-6);
  });
}

TEST_CASE("statements run only if their values are needed") {
  onEachBackend(kSmallLattice, [] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    GaugeField p(Nd);
    const auto kick = [&] {
      Tape tape(u);
      for (int mu = 0; mu < Nd; ++mu) {
        for (int nu = 0; nu < Nd; ++nu) {
          if (nu == mu) continue;
          const LatticeColorMatrix side = shift(u[nu], FORWARD, mu);
          const LatticeColorMatrix loop = u[mu] * side * adj(u[nu] * shift(u[mu], FORWARD, nu));
          tape.add(realTrace(loop));
        }
      }
      for (int mu = 0; mu < Nd; ++mu) p[mu] += tape.force(u[mu]);
    };
    const double flopsBefore = statistics().flops;
    const std::int64_t launches = launchesOf(kick);
    if (u[0].geometry().localExtents() == kSmallLattice) {
      CHECK(launches <= Nd);  // the updates of two directions may share a kernel
      // Each loop was added twice, but there are only 13 products for each link.
      CHECK(statistics().flops - flopsBefore < 14 * 216 * Nd * 64);
    }
    CHECK(distance<LatticeColorMatrix>(p[3], tracelessAntiHermitian(u[3] * adj(stapleSum(u, 3)))) <
          1e-14);
  });
}

TEST_CASE("fields have their values in untaped code and after the tape") {
  onEachBackend(kSmallLattice, [] {
    const auto x = noise<LatticeComplex>();
    const LatticeComplex expected = hop(x, 0);
    LatticeComplex y;
    {
      Tape tape;
      tape.watch(x);
      y = hop(x, 0);
    }
    CHECK(distance(y, expected) == 0);

    Tape tape;
    tape.watch(x);
    y = hop(x, 0);
    LatticeComplex overwritten = y;
    untaped([&] {
      CHECK(distance(y, expected) == 0);
      overwritten = 2 * y;
    });
    tape.add(localInnerProductReal(overwritten, x));
    CHECK(distance<LatticeComplex>(tape.gradient(x), 2 * expected) == 0);
  });
}

TEST_CASE("written rules take the place of derived ones") {
  onEachBackend(kSmallLattice, [] {
    const auto normalised = [](const LatticeReal& x) -> LatticeReal { return x / sqrt(norm2(x)); };
    const auto pullBack = [](const LatticeReal& x, const LatticeReal& adjoint) {
      return (adjoint - x * (sum(x * adjoint) / norm2(x))) / sqrt(norm2(x));
    };
    using Pair = multi1d<LatticeReal>;
    const auto product = [](const Pair& x) { return Pair{x[0] * x[1]}; };
    const auto factors = [](const Pair& x, const Pair& adjoint) {
      return Pair{adjoint[0] * x[1], adjoint[0] * x[0]};
    };
    checkDerivative(noise<LatticeReal>(), [&](const LatticeReal& x) {
      const LatticeReal y = withRule(LatticeReal(x * x), normalised, pullBack);
      return LatticeReal(withRule(Pair{x, y}, product, factors)[0]);
    });
  });
}

TEST_CASE("checkpoints bound the memory and leave the gradient as it is") {
  onEachBackend({16, 16, 16, 8}, [] {
    constexpr int kBlocks = 12;
    const auto x = noise<LatticeReal>();
    const auto gradient = [&](const std::function<void(const std::function<void()>&)>& scope) {
      Tape tape;
      tape.watch(x);
      LatticeReal y = x;
      for (int block = 0; block < kBlocks; ++block) {
        scope([&] {
          for (int i = 0; i < kBlocks; ++i) y = y / (1.01 + 0.01 * shift(y * y, FORWARD, 3));
        });
      }
      tape.add(y * y);
      return LatticeReal(tape.gradient(x));
    };
    const std::int64_t before = statistics().workingSet;
    const LatticeReal bounded = gradient(checkpoint);
    const std::int64_t fieldBytes = sizeof(double) * x.geometry().volume();
    CHECK(statistics().workingSet <= std::max(before, 5 * kBlocks * fieldBytes));
    CHECK(distance(bounded, gradient([](const auto& block) { block(); })) < 1e-14);
  });
}

TEST_CASE("a derivative is never lost silently") {
  onEachBackend(kSmallLattice, [] {
    using doctest::Contains;
    const auto x = noise<LatticeReal>();
    const auto other = noise<LatticeReal>();
    Tape tape;
    tape.watch(x);
    LatticeReal y = x * x;
    Batch<LatticeReal> batch(2);
    CHECK_THROWS_WITH_AS(sum(y), Contains("Tape::add"), Error);
    CHECK_THROWS_WITH_AS(peekSite(y, {0, 0, 0, 0}), Contains("on the host"), Error);
    CHECK_THROWS_WITH_AS(y.elem(0), Contains("on the host"), Error);
    CHECK_THROWS_WITH_AS(batch = batch * y, Contains("batch"), Error);
    CHECK_THROWS_WITH_AS(y *= Table<Real>(), Contains("table"), Error);
    CHECK_THROWS_WITH_AS(Tape(), Contains("another is recording"), Error);
    CHECK_THROWS_WITH_AS(tape.watch(y), Contains("follows already"), Error);
    CHECK_THROWS_WITH_AS(untaped([&] { tape.add(y); }), Contains("not recording"), Error);
    CHECK(toInt(sum(y >= 0)) == 64);
    tape.add(other);
    CHECK_THROWS_WITH_AS(tape.gradient(x), Contains("nothing that was added"), Error);

    Tape second;
    second.watch(x);
    second.add(x);
    CHECK_THROWS_WITH_AS(second.gradient(other), Contains("does not watch"), Error);
  });
}
