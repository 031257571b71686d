#include <latjit/measure/source.h>

#include "site.h"

namespace latjit {

LatticePropagator pointSource(const std::array<int, Nd>& site, const Geometry& geometry) {
  detail::checkSourceSite(site, geometry);
  LatticePropagator source(geometry);
  pokeSite(source, Propagator(1), std::vector(site.begin(), site.end()));
  return source;
}

}  // namespace latjit
