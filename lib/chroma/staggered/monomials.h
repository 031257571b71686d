// The monomials of staggered quarks, for `latjit hmc` and `latjit t_leapfrog`.
#pragma once

#include "hmc/monomial_kinds.h"

namespace latjit::detail::chroma {

std::vector<MonomialKind> staggeredMonomialKinds();

}  // namespace latjit::detail::chroma
