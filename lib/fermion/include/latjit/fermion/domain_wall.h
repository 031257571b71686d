// Domain-wall quarks, on the layers s of an extended geometry, normalised as in Chroma:
//
//   (M psi)_s = (b_s W + 1) psi_s + (c_s W - 1) (T psi)_s        W = sum_mu c_mu - height - H / 2
//   (T psi)_s = P+ psi_(s-1) + P- psi_(s+1), with a factor -mass from one wall to the other
//
// H and c_mu are those of Wilson quarks, and P+- = (1 +- g5) / 2.
#pragma once

#include <latjit/dsl/layers.h>
#include <latjit/fermion/wilson.h>

namespace latjit {

/// b_s and c_s
struct WallCoefficients {
  int layers() const { return static_cast<int>(b.size()); }

  std::vector<double> b;
  std::vector<double> c;
};

/// The same b and c on every layer. The defaults are Shamir's.
WallCoefficients moebiusCoefficients(int layers, double b = 1, double c = 0);

/// b_s - c_s = b - c and b_s + c_s = (b + c) / x_s, where x_s are the points, in rising order, at
/// which the best rational approximation of the sign function on [lower, upper] is 1.
WallCoefficients zolotarevCoefficients(int layers, double b, double c, double lower, double upper);

struct DomainWallParams {
  double mass = 0;
  double height = 1.8;  // M5
  WallCoefficients coefficients{};
  Anisotropy anisotropy{};
  FermionBoundary boundary{};
};

/// Throws unless the parameters make sense. Its systems take a four-dimensional source f to
/// (1 - c_s W) ontoWalls(f), and a solution to fromWalls(psi).
FermionAction domainWallFermions(const DomainWallParams& params);

/// P+ f on the first layer and P- f on the last.
AnyExpr ontoWalls(const AnyExpr& f, int layers);
/// P- psi on the first layer plus P+ psi on the last.
AnyExpr fromWalls(const AnyExpr& psi);
/// A field of the parent geometry, from that layer.
AnyExpr layerOf(const AnyExpr& psi, int layer);

/// alpha b_s + beta + (alpha c_s - beta) T
LayerMatrix wallMatrix(const DomainWallParams& params, double alpha, double beta);
/// The weights c_mu.
QuarkLinks weightedLinks(const DomainWallParams& params, const QuarkLinks& u);
/// c_s x_s
AnyExpr timesC(const WallCoefficients& coefficients, const AnyExpr& x);

}  // namespace latjit
