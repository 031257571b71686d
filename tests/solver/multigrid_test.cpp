// Multigrid's identities, and its solutions against CG's.
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/stout.h>
#include <latjit/gauge_files/multigrid_setup.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/quark_action.h>
#include <latjit/hmc/trajectory.h>
#include <latjit/solver/multigrid.h>
#include <latjit/solver/solve.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "lib/solver/multigrid/coarsest.h"
#include "lib/solver/multigrid/galerkin.h"
#include "tests/gauge/fixtures.h"

namespace {

using namespace latjit;
using namespace latjit::test;

const WilsonParams kLight{
    .mass = -0.45, .cloverSpatial = 1, .cloverTemporal = 1, .boundary = {{1, 1, 1, -1}}};
const std::vector<int> kLattice{4, 4, 4, 8};

GaugeField smoothLinks() {
  return stoutSmear(startingField(GaugeStart::Disordered), {.rho = 0.1, .steps = 6});
}

AnyField noiseIn(const Space& space, std::uint64_t stream) {
  return AnyExpr(detail::noise(detail::Op::Gaussian, space.type, {7, stream}, space.geometry));
}

double relative(const AnyExpr& a, const AnyExpr& b) {
  return std::sqrt(toDouble(norm2(a - b) / norm2(b)));
}

/// Checks one coarsening, and returns the coarse stencil and its space.
std::pair<Stencil, Space> checkCoarsening(const Stencil& m, const Space& fine,
                                          const std::vector<int>& block, int vectors) {
  detail::Transfer transfer(fine, block, vectors);
  for (int i = 0; i < vectors; ++i) transfer.append(noiseIn(fine, i));
  const Space& coarse = transfer.coarse();
  const AnyField c = noiseIn(coarse, 100);
  const AnyField up = transfer.prolonged(c);
  CHECK(relative(transfer.restricted(up), c) < 1e-4);
  const AnyField first = noiseIn(fine, 0);
  CHECK(relative(transfer.prolonged(transfer.restricted(first)), first) < 1e-4);

  const detail::CoarseMatrices matrices = galerkin(m, transfer, {});
  const Stencil mc{detail::hopOf(matrices.hops),
                   [d = matrices.diagonal](const AnyExpr& x, Dagger dagger) {
                     return dagger == Dagger::No ? d * x : adj(d) * x;
                   }};
  const auto whole = [](const Stencil& s, const AnyExpr& x, Dagger dagger) {
    return AnyField(s.diagonal(x, dagger) + s.hop(x, dagger));
  };
  CHECK(relative(whole(mc, c, Dagger::No), transfer.restricted(whole(m, up, Dagger::No))) < 1e-5);
  CHECK(relative(detail::inverted(matrices.diagonal) * (matrices.diagonal * c), c) < 1e-5);

  const int tile = coarse.type.colour.size;
  std::vector<float> signs(static_cast<std::size_t>(tile) * tile);
  for (int i = 0; i < tile; ++i)
    signs[static_cast<std::size_t>(i) * (tile + 1)] = 2 * i < tile ? 1 : -1;
  const AnyExpr gamma5(detail::hostValue(
      {detail::Word::F32, false, {}, {detail::Rank::Matrix, coarse.type.colour.size}},
      signs.data()));
  CHECK(relative(gamma5 * whole(mc, AnyField(gamma5 * c), Dagger::No), whole(mc, c, Dagger::Yes)) <
        1e-5);
  return {mc, coarse};
}

TEST_CASE("coarse operators are Galerkin's, and keep their gamma_5 symmetry") {
  onEachBackend(kLattice, [] {
    const Operator n = fermionSystem(smoothLinks(), wilsonFermions(kLight), Preconditioning::None,
                                     siteTypeOf<LatticeFermion>)
                           .op;
    Stencil m = *n.stencil;
    m.inverseDiagonal = m.diagonal;
    const Space fine{n.domain.geometry, all, siteTypeOf<LatticeFermionF>};
    const auto [coarse, space] =
        checkCoarsening(inStorage(m, n.domain, {Precision::Single}), fine, {2, 2, 2, 2}, 24);
    checkCoarsening(coarse, space, {2, 1, 1, 2}, 24);
  });
}

TEST_CASE("deflation solves for a mode that a short polynomial cannot") {
  onEachBackend(kLattice, [] {
    // The constant field is an eigenvector of 1 + H, with the eigenvalue 0.001.
    const Space space{defaultGeometry(), all, siteTypeOf<LatticeComplexF>};
    const detail::GridLevel level = detail::gridLevel(space, [](const AnyExpr& x, Dagger) {
      AnyExpr sum = shift(x, FORWARD, 0) + shift(x, BACKWARD, 0);
      for (int mu = 1; mu < Nd; ++mu) sum = sum + shift(x, FORWARD, mu) + shift(x, BACKWARD, mu);
      return -0.999 / 8 * sum;
    });
    AnyField b = space.on(odd).vector();
    AnyField x = b;
    b = 1 + 0.1 * level.noise(3, 0);
    detail::coarsestSolver(level, 4)(x, b);
    CHECK(toDouble(norm2(b - level.schur()(x), odd) / norm2(b, odd)) < 1e-3);
  });
}

struct Problem {
  explicit Problem(const WilsonParams& quark = kLight) : quark(quark) {
    krylovIterations = makeSolver(system(), {})(exact, b).iterations;
  }

  LinearSystem<LatticeFermion> system(Preconditioning form = Preconditioning::EvenOdd) const {
    return wilsonSystem(u, quark, form);
  }
  int iterations(const MultigridParams& multigrid,
                 Preconditioning form = Preconditioning::EvenOdd) {
    const SolveResult result =
        makeSolver(system(form), {.method = SolverMethod::Multigrid, .multigrid = multigrid})(x, b);
    CHECK(result.residual <= 1e-12);
    CHECK(distance(x, exact) < 1e-9);
    CHECK_FALSE(result.precisionRaised);
    return result.iterations;
  }

  WilsonParams quark;
  GaugeField u = smoothLinks();
  LatticeFermion b = noise<LatticeFermion>();
  LatticeFermion exact;
  LatticeFermion x;
  int krylovIterations = 0;
};

TEST_CASE("multigrid solves every form of the operator, in few iterations") {
  onEachBackend(kLattice, [] {
    Problem problem;
    Seed before;
    RNG::savern(before);
    const auto setup = std::make_shared<MultigridSetup>();
    const int few = problem.iterations({.levels = {{.smoothingSteps = 8}}, .setup = setup});
    CHECK(10 * few < problem.krylovIterations);
    CHECK(setup->levels().at(0).block == std::vector{2, 2, 2, 4});
    for (const auto form : {Preconditioning::None, Preconditioning::SymmetricEvenOdd})
      CHECK(problem.iterations({.setup = setup}, form) <= few + 3);
    for (const Inverse& smoother : {krylov({.method = SolverMethod::MR, .steps = 8}),
                                    schwarzProcedure({.cycles = 2, .steps = 4})})
      CHECK(problem.iterations({.smoother = smoother, .setup = setup}) <= 2 * few);
    CHECK(problem.iterations({.smoother = fewSumGcr(8), .setup = setup}) <= few);

    for (const auto form : {Preconditioning::EvenOdd, Preconditioning::SymmetricEvenOdd}) {
      const auto normal = normalOperator(problem.system(form).op);
      LatticeFermion y(odd);
      const SolveResult result = makeSolver(normal, {.method = SolverMethod::Multigrid,
                                                     .tolerance = 1e-10,
                                                     .multigrid = {.setup = setup}})(y, problem.b);
      CHECK(result.residual <= 1e-10);
      CHECK(result.iterations <= 3 * few);
    }
    Seed after;
    RNG::savern(after);
    CHECK(after == before);
  });
}

TEST_CASE("a set-up serves another mass, can be refreshed, and is replaced if a solve fails") {
  onEachBackend(kLattice, [] {
    Problem light;
    const auto setup = std::make_shared<MultigridSetup>();
    const int few = light.iterations({.setup = setup});
    const LatticeFermion first = light.x;
    CHECK(light.iterations({.setup = setup}) == few);
    CHECK(toDouble(norm2(light.x - first)) == 0);
    light.quark.mass = 0;
    makeSolver(light.system(), {})(light.exact, light.b);
    CHECK(light.iterations({.setup = setup}) <= few);

    Problem other;
    const auto copy = std::make_shared<MultigridSetup>(*setup);
    const int stale = other.iterations({.setup = copy});
    copy->refresh();
    const int refreshed = other.iterations({.setup = copy});
    CHECK(refreshed < stale);

    SolverParams params{.method = SolverMethod::Multigrid,
                        .maxIterations = stale - 1,
                        .multigrid = {.setup = setup}};
    CHECK(makeSolver(other.system(), params)(other.x, other.b).iterations < stale);
    params.maxIterations = 2;
    CHECK_THROWS_WITH_AS(makeSolver(other.system(), params)(other.x, other.b),
                         doctest::Contains("limit"), Error);
  });
}

TEST_CASE("many refreshes keep a set-up's vectors apart") {
  onEachBackend(kLattice, [] {
    Problem problem;
    const auto setup = std::make_shared<MultigridSetup>();
    const int few = problem.iterations({.setup = setup});
    for (int refresh = 0; refresh < 8; ++refresh) {
      setup->refresh();
      CHECK(problem.iterations({.setup = setup}) <= few + 1);
    }
    const AnyField a = setup->vector(0);
    const AnyField b = setup->vector(23);
    CHECK(toDouble(norm2(innerProduct(a, b)) / norm2(a) / norm2(b)) < 0.5);
  });
}

TEST_CASE("GCR with few sums finds the solution of GCR") {
  onEachBackend(kLattice, [] {
    const Operator n = fermionSystem(smoothLinks(), wilsonFermions(kLight),
                                     Preconditioning::SymmetricEvenOdd, siteTypeOf<LatticeFermion>)
                           .op;
    AnyField b(2, n.domain.type, n.domain.geometry, odd);
    b[1] = noiseIn(n.domain, 0);
    AnyField x = b;
    AnyField expected = b;
    fewSumGcr(8)(n)(x, b);
    krylov({.method = SolverMethod::GCR, .steps = 8})(n)(expected, b);
    CHECK(toDouble(norm2(x[1] - expected[1], odd) / norm2(expected[1], odd)) < 1e-14);
    CHECK(toDouble(norm2(x[0], odd)) == 0);
    CHECK_THROWS_WITH_AS(fewSumGcr(11), doctest::Contains("1 to 10"), Error);
  });
}

TEST_CASE("a saved set-up is as good as it was, and knows its links") {
  const std::string path = Ranks::fromFirst([] {
    return (std::filesystem::temp_directory_path() / ("setup-" + std::to_string(getpid())))
        .string();
  });
  onEachBackend(kLattice, [&] {
    Problem problem;
    const auto setup = std::make_shared<MultigridSetup>();
    CHECK_THROWS_WITH_AS(saveMultigridSetup(path, *setup, problem.u), doctest::Contains("empty"),
                         Error);
    const int few = problem.iterations({.setup = setup});
    saveMultigridSetup(path, *setup, problem.u);
    const auto loaded = std::make_shared<MultigridSetup>(loadMultigridSetup(path, problem.u));
    CHECK(relative(loaded->vector(23), setup->vector(23)) == 0);
    CHECK(loaded->levels().at(0).block == setup->levels().at(0).block);
    CHECK(problem.iterations({.rounds = 0, .setup = loaded}) <= few + 1);
    CHECK(relative(loaded->vector(23), setup->vector(23)) < 1e-3);

    Problem other;
    CHECK_THROWS_WITH_AS(loadMultigridSetup(path, other.u), doctest::Contains("belongs to"), Error);
    *loaded = loadMultigridSetup(path, other.u, OtherLinks::Refresh);
    CHECK(other.iterations({.setup = loaded}) < other.iterations({.setup = setup}));

    const auto size = std::filesystem::file_size(path);
    Ranks::onFirst([&] { std::fstream(path).seekp(size - 1000).write("oops", 4); });
    CHECK_THROWS_WITH_AS(loadMultigridSetup(path, problem.u),
                         doctest::Contains("checksum is wrong"), Error);
    Ranks::onFirst([&] { std::filesystem::resize_file(path, size / 2); });
    CHECK_THROWS_WITH_AS(loadMultigridSetup(path, problem.u), doctest::Contains("truncated"),
                         Error);
  });
  Ranks::onFirst([&] { std::filesystem::remove(path); });
}

TEST_CASE("a chain with multigrid is reversible, and can be restarted") {
  onEachBackend(kLattice, [] {
    const auto dynamics = [](SolverMethod method) {
      WilsonParams heavier = kLight;
      heavier.mass = -0.2;
      const AnyQuarkAction n = dynamicalQuarks(wilsonFermions(kLight), Preconditioning::EvenOdd);
      const AnyQuarkAction w = dynamicalQuarks(wilsonFermions(heavier), Preconditioning::EvenOdd);
      const SolverParams solver{.method = method, .multigrid = {.rounds = 1}};
      const std::shared_ptr<Monomial> ratio =
          makeMonomial({twoFlavourRatio(n, {solver}, w, solver)});
      return HybridMonteCarlo{{ratio}, {0.05, {{leapfrog(), 1, {ratio}}}}};
    };
    GaugeField u = smoothLinks();
    const HybridMonteCarlo unbroken = dynamics(SolverMethod::Multigrid);
    const Trajectory first =
        runTrajectory(u, unbroken, {.warmUp = true, .checkReversibility = true});
    CHECK(first.reversibility.value_or(Reversibility{.links = 1}).links < 1e-11);

    Seed seed;
    RNG::savern(seed);
    const auto second = [&](const HybridMonteCarlo& hmc) {
      RNG::setrn(seed);
      GaugeField links = u;
      return runTrajectory(links, hmc, {.warmUp = true});
    };
    const Trajectory continued = second(unbroken);
    CHECK(continued.after == second(dynamics(SolverMethod::Multigrid)).after);
    CHECK(std::abs(continued.deltaH() - second(dynamics(SolverMethod::CG)).deltaH()) < 1e-8);
  });
}

TEST_CASE("three levels give the same bits everywhere, to a batch, and in a small pool") {
  const MultigridParams levels{.levels = {{.block = {2, 2, 2, 1}}, {.block = {1, 1, 1, 4}}},
                               .rounds = 0};
  std::vector<double> norms;
  const auto solveOn = [&](const Geometry& geometry) {
    setDefaultGeometry(geometry);
    RNG::setrn(11);
    Problem problem;
    const auto solve =
        makeSolver(problem.system(), {.method = SolverMethod::Multigrid, .multigrid = levels});
    solve(problem.x, problem.b);
    CHECK(distance(problem.x, problem.exact) < 1e-9);
    norms.push_back(toDouble(norm2(problem.x - problem.exact)));
    CHECK(norms.back() == norms.front());

    Batch<LatticeFermion> sources(2);
    Batch<LatticeFermion> solutions(2);
    sources[0] = problem.exact;
    sources[1] = problem.b;
    batchSolverOf(solve)(solutions, sources);
    CHECK(toDouble(norm2(solutions[1] - problem.x)) == 0);
  };
  for (const Backend backend : availableBackends()) {
    solveOn(Geometry(kLattice, backend));
    if (Ranks::count() > 1) solveOn(Geometry(kLattice, backend, {.replicated = true}));
  }
  Options small = options();
  const Options usual = small;
  small.poolBytes = (8 << 20) / Ranks::count();
  const std::int64_t spills = statistics().spills;
  setOptions(small);
  solveOn(Geometry(kLattice));
  setOptions(usual);
  CHECK(statistics().spills > spills);
}

TEST_CASE("multigrid refuses what it cannot do") {
  onEachBackend({2, 2, 2, 4}, [] {
    const auto system = wilsonSystem(smoothLinks(), kLight, Preconditioning::EvenOdd);
    const SolverParams params{.method = SolverMethod::Multigrid};
    CHECK_THROWS_WITH_AS(makeSolver(system, params), doctest::Contains("cannot cut"), Error);
    CHECK_THROWS_WITH_AS(makeSolver(normalOperator(system.op, 0.1), params),
                         doctest::Contains("positive"), Error);
    CHECK_THROWS_WITH_AS(multigrid({.rounds = -1}), doctest::Contains("rounds"), Error);
  });
}

}  // namespace
