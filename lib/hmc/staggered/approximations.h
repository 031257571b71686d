// The rational functions of K that stand for one staggered determinant.
#pragma once

#include <latjit/hmc/rational.h>
#include <latjit/hmc/staggered_action.h>

namespace latjit::detail {

/// For eigenvalues of -D^2 from 0 to `largest`: [K(mass) / K(heavierMass)]^(-flavours /
/// denominator) as a function of K(mass). Throws unless the arguments make sense.
RationalApproximation approximateInversePower(const StaggeredDeterminant& determinant,
                                              int denominator, double largest, double error);

}  // namespace latjit::detail
