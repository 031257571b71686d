// Quarks on the ends of the lattice, and the correlators of the Schroedinger functional that give
// the PCAC mass, Z_V and Z_A (Luescher et al., hep-lat/9606016 and hep-lat/9611015).
//
// t is the coordinate along the boundary's direction, g_t its gamma matrix, P_+- = (1 +- g_t) / 2,
// and < > the mean over a slice. The links u are those that the quarks see.
#pragma once

#include <latjit/gauge/boundary.h>
#include <latjit/solver/params.h>

#include <vector>

namespace latjit {

enum class LatticeEnd : bool { Lower, Upper };

/// The slice where the link starts that joins this end to the quarks.
int sliceOfBoundaryLink(const GaugeBoundary& ends, LatticeEnd end, const std::vector<int>& extents);

/// The source of a boundary quark with the profile f on that slice: P_+ U_t(x)^dagger f(x) at x + t
/// for the lower end, and P_- U_t(x) f(x) at x for the upper.
LatticePropagator boundarySource(const LatticeComplex& profile, const GaugeField& u,
                                 const GaugeBoundary& ends, LatticeEnd end);

/// By slice, for the propagator H of one end's wall.
struct BoundaryCorrelators {
  std::vector<double> pseudoscalar;  // f_P = <tr H^dagger H>
  std::vector<double> axial;         // f_A = -<tr H^dagger g_t H>
};

/// Two axial currents between the ends, with the symmetric derivative of the pseudoscalar density
/// in place of none, one or both. Those are the coefficients of 1, c_A and c_A^2.
struct AxialPair {
  double aa = 0;
  double ap = 0;
  double pp = 0;
};

/// Solves for H from the lower end and H' from the upper.
class SchroedingerCorrelators {
 public:
  SchroedingerCorrelators(AnySolver solver, const GaugeField& u, const GaugeBoundary& ends);

  const BoundaryCorrelators& from(LatticeEnd end) const { return ofEnds_[static_cast<int>(end)]; }
  /// f_1 = tr K^dagger K / 2, where K = 2 <P_+ U_t^dagger H> next to the upper end.
  double endToEnd() const;
  /// f_V = <Re tr (H' g_5 K)^dagger g_5 g_t H>, by slice.
  std::vector<double> vectorCurrent() const;
  /// The currents are on the slices x and y, and on one quark line. It takes four more propagators.
  AxialPair connectedPair(int x, int y);
  /// The products of the two ends' correlators that go with it.
  AxialPair disconnectedPair(int x, int y) const;

  /// Of all solves so far.
  int iterations() const { return iterations_; }

 private:
  LatticePropagator solved(const LatticePropagator& source);
  std::vector<double> sliceMeans(const LatticeReal& density) const;

  AnySolver solver_;
  GaugeBoundary ends_;
  int iterations_ = 0;
  LatticePropagator forward_;  // H
  LatticePropagator closing_;  // H' g_5 K
  Propagator endToEnd_;        // K
  std::array<BoundaryCorrelators, 2> ofEnds_;
};

/// Throws unless the two currents and their neighbours are on different slices within the lattice.
void checkCurrentSlices(int x, int y, const GaugeBoundary& ends, const std::vector<int>& extents);

}  // namespace latjit
