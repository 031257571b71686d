// A program for QDP++, as it stands: the correlator of a nucleon of heavy Wilson quarks, whose
// propagator is the hopping expansion. It is the same after a gauge transformation.
#include "qdp.h"

using namespace QDP;

namespace {

using Links = multi1d<LatticeColorMatrix>;

class TimeSlices : public SetFunc {
 public:
  int operator()(const multi1d<int>& site) const override { return site[Nd - 1]; }
  int numSubsets() const override { return Layout::lattSize()[Nd - 1]; }
};

/// Near the unit matrix for a small `spread`, and anywhere in SU(3) for a large one.
LatticeColorMatrix randomUnitary(const Real& spread) {
  LatticeColorMatrix noise;
  gaussian(noise);
  noise -= trace(noise) / Real(Nc);
  const LatticeColorMatrix generator = spread * (noise - adj(noise)) / Real(1024);
  LatticeColorMatrix result = 1;
  for (int order = 6; order > 0; --order) result = Real(1) + generator * result / Real(order);
  for (int i = 0; i < 10; ++i) result = result * result;
  return result;
}

LatticePropagator hop(const Links& u, const LatticePropagator& s) {
  LatticePropagator result = zero;
  for (int mu = 0; mu < Nd; ++mu) {
    const LatticePropagator ahead = u[mu] * shift(s, FORWARD, mu);
    const LatticePropagator behind = shift(adj(u[mu]) * s, BACKWARD, mu);
    result += ahead + behind + Gamma(1 << mu) * (behind - ahead);
  }
  return result;
}

/// From the origin: S = sum_n (kappa D)^n.
LatticePropagator propagator(const Links& u, const Real& kappa) {
  multi1d<int> origin(Nd);
  origin = 0;
  const Propagator one = 1;
  LatticePropagator source = zero;
  pokeSite(source, one, origin);
  LatticePropagator s = source;
  for (int n = 0; n < 30; ++n) s = source + kappa * hop(u, s);
  return s;
}

/// Of (u C gamma_5 d) u, with positive parity.
multi1d<DComplex> nucleon(const LatticePropagator& s, const Set& slices) {
  const SpinMatrix one = 1;
  const SpinMatrix parity = Real(0.5) * (one + Gamma(8) * one);
  const SpinMatrix cGamma5 = Gamma(5) * one;
  const LatticePropagator diquark = quarkContract13(s * cGamma5, cGamma5 * s);
  const LatticeComplex direct = trace(parity * traceColor(s * traceSpin(diquark)));
  const LatticeComplex exchanged = trace(parity * traceColor(s * diquark));
  return sumMulti(direct + exchanged, slices);
}

void print(const char* name, const multi1d<DComplex>& correlator) {
  for (int t = 0; t < correlator.size(); ++t) {
    QDPIO::cout << name << '(' << t << ") " << sqrt(norm2(correlator[t])) << '\n';
  }
}

Links transformed(const Links& u) {
  const LatticeColorMatrix g = randomUnitary(1);
  Links result(Nd);
  for (int mu = 0; mu < Nd; ++mu) result[mu] = g * u[mu] * adj(shift(g, FORWARD, mu));
  return result;
}

}  // namespace

int main(int argc, char** argv) {
  QDP_initialize(&argc, &argv);
  multi1d<int> extents(Nd);
  extents = 4;
  extents[Nd - 1] = 8;
  Layout::setLattSize(extents);
  Layout::create();

  Set slices;
  slices.make(TimeSlices());
  Links u(Nd);
  for (int mu = 0; mu < Nd; ++mu) u[mu] = randomUnitary(0.1);

  const Real kappa = 0.06;
  print("C", nucleon(propagator(u, kappa), slices));
  print("transformed", nucleon(propagator(transformed(u), kappa), slices));
  QDP_finalize();
}
