// M = Q - H K / 2, where K = b + c T and Q = w K + 1 - T act along the layers alone.
#include <fmt/format.h>
#include <latjit/fermion/domain_wall.h>
#include <latjit/fermion/hopping.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../wilson/clover.h"

namespace latjit {
namespace {

auto isLayer(const Geometry& geometry, int layer) {
  return latticeCoordinate(geometry, Nd) == layer;
}

AnyExpr timesWallMatrix(const LayerMatrix& matrix, const AnyExpr& x, Dagger dagger) {
  return (dagger == Dagger::No ? matrix : matrix.transposed()) * x;
}

void checkWalls(const DomainWallParams& params) {
  const auto& [b, c] = params.coefficients;
  const int layers = params.coefficients.layers();
  if (layers < 2 || layers > LayerMatrix::kMostLayers || c.size() != b.size()) {
    throw Error(fmt::format(
        "domain-wall quarks need b and c for the same 2 to {} layers, but have them for {} and {}",
        LayerMatrix::kMostLayers, b.size(), c.size()));
  }
  if (!std::isfinite(params.mass) || !(params.height > 0) || !std::isfinite(params.height)) {
    throw Error(
        fmt::format("domain-wall quarks need a finite mass and a height above 0, not {} and {}",
                    params.mass, params.height));
  }
  for (int s = 0; s < layers; ++s) {
    if (std::isfinite(b[s] + c[s]) && b[s] + c[s] > 0) continue;
    throw Error(
        fmt::format("domain-wall quarks need b + c above 0, but layer {} has b = {} and c = {}", s,
                    b[s], c[s]));
  }
}

}  // namespace

LayerMatrix wallMatrix(const DomainWallParams& params, double alpha, double beta) {
  LayerBand upper{params.coefficients.b, params.coefficients.c, BACKWARD};
  for (double& number : upper.diagonal) number = alpha * number + beta;
  for (double& number : upper.neighbour) number = alpha * number - beta;
  LayerBand lower{upper.diagonal, upper.neighbour, FORWARD};
  upper.neighbour.front() *= -params.mass;
  lower.neighbour.back() *= -params.mass;
  return {upper, lower};
}

QuarkLinks weightedLinks(const DomainWallParams& params, const QuarkLinks& u) {
  return u.weighted(detail::hoppingWeights(params.anisotropy));
}

AnyExpr timesC(const WallCoefficients& coefficients, const AnyExpr& x) {
  return LayerMatrix({coefficients.c, std::vector<double>(coefficients.c.size()), FORWARD}) * x;
}

AnyExpr ontoWalls(const AnyExpr& f, int layers) {
  const Geometry geometry = geometryOfOperands(f.node()).extended(layers);
  const AnyExpr lifted = lift(f, geometry);
  return joinSpins(where(isLayer(geometry, 0), upperSpins(lifted), zero),
                   where(isLayer(geometry, layers - 1), lowerSpins(lifted), zero));
}

AnyExpr layerOf(const AnyExpr& psi, int layer) {
  const Geometry geometry = geometryOfOperands(psi.node());
  return fold(where(isLayer(geometry, layer), psi, zero), geometry.parent());
}

AnyExpr fromWalls(const AnyExpr& psi) {
  const int last = geometryOfOperands(psi.node()).extents().back() - 1;
  return joinSpins(upperSpins(layerOf(psi, last)), lowerSpins(layerOf(psi, 0)));
}

FermionAction domainWallFermions(const DomainWallParams& params) {
  checkWalls(params);
  const WallCoefficients& walls = params.coefficients;
  const std::array weights = detail::hoppingWeights(params.anisotropy);
  const double w = std::reduce(weights.begin(), weights.end()) - params.height;
  const LayerMatrix q = wallMatrix(params, w, 1);
  const LayerMatrix k = wallMatrix(params, 1, 0);
  const WallCoefficients shamir = moebiusCoefficients(walls.layers());
  const bool hasK = walls.b != shamir.b || walls.c != shamir.c;

  FermionAction action{.formulas = {}, .boundary = params.boundary, .layers = walls.layers()};
  action.formulas = [=](const QuarkLinks& u) {
    const auto hop = [=, links = weightedLinks(params, u)](const AnyExpr& x, Dagger dagger) {
      const bool first = hasK && dagger == Dagger::No;
      const AnyExpr hopped = -0.5 * wilsonHopping(links, first ? k * x : x, dagger);
      return hasK && !first ? k.transposed() * hopped : hopped;
    };
    Stencil m{hop, std::bind_front(timesWallMatrix, q)};
    if (q.invertible()) m.inverseDiagonal = std::bind_front(timesWallMatrix, q.inverse());
    return m;
  };
  action.sourceOnLayers = [=](const QuarkLinks& u, const AnyExpr& f) -> AnyExpr {
    if (!hasK) return ontoWalls(f, params.coefficients.layers());
    const AnyField eta = ontoWalls(f, params.coefficients.layers());
    return eta - timesC(params.coefficients,
                        w * eta - 0.5 * wilsonHopping(weightedLinks(params, u), eta));
  };
  action.solutionOut = fromWalls;
  return action;
}

}  // namespace latjit
