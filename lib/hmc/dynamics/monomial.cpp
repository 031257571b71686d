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

void Monomial::refresh(const AnyGaugeField& u) { refresh(GaugeField(u)); }

double Monomial::action(const AnyGaugeField& u) { return action(GaugeField(u)); }

void Monomial::addForce(AnyGaugeField& p, const AnyGaugeField& u,
                        const std::vector<double>& steps) {
  GaugeField momenta = p;
  p = p.zeros();  // or they would share memory, which the first change has to copy
  try {
    addForce(momenta, GaugeField(u), steps);
  } catch (...) {
    p = momenta;
    throw;
  }
  p = momenta;
}

AnyGaugeField Monomial::force(const AnyGaugeField& u) { return force(GaugeField(u)); }

AnyGaugeField AnyMonomial::force(const AnyGaugeField& u) {
  AnyGaugeField result = u.zeros();
  addForce(result, u, std::vector<double>(u.size(), 1.0));
  return result;
}

void AnyMonomial::addForce(GaugeField& p, const GaugeField& u, const std::vector<double>& steps) {
  AnyGaugeField momenta = AnyGaugeField::namesOf(p);
  addForce(momenta, AnyGaugeField(u), steps);
}

}  // namespace latjit
