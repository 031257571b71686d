// HEX smearing (Capitani, Duerr and Hoelbling): hypercubic blocking whose three levels are stout
// steps, so that it has a force.
#pragma once

#include <latjit/gauge/staples.h>

namespace latjit {

/// A level with n directions of staples has rho = alpha / (2 n).
struct HexParams {
  double alpha1 = 0.95;  // the outermost level
  double alpha2 = 0.76;
  double alpha3 = 0.38;
  int steps = 1;
  GaugeBoundary boundary{};  // is imposed first, and after each level; its weights play no part
};

AnyGaugeField hexSmear(const AnyGaugeField& u, const HexParams& params);

template <int N>
GaugeFieldN<N> hexSmear(const GaugeFieldN<N>& u, const HexParams& params) {
  return hexSmear(AnyGaugeField(u), params);
}

}  // namespace latjit
