// Statements that wait: when they run, what they cost, and how they fail.
#include <latjit/detail/device_graph.h>
#include <latjit/detail/job_scope.h>
#include <latjit/detail/traced_function.h>
#include <latjit/dsl/blocks.h>
#include <latjit/operation.h>
#include <latjit/options.h>
#include <latjit/ranks.h>

#include <optional>

#include "backends.h"
#include "runtime/graph/recorder.h"

namespace {

using namespace latjit;
using detail::Refs, detail::TracedFunction;
using doctest::Contains;
using test::gaussianOf, test::onEachBackend, test::same;

template <class Work>
Statistics costOf(const Work& work) {
  const Statistics before = statistics();
  work();
  Statistics cost = statistics();
  cost.launches -= before.launches;
  cost.bytes -= before.bytes;
  cost.workingSet -= before.workingSet;
  cost.bundledReplays -= before.bundledReplays;
  cost.kernelsCompiled += cost.cacheHits - before.kernelsCompiled - before.cacheHits;
  return cost;
}

double bytesOf(const LatticeReal& field) {
  return 8 * static_cast<double>(field.geometry().localVolume());
}

class PoolOf {
 public:
  explicit PoolOf(double bytes) {
    Options tight = before_;
    tight.poolBytes = static_cast<std::size_t>(bytes);
    setOptions(tight);
  }
  PoolOf(const PoolOf&) = delete;
  ~PoolOf() { setOptions(before_); }

 private:
  Options before_ = options();
};

TEST_CASE("plain statements share a kernel with their sum, and a dead field is never stored") {
  onEachBackend([] {
    const auto x = gaussianOf<LatticeReal>();
    LatticeReal y;
    Double total;
    const auto work = [&] {
      {
        const LatticeReal square = x * x;
        y = square + x;
      }
      total = norm2(y);
    };
    const Statistics waiting = costOf(work);
    CHECK(waiting.launches == 1);
    CHECK(waiting.bytes == 2 * bytesOf(x));

    const Double waited = total;
    const detail::Undeferred undeferred;
    CHECK(costOf(work).launches == 3);
    CHECK(same(total, waited));
  });
}

TEST_CASE("copies, swaps and moves of fields that wait cost nothing") {
  onEachBackend([] {
    const auto x = gaussianOf<LatticeReal>();
    multi1d<LatticeReal> kept(2);
    const Statistics cost = costOf([&] {
      LatticeReal twice = x + x;
      LatticeReal copy = twice;
      LatticeReal square = copy * x;
      swap(square, copy);
      kept = multi1d<LatticeReal>{copy, square};
    });
    CHECK(cost.launches == 1);
    CHECK(cost.bytes == 3 * bytesOf(x));
    CHECK(same(kept[0], (x + x) * x));
    CHECK(same(kept[1], x + x));
  });
}

TEST_CASE("a statement keeps the host values and the sites that it was given") {
  onEachBackend([] {
    auto x = gaussianOf<LatticeReal>();
    const LatticeReal old = x;
    Real::Site& site = x.elem(0);
    Real factor = 2;
    const LatticeReal y = factor * x;
    factor = 3;
    site = factor.elem();
    const LatticeReal z = factor * x;
    CHECK(same(y, old + old));
    CHECK(toDouble(*reinterpret_cast<const Real*>(&z.elem(0))) == 9);
  });
}

TEST_CASE("an operation has the same kernels wherever it is called") {
  onEachBackend([] {
    auto x = gaussianOf<LatticeReal>();
    const Statistics cost = costOf([&] {
      x += 1;
      {
        const Operation operation("two steps");
        x *= 2;
        x -= 3;
      }
      x *= x;
    });
    CHECK(cost.launches == 3);

    const detail::JobScope job;
    const auto twoSteps = [&] {
      x *= 2;
      x -= 3;
    };
    CHECK(costOf(twoSteps).launches == 2);
    const Operation operation("in a job");
    CHECK(costOf(twoSteps).launches == 1);
  });
}

TEST_CASE("a long loop that reads nothing needs no new kernels") {
  onEachBackend([] {
    auto x = gaussianOf<LatticeReal>();
    const auto loop = [&](int passes) {
      for (int pass = 0; pass < passes; ++pass) {
        LatticeReal sum = x;
        for (int mu = 0; mu < 3; ++mu) {
          const LatticeReal ahead = shift(x, FORWARD, mu);
          sum += ahead * ahead;
        }
        x = sum / (1 + sum * sum);
      }
    };
    for (int passes = 40; passes < 54; ++passes) loop(passes), synchronize();
    CHECK(costOf([&] { loop(2000); }).kernelsCompiled == 0);
  });
}

TEST_CASE("a window that repeats is replayed as a bundle, but never with old numbers or fields") {
  onEachBackend([] {
    const auto start = gaussianOf<LatticeReal>();
    const auto other = gaussianOf<LatticeReal>();
    const auto loop = [&](const auto& afterStatement) {
      std::array<LatticeReal, 3> x{start, start, start};
      for (int pass = 0; pass < 60; ++pass) {
        const Real rate = pass == 40 ? 0.25 : 0.5;
        for (int i = 0; i < 3; ++i) {
          const LatticeReal& source = pass == 50 && i == 2 ? other : start;
          x[i] = source + rate * (x[i] - shift(x[(i + 2) % 3], FORWARD, i)) / 2;
          afterStatement();
        }
        synchronize();
      }
      return LatticeReal(x[0] + x[1] * x[2]);
    };
    const LatticeReal expected = loop([] { synchronize(); });
    LatticeReal found;
    const Statistics cost = costOf([&] { found = loop([] {}); });
    CHECK(same(found, expected));
    if (start.geometry().localVolume() == start.geometry().volume())
      CHECK(cost.bundledReplays > 30);
  });
}

TEST_CASE("a loop of copies does not lengthen its window for ever") {
  onEachBackend([] {
    const auto start = gaussianOf<LatticeReal>();
    synchronize();
    LatticeReal x = 2 * start;
    for (int pass = 0; pass < 5000; ++pass) {
      const LatticeReal copy = x;
      x = copy;
    }
    CHECK_FALSE(detail::isPending(detail::asField(x.node())));
    CHECK(same(x, LatticeReal(2 * start)));
  });
}

TEST_CASE("a statement that is refused throws where it stands, and those before it still run") {
  onEachBackend([] {
    const auto x = gaussianOf<LatticeReal>();
    const LatticeReal half(even);
    const LatticeReal y = x * x;
    LatticeReal z = y + x;
    CHECK_THROWS_WITH_AS(z[even] = shift(half, FORWARD, 0), Contains("holds only the even"), Error);
    CHECK(same(z, x * x + x));

    const PoolOf pool(2.5 * bytesOf(x));
    z = y + y;
    CHECK_THROWS_WITH_AS(z = x * y, Contains("raise -poolsize"), Error);
    CHECK(same(z, y + y));
  });
}

TEST_CASE("a window fits any pool that its statements fit") {
  onEachBackend([] {
    const auto x = gaussianOf<LatticeReal>();
    const auto work = [&] {
      std::vector<LatticeReal> powers{x};
      for (int i = 0; i < 4; ++i) powers.emplace_back(powers.back() * x);
      return test::wordsOf(powers.back());
    };
    const test::Words roomy = work();
    const PoolOf pool(3.5 * bytesOf(x));
    CHECK(work() == roomy);
  });
}

TEST_CASE("a statement that fails after waiting is named, and its field cannot be read") {
  onEachBackend([] {
    const auto x = gaussianOf<LatticeReal>();
    LatticeReal y = x;
    std::optional<PoolOf> pool(1.5 * bytesOf(x));
    y = shift(y, FORWARD, 0);  // which needs a second field
    CHECK_THROWS_WITH_AS(synchronize(), Contains("shift(f0"), Error);
    pool.reset();
    CHECK_THROWS_WITH_AS(norm2(y), Contains("had waited and then failed"), Error);
    CHECK_THROWS_WITH_AS(y[even] = x, Contains("had waited and then failed"), Error);
    y = x + x;
    CHECK(same(y, x + x));
  });
}

TEST_CASE("one rank may wait for its statements while the others go on") {
  onEachBackend([] {
    const auto x = gaussianOf<LatticeReal>();
    const auto work = [&](int loneRank) {
      LatticeReal y = x;
      for (int step = 0; step < 4; ++step) {
        const LatticeReal square = y * y;
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the copy is under test
        const LatticeReal copy = square;
        y = shift(square, FORWARD, 3) - shift(copy, FORWARD, 3) * x;
        if (step % 2 == 0 && Ranks::self() == loneRank) synchronize();
        if (step == 2) Ranks::barrier();
      }
      return norm2(y);
    };
    const Double together = work(-1);
    for (int rank = 0; rank < Ranks::count(); ++rank) CHECK(same(work(rank), together));
  });
}

TEST_CASE("one rank alone may shift and sum within its blocks") {
  onEachBackend([] {
    const auto x = gaussianOf<LatticeReal>();
    const Blocks blocks(defaultGeometry(), {2, 2, 2, 2});
    const auto firstSum = [&] {
      LatticeReal y;
      for (int mu = 0; mu < Nd; ++mu) y += blocks.shift(x, FORWARD, mu);
      synchronize();
      return toDouble(blocks.sum(y, all).read().get()[0]);
    };
    const double together = firstSum();
    if (Ranks::primary()) CHECK(firstSum() == together);
    Ranks::barrier();
  });
}

TEST_CASE("a statement that fails is named when the ranks' windows differ") {
  onEachBackend([] {
    auto x = gaussianOf<LatticeReal>();
    LatticeReal lone;
    const PoolOf pool(1.5 * bytesOf(x));
    x = shift(x, FORWARD, 3);
    if (Ranks::primary()) lone = zero;
    CHECK_THROWS_WITH_AS(synchronize(), Contains("shift(f0"), Error);
  });
}

TEST_CASE("a sum into a table cannot be read if taking its total has failed") {
  if (Ranks::count() != 1) return;  // their accumulators may differ in size
  onEachBackend([] {
    const auto readIn = [](int bytes) -> std::optional<double> {
      try {
        std::optional<PoolOf> pool(bytes);
        const auto table =
            onDevice::sumByEntry(formulaOf<LatticeReal>(1), formulaOf<LatticeInteger>(zero), 32);
        try {
          synchronize();
        } catch (const Error&) {
          pool.reset();
        }
        return toDouble(table.read().get()[0]);
      } catch (const Error&) {
        return {};
      }
    };
    // The smallest pool that gives a number must give the right one.
    int refused = 1;
    int enough = 1 << 28;
    while (enough - refused > 1) {
      const int bytes = (refused + enough) / 2;
      (readIn(bytes) ? enough : refused) = bytes;
    }
    CHECK(readIn(enough) == static_cast<double>(defaultGeometry().volume()));
  });
}

TEST_CASE("a batch whose statement has failed can be assigned again") {
  onEachBackend([] {
    const auto x = gaussianOf<LatticeReal>();
    Batch<LatticeReal> batch(2);
    batch = x;
    std::optional<PoolOf> pool(1.5 * bytesOf(x));
    batch = shift(batch, FORWARD, 0);
    CHECK_THROWS_AS(synchronize(), Error);
    pool.reset();
    batch.setActive({1});
    batch = x;
    CHECK(same(batch[1], x));
    CHECK_THROWS_WITH_AS(norm2(batch[0]), Contains("had waited and then failed"), Error);
  });
}

TEST_CASE("a traced function takes other fields and numbers, and checks them") {
  for (const auto memory : {TracedFunction::Memory::Kept, TracedFunction::Memory::Returned}) {
    onEachBackend([&] {
      auto named = gaussianOf<LatticeReal>();
      const TracedFunction kick(
          {named.node(), named.node()}, {detail::nodeOf(Real())},
          [&](const Refs& fields, const Refs& scalars) {
            const LatticeReal ahead = shift(LatticeReal(fields[1]), FORWARD, 3) * named;
            LatticeReal momentum(fields[0]);
            momentum += Expr<Real::Site>(scalars[0]) * ahead;
          },
          memory);
      for (const Real step : {0.5, 0.25}) {
        const auto u = gaussianOf<LatticeReal>();
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): its node is written
        LatticeReal p = u;
        LatticeReal expected = u;
        named += 1;
        for (int repeat = 0; repeat < 4; ++repeat) {
          kick({p.node(), u.node()}, {detail::nodeOf(step)});
          expected += step * (shift(u, FORWARD, 3) * named);
        }
        CHECK(same(p, expected));
      }
      const Refs step{detail::nodeOf(Real(1))};
      const LatticeReal half(even);
      CHECK_FALSE(kick.accepts({half.node(), named.node()}));
      CHECK_THROWS_WITH_AS(kick({half.node(), named.node()}, step), Contains("other types"), Error);
      CHECK_THROWS_WITH_AS(kick({named.node(), named.node()}, step), Contains("a copy"), Error);
    });
  }
}

}  // namespace
