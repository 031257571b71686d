// Result types, and host values, which need no lattice.
#include <atomic>
#include <numeric>
#include <sstream>

#include "backends.h"
#include "gamma_matrices.h"

namespace test {
namespace {

using namespace latjit;

template <class T>
const T& a();

template <class Field, class X>
constexpr bool kOnLatticeAs = std::is_same_v<X, Expr<typename Field::Site>>;

#define GIVES_FIELD(Field, ...) static_assert(kOnLatticeAs<Field, decltype(__VA_ARGS__)>)
#define GIVES_VALUE(Value, ...) static_assert(std::is_same_v<Value, decltype(__VA_ARGS__)>)

static_assert(
    std::is_same_v<LatticeFermion, OLattice<PSpinVector<PColorVector<RComplex<double>, 3>, 4>>>);
static_assert(std::is_same_v<Real, RealD> &&
              !std::is_same_v<LatticeStaggeredFermion, LatticeColorVector>);

// Two tensors promote; a C++ number takes the other operand's word.
GIVES_FIELD(LatticeFermionF, 0.5 * a<LatticeFermionF>());
GIVES_FIELD(LatticeFermionD, Real(0.5) * a<LatticeFermionF>());
GIVES_FIELD(LatticeInteger, a<LatticeInteger>() * 0.5);
GIVES_FIELD(LatticeRealF, a<LatticeInteger>() + a<LatticeRealF>());
GIVES_FIELD(LatticeComplexD, a<LatticeComplexF>() / a<LatticeRealD>());
GIVES_FIELD(LatticeRealF, pow(a<LatticeRealF>(), 2));
GIVES_FIELD(LatticeRealF, where(a<LatticeBoolean>(), 1.0, a<LatticeRealF>()));
GIVES_VALUE(ComplexF, a<ComplexF>() * 2.0);
GIVES_VALUE(Real, a<Integer>() * a<Real>());

// Reductions are double, except of integers, and a maximum keeps its word.
GIVES_FIELD(LatticeRealD, localNorm2(a<LatticeFermionF>()));
GIVES_FIELD(LatticeComplexD, localInnerProduct(a<LatticeFermionF>(), a<LatticeFermionF>()));
GIVES_VALUE(Double, norm2(a<LatticeFermionF>()));
GIVES_VALUE(ColorMatrixD, sum(a<LatticeColorMatrixF>()));
GIVES_VALUE(Integer, sum(a<LatticeInteger>()));
GIVES_VALUE(Integer, sum(a<LatticeBoolean>()));
GIVES_VALUE(RealF, globalMax(a<LatticeRealF>()));
GIVES_VALUE(RealF, globalMin(a<LatticeRealF>()));
GIVES_VALUE(multi1d<DComplex>, sumMulti(a<LatticeComplexF>(), rb));

// Spin and colour combine each on its own.
GIVES_FIELD(LatticePropagator, a<LatticeColorMatrix>() * a<SpinMatrix>());
GIVES_FIELD(LatticeFermion, a<LatticePropagator>() * a<LatticeFermion>());
GIVES_FIELD(LatticeFermion, a<SpinVector>() * a<LatticeColorVector>());
GIVES_FIELD(LatticeColorMatrix, a<LatticeColorMatrix>() + 1);
GIVES_FIELD(LatticePropagator, outerProduct(a<LatticeFermion>(), a<LatticeFermion>()));
GIVES_FIELD(LatticeSpinMatrix, traceColor(a<LatticePropagator>()));
GIVES_FIELD(LatticeColorMatrix, traceSpin(a<LatticePropagator>()));
GIVES_FIELD(LatticeColorVector, peekSpin(a<LatticeFermion>(), 0));
GIVES_FIELD(LatticeHalfFermion, upperSpins(a<LatticeFermion>()));
GIVES_FIELD(LatticeReal, realTrace(a<LatticePropagator>()));
GIVES_FIELD(LatticeBoolean, a<LatticeRealF>() < 1);

static_assert(std::is_assignable_v<LatticePropagator&, LatticeColorMatrixF>);
static_assert(std::is_assignable_v<LatticeInteger&, LatticeReal>);
static_assert(!std::is_assignable_v<LatticeReal&, LatticeComplex>);
static_assert(!std::is_assignable_v<LatticeFermion&, LatticeColorVector>);
static_assert(!std::is_assignable_v<LatticeFermion&, double>);
static_assert(!std::is_assignable_v<Real&, LatticeReal>);

// Made during static initialisation.
const Real kTwoPi = 8 * atan(Real(1));
const Complex kI = cmplx(Real(0), Real(1));
const SpinMatrix kProjector = 0.5 * (SpinMatrix(1) + Gamma(8) * SpinMatrix(1));

TEST_CASE("host values work before main") {
  CHECK(toDouble(kTwoPi) == 6.283185307179586);
  CHECK(same(kI * kI, Complex(-1)));
  CHECK(same(kProjector * kProjector, kProjector));
  CHECK(toDouble(realTrace(kProjector)) == 2);
}

TEST_CASE("host values convert, compare and print as in QDP++") {
  CHECK(toInt(Integer(Real(-2.7))) == -2);
  CHECK(toInt(Integer(7) * 0.5) == 0);
  CHECK(toInt(Integer(7) / 0) == 0);
  CHECK(toInt(Integer(7) % 0) == 7);
  CHECK(toBool(Real(1) < 2 && !(Integer(3) >= 4)));
  CHECK(toDouble(where(false, Real(1), zero)) == 0);
  CHECK(toDouble(real(colorContract(ColorMatrix(1), ColorMatrix(1), ColorMatrix(1)))) == 6);
  std::ostringstream out;
  out << cmplx(Real(1) / 3, Real(-2)) << ' ' << RealF(1) / 3 << ' ' << Boolean(true);
  CHECK(out.str() == "( 0.333333333333333 , -2 ) 0.3333333 1");
}

TEST_CASE("Gamma(n) is Chroma's matrix from either side") {
  const SpinMatrix one = 1;
  for (int n = 0; n < 16; ++n) {
    Words expected;
    for (const auto& row : gammaMatrix(n)) {
      for (const auto& z : row) expected.insert(expected.end(), {z.real(), z.imag()});
    }
    CHECK(wordsOf(Gamma(n) * one) == expected);
    CHECK(wordsOf(one * Gamma(n)) == expected);
  }
  CHECK(same(GammaConst<Ns, 15>() * one, Gamma(1) * (Gamma(2) * (Gamma(4) * (Gamma(8) * one)))));
}

TEST_CASE("arrays copy, fill and check their indices") {
  multi1d<int> numbers{1, 2, 3};
  const multi1d<int> copy = numbers;
  numbers = 7;
  CHECK(numbers.toVector() == std::vector{7, 7, 7});
  CHECK(copy.toVector() == std::vector{1, 2, 3});
  const multi2d<Real> table(2, 5);
  CHECK(table.size2() == 2);
  CHECK(table.size1() == 5);
  CHECK_THROWS_WITH(numbers[3], doctest::Contains("array index 3 is out of range"));
  CHECK_THROWS_WITH(table(1, -1), doctest::Contains("array index -1 is out of range"));
}

TEST_CASE("the members of a table stay one block, whatever is done to it and to its rows") {
  const auto block = [](const multi2d<std::string>& table) {
    const std::string* const first = &table(0, 0);
    return std::accumulate(first, first + table.nrows() * table.ncols(), std::string());
  };
  multi2d<std::string> table(3, 2);
  table = "a";
  table[0] = multi1d<std::string>{"b", "c"};
  table[2].resize(2);
  table(2, 1) = "d";
  CHECK(block(table) == "bcaad");
  std::swap(table[0], table[1]);
  const multi2d<std::string> copy = table;
  multi1d<std::string> row = table[1];
  row[0] = "e";
  CHECK(block(copy) == "aabcd");
  table[2] = row;
  multi2d<std::string> other(1, 1);
  other = std::move(table);
  CHECK(block(other) == "aabcec");
  table = copy;
  CHECK(block(table) == "aabcd");

  table[1] = multi1d<std::string>{"f", "g", "h"};
  other = multi2d<std::string>(table);
  CHECK(other(1, 2) == "h");
  CHECK(other(2, 1) == "d");
  CHECK(multi2d<std::atomic<int>>(2, 2)(1, 1) == 0);  // which is neither copied nor moved
  CHECK_THROWS_WITH(multi2d<char>(1 << 16, 1 << 16), doctest::Contains("array size"));
}

}  // namespace
}  // namespace test
