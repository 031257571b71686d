// The nesting that HYP and HEX smearing share. A link of level n is made from the staples of n
// directions. A staple in one of them is made of links of level n - 1, which hold the others.
#pragma once

#include <latjit/gauge/staples.h>

#include <functional>
#include <vector>

namespace latjit::detail {

/// The links along mu and along nu of one pair of staples.
struct StapleSides {
  const AnyField& along;
  const AnyField& across;
  int nu;
};

/// Makes a link along mu, of the level that is the number of its pairs of staples.
using Decoration = std::function<AnyField(int mu, const std::vector<StapleSides>& sides)>;

/// The boundary is imposed on each level.
AnyGaugeField hypercubicStep(const AnyGaugeField& u, const Directions& directions,
                             const GaugeBoundary& boundary, const Decoration& decorate);

}  // namespace latjit::detail
