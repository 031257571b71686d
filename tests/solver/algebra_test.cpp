// Operators and solvers as values, on a type of field that no quark has.
#include <latjit/dsl/recording.h>
#include <latjit/solver/eigen.h>
#include <latjit/solver/spectrum_of_solve.h>

#include "tests/gauge/fixtures.h"

namespace {

using namespace latjit;
using namespace latjit::test;
using enum SolverMethod;
using Vector = LatticeColorVectorN<5>;

/// Neither its hop nor its diagonal is Hermitian.
Operator fiveColours(Preconditioning form = Preconditioning::EvenOdd) {
  const LatticeColorMatrixN<5> ahead = 0.1 * noise<LatticeColorMatrixN<5>>();
  const LatticeComplex a = 1.2 + 0.1 * noise<LatticeComplex>();
  const auto hop = [ahead](const AnyExpr& x, Dagger dagger) {
    const auto along = [&](int mu) {
      return dagger == Dagger::No
                 ? ahead * shift(x, FORWARD, mu) + 0.2 * shift(x, BACKWARD, mu)
                 : shift(adj(ahead) * x, BACKWARD, mu) + 0.2 * shift(x, FORWARD, mu);
    };
    return along(0) + along(1);
  };
  const auto times = [](const LatticeComplex& c) {
    return
        [c](const AnyExpr& x, Dagger dagger) { return dagger == Dagger::No ? c * x : conj(c) * x; };
  };
  const Space space{defaultGeometry(), all, siteTypeOf<Vector>};
  return stencilSystem({hop, times(a), times(1 / a)}, space, form).op;
}

AnyField noiseIn(const Space& space) {
  AnyField b = space.vector();
  gaussian(b, space.sites);
  return b;
}

double residualOf(const Operator& n, const AnyField& x, const AnyField& b) {
  return std::sqrt(toDouble(norm2(b - n(x), n.domain.sites) / norm2(b, n.domain.sites)));
}

int iterationsOf(const Operator& n, const SolverParams& params) {
  const AnyField b = noiseIn(n.domain);
  AnyField x = n.domain.vector();
  const SolveResult result = krylov(params)(n)(x, b)[0];
  CHECK(residualOf(n, x, b) < 100 * params.tolerance);
  CHECK_FALSE(result.precisionRaised);
  return result.iterations;
}

template <class Body>
void onPlane(Body body) {
  onEachBackend({8, 8}, body);
}

TEST_CASE("every form of a stencil has its adjoint") {
  onPlane([] {
    using enum Preconditioning;
    for (const Preconditioning form : {None, EvenOdd, SymmetricEvenOdd}) {
      const Operator n = fiveColours(form);
      const AnyField x = noiseIn(n.domain);
      const AnyField y = noiseIn(n.domain);
      const Subset& sites = n.domain.sites;
      CHECK(toDouble(norm2(innerProduct(y, n(x), sites) -
                           innerProduct(adjointOf(n)(y), x, sites))) < 1e-24);
    }
  });
}

TEST_CASE("three solvers nest") {
  onPlane([] {
    const Operator n = fiveColours();
    const Inverse smoother = krylov({.method = MR, .precision = Precision::Half, .steps = 3});
    const Inverse middle = krylov({.method = GCR, .tolerance = 0.01, .preconditioner = smoother});
    const int alone = iterationsOf(n, {.method = FGMRES});
    const int nested = iterationsOf(
        n, {.method = FGMRES, .precision = Precision::Single, .preconditioner = middle});
    CHECK(nested <= 7);
    CHECK(alone > 14);
  });
}

TEST_CASE("any method preconditions any other") {
  onPlane([] {
    const Operator n = fiveColours();
    const std::vector methods{CG, BiCGStab, MR, GCR, FGMRES};
    for (std::size_t i = 0; i < methods.size(); ++i) {
      const SolverMethod outer = methods[i];
      const int alone = iterationsOf(n, {.method = outer});
      for (const SolverMethod inner : {outer, methods[(i + 1) % methods.size()]}) {
        INFO("outer ", int(outer), ", inner ", int(inner));
        const Inverse steps = krylov({.method = inner, .steps = 6});
        CHECK(iterationsOf(n, {.method = outer, .preconditioner = steps}) < 0.7 * alone);
      }
    }
    const SchwarzParams blocks{.block = {4, 4}, .steps = 4};
    CHECK(iterationsOf(n, {.method = BiCGStab, .preconditioner = schwarzProcedure(blocks)}) <
          0.7 * iterationsOf(n, {.method = BiCGStab}));
  });
}

// A recording refuses every read on the host.
TEST_CASE("a fixed number of steps reads no sum on the host") {
  onPlane([] {
    const Operator n = fiveColours();
    const Inverse smoother = krylov({.method = MR, .steps = 2});
    for (const SolverMethod method : {CG, BiCGStab, MR, GCR}) {
      CAPTURE(method);
      const AnySolver solver =
          krylov({.method = method, .preconditioner = smoother, .steps = 3})(n);
      AnyField b(2, n.domain.type, n.domain.geometry, odd);
      AnyField x = b;
      AnyField direct = b;
      const Recording recorded([&] { solver(x, b); });
      for (int pass = 0; pass < 2; ++pass) {
        b[pass] = noiseIn(n.domain);
        recorded.replay();
        CHECK(solver(direct, b)[1].iterations == 3);
        CHECK(toDouble(norm2(x[pass] - direct[pass], odd)) == 0);
        CHECK(residualOf(n, x[pass], b[pass]) < 0.2);
      }
    }
  });
}

TEST_CASE("GCR and FGMRES take a batch together, and each member has its own bits") {
  onPlane([] {
    Operator n = fiveColours();
    int widest = 0;
    const auto watching = [&](const Operator& op) -> AnySolver {
      return [&, solver = schwarzProcedure({.block = {4, 4}, .steps = 1})(op)](AnyField& x,
                                                                               const AnyField& b) {
        widest = std::max(widest, static_cast<int>(b.active().size()));
        return solver(x, b);
      };
    };
    AnyField b(3, n.domain.type, n.domain.geometry, odd);
    b[0] = noiseIn(n.domain);
    b[1] = where(Layout::latticeCoordinate(0) == 0, b[0], zero);
    b[2] = n(n(b[0]));
    for (const SolverMethod method : {GCR, FGMRES}) {
      const AnySolver solver = krylov({.method = method,
                                       .precision = Precision::Single,
                                       .krylovVectors = 5,
                                       .deflatedVectors = 1,
                                       .preconditioner = watching})(n);
      AnyField x = n.domain.vectorLike(b);
      widest = 0;
      solver(x, b);
      CHECK(widest == 3);
      for (int member = 0; member < 3; ++member) {
        AnyField alone = n.domain.vector();
        solver(alone, b[member]);
        CHECK(toDouble(norm2(alone - x[member], odd)) == 0);
      }
    }
  });
}

TEST_CASE("a user's operator gets 16 bits and compressed links, and never a stale copy") {
  onEachBackend({4, 4, 4, 4}, [] {
    GaugeField u = startingField(GaugeStart::Disordered);
    const LinearOperator<LatticeColorVector> op{[&](auto& out, const auto& in, Dagger) {
      LatticeColorVector there = u[0] * shift(in, FORWARD, 0);
      there += shift(adj(u[1]) * in, BACKWARD, 1);
      out = 3 * in - there;
    }};
    u[1] = -u[1];  // in U(3)
    const Operator exact = untyped(op);
    const auto bytesOf = [](const Operator& n, Precision precision) {
      AnyField x = noiseIn(n.domain);
      x.storeAs(codecFor(x.type(), precision));
      const double before = statistics().bytes;
      const AnyField image = n(x);
      return statistics().bytes - before;
    };
    StoredForms forms(exact, false);
    REQUIRE(forms.available());
    const double sites = static_cast<double>(defaultGeometry().localVolume());
    CHECK(bytesOf(exact, Precision::Double) - bytesOf(forms.in({}), Precision::Double) ==
          (6 + 5) * 8 * sites);
    CHECK(bytesOf(forms.in({Precision::Half}), Precision::Half) <
          0.35 * bytesOf(exact, Precision::Double));

    const auto solver = makeSolver(op, {.method = BiCGStab, .precision = Precision::Half});
    const auto b = noise<LatticeColorVector>();
    for (int pass = 0; pass < 2; ++pass) {
      LatticeColorVector x;
      const SolveResult result = solver(x, b);
      CHECK(result.reliableUpdates > 0);
      CHECK(result.restarts == 0);
      CHECK(residualOf(exact, x, b) < 1e-12);
      u[0] = adj(u[0]);
    }
  });
}

TEST_CASE("an operator whose statements do not tell all is applied as it is") {
  onPlane([] {
    const auto b = noise<Vector>();
    const Vector v = b / sqrt(norm2(b));
    const LatticeReal two = 2;
    const std::vector<LinearOperator<Vector>> operators{
        {[&](Vector& out, const Vector& in, Dagger) { out = 2 * in + innerProduct(v, in) * v; }},
        {[&](Vector& out, const Vector& in, Dagger) {
          LatticeReal factor = two;
          factor[even] = 3;
          out = factor * in;
        }}};
    for (const auto& op : operators) {
      CHECK_FALSE(StoredForms(untyped(op)).available());
      CHECK(iterationsOf(untyped(op), {.precision = Precision::Half}) < 5);
    }
  });
}

TEST_CASE("a few Lanczos steps, or a shifted solve, find the ends of a spectrum") {
  onPlane([] {
    const LatticeReal values = 1 + Layout::latticeCoordinate(0);
    const Operator n{{defaultGeometry(), all, siteTypeOf<Vector>},
                     [&](AnyField& out, const AnyExpr& in, Dagger) { out = values * in; }};
    const auto [lowest, highest] = spectralRange(n, noiseIn(n.domain), 20);
    CHECK(lowest == doctest::Approx(1).epsilon(1e-10));
    CHECK(highest == doctest::Approx(8).epsilon(1e-10));

    std::vector<double> ends;
    std::vector<AnyField> x;
    shiftedSolverOf(normalOperator(n, 0.5), {.tolerance = 1e-10}, {2, 0.25, 7},
                    [&](double low, double high) { ends = {low, high}; })(x, noiseIn(n.domain));
    REQUIRE(ends.size() == 2);
    CHECK(ends[0] == doctest::Approx(1.5).epsilon(1e-10));
    CHECK(ends[1] == doctest::Approx(64.5).epsilon(1e-10));
  });
}

}  // namespace
