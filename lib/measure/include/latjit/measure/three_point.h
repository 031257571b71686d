// Three-point functions by sequential sources, as in Chroma's SEQSOURCE and BAR3PTFN.
// docs/reference/quarks.md has the formulas.
#pragma once

#include <latjit/dsl.h>
#include <latjit/measure/hadrons.h>
#include <latjit/measure/momenta.h>

#include <complex>
#include <string>
#include <string_view>
#include <vector>

namespace latjit {

/// Where a hadron is absorbed.
struct HadronSink {
  int time = 0;  // the slice, counted from the lattice's origin
  Momentum momentum{};
  int decayDirection = Nd - 1;
  std::array<int, Nd> origin{};  // the source of the forward quarks
};

/// conj(phase) g5 G(n)^dagger g5 S on the sink's slice, for the meson with the sink matrix G(n).
LatticePropagator mesonSequentialSource(const LatticePropagator& s, int gamma,
                                        const HadronSink& sink);

/// The sum over k of spin[k] O_k between the antiquark and the quark. O is one of the derivatives
/// of smearing.h. In NABLA and D, each difference acts on the antiquark minus on the quark; B acts
/// on the quark.
struct DerivativeMeson {
  enum class Kind { Nabla, D, B };

  Kind kind = Kind::Nabla;
  std::array<SpinMatrix, Nd - 1> spin{};
  int length = 1;
};

/// Such as pionxNABLA_T1 and rho_2xD_E.
std::vector<std::string> derivativeMesonNames();
/// 1, 2 or 3.
int derivativeMesonComponents(std::string_view name);
DerivativeMeson derivativeMeson(std::string_view name, int component, int length = 1);

/// For the decay direction 3.
LatticePropagator mesonSequentialSource(const GaugeField& u, const LatticePropagator& s,
                                        const DerivativeMeson& meson, const HadronSink& sink);

struct BaryonOperator {
  enum class Kind { Nucleon, Delta };  // the contractions Sigma and Sigma*

  Kind kind;
  SpinMatrix projector;
  SpinMatrix diquark;
};

/// Of a baryon with the quarks l, l and h.
enum class BaryonFlavour { Doubled, Single };

/// phase g5 J^dagger g5 on the sink's slice, where J is the gradient of the baryon's contraction
/// with respect to one flavour. The sign changes if `timeBoundary` is negative and the sink's slice
/// comes before the source's. For the single flavour, h is not read.
LatticePropagator baryonSequentialSource(const LatticePropagator& l, const LatticePropagator& h,
                                         const BaryonOperator& baryon, BaryonFlavour struck,
                                         const HadronSink& sink, int timeBoundary);

/// The baryon's two-point function, with no sign from the boundary.
Correlator baryonCorrelator(const LatticePropagator& l, const LatticePropagator& h,
                            const BaryonOperator& baryon, const MomentumProjector& projector);

/// tr[g5 Q^dagger g5 G(gamma)] at the source. For a sequential propagator Q that has been smeared
/// as the source was, this is the two-point function.
std::complex<double> closeAtSource(const LatticePropagator& sequential, int gamma,
                                   const std::array<int, Nd>& origin);

/// By the current's gamma matrix n = 0..15.
struct ThreePointFunctions {
  std::vector<Correlator> local;
  std::vector<Correlator> pointSplit;  // empty unless n is 2^mu or 15 - 2^mu
};

/// G(sourceGamma) closes the trace.
ThreePointFunctions threePointFunctions(const LinksOfPair& u, const LatticePropagator& forward,
                                        const LatticePropagator& sequential, int sourceGamma,
                                        const MomentumProjector& projector);

}  // namespace latjit
