// A light quark's solves with multigrid. With an argument it has three coarse levels, deflates the
// coarsest and refreshes its set-up, as it might on a large lattice.
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/start.h>
#include <latjit/solver/multigrid.h>
#include <latjit/solver/solve.h>

int main(int argumentCount, char** /*arguments*/) {
  using namespace latjit;
  const bool large = argumentCount > 1;
  Layout::setLattSize({4, 4, 4, large ? 16 : 8});
  Layout::create();
  const auto system =
      wilsonSystem(startingField(GaugeStart::WeakField), {.mass = 0.05}, Preconditioning::EvenOdd);
  MultigridParams params{.setup = std::make_shared<MultigridSetup>()};
  if (large)
    params.levels = {{{2, 2, 2, 2}}, {{1, 1, 1, 2}}, {.block = {1, 1, 1, 2}, .coarseSteps = 1}};
  LatticeFermion x;
  LatticeFermion b;
  gaussian(b);
  for (int pass = large ? 0 : 1; pass < 2; ++pass) {
    makeSolver(system, {.method = SolverMethod::Multigrid, .multigrid = params})(x, b);
    params.setup->refresh();
  }
}
