// Distillation: quarks smeared by V V^dagger, where the N columns of V(t) are the lowest modes of
// the Laplacian on slice t. Correlators are then traces of small matrices:
//
//   perambulator   tau(t, t0) = V(t)^dagger M^-1 V(t0)
//   elemental      Phi(t) = V(t)^dagger exp(+2 pi i p x / L) D V(t)       D is a path of hops
//   operator       O(t) = qbar V spin Phi(t) V^dagger q
//
// Times are lattice coordinates, and x counts from the origin.
#pragma once

#include <latjit/measure/momenta.h>
#include <latjit/solver/eigen.h>
#include <latjit/solver/solve.h>

#include <string>
#include <vector>

namespace latjit {

/// V, with the time direction as its `direction`.
using DistillationBasis = Eigenpairs<LatticeColorVector>;

/// 6 minus the hops along the three other directions. Smear the links first.
LinearOperator<LatticeColorVector> spatialLaplacian(const GaugeField& u,
                                                    int timeDirection = Nd - 1);

/// The lowest modes on all slices. Time is `params.direction`, or the last if that names none.
DistillationBasis distillationBasis(const GaugeField& u, EigenParams params);

struct Perambulator {
  int timeDirection = Nd - 1;
  int sourceTime = 0;
  SliceMatrices tau;  // spin s of vector i is row or column s N + i
  std::int64_t iterations = 0;
  double residual = 0;  // the largest of the solves
  bool atRoundingFloor = false;
};

/// Takes 4 N solves of M, `batchSize` at a time.
Perambulator computePerambulator(const DistillationBasis& basis,
                                 const BatchSolver<LatticeFermion>& solver, int sourceTime,
                                 int batchSize = 16);

/// Steps in space, of which the first acts first. Step mu + 1 is f(x) -> U_mu(x) f(x + mu), and
/// -(mu + 1) is its inverse.
using HopPath = std::vector<int>;

/// Throws unless every step is in space.
void checkHopPath(const HopPath& path, int timeDirection);

/// Phi for each momentum. Every step of the path is taken `length` times.
std::vector<SliceMatrices> mesonElementals(const DistillationBasis& basis, const GaugeField& u,
                                           const std::vector<Momentum>& momenta,
                                           const HopPath& path = {}, int length = 1);

struct MesonOperator {
  SpinMatrix spin;
  int elemental = 0;  // its place in a list
};

/// The matrices <O_a(t0 + dt) O_b(t0)^dagger>, by dt, a and b, for O = qbar ... q of two different
/// flavours: `quark` is that of q. Both actions must have M^dagger = g5 M g5.
SliceMatrices connectedCorrelators(const Perambulator& quark, const Perambulator& antiquark,
                                   const std::vector<SliceMatrices>& elementals,
                                   const std::vector<MesonOperator>& operators);

/// -<O> and -<O^dagger> at one time, by operator.
struct QuarkLoops {
  int time = 0;
  std::vector<std::complex<double>> ofOperator;
  std::vector<std::complex<double>> ofAdjoint;
};

/// At the perambulator's source time.
QuarkLoops quarkLoops(const Perambulator& quark, const std::vector<SliceMatrices>& elementals,
                      const std::vector<MesonOperator>& operators);

/// The products of loops, by dt, a and b. `loops` has every time, in order. For n equal flavours
/// the singlet is connected + n disconnected. The vacuum's part is not subtracted.
SliceMatrices disconnectedCorrelators(const std::vector<QuarkLoops>& loops, int sourceTime);

}  // namespace latjit
