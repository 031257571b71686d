// The spin matrices of hadron operators, in Chroma's basis, with time along direction 3.
#pragma once

#include <latjit/dsl.h>

namespace latjit {

/// G(n)
SpinMatrix spinMatrix(int n);
/// (1 + parity g3) / 2, for a parity of 1 or -1.
SpinMatrix parityProjector(int parity);
/// -i g0 g1, which is twice the spin along z.
SpinMatrix spinAlongZ();
/// C = g1 g3
SpinMatrix chargeConjugation();
/// (g1 + i g0) / 2
SpinMatrix gammaMinus();

}  // namespace latjit
