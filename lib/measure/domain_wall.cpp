// Each correlator is a sum over the columns, so no propagator is kept on all layers.
#include <latjit/measure/domain_wall.h>
#include <latjit/solver/solve.h>

#include <algorithm>
#include <ranges>

namespace latjit {
namespace {

/// |P+ psi_upper + P- psi_lower|^2
AnyExpr squareOfHalves(const AnyField& psi, int upper, int lower) {
  return localNorm2(joinSpins(upperSpins(layerOf(psi, upper)), lowerSpins(layerOf(psi, lower))));
}

/// Shamir's current (Furman and Shamir, Nucl. Phys. B439 (1995) 54), of phi = b psi + c (T psi +
/// eta) and over b + c. The equation of motion is W phi = T psi + eta - psi, so that is conserved.
void addAxialCurrent(LatticeReal& density, const QuarkLinks& links, const DomainWallParams& params,
                     const AnyField& psi, const AnyField& source, int direction) {
  const WallCoefficients& walls = params.coefficients;
  const int layers = walls.layers();
  const AnyField phi = wallMatrix(params, 1, 0) * psi + timesC(walls, ontoWalls(source, layers));
  const AnyField hopped = links.forward(phi, direction);
  const Gamma g(1 << direction);
  for (int s = 0; s < layers; ++s) {
    const AnyField here = layerOf(phi, s);
    const AnyField ahead = layerOf(hopped, s);
    const int mirror = layers - 1 - s;
    density += (s >= layers / 2 ? 0.5 : -0.5) / (walls.b[s] + walls.c[s]) *
               (localInnerProductReal(layerOf(phi, mirror), Gamma(15) * (g * ahead - ahead)) +
                localInnerProductReal(layerOf(hopped, mirror), Gamma(15) * (g * here + here)));
  }
}

}  // namespace

WallPropagator solveWallPropagator(const AnyGaugeField& u, const DomainWallParams& params,
                                   Preconditioning form, const Inverse& inverse,
                                   const AnyField& source, int direction) {
  detail::checkIndex("the direction of time", direction, Nd);
  FermionAction action = domainWallFermions(params);
  action.solutionOut = nullptr;
  const auto& [b, c] = params.coefficients;
  const bool mirrored = std::ranges::equal(b, b | std::views::reverse) &&
                        std::ranges::equal(c, c | std::views::reverse);
  const QuarkLinks links = weightedLinks(params, linksOf(action, u));
  const int half = action.layers / 2;
  LatticeReal axial(source.geometry());
  LatticeReal midpoint(source.geometry());
  WallCorrelators found;
  found.bulk.resize(half);

  System system = fermionSystem(u, action, form, u.group().fundamental(action.type));
  system.reconstruct = [&, onLayers = system.reconstruct](const AnyField& y, const AnyField& f) {
    const AnyField psi = onLayers(y, f);
    if (mirrored) addAxialCurrent(axial, links, params, psi, f, direction);
    midpoint += squareOfHalves(psi, half - 1, half);
    for (int s = 0; s < half; ++s) {
      found.bulk[s] +=
          toDouble(sum(formulaOf<LatticeReal>(squareOfHalves(psi, action.layers - 1 - s, s))));
    }
    return AnyField(fromWalls(psi));
  };
  const auto [field, columns] =
      solvePropagator(solverOf(system, inverse), source, QuarkSpins::Full, action.layers);
  const AnyField& s = field;
  if (mirrored) found.conservedAxial = sliceSums(axial, direction);
  found.localAxial = sliceSums(-localInnerProductReal(s, Gamma(1 << direction) * s), direction);
  found.midpoint = sliceSums(midpoint, direction);
  found.pseudoscalar = sliceNorms(s, direction);
  return {{s, columns}, found};
}

// With S_1 the propagator at the mass 1, eps = g5 (1 - 2 S_1).
AnyField chiralDefect(const AnyGaugeField& u, DomainWallParams params, Preconditioning form,
                      const Inverse& inverse, const AnyField& s) {
  params.mass = 1;
  const FermionAction action = domainWallFermions(params);
  const AnySolver solver =
      solverOf(fermionSystem(u, action, form, u.group().fundamental(action.type)), inverse);
  const auto sign = [&](const AnyField& x) -> AnyField {
    const AnyField solution = solvePropagator(solver, x, QuarkSpins::Full, action.layers).field;
    return Gamma(15) * (x - 2 * solution);
  };
  return 0.25 * (s - sign(sign(s)));
}

}  // namespace latjit
