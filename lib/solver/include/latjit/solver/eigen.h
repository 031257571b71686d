// The lowest eigenpairs of a Hermitian operator, by thick-restart Lanczos on a Chebyshev polynomial
// of it. The polynomial's bounds and degree are found automatically, and so are all copies of a
// degenerate eigenvalue. Results have the same bits on every back end and grid of ranks.
#pragma once

#include <latjit/dsl/many.h>
#include <latjit/solver/linear_operator.h>

#include <cstdint>
#include <vector>

namespace latjit {

struct EigenParams {
  int count = 1;
  /// For |A v - lambda v|, relative to the largest |eigenvalue|. Single precision reaches 1e-5.
  double tolerance = 1e-10;
  /// If A does not couple the slices of a direction, naming it solves each by itself, all at once.
  int direction = kWholeLattice;
  /// Of the Krylov basis; by default the greater of 2 count and count + 32. At a restart up to
  /// twice as many fields exist.
  int basisSize = 0;
  int maxRestarts = 300;
  std::uint64_t seed = 0;  // of the starting vectors; the global generator is not used
};

struct Spectrum {
  int direction = kWholeLattice;
  std::vector<std::vector<double>> values;  // by slice, and rising
  double residual = 0;                      // the largest, recomputed, in the tolerance's terms
  int degree = 0;                           // of the polynomial
  int restarts = 0;
  std::int64_t applications = 0;  // of A
};

template <class Field>
struct Eigenpairs : Spectrum {
  std::vector<Field> vectors;  // orthonormal on each slice
};

/// `op` is only applied with Dagger::No. Throws if it is not Hermitian, meets NaN, or a residual
/// misses the tolerance.
Eigenpairs<AnyField> lowestEigenpairs(const Operator& op, const EigenParams& params);

template <class Field>
Eigenpairs<Field> lowestEigenpairs(const LinearOperator<Field>& op, const EigenParams& params,
                                   const Geometry& geometry = defaultGeometry()) {
  const Eigenpairs<AnyField> found = lowestEigenpairs(untyped(op, geometry), params);
  Eigenpairs<Field> pairs{found, {}};
  pairs.vectors.reserve(found.vectors.size());
  for (const AnyField& vector : found.vectors) pairs.vectors.emplace_back(vector.node());
  return pairs;
}

/// The lowest and the highest Ritz value of a Hermitian operator after some Lanczos steps. They lie
/// inside its spectrum.
std::pair<double, double> spectralRange(const Operator& op, const AnyField& start, int steps);

}  // namespace latjit
