#include <latjit/hmc/monomial.h>

namespace latjit {

void Monomial::copyPseudofermions(const Monomial& /*from*/) {
  throw Error(
      "pseudofermions were to be copied into a monomial that has none: copy only between fermion "
      "monomials of one kind");
}

GaugeField Monomial::force(const GaugeField& u) {
  GaugeField result(u.size());
  addForce(result, u, std::vector<double>(u.size(), 1.0));
  return result;
}

}  // namespace latjit
