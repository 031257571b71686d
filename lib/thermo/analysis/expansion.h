// The Taylor series of p / T^4 in mu / T, and what follows from it.
#pragma once

#include <map>
#include <string>

#include "series.h"

namespace latjit::detail {

using NamedValues = std::map<std::string, double>;

/// In the potentials of u, d and s, from the result of logPartitionFunction.
Series quarkPressure(const Series& logZ, const std::array<int, 4>& lattice);
/// The same in the potentials of B, Q and S.
Series chargePressure(const Series& quarkPressure);

/// The derivatives of even total order, under keys that count them, such as "211".
NamedValues evenDerivatives(const Series& pressure);

/// The coefficients of mu_Q, mu_S, R12 and R31 in powers of mu_B / T, at n_S = 0 and n_Q = r n_B.
NamedValues neutralExpansion(const Series& chargePressure, double r);

}  // namespace latjit::detail
