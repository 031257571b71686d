// The parts of the language on which the Monte Carlo stands.
#include <doctest/doctest.h>
#include <latjit/dsl.h>
#include <latjit/dsl/site_list.h>

#include <cmath>

namespace {

using namespace latjit;

Geometry ownLattice(const std::vector<int>& extents) {
  return {extents, defaultBackend(), {.replicated = true}};
}

TEST_CASE("a list has the sites of its mask in order, in every layout") {
  const Geometry line = ownLattice({1024});
  for (const auto& extents : {std::vector{1}, {77}, {640}, {8, 3, 12}, {4, 4, 4, 8}}) {
    const Geometry geometry = ownLattice(extents);
    std::vector<int> marks(geometry.volume());
    std::vector<int> expected;
    for (int site = 0; site < std::ssize(marks); ++site) {
      marks[site] = site * site % 23 < 9 ? 1 : 0;
      if (marks[site] != 0) expected.push_back(site);
    }
    LatticeInteger field(geometry);
    importField(field, marks);
    SiteList list(geometry);
    CHECK(list.size() == 0);
    list.choose(field != 0);
    CHECK(list.size() == std::ssize(expected));

    std::vector<int> found(line.volume());
    exportField(LatticeInteger(list[latticeCoordinate(line, 0) - 1]), found);
    expected.insert(expected.begin(), -1);
    expected.resize(found.size(), -1);
    CHECK(found == expected);
    CHECK_THROWS_AS(list.choose(LatticeBoolean(line)), Error);
  }
}

TEST_CASE("the words of Philox are those of its authors' test vector") {
  const Geometry point = ownLattice({1});
  LatticeRealVectorN<4, int> counter(point);
  const std::vector<unsigned> given{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};
  importField(counter, std::vector<int>(given.begin(), given.end()));
  std::vector<int> found(4);
  exportField(LatticeRealVectorN<4, int>(philoxWords(0x299f31d0a4093822, counter)), found);
  CHECK(std::vector<unsigned>(found.begin(), found.end()) ==
        std::vector<unsigned>{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("fma rounds once") {
  LatticeRealF x(ownLattice({1}));
  x = 1 + 0x1p-20;
  const auto both = sum(joinColors(fma(x, x, -(x * x)), x * x - x * x));
  CHECK(both.words()[0] == 0x1p-40);
  CHECK(both.words()[1] == 0);
}

TEST_CASE("the logarithm of a float is within 2 ulp, from the least subnormal one on") {
  const Geometry line = ownLattice({1 << 16});
  const auto t = (LatticeRealD(latticeCoordinate(line, 0)) + 0.5) / (1 << 16);
  for (const auto& [from, to] : {std::pair{-103.0, 88.0}, {-0.8, 0.8}, {-1e-3, 1e-3}}) {
    const LatticeRealF x = exp(from + (to - from) * t);
    const auto exact = log(inPrecision<double>(x));
    CHECK(toDouble(globalMax(fabs(log(x) - exact) - 0x1p-23 * fabs(exact))) <= 0);
  }
}

}  // namespace
