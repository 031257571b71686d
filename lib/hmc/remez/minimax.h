// Minimax rational approximation, in numbers of 160 digits.
#pragma once

#include <latjit/hmc/rational.h>

namespace latjit::detail {

/// What `remez` returns, for arguments that it has checked.
RationalApproximation findMinimax(const std::vector<ShiftedPower>& factors, double lower,
                                  double upper, int degree);

}  // namespace latjit::detail
