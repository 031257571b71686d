// The two-point functions of Chroma's HADRON_SPECTRUM, from the propagators of two quarks that
// share a source. docs/reference/quarks.md lists the contractions. Mesons and currents take
// propagators of any number of colours.
#pragma once

#include <latjit/gauge/links.h>
#include <latjit/measure/momenta.h>

#include <optional>
#include <vector>

namespace latjit {

/// By gamma_value n = 0..15: tr[(g5 S2 g5)^dagger G(n) S1 G(n)]. The pion is 15.
std::vector<Correlator> mesonCorrelators(const AnyExpr& s1, const AnyExpr& s2,
                                         const MomentumProjector& projector);

/// tr[(g5 S2 g5)^dagger sink S1 source]
struct MesonTerm {
  AnyExpr s1;
  AnyExpr s2;
  SpinMatrix sink;
  SpinMatrix source;
};

/// The sum of the terms, as in Chroma's MESON_SPECTRUM.
Correlator mesonCorrelator(const std::vector<MesonTerm>& terms, const MomentumProjector& projector);

/// By current_value and time from the source: real parts at zero momentum.
struct CurrentCorrelators {
  std::vector<std::vector<double>> vector;  // 9
  std::vector<std::vector<double>> axial;   // 2
};

/// The links along which S1 and S2 hop in a point-split current. They carry the quark's boundary
/// condition: for a quark that is not periodic, give withBoundary(u, boundary).
struct LinksOfPair {
  LinksOfPair(const AnyGaugeField& ofBoth) : first(ofBoth) {}
  template <int N>
  LinksOfPair(const GaugeFieldN<N>& ofBoth) : first(ofBoth) {}
  LinksOfPair(const AnyGaugeField& ofFirst, const AnyGaugeField& ofSecond)
      : first(ofFirst), second(ofSecond) {}

  AnyGaugeField first;
  std::optional<AnyGaugeField> second;  // if they differ
};

/// For point sinks.
CurrentCorrelators currentCorrelators(const LinksOfPair& u, const AnyExpr& s1, const AnyExpr& s2,
                                      const MomentumProjector& projector);

struct BaryonParams {
  /// The quarks' boundary factor along the decay direction. If it is negative, times that lie
  /// across the boundary from the source change sign.
  int timeBoundary = -1;
  /// Averages with the time-reversed correlator, if the boundary factor is 1 or -1.
  bool timeReversal = false;
};

/// By baryon_num 0..16. `s1` is the doubled flavour. For equal quarks 0 is the nucleon and 2 the
/// Delta.
std::vector<Correlator> baryonCorrelators(const LatticePropagator& s1, const LatticePropagator& s2,
                                          const MomentumProjector& projector,
                                          const BaryonParams& params);

}  // namespace latjit
