#include "paths.h"

namespace latjit::detail {

AnyField transported(const AnyGaugeField& u, LinkStep step, const AnyField& f) {
  if (step.sign == FORWARD) return u[step.mu] * shift(f, FORWARD, step.mu);
  return shift(adj(u[step.mu]) * f, BACKWARD, step.mu);
}

AnyField pathProduct(const AnyGaugeField& u, const LinkPath& path) {
  AnyField product = u.group().unitField(u[0].geometry());
  for (auto step = path.rbegin(); step != path.rend(); ++step) {
    product = transported(u, *step, product);
  }
  return product;
}

}  // namespace latjit::detail
