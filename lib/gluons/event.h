// One event at each site, as a function of the seed and the event's number alone. Momenta are in
// the gluons' centre-of-mass frame, in units that make their total energy the number of jets.
#pragma once

#include <latjit/gluons/scattering.h>

#include <vector>

#include "recursion.h"

namespace latjit::detail::gluons {

template <class W>
class Event {
 public:
  /// From the two halves of its 64-bit number. Runs the stages that make the jets.
  Event(const ScatteringParams& params, const Whole& low, const Whole& high);

  Truth passes();

  // The rest has a meaning only where the event passes.
  Number<W> ht() const;
  Number<W> leastSeparation() const;
  /// ln x of the hadron that moves along +z or -z.
  Number<W> logFraction(int sign) const;
  /// With random polarisations and a random colour order.
  Number<W> amplitude();
  /// The weight in pb, without the square of the amplitude, the densities and the couplings.
  Number<double> measure() const;

 private:
  using Pair = std::array<Number<W>, 2>;
  struct Beams {
    Number<W> softness;  // the threshold over s, and so the square of the cut on p_T
    Number<W> logTau;    // ln x1 x2
    Number<W> rapidity;
    Number<W> jacobian;
  };
  struct Jet {
    Vector<W> momentum;
    Number<W> pt;
    Number<W> eta;
    Pair azimuth;  // cosine and sine
  };

  std::array<Whole, 4> draw(int number);
  Number<W> uniform(const Whole& bits);
  Pair onCircle(const Whole& bits);
  Number<W> series(const Number<W>& x, double reach, int firstFactorial);

  Beams drawBeams();
  Vector<W> drawIsotropic(int jet);
  /// Returns whether the boost to the centre of mass is mild.
  Truth drawJets();
  Jet jetOf(const Vector<W>& momentum) const;
  Vector<W> polarisationOf(const Jet& jet, const Whole& bits);

  const ScatteringParams& params_;
  int count_;  // of jets
  Whole low_;
  Whole high_;
  Constants<W> real_;
  Constants<int> whole_;
  Beams beams_;
  std::vector<Jet> jets_;
  Truth mildBoost_;
};

}  // namespace latjit::detail::gluons
