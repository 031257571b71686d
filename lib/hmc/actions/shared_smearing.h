// Monomials from `makeMonomial` whose smearings have one name need only one of them.
#pragma once

#include <latjit/hmc/monomial.h>

#include <map>
#include <span>
#include <string>

namespace latjit::detail {

/// Calls any monomials on the same links, and keeps what each named smearing makes of those.
class SmearedOnce {
 public:
  explicit SmearedOnce(const AnyGaugeField& u) : u_(u) {}

  void refresh(Monomial& monomial);
  double action(Monomial& monomial);

 private:
  const AnyGaugeField& u_;
  std::map<std::string, AnyGaugeField> smeared_;
};

struct Kick {
  Monomial* monomial;
  double length;
};

/// Whether they can have a joint force, which goes back through their smearing once.
bool shareSmearing(const Monomial& a, const Monomial& b);

/// p[mu] += steps[mu] F_mu, where F is the sum of the forces, each times its length over the
/// first's.
void addJointForce(AnyGaugeField& p, const AnyGaugeField& u, std::span<const Kick> kicks,
                   const std::vector<double>& steps);

}  // namespace latjit::detail
