// Sequential sources. Only the sink's slice is computed.
#include <latjit/measure/source.h>
#include <latjit/measure/spin_matrices.h>
#include <latjit/measure/three_point.h>

#include "../site.h"
#include "baryon_terms.h"

namespace latjit {
namespace {

Subset sliceOf(const HadronSink& sink, const Geometry& geometry) {
  detail::checkSourceSite(sink.origin, geometry);
  detail::checkDirection("the decay direction", sink.decayDirection);
  const int extent = geometry.extents()[sink.decayDirection];
  if (sink.time < 0 || sink.time >= extent) {
    throw Error(fmt::format("the sink's time must lie between 0 and {}, but it is {}", extent - 1,
                            sink.time));
  }
  return slicesAlong(sink.decayDirection, geometry)[sink.time];
}

LatticeComplex phaseOf(const HadronSink& sink, const Geometry& geometry) {
  return planeWaveProfile(detail::withoutTime(sink.momentum, sink.decayDirection), sink.origin,
                          geometry);
}

/// The J of d(x X + y Y) = tr[J dq], summed over a baryon's terms and the places of the flavour q.
/// Each term is linear in A = R a, B = b S and C = S c.
LatticePropagator gradientOf(const LatticePropagator& l, const LatticePropagator& h,
                             const BaryonOperator& baryon, BaryonFlavour struck,
                             const Subset& slice) {
  const auto quark = [&](BaryonFlavour flavour) -> const LatticePropagator& {
    return flavour == BaryonFlavour::Doubled ? l : h;
  };
  const SpinMatrix& r = baryon.projector;
  const SpinMatrix& s = baryon.diquark;
  LatticePropagator gradient(l.geometry()), a, b, c, part;
  for (const detail::BaryonTerm& term : termsOf(detail::contractionOf(baryon))) {
    a[slice] = r * quark(term.a);
    b[slice] = quark(term.b) * s;
    c[slice] = s * quark(term.c);
    if (term.a == struck) {
      part[slice] = quarkContract13(b, c);
      gradient[slice] += term.x * traceSpin(part) * r + term.y * part * r;
    }
    if (term.b == struck) {
      part[slice] = term.x * transposeSpin(quarkContract12(a, c)) + term.y * quarkContract14(a, c);
      gradient[slice] += s * part;
    }
    if (term.c == struck) {
      part[slice] = term.x * transposeSpin(quarkContract12(a, b)) + term.y * quarkContract24(a, b);
      gradient[slice] += part * s;
    }
  }
  return gradient;
}

}  // namespace

LatticePropagator mesonSequentialSource(const LatticePropagator& s, int gamma,
                                        const HadronSink& sink) {
  const Subset slice = sliceOf(sink, s.geometry());
  const SpinMatrix spin = Gamma(15) * adj(spinMatrix(gamma)) * Gamma(15);
  LatticePropagator source(s.geometry());
  source[slice] = conj(phaseOf(sink, s.geometry())) * (spin * s);
  return source;
}

LatticePropagator baryonSequentialSource(const LatticePropagator& l, const LatticePropagator& h,
                                         const BaryonOperator& baryon, BaryonFlavour struck,
                                         const HadronSink& sink, int timeBoundary) {
  const Subset slice = sliceOf(sink, l.geometry());
  const LatticePropagator gradient =
      gradientOf(l, struck == BaryonFlavour::Single ? l : h, baryon, struck, slice);
  const double sign = timeBoundary < 0 && sink.origin[sink.decayDirection] > sink.time ? -1 : 1;
  return sign * phaseOf(sink, l.geometry()) * (Gamma(15) * adj(gradient) * Gamma(15));
}

std::complex<double> closeAtSource(const LatticePropagator& sequential, int gamma,
                                   const std::array<int, Nd>& origin) {
  detail::checkSourceSite(origin, sequential.geometry());
  const Propagator q = peekSite(sequential, std::vector(origin.begin(), origin.end()));
  const Complex value = trace(Gamma(15) * adj(q) * Gamma(15) * Gamma(gamma));
  return {toDouble(real(value)), toDouble(imag(value))};
}

}  // namespace latjit
