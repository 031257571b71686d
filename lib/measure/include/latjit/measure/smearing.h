// Gauge-covariant operations on the sink index of a quark field: smearing, displacement and walls.
//
//   hop_mu f = U_mu(x) f(x + mu)        hop_-mu f = U_mu(x - mu)^dagger f(x - mu)
#pragma once

#include <latjit/dsl.h>

#include <string>
#include <string_view>
#include <vector>

namespace latjit {

/// K is the sum of hop_mu + hop_-mu over the smeared directions. Nothing is normalised.
struct QuarkSmearing {
  enum class Kind {
    Gaussian,  // [1 + width^2 (K - d) / (4 steps)]^steps
    Jacobi,    // the sum of (width K)^j for j from 0 to steps
  };

  Kind kind = Kind::Gaussian;
  double width = 0;
  int steps = 0;
  /// Any value but 0 to 3 smears all four. As in Chroma, d is 8 if this is above 3, and else 6.
  int excludedDirection = Nd - 1;
};

/// For LatticeColorVector, LatticeColorMatrix, LatticeFermion and LatticePropagator. One kernel a
/// step.
template <class Field>
Field smearQuark(const GaugeField& u, const Field& field, const QuarkSmearing& smearing);

struct Displacement {
  int length = 0;  // hops; negative goes backward
  int direction = 0;
  /// Empty for plain hops, or one of derivativeNames(), whose differences span `length` each way.
  std::string derivative{};

  bool movesNothing() const { return length == 0 && derivative.empty(); }
};

/// NABLA, D, B, E, LAP, and their products with spin matrices such as RHOxNABLA_T1.
std::vector<std::string_view> derivativeNames();
/// How many values its direction takes: 1, 2 or 3, and 4 for a single NABLA.
int derivativeComponents(std::string_view name);

LatticePropagator displaceQuark(const GaugeField& u, const LatticePropagator& s,
                                const Displacement& displacement);

/// What a shell source or sink does. As it stands, nothing.
struct QuarkShape {
  QuarkSmearing smearing{};
  Displacement displacement{};
  bool smearFirst = true;
};

LatticePropagator shapeSink(const GaugeField& u, const LatticePropagator& s,
                            const QuarkShape& shape);
/// The same with the displacement's length negated.
LatticePropagator shapeSource(const GaugeField& u, const LatticePropagator& s, QuarkShape shape);

/// Every site gets the sum over its slice.
LatticePropagator wallSink(const LatticePropagator& s, int decayDirection);

}  // namespace latjit
