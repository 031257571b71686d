// Tables, recordings and blocks, against the same statements with host values.
#include <latjit/dsl/blocks.h>
#include <latjit/dsl/recording.h>
#include <latjit/options.h>

#include <cmath>

#include "tests/dsl/backends.h"
#include "tests/runtime/ranks/grids.h"

namespace {

using namespace latjit;
using ::test::gaussianOf;
using ::test::onEachBackend;
using ::test::same;

double first(const Table<Double>& table) { return toDouble(table.read().get()[0]); }

bool withinAnUlp(const Double& a, const Double& b) {
  return std::abs(toDouble(a - b)) <= 0x1p-52 * std::abs(toDouble(b));
}

TEST_CASE("a table is looked up by site, and is NaN outside") {
  onEachBackend([] {
    multi1d<ComplexF> values(6);
    for (int i = 0; i < values.size(); ++i) values[i] = cmplx(RealF(i * i), RealF(-i));
    const Table<ComplexF> table(values);
    const auto t = Layout::latticeCoordinate(3);
    const LatticeComplexF found = table[t];
    const LatticeComplexF expected = cmplx(LatticeRealF(t * t), LatticeRealF(-t));
    CHECK(toDouble(norm2(where(t < 6, found - expected, zero))) == 0);
    CHECK(toInt(sum(real(found) != real(found))) == Layout::vol() / 4);
    CHECK_FALSE(isfinite(LatticeComplexF(table[-1])));

    Table<DComplex> reversed(6);
    const Table<Integer> order(multi1d<Integer>(std::vector<Integer>{5, 4, 3, 2, 1, 0}));
    reversed = 2 * table;
    reversed = reversed[order];
    CHECK(toDouble(real(reversed.read().get()[1])) == 32);
    CHECK_THROWS_WITH_AS(reversed = Table<Double>(3), doctest::Contains("one size"), Error);
  });
}

TEST_CASE("readings of any size and number keep the values that their table had") {
  onEachBackend([] {
    for (const int entries : {1, 33, 128, 129, 40000}) {
      std::vector<Double> start(entries);
      for (int i = 0; i < entries; ++i) start[i] = i + 0.1;
      Table<Double> table{multi1d<Double>(start)};
      std::vector<Pending<multi1d<Double>>> readings;
      for (int turn = 0; turn < 100; ++turn) {
        table.read();  // and never awaited
        table = 2 * table;
        readings.push_back(table.read());
      }
      int wrong = 0;
      for (int turn = 99; turn >= 0; --turn) {
        const multi1d<Double> found = readings[turn].get();
        for (int i = 0; i < entries; ++i)
          wrong += toDouble(found[i]) != std::ldexp(i + 0.1, turn + 1) ? 1 : 0;
      }
      CHECK(wrong == 0);
    }
  });
}

TEST_CASE("sums on the device equal those on the host") {
  onEachBackend([] {
    const auto t = Layout::latticeCoordinate(3);
    const auto noise = gaussianOf<LatticeReal>();
    const LatticeReal wide = ldexp(noise, 9 * t);
    for (const LatticeReal& x :
         {wide, LatticeReal(-1e-300 * wide),
          LatticeReal(wide - shift(wide, FORWARD, 0) + 1e-9 * noise), LatticeReal()}) {
      CHECK(withinAnUlp(first(onDevice::sum(x, odd)), sum(x, odd)));
    }
    CHECK(std::isnan(first(onDevice::sum(log(noise)))));

    const multi1d<Double> slices = sumMulti(wide, slicesAlong(3));
    const multi1d<Double> some = onDevice::sumByEntry(wide, t - 2, 4).read().get();
    for (int i = 0; i < 4; ++i) CHECK(withinAnUlp(some[i], slices[i + 2]));

    Batch<LatticeFermion> psi(19);
    for (int i = 0; i < psi.size(); ++i) gaussian(psi[i]);
    psi.setActive({1, 18});
    fuse([&] {
      DeviceScalar<Double> scale(psi.size());
      scale = 1 / sqrt(onDevice::norm2(psi));
      psi = scale * psi;
    });
    CHECK(toDouble(norm2(psi[18])) == doctest::Approx(1).epsilon(1e-14));
    CHECK(toDouble(norm2(psi[1])) == doctest::Approx(1).epsilon(1e-14));
    CHECK(toDouble(norm2(psi[0])) > 1000);
  });
}

TEST_CASE("a replay does what its statements do, whatever happens to its fields") {
  onEachBackend([] {
    const auto u = gaussianOf<LatticeColorMatrix>();
    const auto powerStep = [&](LatticeColorVector& v, DeviceScalar<Double>& squared) {
      LatticeColorVector total;  // starts from zero each time
      total[even] += v;
      v = u * shift(v, FORWARD, 3) + total;
      squared = onDevice::norm2(v);
      v = v / sqrt(squared);
    };
    auto direct = gaussianOf<LatticeColorVector>();
    LatticeColorVector replayed = direct;
    DeviceScalar<Double> a, b;
    const Recording recording([&] { powerStep(replayed, b); });
    CHECK(same(replayed, direct));
    for (int i = 0; i < 4; ++i) {
      LatticeColorVector before;
      before = replayed;
      const ::test::Words words = ::test::wordsOf(before);
      powerStep(direct, a);
      recording.replay();
      CHECK(::test::wordsOf(before) == words);
      CHECK(first(a) == first(b));
    }
    CHECK(same(replayed, direct));
  });
}

TEST_CASE("replays are bundled, and survive copies, host writes and spills") {
  onEachBackend([] {
    LatticeReal x = 1;
    DeviceScalar<Double> total;
    const Recording doubling([&] {
      x = x + shift(x, BACKWARD, 0);
      total = onDevice::sum(x);
    });
    double expected = Layout::vol();
    const auto replayThrice = [&] {
      for (int i = 0; i < 3; ++i) doubling.replay();
      CHECK(first(total) == (expected *= 8));
    };
    const std::int64_t before = statistics().bundledReplays;
    replayThrice();
    CHECK((statistics().bundledReplays > before) == (x.geometry().localVolume() == Layout::vol() ||
                                                     latjit::test::queuesMessages(x.geometry())));
    const LatticeReal copy = x;
    replayThrice();
    CHECK(toDouble(sum(copy)) == 8 * Layout::vol());
    for (int i = 0; i < x.geometry().localVolume(); ++i) x.elem(i).elem().elem().elem() *= 2;
    expected *= 2;
    replayThrice();
    Options tiny = options();
    const Options usual = tiny;
    tiny.poolBytes = 1;
    setOptions(tiny);
    CHECK_THROWS_AS(doubling.replay(), Error);
    setOptions(usual);
    replayThrice();
    x.storeAs({Packing::Unitary});
    LatticeReal half(odd);
    swap(x, half);
    CHECK_THROWS_WITH_AS(doubling.replay(), doctest::Contains("record the statements again"),
                         Error);
  });
}

TEST_CASE("a recording refuses to read on the host") {
  onEachBackend([] {
    LatticeReal x = 1;
    const auto refuses = [](const std::function<void()>& block) {
      CHECK_THROWS_WITH_AS(Recording{block}, doctest::Contains("DeviceScalar"), Error);
    };
    refuses([&] { x = x / norm2(x); });
    refuses([&] { first(onDevice::norm2(x)); });
    refuses([&] { x.elem(0); });
    CHECK_NOTHROW(Recording([&] {
      const Batch<LatticeReal> fresh(2);
      Batch<LatticeReal> copy = fresh;
      copy = x;
    }));
    CHECK(toDouble(sum(x)) == Layout::vol());
  });
}

TEST_CASE("a field that dies in its kernel is not stored") {
  onEachBackend([] {
    const auto x = gaussianOf<LatticeFermion>();
    LatticeFermion y;
    const double before = statistics().bytes;
    fuse([&] {
      const LatticeFermion twice = 2 * x;
      y = twice + x;
    });
    CHECK(statistics().bytes - before == 2.0 * sizeof(Fermion) * x.geometry().localVolume());
    CHECK(same(y, 2 * x + x));
  });
}

TEST_CASE("whereRarely is where") {
  onEachBackend([] {
    const auto u = gaussianOf<LatticeColorMatrixF>();
    const auto psi = gaussianOf<LatticeFermionF>();
    const auto half = psi - Gamma(8) * psi;
    for (const int mu : {0, 3}) {
      const auto last = Layout::latticeCoordinate(mu) == 3;
      CHECK(same(shift(whereRarely(last, u * half, half), BACKWARD, 3) + u * half,
                 shift(where(last, u * half, half), BACKWARD, 3) + u * half));
    }
  });
}

TEST_CASE("blocks cut shifts, and have sums of their own, with no messages") {
  onEachBackend([] {
    const Blocks blocks(defaultGeometry(), {4, 2, 2, 4});
    const auto x = gaussianOf<LatticeComplex>();
    const auto t = Layout::latticeCoordinate(3);
    const LatticeComplex expected = where(t % 4 != 0, shift(x, BACKWARD, 3), zero);
    const std::int64_t messages = statistics().haloMessages;
    CHECK(same(blocks.shift(x, BACKWARD, 3), expected));
    CHECK(statistics().haloMessages == messages);

    const auto block =
        Layout::latticeCoordinate(1) / 2 + Layout::latticeCoordinate(2) / 2 * 2 + t / 4 * 4;
    LatticeComplex totals(odd);
    totals[blocks.sites(1, 1)] = blocks.at(blocks.sum(x, blocks.sites(1, 1)));
    for (const auto& [number, colour] : {std::pair{0, 0}, {1, 1}, {6, 0}, {7, 1}}) {
      const DComplex wanted = colour * 32 * sum(where(block == number, x, zero), odd);
      CHECK(toDouble(norm2(sum(where(block == number, totals, zero), odd) - wanted)) < 1e-24);
    }
    CHECK_THROWS_WITH_AS(Blocks(defaultGeometry(), {4, 4, 4, 6}), doctest::Contains("divide"),
                         Error);
  });
}

}  // namespace
