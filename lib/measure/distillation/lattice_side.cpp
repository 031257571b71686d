// The parts of distillation that work on fields.
#include <fmt/format.h>
#include <latjit/measure/distillation.h>
#include <latjit/measure/source.h>

#include <algorithm>

#include "../site.h"

namespace latjit {
namespace {

using ColourFormula = Expr<LatticeColorVector::Site>;

void checkLinksAndTime(const GaugeField& u, int timeDirection) {
  if (u.size() != Nd) {
    throw Error(
        fmt::format("distillation was given links in {} directions: give {}", u.size(), Nd));
  }
  detail::checkIndex("the time direction", timeDirection, Nd);
}

Geometry geometryOfBasis(const DistillationBasis& basis) {
  if (basis.vectors.empty() || basis.direction == kWholeLattice) {
    throw Error("distillation needs vectors on time slices: make them with distillationBasis");
  }
  return basis.vectors[0].geometry();
}

ColourFormula hopOnce(const GaugeField& u, const LatticeColorVector& f, int step) {
  const int mu = std::abs(step) - 1;
  if (step > 0) return u[mu] * shift(f, FORWARD, mu);
  return shift(adj(u[mu]) * f, BACKWARD, mu);
}

}  // namespace

LinearOperator<LatticeColorVector> spatialLaplacian(const GaugeField& u, int timeDirection) {
  checkLinksAndTime(u, timeDirection);
  return {[u, timeDirection](LatticeColorVector& out, const LatticeColorVector& in, Dagger) {
    ColourFormula total = 2 * (Nd - 1) * in;
    for (int step = 1; step <= Nd; ++step) {
      if (step != timeDirection + 1) total = total - hopOnce(u, in, step) - hopOnce(u, in, -step);
    }
    out = total;
  }};
}

DistillationBasis distillationBasis(const GaugeField& u, EigenParams params) {
  if (params.direction == kWholeLattice) params.direction = Nd - 1;
  const auto laplacian = spatialLaplacian(u, params.direction);
  return lowestEigenpairs(laplacian, params, u[0].geometry());
}

Perambulator computePerambulator(const DistillationBasis& basis,
                                 const BatchSolver<LatticeFermion>& solver, int sourceTime,
                                 int batchSize) {
  const Geometry geometry = geometryOfBasis(basis);
  const int slices = sliceCount(geometry, basis.direction);
  detail::checkIndex("the source time", sourceTime, slices);
  if (batchSize < 1)
    throw Error(fmt::format("batches of {} solves were asked for: give at least 1", batchSize));
  const int vectors = static_cast<int>(basis.vectors.size());
  const int size = Ns * vectors;
  const auto onSource = latticeCoordinate(geometry, basis.direction) == sourceTime;

  Perambulator result{basis.direction, sourceTime, {slices, size, size}};
  for (int first = 0; first < size; first += batchSize) {
    const int count = std::min(batchSize, size - first);
    Batch<LatticeFermion> sources(count), solutions(count);
    for (int k = 0; k < count; ++k) {
      SpinVector spin;
      pokeSpin(spin, Complex(1), (first + k) / vectors);
      sources[k] = where(onSource, spin * basis.vectors[(first + k) % vectors], zero);
    }
    for (const SolveResult& solve : solver(solutions, sources)) {
      result.iterations += solve.iterations;
      result.residual = std::max(result.residual, solve.residual);
      result.atRoundingFloor |= solve.atRoundingFloor;
    }

    std::vector<LatticeFermion> columns;
    columns.reserve(count);
    for (int k = 0; k < count; ++k) columns.push_back(solutions[k]);
    const SliceMatrices projected = innerProducts(basis.vectors, columns, basis.direction);
    for (int t = 0; t < slices; ++t) {
      for (int row = 0; row < size; ++row) {
        std::copy_n(&projected(t, row % vectors, row / vectors * count), count,
                    &result.tau(t, row, first));
      }
    }
  }
  return result;
}

void checkHopPath(const HopPath& path, int timeDirection) {
  for (const int step : path) {
    if (step != 0 && step >= -Nd && step <= Nd && std::abs(step) != timeDirection + 1) continue;
    throw Error(
        fmt::format("a displacement has the step {}: give 1 to {} or their negatives, but not {}, "
                    "which is time",
                    step, Nd, timeDirection + 1));
  }
}

std::vector<SliceMatrices> mesonElementals(const DistillationBasis& basis, const GaugeField& u,
                                           const std::vector<Momentum>& momenta,
                                           const HopPath& path, int length) {
  const Geometry geometry = geometryOfBasis(basis);
  checkLinksAndTime(u, basis.direction);
  checkHopPath(path, basis.direction);
  if (length < 0)
    throw Error(fmt::format("steps of length {} were asked for: give 0 or more", length));
  std::vector<LatticeColorVector> moved = basis.vectors;
  for (LatticeColorVector& f : moved) {
    for (const int step : path) {
      for (int n = 0; n < length; ++n) f = hopOnce(u, f, step);
    }
  }
  std::vector<SliceMatrices> elementals;
  for (const Momentum& p : momenta) {
    const LatticeComplex phase =
        planeWaveProfile(detail::withoutTime(p, basis.direction), {}, geometry);
    std::vector<LatticeColorVector> waves;
    waves.reserve(moved.size());
    for (const LatticeColorVector& f : moved) waves.emplace_back(phase * f);
    elementals.push_back(innerProducts(basis.vectors, waves, basis.direction));
  }
  return elementals;
}

}  // namespace latjit
