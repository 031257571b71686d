// Formulas whose types are known only at run time, against their typed twins.
#include "backends.h"

namespace {

using namespace latjit;
using doctest::Contains;

/// `formula` takes a field, with or without its type.
template <class Field, class Formula>
void checkUntypedTwin(const Formula& formula) {
  const auto x = test::gaussianOf<Field>();
  using Result = OLattice<typename decltype(formula(x))::Site>;
  const AnyExpr untyped = formula(AnyField(x));
  CHECK(typeOfNode(untyped.node()) == siteTypeOf<Result>);
  CHECK(test::same(Result(untyped), formula(x)));
}

TEST_CASE("a formula without types has the type and the bits of one with them") {
  test::onEachBackend({4, 2, 2, 2}, [] {
    const auto u = test::gaussianOf<LatticeColorMatrixF>();
    const auto mask = Layout::latticeCoordinate(0) < 2;
    checkUntypedTwin<LatticeFermionF>(
        [&](const auto& x) { return 0.1 * (u * shift(x - Gamma(8) * x, FORWARD, 0)); });
    checkUntypedTwin<LatticeFermionF>(
        [&](const auto& x) { return where(mask, Real(2) * x, zero) + timesI(x) / 3; });
    checkUntypedTwin<LatticePropagator>(
        [](const auto& x) { return traceColor(peekSpin(Gamma(3) * adj(x), 1, 2)); });
    checkUntypedTwin<LatticeReal>(
        [](const auto& x) { return where(x > 0 && !(x > 1), cmplx(exp(x), x), 2); });
  });
}

TEST_CASE("a field without a type is a value, and may be a batch") {
  test::onEachBackend({4, 2, 2, 2}, [] {
    LatticeColorVector typed = test::gaussianOf<LatticeColorVector>();
    const AnyField copy = typed;
    AnyField alias(typed.node());
    alias[even] = zero;
    CHECK(toDouble(norm2(typed, even)) == 0);
    CHECK(toDouble(norm2(copy, even)) > 0);
    const AnyField outer = outerProduct(copy, copy);
    CHECK(outer.type() == siteTypeOf<LatticeColorMatrix>);

    AnyField batch(3, siteTypeOf<LatticeColorVectorF>, defaultGeometry());
    batch.setActive({0, 2});
    batch[even] += copy;
    batch[odd] = copy;
    CHECK(toDouble(norm2(batch[1])) == 0);
    CHECK(test::same(batch[2].as<LatticeColorVectorF>(), LatticeColorVectorF(copy)));
  });
}

TEST_CASE("an operation without a meaning names its operands at run time") {
  test::onEachBackend({4, 2, 2, 2}, [] {
    AnyField psi = LatticeFermion();
    const AnyField u = LatticeColorMatrixN<2>();
    CHECK_THROWS_WITH_AS(psi * psi, Contains("LatticeFermion and LatticeFermion"), Error);
    CHECK_THROWS_WITH_AS(u * psi, Contains("LatticeColorMatrixN<2> and LatticeFermion"), Error);
    CHECK_THROWS_WITH_AS(psi = u, Contains("where a LatticeFermion is needed"), Error);
    CHECK_THROWS_WITH_AS(psi[odd] = u, Contains("where a LatticeFermion is needed"), Error);
    CHECK_THROWS_WITH_AS(psi.as<LatticeFermionF>(), Contains("LatticeFermionF"), Error);
    CHECK_THROWS_WITH_AS(peekColor(u, 2), Contains("out of range"), Error);
    CHECK_THROWS_WITH_AS(!psi, Contains("compare it first"), Error);
  });
}

}  // namespace
