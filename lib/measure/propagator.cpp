#include <fmt/format.h>
#include <latjit/measure/propagator.h>

namespace latjit {
namespace {

/// Columns are taken and placed by products with these, so that all twelve share two kernels.
Fermion unitFermion(int colour, int spin) {
  Fermion unit;
  unit.elem().elem(spin).elem(colour).real() = 1;
  return unit;
}

/// The columns that receive the solution for one source column, with their signs.
Fermion destinations(int colour, int spin, QuarkSpins spins) {
  const Fermion own = unitFermion(colour, spin);
  const Fermion partner = unitFermion(colour, spin ^ 2);
  if (spins == QuarkSpins::Full) return own;
  return spins == QuarkSpins::Upper ? own - partner : own + partner;
}

}  // namespace

QuarkPropagator solvePropagator(const Solver<LatticeFermion>& solver,
                                const LatticePropagator& source, QuarkSpins spins) {
  const int firstSpin = spins == QuarkSpins::Lower ? Ns / 2 : 0;
  const int endSpin = spins == QuarkSpins::Upper ? Ns / 2 : Ns;
  QuarkPropagator result{LatticePropagator(source.geometry()), {}};
  for (int colour = 0; colour < Nc; ++colour) {
    for (int spin = firstSpin; spin < endSpin; ++spin) {
      const LatticeFermion b = source * unitFermion(colour, spin);
      LatticeFermion x(source.geometry());
      try {
        result.columns.push_back({colour, spin, solver(x, b)});
      } catch (const InternalError&) {
        throw;
      } catch (const Error& error) {
        throw Error(fmt::format("source colour {}, spin {}: {}", colour, spin, error.what()));
      }
      result.field += outerProduct(x, destinations(colour, spin, spins));
    }
  }
  return result;
}

std::vector<double> sliceNorms(const LatticePropagator& s, int direction) {
  std::vector<double> norms;
  for (const Double& norm : sumMulti(localNorm2(s), slicesAlong(direction, s.geometry()))) {
    norms.push_back(toDouble(norm));
  }
  return norms;
}

}  // namespace latjit
