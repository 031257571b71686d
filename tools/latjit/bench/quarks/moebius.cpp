// The even-odd Moebius operator and its CG iteration, beside the Wilson hops that it contains.
#include <latjit/fermion/domain_wall.h>
#include <latjit/fermion/hopping.h>
#include <latjit/solver/solve.h>

#include <cmath>

#include "../benchmarks.h"
#include "../reproducible.h"

namespace latjit::cli {
namespace {

constexpr int kWallLayers = 12;
constexpr double kWallMass = 0.01;
constexpr double kWallHeight = 1.8;
constexpr double kWallB = 1.5;
constexpr double kWallC = 0.5;

/// There and back, with a right-hand side for each layer, as `bench dslash` takes each.
double twoHopsSeconds(const GaugeField& u, const Space& space, const BenchOptions& options) {
  const Codec codec = codecFor(space.type, precisionOf(options));
  const Packing packing = options.reconstruct == 18   ? Packing::Unitary
                          : options.reconstruct == 12 ? Packing::TwoRows
                                                      : Packing::EightReals;
  std::vector<AnyField> links;
  for (const LatticeColorMatrix& link : u)
    links.emplace_back(inPrecisionOf(space.type, link)).storeAs({packing, codec.sixteenBits});
  AnyField odds(kWallLayers, space.type, u[0].geometry(), odd);
  AnyField evens(kWallLayers, space.type, u[0].geometry(), even);
  odds.storeAs(codec);
  evens.storeAs(codec);
  odds = 1 * reproducibleSource<LatticeFermion>();
  AnyField back = odds;
  return timeCall([&] {
           evens = wilsonHopping(links, odds);
           back = wilsonHopping(links, evens);
         })
      .seconds;
}

/// M psi from its definition, one layer at a time.
LatticeFermion plainMoebius(const GaugeField& u, const AnyField& psi, int s) {
  const auto layer = [&](int k) -> LatticeFermion {
    const double factor = k < 0 || k == kWallLayers ? -kWallMass : 1;
    return factor * layerOf(psi, (k + kWallLayers) % kWallLayers);
  };
  const LatticeFermion here = layer(s);
  const LatticeFermion beside = chiralProjectPlus(layer(s - 1)) + chiralProjectMinus(layer(s + 1));
  const LatticeFermion mixed = kWallB * here + kWallC * beside;
  return (Nd - kWallHeight) * mixed - 0.5 * wilsonHopping(u, mixed) + here - beside;
}

/// With b = (0, N x), the whole solution X is x on the odd sites, and has M X = b.
double moebiusError(const GaugeField& u, const System& system, const AnyField& x,
                    const AnyField& image) {
  AnyField b = system.op.domain.on(all).vector();
  b[odd] = image;
  AnyField exact = system.op.domain.vector();
  exact = x;
  const AnyField whole = system.reconstruct(exact, b);
  double squares = 0;
  for (int s = 0; s < kWallLayers; ++s)
    squares += toDouble(norm2(plainMoebius(u, whole, s) - layerOf(b, s)));
  return std::sqrt(squares / toDouble(norm2(b)));
}

void benchMoebius(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  const GaugeField u = reproducibleLinks();
  FermionAction action = domainWallFermions(
      {kWallMass, kWallHeight, moebiusCoefficients(kWallLayers, kWallB, kWallC)});
  action.sourceOnLayers = nullptr;
  action.solutionOut = nullptr;
  const System system = fermionSystem(u, action, Preconditioning::EvenOdd, action.type);
  const Space& space = system.op.domain;
  const Precision precision = precisionOf(options);
  const Operator stored = StoredForms(system.op).in({precision, options.reconstruct});

  AnyField in(options.rightHandSides, stored.domain.type, space.geometry, odd);
  in.storeAs(codecFor(in.type(), precision));
  AnyField out = in;
  in = gaussianNoise<LatticeFermion>({1, 0}, space.geometry);
  const auto timeOf = [&](Dagger dagger) {
    return timeCall([&] { fuse([&] { stored.apply(out, in, dagger); }); });
  };
  const double adjoint = timeOf(Dagger::Yes).seconds;
  const Timing timing = timeOf(Dagger::No);
  const double hops = twoHopsSeconds(u, stored.domain, options);
  report.add("reconstruct", options.reconstruct);
  report.add("rhs", options.rightHandSides);
  report.add("layers", kWallLayers);
  report.add(timing);
  report.add("adjoint_seconds", adjoint);
  report.add("two_hops_seconds", hops);
  report.add("over_two_hops", timing.seconds / hops / options.rightHandSides);
  report.add("error", moebiusError(u, system, in[0], out[0]));

  AnyField point = space.on(all).vector();
  Fermion unit = zero;
  unit.words()[0] = 1;
  LatticeFermion source;
  pokeSite(source, unit, {0, 0, 0, 0});
  point = ontoWalls(source, kWallLayers);
  AnyField sources(options.rightHandSides, space.type, space.geometry, odd);
  AnyField solutions = sources;
  sources = 1 * system.prepare(point);
  const AnySolver solve = krylov({.tolerance = 1e-10,
                                  .precision = precision,
                                  .reliableDelta = options.delta,
                                  .linkReals = options.reconstruct,
                                  .sliceTolerance = 1})(system.op);
  SolveResult result;
  const auto once = [&] { result = solve(solutions, sources).back(); };
  warmUp(once, {.seconds = 20, .idleCalls = 4});
  const double iteration = timeCall(once, Warming::Once).seconds / result.iterations;
  report.add("cg_iteration_seconds", iteration);
  report.add("cg_over_operator", iteration / timing.seconds);
  report.add("iterations", result.iterations);
  report.add("residual", result.residual);
}

const Benchmark kMoebiusBenchmark("moebius", benchMoebius, Benchmark::kAnyStorage,
                                  "the even-odd Moebius operator on 12 layers, and a CG iteration");

}  // namespace
}  // namespace latjit::cli
