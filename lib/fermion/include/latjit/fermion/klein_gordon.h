// Scalar "quarks": colour vectors with the operator of Klein and Gordon, normalised as in Chroma,
//
//   M = m + sum_mu c_mu (1 - (hop_mu + hop_-mu) / 2)
//
// which is Wilson's without gamma matrices. So m is half the square of the scalar's mass.
#pragma once

#include <latjit/fermion/wilson.h>

namespace latjit {

/// Throws unless the parameters make sense.
FermionAction kleinGordonScalars(double mass, const Anisotropy& anisotropy = {},
                                 const FermionBoundary& boundary = {});

}  // namespace latjit
