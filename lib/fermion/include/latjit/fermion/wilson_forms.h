// The real functions of the links from which Wilson and clover forces are derived. M and A are
// those of wilson.h. A tape can differentiate both.
#pragma once

#include <latjit/fermion/wilson.h>

namespace latjit {

/// Re y^dagger (M x) at each site.
Expr<LatticeReal::Site> wilsonForm(const GaugeField& u, const WilsonParams& params,
                                   const LatticeFermion& y, const LatticeFermion& x);

/// ln det A on all sites or on one parity. It is NaN where the determinant is negative.
Expr<LatticeReal::Site> cloverLogDeterminant(const GaugeField& u, const WilsonParams& params,
                                             const Subset& sites);

}  // namespace latjit
