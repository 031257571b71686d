// What qdp.h adds to the language, used as a QDP++ program would. It runs on any number of ranks.
#include <doctest/doctest.h>
#include <latjit/dsl/fuse.h>
#include <qdp.h>
#include <qdp_rannyu.h>
#include <qdp_util.h>

#include <numeric>

using namespace QDP;

namespace {

const Real kHalf = 0.5;  // before main

void makeLattice(const multi1d<int>& extents) {
  QDP_initialize(nullptr, nullptr);
  Layout::setLattSize(extents);
  Layout::create();
}

LatticeInteger lexicalIndex() {
  LatticeInteger index = zero;
  for (int mu = Nd - 1; mu >= 0; --mu) {
    index = index * Layout::lattSize()[mu] + Layout::latticeCoordinate(mu);
  }
  return index;
}

int& wordAt(LatticeInteger& field, int site) { return field.elem(site).elem().elem().elem(); }

template <class A, class B>
bool same(const A& a, const B& b) {
  return toBool(norm2(a - b) == 0);
}

struct Steps : ArrayMapFunc {
  multi1d<int> operator()(const multi1d<int>& site, int sign, int mu) const override {
    multi1d<int> source = site;
    source[mu] = (site[mu] + sign + Layout::lattSize()[mu]) % Layout::lattSize()[mu];
    return source;
  }
  int numArray() const override { return Nd; }
};

struct Reflection : MapFunc {
  multi1d<int> operator()(const multi1d<int>& site, int /*sign*/) const override {
    return Layout::lattSize() - 1 - site;
  }
};

struct TimeSlices : SetFunc {
  int operator()(const multi1d<int>& site) const override { return site[3]; }
  int numSubsets() const override { return Layout::lattSize()[3]; }
};

}  // namespace

static_assert(std::is_same_v<WordType<multi1d<LatticeFermionF>>::Type_t, REAL32>);
static_assert(std::is_same_v<SinglePrecType<LatticeColorMatrix>::Type_t, LatticeColorMatrixF3>);
static_assert(std::is_same_v<DoublePrecType<ComplexF>::Type_t, DComplex>);

TEST_CASE("elem, Layout and site tables number the sites alike, even ones first") {
  for (const multi1d<int>& extents : {multi1d<int>{4, 2, 2, 4}, multi1d<int>{3, 3, 1, 6}}) {
    makeLattice(extents);
    LatticeInteger index = lexicalIndex();
    int next = 0;
    for (int parity = 0; parity < 2; ++parity) {
      CHECK(rb[parity].hasOrderedRep());
      int previous = -1;
      for (const int number : rb[parity].siteTable()) {
        const multi1d<int> x = Layout::siteCoords(Layout::nodeNumber(), number);
        CHECK(number == next++);
        CHECK((x[0] + x[1] + x[2] + x[3]) % 2 == parity);
        CHECK(Layout::linearSiteIndex(x) == number);
        CHECK(Layout::nodeNumber(x) == Layout::nodeNumber());
        CHECK(wordAt(index, number) == local_site(x, extents));
        CHECK((crtesn(wordAt(index, number), extents) == x));
        CHECK(std::exchange(previous, wordAt(index, number)) < wordAt(index, number));
      }
    }
    CHECK(next == Layout::sitesOnNode());
    CHECK_THROWS_AS(index.elem(next), latjit::Error);

    const Set slices{TimeSlices()};
    for (const int number : slices[1].siteTable()) {
      CHECK(Layout::siteCoords(Layout::nodeNumber(), number)[3] == 1);
    }
  }
}

TEST_CASE("writes through elem and statements see each other") {
  makeLattice({4, 2, 2, 4});
  const int ranks = Layout::numNodes();
  LatticeInteger a = 1;
  const LatticeInteger before = a;
  wordAt(a, 3) = 5;
  const LatticeInteger after = a;
  CHECK(toInt(sum(before)) == Layout::vol());
  CHECK(toInt(sum(after)) == Layout::vol() + 4 * ranks);

  wordAt(a, 4) = 7;
  a += 1;
  CHECK(wordAt(a, 4) == 8);
  a = before;
  CHECK(wordAt(a, 4) == 1);

  LatticeInteger b;
  latjit::fuse([&] {
    b = a + 1;
    wordAt(a, 0) = 10;
    b += a;
    CHECK(wordAt(b, 0) == 12);
  });
  wordAt(a, 0) = 20;
  swap(a, b);
  CHECK(wordAt(a, 0) == 12);
  CHECK(wordAt(b, 0) == 20);
  pokeSite(b, 30, Layout::siteCoords(0, 0));
  CHECK(wordAt(b, 0) == (Layout::primaryNode() ? 30 : 20));

  multi1d<Integer> sites(Layout::sitesOnNode());
  QDP_extract(sites, after, even);
  b = zero;
  QDP_insert(b, sites, all);
  CHECK(toInt(sum(b)) == toInt(sum(after, even)));
}

TEST_CASE("maps move sites, across ranks too") {
  makeLattice({4, 2, 2, 4});
  const LatticeInteger index = lexicalIndex();
  const ArrayBiDirectionalMap step{Steps()};
  for (int mu = 0; mu < Nd; ++mu) {
    CHECK(same(step(index, BACKWARD, mu), shift(index, BACKWARD, mu)));
  }
  Map reflect;
  CHECK_THROWS_AS(reflect(index), latjit::Error);
  reflect.make(Reflection());
  CHECK(same(reflect(index + 1), Layout::vol() - index));
  CHECK(toInt(sum(where(reflect(index == 0), index, zero))) == Layout::vol() - 1);
}

TEST_CASE("reconstructing a projection gives (1 +- gamma) f") {
  makeLattice({4, 2, 2, 4});
  LatticeFermion f;
  random(f);
  const LatticeHalfFermion half = spinProjectDir1Minus(f);
  CHECK(same(spinReconstructDir1Minus(half), f - Gamma(2) * f));
  Fermion h;
  random(h);
  CHECK(same(spinReconstructDir0Plus(spinProjectDir0Plus(h)), h + Gamma(1) * h));
  CHECK(same(spinReconstructDir2Minus(spinProjectDir2Minus(h)), h - Gamma(4) * h));
  CHECK(same(spinReconstructDir3Plus(spinProjectDir3Plus(h)), h + Gamma(8) * h));
}

TEST_CASE("GammaDP is the basis of Dirac and Pauli") {
  const SpinMatrix one = 1;
  for (int mu = 0; mu < Nd; ++mu) {
    for (int nu = 0; nu < mu; ++nu) {
      const SpinMatrix product = GammaDP(1 << nu) * one * GammaDP(1 << mu);
      CHECK(same(product, GammaDP(1 << mu | 1 << nu) * one));
      CHECK(same(-product, GammaDP(1 << mu) * one * GammaDP(1 << nu)));
    }
  }
  const auto entry = [&](int n, int row, int column) {
    return peekSpin(GammaDP(n) * one, row, column);
  };
  const Complex i = cmplx(Real(0), Real(1));
  CHECK((same(entry(1, 0, 3), -i) && same(entry(2, 0, 3), -1) && same(entry(4, 0, 2), -i)));
  CHECK((same(entry(8, 1, 1), 1) && same(entry(8, 2, 2), -1)));
}

TEST_CASE("RANNYU gives the numbers of QDP++") {
  double last = 0;
  for (int i = 0; i < 1000; ++i) last = RANNYU::random();
  CHECK((RANNYU::savern() == multi1d<int>{378, 1877, 3977, 1481}));
  CHECK(last == (378 + (1877 + (3977 + 1481 / 4096.0) / 4096) / 4096) / 4096);
}

TEST_CASE("a host value is made from a class that converts to a number") {
  struct ManyDigits {
    operator double() const { return 0.5; }
  };
  CHECK(same(Real(ManyDigits()), kHalf));
  using Maker = CreateUsingNew<Real>;
  Real* const made = Maker::Create();
  CHECK(same(*made, 0));
  Maker::Destroy(made);
}

TEST_CASE("contractions over colour alone") {
  ColorVectorSpinMatrix a, b;
  random(a);
  random(b);
  const SpinMatrix product = localColorInnerProduct(Gamma(3) * a, b);
  const Complex whole = localInnerProduct(a * Gamma(1), Gamma(3) * b);
  CHECK(toDouble(norm2(trace(Gamma(1) * product) + whole)) < 1e-24);

  const ColorVector v = peekSpin(a, 0, 0);
  CHECK(same(colorVectorContract(conj(v), v), localInnerProduct(v, v)));
}

TEST_CASE("one odd word is found") {
  makeLattice({4, 2, 2, 4});
  LatticeReal x = kHalf;
  CHECK(isnormal(x));
  pokeSite(x, HUGE_VAL, {0, 0, 0, 3});
  CHECK((isinf(x) && !isnan(x) && !isnormal(x)));
  CHECK((isnan(x - x) && !isinf(x - x)));
  CHECK(isnan(sqrt(Real(-1))));
}

TEST_CASE("a tag with spaces still gives well-formed XML") {
  XMLBufferWriter xml;
  write(xml, "two words", 1);
  CHECK(XMLReader(xml).count("/two_words") == 1);
}

TEST_CASE("arrays") {
  const int numbers[] = {1, 2, 3, 4};
  multi1d<int> a(3);
  a = numbers;
  CHECK((2 * a + a - 1 == multi1d<int>{2, 5, 8}));
  CHECK((a < concat(a, a) && -a < a && a != -a));
  CHECK(norm2(a) == 14);
  CHECK_THROWS_AS(a + concat(a, a), latjit::Error);

  multi3d<Real> cube(2, 3, 4);
  cube = kHalf;
  cube(1, 2, 3) += 1;
  CHECK((cube.size1() == 4 && cube.size3() == 2));
  CHECK(toDouble(cube[1][2][3]) == 1.5);
  cube[0] = multi2d<Real>(3, 4);
  const multi3d<Real> copy = cube;
  for (const Real* const first : {&std::as_const(cube)(0, 0, 0), &copy(0, 0, 0)})
    CHECK(toDouble(std::accumulate(first, first + 24, Real())) == 7);

  Array3dO<int> fromOne(2, 3, 4);
  CHECK((fromOne(2, 3, 4) = 5) == 5);
  CHECK_THROWS_AS(fromOne(0, 1, 1), latjit::Error);

  multiNd<int> box(a);
  box[a - 1] = 7;
  CHECK(box.getElem(box.numElem() - 1) == 7);
  CHECK_THROWS_AS(box[a], latjit::Error);
}
