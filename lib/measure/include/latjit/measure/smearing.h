// Gauge-covariant operations on the sink index of a quark field: smearing, displacement and walls.
// They take fields of any type with colour, and give one of the same type.
//
//   hop_mu f = U_mu(x) f(x + mu)        hop_-mu f = U_mu(x - mu)^dagger f(x - mu)
#pragma once

#include <latjit/gauge/links.h>

#include <array>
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
  /// U_mu is multiplied by exp(-2 pi i k_mu / L_mu), which favours quarks exp(+i k x) (Bali et al.,
  /// arXiv:1602.05525).
  std::array<double, Nd> momentum{};
};

/// One kernel a step.
AnyField smearQuark(const AnyGaugeField& links, const AnyField& field,
                    const QuarkSmearing& smearing);

struct Displacement {
  int length = 0;  // hops; negative goes backward
  int direction = 0;
  /// Empty for plain hops, or one of derivativeNames(), whose differences span `length` each way.
  std::string derivative{};
  /// In place of those, for staggered quarks: the antisymmetrised product of the taste operators
  /// Xi_mu = zeta_mu (hop_mu + hop_-mu) of these distinct directions, with the first one acting
  /// first. zeta_mu is -1 to the sum of the coordinates after mu.
  std::vector<int> taste{};

  bool movesNothing() const { return length == 0 && derivative.empty() && taste.empty(); }
};

/// NABLA, D, B, E, LAP, and their products with spin matrices such as RHOxNABLA_T1.
std::vector<std::string_view> derivativeNames();
/// How many values its direction takes: 1, 2 or 3, and 4 for a single NABLA.
int derivativeComponents(std::string_view name);

/// Throws unless it has a meaning for fields of this type.
void checkDisplacement(const Displacement& displacement, SiteType type);

AnyField displaceQuark(const AnyGaugeField& u, const AnyField& s, const Displacement& displacement);

/// What a shell source or sink does. As it stands, nothing.
struct QuarkShape {
  QuarkSmearing smearing{};
  Displacement displacement{};
  bool smearFirst = true;
};

AnyField shapeSink(const AnyGaugeField& u, const AnyField& s, const QuarkShape& shape);
/// The same with the displacement's length negated.
AnyField shapeSource(const AnyGaugeField& u, const AnyField& s, QuarkShape shape);

/// Every site gets the sum over its slice.
AnyField wallSink(const AnyField& s, int decayDirection);

// The same for fields whose type is known.

template <class T>
OLattice<T> smearQuark(const AnyGaugeField& u, const OLattice<T>& s,
                       const QuarkSmearing& smearing) {
  return smearQuark(u, AnyField(s), smearing).as<OLattice<T>>();
}
template <class T>
OLattice<T> displaceQuark(const AnyGaugeField& u, const OLattice<T>& s, const Displacement& by) {
  return displaceQuark(u, AnyField(s), by).as<OLattice<T>>();
}
template <class T>
OLattice<T> shapeSink(const AnyGaugeField& u, const OLattice<T>& s, const QuarkShape& shape) {
  return shapeSink(u, AnyField(s), shape).as<OLattice<T>>();
}
template <class T>
OLattice<T> shapeSource(const AnyGaugeField& u, const OLattice<T>& s, const QuarkShape& shape) {
  return shapeSource(u, AnyField(s), shape).as<OLattice<T>>();
}
template <class T>
OLattice<T> wallSink(const OLattice<T>& s, int decayDirection) {
  return wallSink(AnyField(s), decayDirection).as<OLattice<T>>();
}

}  // namespace latjit
