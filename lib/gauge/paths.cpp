#include "paths.h"

namespace latjit::detail {

LatticeColorMatrix unitMatrices(const Geometry& geometry) {
  LatticeColorMatrix unit(geometry);
  unit = 1;
  return unit;
}

LatticeColorMatrix transported(const GaugeField& u, LinkStep step, const LatticeColorMatrix& f) {
  if (step.sign == FORWARD) return u[step.mu] * shift(f, FORWARD, step.mu);
  return shift(adj(u[step.mu]) * f, BACKWARD, step.mu);
}

LatticeColorMatrix pathProduct(const GaugeField& u, const LinkPath& path) {
  LatticeColorMatrix product = unitMatrices(u[0].geometry());
  for (auto step = path.rbegin(); step != path.rend(); ++step) {
    product = transported(u, *step, product);
  }
  return product;
}

}  // namespace latjit::detail
