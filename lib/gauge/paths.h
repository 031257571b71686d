// Products of links along paths, one step at a time: all paths share the same few kernels.
#pragma once

#include <latjit/gauge/links.h>

#include <vector>

namespace latjit::detail {

struct LinkStep {
  int sign;
  int mu;

  LinkStep operator-() const { return {-sign, mu}; }
};

using LinkPath = std::vector<LinkStep>;

/// The link that leaves x by this step, times f at its other end.
AnyField transported(const AnyGaugeField& u, LinkStep step, const AnyField& f);

/// The product of the links on the path that starts at x.
AnyField pathProduct(const AnyGaugeField& u, const LinkPath& path);

}  // namespace latjit::detail
