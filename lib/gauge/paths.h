// Products of links along paths, one step at a time: all paths share the same few kernels.
#pragma once

#include <latjit/dsl.h>

#include <vector>

namespace latjit::detail {

struct LinkStep {
  int sign;
  int mu;

  LinkStep operator-() const { return {-sign, mu}; }
};

using LinkPath = std::vector<LinkStep>;

LatticeColorMatrix unitMatrices(const Geometry& geometry);

/// The link that leaves x by this step, times f at its other end.
LatticeColorMatrix transported(const GaugeField& u, LinkStep step, const LatticeColorMatrix& f);

/// The product of the links on the path that starts at x.
LatticeColorMatrix pathProduct(const GaugeField& u, const LinkPath& path);

}  // namespace latjit::detail
