#include <latjit/measure/spin_matrices.h>

namespace latjit {

SpinMatrix spinMatrix(int n) { return Gamma(n) * SpinMatrix(1); }

SpinMatrix parityProjector(int parity) {
  if (parity != 1 && parity != -1) {
    throw Error("a parity is 1 or -1, not " + std::to_string(parity));
  }
  return 0.5 * (1 + parity * spinMatrix(8));
}

SpinMatrix spinAlongZ() { return timesMinusI(spinMatrix(3)); }

SpinMatrix chargeConjugation() { return spinMatrix(10); }

SpinMatrix gammaMinus() { return 0.5 * (spinMatrix(2) + timesI(spinMatrix(1))); }

}  // namespace latjit
