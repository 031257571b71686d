// One force for several monomials, which go through their common smearing and its derivative once.
#pragma once

#include <latjit/hmc/monomial.h>

#include <span>

namespace latjit::detail {

struct Kick {
  Monomial* monomial;
  double length;
};

/// Whether both come from `makeMonomial`, with smearings of one name.
bool shareSmearing(const Monomial& a, const Monomial& b);

/// p[mu] += steps[mu] F_mu, where F is the sum of the forces, each times its length over the
/// first's.
void addJointForce(AnyGaugeField& p, const AnyGaugeField& u, std::span<const Kick> kicks,
                   const std::vector<double>& steps);

}  // namespace latjit::detail
