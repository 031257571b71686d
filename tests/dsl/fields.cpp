// Fields as values, expressions as formulas, `fuse`, batches, and the way to host memory.
#include <numeric>
#include <stdexcept>

#include "backends.h"

namespace test {
namespace {

using namespace latjit;

template <class Work>
std::int64_t launchesOf(Work work) {
  const std::int64_t before = statistics().launches;
  work();
  return statistics().launches - before;
}

bool isEverywhere(const LatticeReal& x, double value) {
  return wordsOf(x) == Words(x.geometry().volume(), value);
}

TEST_CASE("a copy is free, and neither side sees the other's writes") {
  onEachBackend([] {
    LatticeReal a = 1;
    LatticeReal b;
    CHECK(isEverywhere(b, 0));
    CHECK(launchesOf([&] { b = LatticeReal(a); }) == 0);
    const LatticeReal c = b;
    a[even] += 1;
    pokeSite(b, 5, {0, 0, 0, 0});
    CHECK(toDouble(sum(a)) == 768);
    CHECK(toDouble(sum(b)) == 516);
    CHECK(isEverywhere(c, 1));
    swap(a, b);
    CHECK(toDouble(sum(a)) == 516);
  });
}

TEST_CASE("an expression keeps its fields alive and reads them when it is used") {
  onEachBackend([] {
    LatticeReal a = 1;
    Real factor = 2;
    const auto formula = factor * a + LatticeReal(10);
    CHECK(isEverywhere(formula, 12));
    factor = 100;
    a = 3;
    CHECK(isEverywhere(formula, 16));
    a = LatticeReal(4);
    a = formula;
    CHECK(isEverywhere(formula, 46));
  });
}

TEST_CASE("a sum of 20,000 terms is built, run and freed") {
  onEachBackend({4, 4}, [] {
    const LatticeReal one = 1;
    Expr<LatticeReal::Site> total = one;
    for (int n = 1; n < 20000; ++n) total = total + one;
    CHECK(isEverywhere(total, 20000));
  });
}

TEST_CASE("a formula that doubles sixty times stays small") {
  onEachBackend({4, 4}, [] {
    Expr<LatticeReal::Site> x = LatticeReal(1);
    for (int n = 0; n < 60; ++n) x = x + (n % 2 == 0 ? x : shift(x, FORWARD, 1));
    CHECK(isEverywhere(x, 0x1p60));
  });
}

TEST_CASE("fuse runs updates and their reductions in one kernel") {
  onEachBackend([] {
    auto x = gaussianOf<LatticeFermion>();
    auto r = gaussianOf<LatticeFermion>();
    const auto p = gaussianOf<LatticeFermion>();
    const LatticeFermion expectedX = x + 0.3 * p;
    const LatticeFermion expectedR = r - 0.3 * expectedX;
    Pending<Double> norm;
    Pending<DComplex> product;
    CHECK(launchesOf([&] {
            fuse([&] {
              x += 0.3 * p;
              fuse([&] { r -= 0.3 * x; });
              norm = later::norm2(r);
              product = later::innerProduct(p, r);
            });
          }) == 1);
    CHECK(same(x, expectedX));
    CHECK(same(r, expectedR));
    CHECK(same(norm.get(), norm2(expectedR)));
    CHECK(same(product.get(), innerProduct(p, expectedR)));
  });
}

TEST_CASE("inside fuse, statements still mean what they say") {
  onEachBackend([] {
    LatticeReal a = 1;
    LatticeReal b = 2;
    const auto result = [&](auto block) {
      a = 1;
      b = 2;
      fuse(block);
      return Words{toDouble(sum(a)) / 512, toDouble(sum(b)) / 512};
    };
    CHECK(result([&] { b = sum(a += 1) / 256 + a; }) == Words{2, 6});
    CHECK(result([&] { b = peekSite(a += 1, {0, 0, 0, 0}) + 1; }) == Words{2, 3});
    CHECK(result([&] { swap(a += 2, b); }) == Words{2, 3});
    CHECK(result([&] { pokeSite(a += 2, 515, {0, 0, 0, 0}); }) == Words{4, 2});
    CHECK(result([&] {
            b += a;
            importField(a, Words(512, 7));
          }) == Words{7, 3});
    CHECK(result([&] {
            const LatticeReal old = a += 2;
            a += b;
            b = old;
          }) == Words{5, 3});
    CHECK(launchesOf([&] { fuse([&] { b = shift(a += 1, FORWARD, 0); }); }) == 2);
  });
}

TEST_CASE("an exception leaves fuse with the statements before it done") {
  onEachBackend([] {
    LatticeReal a = 1;
    CHECK_THROWS_AS(fuse([&] {
                      a += 1;
                      throw std::logic_error("stop");
                    }),
                    std::logic_error);
    CHECK(launchesOf([&] { a += 1; }) == 1);
    CHECK(isEverywhere(a, 3));
  });
}

TEST_CASE("host arrays are in rank order, and convert") {
  for (const auto& extents : {std::vector{4, 4, 4, 8}, std::vector{3, 5, 3, 7}}) {
    onEachBackend(extents, [&] {
      std::vector<int> counting(Layout::vol() * 6);
      std::iota(counting.begin(), counting.end(), 0);
      LatticeColorVectorF v;
      importField(v, counting);
      Expr<LatticeInteger::Site> rank = Layout::latticeCoordinate(3);
      for (int mu = 2; mu >= 0; --mu) rank = rank * extents[mu] + Layout::latticeCoordinate(mu);
      CHECK(same(imag(peekColor(v, 1)), 6 * rank + 3));

      const multi1d<int> site{2, 1, 0, 6};
      const int first = 6 * toInt(peekSite(rank, site));
      CHECK(first == 6 * (2 + extents[0] * (1 + 6 * extents[1] * extents[2])));
      pokeSite(v, -peekSite(v, site), site);
      for (int k = first; k < first + 6; ++k) counting[k] = -k;
      std::vector<int> exported(counting.size());
      exportField(v, exported);
      CHECK((exported == counting));
    });
  }
}

TEST_CASE("a field of one parity takes that parity of the right side") {
  onEachBackend([] {
    const auto psi = gaussianOf<LatticeFermion>();
    LatticeFermion onOdd(odd);
    LatticeFermion onEven(even);
    onOdd = psi;
    onEven = shift(onOdd, FORWARD, 2);
    const LatticeFermion copy = onEven;
    LatticeFermion whole;
    whole[odd] = shift(copy, BACKWARD, 2);
    CHECK(toDouble(norm2(whole - psi, odd)) == 0);
    CHECK(toDouble(norm2(whole, even)) == 0);
  });
}

TEST_CASE("a batch equals its members one by one") {
  onEachBackend([] {
    const auto u = gaussianOf<LatticeColorMatrix>();
    Batch<LatticeColorVector> x(3);
    for (int i = 0; i < x.size(); ++i) gaussian(x[i]);
    const multi1d<Real> factors{2, 3, 5};
    Batch<LatticeColorVector> y = x;
    y.setActive({0, 2});
    CHECK(launchesOf([&] { y += perMember(factors) * (u * shift(x, FORWARD, 0)); }) == 1);
    CHECK(same(y[1], x[1]));
    CHECK(same(y[2], x[2] + factors[2] * (u * shift(x[2], FORWARD, 0))));

    const auto norms = sumEach(localNorm2(y), odd);
    CHECK(toDouble(norms[1]) == 0);
    CHECK(same(norms[2], norm2(y[2], odd)));
    CHECK(same(sumMultiEach(localNorm2(y), rb)(2, 1), norms[2]));
  });
}

TEST_CASE("copymask on a subset") {
  onEachBackend([] {
    LatticeReal x = 1;
    copymask(x[even], Layout::latticeCoordinate(0) > 1, LatticeReal(3));
    CHECK(toDouble(sum(x, even)) == 128 + 3 * 128);
    CHECK(toDouble(sum(x, odd)) == 256);
  });
}

}  // namespace
}  // namespace test
